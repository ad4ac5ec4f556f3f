"""The poses and clips that keys name: from a file of any rig, a Motion, or the database."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from motiondb.database.clip import Clip
from motiondb.database.clip_motions import sample_of
from motiondb.database.database import Database
from motiondb.errors import MotiondbError, in_file
from motiondb.files import clip_file, is_file, piece_file
from motiondb.formats.motion_files import load
from motiondb.joins.excerpts import Excerpt
from motiondb.motion import faults
from motiondb.motion.labels import Labels
from motiondb.motion.mirror import mirror
from motiondb.motion.motion import Motion
from motiondb.motion.resample import resample
from motiondb.motion.retarget import retargeted
from motiondb.motion.take import Take
from motiondb.plan.plan import Piece

Source = Motion | Excerpt | str | os.PathLike[str]
Load = Callable[[Path], Motion]

SHORT_SECONDS = 0.5  # a shorter motion may be all in the air, and so does not show its floor
SAME_FLOOR_METRES = 0.06
_FRAME = re.compile(r"(.+)@\s*([-+]?\d{1,15})\s*", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Found:
    """Frames on the database's skeleton and at its rate, and their piece if it has them."""

    take: Take
    labels: Labels
    piece: Piece | None = None


@dataclass(frozen=True)
class Sources:
    """Where names are looked up: as files in `folder`, and failing that in the database."""

    folder: Path = Path()
    load: Load = load

    def find(self, db: Database, source: Source, *, lone: bool, mirrored: bool = False) -> Found:
        """With `lone`, only the first frame."""
        if isinstance(source, Motion):
            source = Excerpt(source, 0, len(source))
        if not isinstance(source, Excerpt):
            name, start, stop = named_range(os.fspath(source))
            if not is_file(clip_file(path := self.folder / name)[0]):
                try:
                    clip = db.clip(name, mirrored=mirrored)
                except MotiondbError as error:
                    raise MotiondbError(f"there is no file '{path}', and {error}") from None
                return _captured(db, clip, start, stop, lone)
            source = Excerpt(self.load(path), start, stop, str(path))
        return _brought(db, source, lone, mirrored)


def named_range(text: str) -> tuple[str, int | None, int | None]:
    """From NAME, NAME@FRAME or NAME@START:STOP."""
    if found := _FRAME.fullmatch(text := text.strip().replace("\\", "/")):
        return found[1], int(found[2]), int(found[2]) + 1 or None
    name, at, ends = text.rpartition("@")
    _, start, stop = piece_file(f"clip.bvh@{ends}") if at and ":" in ends else (None, None, None)
    return (name if at and ":" in ends else text), start, stop


def frames_of(db: Database, clip: Clip, start: int | None, stop: int | None) -> slice:
    """The database's frames for a range of the source's, as far as it holds them."""
    first, count = clip.first_second * clip.source_fps, clip.stop - clip.start
    last = first + (clip.source_frames or count * clip.source_fps / db.fps)
    ends = [
        own if end is None else end + last * (end < 0)
        for end, own in ((start, first), (stop, last))
    ]
    low, high = (
        int(np.clip(round((end - first) * db.fps / clip.source_fps), 0, count)) for end in ends
    )
    if ends[0] >= min(ends[1], last) or ends[1] <= first:
        cause = f"the database holds the frames {first:.0f}:{last:.0f} of '{clip.source}'."
        raise MotiondbError(f"{cause} Give a range within those.")
    low = min(low, count - 1)
    return slice(clip.start + low, clip.start + max(high, low + 1))


def _captured(db: Database, clip: Clip, start: int | None, stop: int | None, lone: bool) -> Found:
    own = frames_of(db, clip, start, stop)
    own = slice(own.start, own.start + 1) if lone else own
    seconds = (
        round(clip.first_second + (end - clip.start) / db.fps, 6) for end in (own.start, own.stop)
    )
    piece = Piece(clip.source, next(seconds), next(seconds), clip.mirrored, clip.sha256, kept=True)
    labels = clip.labels(np.arange(float(own.start), own.stop), db.fps)
    return Found(replace(db.take(own.start, own.stop), floor=clip.floor), labels, piece)


def _brought(db: Database, excerpt: Excerpt, lone: bool, mirrored: bool) -> Found:
    """The whole performance is analysed, since a few frames show neither a floor nor contacts."""
    whole, own = excerpt.motion, excerpt.frames
    performed = faults.performed(whole)
    if own.start < performed.start or own.stop > performed.stop:
        performed = own if not lone else slice(own.start, own.start + 1)
    labels = whole.labels or Labels.of_clip(excerpt.name, np.arange(float(len(whole))))
    motion = whole.with_labels(labels)[performed]
    motion = mirror(motion) if mirrored else motion
    ratio, labels = db.fps / whole.fps, motion.labels or labels
    with in_file(excerpt.name):
        motion = retargeted(
            motion if lone else _at_rate(motion, own.start - performed.start, db.fps), sample_of(db)
        )[0]
    take = Take.of(motion)
    if motion.seconds < SHORT_SECONDS and take.floor > db.floor + SAME_FLOOR_METRES:
        take = Take.of(replace(motion, skeleton=replace(motion.skeleton, floor=db.floor)))
    poses = replace(take.poses, skeleton=db.skeleton, fps=db.fps)
    take, first = replace(take, poses=poses), own.start - performed.start
    if lone:
        return Found(take[first : first + 1], labels[first : first + 1])
    skipped, count = int(first * ratio + 1e-9), max(1, round((own.stop - own.start) * ratio))
    take = take[skipped : skipped + count]
    return Found(take, labels.at(first + np.arange(len(take)) / ratio))


def _at_rate(motion: Motion, first: int, fps: float) -> Motion:
    """Resampled so that the frame `first` falls on a frame, as nearly as whole ones allow."""
    ratio = fps / motion.fps
    return resample(motion[round(first - int(first * ratio + 1e-9) / ratio) :], fps)
