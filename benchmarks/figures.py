"""A measured figure, and how one is timed."""

from __future__ import annotations

import gc
import math
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Work = Callable[[], object]


@dataclass(frozen=True)
class Figure:
    """Our cost beside a peer's, in the same unit. `target` is the least ratio that is wanted."""

    name: str
    unit: str
    ours: float
    peer: float
    peer_name: str
    target: float | None = None
    remark: str = ""

    @property
    def ratio(self) -> float:
        return self.peer / self.ours

    @property
    def met(self) -> bool | None:
        return None if self.target is None else self.ratio >= self.target


def table(figures: Sequence[Figure]) -> str:
    lines = [f"{'':34}{'motiondb':>11}{'peer':>13}{'':11}{'ratio':>8}{'target':>8}"]
    for figure in figures:
        ours, peer = (f"{value:.1f} {figure.unit}" for value in (figure.ours, figure.peer))
        line = f"{figure.name:34}{ours:>11}{peer:>13}  {figure.peer_name:9}{figure.ratio:8.1f}"
        if figure.target is not None:
            line += f"{figure.target:8g}  {'met' if figure.met else 'MISSED'}"
        lines.append(f"{line:92}  {figure.remark}".rstrip())
    return "\n".join(lines)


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
