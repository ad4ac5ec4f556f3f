"""Recorder: the poses between two presses of a key, as a file."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from pathlib import Path

from motiondb.control.blended_pose import BlendedPose
from motiondb.control.poses import Pose
from motiondb.errors import MotiondbError, warn
from motiondb.files import numbered
from motiondb.motion.motion import Motion

MOST_SECONDS = 600  # a longer take goes on in the next file


class Recorder:
    """Each take gets the first name that is free of `path`, `path_2` and so on."""

    def __init__(self, path: Path, fps: float, write: Callable[[Motion, Path], None]) -> None:
        self._path, self._fps, self._write = path, fps, write
        self._poses: list[Pose | BlendedPose] | None = None
        self.written: list[Path] = []
        self._note = ""

    @property
    def status(self) -> str:
        return self._note if self._poses is None else f"● REC {len(self._poses) / self._fps:.1f} s"

    def toggle(self) -> None:
        if self._poses is None:
            self._poses = []
            return
        try:
            self.stop()
        except MotiondbError as error:  # the take is kept, and goes on until it can be written
            warn(f"{error} It is still recording, so stop it again when that is mended.")

    def add(self, pose: Pose | BlendedPose) -> None:
        if self._poses is not None:
            self._poses.append(pose)
            if not len(self._poses) % round(MOST_SECONDS * self._fps):
                self.toggle()
                self._poses = self._poses or []

    def stop(self) -> None:
        if self._poses:
            names = (numbered(self._path, n if n > 1 else None) for n in count(1))
            path = next(name for name in names if not name.exists())
            self._write(Motion.of_poses(self._poses, self._fps), path)
            self.written.append(path)
            self._note = f"Wrote {path}"
        self._poses = None
