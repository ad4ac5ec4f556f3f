"""Polygons as triangles, and their normals. A corner is one polygon's use of one point."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot

MOST_NEIGHBOURS = 64  # faces around a point that are smoothed together
MOST_TRIES = 20_000  # for an ear, in one mesh: past it, concave polygons are cut as convex ones


class Polygons:
    """`places` (corners, 3) holds one polygon after another, and `sizes` their corner counts."""

    def __init__(self, places: Floats, sizes: Ints) -> None:
        self.places, self.sizes, self.starts = places, sizes, np.cumsum(sizes) - sizes
        self.faces = np.repeat(np.arange(len(sizes)), sizes)
        self.ranks = np.arange(len(places)) - self.starts[self.faces]
        self._fanned = np.flatnonzero(self.ranks >= 2)
        owners = self.faces[self._fanned]
        self._fans = np.column_stack([self.starts[owners], self._fanned - 1, self._fanned])
        self._areas = _areas(places[self._fans])
        summed = np.zeros((len(sizes), 3))
        np.add.at(summed, owners, self._areas)
        self.normals = rot.normalized(summed)

    def triangles(self) -> tuple[Ints, bool]:
        """Corners (triangles, 3), and whether every concave polygon was cut as one."""
        triangles, owners, tries = self._fans.copy(), self.faces[self._fanned], MOST_TRIES
        folded = rot.dot(rot.normalized(self._areas), self.normals[owners]) < -1e-6
        concave = np.unique(owners[folded])
        firsts, quads = np.searchsorted(owners, concave), self.sizes[concave] == 4
        for half, corners in enumerate(([1, 2, 3], [1, 3, 0])):  # along the other diagonal
            triangles[firsts[quads] + half] = self.starts[concave[quads], None] + corners
        for face, first in zip(concave[~quads], firsts[~quads], strict=True):
            start, size = self.starts[face], self.sizes[face]
            ears, tries = _ears(self.places[start : start + size], self.normals[face], tries)
            triangles[first : first + size - 2] = start + ears
            if tries <= 0:
                return triangles, False
        return triangles, True

    def smoothed(self, points: Ints, crease: float) -> Floats:
        """Each corner's normal: the mean over the faces at its point within `crease` radians."""
        order = np.argsort(points, kind="stable")
        own, ordered = self.normals[self.faces[order]], points[order]
        first = np.searchsorted(ordered, ordered)
        count = np.searchsorted(ordered, ordered, "right") - first
        summed, at = own.copy(), np.arange(len(points))
        for step in range(1, min(count.max(), MOST_NEIGHBOURS) if crease > 0 else 0):
            at = at[count[at] > step]
            other = own[first[at] + (at - first[at] + step) % count[at]]
            summed[at] += other * (rot.dot(own[at], other) >= np.cos(min(crease, np.pi)))[:, None]
        summed[order] = np.where(rot.length(summed)[:, None] > 1e-6, rot.normalized(summed), own)
        return summed


def _areas(triangles: Floats) -> Floats:
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def _ears(places: Floats, normal: Floats, tries: int) -> tuple[Ints, int]:
    """Ear clipping, and the tries that are left. What has no ear crosses itself, and is fanned."""
    across = rot.normalized(np.cross(normal, np.eye(3)[np.argmin(np.abs(normal))]))
    flat = places @ across + 1j * (places @ np.cross(normal, across))
    left, ears, at, misses = list(range(len(places))), [], 0, 0
    while len(left) > 3 and misses < len(left) and tries > 0:
        tries -= 1 + len(flat) // 1000
        at %= len(left)
        ear = [left[at - 1], left[at], left[(at + 1) % len(left)]]
        corners, others = flat[ear, None], flat[left]
        edges = corners[[1, 2, 0]] - corners
        inside = ((edges.conj() * (others - corners)).imag >= 0).all(axis=0)
        convex = (edges[0, 0].conj() * edges[1, 0]).imag >= 0
        if convex and not (inside & (others != corners).all(axis=0)).any():
            ears.append(ear)
            del left[at]
            at, misses = at - 1, 0
        else:
            at, misses = at + 1, misses + 1
    ears += [[left[0], left[at - 1], left[at]] for at in range(2, len(left))]
    return np.array(ears), tries
