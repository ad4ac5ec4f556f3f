"""What one mirror has sent, and what it lacks, kept between runs."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

import platformdirs

from motiondb.errors import MotiondbError, warn
from motiondb.files import PathLike, replacing, write_text
from motiondb_datasets.verifying import Verified

VARIABLE = "MOTIONDB_CACHE"


class Cache:
    """Each file has a checksum beside it. A damaged entry counts as none."""

    def __init__(self, root: PathLike | None, dataset: str, url: str) -> None:
        root = root or os.environ.get(VARIABLE) or platformdirs.user_cache_dir("motiondb", False)
        # Two mirrors may hold different files under one name.
        self.folder = Path(root, dataset, _digest(url.encode())[:12]).expanduser()
        self._warned = False

    def read(self, path: str) -> Verified | None:
        try:
            digest, _, flaw = (self.folder / f"{path}.check").read_text("utf-8").partition("\n")
            data = (self.folder / path).read_bytes()
        except (OSError, ValueError):
            return None
        return Verified(data, flaw) if digest == _digest(data + flaw.encode()) else None

    def write(self, path: str, file: Verified) -> None:
        digest = _digest(file.data + file.flaw.encode())
        try:
            with replacing(self.folder / path) as draft:
                draft.write_bytes(file.data)
            write_text(self.folder / f"{path}.check", f"{digest}\n{file.flaw}")
        except MotiondbError:
            if not self._warned:
                warn("the cache cannot be written. Give --cache another folder.", self.folder)
            self._warned = True

    def lacking(self) -> set[str]:
        """The paths that the mirror was found not to have."""
        listed = self.read("lacking.txt")
        return set(listed.data.decode().split()) if listed else set()

    def note_lacking(self, paths: set[str]) -> None:
        if paths != self.lacking():
            self.write("lacking.txt", Verified("\n".join(sorted(paths)).encode()))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
