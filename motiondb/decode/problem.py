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
from motiondb.decode.columns import BLOCK_FRAMES, EVERY, Frames
from motiondb.decode.constraint import Tracked
from motiondb.decode.links import Links, links_of
from motiondb.kernels import Floats, Ints, dense, inline

TEMPO_RANGE = (0.75, 4 / 3)
TEMPO_SCALE = 0.2  # a log-tempo this far from 0 costs 1 for each step
WIDE_TEMPO_SHARE = 3.0
# Where even the best frame costs more than this, misses count for less. Otherwise a request that
# the capture lacks is chased with one jump after another.
LENIENCE = 2.0
POLLED_FRAMES = 4000  # among which that best one is looked for
# Where poses cost this much more at a path's pace than at any other, the path comes first.
CLASH_COST, FIRST_FIRMNESS = 6.0, 4.0
SAMPLES = 4  # instants in a step at which tracked values are compared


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
    graph: Graph,
    priors: Floats,
    steps: int,
    tempo_range: tuple[float, float],
    links: Links | None = None,
) -> Lattice:
    """Of the whole graph, unless `links` are given. `priors` are for their frames."""
    segment, links = graph.segment_frames, links or links_of(graph)
    playable = links.limits - np.arange(len(links.limits), dtype=np.int32) >= segment
    least, most = (share * segment for share in tempo_range)
    advances = np.arange(math.ceil(least - 1e-9), math.floor(most + 1e-9) + 1)
    # A range that was widened is meant to be used, so its ends cost less than the usual one's.
    widest = float(np.abs(np.log(tempo_range)).max())
    scale = TEMPO_SCALE if widest < 0.3 else widest * WIDE_TEMPO_SHARE
    return Lattice(
        links.starts,
        links.targets,
        links.costs,
        np.zeros(steps, np.float32),
        links.limits,
        dense(np.where(playable, priors, np.inf), np.float32),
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
    among: Frames = EVERY,
    size: int | None = None,
) -> Tracking:
    """For a result of `frames` frames. Poses count for less where they cannot go with `first`.

    The lattice is of the frames `among` the database's `size`.
    """
    segment = int(lattice.advances[lattice.usual])
    steps, samples = -(-frames // segment), min(SAMPLES, segment)
    shares = (np.arange(samples) + 0.5) / samples - 0.5 / segment
    times = (np.arange(steps)[:, None] + shares) * segment / fps
    tracked = sorted(tracked, key=lambda one: one.is_rate)
    count = len(lattice.limits)
    values, wanted, weights = sampled(tracked, times, among, count)
    # It is of the whole database, so that narrowing does not change what a sequence costs.
    polled = range(size or count)[:: -(-(size or count) // POLLED_FRAMES)]

    def least_misses(part: Sequence[Tracked]) -> Floats:
        return _least_misses(*sampled(part, times, slice(None, None, polled.step), len(polled)))

    if first and any(poses := [one.is_pose and not one.is_rate for one in tracked]):
        own = [one for one, is_pose in zip(tracked, poses, strict=True) if is_pose]
        firm = [replace(one, scale=one.scale / FIRST_FIRMNESS) for one in first]
        both, *each = map(least_misses, ([*own, *firm], own, firm))
        weights[..., poses] /= (
            1 + np.maximum(both - sum(each) - CLASH_COST, 0)[..., None] / CLASH_COST
        )
    least = least_misses(tracked)[..., None]
    weights /= samples * np.sqrt(1 + least / LENIENCE)
    # A moment is a column that counts at one sample, shifted by how far off that sample is.
    columns = np.empty((count, len(moments)), np.float32)
    counts = np.zeros((steps, samples, len(moments)), np.float32)
    for column, (frame, costs) in enumerate(moments):
        step = min(frame // segment, steps - 1)
        offsets = frame - step * segment - np.rint(shares * segment).astype(int)
        sample = int(np.abs(offsets).argmin())
        rows = np.clip(np.arange(count) + offsets[sample], 0, lattice.limits)
        columns[:, column] = np.sqrt(costs[among][rows])
        counts[step, sample, column] = 1
    values = np.hstack([columns, values]) if moments else values
    wanted, weights = np.dstack([0 * counts, wanted]), np.dstack([counts, weights])
    return Tracking(
        dense(values, np.float32),
        dense(wanted, np.float32),
        dense(weights, np.float32),
        dense(np.rint(np.outer(lattice.advances, shares)), np.int64),
        sum(one.is_rate for one in tracked),
    )


def sampled(
    tracked: Sequence[Tracked], times: Floats, among: Frames, count: int
) -> tuple[Floats, Floats, Floats]:
    """The values at `count` frames, what is wanted at `times`, and how much that counts."""
    values = np.empty((count, len(tracked)), np.float32)
    wanted = np.empty((*times.shape, len(tracked)), np.float32)
    columns = [one.values[among] for one in tracked]
    for first in range(0, count, BLOCK_FRAMES):  # the rows are filled while they are in the cache
        block = slice(first, first + BLOCK_FRAMES)
        for column, one in enumerate(tracked):
            values[block, column] = columns[column][block] / one.scale
    for column, one in enumerate(tracked):
        wanted[..., column] = one.wanted(times.ravel()).reshape(times.shape) / one.scale
    weights = np.isfinite(wanted).astype(np.float32)
    for column, one in enumerate(tracked):
        if one.weight is not None:
            weights[..., column] *= one.weight(times.ravel()).reshape(times.shape)
    return values, np.nan_to_num(wanted), weights


def _least_misses(values: Floats, wanted: Floats, weights: Floats) -> Floats:
    """(steps, samples): about the cost that even the best frame would have."""
    some = values.astype(float)
    terms = np.hstack([some**2, -2 * some]).T
    middle = wanted.shape[1] // 2
    aims, counts = wanted[:, middle].astype(float), weights[:, middle]
    factors = np.hstack([counts, counts * aims])
    least = [(block @ terms).min(axis=1) for block in np.array_split(factors, len(aims) // 500 + 1)]
    return np.maximum(np.concatenate(least) + (counts * aims**2).sum(axis=1), 0)[:, None]


@inline
def tracking_cost(
    tracking: Tracking, step: int, frame: int, choice: int, tempo: float, most: float = np.inf
) -> float:
    """Of playing the segment at `frame` with this choice of advance, summed until over `most`."""
    total, columns = 0.0, tracking.values.shape[1]
    for sample in range(tracking.offsets.shape[1]):
        values = tracking.values[frame + tracking.offsets[choice, sample]]
        wanted, weights = tracking.wanted[step, sample], tracking.weights[step, sample]
        for column in range(np.uint64(columns)):
            factor = tempo if column >= np.uint64(columns - tracking.rates) else 1.0
            miss = factor * values[column] - wanted[column]
            total += weights[column] * miss * miss
        if total > most:
            break
    return total
