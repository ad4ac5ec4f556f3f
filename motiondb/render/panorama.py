"""The geometry of an equirectangular picture, and its projection onto harmonics."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.render.lighting import COSINE_LOBE, harmonics

_ORDERS = np.repeat([0, 1, 2], [1, 3, 5])


def directions(height: int, width: int) -> Floats:
    """(height, width, 3): the unit vector through the middle of each pixel.

    The top row is +Y. As in three.js, the middle column is +X, a quarter of the way across is -Z,
    three quarters is +Z and the seam is -X: u = atan2(z, x) / 2 pi + 1/2.
    """
    down, around = _angles(height, width)
    ring, up = np.sin(down)[:, None], np.cos(down)[:, None]
    return np.stack(np.broadcast_arrays(ring * np.cos(around), up, ring * np.sin(around)), axis=-1)


def solid_angles(height: int, width: int) -> Floats:
    """(height, width): the steradians of each pixel."""
    return np.repeat(np.diff(_band_edges(height))[:, None] * (2 * np.pi / width), width, axis=1)


def gathered(probe: Floats, height: int, width: int) -> tuple[Floats, Floats]:
    """Radiance times steradians in the cells of another grid, and where in each it comes from.

    Both are (height, width, 3). No light is lost, and a small sun keeps its exact place.
    """
    tall, wide = probe.shape[:2]
    rows = _overlaps(_band_edges(height), _band_edges(tall))
    columns = _overlaps(*(np.linspace(0, 2 * np.pi, count + 1) for count in (width, wide)))
    down, around = _angles(tall, wide)
    power = _banded(columns, _banded(rows, probe).swapaxes(0, 1)).swapaxes(0, 1)
    middles = directions(height, width)
    if tall <= height:
        return power, middles
    grey = probe[..., 0] + probe[..., 1] + probe[..., 2]
    ring, up = (_banded(rows * factor, grey).T for factor in (np.sin(down), np.cos(down)))
    parts = (np.cos(around), ring), (1, up), (np.sin(around), ring)
    pull = np.stack([_banded(columns * factor, part).T for factor, part in parts], axis=-1)
    pull += 1e-30 * middles
    return power, pull / np.linalg.norm(pull, axis=-1, keepdims=True)


def without_ringing(ambient: Floats) -> Floats:
    """Harmonics (9, 3), blurred just enough to give no negative irradiance. The total is kept.

    The window is from Sloan's "Stupid Spherical Harmonics Tricks" (2008).
    """
    basis = harmonics(directions(48, 96).reshape(-1, 3)) * COSINE_LOBE
    for strength in (0, *np.geomspace(1e-4, 100, 80)):
        blurred = ambient / (1 + strength * (_ORDERS * (_ORDERS + 1)) ** 2)[:, None]
        if (basis @ blurred).min() >= -1e-9 * ambient[0].max():
            break
    return blurred


def _banded(matrix: Floats, values: Floats) -> Floats:
    """The product along the first axis of `values`, skipping the zeros that fill most of it."""
    starts, band = (matrix != 0).argmax(axis=1), np.count_nonzero(matrix, axis=1).max()
    padded, rows = np.pad(matrix, ((0, 0), (0, band))), np.arange(len(matrix))
    total = np.zeros((len(matrix), *values.shape[1:]))
    for places in starts + np.arange(band)[:, None]:
        total += (values[np.minimum(places, len(values) - 1)].T * padded[rows, places]).T
    return total


def _angles(height: int, width: int) -> tuple[Floats, Floats]:
    down = (np.arange(height) + 0.5) * np.pi / height
    return down, (np.arange(width) + 0.5) * 2 * np.pi / width - np.pi


def _band_edges(height: int) -> Floats:
    return -np.cos(np.linspace(0, np.pi, height + 1))


def _overlaps(new: Floats, old: Floats) -> Floats:
    """(new - 1, old - 1): the length that each pair of intervals between these edges shares."""
    shared = np.minimum(new[1:, None], old[1:]) - np.maximum(new[:-1, None], old[:-1])
    return np.maximum(shared, 0)
