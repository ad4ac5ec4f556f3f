"""IK goals as layers: reach, look, aim a strike, and take a hit.

Targets are metres in the world, on the source's own axes: a point, or a function of the time that
gives one. They may be changed at any step.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

from motiondb.control.layers.timed import Timed, ease
from motiondb.errors import MotiondbError, require_number
from motiondb.kernels import Numbers
from motiondb.plan.plan import MAX_METRES
from motiondb.plan.targets import MAX_SECONDS

Point = Numbers | Callable[[float], Numbers]

HIT_PEAK = 0.16  # the share of a reaction that is over when it is at its farthest


def point_at(point: Point, time: float, name: str = "the target") -> tuple[float, float, float]:
    given = point(time) if callable(point) else point
    try:
        x, y, z = map(float, given)
        if abs(x) + abs(y) + abs(z) <= 3 * MAX_METRES and not isinstance(given, str):
            return x, y, z
    except (OverflowError, TypeError, ValueError):
        pass
    raise MotiondbError(f"{name} is {given!r:.60}. Give three numbers, like [0.5, 1.2, 3].")


@dataclass(eq=False)
class Reach(Timed):
    """Hold a `joint` on `target`. The body leans and the knees give where an arm is too short."""

    joint: str
    target: Point
    _: KW_ONLY
    fade_seconds: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        point_at(self.target, self.start)


@dataclass(eq=False)
class LookAt(Timed):
    """Turn the head, and a little of the spine, to `target`. One that is behind is let go."""

    target: Point
    _: KW_ONLY
    fade_seconds: float = 0.4

    def __post_init__(self) -> None:
        super().__post_init__()
        point_at(self.target, self.start)


@dataclass(eq=False)
class Aim:
    """Bend a strike so that a key `joint` is on `target` at `time`, at the speed that it had.

    With no time, it is when the last clip that moves the joint stretches it furthest. The change
    grows for `lead_seconds` before, and is gone `release_seconds` after.
    """

    joint: str
    target: Point
    time: float | None = None
    _: KW_ONLY
    lead_seconds: float = 0.35
    release_seconds: float = 0.5

    def __post_init__(self) -> None:
        point_at(self.target, require_number("the time", self.time or 0.0, 0, MAX_SECONDS))
        for name in ("lead_seconds", "release_seconds"):
            require_number(name, getattr(self, name), 0.02, 10)

    def share(self, since: float) -> float:
        """How much of the change there is, from 0 to 1, `since` seconds after the strike lands."""
        length = self.lead_seconds if since < 0 else self.release_seconds
        return ease(length - abs(since), length)


@dataclass(eq=False)
class Hit:
    """A blow at `time` seconds, which adds a recoil to whatever plays.

    `joint` is thrown `metres` in `direction`, the head and hands lag, and all is over in `seconds`.
    """

    direction: Numbers
    time: float = 0.0
    _: KW_ONLY
    joint: str = "chest"
    metres: float = 0.12
    seconds: float = 0.8

    def __post_init__(self) -> None:
        if callable(self.direction) or not any(point_at(self.direction, 0, "the direction")):
            raise MotiondbError(
                "the hit has no direction. Give the way it pushes, like [0, 0, -1]."
            )
        require_number("the time", self.time, 0, MAX_SECONDS)
        require_number("metres", self.metres, 0, 1)
        require_number("seconds", self.seconds, 0.1, 10)

    def share(self, since: float) -> float:
        """How much of the recoil there is `since` seconds on: a quick rise to 1, a slow return."""
        share = max(since, 0.0) / self.seconds
        rise = (share / HIT_PEAK) ** 2 * math.exp(2 - 2 * share / HIT_PEAK)
        return rise * ease(1 - share, 0.5)
