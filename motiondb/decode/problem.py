"""A request as plain arrays: what the compiled decoders read, and what they give back.

Time moves in steps of one segment. In each step the decoder picks a transition, and then how many
frames of the source to play in that step, which sets the tempo. A sequence costs the negative
log-probability of its transitions, plus what it misses.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from motiondb.database.graph import Graph
from motiondb.decode.constraint import Tracked
from motiondb.kernels import Floats, Ints, dense, inline

TEMPO_RANGE = (0.75, 4 / 3)
TEMPO_SCALE = 0.2  # a log-tempo this far from 0 costs 1 for each step
WIDE_TEMPO_SHARE = 3.0
# Where even the best frame costs more than this, misses count for less. Otherwise a request that
# the capture lacks is chased with one jump after another.
LENIENCE = 2.0
# Where poses cost this much more at a path's pace than at any other, the path comes first.
CLASH_COST, FIRST_FIRMNESS = 6.0, 4.0
SAMPLES = 4  # instants in a step at which tracked values are compared
FORCED_COST = 3.0  # of a jump at the end of a clip, so that it is no cheaper than one elsewhere


class Moment(NamedTuple):
    """What it costs for each frame of the database to be this frame of the result."""

    frame: int
    costs: Floats


class Lattice(NamedTuple):
    """Where a sequence may go, and at what cost."""

    starts: Ints
    targets: Ints
    costs: Floats  # for each transition
    tolls: Floats  # for each step, added to every transition but playing on
    limits: Ints
    priors: Floats  # for each frame, of a segment that starts there
    advances: Ints  # the source frames that a step may play, rising by one
    tempos: Floats
    tempo_costs: Floats
    usual: int  # the index of the advance that keeps the captured tempo
    luck: Floats  # random amounts to take off the forward pass's costs, or a lone 0
    played: Floats  # for each frame, the last step that played it; a lone value if none wears


class Tracking(NamedTuple):
    """Numbers to follow, already divided by their scales. Those that are rates come last."""

    values: Floats  # (frames, columns)
    wanted: Floats  # (steps, samples, columns)
    weights: Floats  # likewise
    offsets: Ints  # (advances, samples): how far into the segment each sample falls
    rates: int  # how many of the columns grow with the tempo


@dataclass(frozen=True, eq=False)
class Decoded:
    """For each step: its first frame, how many it plays, and on a route its steering."""

    frames: Ints
    advances: Ints
    cost: float
    steers: Floats | None = None  # radians
    along: Floats | None = None  # metres at the end of each step
    heading: float = 0.0  # at the start

    @property
    def jumps(self) -> Ints:
        """The steps that do not play on from the one before."""
        return 1 + np.flatnonzero(self.frames[1:] != (self.frames + self.advances)[:-1])


def lattice_of(
    graph: Graph, priors: Floats, steps: int, tempo_range: tuple[float, float]
) -> Lattice:
    segment = graph.segment_frames
    # Where playing on is impossible, a row's probabilities hide how rough its best jump is.
    forced = ~graph.playable[graph.sources]
    roughness = (graph.distances[graph.starts[:-1]] / graph.sigma)[graph.sources] ** 2
    costs = -graph.log_probabilities + forced * (roughness + FORCED_COST)
    least, most = (share * segment for share in tempo_range)
    advances = np.arange(math.ceil(least - 1e-9), math.floor(most + 1e-9) + 1)
    # A range that was widened is meant to be used, so its ends cost less than the usual one's.
    widest = float(np.abs(np.log(tempo_range)).max())
    scale = TEMPO_SCALE if widest < 0.3 else widest * WIDE_TEMPO_SHARE
    return Lattice(
        dense(graph.starts, np.int64),
        dense(graph.targets, np.int32),
        costs.astype(np.float32),
        np.zeros(steps, np.float32),
        dense(graph.limits, np.int32),
        dense(np.where(graph.playable, priors, np.inf), np.float32),
        dense(advances, np.int64),
        dense(advances / segment),
        dense((np.log(advances / segment) / scale) ** 2),
        int(segment - advances[0]),
        np.zeros(1, np.float32),
        np.zeros(1, np.float32),
    )


def tracking_of(
    tracked: Sequence[Tracked],
    lattice: Lattice,
    frames: int,
    fps: float,
    moments: Sequence[Moment] = (),
    first: Sequence[Tracked] = (),
) -> Tracking:
    """For a result of `frames` frames. Poses count for less where they cannot go with `first`."""
    segment = int(lattice.advances[lattice.usual])
    steps, samples = -(-frames // segment), min(SAMPLES, segment)
    shares = (np.arange(samples) + 0.5) / samples - 0.5 / segment
    times = (np.arange(steps)[:, None] + shares) * segment / fps
    tracked = sorted(tracked, key=lambda one: one.is_rate)
    values, wanted, weights = _sampled(tracked, times, len(lattice.limits))
    if first and any(poses := [one.is_pose and not one.is_rate for one in tracked]):
        own = [one for one, is_pose in zip(tracked, poses, strict=True) if is_pose]
        firm = [replace(one, scale=one.scale / FIRST_FIRMNESS) for one in first]
        both, *each = (
            _least_misses(*_sampled(part, times, len(values)))
            for part in ([*own, *firm], own, firm)
        )
        weights[..., poses] /= (
            1 + np.maximum(both - sum(each) - CLASH_COST, 0)[..., None] / CLASH_COST
        )
    least = _least_misses(values, wanted, weights)[..., None]
    weights /= samples * np.sqrt(1 + least / LENIENCE)
    # A moment is a column that counts at one sample, shifted by how far off that sample is.
    columns = np.empty((len(values), len(moments)), np.float32)
    counts, rows = np.zeros((steps, samples, len(moments)), np.float32), np.arange(len(values))
    for column, (frame, costs) in enumerate(moments):
        step = min(frame // segment, steps - 1)
        offsets = frame - step * segment - np.rint(shares * segment).astype(int)
        sample = int(np.abs(offsets).argmin())
        columns[:, column] = np.sqrt(costs[np.clip(rows + offsets[sample], 0, lattice.limits)])
        counts[step, sample, column] = 1
    values, weights = np.hstack([columns, values]), np.dstack([counts, weights])
    wanted = np.dstack([0 * counts, wanted])
    return Tracking(
        dense(values, np.float32),
        dense(wanted, np.float32),
        dense(weights, np.float32),
        dense(np.rint(np.outer(lattice.advances, shares)), np.int64),
        sum(one.is_rate for one in tracked),
    )


def _sampled(
    tracked: Sequence[Tracked], times: Floats, frames: int
) -> tuple[Floats, Floats, Floats]:
    """The values, what is wanted at `times` (steps, samples), and 1 where anything is."""
    values = np.empty((frames, len(tracked)), np.float32)
    wanted = np.empty((*times.shape, len(tracked)), np.float32)
    for column, one in enumerate(tracked):
        values[:, column] = one.values / one.scale
        wanted[..., column] = one.wanted(times.ravel()).reshape(times.shape) / one.scale
    return values, np.nan_to_num(wanted), np.isfinite(wanted).astype(np.float32)


def _least_misses(values: Floats, wanted: Floats, weights: Floats) -> Floats:
    """(steps, samples): about the cost that even the best frame would have."""
    some = values[:: -(-len(values) // 4000)].astype(float)
    terms = np.hstack([some**2, -2 * some]).T
    middle = wanted.shape[1] // 2
    aims, counts = wanted[:, middle].astype(float), weights[:, middle]
    factors = np.hstack([counts, counts * aims])
    least = [(block @ terms).min(axis=1) for block in np.array_split(factors, len(aims) // 500 + 1)]
    return np.maximum(np.concatenate(least) + (counts * aims**2).sum(axis=1), 0)[:, None]


@inline
def tracking_cost(tracking: Tracking, step: int, frame: int, choice: int, tempo: float) -> float:
    """Of playing the segment at `frame` in this step, with this choice of advance."""
    total, columns = 0.0, tracking.values.shape[1]
    for sample in range(tracking.offsets.shape[1]):
        row = frame + tracking.offsets[choice, sample]
        for column in range(columns):
            factor = tempo if column >= columns - tracking.rates else 1.0
            miss = factor * tracking.values[row, column] - tracking.wanted[step, sample, column]
            total += tracking.weights[step, sample, column] * miss * miss
    return total
