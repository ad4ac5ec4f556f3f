"""One command line of a batch, and the files that it touches."""

# Paths are text here: with pathlib, 50,000 jobs take several times the time and memory.
# ruff: noqa: PTH112, PTH118

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from motiondb.errors import MotiondbError
from motiondb.files import MOTION_SUFFIXES, plan_beside, read_text

_LABELS = "labels.csv"  # `build` finds it beside its sources, in any letter case


@dataclass(slots=True)
class Job:
    table: int  # from 1, in the file's order
    index: int | None = None  # from 1, within its table's sweep
    number: int = 0  # from 1, among all the jobs
    command: str = ""
    output: str | None = None
    inputs: tuple[str, ...] = ()
    swept: Mapping[str, object] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()  # real paths, as are `writes`
    writes: tuple[str, ...] = ()
    fills_folder: bool = False  # its output is a folder of motion files
    after: tuple[int, ...] = ()  # the numbers of the jobs that it waits for
    fault: str | None = None  # why it cannot be run

    @property
    def title(self) -> str:
        place = f"job {self.table}.{self.index}" if self.index else f"job {self.table}"
        return place if self.output is None else f"{place} ({self.output})"


class Folder:
    """The jobs file's folder, from which names are read."""

    def __init__(self, path: Path) -> None:
        self.path = str(path)
        self._listed = cache(self._list)

    def joined(self, name: str) -> str:
        return os.path.join(self.path, name)

    def real(self, name: str) -> str:
        """Unlike `Path.resolve`, it bears a loop of links."""
        above, slash, last = name.replace(os.sep, "/").rpartition("/")
        folder, links = self._listed(above + slash)
        if last in ("", ".", "..") or last in links:
            return os.path.realpath(folder + last)
        return folder + last

    def _list(self, name: str) -> tuple[str, set[str]]:
        """A folder's real path and the links in it, to save asking the disk about each file."""
        folder = os.path.join(os.path.realpath(self.joined(name)), "")
        try:
            with os.scandir(folder) as entries:
                return folder, {entry.name for entry in entries if entry.is_symlink()}
        except OSError:
            return folder, set()


def database_of(path: str) -> list[str]:
    """The database that a file names, if it is a plan. Its faults are left to its job."""
    try:
        name = json.loads(read_text(path))["database"] if path[-5:].lower() == ".json" else None
        return [os.path.realpath(Path(path).parent / name)] if name else []
    except (MotiondbError, ValueError, TypeError, KeyError, RecursionError):
        return []


def is_motion(path: str) -> bool:
    return path.lower().endswith(MOTION_SUFFIXES)


def files_read(job: Job) -> Iterator[str]:
    """Every file that the job reads, whether it is named or is found through one that is."""
    for path in job.reads:
        found = [path]
        if os.path.isdir(path):
            found = sorted(files_within(path))
        elif job.command == "build":
            beside = Path(path).parent.glob("*.[cC][sS][vV]")
            found += sorted(str(file) for file in beside if file.name.lower() == _LABELS)
        elif job.command == "plot" and is_motion(path):
            found.append(str(plan_beside(path)))
        for file in found:
            yield file
            yield from database_of(file)


def files_within(top: str) -> Iterator[str]:
    """The motion and labels files in a folder and below it."""
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in names:
            if (is_motion(name) or name.lower() == _LABELS) and not name.startswith("."):
                yield os.path.join(folder, name)
