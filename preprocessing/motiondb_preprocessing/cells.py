"""An inverted file: points sorted into cells, of which a search scans only the nearest.

All of it is in whole numbers, so every machine of a cluster finds the same points.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from motiondb import progress
from motiondb.database.lanes import (
    LANES,
    load_pairs,
    lowest_bit,
    no_sums,
    plus_gaps,
    repeated_pair,
    sum_in,
    sums_below,
)
from motiondb.database.lazy import in_chunks
from motiondb.database.tree import aligned
from motiondb.kernels import Ints, dense, inline, lean_kernel

DIMENSIONS = 32  # of a point: one cache line. No two points are more than 32,767 apart.
FAR = 2**31 - 1  # beyond any squared distance
ROUNDS, SAMPLED = 4, 24  # of k-means, and its points for each cell. More gains little recall.
_LOW = 2**32 - 1


class Cells(NamedTuple):
    """Each block holds LANES points, two dimensions at a time. The last cell is the centres."""

    blocks: Ints  # (blocks, DIMENSIONS / 2, LANES, 2) int16
    names: Ints  # (blocks * LANES,) int32, or -1 where a block is not full
    starts: Ints  # (cells + 2,) the first block of each


def sorted_into(points: Ints, names: Ints, count: int) -> Cells:
    """`points` (n, DIMENSIONS) in about `count` cells."""
    centres, homes = points[:1], np.zeros(len(points), np.int32)
    if count > 1:
        sample = points[:: max(len(points) // (SAMPLED * count), 1)]
        centres = sample[:: max(len(sample) // count, 1)].copy()
        for done in range(ROUNDS):
            progress.tell("Sorting poses", done * len(sample), ROUNDS * len(sample) + len(points))
            sizes = np.bincount(own := _homes(sample, centres), minlength=len(centres))
            sums = np.transpose([np.bincount(own, column, len(centres)) for column in sample.T])
            centres[sizes > 0] = np.rint(sums[sizes > 0] / sizes[sizes > 0, None])
        for at in range(0, len(points), 2**16):
            progress.tell(
                "Sorting poses", ROUNDS * len(sample) + at, ROUNDS * len(sample) + len(points)
            )
            homes[at : at + 2**16] = _homes(points[at : at + 2**16], centres)
    return _laid_out(
        np.vstack([points, centres]),
        np.append(names, np.arange(len(centres))),
        np.append(homes, np.full(len(centres), len(centres))),
    )


def _homes(points: Ints, centres: Ints) -> Ints:
    cells, homes = sorted_into(centres, np.arange(len(centres)), 1), np.empty(len(points), np.int32)

    def fill(some: slice) -> None:
        homes[some] = nearest(cells, points[some], 1, 1)[:, 0]

    in_chunks(fill, len(points), 2**9)
    return homes


def _laid_out(points: Ints, names: Ints, homes: Ints) -> Cells:
    order, sizes = np.argsort(homes, kind="stable"), np.bincount(homes)
    starts = np.append(0, np.cumsum(-(-sizes // LANES)))
    slots = np.arange(len(order)) + np.repeat(LANES * starts[:-1] + sizes - sizes.cumsum(), sizes)
    rows = np.full(LANES * starts[-1], -1)
    rows[slots] = order
    blocks = aligned((starts[-1], DIMENSIONS // 2, LANES, 2))
    pairs = points.view(np.int32)[rows].reshape(-1, LANES, DIMENSIONS // 2)
    blocks.view(np.int32)[..., 0] = pairs.swapaxes(1, 2)
    named = np.where(rows < 0, -1, names[rows])
    return Cells(dense(blocks, np.int16), dense(named, np.int32), dense(starts, np.int64))


def nearest(cells: Cells, points: Ints, count: int, probes: int, bars: Ints | None = None) -> Ints:
    """(points, count): the names of the nearest in that many cells, in order and padded with -1.

    None is found at a squared distance of a point's bar or more.
    """
    if points.shape[1:] != (DIMENSIONS,) or min(count, probes) < 1:
        raise ValueError(f"cannot find {count} in {probes} cells for points {points.shape}")
    bars = np.broadcast_to(FAR if bars is None else np.minimum(bars, FAR), len(points))
    found, probed = np.empty((len(points), count), np.int64), np.empty(probes, np.int64)
    _nearest(*cells, dense(points, np.int16), dense(bars, np.int64), probed, found)
    return (found & _LOW).astype(np.uint32).view(np.int32)


@lean_kernel
def _nearest(
    blocks: Ints, names: Ints, starts: Ints, points: Ints, bars: Ints, probed: Ints, found: Ints
) -> None:
    for row in range(len(points)):
        _empty(probed, FAR)
        _scan(blocks, names, starts[-2], starts[-1], points[row], probed)
        _sort(probed)
        _empty(found[row], bars[row])
        for entry in probed:
            cell = entry & _LOW
            if cell != _LOW:
                _scan(blocks, names, starts[cell], starts[cell + 1], points[row], found[row])
        _sort(found[row])


@inline
def _empty(heap: Ints, bar: int) -> None:
    """An entry is a squared distance, and below it a name. The farthest is first."""
    for slot in range(len(heap)):
        heap[slot] = bar << 32 | _LOW


@inline
def _scan(blocks: Ints, names: Ints, first: int, stop: int, point: Ints, heap: Ints) -> None:
    for block in range(first, stop):
        sums = no_sums()
        for pair in range(DIMENSIONS // 2):
            others = load_pairs(blocks, (block * DIMENSIONS + 2 * pair) * LANES)
            sums = plus_gaps(sums, others, repeated_pair(point, 2 * pair))
        near = sums_below(sums, np.int32(heap[0] >> 32))
        while near:
            lane, near = lowest_bit(near), near & (near - 1)
            entry = sum_in(sums, lane) << 32 | names[block * LANES + lane]
            if 0 <= entry < heap[0]:
                _sink(heap, len(heap), entry)


@inline
def _sink(heap: Ints, size: int, entry: int) -> None:
    """In place of the farthest."""
    hole = 0
    while 2 * hole + 1 < size:
        child = 2 * hole + 1
        child += heap[min(child + 1, size - 1)] > heap[child]
        if heap[child] <= entry:
            break
        heap[hole], hole = heap[child], child
    heap[hole] = entry


@inline
def _sort(heap: Ints) -> None:
    for size in range(len(heap) - 1, 0, -1):
        entry, heap[size] = heap[size], heap[0]
        _sink(heap, size, entry)
