"""Terrain: a skin as droplets know it, with its triangles' neighbours and its morphs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from motiondb.formats.model import Surface
from motiondb.kernels import Floats, Ints

RIGID = 0.9  # the least weight of the head at a vertex that droplets can reach


class Spot(NamedTuple):
    """A place on a skin: a triangle, and the shares of its second and third corners."""

    triangle: int
    second: float
    third: float


class Terrain:
    """`across` (triangles, 3) has the neighbour that is opposite each corner, or -1.

    `shapes` (vertices, 1 + morphs, 6) has places and normals at rest, then what each morph adds.
    """

    def __init__(self, skin: Surface) -> None:
        # Where the neck bends with the chest, head space no longer says where the skin is.
        kept = (skin.weights[skin.triangles, 0] >= RIGID).all(axis=1)
        self.triangles = np.ascontiguousarray(skin.triangles[kept], np.int64)
        self.across = _neighbours(self.triangles, len(skin.places))
        rest = np.hstack([skin.places, skin.normals])
        self.shapes = np.stack([rest, *skin.morphs.values()], axis=1, dtype=np.float32)
        self.corners: Floats = skin.places[self.triangles]
        self._numbers = {name: at for at, name in enumerate(skin.morphs, 1)}

    def mixture(self, morphs: Mapping[str, float]) -> Floats:
        """(count, 2): the number and the weight of each of `shapes` that shows."""
        numbers = self._numbers
        shown = [(numbers[name], own) for name, own in morphs.items() if own and name in numbers]
        return np.array([(0, 1), *shown], float)

    def place(self, spot: Spot) -> Floats:
        """At rest."""
        shares = 1 - spot.second - spot.third, spot.second, spot.third
        return np.asarray(shares @ self.corners[spot.triangle])

    def from_ahead(self, x: float, heights: Floats) -> list[Spot | None]:
        """What is seen of the skin at rest, at `x` and each of `heights`."""
        sides = self.corners[..., 0] > x
        cut = np.flatnonzero(sides.any(axis=1) & ~sides.all(axis=1))
        first = self.corners[cut, 0]
        a, b = self.corners[cut, 1] - first, self.corners[cut, 2] - first
        area = a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
        facing, area = area > 0, np.where(area > 0, area, 1)
        aside, up = x - first[:, 0], heights[:, None] - first[:, 1]
        second = (aside * b[:, 1] - up * b[:, 0]) / area
        third = (up * a[:, 0] - aside * a[:, 1]) / area
        hit = facing & (second >= 0) & (third >= 0) & (second + third <= 1)
        ahead = first[:, 2] + second * a[:, 2] + third * b[:, 2]
        spots: list[Spot | None] = []
        for row, hits in enumerate(hit):
            at = max(np.flatnonzero(hits), key=ahead[row].__getitem__, default=None)
            spots.append(None if at is None else Spot(cut[at], second[row, at], third[row, at]))
        return spots


def _neighbours(triangles: Ints, vertices: int) -> Ints:
    starts, ends = triangles[:, [1, 2, 0]].ravel(), triangles[:, [2, 0, 1]].ravel()
    edges, backwards = starts * vertices + ends, ends * vertices + starts
    order = np.argsort(edges)
    found = order[np.searchsorted(edges, backwards, sorter=order).clip(max=len(edges) - 1)]
    return np.where(edges[found] == backwards, found // 3, -1).reshape(-1, 3)
