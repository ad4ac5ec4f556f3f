"""The graph's transitions and their costs, among all of its frames or some of them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from motiondb.database.graph import Graph
from motiondb.database.lazy import in_chunks
from motiondb.decode.columns import EVERY, Frames
from motiondb.kernels import Floats, Ints, dense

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
