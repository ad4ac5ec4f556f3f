"""The kernels of `ik`, over the frames of one limb."""

from __future__ import annotations

import math

from motiondb.kernels import Bools, Floats, Ints, inline, lean_kernel
from motiondb.motion.quat import (
    Quat,
    Vector,
    bone,
    cross,
    dot,
    product,
    quat_at,
    rotated,
    vector_at,
)


@inline
def _about(axis: Vector, angle: float) -> Quat:
    sine = math.sin(angle / 2)
    return axis[0] * sine, axis[1] * sine, axis[2] * sine, math.cos(angle / 2)


@inline
def _between(a: Vector, b: Vector) -> Quat:
    """The shortest turn. Where there is none, as from a limb of no span, it does not turn."""
    x, y, z = axis = cross(a, b)
    along, crossed = dot(a, b), dot(axis, axis)
    w = along + math.sqrt(along * along + crossed)
    size = math.sqrt(w * w + crossed)
    return (x / size, y / size, z / size, w / size) if size else (0.0, 0.0, 0.0, 1.0)


@lean_kernel
def sum_axes(turns: Floats, places: Floats, columns: Ints, total: Floats) -> float:
    """Adds up the bend's axes, by weight, in the top joint's frame. Gives the greatest sine."""
    most = 0.0
    for frame in range(len(turns)):
        pose = places[frame]
        upper, lower = bone(pose, columns[0], columns[1]), bone(pose, columns[1], columns[2])
        lengths = max(dot(upper, upper) * dot(lower, lower), 1e-300)
        x, y, z, w = quat_at(turns[frame], columns[0])
        axis = rotated((-x, -y, -z, w), cross(upper, lower))
        size = math.sqrt(dot(axis, axis))
        most = max(most, size / math.sqrt(lengths))
        total[0] += axis[0] * size / lengths
        total[1] += axis[1] * size / lengths
        total[2] += axis[2] * size / lengths
    return most


@lean_kernel
def measure(upper: Floats, lower: Floats, hinge: Floats, out: Floats) -> None:
    """`out` (4, frames) is the span, the bend, and the level and the swing of the squared span."""
    for frame in range(len(upper)):
        a, b, axis = vector_at(upper, frame), vector_at(lower, frame), vector_at(hinge, frame)
        along, squares = dot(a, axis) * dot(b, axis), dot(a, a) + dot(b, b)
        sine, cosine = dot(cross(a, b), axis), dot(a, b) - along
        out[0, frame] = math.sqrt(max(squares + 2 * dot(a, b), 0.0))
        out[1, frame], out[2, frame] = math.atan2(sine, cosine), squares + 2 * along
        out[3, frame] = max(2 * math.sqrt(sine * sine + cosine * cosine), 1e-12)


@lean_kernel
def turn(
    turns: Floats,
    upper: Floats,
    lower: Floats,
    hinge: Floats,
    goal: Floats,
    bending: Floats,
    twist: Floats,
    active: Bools,
    joints: Ints,
    rotations: Floats,
) -> None:
    """`joints` are the columns of `turns` for the parents and the three, and then their numbers."""
    for frame in range(len(turns)):
        if not active[frame]:
            continue
        bend = _about(vector_at(hinge, frame), bending[frame])
        # The knee turns with the foot, so that the twist falls to the hip and not the ankle.
        turning = _about((0.0, 1.0, 0.0), twist[frame])
        a, b = vector_at(upper, frame), rotated(bend, vector_at(lower, frame))
        reached = rotated(turning, (a[0] + b[0], a[1] + b[1], a[2] + b[2]))
        swing = product(_between(reached, vector_at(goal, frame)), turning)
        changes = (0.0, 0.0, 0.0, 1.0), swing, product(swing, bend), turning
        for index in range(3):
            x, y, z, w = product(changes[index], quat_at(turns[frame], joints[0, index]))
            own = product(changes[index + 1], quat_at(turns[frame], joints[1, index]))
            out = rotations[frame, joints[2, index]]
            out[0], out[1], out[2], out[3] = product((-x, -y, -z, w), own)
