"""The exact search of the tree, as helpers of lean kernels."""

from __future__ import annotations

import math

import numpy as np

from motiondb.database.lanes import (
    at_most,
    greater,
    least,
    lesser,
    load,
    lowest_bit,
    plus_square,
    spread,
    store,
    times_plus,
)
from motiondb.database.tree import FAN, LEAF, REACH, Tree
from motiondb.kernels import Floats, Ints, lean

DEPTH = 10  # levels of nodes, and two spare
ROUNDING = 2.0**-22  # four times that of one float32 operation
LARGEST = 3e38  # below float32's infinity, which marks what is not allowed
TOO_FAR = 1e30  # a squared distance beyond which float32 might overflow


def scratch_size(columns: int) -> int:
    return 4 * columns + DEPTH * (FAN + 1)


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
    """The best frames that cost less than `limit`, in order, and how many there are."""
    columns, nodes, wanted = tree.features.shape[1], len(tree.children), len(frames_out)
    size = error = 0.0
    for axis in range(columns):
        along = 0.0
        for column in range(tree.spans[axis, 0], tree.spans[axis, 1]):
            along += tree.axes[axis, column] * (query[column] - tree.centre[column])
        factor = factors[tree.spans[axis, 0]]
        step, along = factor * tree.steps[axis], factor * along
        scratch[4 * axis], scratch[4 * axis + 1] = step, -along
        scratch[4 * axis + 2], scratch[4 * axis + 3] = -step, along
        error += step * step
        size += along * along
    floor = float(least(load(penalties, 0)))
    if not (wanted and size < math.inf and floor < limit):
        return 0
    if size + error * REACH**2 > TOO_FAR:
        for at in range(4 * columns):
            scratch[at] = 0
    error = math.sqrt(error) * (0.5 + REACH * ROUNDING) + math.sqrt(size) * ROUNDING + 1e-18
    bar = _bar(limit, floor, error, columns)
    stack, count, depth, node = 4 * columns, 0, -1, 0
    while True:
        if node < nodes:
            depth += 1
            sums, at = load(penalties, node * FAN), node * columns * 2 * FAN
            for axis in range(columns):
                low, high = load(tree.boxes, at), load(tree.boxes, at + FAN)
                below = times_plus(low, spread(scratch[4 * axis]), spread(scratch[4 * axis + 1]))
                above = times_plus(
                    high, spread(scratch[4 * axis + 2]), spread(scratch[4 * axis + 3])
                )
                gap = greater(greater(below, above), spread(0))
                sums = times_plus(gap, gap, sums)
                at += 2 * FAN
            store(scratch, stack + depth * FAN, sums)
            scratch[stack + DEPTH * FAN + depth] = node
        else:
            row = (node - nodes) * LEAF
            first, second = (
                load(penalties, nodes * FAN + row),
                load(penalties, nodes * FAN + row + FAN),
            )
            at = row * columns
            for axis in range(columns):
                slope, shift = spread(scratch[4 * axis]), spread(scratch[4 * axis + 1])
                one = times_plus(load(tree.leaves, at), slope, shift)
                two = times_plus(load(tree.leaves, at + FAN), slope, shift)
                first, second = times_plus(one, one, first), times_plus(two, two, second)
                at += LEAF
            while True:
                best = least(lesser(first, second))
                if best > bar:
                    break
                lane = lowest_bit(
                    at_most(first, spread(best)) | at_most(second, spread(best)) << FAN
                )
                spare = stack + (DEPTH - 2) * FAN
                store(scratch, spare, first)
                store(scratch, spare + FAN, second)
                scratch[spare + lane] = math.inf
                first, second = load(scratch, spare), load(scratch, spare + FAN)
                frame = tree.order[row + lane]
                if skip_start <= frame < skip_stop:
                    continue
                cost = cost_of(tree, factors, query, frame) + penalties[nodes * FAN + row + lane]
                if cost < limit:
                    count = _insert(frame, cost, count, frames_out, costs_out)
                    if count == wanted:
                        bar = _bar(costs_out[count - 1], floor, error, columns)
        while True:
            sums = load(scratch, stack + depth * FAN)
            best = least(sums)
            if best <= bar:
                break
            depth -= 1
            if depth < 0:
                return count
        lane = lowest_bit(at_most(sums, spread(best)))
        scratch[stack + depth * FAN + lane] = math.inf
        node = tree.children[int(scratch[stack + DEPTH * FAN + depth])] + lane


@lean
def _bar(cost: float, floor: float, error: float, columns: int) -> np.float32:
    """The most that the filter can make of a row whose true cost is `cost` or less."""
    reach = math.sqrt(max(cost - floor, 0.0)) + error
    margin = 2 * error * reach + (columns + 4) * ROUNDING * (reach**2 + abs(floor) + abs(cost))
    return np.float32(min(cost + margin, LARGEST))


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
