"""The tree of boxes over the matching features, and how it is made."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from motiondb.kernels import Floats, Ints, dense
from motiondb.progress import tell

FAN = 16  # children of a node and rows of a leaf: one for each lane of a vector
REACH = 32767  # of a coordinate, in steps
SAMPLE = 256  # rows by which a large part's cut is chosen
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
    boxes: Ints  # (nodes, pairs, 2, FAN, 2) int16: each child's lowest and highest coordinates
    leaves: Ints  # (leaves, pairs, FAN, 2) int16: each row's coordinates, two axes at a time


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
    """The rows cut in two again and again, so that those of each node and leaf lie close."""
    centre, axes, _ = principal_axes(rows, groups, factors)
    points = np.empty(rows.shape, np.float32)
    turn = (axes * factors / (factors.max() or 1)).T
    for at in range(0, len(rows), CHUNK):
        points[at : at + CHUNK] = (rows[at : at + CHUNK] - centre) @ turn
    order = np.arange(len(rows))
    parts, done, size = [order], 0, 5 * len(rows)  # the cuts, and then four rounds of halving
    while parts:
        if len(part := parts.pop()) > FAN**2:
            tell("Indexing", done, size)
            parts += np.split(part, [_cut(points, part)])
        else:
            done += len(part)
    half = FAN**2
    while (half := half // 2) >= FAN:
        whole = len(rows) - len(rows) % (2 * half)
        for at in range(0, whole, CHUNK):
            tell("Indexing", done + at, size)
            _halve(points, order[at : min(at + CHUNK, whole)].reshape(-1, 2 * half), half)
        if len(rows) - whole > half:
            _halve(points, order[None, whole:], half)
        done += len(rows)
    tell("Indexing", size, size)
    return order.astype(np.int32)


def _cut(points: Floats, part: Ints) -> int:
    """Across the widest axis, and between whole nodes.

    A cut at the mean rather than the median sets a few outlying clips apart from the many.
    """
    size = FAN**2
    while size * FAN < len(part):
        size *= FAN
    sample = points[part[:: len(part) // SAMPLE]].astype(float)
    axis = sample.var(axis=0).argmax()
    below = (sample[:, axis] < sample[:, axis].mean()).mean() * len(part)
    cut = size * min(max(round(below / size), 1), (len(part) - 1) // size)
    part[:] = part[np.argpartition(points[part, axis], cut)]
    return cut


def _halve(points: Floats, parts: Ints, half: int) -> None:
    """Many small parts at once, each across the direction in which it is longest."""
    own = points[parts]
    own -= own.mean(axis=1, keepdims=True)
    keys = np.take_along_axis(own, np.einsum("prc,prc->pc", own, own).argmax(1)[:, None, None], 2)
    for _ in range(2):
        keys = own @ (np.sign(keys).swapaxes(1, 2) @ own).swapaxes(1, 2)
    parts[:] = np.take_along_axis(parts, np.argpartition(keys[..., 0], half, axis=1), axis=1)


def make_tree(rows: Floats, groups: Iterable[slice], factors: Floats, order: Ints) -> Tree:
    """Any order gives the right answers. A good one gives them fast."""
    centre, axes, spans = principal_axes(rows, groups, factors)
    reach = np.full(rows.shape[1], 1e-9)
    for at in range(0, len(rows), CHUNK):
        reach = np.maximum(reach, np.abs(axes @ (rows[at : at + CHUNK] - centre).T).max(axis=1))
    steps, pairs = reach / REACH, (rows.shape[1] + 1) // 2
    turn = np.pad(axes.T / steps, ((0, 0), (0, rows.shape[1] % 2)))
    frames = _by_node(order)
    leaves = aligned((len(frames), pairs, FAN, 2))
    low, high = np.empty((2, len(frames), pairs, 2), np.int16)
    for at in range(0, len(frames), CHUNK // FAN):
        own = slice(at, at + CHUNK // FAN)
        exact = (rows[frames[own].T.ravel()] - centre) @ turn
        part = np.rint(exact, out=exact).clip(-REACH, REACH, out=exact).astype(np.int16)
        part = part.reshape(FAN, -1, pairs, 2)
        leaves[own].view(np.int32)[:] = part.view(np.int32).transpose(1, 2, 0, 3)
        low[own], high[own] = part.min(axis=0), part.max(axis=0)

    levels: list[Ints] = []
    while not levels or len(low) > 1:
        low, high = _by_node(low), _by_node(high)
        levels.insert(0, np.stack([low, high], axis=1).transpose(0, 3, 1, 2, 4))
        low, high = low.min(axis=1), high.max(axis=1)
    boxes = np.concatenate(levels, out=aligned((sum(map(len, levels)), pairs, 2, FAN, 2)))
    counts = [len(level) for level in levels]
    children = [sum(counts[: at + 1]) + FAN * np.arange(count) for at, count in enumerate(counts)]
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
    """For each node the least bias below each of its children, and then each row's own.

    A child or row that only fills its node or leaf has infinity, so it is never visited.
    """
    levels: list[Floats] = []
    least = bias.astype(np.float32)[tree.order]
    while len(levels) < 2 or len(least) > 1:
        levels.insert(0, np.pad(least, (0, -len(least) % FAN), constant_values=np.inf))
        least = levels[0].reshape(-1, FAN).min(axis=1)
    return np.concatenate(levels, out=aligned((sum(map(len, levels)),), np.float32))


def _by_node(values: Any) -> Any:
    """(nodes, FAN, ...), with the last value repeated to fill the last node."""
    filled = np.concatenate([values, values[-1:].repeat(-len(values) % FAN, axis=0)])
    return filled.reshape(-1, FAN, *values.shape[1:])


def aligned(shape: tuple[int, ...], dtype: type = np.int16) -> Any:
    """Starting on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)
