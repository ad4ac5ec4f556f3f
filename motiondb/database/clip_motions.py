"""A database's clips as motions again: cleaned, mirrored and on its skeleton."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from motiondb.database.clip import Clip
from motiondb.database.database import Database
from motiondb.files import clip_stem
from motiondb.motion import signals
from motiondb.motion.labelling import contacts_by_name
from motiondb.motion.motion import Motion

MIRRORED = "_mirrored"
BRIDGED_SECONDS = 0.25  # a straight line through a shorter glitch passes for motion


@dataclass(frozen=True)
class Stretch:
    """The frames `start` to `stop` of a database, which hold no long glitch."""

    name: str
    clip: Clip
    start: int
    stop: int

    def motion(self, db: Database) -> Motion:
        take = replace(db.take(self.start, self.stop), carried=self.clip.carried)
        labels = self.clip.labels(np.arange(float(self.start), self.stop), db.fps)
        contacts = contacts_by_name(db.skeleton, take.contacts)
        return take.placed().with_labels(
            replace(labels, contacts=contacts, seam=~db.sound[self.start : self.stop])
        )


def stretches(db: Database) -> Iterator[Stretch]:
    """A clip is split at its long glitches. A cycle is one lap, and ends on its first pose."""
    for clip in db.clips:
        sound = db.sound[clip.start : clip.stop]
        if clip.cycle and clip.source_frames:
            sound = sound[: round(clip.source_frames * db.fps / clip.source_fps) + 1]
        sound = ~signals.lasting(~sound, BRIDGED_SECONDS * db.fps)
        runs = signals.runs(signals.lasting(sound, min(db.graph.segment_frames, len(sound))))
        for number, (start, stop) in enumerate(runs, 1):
            name = clip_stem(clip.source) + f"_part{number}" * (len(runs) > 1)
            yield Stretch(
                name + MIRRORED * clip.mirrored, clip, clip.start + start, clip.start + stop
            )


def sample_of(db: Database) -> Motion:
    """The same motion each time, to bind a mannequin in one pose for all that comes of `db`."""
    return replace(
        db.take(db.clips[0].start, db.clips[0].stop), carried=db.clips[0].carried
    ).placed()
