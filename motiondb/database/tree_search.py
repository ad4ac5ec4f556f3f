"""The exact search of the tree, as helpers of lean kernels.

The tree's integer sums are only a filter, with a margin for all that they round. What passes it is
settled in float64 on the raw features, so the answers are those of brute force, to the last bit.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from motiondb.database.lanes import (
    LANES,
    at_most,
    clamped,
    costs_of,
    least,
    load,
    load_pairs,
    lowest_bit,
    no_sums,
    plus_square,
    plus_squares,
    prefetch,
    repeated_pair,
    store,
    store_half,
    without,
)
from motiondb.database.tree import REACH, Tree
from motiondb.kernels import Floats, Ints, lean

BATCH = 16  # leaves that wait while their memory arrives; more would be judged by a staler bar
DEPTH = 8  # levels of nodes
ROOM = 32000  # units that any distance fits in, so that its square fits in an int32
# Units by which one axis may be out: a quarter each from the rounding of coordinate and slope, and
# a half each from that of their product and of the shift.
SLIP = 1.501
ROUNDING = 2.0**-20  # of the few float32 operations on a sum, with room to spare
LARGEST = np.float32(3e38)  # below infinity, which marks what is not allowed
LEAST_UNIT, MOST_UNIT = 1e-15, 1e10  # beyond these, float32 cannot hold the squares

# The scratch array: each level's bounds and first child, the waiting leaves, and then the query.
_CHILDREN = DEPTH * LANES
_QUEUE = _CHILDREN + DEPTH
_AIM = _QUEUE + BATCH + LANES


def scratch_size(columns: int) -> int:
    return _AIM + 3 * ((columns + 1) // 2)


@lean
def cost_of(tree: Tree, factors: Floats, query: Floats, frame: int) -> float:
    """Without the frame's bias."""
    total = 0.0
    for column in range(tree.features.shape[1]):
        total = plus_square(total, factors[column] * (tree.features[frame, column] - query[column]))
    return total


@lean
def search_one(
    tree: Tree,
    penalties: Floats,
    factors: Floats,
    query: Floats,
    skip_start: int,
    skip_stop: int,
    limit: float,
    scratch: Floats,
    frames_out: Ints,
    costs_out: Floats,
) -> int:
    """Finds the best frames that cost less than `limit`, in order, and tells how many there are.

    `factors` and `penalties` are an Index's. A query that is not finite finds nothing.
    """
    nodes, pairs = len(tree.children), tree.leaves.shape[1]
    floor, unit = float(least(load(penalties, 0))), _aim(tree, factors, query, scratch)
    if not (len(frames_out) and unit >= 0 and floor < limit):
        return 0
    square, error = np.float32(unit * unit), SLIP * unit * math.sqrt(2 * pairs) + LEAST_UNIT
    bar, screened = _bar(limit, floor, error), (pairs + 1) // 2
    count, waiting, depth, node = 0, 0, -1, 0
    while True:
        if node >= 0:
            sums = _box_sums(tree.boxes, node, scratch)
            bounds, child = (
                costs_of(sums, square, load(penalties, node * LANES)),
                tree.children[node],
            )
            if child < nodes or bar == LARGEST:
                depth += 1
                store(scratch, depth * LANES, bounds)
                scratch[_CHILDREN + depth] = child
            else:  # once there is a bar, the order of leaves matters less than not waiting for them
                near = at_most(bounds, bar)
                while near:
                    leaf = child + lowest_bit(near)
                    scratch[_QUEUE + waiting] = leaf
                    waiting, near = waiting + 1, near & (near - 1)
                    prefetch(penalties, leaf * LANES)
                    for pair in range(screened):
                        prefetch(tree.leaves, ((leaf - nodes) * pairs + pair) * 2 * LANES)
        node, depth = _nearest_left(scratch, depth, bar)
        if node >= nodes:
            scratch[_QUEUE + waiting] = node
            waiting, node = waiting + 1, -1
        if node >= 0 and waiting < BATCH:
            continue

        kept = 0
        for at in range(waiting):  # the widest axes rule out most leaves, and need no branch
            leaf = int(scratch[_QUEUE + at])
            sums = _row_sums(tree.leaves, leaf - nodes, screened, scratch)
            scratch[_QUEUE + kept] = leaf
            kept += at_most(costs_of(sums, square, load(penalties, leaf * LANES)), bar) != 0
        for at in range(kept):
            leaf = int(scratch[_QUEUE + at])
            sums = _row_sums(tree.leaves, leaf - nodes, pairs, scratch)
            costs = costs_of(sums, square, load(penalties, leaf * LANES))
            while at_most(costs, bar):
                lane = lowest_bit(at_most(costs, least(costs)))
                costs, frame = without(costs, lane), tree.order[(leaf - nodes) * LANES + lane]
                if skip_start <= frame < skip_stop:
                    continue
                cost = cost_of(tree, factors, query, frame) + penalties[leaf * LANES + lane]
                if cost < limit:
                    count = _insert(frame, cost, count, frames_out, costs_out)
                    if count == len(frames_out):
                        bar = _bar(costs_out[count - 1], floor, error)
        if depth < 0:
            return count
        waiting = 0


