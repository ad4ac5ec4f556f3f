"""Two-bone inverse kinematics about a limb's own hinge."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.motion import Motion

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
        self._parents, self._turns = (
            [turns[:, known.index(joint)] for joint in own] for own in (above, self.joints)
        )
        self.top, middle, self.end = (places[:, known.index(joint)].copy() for joint in joints)
        self.upper, self.lower = middle - self.top, self.end - middle
        self.span = rot.length(self.end - self.top)
        if (hinge := _hinge(self._turns[0], self.upper, self.lower, _SEEN_BEND)) is None:
            self.hinge = self._across()
        else:
            self.hinge = rot.rotate(self._turns[0], hinge)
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
        goal = self.end + offset - self.top
        span = self.span + _held_to(rot.length(goal) - self.span, self.longest - self.span)
        bend = np.arccos(np.clip((span**2 - self._level) / self._swing, -1, 1))
        change = signals.smooth(bend - np.abs(self.bend), BEND_SECONDS * self.motion.fps)
        bending = rot.about(self.hinge, -_held_to(-change, np.abs(self.bend) - STRAIGHTEST / 2))
        # The knee turns with the foot, so that the twist falls to the hip and not the ankle.
        turning = rot.yaw(twist)
        reached = rot.rotate(turning, self.upper + rot.rotate(bending, self.lower))
        swing = rot.multiply(rot.between(reached, goal), turning)
        changes = [swing, rot.multiply(swing, bending), turning]

        active = ((rot.dot(offset, offset) != 0) | (twist != 0))[:, None]
        for index, (joint, parent) in enumerate(zip(self.joints, self._parents, strict=True)):
            parent = rot.multiply(changes[index - 1], parent) if index else parent
            local = rot.multiply(rot.inverse(parent), changes[index], self._turns[index])
            np.copyto(rotations[:, joint], local, where=active)
