"""The triangles of grids and quadrilaterals, and of meshes that are put together."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.kernels import Floats, Ints


def grid_triangles(rows: int, columns: int, *, closed: bool = False, rising: bool = False) -> Ints:
    """(triangles, 3), which face you if the rows go down and the columns to the right.

    A `closed` grid is a tube. Each cell is split along its falling diagonal, or its `rising` one.
    """
    grid = np.arange(rows * columns).reshape(rows, columns)
    if closed:
        grid = np.hstack([grid, grid[:, :1]])
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.stack([a, b, d, d, b, c] if rising else [a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def quad_triangles(quads: Ints) -> Ints:
    """Two for each of `quads` (count, 4), which share its first corner."""
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def joined_triangles(triangles: Sequence[Ints], places: Sequence[Floats]) -> Ints:
    """Those of several meshes, once their `places` are stacked."""
    firsts = np.cumsum([0, *map(len, places[:-1])])
    return np.vstack([own + first for own, first in zip(triangles, firsts, strict=True)])
