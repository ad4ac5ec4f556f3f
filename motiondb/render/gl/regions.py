"""The parts of a picture that hold a body, a shadow, both or neither.

A processor runs both sides of a shader's branch, so each kind of part has its own program.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from motiondb.kernels import Bools, Floats
from motiondb.render.gl.device import Rect
from motiondb.render.sizes import Size

CELL = 16  # pixels; smaller ones fit more closely, and are more to draw
NOWHERE = (0, 0, 0, 0)
BODY, SHADE, RULED = 1, 2, 4


def covered(edges: Floats, size: Size, margin: int) -> Bools:
    """The cells that `edges` (count, 4) touch, which are left, top, right and bottom in pixels."""
    columns, rows = (-(-side // CELL) for side in size)
    cells = ((edges + [-margin, -margin, margin + CELL, margin + CELL]) // CELL).astype(int)  # noqa: RUF005
    left, top, right, bottom = np.clip(cells, 0, [columns, rows] * 2).T
    corners = np.array([top, bottom, top, bottom]) * (columns + 1) + [left, right, right, left]
    signs = np.repeat([1, 1, -1, -1], len(edges))
    steps = np.bincount(corners.ravel(), signs, (rows + 1) * (columns + 1))
    return steps.reshape(rows + 1, -1).cumsum(axis=0).cumsum(axis=1)[:-1, :-1] > 0


def rect_of(cells: Bools, size: Size) -> Rect:
    columns, rows = (np.flatnonzero(cells.any(axis=axis)) * CELL for axis in (0, 1))
    if not len(rows):
        return NOWHERE
    ends = min(int(columns[-1]) + CELL, size[0]), min(int(rows[-1]) + CELL, size[1])
    return int(columns[0]), int(rows[0]), *ends


def quads_over(cells: Bools) -> Floats:
    """Rectangles (count, 4) in pixels that cover those that are true, of which there are some."""
    return dict(quads_of(cells.astype(int)))[1]


def quads_of(kinds: np.ndarray) -> Iterator[tuple[int, Floats]]:
    """For each number in `kinds` (rows, columns): rectangles (count, 4) in pixels that cover it."""
    tops = np.flatnonzero(np.append(True, (kinds[1:] != kinds[:-1]).any(axis=1)))
    bottoms, bands, width = np.append(tops[1:], len(kinds)), kinds[tops], kinds.shape[1]
    band, left = np.nonzero(np.diff(bands, axis=1, prepend=-1))
    right = np.append(left[1:], 0)
    right[right == 0] = width
    quads, own = CELL * np.column_stack([left, tops[band], right, bottoms[band]]), bands[band, left]
    return ((kind, quads[own == kind].astype(float)) for kind in set(own.tolist()))
