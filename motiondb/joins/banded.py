"""Least squares in which each equation ties only a few neighbouring unknowns."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.kernels import Floats, Ints, lean_kernel


class Banded:
    """Collects equations and solves them for `columns` right-hand sides at once."""

    def __init__(self, unknowns: int, width: int, columns: int = 1) -> None:
        self._normal = np.zeros((width, unknowns))
        self._right = np.zeros((columns, unknowns))

    @classmethod
    def gentle(cls, targets: Floats, weights: Floats, stiffness: float) -> Banded:
        """Begun with the equations of a smooth curve near `targets` (unknowns, columns).

        Each second difference is 0 by `stiffness`, and each unknown is its target by its weight.
        """
        system = cls(len(targets), 3, targets.shape[1])
        system._normal[0] = weights
        np.multiply(targets.T, weights, out=system._right)
        _stiffen(float(stiffness), system._normal)
        return system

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
        (width, unknowns), offsets = self._normal.shape, [offset for offset, _ in terms]
        if offsets != sorted(offsets) or offsets[-1] - offsets[0] >= width or stride < 1:
            raise ValueError(f"the offsets {offsets} must rise, within {width}")
        if offsets[0] < 0 or offsets[-1] + (rows - 1) * stride >= unknowns:
            raise ValueError(f"{rows} equations reach beyond the {unknowns} unknowns")
        table = np.empty((1 + len(terms) + len(self._right), rows))
        table[0], table[1 + len(terms) :] = weight, getattr(target, "T", target)
        for index, (_, factor) in enumerate(terms, 1):
            table[index] = factor
        _add(np.array(offsets, np.int64), stride, table, self._normal, self._right)

    def solve(self) -> Floats:
        """(unknowns, columns). It uses the equations up."""
        if not _solve(self._normal, self._right) or not np.isfinite(self._right).all():
            raise np.linalg.LinAlgError("the equations are not finite, or leave an unknown free")
        return self._right.T


@lean_kernel
def _add(offsets: Ints, stride: int, table: Floats, normal: Floats, right: Floats) -> None:
    """`table` has a row for the weights, for each term's factors and for each column's targets."""
    terms = len(offsets)
    for term in range(terms):
        for row in range(table.shape[1]):
            unknown, weighted = offsets[term] + row * stride, table[0, row] * table[1 + term, row]
            for other in range(term, terms):
                normal[offsets[other] - offsets[term], unknown] += weighted * table[1 + other, row]
            for column in range(len(right)):
                right[column, unknown] += weighted * table[1 + terms + column, row]


@lean_kernel
def _stiffen(stiffness: float, normal: Floats) -> None:
    """As `_add` of the factors 1, -2 and 1, without the table that takes longer to fill."""
    for i in range(normal.shape[1] - 2):
        normal[0, i] += stiffness
        normal[0, i + 1] += 4 * stiffness
        normal[0, i + 2] += stiffness
        normal[1, i] -= 2 * stiffness
        normal[1, i + 1] -= 2 * stiffness
        normal[2, i] += stiffness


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
