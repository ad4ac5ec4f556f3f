"""One quaternion or vector as a tuple, for kernels. A change here compiles most of them again."""

from __future__ import annotations

import math

from motiondb.kernels import Floats, inline

Quat = tuple[float, float, float, float]
Vector = tuple[float, float, float]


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


@inline
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inline
def plus_times(a: Vector, times: float, b: Vector) -> Vector:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


@inline
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def size_of(vector: Vector) -> float:
    return math.sqrt(dot(vector, vector))


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def bone(pose: Floats, start: int, end: int) -> Vector:
    """From one joint to another, in a pose of (joints, 3)."""
    a, b = vector_at(pose, start), vector_at(pose, end)
    return b[0] - a[0], b[1] - a[1], b[2] - a[2]
