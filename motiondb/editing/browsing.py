"""What a browser of a database asks: what happens in a clip, and where a frame leads."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from motiondb.database.clip import Clip
from motiondb.database.database import Database
from motiondb.errors import require_between
from motiondb.kernels import Bools
from motiondb.motion import signals
from motiondb.motion.labelling import contacts_by_name
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import joint_roles

Spans = list[tuple[float, float]]


@dataclass(frozen=True)
class Transition:
    """A way on: to the database's `frame`, which is `seconds` into the `clip` with this number."""

    frame: int
    clip: int
    seconds: float
    probability: float
    distance_cm: float


def transitions_from(db: Database, frame: int, most: int) -> list[Transition]:
    """At most `most` transitions from a frame of the database, the likeliest first.

    Playing on is the one that leads to `frame` itself.
    """
    require_between("the frame", frame, 0, len(db) - 1)
    _, targets, chances, distances = db.graph.part(np.array([frame]))
    found = []
    for at in np.argsort(-chances, kind="stable")[:most]:
        number = int(db.clip_numbers[target := int(targets[at])])
        seconds = (target - db.clips[number].start) / db.fps
        found.append(
            Transition(target, number, seconds, math.exp(chances[at]), 100 * float(distances[at]))
        )
    return found


@dataclass(frozen=True, eq=False)
class ClipReview:
    """A whole clip, with the seconds at which each of its tags, contacts and glitches holds.

    `contacts` has "left foot" and "right foot", and any other joint that rests by its name.
    """

    motion: Motion
    tags: dict[str, Spans]
    contacts: dict[str, Spans]
    glitches: Spans

    @classmethod
    def of(cls, db: Database, clip: Clip) -> ClipReview:
        """Read one of the database's `clips`."""

        def spans(frames: Bools) -> Spans:
            return [(start / db.fps, stop / db.fps) for start, stop in signals.runs(frames)]

        take, skeleton = replace(db.take(clip.start, clip.stop), carried=clip.carried), db.skeleton
        tags = clip.labels(np.arange(float(clip.start), clip.stop), db.fps).tags
        roles = dict(zip(skeleton.names, joint_roles(skeleton), strict=True))
        resting: dict[str, Bools] = {}
        for name, contact in contacts_by_name(skeleton, take.contacts).items():
            side, _, part = roles[name].partition("_")
            name = f"{side} foot" if part in ("ankle", "toe") else name
            resting[name] = (contact > 0.5) | resting.get(name, False)
        return cls(
            take.placed(),
            {name: spans(frames) for name, frames in tags.items()},
            {name: spans(frames) for name, frames in resting.items()},
            spans(~db.sound[clip.start : clip.stop]),
        )
