"""Sums on rows of a rotation and a position, (joints, 7), for the kernels of layers."""

from __future__ import annotations

import math

from motiondb.joins.live.springs import hung_from, put, undone
from motiondb.kernels import Floats, inline, lean
from motiondb.motion.quat import Quat, Vector, minus, plus, product, quat_at, size_of


@inline
def place_at(rows: Floats, row: int) -> Vector:
    return rows[row, 4], rows[row, 5], rows[row, 6]


@inline
def put_place(rows: Floats, row: int, place: Vector) -> None:
    rows[row, 4], rows[row, 5], rows[row, 6] = place


@inline
def put_vector(rows: Floats, row: int, vector: Vector) -> None:
    rows[row, 0], rows[row, 1], rows[row, 2] = vector


@inline
def times(vector: Vector, factor: float) -> Vector:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


@inline
def mixed(a: Vector, b: Vector, share: float) -> Vector:
    return plus(a, times(minus(b, a), share))


@inline
def flat(vector: Vector) -> complex:
    return complex(vector[2], vector[0])


@inline
def signed(q: Quat, sign: float) -> Quat:
    own = math.copysign(1.0, sign)
    return q[0] * own, q[1] * own, q[2] * own, q[3] * own


@lean
def logarithm(q: Quat) -> Vector:
    """The axis times the angle, which is over half a turn if w is negative."""
    sine = size_of((q[0], q[1], q[2]))
    return times((q[0], q[1], q[2]), 2 * math.atan2(sine, q[3]) / max(sine, 1e-300))


@lean
def exponential(turn: Vector) -> Quat:
    angle = size_of(turn)
    own = times(turn, math.sin(angle / 2) / max(angle, 1e-300))
    return own[0], own[1], own[2], math.cos(angle / 2)


@lean
def part_of(q: Quat, share: float) -> Quat:
    return q if share == 1 else exponential(times(logarithm(q), share))


@lean
def change(start: Quat, end: Quat) -> Quat:
    """The short turn that follows `start` to give `end`."""
    own = product(undone(start), end)
    return signed(own, own[3])


@lean
def follow(parent: int, joint: int, local: Floats, world: Floats) -> None:
    turn, place = quat_at(local, joint), place_at(local, joint)
    if parent >= 0:
        turn, place = hung_from(quat_at(world, parent), place_at(world, parent), turn, place)
    put(world, joint, turn)
    put_place(world, joint, place)


@lean
def copy_rows(source: Floats, target: Floats) -> None:
    for row in range(len(source)):
        for column in range(source.shape[1]):
            target[row, column] = source[row, column]
