"""A measured figure, and how one is timed."""

from __future__ import annotations

import gc
import math
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Work = Callable[[], object]
Row = tuple[str, float, float]  # a name, what was measured, and the most that is allowed


@dataclass(frozen=True)
class Figure:
    """Our cost beside a peer's, in the same unit.

    The ratio is the peer's over ours, and `target` the least that is wanted. With `at_most` or
    `at_least`, it is ours over the peer's, and `target` is that bound.
    """

    name: str
    unit: str
    ours: float
    peer: float
    peer_name: str
    target: float | None = None
    remark: str = ""
    at_most: bool = False
    at_least: bool = False

    @property
    def ratio(self) -> float:
        above, below = (self.ours, self.peer)[:: 1 if self.at_most or self.at_least else -1]
        return above / below if below else math.inf if above else 0.0

    @property
    def met(self) -> bool | None:
        if self.target is None:
            return None
        return self.ratio <= self.target if self.at_most else self.ratio >= self.target


def table(figures: Sequence[Figure]) -> str:
    rows = [("", "motiondb", "peer", "", "ratio", "target", "", "")]
    for one in figures:
        ours, peer = (f"{_short(value)} {one.unit}" for value in (one.ours, one.peer))
        target = "" if one.target is None else f"{'<=' if one.at_most else '>='} {one.target:g}"
        verdict = {None: "", True: "met", False: "MISSED"}[one.met]
        rows.append(
            (one.name, ours, peer, one.peer_name, _short(one.ratio), target, verdict, one.remark)
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(map("{:{}{}}".format, row, "<>><>><<", widths)).rstrip() for row in rows
    )


def _short(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def best_ms(*works: Work, rounds: int, between: Work = lambda: None) -> list[float]:
    """The least time of each. They take turns, so that a busy moment falls on all of them.

    `between` runs before each round, and is not timed.
    """
    best = [math.inf] * len(works)
    for work in works:
        work()  # compiles the kernels, and brings the files into the system's cache
    for _ in range(rounds):
        between()
        for index, work in enumerate(works):
            gc.collect(1)
            start = time.perf_counter()
            work()
            best[index] = min(best[index], 1000 * (time.perf_counter() - start))
    return best


def peak_mb(work: Work) -> float:
    """The most that Python and numpy hold at once during `work`, with its result."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
