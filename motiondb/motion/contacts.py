"""The floor, and when each foot rests on it."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import SIDES, Skeleton

CONTACT_ROLES = ("left_ankle", "left_toe", "right_ankle", "right_toe")

# For an adult, in metres and seconds. Each pair runs from surely resting to surely not.
RESTING_SPEED = (0.2, 0.55)
RESTING_HEIGHT = (0.04, 0.09)
TOE_STRICTNESS = 1.6  # a toe is slow for a moment while the heel lands, but still up
SPEED_ALLOWANCE = 0.12  # of the body's speed, as a runner's planted foot moves more in capture
TOE_HEIGHT, ANKLE_HEIGHT = 0.03, 0.08  # above the floor, when standing
_BLUR_SECONDS = 0.015
_NEARBY_SECONDS = 0.6  # to each side: longer than any flight


def foot_joints(skeleton: Skeleton) -> list[int]:
    """The joints of CONTACT_ROLES, with an ankle in place of a missing toe. None without legs."""
    if not skeleton.having("left_ankle", "right_ankle"):
        return []
    roles = skeleton.roles
    return [
        roles.get(f"{side}_{part}", roles[f"{side}_ankle"])
        for side in SIDES
        for part in ("ankle", "toe")
    ]


def find_floor(motion: Motion) -> float:
    """The floor's height, from where the feet are when they are low and slow. 0 without feet."""
    feet = foot_joints(motion.skeleton)
    if not feet:
        return 0.0
    size = body_size(motion.skeleton, motion)
    toes = motion.world_positions[:, feet[1::2]]
    heights, speeds = toes[..., 1].ravel(), _speeds(toes, motion.fps).ravel()
    slow = heights[speeds <= max(RESTING_SPEED[0] * size, float(np.percentile(speeds, 10)))]
    low = slow[slow <= np.percentile(slow, 5) + RESTING_HEIGHT[0] * size]
    return float(np.median(low)) - size * (ANKLE_HEIGHT if feet[0] == feet[1] else TOE_HEIGHT)


def find_contacts(motion: Motion) -> Floats:
    """How surely each of CONTACT_ROLES rests on the floor, from 0 to 1, (frames, 4)."""
    skeleton = motion.skeleton
    feet = foot_joints(skeleton)
    if not feet:
        return np.zeros((len(motion), len(CONTACT_ROLES)))
    size = body_size(skeleton, motion)
    places = motion.world_positions[:, feet] / size
    pelvis = motion.world_positions[:, skeleton.pelvis, ::2] / size
    pace = rot.length(signals.rate(signals.smooth(pelvis, 0.1 * motion.fps), motion.fps))
    speeds = _speeds(places, motion.fps) / (1 + SPEED_ALLOWANCE / RESTING_SPEED[1] * pace)[:, None]
    standing = [ANKLE_HEIGHT if joint in feet[::2] else TOE_HEIGHT for joint in feet]
    heights = places[..., 1] - standing
    # Captured floors tilt and drift by centimetres, so measure from the lowest foot nearby.
    heights -= signals.lower_envelope(heights.min(axis=1), round(_NEARBY_SECONDS * motion.fps))[
        :, None
    ]
    heights[:, 1::2] *= TOE_STRICTNESS if feet[0] != feet[1] else 1
    return _below(speeds, *RESTING_SPEED) * _below(heights, *RESTING_HEIGHT)


def _speeds(places: Floats, fps: float) -> Floats:
    return rot.length(signals.rate(signals.smooth(places, _BLUR_SECONDS * fps), fps))


def _below(values: Floats, surely: float, surely_not: float) -> Floats:
    return signals.ease((surely_not - values) / (surely_not - surely))
