"""The files that a sweep's glob stands for, on the disk or still to be written."""

from __future__ import annotations

import fnmatch
import glob
import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from motiondb.errors import MotiondbError
from motiondb_cli.batch.job import Folder, Job
from motiondb_cli.batch.manifest import is_manifest

_WILD = re.compile(r"[*?]|\[.+\]")


@dataclass
class Globs:
    """Matches the globs of one table."""

    folder: Folder
    planned: Mapping[str, Job]  # by real path, what the tables above it write
    ignored: Collection[str]
    found: set[str] = field(default_factory=set)  # the real paths of the other matches

    def is_glob(self, name: str) -> bool:
        if not _WILD.search(name):
            return False
        return not (os.path.lexists(path := self.folder.real(name)) or path in self.planned)

    def matches(self, pattern: str) -> list[tuple[str, str]]:
        """Each match in order: its name, and the part of that below the glob's fixed folders."""
        folders = pattern.endswith("/")
        parts = pattern.rstrip("/").split("/")
        fixed = next((n for n, part in enumerate(parts) if _WILD.search(part)), len(parts) - 1)
        prefix, parts = "".join(f"{part}/" for part in parts[:fixed]), parts[fixed:]
        top = self.folder.real(prefix).rstrip(os.sep) + os.sep
        below: dict[str, str] = {}
        for path, job in self.planned.items():
            if path.startswith(top) and job.fills_folder == folders:
                name = path[len(top) :].replace(os.sep, "/")
                if _fits(name.split("/"), parts):
                    below[path] = name
        # Shortest first, so that a file which is also reached through a link keeps its own name.
        on_disk = glob.iglob("/".join(parts), root_dir=top, recursive=True)  # noqa: PTH207
        for name in sorted(on_disk, key=lambda name: (len(name), name)):
            path = self.folder.real(top + name)
            if path in below or path in self.ignored or not name:
                continue
            if os.path.isdir(path) == folders and not _is_our_manifest(path):  # noqa: PTH112
                below[path] = name.replace(os.sep, "/")
                if path not in self.planned:
                    self.found.add(path)
        if not below:
            raise MotiondbError(f"nothing matches '{pattern}'. {self._remedy(top)}")
        return [(prefix + name, name) for name in sorted(below.values())]

    def _remedy(self, top: str) -> str:
        for path, job in self.planned.items():
            if job.fills_folder and top.startswith(path + os.sep):
                return f"Once {job.title} has filled its folder, run again with --resume."
        return (
            "Give it from the jobs file's folder, end it with / for folders, "
            "and put this job below any that writes its files."
        )


def _is_our_manifest(path: str) -> bool:
    return path.lower().endswith((".csv", ".json", ".jsonl")) and is_manifest(path)


def _fits(names: Sequence[str], parts: Sequence[str]) -> bool:
    """As `glob` would match a path that is not there yet."""
    if not names or not parts:
        return not names and not parts
    if parts[0] == "**" and _fits(names, parts[1:] or ["*"]):
        return True
    if names[0].startswith(".") and not parts[0].startswith("."):
        return False
    rest = parts if parts[0] == "**" else parts[1:]
    return fnmatch.fnmatch(names[0], parts[0]) and _fits(names[1:], rest)
