"""Two-bone inverse kinematics about a limb's own hinge."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from motiondb.kernels import Floats, Ints, dense
from motiondb.motion import hinging, signals
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion

STRAIGHTEST = np.radians(4)  # a limb is not stretched past this bend, where it would snap
BEND_SECONDS = 0.035  # a nearly straight joint flicks for a small change of span, so blur that
_SEEN_BEND = 0.05  # radians; a limb that never bends further does not show its hinge


def find_hinge(motion: Motion, limb: Sequence[int], least: float = _SEEN_BEND) -> Floats | None:
    """The axis that the middle joint bends about, in the top joint's frame."""
    turns, places = motion.transforms_of([limb[0], limb[1], limb[2]])
    return _hinge(turns, places, np.arange(3), least)


def _hinge(turns: Floats, places: Floats, columns: Ints, least: float) -> Floats | None:
    total = np.zeros(3)
    return (
        None if hinging.sum_axes(turns, places, columns, total) < least else rot.normalized(total)
    )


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
        self._turns, places = motion.transforms_of(known)
        columns = [[*map(known.index, own)] for own in (above, self.joints)]
        self._joints = np.array([*columns, self.joints], np.int64)
        self.top, middle, self.end = places.swapaxes(0, 1)[columns[1]]
        self.upper, self.lower = middle - self.top, self.end - middle
        if (hinge := _hinge(self._turns, places, self._joints[1], _SEEN_BEND)) is None:
            self.hinge = self._across()
        else:
            self.hinge = rot.rotate(self._turns[:, columns[1][0]], hinge)
        # The squared span is `self._level + self._swing * cos(bend)`, also if the hinge is askew.
        measures = np.empty((4, len(motion)))
        hinging.measure(dense(self.upper), dense(self.lower), dense(self.hinge), measures)
        self.span, self.bend, self._level, self._swing = measures

    def _across(self) -> Floats:
        """For a limb that stays straight: the line to the body's left, square to the limb."""
        hips = self.motion.skeleton.having("left_hip", "right_hip")
        places = self.motion.places_of(hips)
        left = places[:, 0] - places[:, 1] if hips else np.array([1.0, 0, 0])
        return rot.normalized(rot.cross(rot.cross(self.upper, left), self.upper))

    @cached_property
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
        bones = dense(self.upper), dense(self.lower), dense(self.hinge)
        aims = dense(goal), dense(bending), dense(twist)
        hinging.turn(self._turns, *bones, *aims, active, self._joints, rotations)
