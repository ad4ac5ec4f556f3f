"""What a result hits exactly at an instant, and what it keeps to and out of.

Places are in metres on the source's own axes, facings in degrees, and times in seconds.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from motiondb.errors import MotiondbError, require_between
from motiondb.plan.targets import MAX_PATH_METRES, MAX_SECONDS, Checked

FARTHEST = 100 * MAX_PATH_METRES
MOST_CORNERS = 200


def require_place(name: str, values: tuple[float, ...]) -> None:
    for value in values:
        require_between(name, value, -FARTHEST, FARTHEST, "metres")


@dataclass(frozen=True)
class Hit(Checked):
    name: str
    time: float

    def __post_init__(self) -> None:
        require_between(f"the time of {self.name}", self.time, 0, MAX_SECONDS, "seconds")

    def frame(self, fps: float, frames: int) -> int:
        if (frame := round(self.time * fps)) > frames:
            cause = (
                f"{self.name} is at {self.time:g} s, but the pieces end at {frames / fps:.2f} s."
            )
            raise MotiondbError(f"{cause} Move it or remove it.")
        return min(frame, frames - 1)


@dataclass(frozen=True)
class Mark(Hit):
    """The pelvis is over `place`, and the hips are square to `facing`.

    One with `slack` is only a guide for the ground root, which may pass that many metres away.
    """

    place: tuple[float, float] | None = None
    facing: float | None = None
    slack: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_place(f"the place of {self.name}", self.place or ())
        require_between(f"the facing of {self.name}", self.facing or 0, -1e6, 1e6, "degrees")
        require_between("a mark's slack", self.slack or 1, 0.001, 100, "metres")


@dataclass(frozen=True)
class Pose(Hit):
    """The body has the pose of the plan's insert of the same name."""


@dataclass(frozen=True)
class Reach(Hit):
    """A joint is at `position` in the world."""

    joint: str
    position: tuple[float, float, float]

    def __post_init__(self) -> None:
        super().__post_init__()
        require_place(f"the position of {self.name}", self.position)


@dataclass(frozen=True)
class Obstacle(Checked):
    """All within `radius` of a point, or of a polygon with these corners."""

    name: str
    points: tuple[tuple[float, float], ...]
    radius: float = 0.0

    def __post_init__(self) -> None:
        if np.shape(self.points)[1:] != (2,) or len(self.points) > MOST_CORNERS:
            cause = f"{self.name} has no usable outline."
            raise MotiondbError(f"{cause} Give 1 to {MOST_CORNERS} points of two numbers each.")
        require_place(f"a point of {self.name}", tuple(np.ravel(self.points)))
        require_between(f"the radius of {self.name}", self.radius, 0, MAX_PATH_METRES, "metres")


@dataclass(frozen=True)
class Rule(Checked):
    """What may play. `text` is tags or a clip, and `numbers` a range or a strength."""

    kind: Literal["tags", "tags at", "tags along", "ban", "prefer", "uncut", "tempo"]
    text: str = ""
    numbers: tuple[float, ...] = ()
