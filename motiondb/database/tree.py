"""The tree of boxes over the matching features, and how it is made."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from motiondb.kernels import Floats, Ints, dense

FAN = 16  # children of a node: one for each lane of a vector
LEAF = 32  # rows of a leaf
REACH = 32767  # of a coordinate, in steps
SAMPLE = 64  # rows by which the widest axis of a part is judged
CHUNK = 2**15  # rows that are turned at a time, which keeps them in the cache


class Tree(NamedTuple):
    """A row's coordinates are its features less the `centre`, along the `axes`, in `steps`.

    Nodes are numbered from the root, and the leaves after them.
    """

    features: Floats  # (frames, columns) float32, unscaled
    order: Ints  # (frames,) the frame in each row of the leaves
    centre: Floats  # (columns,)
    axes: Floats  # (columns, columns) unit vectors, the widest first
    spans: Ints  # (columns, 2) the columns of the one group in which each axis lies
    steps: Floats  # (columns,)
    children: Ints  # (nodes,) the first of each; the others follow it
    boxes: Ints  # (nodes, columns, 2, FAN) int16, the lowest and highest coordinates of each child
    leaves: Ints  # (leaves, columns, LEAF) int16


def principal_axes(
    rows: Floats, groups: Iterable[slice], factors: Floats
) -> tuple[Floats, Floats, Ints]:
    """A tree's `centre`, `axes` and `spans`. No axis mixes groups, so any weights suit them."""
    sample = rows[:: len(rows) // CHUNK + 1].astype(float)
    centre, columns = sample.mean(axis=0), rows.shape[1]
    sample -= centre
    axes, spans, widths = np.zeros((columns, columns)), np.zeros((columns, 2), int), factors**2
    for group in groups:
        variances, vectors = np.linalg.eigh(sample[:, group].T @ sample[:, group])
        axes[group, group], spans[group] = vectors.T, (group.start, group.stop)
        widths[group] *= variances
    widest = np.argsort(-widths, kind="stable")
    return centre, axes[widest], spans[widest]


def leaf_order(rows: Floats, groups: Iterable[slice], factors: Floats) -> Ints:
    """The rows halved again and again along their widest axis, so that each leaf is compact."""
    centre, axes, _ = principal_axes(rows, groups, factors)
    points = np.empty(rows.shape, np.float32)
    for at in range(0, len(rows), CHUNK):
        points[at : at + CHUNK] = (rows[at : at + CHUNK] - centre) @ (axes * factors).T
    order = np.arange(len(rows))
    half = LEAF << ((len(rows) - 1) // LEAF).bit_length() >> 1
    while half >= LEAF:
        whole = len(rows) - len(rows) % (2 * half)
        for at in range(0, whole, size := max(2 * half, CHUNK)):
            _halve(points, order[at : min(at + size, whole)].reshape(-1, 2 * half), half)
        if len(rows) - whole > half:
            _halve(points, order[None, whole:], half)
        half //= 2
    return order.astype(np.int32)


def _halve(points: Floats, parts: Ints, half: int) -> None:
    sample = points[parts[:, :: max(parts.shape[1] // SAMPLE, 1)]]
    keys = points[parts, sample.var(axis=1).argmax(axis=1)[:, None]]
    parts[:] = np.take_along_axis(parts, np.argpartition(keys, half, axis=1), axis=1)


def make_tree(rows: Floats, groups: Iterable[slice], factors: Floats, order: Ints) -> Tree:
    """Any order gives the right answers. A good one gives them fast."""
    centre, axes, spans = principal_axes(rows, groups, factors)
    columns, reach = rows.shape[1], np.full(rows.shape[1], 1e-9)
    for at in range(0, len(rows), CHUNK):
        reach = np.maximum(reach, np.abs(axes @ (rows[at : at + CHUNK] - centre).T).max(axis=1))
    steps, padded = reach / REACH, np.pad(order, (0, -len(order) % LEAF), "edge")
    leaves = _aligned((len(padded) // LEAF, columns, LEAF))
    low, high = np.empty((2, len(leaves), columns), np.int16)
    for at in range(0, len(padded), CHUNK):
        part = np.rint((rows[padded[at : at + CHUNK]] - centre) @ (axes.T / steps))
        part, own = (
            part.astype(np.int16).reshape(-1, LEAF, columns),
            slice(at // LEAF, (at + CHUNK) // LEAF),
        )
        leaves[own], low[own], high[own] = (
            part.transpose(0, 2, 1),
            part.min(axis=1),
            part.max(axis=1),
        )

    levels: list[Ints] = []
    while not levels or len(low) > 1:
        low, high = (
            np.pad(side, ((0, -len(side) % FAN), (0, 0)), "edge").reshape(-1, FAN, columns)
            for side in (low, high)
        )
        levels.insert(0, np.stack([low, high], axis=1).transpose(0, 3, 1, 2))
        low, high = low.min(axis=1), high.max(axis=1)
    stops = np.cumsum([len(level) for level in levels])
    boxes = np.concatenate(levels, out=_aligned((stops[-1], columns, 2, FAN)))
    children = [
        stop + FAN * np.arange(len(level)) for stop, level in zip(stops, levels, strict=True)
    ]
    return Tree(
        dense(rows, np.float32),
        dense(order, np.int32),
        dense(centre),
        dense(axes),
        dense(spans, np.int32),
        dense(steps),
        dense(np.concatenate(children), np.int32),
        dense(boxes, np.int16),
        dense(leaves, np.int16),
    )


def tree_penalties(tree: Tree, bias: Floats) -> Floats:
    """The least bias below each child of each node, and then the bias of each row."""
    rows = np.full(len(tree.leaves) * LEAF, np.inf, np.float32)
    rows[: len(bias)] = bias[tree.order]
    levels, least = [rows], rows.reshape(-1, LEAF).min(axis=1)
    while len(levels) == 1 or len(least) > 1:
        levels.insert(0, np.pad(least, (0, -len(least) % FAN), constant_values=np.inf))
        least = levels[0].reshape(-1, FAN).min(axis=1)
    return np.concatenate(levels, out=_aligned((sum(map(len, levels)),), np.float32))


def _aligned(shape: tuple[int, ...], dtype: type = np.int16) -> Any:
    """Starting on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)
