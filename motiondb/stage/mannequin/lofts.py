"""Rounded shapes that are swept along a line, and their triangles at any fineness."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motiondb.formats.model import Material, Surface, smooth_normals
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.stage.triangles import joined_triangles

_RADIUS = 0.06  # metres: a limb this thick has edges of the asked spacing


@dataclass(frozen=True, eq=False)
class Loft:
    """A closed shape from `start` to `end`, whose front is towards `front`.

    Each row of `profile` is a share of the way, the half width and the half depth there, and how
    far the middle lies to the front. `boxy` is 0 for elliptic sections and 1 for square ones.
    `carriers` are joints, each with the share of the way at which it has all the weight.
    """

    start: Floats
    end: Floats
    front: Floats
    profile: Floats
    carriers: Sequence[tuple[float, int]]
    colour: tuple[float, ...] | None = None  # with none, that of the actor
    boxy: float = 0.0

    def mesh(self, spacing: float, size: float) -> tuple[Floats, Ints, Ints, Floats]:
        """Places, triangles, slots and weights. `spacing` is for a body of `size` 1."""
        way, known = self.end - self.start, self.profile[:, 0]
        girth, length = self.profile[:, 1:3].max() / size, rot.length(way) * np.ptp(known) / size
        # A chord's gap to its arc goes with the square of its length over the radius.
        around = 2 * int(np.clip(np.pi * np.sqrt(girth * _RADIUS) / spacing, 2, 32) + 0.5)
        count = int(np.clip(0.4 * around + 0.25 * length / spacing, 3, 60) + 0.5)
        shares = known[0] + np.ptp(known) * (1 - np.cos(np.linspace(0, np.pi, count + 1))) / 2
        middles, rings = self.sections(shares, 2 * np.pi * np.arange(around) / around)
        places = np.vstack([middles[0], rings[1:-1].reshape(-1, 3), middles[-1]])
        at = np.concatenate([shares[:1], shares[1:-1].repeat(around), shares[-1:]])
        return places, _closed_tube(count - 1, around), *self.skinning(at)

    def sections(self, shares: Floats, angles: Floats) -> tuple[Floats, Floats]:
        """Middles (shares, 3) and rings (shares, angles, 3). Angles are from the front."""
        from scipy.interpolate import PchipInterpolator

        way = self.end - self.start
        along = rot.normalized(way)
        side = rot.normalized(rot.cross(along, self.front))
        front, known = rot.cross(side, along), self.profile[:, 0]
        # Squares that fall straight to nothing make round ends.
        halves = np.sqrt(PchipInterpolator(known, self.profile[:, 1:3] ** 2)(shares).clip(0))
        middles = self.start + shares[:, None] * way
        middles += PchipInterpolator(known, self.profile[:, 3])(shares)[:, None] * front
        ring = np.column_stack([np.sin(angles), np.cos(angles)])
        power = 2 / (1 - 0.9 * self.boxy)
        ring /= (np.abs(ring) ** power).sum(axis=1, keepdims=True) ** (1 / power)
        return middles, middles[:, None] + (ring * halves[:, None]) @ np.array([side, front])

    def skinning(self, shares: Floats) -> tuple[Ints, Floats]:
        """Slots and weights (shares, 4)."""
        marks, joints = (np.array(values) for values in zip(*self.carriers, strict=True))
        between = np.interp(shares, np.maximum.accumulate(marks), np.arange(len(marks)))
        first = between.astype(int)
        second = np.minimum(first + 1, len(marks) - 1)
        later, none = between - first, np.zeros(len(shares))
        slots = joints[np.column_stack([first, second, first, first])]
        return slots, np.column_stack([1 - later, later, none, none])


def capsule(
    start: Floats,
    end: Floats,
    radii: Sequence[float],
    joints: Sequence[int],
    colour: tuple[float, ...] | None = None,
) -> Loft:
    """Round at both ends, which lie beyond `start` and `end`. With one place twice, a ball."""
    if (length := float(rot.length(end - start))) < 1e-3 * radii[0]:
        length = 1e-3 * radii[0]
        end = start + np.array([0, length, 0])
    angles = np.linspace(0, np.pi / 2, 6)
    caps = [
        (side + way * radius * np.cos(angles) / length, radius * np.sin(angles))
        for side, way, radius in zip((0, 1), (-1, 1), radii, strict=True)
    ]
    shares, halves = (np.concatenate([a, b[::-1]]) for a, b in zip(*caps, strict=True))
    profile = np.column_stack([shares, halves, halves, 0 * shares])
    front = np.eye(3)[np.abs(end - start).argmin()]
    return Loft(start, end, front, profile, list(zip((0, 1), joints, strict=True)), colour)


def surface_of(lofts: Sequence[Loft], spacing: float, size: float, material: Material) -> Surface:
    places, triangles, slots, weights = zip(
        *(loft.mesh(spacing, size) for loft in lofts), strict=True
    )
    counts = [len(own) for own in places]
    corners = joined_triangles(triangles, places)
    colours = np.repeat([(*(loft.colour or (1, 1, 1)), 1.0) for loft in lofts], counts, axis=0)
    joined = np.vstack(places)
    normals = smooth_normals(joined, corners)
    return Surface(
        material, corners, joined, normals, np.vstack(slots), np.vstack(weights), colours
    )


def _closed_tube(rings: int, around: int) -> Ints:
    """The triangles of a pole, rings, and a pole."""
    grid = 1 + np.arange(rings * around).reshape(rings, around)
    grid = np.vstack([np.zeros(around, int), grid, np.full(around, grid.size + 1)])
    low, high, beside = grid[:-1], grid[1:], np.roll(grid, -1, axis=1)
    halves = (
        np.stack([low, beside[1:], high], -1)[:-1],
        np.stack([low, beside[:-1], beside[1:]], -1)[1:],
    )
    return np.vstack([half.reshape(-1, 3) for half in halves])
