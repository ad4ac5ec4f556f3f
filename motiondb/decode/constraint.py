"""What every kind of request has in common. The decoders see only its Demands."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.beats import Beat
from motiondb.decode.columns import Column
from motiondb.errors import MotiondbError
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Bools, Floats
from motiondb.plan.hits import Obstacle
from motiondb.plan.plan import Fit, Plan
from motiondb.plan.targets import PathTarget

Wanted = Callable[[Floats], Floats]  # values at times, with NaN where anything will do

# For an adult: a step in which every joint is that far from its wanted place costs this.
NOTICEABLE_METRES, POSE_COST = 0.06, 20.0


@dataclass(frozen=True, eq=False)
class Tracked:
    """A number that every frame of the database has, and what it should be over time.

    A miss of `scale` for a whole segment costs 1, in the units of a log-probability. If `is_rate`,
    the number grows with the tempo. If `by_metres`, it is wanted at metres along the path.
    `weight` multiplies the cost over time.
    """

    values: Floats | Column
    wanted: Wanted
    scale: float
    is_rate: bool = False
    by_metres: bool = False
    is_pose: bool = True  # or else it only says which frames may play
    yields: bool = False  # to a key that asks for what it would keep out
    weight: Wanted | None = None


@dataclass(frozen=True, eq=False)
class Demands:
    """`seconds` is how long the request is, unless that follows from a `path`.

    `speed` (m/s) paces a path. So do `paces`, each from and to what metres and how fast, and
    `timed_paces`, likewise in seconds. Where there is no path, `turn_rate` (radians/s) steers, or
    `travel` gives the root's whole track. Only the `allowed` frames of the database should play,
    each `costs` so much more for a step, and no seam may come before one that is `uncut`. `tempo`
    is the range that they may be played at, or else `usual_tempo` is.
    """

    seconds: float = 0.0
    tracked: tuple[Tracked, ...] = ()
    path: PathTarget | None = None
    speed: Wanted | None = None
    turn_rate: Wanted | None = None
    allowed: Bools | None = None
    costs: Floats | None = None
    uncut: Bools | None = None
    tempo: tuple[float, float] | None = None
    usual_tempo: tuple[float, float] | None = None
    paces: tuple[tuple[float, float, float], ...] = ()
    timed_paces: tuple[tuple[float, float, float], ...] = ()
    travel: Floats | None = None
    beats: tuple[Beat, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()

    @classmethod
    def merged(cls, parts: Sequence[Demands]) -> Demands:
        def given(name: str) -> list[Any]:
            return [value for part in parts if (value := getattr(part, name)) is not None]

        if len(given("path")) > 1:
            raise MotiondbError("a query can follow only one path. Join them into one.")
        firsts = ("path", "speed", "turn_rate", "tempo", "travel")
        own: dict[str, Any] = {name: next(iter(given(name)), None) for name in firsts}
        own["tempo"] = own["tempo"] or next(iter(given("usual_tempo")), None)
        for name in ("tracked", "paces", "timed_paces", "beats", "obstacles"):
            own[name] = tuple(item for items in given(name) for item in items)
        for name, gather in (("allowed", np.all), ("costs", np.sum), ("uncut", np.any)):
            own[name] = gather(given(name), axis=0) if given(name) else None
        return cls(max(given("seconds"), default=0.0), **own)


class Constraint(ABC):
    """One thing that a user can ask for, and the base of every kind of request."""

    @abstractmethod
    def demands(self, db: Database) -> Demands:
        """What the decoder must follow, keep to and hit, in terms of the frames of `db`."""

    @abstractmethod
    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        """A Fit for each figure of how well `result` meets it, with where and why it does not."""

    def scaled(self, factor: float) -> Constraint:
        """The same request of a body that is `factor` times as large."""
        return self

    def recorded(self, plan: Plan) -> Plan:
        """`plan` with this request among its targets, for plots and later checks."""
        return plan

    def settled(self, plan: Plan, result: Stitched) -> Plan:
        """`plan` with what is known only once it has been stitched into `result`."""
        return plan


def straight_between(times: Floats, values: Floats, after: float | None = None) -> Wanted:
    """Past the last time it holds on, or is `after`."""
    return lambda at: np.interp(at, times, values, right=after)


def joint_scale(size: float, joints: int) -> float:
    """The `Tracked.scale` of each coordinate, where that many joints of a body follow places."""
    return NOTICEABLE_METRES * size * math.sqrt(joints / POSE_COST)
