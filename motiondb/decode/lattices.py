"""Where a sequence may go: the graph's transitions, among all its frames or some, and tempos."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from motiondb.database.graph import Graph
from motiondb.database.lazy import in_chunks
from motiondb.decode.columns import EVERY, Frames
from motiondb.decode.problem import Lattice
from motiondb.kernels import Floats, Ints, dense

TEMPO_RANGE = (0.75, 4 / 3)
TEMPO_SCALE = 0.2  # a log-tempo this far from 0 costs 1 for each step
WIDE_TEMPO_SHARE = 3.0
FORCED_COST = 3.0  # of a jump at the end of a clip, so that it is no cheaper than one elsewhere
BLOCK_ROWS = 2048  # whose transitions stay in the processor's cache


class Links(NamedTuple):
    """As in a Graph, with the frames numbered from 0 as they come."""

    starts: Ints
    targets: Ints
    costs: Floats
    limits: Ints


def links_of(graph: Graph, frames: Frames = EVERY) -> Links:
    """`frames` are in order. Each must have a transition whose segment is among them."""
    rows = np.arange(len(graph)) if isinstance(frames, slice) else frames
    limits, numbers = graph.limits, None
    if not isinstance(frames, slice):
        own = np.arange(len(rows))
        ends = np.flatnonzero(np.append(np.diff(rows) > 1, True))
        limits = np.minimum(limits[rows] - rows + own, np.repeat(ends, np.diff(ends, prepend=-1)))
        numbers = np.full(len(graph), -1, np.int32)
        numbers[rows] = np.where(limits - own >= graph.segment_frames, own, -1)
    parts: dict[int, tuple[Ints, Ints, Floats]] = {}

    def read(some: slice) -> None:
        starts, targets, chances, distances = graph.part(block := rows[some])
        # Where playing on is impossible, a row's probabilities hide how rough its best jump is.
        roughness = (distances[starts[:-1]] / graph.sigma) ** 2
        costs = np.repeat(~playable[block] * (roughness + FORCED_COST), np.diff(starts)) - chances
        if numbers is not None:
            inside = np.flatnonzero((targets := numbers[targets]) >= 0)
            starts, targets, costs = np.searchsorted(inside, starts), targets[inside], costs[inside]
        parts[some.start] = np.diff(starts), targets, costs

    playable = graph.playable
    in_chunks(read, len(rows), BLOCK_ROWS)
    counts, targets, costs = map(
        np.concatenate, zip(*map(parts.__getitem__, sorted(parts)), strict=True)
    )
    if not counts.all():
        raise ValueError("a frame has no way on")
    return Links(
        dense(np.append(0, np.cumsum(counts)), np.int64),
        dense(targets, np.int32),
        dense(costs, np.float32),
        dense(limits, np.int32),
    )


def lattice_of(
    links: Links, segment: int, priors: Floats, steps: int, tempo_range: tuple[float, float]
) -> Lattice:
    """`priors` are for the frames of the `links`, and a step plays about `segment` of those."""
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
