"""What every kind of request has in common. The decoders see only its Demands."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from motiondb.database.database import Database
from motiondb.errors import first_few
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Bools, Floats
from motiondb.plan.plan import Fit, Plan
from motiondb.plan.targets import PathTarget

Wanted = Callable[[Floats], Floats]  # values at times, with NaN where anything will do


@dataclass(frozen=True, eq=False)
class Tracked:
    """A number that every frame of the database has, and what it should be over time.

    A miss of `scale` for a whole segment costs 1, in the units of a log-probability. If `is_rate`,
    the number grows with the tempo.
    """

    values: Floats
    wanted: Wanted
    scale: float
    is_rate: bool = False


@dataclass(frozen=True, eq=False)
class Demands:
    """`seconds` is how long the request is, unless that follows from a `path`.

    `speed` (m/s) paces a path, and `turn_rate` (radians/s) steers where there is none. Only the
    `allowed` frames of the database should play.
    """

    seconds: float = 0.0
    tracked: tuple[Tracked, ...] = ()
    path: PathTarget | None = None
    speed: Wanted | None = None
    turn_rate: Wanted | None = None
    allowed: Bools | None = None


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


def time_ranges(ranges: Iterable[tuple[int, int]], fps: float, most: int = 4) -> str:
    """Ranges of frames in words, like "1.2-3.0 s, 4.1-4.5 s and 2 more"."""
    texts = ["-".join(dict.fromkeys(f"{end / fps:.1f}" for end in ends)) + " s" for ends in ranges]
    return first_few(texts, most)
