"""The first-order Markov model of which segment follows which."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from motiondb.database.lazy import (
    Field,
    Holder,
    Lazy,
    Unpacking,
    everywhere,
    in_chunks,
    require,
    whole_of,
)
from motiondb.errors import MotiondbError
from motiondb.kernels import Bools, Floats, Ints

PLAUSIBLE_SIGMAS = 3.0  # a longer jump is only a way out of a dead end
_FAULT = "its transition graph is inconsistent."


@dataclass(frozen=True, eq=False, repr=False)
class Graph(Holder):
    """Transitions as CSR rows, the likeliest first.

    A segment is `segment_frames` long and may start at any frame. Row `i` is the moment when a
    segment has ended and frame `i` would come next. Its `targets` are the frames at which the next
    segment may start: `i` itself, to play on, and frames like `i` elsewhere. No row is empty.
    """

    starts: Field[Ints] = Field()  # (frames + 1,) into the three arrays below
    targets: Field[Ints] = Field()
    log_probabilities: Field[Floats] = Field()
    distances: Field[Floats] = Field()  # metres between the two frames' states
    limits: Field[Ints] = Field()  # (frames,) the last frame that each reaches by playing on
    components: Field[Ints] = Field()  # (frames,) strongly connected, largest first; -1 on no cycle
    dead_ends: Field[Bools] = Field()  # (frames,) where plausible transitions lead to no cycle
    segment_frames: Field[int] = Field()
    sigma: Field[float] = Field()  # metres; a jump's weight is exp(-distance² / sigma²)
    hubs: Field[Bools | None] = Field(None)  # (frames,) with farther jumps too, in a large library

    def __post_init__(self) -> None:
        """Kernels index with these arrays unchecked."""
        held, segment = self.held, self.segment_frames
        frames, edges, limits = len(self), len(held("targets")), held("limits")
        per_frame = ["limits", "components", "dead_ends", *["hubs"] * (held("hubs") is not None)]
        per_edge = ("targets", "log_probabilities", "distances")
        if not (
            frames
            and segment > 0
            and self.sigma > 0
            and held("starts").shape == (frames + 1,)
            and all(held(name).shape == (frames,) for name in per_frame)
            and all(held(name).shape == (edges,) for name in per_edge)
        ):
            raise MotiondbError(_FAULT)

        def lead_on(targets: Ints) -> bool:
            # A frame past either end is taken as one more, which cannot be played.
            playable = np.append(_playable(whole_of(limits), segment), False)
            unsigned = targets.view(targets.dtype.str.replace("i", "u"))

            def reached(some: slice) -> Any:  # numpy 2.0 takes no uint64 as an index
                return playable.take(np.minimum(unsigned[some], frames).view(targets.dtype))

            return everywhere(reached, edges)

        tests = {
            "starts": lambda own: own[0] == 0 and own[-1] == edges and (own[1:] > own[:-1]).all(),
            "limits": lambda own: own.max() < frames and (own >= np.arange(frames)).all(),
            "targets": lead_on,
        }
        for name in ("log_probabilities", "distances"):
            if not isinstance(held(name), Stepped | Likelihoods):
                tests[name] = lambda own: np.isfinite(own).all()
        for name, test in tests.items():
            require(held(name), test, _FAULT)

    def __len__(self) -> int:
        return len(self.held("limits"))

    @cached_property
    def playable(self) -> Bools:
        """(frames,): true where a whole segment can start."""
        return _playable(self.limits, self.segment_frames)

    @cached_property
    def sources(self) -> Ints:
        """(transitions,): the row of each."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @property
    def jump_count(self) -> int:
        """How many transitions do not play on."""
        plays_on = self.targets[self.starts[:-1]] == np.arange(len(self))
        return len(self.targets) - int(plays_on.sum())

    @property
    def probabilities(self) -> Floats:
        """(transitions,): the chance of each. Those of a row sum to 1."""
        return np.exp(self.log_probabilities.astype(float))

    @property
    def plausible(self) -> Bools:
        """(transitions,): false for a long jump that is only a way out of a dead end."""
        return self.distances <= PLAUSIBLE_SIGMAS * self.sigma

    def part(self, rows: Ints) -> tuple[Ints, Ints, Floats, Floats]:
        """`starts`, `targets`, `log_probabilities` and `distances` of these rows, read alone."""
        firsts = self.starts[rows]
        starts = np.append(0, np.cumsum(counts := self.starts[rows + 1] - firsts))
        edges = np.repeat(firsts - starts[:-1], counts) + np.arange(starts[-1])
        targets, distances = self.targets[edges], self.held("distances")[edges]
        if isinstance(chances := self.held("log_probabilities"), Likelihoods):
            return starts, targets, chances.of(rows, starts, targets, distances), distances
        return starts, targets, chances[edges], distances

    def edge(self, row: int, target: int) -> int:
        """The index of the transition from `row` to `target`."""
        first = int(self.starts[row])
        return first + self.targets[first : self.starts[row + 1]].tolist().index(target)


class Stepped(Unpacking):
    """Distances as unsigned 16-bit numbers of steps."""

    def __init__(self, packed: Any, step: float) -> None:
        if not 0 < step < 1e6:
            raise MotiondbError(_FAULT)
        self.packed, self.step, self.shape = packed, float(step), packed.shape

    def __getitem__(self, edges: Any) -> Floats:
        return whole_of(self.packed)[edges] * np.float32(self.step)

    def _whole(self) -> Floats:
        return self[:]


class Likelihoods(Lazy):
    """Log-probabilities, from distances. A perfect jump weighs `jump_weight`, and playing on 1."""

    def __init__(
        self, starts: Any, targets: Any, distances: Stepped, sigma: float, jump_weight: float
    ) -> None:
        if not (0 < jump_weight <= 1 and sigma > 1e-9):
            raise MotiondbError(_FAULT)
        self._rows, self.sigma, self.jump_weight = (starts, targets, distances), sigma, jump_weight
        self.shape = distances.shape

    def of(self, rows: Ints, starts: Ints, targets: Ints, distances: Floats) -> Floats:
        """For some rows, as `Graph.part` lays them out."""
        firsts, counts = starts[:-1], np.diff(starts)
        if not len(firsts):
            return np.zeros(0, np.float32)
        weights = np.log(self.jump_weight) - np.square(distances / self.sigma, dtype=float)
        weights[firsts[targets[firsts] == rows]] = 0
        weights -= np.repeat(np.maximum.reduceat(weights, firsts), counts)
        weights -= np.repeat(np.log(np.add.reduceat(np.exp(weights), firsts)), counts)
        return weights.astype(np.float32)

    def _whole(self) -> Floats:
        starts, targets, distances = whole_of(self._rows[0]), whole_of(self._rows[1]), self._rows[2]
        out = np.empty(self.shape, np.float32)

        def fill(rows: slice) -> None:
            own, edges = starts[rows.start : rows.stop + 1], slice(*starts[[rows.start, rows.stop]])
            numbers = np.arange(rows.start, rows.stop)
            out[edges] = self.of(numbers, own - own[0], targets[edges], distances[edges])

        in_chunks(fill, len(starts) - 1, 2**11)
        return out


def _playable(limits: Ints, segment_frames: int) -> Bools:
    return limits - np.arange(len(limits), dtype=limits.dtype) >= segment_frames
