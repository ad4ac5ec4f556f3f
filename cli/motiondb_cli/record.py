"""The record of a batch's finished jobs, from which `--resume` goes on."""

from __future__ import annotations

import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from motiondb.errors import warn
from motiondb.files import plan_beside
from motiondb_cli.jobs import Job, database_of

_LABELS = "labels.csv"  # `build` finds it beside its sources


class Record:
    """A line for each finished job: one hash of its arguments, its inputs and its outputs.

    Any change gives a hash that is not there, and a line that a kill cut short matches nothing.
    """

    def __init__(self, jobs_file: Path, *, resume: bool) -> None:
        self.path = jobs_file.with_name(f".{jobs_file.name}.done")
        self._finished: set[bytes] = set()
        self._begun: dict[int, object] = {}
        self._file: io.FileIO | None = None
        try:
            if not resume:
                self.path.unlink(missing_ok=True)
            else:
                with suppress(FileNotFoundError):
                    self._finished = set(self.path.read_bytes().split())
            self._file = io.FileIO(self.path, "a")
        except OSError as error:
            self._give_up(error)

    def begin(self, job: Job) -> bool:
        """Note the inputs before the job reads them. True if it has already been done with them."""
        self._begun[job.number] = job.arguments, [_stamp(path) for path in _inputs(job)]
        # A job with no output is run for what it prints.
        return bool(job.writes and self._finished) and self._hash(job) in self._finished

    def finish(self, job: Job) -> None:
        if self._file and job.writes:
            try:
                self._file.write(b"\n" + self._hash(job))  # the break first ends a torn line
            except OSError as error:
                self._give_up(error)

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def _hash(self, job: Job) -> bytes:
        facts = self._begun[job.number], [_stamp(path) for path in job.writes]
        return hashlib.blake2b(ascii(facts).encode(), digest_size=16).hexdigest().encode()

    def _give_up(self, error: OSError) -> None:
        self.close()
        cause = f"cannot be written: {error.strerror}. --resume will do these jobs again."
        warn(f"{cause} Keep the jobs file in a folder that you can write to.", self.path)


def _inputs(job: Job) -> Iterator[Path]:
    """Every file that the job reads, whether it is named or is found through one that is."""
    for path in job.reads:
        found = [path]
        if os.path.isdir(path):  # noqa: PTH112 (pathlib raises for a name that is too long)
            found = sorted(_within(path))
        elif job.arguments[0] == "build":
            found.append(path.parent / _LABELS)
        elif job.arguments[0] == "plot" and path.suffix.lower() == ".bvh":
            found.append(plan_beside(path))
        for file in found:
            yield from (file, *database_of(file))


def _within(top: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in names:
            if name.lower().endswith((".bvh", _LABELS)) and not name.startswith("."):
                yield Path(folder, name)


def _stamp(path: Path) -> tuple[object, ...]:
    """Changes whenever the file does. A copy can keep the first time, but not the second."""
    try:
        status = path.stat()
    except OSError:
        return (str(path),)
    return str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns
