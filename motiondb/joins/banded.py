"""Least squares in which each equation ties only a few neighbouring unknowns."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from motiondb.kernels import Floats


class Banded:
    """Collects equations and solves them for `columns` right-hand sides at once."""

    def __init__(self, unknowns: int, width: int, columns: int = 1) -> None:
        self._normal = np.zeros((width, unknowns))
        self._right = np.zeros((unknowns, columns))

    def add(
        self,
        rows: int,
        terms: Sequence[tuple[int, ArrayLike]],
        target: Floats | float,
        weight: Floats | float,
        stride: int = 1,
    ) -> None:
        """Add `rows` equations: the sum of factor * x[row * stride + offset] over `terms` is
        `target`. The terms are pairs of an offset and a factor, by rising offset."""
        if rows <= 0:
            return
        target = np.reshape(target, (rows, -1)) if np.ndim(target) else target
        for index, (offset, factor) in enumerate(terms):
            unknowns = slice(offset, offset + (rows - 1) * stride + 1, stride)
            weighted = np.broadcast_to(np.multiply(weight, factor), rows)
            self._right[unknowns] += weighted[:, None] * target
            for other_offset, other in terms[index:]:
                self._normal[other_offset - offset, unknowns] += weighted * np.asarray(other)

    def solve(self) -> Floats:
        from scipy.linalg import solveh_banded

        return solveh_banded(self._normal[: len(self._right)], self._right, lower=True)
