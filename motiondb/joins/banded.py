"""Least squares in which each equation ties only a few neighbouring unknowns."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.kernels import Floats, lean_kernel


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
        """(unknowns, columns). It uses the equations up."""
        if not _solve(self._normal, self._right) or not np.isfinite(self._right).all():
            raise np.linalg.LinAlgError("the equations are not finite, or leave an unknown free")
        return self._right.T


@lean_kernel
def _solve(normal: Floats, right: Floats) -> bool:
    """In place, by L D L'. LAPACK takes ten times as long on so narrow a band, and is slow to load.

    `normal[k, i]` is the matrix at row i + k and column i.
    """
    width, count = normal.shape
    for i in range(count):
        if not normal[0, i] > 0:
            return False
        below, by = min(width, count - i), 1 / normal[0, i]
        for k in range(1, below):
            factor = normal[k, i] * by
            for m in range(k, below):
                normal[m - k, i + k] -= factor * normal[m, i]
            normal[k, i] = factor
        normal[0, i] = by
    for column in range(len(right)):
        for i in range(count):
            for k in range(1, min(width, count - i)):
                right[column, i + k] -= normal[k, i] * right[column, i]
        for i in range(count - 1, -1, -1):
            total = right[column, i] * normal[0, i]
            for k in range(1, min(width, count - i)):
                total -= normal[k, i] * right[column, i + k]
            right[column, i] = total
    return True
