"""The kernels of `rotations`, over arrays that broadcast.

Most calls are on a few hundred rows, where copying, broadcasting and numba's look at the types
would each cost more than the arithmetic. So these take any strides, and broadcast by themselves.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from motiondb.kernels import Floats, entry_point, inline, lean_kernel
from motiondb.motion.quat import Quat, Vector, product, rotated

_TO_THREE_AXES = ((), (None, None), (None,), ())


def paired(
    apply: Callable[..., None], first: ArrayLike, second: ArrayLike, widths: tuple[int, ...]
) -> Floats:
    """A kernel's result for each pair of rows, which have these widths. It is as the second."""
    a, b = np.asarray(first, float), np.asarray(second, float)
    if a.shape[-1:] + b.shape[-1:] != widths or len(widths) != 2:
        raise ValueError(f"expected rows of {widths} numbers, not {a.shape} and {b.shape}")
    shape = a.shape[:-1]
    if shape != b.shape[:-1]:
        shape = np.broadcast(a[..., 0], b[..., 0]).shape
    result = out = np.empty((*shape, widths[1]))
    if len(shape) > 2:
        a, b, out = (
            np.broadcast_to(a, (*shape, widths[0])).reshape(-1, widths[0]),
            np.broadcast_to(b, out.shape).reshape(-1, widths[1]),
            out.reshape(-1, widths[1]),
        )
    _for_any_strides(apply)(
        a[_TO_THREE_AXES[a.ndim]], b[_TO_THREE_AXES[b.ndim]], out[_TO_THREE_AXES[out.ndim]]
    )
    return result


def in_place(apply: Callable[..., None], values: Floats) -> None:
    if values.ndim != 3 or values.dtype != float or not values.flags.carray:
        raise ValueError(f"expected three dense axes to write to, not {values.shape}")
    _for_any_strides(apply)(values, values, values)


@cache
def _for_any_strides(apply: Callable[..., None]) -> Any:
    strided = np.broadcast_to(0.0, (2, 2, 2))
    return entry_point(apply, strided, strided, np.empty((2, 2, 2)))


@inline
def _quat(rows: Floats, i: int, j: int) -> Quat:
    i, j = min(i, rows.shape[0] - 1), min(j, rows.shape[1] - 1)
    return rows[i, j, 0], rows[i, j, 1], rows[i, j, 2], rows[i, j, 3]


@inline
def _vector(rows: Floats, i: int, j: int) -> Vector:
    i, j = min(i, rows.shape[0] - 1), min(j, rows.shape[1] - 1)
    return rows[i, j, 0], rows[i, j, 1], rows[i, j, 2]


@lean_kernel
def multiply(a: Floats, b: Floats, out: Floats) -> None:
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            q = product(_quat(a, i, j), _quat(b, i, j))
            out[i, j, 0], out[i, j, 1], out[i, j, 2], out[i, j, 3] = q


@lean_kernel
def rotate(q: Floats, v: Floats, out: Floats) -> None:
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            out[i, j, 0], out[i, j, 1], out[i, j, 2] = rotated(_quat(q, i, j), _vector(v, i, j))


@lean_kernel
def normalize(v: Floats, _: Floats, out: Floats) -> None:
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            if out.shape[2] == 4:  # a known width is several times as quick
                q = _quat(v, i, j)
                by = 1 / (math.sqrt(q[0] ** 2 + q[1] ** 2 + q[2] ** 2 + q[3] ** 2) + 1e-300)
                out[i, j, 0], out[i, j, 1] = q[0] * by, q[1] * by
                out[i, j, 2], out[i, j, 3] = q[2] * by, q[3] * by
                continue
            square = 0.0
            for k in range(out.shape[2]):
                square += v[i, j, k] * v[i, j, k]
            length = math.sqrt(square) + 1e-300
            for k in range(out.shape[2]):
                out[i, j, k] = v[i, j, k] / length


@lean_kernel
def unflip(q: Floats) -> None:
    """In place, over (frames, joints, 4)."""
    for i in range(1, q.shape[0]):
        for j in range(q.shape[1]):
            a, b = _quat(q, i - 1, j), _quat(q, i, j)
            if a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] < 0:
                q[i, j, 0], q[i, j, 1], q[i, j, 2], q[i, j, 3] = -b[0], -b[1], -b[2], -b[3]
