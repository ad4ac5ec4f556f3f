"""Two-bone inverse kinematics about a limb's own hinge."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from motiondb.kernels import Bools, Floats, Ints, dense, inline, lean_kernel
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.motion import Motion
from motiondb.motion.quat import Quat, Vector, product, quat_at, rotated, vector_at

STRAIGHTEST = np.radians(4)  # a limb is not stretched past this bend, where it would snap
BEND_SECONDS = 0.035  # a nearly straight joint flicks for a small change of span, so blur that
_SEEN_BEND = 0.05  # radians; a limb that never bends further does not show its hinge


def find_hinge(motion: Motion, limb: Sequence[int], least: float = _SEEN_BEND) -> Floats | None:
    """The axis that the middle joint bends about, in the top joint's frame."""
    turns, places = motion.transforms_of(limb)
    top, middle, end = places.swapaxes(0, 1)
    return _hinge(turns[:, 0], middle - top, end - middle, least)


def _hinge(turns: Floats, upper: Floats, lower: Floats, least: float) -> Floats | None:
    axes = rot.rotate(rot.inverse(turns), rot.cross(rot.normalized(upper), rot.normalized(lower)))
    bends = rot.length(axes)
    if bends.max() < least:
        return None
    return rot.normalized(np.einsum("f,fx->x", bends, axes))


def _held_to(values: Floats, room: Floats) -> Floats:
    """`values`, easing off as they near `room` from below. Negative ones are left alone."""
    share = np.maximum(values, 0) / np.maximum(room, 1e-12)
    return values / np.sqrt(np.sqrt(1 + np.square(share * share)))


class Limb:
    """A limb over all the frames of a motion, and the ways in which it can reach."""

    def __init__(self, motion: Motion, joints: Sequence[int]) -> None:
        self.motion, self.joints = motion, list(joints)
        # A twist bone may lie between two of the joints.
        above = motion.skeleton.parents[self.joints].tolist()
        known = sorted({*above, *self.joints})
        turns, places = motion.transforms_of(known)
        self._turns, self._columns = turns, [*map(known.index, (*above, *self.joints))]
        top = turns[:, self._columns[3]]
        self.top, middle, self.end = (places[:, known.index(joint)].copy() for joint in joints)
        self.upper, self.lower = middle - self.top, self.end - middle
        self.span = rot.length(self.end - self.top)
        if (hinge := _hinge(top, self.upper, self.lower, _SEEN_BEND)) is None:
            self.hinge = self._across()
        else:
            self.hinge = rot.rotate(top, hinge)
        # The squared span is `self._level + self._swing * cos(bend)`, also if the hinge is askew.
        along = rot.dot(self.upper, self.hinge) * rot.dot(self.lower, self.hinge)
        cosine = rot.dot(self.upper, self.lower) - along
        sine = rot.dot(rot.cross(self.upper, self.lower), self.hinge)
        self.bend = np.arctan2(sine, cosine)
        self._swing = np.maximum(2 * np.hypot(sine, cosine), 1e-12)
        self._level = rot.dot(self.upper, self.upper) + rot.dot(self.lower, self.lower) + 2 * along

    def _across(self) -> Floats:
        """For a limb that stays straight: the line to the body's left, square to the limb."""
        hips = self.motion.skeleton.having("left_hip", "right_hip")
        places = self.motion.places_of(hips)
        left = places[:, 0] - places[:, 1] if hips else np.array([1.0, 0, 0])
        return rot.normalized(rot.cross(rot.cross(self.upper, left), self.upper))

    @property
    def longest(self) -> Floats:
        """The span that the limb may be stretched to."""
        return np.maximum(np.sqrt(self._level + self._swing * np.cos(STRAIGHTEST)), self.span)

    def reach(self, offset: Floats, twist: Floats, rotations: Floats) -> None:
        """Move the end by `offset` (frames, 3) and turn it by `twist` about the up axis.

        The three joints' local rotations are written into `rotations`. The stretch eases off
        before the limb is straight. A frame with no offset or twist is not touched.
        """
        if rotations.shape != self.motion.rotations.shape or np.shape(twist) != self.span.shape:
            raise ValueError(f"{rotations.shape} or {np.shape(twist)} does not fit {self.motion}")
        offset = np.broadcast_to(offset, self.end.shape)
        goal = self.end + offset - self.top
        span = self.span + _held_to(rot.length(goal) - self.span, self.longest - self.span)
        bend = np.arccos(np.clip((span**2 - self._level) / self._swing, -1, 1))
        change = signals.smooth(bend - np.abs(self.bend), BEND_SECONDS * self.motion.fps)
        bending = -_held_to(-change, np.abs(self.bend) - STRAIGHTEST / 2)
        active = (rot.dot(offset, offset) != 0) | (twist != 0)
        parts = self._turns, self.upper, self.lower, self.hinge, goal, bending, twist
        joints = np.array([self._columns[:3], self._columns[3:], self.joints])
        _turn(*map(dense, parts), active, joints, rotations)


@inline
def _about(axis: Vector, angle: float) -> Quat:
    sine = math.sin(angle / 2)
    return axis[0] * sine, axis[1] * sine, axis[2] * sine, math.cos(angle / 2)


@inline
def _between(a: Vector, b: Vector) -> Quat:
    """The shortest turn. Where there is none, as from a limb of no span, it does not turn."""
    x, y, z = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
    dot, crossed = a[0] * b[0] + a[1] * b[1] + a[2] * b[2], x * x + y * y + z * z
    w = dot + math.sqrt(dot * dot + crossed)
    size = math.sqrt(w * w + crossed)
    return (x / size, y / size, z / size, w / size) if size else (0.0, 0.0, 0.0, 1.0)


@lean_kernel
def _turn(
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
