"""A cubic B-spline of several values, and a least-squares step on its knots."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from motiondb.joins.fit_puppet import Rows
from motiondb.kernels import Bools, Floats, Ints, dense, kernel

ORDER = 4  # knots that shape each frame


def basis(along: Floats) -> tuple[Ints, Floats]:
    """For places in knot spacings: the first knot of each, and the shares (places, ORDER)."""
    first = np.floor(along).astype(np.int64)
    late = along - first
    early = 1 - late
    middle = [4 - 3 * part**2 * (2 - part) for part in (late, early)]
    return first, np.column_stack([early**3, *middle, late**3]) / 6


def values_at(knots: Floats, along: Floats) -> Floats:
    first, shares = basis(along)
    return np.einsum("fk,fkv->fv", shares, knots[first[:, None] + np.arange(ORDER)])


class Step:
    """The normal equations for a change of `knots` (knots, values)."""

    def __init__(self, knots: Floats) -> None:
        self._knots, self._width = knots, knots.shape[1]
        self._band = np.zeros((*knots.shape, ORDER * self._width))  # from the diagonal onwards
        self._gradient = np.zeros(knots.shape)

    def add(self, along: Floats, seconds: Floats, equations: Iterable[Rows]) -> None:
        """Equations at places `along` the spline, each of which stands for `seconds`."""
        first, shares = basis(along)
        if first.min() < 0 or first.max() + ORDER > len(self._knots):
            raise ValueError("the equations lie outside the spline")
        normal = np.zeros((len(along), self._width, self._width))
        gradient = np.zeros((len(along), self._width))
        damping = np.zeros(gradient.shape)
        for miss, slopes, weight, own_damping in equations:
            damping += own_damping
            if slopes.shape != (len(along), miss.shape[1], self._width):
                raise ValueError(f"slopes {slopes.shape} do not fit the spline")
            weights = np.broadcast_to(weight * seconds[:, None], (len(along), miss.shape[1]))
            _square(dense(miss), dense(slopes), dense(weights), normal, gradient)
        normal.reshape(len(along), -1)[:, :: self._width + 1] += damping * seconds[:, None]
        _spread(dense(first, np.int64), dense(shares), normal, gradient, self._band, self._gradient)

    def keep_small(self, factors: tuple[float, ...], weight: Floats) -> None:
        """Ask that the sum of neighbouring knots times `factors` be 0.

        `weight` is (knots, values), and each sum takes that of its middle.
        """
        count = len(self._knots) - len(factors) + 1
        weight = weight[len(factors) // 2 :][:count]
        miss = sum(factor * self._knots[at : at + count] for at, factor in enumerate(factors))
        for at, factor in enumerate(factors):
            self._gradient[at : at + count] += weight * factor * miss
            for apart, other in enumerate(factors[at:]):
                self._band[at : at + count, :, apart * self._width] += weight * factor * other

    def solve(self, damping: Floats, pinned: Bools) -> Floats:
        """The change. `damping` (knots, values) shortens it, and `pinned` knots have none."""
        self._band[..., 0] += damping + 1e12 * pinned[:, None]
        change = -self._gradient
        _solve(self._band.reshape(change.size, -1), self._width, change.reshape(-1))
        return change * ~pinned[:, None]


@kernel
def _square(
    miss: Floats, slopes: Floats, weights: Floats, normal: Floats, gradient: Floats
) -> None:
    """Most slopes are zero, as a joint moves only what hangs from it."""
    for frame in range(len(miss)):
        for row in range(miss.shape[1]):
            own, weight = slopes[frame, row], weights[frame, row]
            stop = len(own) if weight else 0
            while stop and not own[stop - 1]:
                stop -= 1
            for value in range(stop):
                if own[value]:
                    factor, out = weight * own[value], normal[frame, value]
                    gradient[frame, value] += factor * miss[frame, row]
                    for other in range(stop):
                        out[other] += factor * own[other]


@kernel
def _spread(
    first: Ints, shares: Floats, normal: Floats, gradient: Floats, band: Floats, total: Floats
) -> None:
    width = gradient.shape[1]
    for frame in range(len(first)):
        for knot in range(ORDER):
            for value in range(width):
                total[first[frame] + knot, value] += shares[frame, knot] * gradient[frame, value]
                for later in range(knot, ORDER):
                    skipped = value if later == knot else 0
                    own = normal[frame, value, skipped:]
                    out = band[
                        first[frame] + knot, value, (later - knot) * width + skipped - value :
                    ]
                    share = shares[frame, knot] * shares[frame, later]
                    for other in range(len(own)):
                        out[other] += share * own[other]


@kernel
def _solve(band: Floats, width: int, right: Floats) -> None:
    """Symmetric elimination in place. LAPACK's threads stall on blocks this small."""
    count = len(right)
    for row in range(count):
        # Earlier rows are taken off four at a time, as storing costs more than multiplying.
        out, earlier = band[row], max(0, (row // width - ORDER + 1) * width)
        while earlier < row:
            reach = band.shape[1] - earlier % width - (row - earlier)
            a = band[earlier, row - earlier :]
            of_a = a[0] / band[earlier, 0]
            right[row] -= of_a * right[earlier]
            if earlier + 4 > row or earlier % width + 4 > width:
                for index in range(reach):
                    out[index] -= of_a * a[index]
                earlier += 1
                continue
            b, c = band[earlier + 1, row - earlier - 1 :], band[earlier + 2, row - earlier - 2 :]
            d = band[earlier + 3, row - earlier - 3 :]
            of_b, of_c = b[0] / band[earlier + 1, 0], c[0] / band[earlier + 2, 0]
            of_d = d[0] / band[earlier + 3, 0]
            right[row] -= of_b * right[earlier + 1] + of_c * right[earlier + 2]
            right[row] -= of_d * right[earlier + 3]
            for index in range(reach):
                out[index] -= of_a * a[index] + of_b * b[index] + of_c * c[index] + of_d * d[index]
            earlier += 4
    for row in range(count - 1, -1, -1):
        rest = right[row]
        for apart in range(1, min(band.shape[1], count - row)):
            rest -= band[row, apart] * right[row + apart]
        right[row] = rest / band[row, 0]
