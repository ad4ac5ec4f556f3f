"""The first-order Markov model of which segment follows which."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.kernels import Bools, Floats, Ints

PLAUSIBLE_SIGMAS = 3.0  # a longer jump is only a way out of a dead end


@dataclass(frozen=True, eq=False)
class Graph:
    """Transitions as CSR rows, the likeliest first.

    A segment is `segment_frames` long and may start at any frame. Row `i` is the moment when a
    segment has ended and frame `i` would come next. Its `targets` are the frames at which the next
    segment may start: `i` itself, to play on, and frames like `i` elsewhere. No row is empty.
    """

    starts: Ints  # (frames + 1,) into the three arrays below
    targets: Ints
    log_probabilities: Floats
    distances: Floats  # metres between the two frames' states
    limits: Ints  # (frames,) the last frame that can be reached from each by playing on
    components: Ints  # (frames,) strongly connected, the largest first; -1 on no cycle
    dead_ends: Bools  # (frames,) where plausible transitions lead to no cycle
    segment_frames: int
    sigma: float  # metres; a jump's weight is exp(-distance² / sigma²)

    def __post_init__(self) -> None:
        """Kernels index with these arrays unchecked."""
        frames, edges = len(self.limits), len(self.targets)
        per_frame = (self.limits, self.components, self.dead_ends, self.starts[1:])
        per_edge = (self.targets, self.log_probabilities, self.distances)
        if not (
            frames
            and self.segment_frames > 0
            and self.sigma > 0
            and all(array.shape == (frames,) for array in per_frame)
            and all(array.shape == (edges,) for array in per_edge)
            and self.starts[0] == 0
            and self.starts[-1] == edges
            and (np.diff(self.starts) > 0).all()
            and ((self.limits >= np.arange(frames)) & (self.limits < frames)).all()
            and ((self.targets >= 0) & (self.targets < frames)).all()
            and self.playable[self.targets].all()
            and np.isfinite(self.log_probabilities + self.distances).all()
        ):
            raise MotiondbError("its transition graph is inconsistent.")

    def __len__(self) -> int:
        return len(self.limits)

    @cached_property
    def playable(self) -> Bools:
        """Where a whole segment can start."""
        return self.limits - np.arange(len(self)) >= self.segment_frames

    @cached_property
    def sources(self) -> Ints:
        """The row of each transition."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @property
    def probabilities(self) -> Floats:
        return np.exp(self.log_probabilities.astype(float))

    @property
    def plausible(self) -> Bools:
        return self.distances <= PLAUSIBLE_SIGMAS * self.sigma

    def part(self, rows: Ints) -> tuple[Ints, Ints, Floats, Floats]:
        """`starts`, `targets`, `log_probabilities` and `distances` of these rows, read alone."""
        firsts = self.starts[rows]
        starts = np.append(0, np.cumsum(counts := self.starts[rows + 1] - firsts))
        edges = np.repeat(firsts - starts[:-1], counts) + np.arange(starts[-1])
        return starts, self.targets[edges], self.log_probabilities[edges], self.distances[edges]

    def edge(self, row: int, target: int) -> int:
        """The index of the transition from `row` to `target`."""
        first = int(self.starts[row])
        return first + self.targets[first : self.starts[row + 1]].tolist().index(target)
