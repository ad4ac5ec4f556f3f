"""Walking and running: the body above the feet that cover a course."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb_datasets import body
from motiondb_datasets.course import Course
from motiondb_datasets.curves import Keys, blurred
from motiondb_datasets.performance import (
    ELBOW,
    PITCH,
    RAISE,
    ROLL,
    SWING,
    TWIST,
    YAW,
    Movement,
    Posture,
)

STRAIGHT = ((0.0, 0.0),)

# The share of the balancing lean that the chest takes, and the hips' and head's shares of that.
TRUNK_LEAN, HIP_LEAN, HEAD_LEAN = 0.8, 0.55, 0.35
# The chest tips against the pelvis's list, and the head turns a little with the chest.
CHEST_LIST, HEAD_TWIST = 0.3, 0.15
# Seconds of smoothing: the body's weight moves slowly, and its parts more quickly.
SWAY_SECONDS, PART_SECONDS = 0.16, 0.06
# Seconds by which the forearm trails the upper arm.
FOREARM_LAG = 0.04
# The head and chest turn this many seconds before the pelvis.
HEAD_LEAD, CHEST_LEAD = 0.22, 0.07
# The trunk's nod in radians for each metre that the pelvis bobs down.
NOD = 0.5


def locomotion(
    seconds: float, speeds: Keys, turn_rates: Keys = STRAIGHT, *, phase: float = 0.0
) -> Movement:
    """Follow keys of m/s and rad/s, from this share of a cycle after a left landing.

    The speed may be 0 at the start and at the end, but not between.
    """
    posture = Posture(seconds)
    course = Course(posture.times, speeds, turn_rates, phase)
    feet = [course.foot(sign) for sign in body.SIGNS]
    left, right = (foot.at(posture.times) for foot in feet)
    # The rest is driven by the feet, so it keeps time with them and dies away at a standstill.
    load = left.grounded.astype(float) - right.grounded
    stride = np.sum((left.ankle - right.ankle)[:, ::2] * course.ahead, axis=1)
    _carry_trunk(posture, course, load, stride)
    _swing_arms(posture, course, stride)
    return Movement(posture, feet)


def _carry_trunk(posture: Posture, course: Course, load: Floats, stride: Floats) -> None:
    """`load` is 1 on the left foot alone and -1 on the right. `stride` is the left foot's lead."""
    style = course.style
    bob = style["bob"] * np.cos(4 * np.pi * (course.phase - style["bob_peak"]))
    sway = style["sway"] * blurred(load, SWAY_SECONDS)
    # A leaning body is a shorter one.
    sag = posture.pelvis[:, 1] * (1 - np.cos(TRUNK_LEAN * course.lean[:, 0]))
    posture.heading += course.heading
    posture.pelvis[:, ::2] += course.place + sway[:, None] * course.left
    posture.pelvis[:, 1] += bob - style["crouch"] - sag

    pitch = style["lean"] + TRUNK_LEAN * course.lean[:, 1]
    roll = -TRUNK_LEAN * course.lean[:, 0]
    # The free side of the pelvis drops as the other foot takes the weight.
    tilt = style["list"] * blurred(load, PART_SECONDS)
    twist = blurred(stride, PART_SECONDS)
    posture.hips[:, PITCH] += HIP_LEAN * pitch
    posture.hips[:, YAW] -= style["hip_yaw"] * twist
    posture.hips[:, ROLL] += HIP_LEAN * roll + tilt
    posture.chest[:, PITCH] += pitch - NOD * bob
    posture.chest[:, YAW] += style["chest_yaw"] * twist + _lead(course, CHEST_LEAD)
    posture.chest[:, ROLL] += roll - CHEST_LIST * tilt
    posture.head[:, PITCH] += HEAD_LEAN * pitch
    posture.head[:, YAW] += HEAD_TWIST * style["chest_yaw"] * twist + _lead(course, HEAD_LEAD)
    posture.head[:, ROLL] += HEAD_LEAN * roll


def _swing_arms(posture: Posture, course: Course, stride: Floats) -> None:
    style = course.style
    upper = blurred(stride, PART_SECONDS)
    lower = blurred(stride, PART_SECONDS, delay=FOREARM_LAG)
    for arm, sign in zip(posture.arms.swapaxes(0, 1), body.SIGNS, strict=True):
        arm[:, SWING] += style["arm_ahead"] - sign * style["arm_swing"] * upper
        arm[:, RAISE] += style["arm_raise"]
        arm[:, TWIST] += style["arm_twist"] * (1 - sign * upper)
        arm[:, ELBOW] += style["elbow"] - sign * style["elbow_swing"] * lower


def _lead(course: Course, seconds: float) -> Floats:
    return blurred(course.heading, PART_SECONDS, delay=-seconds) - course.heading
