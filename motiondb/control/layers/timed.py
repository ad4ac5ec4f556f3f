"""When a layer plays, and how much."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real

from motiondb.errors import MotiondbError, require_number
from motiondb.plan.targets import MAX_SECONDS

MOST_WEIGHT = 100.0

Weight = float | Sequence[Sequence[float]] | Callable[[float], float]


@dataclass(eq=False, kw_only=True)
class Timed:
    """Times are seconds from when it is added. It fades in after `start`, and out before `stop`.

    `weight` is a number, pairs of a time and a weight, or a function of the time. It may be changed
    at any step.
    """

    weight: Weight = 1.0
    start: float = 0.0
    stop: float | None = None
    fade_seconds: float = 0.3

    def __post_init__(self) -> None:
        for name in ("start", "stop", "fade_seconds"):
            if (value := getattr(self, name)) is not None or name != "stop":
                require_number(name, value, 0, MAX_SECONDS)
        if self.stop is not None and self.stop <= self.start:
            raise MotiondbError(f"it stops at {self.stop:g} s. Give a stop after its start.")
        if isinstance(self.weight, Real):
            self.weight_at(0.0)
        elif not callable(self.weight):
            try:
                self.weight = keys = [(float(time), float(weight)) for time, weight in self.weight]  # type: ignore[union-attr]
                if not keys or not all(a[0] < b[0] for a, b in pairwise(keys)):
                    raise ValueError
            except (OverflowError, TypeError, ValueError):
                remedy = "Give a number, or weights at rising times like [[0, 0], [2, 1]]."
                raise MotiondbError(f"the weight is {self.weight!r:.60}. {remedy}") from None
            for time, _ in keys:
                self.weight_at(time)

    def weight_at(self, time: float) -> float:
        """The weight at `time` seconds, without the fades. It eases from each pair to the next."""
        weight = self.weight
        if type(weight) is float and 0 <= weight <= MOST_WEIGHT:
            return weight
        if callable(weight):
            weight = weight(time)
        elif isinstance(weight, list | tuple):
            after = bisect_right(weight, time, key=lambda key: key[0])
            early, first = weight[max(after - 1, 0)]
            late, last = weight[min(after, len(weight) - 1)]
            weight = first + (last - first) * ease(time - early, late - early)
        return require_number("the weight", weight, 0, MOST_WEIGHT)


def ease(seconds: float, length: float) -> float:
    """From 0 to 1 over `length` seconds, with no kink."""
    if seconds >= length:
        return 1.0
    share = max(seconds, 0.0) / length if length else 0.0
    return share * share * (3 - 2 * share)
