"""What a browser of a database asks: a clip whole, where a frame leads, and a piece's name."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from motiondb.database.database import Clip, Database
from motiondb.motion.labelling import contacts_by_name
from motiondb.motion.motion import Motion
from motiondb.plan.plan import Piece


@dataclass(frozen=True)
class Transition:
    """To the database's `frame`, which is `seconds` into the clip with this number."""

    frame: int
    clip: int
    seconds: float
    probability: float
    distance_cm: float


def transitions_from(db: Database, frame: int, most: int) -> list[Transition]:
    """The likeliest first. Playing on is the one that leads to `frame` itself."""
    _, targets, chances, distances = db.graph.part(np.array([frame]))
    found = []
    for at in np.argsort(-chances, kind="stable")[:most]:
        number = int(db.clip_numbers[target := int(targets[at])])
        seconds = (target - db.clips[number].start) / db.fps
        found.append(
            Transition(target, number, seconds, math.exp(chances[at]), 100 * float(distances[at]))
        )
    return found


def whole_clip(db: Database, clip: Clip) -> Motion:
    """With its tags and contacts as labels, and its glitches as their seam mask."""
    take = replace(db.take(clip.start, clip.stop), carried=clip.carried)
    labels = replace(
        clip.labels(np.arange(float(clip.start), clip.stop), db.fps),
        contacts=contacts_by_name(db.skeleton, take.contacts),
        seam=~db.sound[clip.start : clip.stop],
    )
    return take.placed().with_labels(labels)


def range_of(db: Database, piece: Piece) -> str:
    """CLIP@START:STOP in the source's frames, as a Ban takes it."""
    clip = db.clip(piece.source, mirrored=piece.mirrored, sha256=piece.sha256)
    start, stop = round(piece.start * clip.source_fps), round(piece.stop * clip.source_fps)
    if clip.cycle and stop > clip.source_frames:  # it goes round, and one range cannot say that
        return clip.source
    return f"{clip.source}@{start}:{max(stop, start + 1)}"
