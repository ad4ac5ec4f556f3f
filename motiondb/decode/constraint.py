"""What every kind of request has in common. The decoders see only its Demands."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.beats import Beat
from motiondb.decode.columns import Column
from motiondb.errors import MotiondbError, first_few
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Bools, Floats
from motiondb.plan.hits import Obstacle
from motiondb.plan.plan import Fit, Plan
from motiondb.plan.targets import PathTarget

Wanted = Callable[[Floats], Floats]  # values at times, with NaN where anything will do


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
    """One thing that a user can ask for."""

    @abstractmethod
    def demands(self, db: Database) -> Demands:
        """What this costs the decoder."""

    @abstractmethod
    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        """How well `result` meets it, with where and why it does not."""

    def scaled(self, factor: float) -> Constraint:
        """The same request of a body that is `factor` times as large."""
        return self

    def recorded(self, plan: Plan) -> Plan:
        """`plan` with this request among its targets, for plots and later checks."""
        return plan

    def settled(self, plan: Plan, result: Stitched) -> Plan:
        """`plan` with what can only be known once it has been stitched into `result`."""
        return plan


def straight_between(times: Floats, values: Floats, after: float | None = None) -> Wanted:
    """Past the last time it holds on, or is `after`."""
    return lambda at: np.interp(at, times, values, right=after)


def time_ranges(ranges: Iterable[tuple[int, int]], fps: float, most: int = 4) -> str:
    """Ranges of frames in words, like "1.2-3.0 s, 4.1-4.5 s and 2 more"."""
    texts = ["-".join(dict.fromkeys(f"{end / fps:.1f}" for end in ends)) + " s" for ends in ranges]
    return first_few(texts, most)
