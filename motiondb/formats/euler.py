"""Kernels between Euler angles in degrees and quaternions.

An order is three different axes (0 to 2), the outermost turn first, as BVH lists them.
"""

from __future__ import annotations

import math

import numpy as np

from motiondb.kernels import Floats, Ints, inline, kernel
from motiondb.motion.quat import Quat, Vector

_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(9)))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in reversed(range(9)))
_ARCTAN = tuple((-1) ** k / (2 * k + 1) for k in reversed(range(14)))
_TAN_EIGHTH = math.tan(math.pi / 8)
_STILL_DEGREES = 1e-5  # a third angle that can rest does, so that two channels hold what they held
_LOCKED = 1e-7  # nearer to gimbal lock than this, only the sum of two angles means anything


@inline
def _polynomial(terms: tuple[float, ...], x: float) -> float:
    """The highest power first. Odd and even terms are two sums, so neither waits for the other."""
    odd = even = 0.0
    for term in terms:
        odd, even = even, odd * (x * x) + term
    return odd * x + even


@inline
def half_sines(degrees: Floats, sines: Floats, cosines: Floats) -> None:
    """Of half of each angle. Series vectorise, where calls to the C library do not."""
    for index in range(len(degrees)):
        x = (degrees[index] - 360 * np.rint(degrees[index] * (1 / 360))) * (math.pi / 360)
        sines[index] = x * _polynomial(_SINE, x * x)
        cosines[index] = _polynomial(_COSINE, x * x)


@inline
def from_half_sines(sines: Vector, cosines: Vector, hand: float) -> Quat:
    """Three turns as one: the parts along their own axes, in their order, and then w.

    `hand` is 1 where the axes run as in XYZ, YZX and ZXY, and else -1.
    """
    (s1, s2, s3), (c1, c2, c3) = sines, cosines
    cc, sc, cs, ss = c1 * c2, s1 * c2, c1 * s2, hand * s1 * s2
    return (
        sc * c3 + cs * (hand * s3),
        cs * c3 - sc * (hand * s3),
        cc * s3 + ss * c3,
        cc * c3 - ss * s3,
    )


@inline
def _arctan_degrees(y: float, x: float) -> float:
    low, high = min(abs(x), abs(y)), max(abs(x), abs(y))
    steep = low > _TAN_EIGHTH * high
    ratio = (low - high if steep else low) / ((low + high if steep else high) + 1e-300)
    angle = ratio * _polynomial(_ARCTAN, ratio * ratio) * (180 / math.pi) + (45 if steep else 0)
    angle = 90 - angle if abs(y) > abs(x) else angle
    angle = 180 - angle if x < 0 else angle
    return -angle if y < 0 else angle


@inline
def _wrapped(degrees: float) -> float:
    return degrees - 360 * np.rint(degrees * (1 / 360))


@kernel
def continuous_angles(rotations: Floats, orders: Ints, last: Floats, out: Floats) -> None:
    """Fill `out` (frames, joints, 3) with the angles nearest to the frame before.

    `last` (joints, 3) is the frame before the first, and is left as the last.
    """
    joints = len(orders)
    pairs, halves = np.empty((6, joints)), np.empty((3, joints))
    hands = np.where((orders[:, 1] - orders[:, 0]) % 3 == 1, 1.0, -1.0)
    for frame in range(len(rotations)):
        # The outer angles' half sum and half difference are each the argument of one pair.
        for joint in range(joints):
            q = rotations[frame, joint]
            first, second = q[np.uint64(orders[joint, 0])], q[np.uint64(orders[joint, 1])]
            third = q[np.uint64(orders[joint, 2])] * hands[joint]
            pairs[0, joint], pairs[1, joint] = first + third, q[3] + second
            pairs[2, joint], pairs[3, joint] = first - third, q[3] - second
        for joint in range(joints):
            pairs[4, joint] = math.sqrt(pairs[0, joint] ** 2 + pairs[1, joint] ** 2)
            pairs[5, joint] = math.sqrt(pairs[2, joint] ** 2 + pairs[3, joint] ** 2)
        for pair in range(3):
            ys, xs, angles = pairs[2 * pair], pairs[2 * pair + 1], halves[pair]
            for joint in range(joints):
                angles[joint] = _arctan_degrees(ys[joint], xs[joint])
        for joint in range(joints):
            total, apart, hand = halves[0, joint], halves[1, joint], hands[joint]
            if pairs[5, joint] < _LOCKED:
                apart = (last[joint, 0] - hand * last[joint, 2]) / 2
            elif pairs[4, joint] < _LOCKED:
                total = (last[joint, 0] + hand * last[joint, 2]) / 2
            middle = 2 * halves[2, joint] - 90
            a = _wrapped(total + apart - last[joint, 0])
            b = _wrapped(middle - last[joint, 1])
            c = _wrapped(hand * (total - apart) - last[joint, 2])
            if abs(a) + abs(c) > 90:  # the same rotation has a second set of angles
                other_a, other_c = _wrapped(a + 180), _wrapped(c + 180)
                other_b = _wrapped(180 - middle - last[joint, 1])
                nearer = abs(other_a) + abs(other_b) + abs(other_c) < abs(a) + abs(b) + abs(c)
                if abs(other_c) < _STILL_DEGREES or (nearer and abs(c) >= _STILL_DEGREES):
                    a, b, c = other_a, other_b, other_c
            last[joint, 0] += a
            last[joint, 1] += b
            last[joint, 2] += c
            for axis in range(3):
                out[frame, joint, axis] = last[joint, axis]
