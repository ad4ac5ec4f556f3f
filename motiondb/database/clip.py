"""Clip: what a database knows of one source."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from motiondb.errors import MotiondbError, suggestion
from motiondb.files import clip_stem
from motiondb.kernels import Bools, Floats
from motiondb.motion.labels import Labels


@dataclass(frozen=True)
class Clip:
    """One source file, or its mirror image, as the frames `start` to `stop` of a database."""

    source: str  # the file's path below the source folder
    sha256: str
    mirrored: bool
    start: int
    stop: int
    first_second: float  # the time in the source of frame `start`
    source_fps: float
    floor: float
    carried: tuple[int, ...]  # the joints that its ground root moves
    cycle: bool  # if so, it is stored past its end, and its time runs on
    tags: tuple[tuple[str, int, int], ...]  # each with a range of the clip's own frames
    notes: tuple[str, ...]
    recipe: str  # a hash of all that it was made from
    source_frames: int = 0  # how many of the file's it was made from, or one lap; 0 if not known

    @property
    def label(self) -> str:
        """Its name for a reader, like "walks/slow (mirrored)"."""
        return clip_stem(self.source) + (" (mirrored)" if self.mirrored else "")

    def labels(self, frames: Floats, fps: float) -> Labels:
        """The labels of these fractional `frames` (n,) of a database at `fps` frames a second."""
        own = np.clip(frames - self.start, 0, self.stop - self.start - 1)
        played, count = own * self.source_fps / fps, self.source_frames
        if count:
            played = (played + 0.5) % count - 0.5 if self.cycle else played
            played = np.clip(played, 0, count - 1)
        first, nearest = round(self.first_second * self.source_fps), np.rint(own)
        tags: dict[str, Bools] = {}
        for tag, start, stop in self.tags:
            if (within := (nearest >= start) & (nearest < stop)).any():
                tags[tag] = within | tags.get(tag, False)
        return replace(
            Labels.of_clip(self.source, first + played, mirrored=self.mirrored), tags=tags
        )


def no_such_clip(name: str, clips: Iterable[Clip]) -> MotiondbError:
    remedy = suggestion(clip_stem(name), [clip_stem(clip.source) for clip in clips])
    return MotiondbError(f"the database has no clip '{name}'. {remedy}")


def source_range(clip: Clip, start: int, stop: int, fps: float) -> tuple[int, int]:
    """The database's frames [start, stop) as the file's. Those of a cycle count past its end."""
    first, ratio = round(clip.first_second * clip.source_fps), clip.source_fps / fps
    low, high = math.floor((start - clip.start) * ratio), math.ceil((stop - clip.start) * ratio)
    if clip.source_frames and not clip.cycle:
        low, high = min(low, clip.source_frames - 1), min(high, clip.source_frames)
    return first + low, first + high
