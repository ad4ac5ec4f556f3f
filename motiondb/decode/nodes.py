"""A lattice thinned to every few frames, with its jumps listed by where they lead."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from motiondb.decode.problem import Lattice
from motiondb.kernels import Floats, Ints, dense, inline, kernel

NODES_A_STEP = 3  # at the captured tempo; more tell the phase of a movement better
LEAST_HALF = 20_000  # nodes that are worth a thread of their own


class Share(NamedTuple):
    """The nodes `first` to `stop`, from which none plays on into another share, and their jumps."""

    first: int
    stop: int
    starts: Ints  # for each node of the whole lattice, into the two below
    sources: Ints
    costs: Floats


class Nodes(NamedTuple):
    """Every `1 << shift`th frame."""

    shift: int
    effort: float
    playing_on: Floats  # what that costs
    room: Floats  # how many nodes it can play on for
    shares: tuple[Share, ...]


def nodes_of(lattice: Lattice, effort: float = 1) -> Nodes:
    """With more `effort` they are that much closer, and more of them are jumped into."""
    segment = int(lattice.advances[lattice.usual])
    shift = max(round(math.log2(segment / NODES_A_STEP / effort)), 0)
    rows = np.arange(0, len(lattice.limits), 1 << shift)
    firsts = lattice.starts[rows]
    playing_on = np.where(lattice.targets[firsts] == rows, lattice.costs[firsts], np.inf)
    room = (lattice.limits[rows] - rows) >> shift
    half = len(rows) // 2 + int(room[len(rows) // 2]) + 1
    ranges = [(0, half), (half, len(rows))] if len(rows) - half > LEAST_HALF else [(0, len(rows))]
    links = lattice.starts, lattice.targets, lattice.costs, lattice.limits
    shares = tuple(Share(a, b, *_reversed(*links, shift, a, b)) for a, b in ranges)
    return Nodes(shift, effort, dense(playing_on, np.float32), dense(room, np.float32), shares)


@kernel
def _reversed(
    starts: Ints, targets: Ints, costs: Floats, limits: Ints, shift: int, first: int, stop: int
) -> tuple[Ints, Ints, Floats]:
    count = ((len(limits) - 1) >> shift) + 1
    firsts = np.zeros(count + 2, np.uint32)
    for row in range(first << shift, stop << shift, 1 << shift):
        for edge in range(starts[row], starts[row + 1]):
            firsts[_node(limits, targets[edge], shift) + 2] += targets[edge] != row
    for node in range(count):
        firsts[node + 2] += firsts[node + 1]
    sources, own = np.empty(firsts[-1], np.uint32), np.empty(firsts[-1], np.float32)
    for row in range(first << shift, stop << shift, 1 << shift):
        for edge in range(starts[row], starts[row + 1]):
            if targets[edge] != row:
                node = _node(limits, targets[edge], shift) + 1
                sources[firsts[node]], own[firsts[node]] = row >> shift, costs[edge]
                firsts[node] += 1
    return firsts, sources, own


@inline
def _node(limits: Ints, frame: int, shift: int) -> int:
    """The nearest one that is not in the clip before."""
    node = (frame + ((1 << shift) >> 1)) >> shift
    node += limits[min(node << shift, frame)] < frame
    return min(node, (len(limits) - 1) >> shift)
