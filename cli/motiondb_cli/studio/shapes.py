"""Small meshes, as vertices and triangles. Lines would do, but viser's show through the body."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

Mesh = tuple[NDArray[np.float32], NDArray[np.uint32]]

SIDES = 12
_AROUND = np.linspace(0, 2 * np.pi, SIDES, endpoint=False)
_NEXT = np.roll(np.arange(SIDES), -1)


def _copies(vertices: ArrayLike, triangles: ArrayLike) -> Mesh:
    """`vertices` are (copies, count, 3)."""
    places = np.asarray(vertices, np.float32)
    starts = places.shape[1] * np.arange(len(places))[:, None, None]
    return places.reshape(-1, 3), (starts + np.asarray(triangles)).reshape(-1, 3).astype(np.uint32)


def chequers(reach: int) -> Mesh:
    """Every other square metre of the floor."""
    ticks = range(-reach, reach)
    corners = np.array([(x, 0, z) for x in ticks for z in ticks if (x + z) % 2])
    square = np.array([(0, 0, 0), (0, 0, 1), (1, 0, 1), (1, 0, 0)])
    return _copies(corners[:, None] + square, [(0, 1, 2), (0, 2, 3)])


def discs(centres: ArrayLike, radius: float) -> Mesh:
    """On the floor, below `centres` (count, 3)."""
    rim = radius * np.stack([np.sin(_AROUND), 0 * _AROUND, np.cos(_AROUND)], axis=-1)
    fan = [(0, at, at + 1) for at in range(1, SIDES - 1)]
    return _copies(np.reshape(centres, (-1, 1, 3)) * np.array([1, 0, 1]) + rim, fan)


def rods(ends: ArrayLike, radius: ArrayLike) -> Mesh:
    """With round tips, between each pair of `ends` (count, 2, 3)."""
    pairs = np.reshape(ends, (-1, 2, 3))
    # The rows of this are the rod's direction and two across it, even where it has no length.
    frames = np.linalg.svd((pairs[:, 1] - pairs[:, 0])[:, None])[2]
    frames[:, 0] *= np.where((frames[:, 0] * (pairs[:, 1] - pairs[:, 0])).sum(-1) < 0, -1, 1)[
        :, None
    ]
    frames[:, 2] = np.cross(frames[:, 0], frames[:, 1])
    slopes = np.radians([-90, -60, -30, 0, 0, 30, 60, 90])[:, None]
    ball = np.stack(
        np.broadcast_arrays(
            np.sin(slopes), np.cos(slopes) * np.cos(_AROUND), np.cos(slopes) * np.sin(_AROUND)
        ),
        axis=-1,
    ).reshape(-1, 3)
    centres = pairs.repeat(len(ball) // 2, axis=1)
    rings = SIDES * np.arange(len(slopes) - 1)[:, None]
    a, b = (rings + np.arange(SIDES)).ravel(), (rings + _NEXT).ravel()
    triangles = np.vstack([np.c_[a, b, b + SIDES], np.c_[a, b + SIDES, a + SIDES]])
    return _copies(centres + np.reshape(radius, (-1, 1, 1)) * (ball @ frames), triangles)
