"""Legs that reach from the pelvis to the feet, and the pelvis height that lets them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import maximum_filter1d

from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb_datasets import body
from motiondb_datasets.curves import PLAN_RATE, blurred
from motiondb_datasets.feet import FootPoses

X, Y, Z = np.eye(3)

# Any straighter, and a millimetre at the hip snaps the knee through several degrees.
STRAIGHTEST_KNEE = np.radians(8)
# How far a knee points along its foot, and not along the body.
KNEE_FOLLOWS_FOOT = 0.7
# The time over which a dip of the pelvis spreads. Longer is smoother, but bends the knees more.
DIP_SECONDS = 0.04
# The share of a dip that is taken as a slow crouch, and how long that lasts.
CROUCH_SHARE, CROUCH_SECONDS = 0.9, 0.5

_REACH_WEIGHT = 300.0
_MOST_PASSES = 60


def hip_position(pelvis: Floats, turn: Floats, sign: float) -> Floats:
    return pelvis + rot.rotate(turn, np.multiply(body.HIP, [sign, 1, 1]))


def dip(pelvis: Floats, turn: Floats, ankles: Sequence[Floats]) -> Floats:
    """A small, smooth lowering of the pelvis, at PLAN_RATE, that keeps both ankles in reach."""
    needed = np.full(len(pelvis), -np.inf)
    for sign, ankle in zip(body.SIGNS, ankles, strict=True):
        x, y, z = (hip_position(pelvis, turn, sign) - ankle).T
        tallest = np.sqrt(body.leg_length(STRAIGHTEST_KNEE) ** 2 - x**2 - z**2)
        needed = np.maximum(needed, y - tallest)
    # A person sinks for the whole of a hard turn or stop, and not just for each long step.
    deepest = maximum_filter1d(np.maximum(needed, 0), round(CROUCH_SECONDS * PLAN_RATE))
    crouch = CROUCH_SHARE * blurred(deepest, CROUCH_SECONDS / 3)
    return crouch + _cover(needed - crouch)


def _cover(needed: Floats) -> Floats:
    """Least squares on a signal and its acceleration, pulled hard to `needed` where it is less."""
    stiffness = (DIP_SECONDS * PLAN_RATE) ** 4
    bands = np.outer([1 + 6 * stiffness, -4 * stiffness, stiffness], np.ones(len(needed)))
    short = needed > 0
    for _ in range(_MOST_PASSES):
        weights = _REACH_WEIGHT * short
        lowering = solveh_banded(bands + np.outer(X, weights), weights * needed, lower=True)
        if np.array_equal(short, short := lowering < needed):
            break
    return lowering


def leg_rotations(hip: Floats, turn: Floats, heading: Floats, foot: FootPoses) -> list[Floats]:
    """Local rotations of hip, knee, ankle and toe, below a pelvis with world rotation `turn`."""
    facing = rot.yaw(heading + KNEE_FOLLOWS_FOOT * (foot.yaw - heading))
    reach = rot.rotate(rot.inverse(facing), foot.ankle - hip)
    span = rot.length(reach)
    bend = np.arccos((span**2 - body.THIGH**2 - body.SHIN**2) / (2 * body.THIGH * body.SHIN))
    thigh = rot.multiply(
        facing,
        rot.about(X, np.arctan2(-reach[:, 2], -reach[:, 1])),
        rot.about(Z, np.arcsin(reach[:, 0] / span)),
        rot.about(X, -np.arcsin(body.SHIN * np.sin(bend) / span)),
    )
    knee = rot.about(X, bend)
    shin = rot.multiply(thigh, knee)
    ankle = rot.multiply(rot.inverse(shin), rot.yaw(foot.yaw), rot.about(X, foot.pitch))
    return [rot.multiply(rot.inverse(turn), thigh), knee, ankle, rot.about(X, foot.toe_bend)]
