"""Cage: a few quadrilaterals that are subdivided into a smooth, skinned surface."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from motiondb.formats.model import Material, Surface, smooth_normals
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.stage.triangles import quad_triangles


def rounding(around: int) -> float:
    """By how much a ring of so many points must be widened to keep its radius when subdivided."""
    return float(3 / (2 + np.cos(2 * np.pi / around)))


@dataclass(frozen=True, eq=False)
class Net:
    """Each row of `points` is a place, a shade, and a weight for every slot."""

    points: Floats
    quads: Ints

    def finer(self) -> Net:
        """One step of Catmull and Clark's subdivision."""
        edges, numbers, open_ = _edges(self.quads)
        points, count = self.points, len(self.points)
        faces = points[self.quads].mean(axis=1)
        middles = points[edges].mean(axis=1)
        beside = _mean_at(numbers, len(edges)) @ faces
        around = np.bincount(edges.ravel(), minlength=count).clip(1)[:, None]
        near = _mean_at(self.quads, count) @ faces + 2 * (_mean_at(edges, count) @ middles)
        moved = (near + (around - 3) * points) / around
        rim = np.unique(edges[open_])
        moved[rim] = (points + _mean_at(edges[open_], count) @ middles[open_])[rim] / 2
        split = np.where(open_[:, None], middles, (middles + beside) / 2)
        centres = np.arange(len(faces)).repeat(4).reshape(-1, 4) + count + len(edges)
        quads = [self.quads, numbers + count, centres, np.roll(numbers, 1, axis=1) + count]
        return Net(np.vstack([moved, split, faces]), np.stack(quads, axis=-1).reshape(-1, 4))

    def surface(self, material: Material, colour: Floats) -> Surface:
        places, shades, weights = self.points[:, :3], self.points[:, 3], self.points[:, 4:]
        triangles = quad_triangles(self.quads)
        # Both ways of splitting a quadrilateral, so that the shading favours neither diagonal.
        both = np.vstack([triangles, quad_triangles(np.roll(self.quads, -1, axis=1))])
        order = np.argsort(-weights, axis=1, kind="stable")[:, :5]
        kept = np.take_along_axis(weights, order, axis=1)
        kept = kept[:, :4] - kept[:, 4:]  # so that a slot has faded out where another replaces it
        kept /= kept.sum(axis=1, keepdims=True)
        colours = np.column_stack([np.outer(shades, colour).clip(0, 1), np.ones(len(shades))])
        normals = smooth_normals(places, both)
        return Surface(material, triangles, places.copy(), normals, order[:, :4], kept, colours)


class Cage:
    """Quadrilaterals may be given either way round."""

    def __init__(self, slots: int) -> None:
        self._points, self._quads = np.empty((0, 4 + slots)), list[Ints]()

    def add(self, places: Floats, weights: Floats, shade: ArrayLike = 1.0) -> Ints:
        """The numbers of new points (..., 3), with weights (..., slots)."""
        rows = np.empty((*places.shape[:-1], self._points.shape[1]))
        rows[..., :3], rows[..., 3], rows[..., 4:] = places, shade, weights
        first = len(self._points)
        self._points = np.vstack([self._points, rows.reshape(-1, rows.shape[-1])])
        return np.arange(first, len(self._points)).reshape(places.shape[:-1])

    def join(self, *rings: Ints, without: ArrayLike = ()) -> None:
        """Each ring to the next, but for quadrilaterals whose corners are all among `without`."""
        for one, other in pairwise(rings):
            quads = np.column_stack([one, np.roll(one, -1), np.roll(other, -1), other])
            self._quads.append(quads[~np.isin(quads, without).all(axis=1)])

    def cap(self, corners: Ints) -> None:
        self._quads.append(corners[None])

    def nets(self, steps: int) -> list[Net]:
        """After no subdivision and up to `steps`. All lie on about the same surface."""
        used, quads = np.unique(np.vstack(self._quads), return_inverse=True)
        points = self._points[used]
        nets = [Net(points, _outward(points[:, :3], quads.reshape(-1, 4)))]
        for _ in range(steps):
            nets.append(nets[-1].finer())
        return [Net(nets[-1].points[: len(net.points)], net.quads) for net in nets]


def _mean_at(items: Ints, count: int) -> Any:
    """A matrix that gives each of `count` numbers the mean of the rows of `items` that hold it."""
    from scipy.sparse import csr_array

    numbers, rows = items.ravel(), np.arange(len(items)).repeat(items.shape[1])
    return csr_array((1 / np.bincount(numbers)[numbers], (numbers, rows)), (count, len(items)))


def _edges(quads: Ints) -> tuple[Ints, Ints, Any]:
    """Their ends, the numbers (quads, 4) of those after each corner, and which have one face."""
    ahead, span = np.roll(quads, -1, axis=1), quads.max() + 1
    keys = np.minimum(quads, ahead) * span + np.maximum(quads, ahead)
    keys, numbers, faces = np.unique(keys, return_inverse=True, return_counts=True)
    return np.column_stack(np.divmod(keys, span)), numbers.reshape(-1, 4), faces == 1


def _outward(places: Floats, quads: Ints) -> Ints:
    """All anticlockwise from outside."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, numbers = len(quads), _edges(quads)[1].ravel()
    order = np.argsort(numbers, kind="stable")
    pairs = np.column_stack([order[:-1], order[1:]])[np.diff(numbers[order]) == 0]
    # Each face stands once for each way round. Neighbours agree if they run opposite ways.
    clash = np.equal(*quads.ravel()[pairs].T)
    one, other = pairs.T // 4
    links = np.hstack([[one, other + count * clash], [one + count, other + count * ~clash]])
    graph = coo_array((np.ones(links.shape[1]), tuple(links)), (2 * count, 2 * count))
    groups = connected_components(graph, directed=False)[1]
    corners = places[quads]
    centres = corners.mean(axis=1)
    pieces = np.minimum(groups[:count], groups[count:])[:, None]
    centres -= (_mean_at(pieces, groups.max() + 1) @ centres)[pieces[:, 0]]
    areas = rot.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
    volumes = np.bincount(groups, np.outer([1, -1], rot.dot(centres, areas)).ravel())
    return np.where(volumes[groups[:count], None] > 0, quads, quads[:, ::-1])
