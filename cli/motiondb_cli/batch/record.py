"""The record of a batch's finished jobs, from which `--resume` goes on."""

from __future__ import annotations

import glob
import hashlib
import io
import json
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from motiondb.errors import warn
from motiondb_cli.batch.job import Job, files_read, files_within
from motiondb_cli.batch.shards import Shard
from motiondb_cli.batch.workers import Outcome

_HASH_LENGTH = 32
_LOCKED_BYTE = 2**30  # past the file's end, since on Windows nobody else can read what is locked


class Record:
    """A line for each finished job: its outcome, then a hash of its arguments and its files.

    Any change gives a hash that is not there, and a line that a kill cut short matches nothing.
    Each shard writes its own record, and reads them all. A job that shards share also has a
    file to itself, which the shard that is doing it keeps locked.
    """

    def __init__(
        self, jobs_file: Path, jobs: Sequence[Job], shard: Shard | None, *, resume: bool
    ) -> None:
        hidden = f".{jobs_file.name}"
        self.path = jobs_file.with_name(
            f"{hidden}.{shard.name}.done" if shard else f"{hidden}.done"
        )
        self._shared = jobs_file.with_name(f"{hidden}.shared")
        self._top = f"{jobs_file.parent}{os.sep}"
        self._resume = resume
        self._finished: dict[bytes, tuple[str, int, int]] = {}  # where each line is
        self._begun: dict[int, object] = {}
        self._inputs: dict[object, bytes] = {}  # their stamps, until a job next changes files
        self._file: io.FileIO | None = None
        self._claims: dict[int, io.FileIO] = {}
        self._writing = False
        fills = any(job.fills_folder for job in jobs)
        self._planned = {path for job in jobs for path in job.writes} if fills else set()
        if resume:
            shards = sorted(jobs_file.parent.glob(f"{glob.escape(hidden)}.*-of-*.done"))
            for path in (jobs_file.with_name(f"{hidden}.done"), *shards):
                self._read(path)

    def open(self) -> None:
        """Until this is called, nothing is written."""
        self._writing = True
        try:
            if not self._resume:
                self.path.unlink(missing_ok=True)
            self._file = io.FileIO(self.path, "a")
        except OSError as error:
            self._give_up(error)

    def claim(self, job: Job) -> bool:
        """Take a shared job for this shard until it ends. False while another shard has it."""
        name = _digest([path.removeprefix(self._top) for path in job.writes]).decode()
        if self._writing:
            try:
                self._shared.mkdir(exist_ok=True)
                self._claims[job.number] = file = io.FileIO(self._shared / name, "a")
                _lock(file)
            except BlockingIOError:
                self._claims.pop(job.number).close()
                return False
            except OSError:  # without locks, shards may each do the job
                pass
        self._read(self._shared / name)
        self._inputs.clear()
        return True

    def begin(self, job: Job) -> Outcome | None:
        """Note the inputs before the job reads them. Its outcome, if it has been done with them."""
        if (key := (job.command, job.reads)) not in self._inputs:
            self._inputs[key] = _digest(self._stamps(files_read(job)))
        self._begun[job.number] = "\0".join(job.arguments), self._inputs[key]
        # A job with no output is run for what it prints.
        if job.writes and self._finished and (place := self._finished.get(self._hash(job))):
            with suppress(OSError, ValueError, TypeError), io.FileIO(place[0]) as file:
                file.seek(place[1])
                said, figures, _ = file.read(place[2]).decode().split("\t")
                seconds, messages = json.loads(said)
                return Outcome("already done", tuple(messages), "", seconds, figures)
        return None

    def end(self, job: Job, outcome: Outcome) -> None:
        claim = self._claims.pop(job.number, None)
        done = outcome.status == "done"
        if outcome.status != "already done":
            self._inputs.clear()
        if job.writes and (done or (claim and outcome.status == "already done")):
            said = json.dumps([outcome.seconds, outcome.messages])
            # The break first ends a torn line.
            line = f"\n{said}\t{outcome.figures}\t".encode() + self._hash(job)
            try:
                if claim:
                    claim.truncate(0)
                    claim.write(line)
                if self._file and done:
                    self._file.write(line)
            except OSError as error:
                self._give_up(error)
        self._begun.pop(job.number, None)
        if claim:
            claim.close()

    def close(self) -> None:
        for file in filter(None, (self._file, *self._claims.values())):
            file.close()

    def _read(self, path: Path) -> None:
        with suppress(OSError), path.open("rb") as file:
            name, start = str(path), 0
            for line in file:
                self._finished[line.rstrip()[-_HASH_LENGTH:]] = name, start, len(line)
                start += len(line)

    def _hash(self, job: Job) -> bytes:
        written = list(job.writes)
        if job.fills_folder:  # other jobs may write there too
            written[:1] = sorted(set(files_within(written[0])) - self._planned)
        return _digest((self._begun[job.number], self._stamps(written)))

    def _stamps(self, paths: Iterable[str]) -> list[object]:
        # Machines may have the shared folder under different names.
        return [(path.removeprefix(self._top), _stamp(path)) for path in paths]

    def _give_up(self, error: OSError) -> None:
        if self._file:
            self._file.close()
        self._file = None
        cause = f"cannot be written: {error.strerror}. --resume will do these jobs again."
        warn(f"{cause} Keep the jobs file in a folder that you can write to.", self.path)


def _lock(file: io.FileIO) -> None:
    """Until it is closed. Raises BlockingIOError if another has it."""
    if sys.platform == "win32":
        import msvcrt

        file.seek(_LOCKED_BYTE)
        try:
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        except PermissionError:
            raise BlockingIOError from None
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _digest(facts: object) -> bytes:
    hashed = hashlib.blake2b(ascii(facts).encode(), digest_size=_HASH_LENGTH // 2)
    return hashed.hexdigest().encode()


def _stamp(path: str) -> tuple[int, ...]:
    """Changes whenever the file does. A copy can keep the first time, but not the second."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each file would double a resume's time)
    except (OSError, ValueError):
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
