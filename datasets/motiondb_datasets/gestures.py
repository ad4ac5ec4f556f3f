"""Gestures of the generated character. Each begins and ends in the idle stance."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb_datasets import body
from motiondb_datasets.curves import blurred, keyed, through
from motiondb_datasets.exercises import bend, move_arms, standing
from motiondb_datasets.performance import PITCH, ROLL, YAW, Posture

LEFT, RIGHT = range(2)
DETAIL = 0.0  # no noise, as the idle that a gesture is laid over has its own


class Gesture(Posture):
    """A posture that also moves the joints which the exercises leave alone."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self._turns: list[tuple[int, str, Floats]] = []

    def held(self, start: float, there: float, leaving: float, stop: float) -> Floats:
        return keyed(self.times, [(start, 0), (there, 1), (leaving, 1), (stop, 0)])

    def hand(self, side: int, amount: Floats, degrees: Sequence[float]) -> None:
        """Add degrees by which the palm turns up, and the hand bends back and to its thumb."""
        palm_up, back, thumbward = np.outer(np.radians(degrees), amount)
        # With no twist bone, the two ends of the forearm share the turn.
        half = rot.about([1, 0, 0], -palm_up / 2)
        bent = rot.multiply(half, rot.about([0, 0, 1], back), rot.yaw(-thumbward))
        self._turns += [(side, "ForeArm", half), (side, "Hand", bent)]

    def shoulder(self, side: int, amount: Floats, degrees: float) -> None:
        self._turns.append((side, "Shoulder", rot.about([0, 0, 1], np.radians(degrees) * amount)))

    def motion(self) -> Motion:
        motion = standing(self).clip((), detail=DETAIL).motion
        rotations, times = motion.rotations.copy(), np.arange(len(motion)) / motion.fps
        for side, name, planned in self._turns:
            sign, joint = body.SIGNS[side], motion.skeleton.joint(body.SIDES[side] + name)
            turn = rot.normalized(through(self.times, planned)(times)) * [1, sign, sign, 1]
            rotations[:, joint] = rot.multiply(rotations[:, joint], turn)
            if name == "Shoulder":  # the arm goes on hanging as it did
                rotations[:, joint + 1] = rot.multiply(rot.inverse(turn), rotations[:, joint + 1])
        return replace(motion, rotations=rotations)


def demo_gestures() -> dict[str, Motion]:
    """Standing clips on the skeleton of `demo_clips`, at 60 frames/s, by name."""
    return {make.__name__: make().motion() for make in (wave, nod, shake_head)}


def wave() -> Gesture:
    """The right hand, beside the head with its palm forward."""
    own = Gesture(2.2)
    raised, bent = own.held(0.05, 0.65, 1.5, 2.15), own.held(0.0, 0.52, 1.6, 2.18)
    swings = np.sin(2 * np.pi * 2.3 * (own.times - 0.55)) * own.held(0.4, 0.7, 1.45, 1.75)
    move_arms(own, raised, (38, 30, -52, 0), RIGHT)
    move_arms(own, bent, (0, 0, 0, 104), RIGHT)
    move_arms(own, swings, (0, 2, 12, 3), RIGHT)
    own.hand(RIGHT, raised, (-55, 20, 0))
    own.hand(RIGHT, blurred(swings, 0.01, delay=0.05), (0, 0, 14))
    bend(own, ROLL, raised, hips=0, chest=-2, head=3)
    return own


def nod() -> Gesture:
    own = Gesture(1.4)
    keys = [(0, 0), (0.16, -0.15), (0.42, 1), (0.66, 0.05), (0.9, 0.65), (1.35, 0)]
    bend(own, PITCH, keyed(own.times, keys), hips=0, chest=1.2, head=15)
    return own


def shake_head() -> Gesture:
    own = Gesture(1.7)
    keys = [(0, 0), (0.27, 0.8), (0.58, -1), (0.89, 0.85), (1.2, -0.5), (1.65, 0)]
    bend(own, YAW, keyed(own.times, keys), hips=0, chest=1.5, head=17)
    bend(own, PITCH, own.held(0, 0.4, 1.1, 1.65), hips=0, chest=0.5, head=4)
    return own
