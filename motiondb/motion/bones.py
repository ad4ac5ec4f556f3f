"""Bones as tuples, and their products, for the kernels that measure limbs."""

from __future__ import annotations

from motiondb.kernels import Floats, inline
from motiondb.motion.quat import Vector, vector_at


@inline
def bone(pose: Floats, start: int, end: int) -> Vector:
    """From one joint to another, in a pose of (joints, 3)."""
    a, b = vector_at(pose, start), vector_at(pose, end)
    return b[0] - a[0], b[1] - a[1], b[2] - a[2]


@inline
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
