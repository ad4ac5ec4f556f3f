"""The large libraries and databases of one run, each made once."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import motiondb
from benchmarks.capture import Capture
from benchmarks.library import write_library
from motiondb_preprocessing import build

QUICK_SHARE = 1 / 20


@dataclass(frozen=True, eq=False)
class Hours:
    """What is in `folder` from an earlier run is used again. If `quick`, an hour is 3 minutes."""

    capture: Capture
    folder: Path
    quick: bool = False

    def name(self, hours: float) -> str:
        return f"{60 * hours * QUICK_SHARE:g} min" if self.quick else f"{hours:g} h"

    def library(self, hours: float) -> Path:
        folder = self.folder / self.name(hours).replace(" ", "")
        if not folder.exists():
            draft = folder.with_suffix(".draft")
            write_library(self.capture.originals, hours * (QUICK_SHARE if self.quick else 1), draft)
            draft.rename(folder)
        return folder

    def database_path(self, hours: float) -> Path:
        """Where the mirrored database of `library` is, or will be."""
        return self.folder / f"{self.name(hours).replace(' ', '')}.h5"

    def database(self, hours: float) -> motiondb.Database:
        if not (path := self.database_path(hours)).exists():
            motiondb.save_database(build(self.library(hours), mirror=True), path)
        return motiondb.open_database(path)
