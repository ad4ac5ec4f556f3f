"""A batch's pool on a Dask cluster."""

from __future__ import annotations

import os
import secrets
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from motiondb.compiling import announce
from motiondb.errors import MotiondbError, first_few
from motiondb.files import remove_drafts
from motiondb_cli.batch import helpers
from motiondb_cli.batch.job import Job, files_within
from motiondb_cli.batch.workers import DIED, Outcome, Pool
from motiondb_cli.process import interrupts_held
from motiondb_preprocessing import cluster

if TYPE_CHECKING:
    from distributed import Client, Future

AHEAD = 3  # jobs handed out for each thread, so that none waits for a message to go round
COUNT_SECONDS = 2.0  # between counts of the workers, as more may join
STOP_SECONDS = 3.0  # for the workers to stop their jobs, against how long Ctrl-C takes


class RemotePool(Pool):
    """`most` limits the jobs that run at once. Dask gives a dead worker's jobs to the others."""

    def __init__(self, client: Client, most: int | None, folder: Path) -> None:
        super().__init__(1, folder)
        self._client, self._most = client, most
        self._batch = f"motiondb-batch-{secrets.token_hex(8)}"
        self._futures: dict[Future[Outcome], Job] = {}
        self._begun: list[Job] = []
        self._seen: set[str] = set()
        self._require_folder()
        self._count()
        client.subscribe_topic(self._batch, lambda event: announce(event[1]))

    @property
    def busy(self) -> int:
        return len(self._futures)

    def start(self, job: Job) -> None:
        task = job.arguments, self.folder, self._batch, cluster.fingerprint()
        key = f"{self._batch}-{job.number}"
        self._begun.append(job)
        self._futures[self._client.submit(helpers.run_apart, *task, key=key)] = job

    def finished(self, seconds: float | None = None) -> list[tuple[Job, Outcome]]:
        if time.monotonic() - self._counted > COUNT_SECONDS:
            self._count()
        ended = cluster.finished(self._client, self._futures, seconds or COUNT_SECONDS)
        return [(self._futures.pop(future), self._outcome(future)) for future in ended]

    def close(self) -> None:
        left = set(self._seen)
        with interrupts_held():
            with suppress(Exception):  # the cluster may be gone
                left -= self._stop().keys()
            if left or self._futures:
                own = [job for job in self._begun if job.writes]
                within = (files_within(job.writes[0]) for job in own if job.fills_folder)
                remove_drafts(p for paths in (*(job.writes for job in own), *within) for p in paths)

    def _stop(self) -> dict[str, Any]:
        async def stop() -> Any:
            return await self._client.run(helpers.stop, self._batch, on_error="ignore")

        return self._client.sync(stop, callback_timeout=STOP_SECONDS)

    def _outcome(self, future: Future[Outcome]) -> Outcome:
        from distributed import KilledWorker

        try:
            return cluster.result(self._client, future)
        except KilledWorker:
            return DIED

    def _count(self) -> None:
        threads = cluster.threads(self._client)
        self._seen |= threads.keys()
        self.workers = self._most or AHEAD * sum(threads.values())
        self._counted = time.monotonic()

    def _require_folder(self) -> None:
        """A new file tells the shared folder from a copy of it, where results would be lost."""
        with ExitStack() as made:
            sign = self.folder
            with suppress(OSError):
                file = tempfile.NamedTemporaryFile(prefix=".motiondb-", dir=self.folder)  # noqa: SIM115
                sign = self.folder / Path(made.enter_context(file).name).name
            seen = self._client.run(os.path.exists, str(sign), on_error="ignore")
        if blind := [f"worker {name}" for name, sees in seen.items() if not sees]:
            raise MotiondbError(
                f"this folder cannot be seen by {first_few(blind, 3)}. "
                "Keep the jobs on storage that every machine has under the same name.",
                self.folder,
            )
