"""The head as hair meets it: how far it reaches in each direction, and where hair grows on it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion.rotations import length, normalized
from motiondb.stage.face import landmarks

CENTRE = np.array([0.0, -0.005, -0.07])  # from which the whole of the head's outside is in sight
CELLS = 97  # to a side of a map of directions
DRAPE_METRES = 0.014  # hair bridges the ears, nose and chin in curves no tighter than this
# Degrees round the head from the front, and the height there above which hair grows.
HAIRLINE = np.array(
    [
        [0, 18, 36, 48, 56, 63, 70, 77, 83, 94, 106, 116, 128, 145, 180],
        [0.066, 0.067, 0.066, 0.056, 0.034, 0.014, -0.008, -0.01, 0.018, 0.026, 0.018, -0.008]
        + [-0.04, -0.058, -0.062],
    ]
)


@dataclass(frozen=True, eq=False)
class Shell:
    """Distances from CENTRE, in an octahedral map of directions whose middle is straight up."""

    reaches: Floats

    def reach(self, ways: Floats) -> Floats:
        from scipy.ndimage import map_coordinates

        found: Floats = map_coordinates(self.reaches, _cells(ways), order=1, mode="nearest")
        return found

    def height(self, places: Floats) -> Floats:
        return length(places - CENTRE) - self.reach(places - CENTRE)

    def at(self, ways: Floats, height: Floats | float = 0.0) -> Floats:
        return CENTRE + normalized(ways) * (self.reach(ways) + height)[..., None]

    def normals(self, places: Floats) -> Floats:
        steps = 0.006 * np.eye(3)
        ahead, behind = (self.height(places[..., None, :] + own) for own in (steps, -steps))
        return normalized(ahead - behind)


@cache
def skin() -> Shell:
    """The built-in head's outside."""
    ways = _ways()
    offset, scaled = (CENTRE - landmarks.SKULL_CENTRE), ways / landmarks.SKULL_RADII
    offset = offset / landmarks.SKULL_RADII
    square, half = (scaled**2).sum(axis=-1), scaled @ offset
    reaches = (np.sqrt(half**2 - square * (offset @ offset - 1)) - half) / square
    points = _head_points() - CENTRE
    np.maximum.at(reaches, tuple(np.rint(_cells(points)).astype(int)), length(points))
    return Shell(reaches)


@cache
def drape() -> Shell:
    """What hair may not enter: the skin, with its hollows and sharp parts bridged."""
    ways, reaches = _ways().reshape(-1, 3).astype("f4"), skin().reaches.ravel().astype("f4")
    result = np.empty_like(reaches)
    # Rows are taken a few at a time, and with only those near them.
    for first in range(0, len(ways), 2 * CELLS):
        own = ways[first : first + 2 * CELLS]
        near = np.flatnonzero(abs(ways[:, 0] - own[:, 0].mean()) < 1 + np.ptp(own[:, 0]) / 2)
        apart = (1 - own @ ways[near].T) * (0.1**2 / DRAPE_METRES)
        result[first : first + 2 * CELLS] = (reaches[near] - apart).max(axis=1)
    return Shell(result.reshape(CELLS, CELLS).astype(float))


def _head_points() -> Floats:
    ways = normalized(np.random.default_rng(0).normal(size=(100_000, 3)))
    return np.array([0, -0.045, -0.035]) + ways * [0.066, 0.08, 0.07]


def around(places: Floats) -> Floats:
    """Radians round the head from the front, towards its left."""
    return np.arctan2(places[..., 0], places[..., 2] - CENTRE[2])


def hairline(radians: Floats) -> Floats:
    return np.interp(np.degrees(abs(radians)), *HAIRLINE)


def above_hairline(places: Floats) -> Floats:
    """About how many metres of scalp lie between each place and bare skin."""
    turns = np.linspace(-np.pi, np.pi, 241)
    apart = length(places[..., None, :] - on_hairline(turns)).min(axis=-1)
    return np.where(places[..., 1] > hairline(around(places)), apart, -apart)


def on_hairline(radians: Floats) -> Floats:
    rises = np.linspace(-1.2, 1.3, 60)
    meridians = skin().at(way_of(radians[:, None], rises))[..., 1]
    own = [np.interp(y, ys, rises) for y, ys in zip(hairline(radians), meridians, strict=True)]
    return skin().at(way_of(radians, np.array(own)))


def way_of(radians: Floats, rises: Floats) -> Floats:
    x, y, z = np.sin(radians) * np.cos(rises), np.sin(rises), np.cos(radians) * np.cos(rises)
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1)


def _cells(ways: Floats) -> Floats:
    """(2, ...): where directions lie in a map. `chains._reach` does the same."""
    x, y, z = np.moveaxis(ways / abs(ways).sum(axis=-1, keepdims=True), -1, 0)
    folded = np.copysign(1 - abs(z), x), np.copysign(1 - abs(x), z)
    return (np.where(y < 0, folded, (x, z)) + 1) * (CELLS - 1) / 2


def _ways() -> Floats:
    x, z = np.indices((CELLS, CELLS)) * 2 / (CELLS - 1) - 1
    y = 1 - abs(x) - abs(z)
    x, z = np.where(y < 0, (np.copysign(1 - abs(z), x), np.copysign(1 - abs(x), z)), (x, z))
    return normalized(np.stack([x, y, z], axis=-1))