@lean
def _aim(tree: Tree, factors: Floats, query: Floats, scratch: Floats) -> float:
    """Writes each axis's slope and shift, and the query's coordinate, as int16.

    Gives the weighted distance that one unit of their results stands for: 0 if they are of no use,
    so that every frame is settled, and NaN if the query is not finite.
    """
    columns, size, extent = tree.features.shape[1], 0.0, 0.0
    for column in range(columns):
        size += (factors[column] * (query[column] - tree.centre[column])) ** 2
        extent += (factors[tree.spans[column, 0]] * tree.steps[column]) ** 2
    if not size < math.inf:
        return math.nan
    # The extent counts twice, since a slope is a fraction of 65536 and so must stay below a half.
    unit = (2 * REACH * math.sqrt(extent) + math.sqrt(size)) / ROOM
    for at in range(_AIM, _AIM + 3 * tree.leaves.shape[1]):
        scratch[at] = 0
    if not LEAST_UNIT < unit < MOST_UNIT:
        return 0.0
    for axis in range(columns):
        along = 0.0
        for column in range(np.uint32(tree.spans[axis, 0]), np.uint32(tree.spans[axis, 1])):
            along += tree.axes[axis, column] * (query[column] - tree.centre[column])
        factor, step = factors[tree.spans[axis, 0]] / unit, tree.steps[axis]
        at, half = _AIM + 3 * (axis >> 1), axis & 1
        store_half(scratch, at, half, np.rint(factor * step * 65536))
        store_half(scratch, at + 1, half, np.rint(factor * along - 0.5))  # as `>> 16` rounds down
        store_half(scratch, at + 2, half, np.rint(min(max(along / step, -REACH), REACH)))
    return unit


@lean
def _box_sums(boxes: Ints, node: int, scratch: Floats) -> Any:
    """The squared distance to the nearest point of each child's box."""
    sums = no_sums()
    for pair in range(boxes.shape[1]):
        at, aim = (node * boxes.shape[1] + pair) * 4 * LANES, _AIM + 3 * pair
        low, high = load_pairs(boxes, at), load_pairs(boxes, at + 2 * LANES)
        near = clamped(repeated_pair(scratch, aim + 2), low, high)
        sums = plus_squares(
            sums, near, repeated_pair(scratch, aim), repeated_pair(scratch, aim + 1)
        )
    return sums


@lean
def _row_sums(leaves: Ints, leaf: int, pairs: int, scratch: Floats) -> Any:
    """The squared distance to each row, along the first pairs of axes."""
    sums = no_sums()
    for pair in range(pairs):
        rows, aim = load_pairs(leaves, (leaf * leaves.shape[1] + pair) * 2 * LANES), _AIM + 3 * pair
        sums = plus_squares(
            sums, rows, repeated_pair(scratch, aim), repeated_pair(scratch, aim + 1)
        )
    return sums


@lean
def _nearest_left(scratch: Floats, depth: int, bar: np.float32) -> tuple[int, int]:
    """Takes the nearest child under the bar from the deepest level that has one, or gives -1."""
    while depth >= 0:
        bounds = load(scratch, depth * LANES)
        if at_most(bounds, bar):
            lane = lowest_bit(at_most(bounds, least(bounds)))
            store(scratch, depth * LANES, without(bounds, lane))
            return int(scratch[_CHILDREN + depth]) + lane, depth
        depth -= 1
    return -1, depth


@lean
def _bar(cost: float, floor: float, error: float) -> np.float32:
    """The most that the filter can make of a row whose true cost is `cost` or less.

    `floor` is the least bias, and `error` the most by which the filter mistakes a distance.
    """
    reach = math.sqrt(max(cost - floor, 0.0)) + error
    margin = 2 * error * reach + ROUNDING * (reach * reach + abs(floor) + abs(cost))
    return min(np.float32(cost + margin), LARGEST)


@lean
def _insert(frame: int, cost: float, count: int, frames: Ints, costs: Floats) -> int:
    at = count
    while at and (cost < costs[at - 1] or (cost == costs[at - 1] and frame < frames[at - 1])):
        if at < len(frames):
            frames[at], costs[at] = frames[at - 1], costs[at - 1]
        at -= 1
    if at < len(frames):
        frames[at], costs[at] = frame, cost
    return min(count + 1, len(frames))
