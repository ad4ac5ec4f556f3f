"""Triangles over the left half of a sculpt, finest where the face needs them, with holes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.stage.face.curves import bell, folded, ramp, vectors
from motiondb.stage.face.sculpt import NECK_BASE, Sculpt

MIDDLE = np.array([0.0, -12.0, -66.0])  # all of the skin can be seen from here
EDGES_MM = {"scalp": 15.0, "jaw": 7.6, "face": 6.0, "bridge": 3.4, "nose": 1.8}
LONGEST_EDGE_MM = 30.0
_SPLIT_OVER, _SPLITS, _RELAXINGS = 1.35, 7, 2
_NECK_FROM, _NECK_RADIUS = -85.0, 55.0


@dataclass(frozen=True)
class Hole:
    """An ellipse on the face, as it is seen from ahead."""

    x: float
    y: float
    wide: float
    high: float

    def outline(self, angles: Floats) -> tuple[Floats, Floats]:
        return self.x + self.wide * np.cos(angles), self.y + self.high * np.sin(angles)

    def holds(self, places: Floats, margin: float) -> Bools:
        x, y, z = places.T
        reach = np.hypot((x - self.x) / (self.wide + margin), (y - self.y) / (self.high + margin))
        return np.asarray((reach < 1) & (z > MIDDLE[2]))


def half_mesh(
    sculpt: Sculpt, holes: Sequence[tuple[Hole, Floats]], coarseness: float
) -> tuple[Floats, Ints]:
    """Places and triangles. Each hole comes with its rim's places, and those are the first."""
    rims = np.vstack([rim for _, rim in holes])
    owners = np.concatenate([np.full(len(rim), at) for at, (_, rim) in enumerate(holes)])
    fixed = len(rims)

    def meshed(free: Floats) -> tuple[Floats, Ints]:
        inside = np.any([hole.holds(free, 1.3 * coarseness) for hole, _ in holes], axis=0)
        places = np.vstack([rims, free[~inside]])
        triangles = _triangles(places)
        own = np.pad(owners, (0, len(places) - fixed), constant_values=-1)[triangles]
        return places, triangles[(own.min(axis=1) < 0) | (np.ptp(own, axis=1) > 0)]

    places, triangles = meshed(_seeds(sculpt))
    for turn in range(_SPLITS + _RELAXINGS):
        sizes = np.minimum(_edge_lengths(places) * coarseness, LONGEST_EDGE_MM)
        free = _relaxed(places, triangles, sizes)[fixed:]
        if turn < _SPLITS:
            free = np.vstack([free, _middles(places, triangles, sizes)])
        on_middle = free[:, 0] == 0
        free = folded(sculpt.nearest(free, 1 + (turn < 3)))
        free[:, 0] = np.where(on_middle, 0, np.maximum(free[:, 0], 0.4))
        places, triangles = meshed(free)
    on_middle = places[:, 0] == 0
    places[fixed:] = sculpt.nearest(places[fixed:], 1)
    places[on_middle, 0] = 0
    return places, triangles


def _edge_lengths(places: Floats) -> Floats:
    _, y, z = places.T
    shares = {
        "jaw": ramp(z, -95, -65) * ramp(y, 70, 30) * ramp(y, -160, -125),
        "face": ramp(z, -40, -15) * ramp(y, 70, 45),
        "bridge": np.minimum(1.5 * bell(places, (0, -15, 20), (20, 30, 30)), 1),
        "nose": np.minimum(1.6 * bell(places, (4, -39, 30), (15, 10, 20)), 1),
    }
    sizes = np.full(len(places), EDGES_MM["scalp"])
    for name, share in shares.items():
        sizes += share * (EDGES_MM[name] - sizes)
    return sizes


def _seeds(sculpt: Sculpt) -> Floats:
    """Rings of places from the crown to the neck's base."""
    heights = np.array([105, 80, 45, 10, -20, -45, -75, -100, -135, -165, -198.0])
    turns = np.linspace(0, np.pi, 7)
    ways = np.tile(vectors(np.sin(turns).round(9), 0, np.cos(turns)), (len(heights), 1))
    starts = vectors(0, heights.repeat(len(turns)), -78)
    near, far = np.zeros(len(ways)), np.full(len(ways), 140.0)
    for _ in range(8):
        half = (near + far) / 2
        within = sculpt.distance(starts + half[:, None] * ways) < 0
        near, far = np.where(within, half, near), np.where(within, far, half)
    return np.vstack([starts + near[:, None] * ways, [0, 112, -74], NECK_BASE])


def _triangles(places: Floats) -> Ints:
    """Delaunay's, on a map of the half head that keeps angles and has the middle as its edge."""
    from scipy.spatial import Delaunay

    ways = places - MIDDLE
    below = np.maximum(_NECK_FROM - ways[:, 1], 0)
    # A cylinder keeps its angles on a sphere if its length is stretched exponentially.
    ways[:, 1] += below - _NECK_RADIUS * np.expm1(below / _NECK_RADIUS)
    ways = rot.normalized(ways)
    return np.asarray(Delaunay(ways[:, 1:] / (1 + ways[:, :1])).simplices, np.int64)


def _relaxed(places: Floats, triangles: Ints, sizes: Floats) -> Floats:
    """Each goes to the centre of its triangles, of which the too large pull hardest."""
    corners = places[triangles]
    areas = rot.length(rot.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    pulls = areas / sizes[triangles].mean(axis=1) ** 3
    weighted = np.column_stack([corners.mean(axis=1) * pulls[:, None], pulls])
    sums = np.array([np.bincount(triangles.ravel(), w.repeat(3), len(places)) for w in weighted.T])
    centres = np.where(sums[3] > 0, sums[:3] / np.maximum(sums[3], 1e-12), places.T).T
    centres[places[:, 0] == 0, 0] = 0
    return centres


def _middles(places: Floats, triangles: Ints, sizes: Floats) -> Floats:
    """Of each triangle's longest edge, if that is too long."""
    edges = np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=-1)
    excess = rot.length(places[edges[..., 0]] - places[edges[..., 1]]) / sizes[edges].mean(axis=-1)
    longest = edges[np.arange(len(edges)), excess.argmax(axis=1)][excess.max(axis=1) > _SPLIT_OVER]
    keys = np.unique(longest.min(axis=1) * len(places) + longest.max(axis=1))
    return np.asarray(places[keys // len(places)] + places[keys % len(places)]) / 2
