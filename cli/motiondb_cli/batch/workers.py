"""The processes that run a batch's jobs, and that end when the batch does."""

from __future__ import annotations

import io
import json
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from motiondb.compiling import BEFORE_COMPILING, NOT_KEPT, announce
from motiondb_cli import console, main
from motiondb_cli.batch.job import Job
from motiondb_cli.process import collect_seldom, interrupts_held

GRACE_SECONDS = 0.5  # for a stopped worker to remove its draft, against how long Ctrl-C takes
MOST_ON_WINDOWS = 60  # workers, as it cannot wait for many more pipes at once


@dataclass(frozen=True)
class Outcome:
    status: str  # done, already done, failed, skipped, not reached, or in a dry run, to run
    messages: tuple[str, ...] = ()  # each begins "error: " or "warning: "
    printed: str = ""
    seconds: float | None = None
    figures: str = "{}"  # as one line of JSON, since they are only passed on


DIED = Outcome(
    "failed",
    ("error: its process died, perhaps for lack of memory. Use --resume with fewer --jobs.",),
)


def run_job(arguments: Sequence[str], folder: Path) -> Outcome:
    """One command line, with what it says kept apart from the other jobs'. One at a time."""
    printed, said = io.StringIO(), io.StringIO()
    began = time.perf_counter()
    with (
        chdir(folder),
        redirect_stdout(printed),
        redirect_stderr(said),
        console.collecting_figures() as figures,
    ):
        try:
            status = main(arguments)
        except Exception as error:  # a bug that one job meets must not cost the others
            print(f"error: motiondb failed with {error!r}. Please report this.", file=said)
            status = 1
    if status == 130:
        raise KeyboardInterrupt
    return Outcome(
        "failed" if status else "done",
        tuple(said.getvalue().splitlines()),
        printed.getvalue(),
        round(time.perf_counter() - began, 4),
        _as_json(figures),
    )


def _as_json(figures: dict[str, Any]) -> str:
    text = json.dumps(figures, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v))
    return json.dumps(json.loads(text, parse_constant=lambda _: None))  # JSON has no NaN


class Pool:
    """Worker processes, started as they are needed, or this process if there is to be one.

    Each has its own pipe, so one that dies costs only the job that it had.
    """

    def __init__(self, workers: int, folder: Path) -> None:
        self.workers = min(workers, MOST_ON_WINDOWS) if sys.platform == "win32" else workers
        self.folder = folder
        self._processes: dict[Connection, BaseProcess] = {}
        self._running: dict[Connection, Job] = {}
        self._ended: list[tuple[Job, Outcome]] = []

    @property
    def busy(self) -> int:
        return len(self._running) + len(self._ended)

    def start(self, job: Job) -> None:
        if self.workers == 1:
            self._ended.append((job, run_job(job.arguments, self.folder)))
            return
        pipe = next((p for p in self._processes if p not in self._running), None) or self._spawn()
        self._running[pipe] = job
        with suppress(OSError):  # a dead worker shows when its answer is read
            pipe.send(job.arguments)

    def finished(self, seconds: float | None = None) -> list[tuple[Job, Outcome]]:
        """Waits for news of a job, if any is running, but no longer than `seconds`."""
        ended, self._ended = self._ended, []
        answered = [] if ended or not self._running else wait(self._running, seconds)
        for pipe in [pipe for pipe in self._running if pipe in answered]:
            try:
                outcome = pipe.recv()
            except (EOFError, OSError):
                pipe.close()
                self._processes.pop(pipe).join()
                outcome = DIED
            if isinstance(outcome, Outcome):
                ended.append((self._running.pop(pipe), outcome))
            else:
                announce(outcome)
        return ended

    def close(self) -> None:
        with interrupts_held():
            for process in self._processes.values():
                process.terminate()
            deadline = time.monotonic() + GRACE_SECONDS
            for pipe, process in self._processes.items():
                process.join(max(deadline - time.monotonic(), 0))
                process.kill()
                process.join()
                pipe.close()

    def _spawn(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, self.folder))
        if os.name == "posix":
            resource_tracker.ensure_running()  # starting it would let interrupts through again
        with theirs, interrupts_held():
            process.start()
            self._processes[ours] = process
        return ours


class Rehearsal(Pool):
    """Runs nothing, for --dry-run."""

    def start(self, job: Job) -> None:
        self._ended.append((job, Outcome("to run")))


def prepare_worker(send: Callable[[object], None]) -> None:
    """Before it first compiles, it sends what `announce` takes."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the workers already fill the cores
    collect_seldom()
    BEFORE_COMPILING[:] = [lambda: send(NOT_KEPT[:1])]
    sys.unraisablehook = lambda _: None  # such as its being stopped within the compiler


def _serve(pipe: Connection, folder: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops the batch
    prepare_worker(pipe.send)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError, KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwinding removes a draft
        while True:
            pipe.send(run_job(pipe.recv(), folder))
    os._exit(0)  # nothing is left to tidy, and unloading numba is slow


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
