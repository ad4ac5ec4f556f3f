"""What a batch says as its jobs end, kept short enough that a failure is seen."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict

from motiondb.errors import counted
from motiondb_cli import console
from motiondb_cli.batch.job import Job
from motiondb_cli.batch.workers import Outcome

STATUSES = ("to run", "done", "already done", "failed", "skipped")
MOST_MESSAGES = 10  # errors, and as many warnings, for each sweep


class Tally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.failed: list[Job] = []
        self._said: defaultdict[tuple[int, str], set[str]] = defaultdict(set)
        self._unsaid: Counter[tuple[int, str]] = Counter()

    def add(self, job: Job, outcome: Outcome, *, counted: bool) -> None:
        self.counts[outcome.status] += counted
        if outcome.status == "failed":
            self.failed.append(job)
        if not (job.index and job.writes) or "--json" in job.arguments:
            sys.stdout.write(outcome.printed)
        for message in outcome.messages if outcome.status != "already done" else ():
            kind, _, text = message.partition(": ")
            if not job.index or self._is_news(job, kind, text):
                console.say(f"{kind}: {job.title}: {text}")

    def _is_news(self, job: Job, kind: str, text: str) -> bool:
        group = job.table, "error" if kind == "error" else "warning"
        said, text = self._said[group], text.replace(job.output, "") if job.output else text
        if text in said or len(said) == MOST_MESSAGES:
            self._unsaid[group] += 1
            return False
        said.add(text)
        return True

    def tell_the_rest(self, where: str) -> None:
        for (table, kind), count in sorted(self._unsaid.items()):
            console.say(f"{kind}: job {table}: {counted(count, f'more {kind}')}{where}.")

    @property
    def summary(self) -> str:
        return ", ".join(f"{self.counts[s]:,} {s}" for s in STATUSES if self.counts[s]) or "none"

    @property
    def failure(self) -> str:
        first = sorted(self.failed, key=lambda job: job.number)[:MOST_MESSAGES]
        more = f" and {rest:,} more" if (rest := len(self.failed) - len(first)) else ""
        return f"{', '.join(job.title for job in first)}{more} failed, for the causes above."
