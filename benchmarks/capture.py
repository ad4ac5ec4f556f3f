"""The files that are measured: real capture if there is any, and else generated clips."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

import motiondb
from motiondb_datasets import gait, write_demo_clips

LARGE_SECONDS = 40  # at 120 frames/s, as long as a long take
MORE_FOLDERS = ("gestures", "dance", "martial", "walkers")  # of the same rig, if they are there


@dataclass(frozen=True)
class Capture:
    origin: str
    small: list[Path]  # also the clips of the database
    large: list[Path]
    originals: list[Path]  # what hours of capture are made from

    def __str__(self) -> str:
        return f"{self.origin}; small: {_sized(self.small)}; large: {_sized(self.large)}"


def real_capture() -> Path | None:
    return Path(folder) if (folder := os.environ.get("MOTIONDB_MOCAP")) else None


def find_capture(scratch: Path) -> Capture:
    if folder := real_capture():
        small, large = (_files_in(Path(folder, name)) for name in ("locomotion", "exercise"))
        more = sorted(path for name in MORE_FOLDERS for path in Path(folder, name).glob("*.bvh"))
        return Capture("real capture from MOTIONDB_MOCAP", small, large, [*small, *large, *more])
    small = write_demo_clips(scratch / "clips")
    large = [scratch / f"long_{seed}.bvh" for seed in range(3)]
    for seed, path in enumerate(large):
        motiondb.save(gait(speed=1.3, seconds=LARGE_SECONDS, fps=120, seed=seed).motion, path)
    return Capture("generated clips, since MOTIONDB_MOCAP is not set", small, large, small)


def _files_in(folder: Path) -> list[Path]:
    if files := sorted(folder.glob("*.bvh")):
        return files
    remedy = "Set MOTIONDB_MOCAP to a folder with locomotion/ and exercise/, or unset it."
    raise motiondb.MotiondbError(f"there are no .bvh files here. {remedy}", folder)


def _sized(files: list[Path]) -> str:
    return f"{len(files)} files, {sum(file.stat().st_size for file in files) / 1e6:.1f} MB"
