"""Unit quaternions, `xyzw`, over arrays that broadcast: (..., 4) with vectors (..., 3)."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from motiondb.kernels import Floats, dense, inline, kernel

Quat = tuple[float, float, float, float]
Vector = tuple[float, float, float]

IDENTITY = dense([0.0, 0.0, 0.0, 1.0])


@inline
def product(a: Quat, b: Quat) -> Quat:
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
        a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


@inline
def rotated(q: Quat, v: Vector) -> Vector:
    x = 2 * (q[1] * v[2] - q[2] * v[1])
    y = 2 * (q[2] * v[0] - q[0] * v[2])
    z = 2 * (q[0] * v[1] - q[1] * v[0])
    return (
        v[0] + q[3] * x + q[1] * z - q[2] * y,
        v[1] + q[3] * y + q[2] * x - q[0] * z,
        v[2] + q[3] * z + q[0] * y - q[1] * x,
    )


@inline
def quat_at(rows: Floats, row: int) -> Quat:
    return rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]


@inline
def vector_at(rows: Floats, row: int) -> Vector:
    return rows[row, 0], rows[row, 1], rows[row, 2]


@kernel
def _multiply(a: Floats, b: Floats, out: Floats) -> None:
    for row in range(len(out)):
        out[row, 0], out[row, 1], out[row, 2], out[row, 3] = product(
            quat_at(a, row), quat_at(b, row)
        )


@kernel
def _rotate(q: Floats, v: Floats, out: Floats) -> None:
    for row in range(len(out)):
        out[row, 0], out[row, 1], out[row, 2] = rotated(quat_at(q, row), vector_at(v, row))


def _over_rows(apply: Callable[..., None], q: ArrayLike, other: ArrayLike, width: int) -> Floats:
    q, other = np.asarray(q), np.asarray(other)
    if q.shape[-1:] != (4,) or other.shape[-1:] != (width,):
        raise ValueError(f"expected (..., 4) and (..., {width}), not {q.shape} and {other.shape}")
    shape = np.broadcast_shapes(q.shape[:-1], other.shape[:-1])
    out = np.empty((*shape, width))
    apply(
        dense(np.broadcast_to(q, (*shape, 4))).reshape(-1, 4),
        dense(np.broadcast_to(other, out.shape)).reshape(-1, width),
        out.reshape(-1, width),
    )
    return out


def multiply(first: ArrayLike, *others: ArrayLike) -> Floats:
    """The product: the last factor turns first."""
    result = np.asarray(first)
    for other in others:
        result = _over_rows(_multiply, result, other, 4)
    return result


def rotate(q: ArrayLike, vectors: ArrayLike) -> Floats:
    return _over_rows(_rotate, q, vectors, 3)


def inverse(q: Floats) -> Floats:
    return q * np.array([-1.0, -1.0, -1.0, 1.0])


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def normalized(vectors: Floats) -> Floats:
    """Unit quaternions or vectors. Zero stays zero."""
    return vectors / np.maximum(length(vectors), 1e-300)[..., None]


def about(axis: ArrayLike, angle: ArrayLike) -> Floats:
    """The turn by `angle` radians about a unit `axis`."""
    half = np.asarray(angle, float)[..., None] / 2
    vector = np.asarray(axis, float) * np.sin(half)
    return np.concatenate([vector, np.broadcast_to(np.cos(half), (*vector.shape[:-1], 1))], -1)


def yaw(angle: ArrayLike) -> Floats:
    """The turn about the up axis, to the left."""
    return about([0, 1, 0], angle)


def between(start: Floats, end: Floats) -> Floats:
    """The shortest turn from one direction to another."""
    start, end = np.broadcast_arrays(normalized(start), normalized(end))
    q = np.concatenate([np.cross(start, end), 1 + dot(start, end)[..., None]], axis=-1)
    opposed = q[..., 3] < 1e-12
    if opposed.any():
        across = np.eye(3)[np.abs(start[opposed]).argmin(axis=-1)]
        q[opposed] = np.pad(np.cross(start[opposed], across), ((0, 0), (0, 1)))
    return normalized(q)


def vector_angle(a: Floats, b: Floats) -> Floats:
    return np.arctan2(length(np.cross(a, b)), dot(a, b))


def angle_between(a: Floats, b: Floats) -> Floats:
    """Radians from one rotation to another, with q and -q the same."""
    change = multiply(inverse(a), b)
    return 2 * np.arctan2(length(change[..., :3]), np.abs(change[..., 3]))


def continuous(q: Floats) -> Floats:
    """(frames, ..., 4) with each frame on the hemisphere of the one before."""
    flips = np.cumprod(np.where(dot(q[1:], q[:-1]) < 0, -1.0, 1.0), axis=0)
    return np.concatenate([q[:1], q[1:] * flips[..., None]])


def slerp(start: Floats, end: Floats, share: Floats) -> Floats:
    """`share` (...) of the short way from one rotation to another, at an even pace."""
    cosine = dot(start, end)
    arc = np.arccos(np.minimum(np.abs(cosine), 1)) / np.pi
    of_start, of_end = (part * np.sinc(part * arc) for part in (1 - share, share))
    return normalized(of_start[..., None] * start + np.copysign(of_end, cosine)[..., None] * end)


def nearest_square(q: Floats) -> Floats:
    """The nearest of the 24 rotations that take axes to axes."""
    return _squares()[np.abs(q @ _squares().T).argmax(axis=-1)]


@cache
def _squares() -> Floats:
    # Those with one, two or four parts of one size, and a positive first part.
    parts = np.array(list(itertools.product((1.0, 0.0, -1.0), repeat=4)))[:40, ::-1]
    return normalized(parts[np.count_nonzero(parts, axis=1) != 3])


def mean(q: Floats) -> Floats:
    """The mean rotation over the first axis, whatever the signs."""
    return np.linalg.eigh(np.einsum("f...i,f...j->...ij", q, q))[1][..., -1]


def to_matrix(q: Floats) -> Floats:
    return rotate(q[..., None, :], np.eye(3)).swapaxes(-1, -2)


def from_matrix(matrix: Floats) -> Floats:
    """The rotation nearest to each of (..., 3, 3), which need not be orthogonal."""
    trace = np.trace(matrix, axis1=-2, axis2=-1)
    form = np.empty((*matrix.shape[:-2], 4, 4))
    form[..., :3, :3] = matrix + matrix.swapaxes(-1, -2) - trace[..., None, None] * np.eye(3)
    skew = matrix[..., [2, 0, 1], [1, 2, 0]] - matrix[..., [1, 2, 0], [2, 0, 1]]
    form[..., :3, 3] = form[..., 3, :3] = skew
    form[..., 3, 3] = trace
    return np.linalg.eigh(form)[1][..., -1]
