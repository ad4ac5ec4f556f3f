"""Stitched: a result, with what is needed to explain it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from motiondb.database.features import states_at
from motiondb.joins.splice import Span, Spliced
from motiondb.kernels import Floats
from motiondb.motion import ground
from motiondb.motion.motion import Motion
from motiondb.plan.plan import Plan


@dataclass(frozen=True)
class Played:
    """Frames `start` to `stop` of a result are the `source_seconds` of `source`."""

    source: str
    start: int
    stop: int
    source_seconds: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Stitched:
    """A result, with what is needed to explain it."""

    motion: Motion
    spans: Sequence[Span]
    spliced: Spliced
    track: Floats
    floor: float
    carried: tuple[int, ...]
    plan: Plan | None = None

    @property
    def seams(self) -> tuple[int, ...]:
        """The first frame of each piece after the first."""
        return self.spliced.seams

    @cached_property
    def played(self) -> tuple[Played, ...]:
        ranges = pairwise([0, *self.seams, len(self.motion)])
        pairs = zip(self.spans, ranges, strict=True)
        return tuple(Played(span.label, *frames, span.seconds) for span, frames in pairs)

    @cached_property
    def seam_distances(self) -> Floats:
        """How unlike the two pieces are at each seam, in metres, as the graph measures it."""
        ends = (
            states_at(first.take, first.frames[-1:]) - states_at(second.take, second.frames[:1])
            for first, second in pairwise(self.spans)
        )
        return np.array([np.linalg.norm(apart) for apart in ends])

    @cached_property
    def cut(self) -> Motion:
        """The same pieces end to end, with no join, steering or planting."""
        track = ground.integrate(self.spliced.cut_steps[:-1], self.track[0])
        return ground.placed(self.spliced.cut, track, self.floor, self.carried)
