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
TWIST_SHARES = (0.3, 0.7)  # at the elbow and the wrist: more at a bent elbow pinches a sleeve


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
        near, far = (rot.about([1, 0, 0], -share * palm_up) for share in TWIST_SHARES)
        bent = rot.multiply(far, rot.about([0, 0, 1], back), rot.yaw(-thumbward))
        self._turns += [(side, "ForeArm", near), (side, "Hand", bent)]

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
    return {make.__name__: make().motion() for make in (wave, nod, shake_head, shrug, bow, explain)}


def wave() -> Gesture:
    """The right hand, beside the head with its palm forward."""
    own = Gesture(2.2)
    raised, bent = own.held(0.05, 0.65, 1.5, 2.15), own.held(0.0, 0.52, 1.6, 2.18)
    swings = np.sin(2 * np.pi * 2.3 * (own.times - 0.55)) * own.held(0.4, 0.7, 1.45, 1.75)
    move_arms(own, raised, (48, 28, -44, 0), RIGHT)
    move_arms(own, bent, (0, 0, 0, 95), RIGHT)
    move_arms(own, swings, (0, 2, 12, 3), RIGHT)
    own.hand(RIGHT, raised, (-40, 16, 0))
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
    bend(own, YAW, keyed(own.times, keys), hips=0, chest=1.5, head=20)
    bend(own, PITCH, own.held(0, 0.4, 1.1, 1.65), hips=0, chest=0.5, head=4)
    return own


def shrug() -> Gesture:
    """The forearms open with their palms up, and the shoulders rise and drop within that."""
    own = Gesture(1.9)
    opened, raised = own.held(0.0, 0.6, 1.05, 1.85), own.held(0.15, 0.6, 0.95, 1.45)
    move_arms(own, opened, (2, 1, -40, 80))
    for side in (LEFT, RIGHT):
        own.hand(side, blurred(opened, 0.01, delay=0.03), (75, 25, 0))
        own.shoulder(side, raised, 17)
    bend(own, ROLL, own.held(0.1, 0.65, 1.05, 1.8), hips=0, chest=1, head=8)
    bend(own, PITCH, raised, hips=0, chest=-1.5, head=-2)
    return own


def bow() -> Gesture:
    """From the waist, with the hands sliding down the thighs. The head leads, and rises last."""
    own = Gesture(2.5)
    down = own.held(0.1, 0.95, 1.3, 2.3)
    bend(own, PITCH, down, hips=12, chest=36, head=36)
    bend(own, PITCH, own.held(0.0, 0.75, 1.5, 2.45), hips=0, chest=0, head=14)
    own.pelvis[:, 2] -= 0.06 * down  # which keeps the weight over the feet
    move_arms(own, down, (17, -1, 14, 8))
    return own


def explain() -> Gesture:
    """Both hands open before the waist. The right one beats twice, and then both spread."""
    own = Gesture(3.4)
    beats = keyed(own.times, [(0.4, 0), (0.75, 1), (0.98, -0.5), (1.3, 0.8), (1.52, -0.5), (2, 0)])
    spread = own.held(1.7, 2.25, 2.5, 3.2)
    for side, lifted, elbow, beating in (
        (RIGHT, own.held(0.0, 0.65, 2.55, 3.3), 76, 1.0),
        (LEFT, own.held(0.15, 0.9, 2.5, 3.35), 62, 0.3),
    ):
        move_arms(own, lifted, (10, 4, -4, elbow), side)
        move_arms(own, beating * beats, (4, 0, 0, 13), side)
        move_arms(own, spread, (2, 2, -22, 0), side)
        own.hand(side, lifted, (30, 14, 0))
        own.hand(side, beating * blurred(beats, 0.01, delay=0.06), (0, 0, 12))
        own.hand(side, spread, (35, 8, 0))
    bend(own, PITCH, blurred(beats, 0.03), hips=0, chest=-0.6, head=-3)
    bend(own, YAW, own.held(0.0, 0.8, 1.6, 2.4), hips=0, chest=4, head=1)
    bend(own, ROLL, spread, hips=0, chest=0, head=-4)
    return own
