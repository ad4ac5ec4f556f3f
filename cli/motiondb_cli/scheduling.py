"""Running jobs on a pool of processes, each when the jobs that it waits for are done."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from motiondb_cli.jobs import Job
from motiondb_cli.record import Record
from motiondb_cli.workers import Outcome, Pool


def run_jobs(
    jobs: Sequence[Job], folder: Path, workers: int | None, record: Record
) -> Generator[tuple[Job, Outcome]]:
    """Every job with its outcome, as each ends."""
    waiting = {job.number: set(job.after) for job in jobs}
    followers: dict[int, list[Job]] = {job.number: [] for job in jobs}
    for job in jobs:
        for number in job.after:
            followers[number].append(job)
    ready = deque(job for job in jobs if not job.after)
    ended: deque[tuple[Job, Outcome]] = deque()
    redone: set[int] = set()
    with closing(Pool(min(workers or os.cpu_count() or 1, len(jobs)), folder)) as pool:
        while ready or ended or pool.busy:
            while ready and pool.busy < pool.workers and not ended:
                job = ready.popleft()
                if job.fault:
                    ended.append((job, Outcome("failed", (f"error: {job.fault}",))))
                elif record.begin(job) and not job.after & redone:
                    ended.append((job, Outcome("already done")))
                else:
                    pool.start(job)
            for job, outcome in () if ended else pool.finished():
                if outcome.status == "done":
                    record.finish(job)
                    redone.add(job.number)
                ended.append((job, outcome))
            job, outcome = ended.popleft()
            waiting.pop(job.number, None)
            yield job, outcome
            for follower in (one for one in followers[job.number] if one.number in waiting):
                waiting[follower.number].discard(job.number)
                if outcome.status in ("failed", "skipped"):
                    del waiting[follower.number]
                    note = f"warning: skipped, as it needs {job.title}."
                    ended.append((follower, Outcome("skipped", (note,))))
                elif not waiting[follower.number]:
                    ready.append(follower)
    for number in waiting:
        cause = "it waits for jobs that wait for each other. Check their inputs and outputs."
        yield jobs[number - 1], Outcome("failed", (f"error: {cause}",))
