"""Unit quaternions, `xyzw`, over arrays that broadcast: (..., 4) with vectors (..., 3).

SciPy's Rotation does much of this, but importing it would add to every start, and its objects cost
more than the arithmetic on a few hundred rows.
"""

from __future__ import annotations

import itertools
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from motiondb.kernels import Floats, dense
from motiondb.motion import rows

IDENTITY = dense([0.0, 0.0, 0.0, 1.0])
_CONJUGATE = dense([-1.0, -1.0, -1.0, 1.0])


def multiply(first: ArrayLike, *others: ArrayLike) -> Floats:
    """The product: the last factor turns first."""
    result = np.asarray(first)
    for other in others:
        result = rows.paired(rows.multiply, result, other, (4, 4))
    return result


def rotate(q: ArrayLike, vectors: ArrayLike) -> Floats:
    return rows.paired(rows.rotate, q, vectors, (4, 3))


def cross(a: ArrayLike, b: ArrayLike) -> Floats:
    """As `np.cross`, which takes several times as long over short arrays."""
    a, b = np.asarray(a), np.asarray(b)
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    x = ay * bz - az * by
    out = np.empty((*x.shape, 3))
    out[..., 0], out[..., 1], out[..., 2] = x, az * bx - ax * bz, ax * by - ay * bx
    return out


def inverse(q: Floats) -> Floats:
    return q * _CONJUGATE


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def normalized(vectors: Floats) -> Floats:
    """Unit quaternions or vectors. Zero stays zero."""
    return rows.paired(rows.normalize, vectors, vectors, np.shape(vectors)[-1:] * 2)


def normalize(q: Floats) -> None:
    """`normalized` in place, for (frames, joints, 4)."""
    rows.in_place(rows.normalize, q)


def about(axis: ArrayLike, angle: ArrayLike) -> Floats:
    """The turn by `angle` radians about a unit `axis`."""
    half = np.asarray(angle, float)[..., None] / 2
    vector = np.asarray(axis, float) * np.sin(half)
    q = np.empty((*vector.shape[:-1], 4))
    q[..., :3], q[..., 3:] = vector, np.cos(half)
    return q


def yaw(angle: ArrayLike) -> Floats:
    """The turn about the up axis, to the left."""
    half = np.asarray(angle, float) / 2
    q = np.zeros((*half.shape, 4))
    q[..., 1], q[..., 3] = np.sin(half), np.cos(half)
    return q


def between(start: Floats, end: Floats) -> Floats:
    """The shortest turn from one direction to another."""
    start, end = np.broadcast_arrays(normalized(start), normalized(end))
    q = np.concatenate([cross(start, end), 1 + dot(start, end)[..., None]], axis=-1)
    opposed = q[..., 3] < 1e-12
    if opposed.any():
        across = np.eye(3)[np.abs(start[opposed]).argmin(axis=-1)]
        q[opposed] = np.pad(cross(start[opposed], across), ((0, 0), (0, 1)))
    return normalized(q)


def vector_angle(a: Floats, b: Floats) -> Floats:
    return np.arctan2(length(cross(a, b)), dot(a, b))


def angle_between(a: Floats, b: Floats) -> Floats:
    """Radians from one rotation to another, with q and -q the same."""
    change = multiply(inverse(a), b)
    return 2 * np.arctan2(length(change[..., :3]), np.abs(change[..., 3]))


def continuous(q: Floats) -> Floats:
    """(frames, ..., 4) with each frame on the hemisphere of the one before."""
    out = np.array(q, float, order="C")
    make_continuous(out)
    return out


def make_continuous(q: Floats) -> None:
    """`continuous` in place."""
    if q.shape[-1:] != (4,) or q.dtype != float or not q.flags.carray:
        raise ValueError(f"expected a dense (frames, ..., 4) to write to, not {q.shape}")
    if q.size:
        rows.unflip(q.reshape(len(q), -1, 4))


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


def on_one_hemisphere(q: Floats) -> Floats:
    """(..., joints, 4), each with the sign that is nearer to its joint's mean."""
    middle = mean(q.reshape(-1, *q.shape[-2:]))
    middle *= np.sign(np.take_along_axis(middle, np.abs(middle).argmax(axis=1)[:, None], axis=1))
    return q * np.copysign(1, dot(q, middle))[..., None]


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
