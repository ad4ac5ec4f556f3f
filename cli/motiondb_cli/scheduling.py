"""Running jobs on a pool of processes, each when the jobs that it waits for are done."""

from __future__ import annotations

import io
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from motiondb_cli import main
from motiondb_cli.jobs import Job


@dataclass(frozen=True)
class Outcome:
    status: str  # done, failed or skipped
    messages: tuple[str, ...] = ()  # each begins "error: " or "warning: "
    printed: str = ""


def run_job(arguments: Sequence[str], folder: Path) -> Outcome:
    """One command line, with what it says kept apart from the other jobs'."""
    printed, said = io.StringIO(), io.StringIO()
    with chdir(folder), redirect_stdout(printed), redirect_stderr(said):
        try:
            status = main(arguments)
        except Exception as error:  # a bug that one job meets must not cost the others
            print(f"error: motiondb failed with {error!r}. Please report this.", file=said)
            status = 1
    if status == 130:
        raise KeyboardInterrupt
    return Outcome(
        "failed" if status else "done", tuple(said.getvalue().splitlines()), printed.getvalue()
    )


def run_jobs(
    jobs: Sequence[Job], folder: Path, workers: int | None
) -> Iterator[tuple[Job, Outcome]]:
    """Every job with its outcome, as each ends."""
    waiting = {job.number: set(job.after) for job in jobs}
    followers: dict[int, list[Job]] = {job.number: [] for job in jobs}
    for job in jobs:
        for number in job.after:
            followers[number].append(job)
    ready = deque(job for job in jobs if not job.after)
    ended: deque[tuple[Job, Outcome]] = deque()
    with _Pool(min(workers or os.cpu_count() or 1, len(jobs)), folder) as pool:
        while ready or ended or pool.running:
            while ready and pool.has_room and not ended:
                job = ready.popleft()
                if job.fault:
                    ended.append((job, Outcome("failed", (f"error: {job.fault}",))))
                else:
                    pool.start(job)
            if not ended:
                ended += pool.finished()
            job, outcome = ended.popleft()
            waiting.pop(job.number, None)
            yield job, outcome
            for follower in (one for one in followers[job.number] if one.number in waiting):
                waiting[follower.number].discard(job.number)
                if outcome.status != "done":
                    del waiting[follower.number]
                    ended.append(
                        (
                            follower,
                            Outcome("skipped", (f"warning: skipped, as it needs {job.title}.",)),
                        )
                    )
                elif not waiting[follower.number]:
                    ready.append(follower)
    for number in waiting:
        cause = "it waits for jobs that wait for each other. Check their inputs and outputs."
        yield jobs[number - 1], Outcome("failed", (f"error: {cause}",))


class _Pool:
    """Worker processes, or this process alone if there is to be one worker."""

    def __init__(self, workers: int, folder: Path) -> None:
        self.workers, self.folder = workers, folder
        self.running: dict[Future[Outcome], Job] = {}
        self._executor = self._spawn(workers) if workers > 1 else None

    def __enter__(self) -> _Pool:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)

    @staticmethod
    def _spawn(workers: int) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare_worker)

    @property
    def has_room(self) -> bool:
        return len(self.running) < (2 * self.workers if self._executor else 1)

    def start(self, job: Job) -> None:
        future: Future[Outcome] = Future()
        try:
            if self._executor:
                future = self._executor.submit(run_job, job.arguments, self.folder)
            else:
                future.set_result(run_job(job.arguments, self.folder))
        except BrokenProcessPool as error:
            future.set_exception(error)
        self.running[future] = job

    def finished(self) -> list[tuple[Job, Outcome]]:
        done = wait(self.running, return_when=FIRST_COMPLETED).done
        if not any(isinstance(future.exception(), BrokenProcessPool) for future in done):
            return [(self.running.pop(future), future.result()) for future in done]
        # A worker that dies takes the pool with it. Each job that was lost gets a try on its own.
        lost, self.running = self.running, {}
        self.__exit__()
        self._executor = self._spawn(self.workers)
        return [(job, self._alone(job) if f.exception() else f.result()) for f, job in lost.items()]

    def _alone(self, job: Job) -> Outcome:
        with self._spawn(1) as executor:
            try:
                return executor.submit(run_job, job.arguments, self.folder).result()
            except BrokenProcessPool:
                cause = "its process died, perhaps for lack of memory. Try fewer --jobs."
                return Outcome("failed", (f"error: {cause}",))


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops the batch
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the workers already fill the cores
