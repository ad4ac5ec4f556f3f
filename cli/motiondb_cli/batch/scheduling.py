"""Running jobs on a pool of processes, each when the jobs that it waits for are done."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Generator

from motiondb_cli.batch.job import Job
from motiondb_cli.batch.record import Record
from motiondb_cli.batch.shards import Share
from motiondb_cli.batch.workers import Outcome, Pool

POLL_SECONDS = 0.2  # between looks at a job that another shard is doing


def run_jobs(share: Share, pool: Pool, record: Record) -> Generator[tuple[Job, Outcome]]:
    """Every job with its outcome, as each ends. Faulty ones come before any is run."""
    jobs = {job.number: job for job in (*share.borrowed, *share.own)}
    waiting = {number: len(job.after) for number, job in jobs.items()}
    followers: dict[int, list[Job]] = {}
    for job in jobs.values():
        for number in job.after:
            followers.setdefault(number, []).append(job)
    ready = deque(job for job in jobs.values() if not job.after and not job.fault)
    ended = deque((j, Outcome("failed", (f"error: {j.fault}",))) for j in jobs.values() if j.fault)
    elsewhere: list[Job] = []
    redone: set[int] = set()
    while ready or ended or elsewhere or pool.busy:
        while ready and pool.busy < pool.workers and not ended:
            job = ready.popleft()
            shared = job.number in share.shared
            if shared and not record.claim(job):
                elsewhere.append(job)
            # Another shard may have done a shared job since this one did what it waits for.
            elif (earlier := record.begin(job)) and (shared or redone.isdisjoint(job.after)):
                record.end(job, earlier)
                ended.append((job, earlier))
            else:
                pool.start(job)
        if not ended:
            if not pool.busy:
                time.sleep(POLL_SECONDS)
            for job, outcome in pool.finished(POLL_SECONDS if elsewhere else None):
                record.end(job, outcome)
                if outcome.status in ("done", "to run"):
                    redone.add(job.number)
                ended.append((job, outcome))
            ready.extendleft(reversed(elsewhere))
            elsewhere.clear()
        while ended:
            job, outcome = ended.popleft()
            waiting.pop(job.number, None)
            yield job, outcome
            skipped = Outcome("skipped", (f"warning: skipped, as it needs {job.title}.",))
            for follower in (one for one in followers.get(job.number, ()) if one.number in waiting):
                waiting[follower.number] -= 1
                if outcome.status in ("failed", "skipped"):
                    del waiting[follower.number]
                    ended.append((follower, skipped))
                elif not waiting[follower.number]:
                    ready.append(follower)
    for number in waiting:
        cause = "it waits for jobs that wait for each other. Check their inputs and outputs."
        yield jobs[number], Outcome("failed", (f"error: {cause}",))
