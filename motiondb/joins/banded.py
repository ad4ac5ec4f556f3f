"""Least squares in which each equation ties only a few neighbouring unknowns."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.kernels import Floats


class Banded:
    """Collects equations and solves them for `columns` right-hand sides at once."""

    def __init__(self, unknowns: int, width: int, columns: int = 1) -> None:
        self._normal = np.zeros((width, unknowns))
        self._right = np.zeros((columns, unknowns))

    def add(
        self,
        rows: int,
        terms: Sequence[tuple[int, Floats | float]],
        target: Floats | float,
        weight: Floats | float,
        stride: int = 1,
    ) -> None:
        """Add `rows` equations: the sum of factor * x[row * stride + offset] over `terms` is
        `target`. The terms are pairs of an offset and a factor, by rising offset."""
        if rows <= 0:
            return
        targets = np.reshape(target, (rows, -1)).T if np.ndim(target) else target or None
        for index, (offset, factor) in enumerate(terms):
            unknowns = slice(offset, offset + (rows - 1) * stride + 1, stride)
            weighted = weight * factor
            if targets is not None:
                self._right[:, unknowns] += weighted * targets
            for other_offset, other in terms[index:]:
                self._normal[other_offset - offset, unknowns] += weighted * other

    def solve(self) -> Floats:
        from scipy.linalg import solveh_banded

        right = self._right.T
        return solveh_banded(self._normal[: len(right)], right, lower=True)
