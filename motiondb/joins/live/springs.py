"""Springs and small sums for kernels. Each spring is exact, so any time step gives the same curve.

Ground vectors are complex numbers, z + ix, as in `motion.ground`.
"""

from __future__ import annotations

import math

import numpy as np

from motiondb.kernels import Floats, inline
from motiondb.motion.quat import (
    Quat,
    Vector,
    cross,
    dot,
    minus,
    plus,
    product,
    rotated,
)

HALF_WAY = 1.678  # rate times seconds, when a critically damped spring has come half way from rest


@inline
def sprung(error: float, speed: float, rate: float, seconds: float) -> tuple[float, float]:
    """The error and speed of a critically damped spring, this much later."""
    lead, fade = speed + rate * error, math.exp(-rate * seconds)
    return (error + lead * seconds) * fade, (speed - rate * lead * seconds) * fade


@inline
def sprung_on_ground(
    error: complex, velocity: complex, rate: float, seconds: float
) -> tuple[complex, complex]:
    z, z_speed = sprung(error.real, velocity.real, rate, seconds)
    x, x_speed = sprung(error.imag, velocity.imag, rate, seconds)
    return complex(z, x), complex(z_speed, x_speed)


@inline
def catmull_rom(t: float) -> tuple[float, float, float, float]:
    """The weights of four samples in a row, at `t` of the way from the second to the third."""
    first, fourth = -t * (1 - t) ** 2 / 2, -t * t * (1 - t) / 2
    third = t * t * (3 - 2 * t) - first
    return first, 1 - first - third - fourth, third, fourth


@inline
def share_in(seconds: float, time_constant: float) -> float:
    """How much of the way a first-order filter goes."""
    return 1 - math.exp(-seconds / time_constant)


@inline
def clamped(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)


@inline
def eased(value: float, none: float, whole: float) -> float:
    """From 0 at `none` to 1 at `whole`, with no kink."""
    share = clamped((value - none) / (whole - none), 0.0, 1.0)
    return share * share * (3 - 2 * share)


@inline
def softly(size: float, room: float) -> float:
    """The factor that holds `size` within `room`, and leaves a small one as it is."""
    return 1 / math.sqrt(math.sqrt(1 + (max(size, 0.0) / max(room, 1e-12)) ** 4))


@inline
def wrapped(angle: float) -> float:
    return angle - 2 * math.pi * math.floor(angle / (2 * math.pi) + 0.5)


@inline
def toward(heading: float) -> complex:
    return complex(math.cos(heading), math.sin(heading))


@inline
def length(vector: complex) -> float:
    return math.sqrt(vector.real * vector.real + vector.imag * vector.imag)


@inline
def yaw(angle: float) -> Quat:
    return 0.0, math.sin(angle / 2), 0.0, math.cos(angle / 2)


@inline
def about(axis: Vector, angle: float) -> Quat:
    sine = math.sin(angle / 2)
    return axis[0] * sine, axis[1] * sine, axis[2] * sine, math.cos(angle / 2)


@inline
def four(values: Floats, joint: int) -> Quat:
    at = np.uint32(4 * joint)  # unsigned, so that it is not checked for being negative
    return values[at], values[at + 1], values[at + 2], values[at + 3]


@inline
def put(rows: Floats, row: int, turn: Quat) -> None:
    rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3] = turn


@inline
def undone(q: Quat) -> Quat:
    return -q[0], -q[1], -q[2], q[3]


@inline
def agreement(a: Quat, b: Quat) -> float:
    """Below 0 if they lie on opposite hemispheres."""
    return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])


@inline
def unit(q: Quat) -> Quat:
    scale = 1 / math.sqrt(max(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3], 1e-30))
    return q[0] * scale, q[1] * scale, q[2] * scale, q[3] * scale


@inline
def hung_from(above: Quat, origin: Vector, turn: Quat, place: Vector) -> tuple[Quat, Vector]:
    """A turn and place in the frame that `above` and `origin` give, as they are outside it."""
    return product(above, turn), plus(rotated(above, place), origin)


@inline
def seen_from(above: Quat, origin: Vector, turn: Quat, place: Vector) -> tuple[Quat, Vector]:
    """The inverse of `hung_from`."""
    undo = undone(above)
    return product(undo, turn), rotated(undo, minus(place, origin))


@inline
def between(a: Vector, b: Vector) -> Quat:
    """The shortest turn from one direction to another that is not its opposite."""
    axis = cross(a, b)
    return unit((axis[0], axis[1], axis[2], math.sqrt(dot(a, a) * dot(b, b)) + dot(a, b) + 1e-12))
