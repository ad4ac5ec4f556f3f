"""The floor, when each foot rests, and when the body rests on something else."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from motiondb.kernels import Bools, Floats, inline, lean_kernel
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import LEG, SIDES, Skeleton, lineage

# For an adult, in metres and seconds. Each pair runs from surely resting to surely not.
RESTING_SPEED = (0.2, 0.55)
RESTING_HEIGHT = (0.04, 0.09)
TOE_STRICTNESS = 1.6  # a toe is slow for a moment while the heel lands, but still up
SPEED_ALLOWANCE = 0.12  # of the body's speed, as a runner's planted foot moves more in capture
STILL_SPEED, STILL_SECONDS = 0.1, 0.2  # a foot as still as this rests on something, however high
TOE_HEIGHT, ANKLE_HEIGHT = 0.03, 0.08  # above the floor, when standing
LYING_HEIGHT = 0.1  # of the pelvis, when the feet may be in the air
RAISED_METRES = 0.13  # less is a tilted floor or tiptoe
SEATED_METRES = 0.2  # from the body's centre to the line between the feet
LASTING_SECONDS = 0.8  # longer than any flight or lunge
_DIP_SECONDS = 0.03
_BLUR_SECONDS = 0.015
_NEARBY_SECONDS = 0.6  # to each side
_MASSES = {"pelvis": 3, "chest": 3, "head": 0.8, "left_knee": 1.2, "right_knee": 1.2}


class Support(NamedTuple):
    """A limb that the body can rest on. Contacts have a column for its end and one for its tip."""

    limb: list[int]  # three joints, from the top; empty if there are no two bones to bend
    ends: list[int]  # the end joint and its tip, or else the end twice


def feet(skeleton: Skeleton) -> list[Support]:
    """The feet that a rig file names, or else those of two known legs."""
    if skeleton.feet:
        return [_support(skeleton, joint) for joint in skeleton.feet]
    legs = [skeleton.limb(side, LEG) for side in SIDES]
    toes = [skeleton.roles.get(f"{side}_toe") for side in SIDES]
    pairs = zip(legs, toes, strict=True) if all(legs) else ()
    return [Support(leg, [leg[2], leg[2] if toe is None else toe]) for leg, toe in pairs]


def supports(skeleton: Skeleton) -> list[Support]:
    """The feet, then the other joints that labels say rest at times."""
    return [*feet(skeleton), *(_support(skeleton, joint) for joint in skeleton.holds)]


def _support(skeleton: Skeleton, joint: int) -> Support:
    line = lineage(skeleton.parents, joint)[-3:]
    trunk = {
        j
        for role in ("pelvis", "head")
        for j in lineage(skeleton.parents, skeleton.roles.get(role, 0))
    }
    bends = len(line) == 3 and line[0] not in trunk and rot.length(skeleton.offsets[line[1:]]).all()
    return Support(line if bends else [], [joint, joint])


def foot_joints(skeleton: Skeleton) -> list[int]:
    """Each foot's end and tip."""
    return [joint for foot in feet(skeleton) for joint in foot.ends]


def sole_depth(joints: list[int]) -> float:
    """An adult's metres from the lowest of `foot_joints` to the floor: a toe, or else an ankle."""
    return ANKLE_HEIGHT if joints[:1] == joints[1:2] else TOE_HEIGHT


def find_floor(motion: Motion, sound: Bools | None = None) -> float:
    """The floor's height, from where the feet are when they are low and slow. 0 without feet.

    Only the `sound` frames count, if any are.
    """
    skeleton, joints = motion.skeleton, foot_joints(motion.skeleton)
    if skeleton.floor is not None or not joints:
        return skeleton.floor or 0.0
    size, places = body_size(skeleton, motion), motion.places_of([skeleton.pelvis, *joints[1::2]])
    frames = sound if sound is not None and sound.any() else slice(None)
    toes = places[:, 1:]
    heights, speeds = toes[frames, :, 1].ravel(), _speeds(toes, motion.fps)[frames].ravel()
    slow = heights[speeds <= max(RESTING_SPEED[0] * size, float(signals.percentile(speeds, 10)))]
    low = slow[slow <= signals.percentile(slow, 5) + RAISED_METRES * size]
    usual = float(signals.percentile(low, 50))
    floor = usual - size * sole_depth(joints)
    if joints[0] == joints[1] and floor < 0 <= usual:  # a foot's only joint may be at its sole
        floor = 0.0
    lying = signals.percentile(places[frames, 0, 1], 10) - LYING_HEIGHT * size
    return min(floor, float(lying))


def find_contacts(motion: Motion) -> Floats:
    """How surely each end of `supports` rests, from 0 to 1, (frames, ends). Only feet are found."""
    skeleton, fps = motion.skeleton, motion.fps
    joints = foot_joints(skeleton)
    contacts = np.zeros((len(motion), len(joints) + 2 * len(skeleton.holds)))
    if not joints:
        return contacts
    size = body_size(skeleton, motion)
    places = motion.world_positions.take(joints, axis=1) / size
    pelvis = motion.world_positions[:, skeleton.pelvis, ::2] / size
    pace, speeds = signals.speeds(signals.smooth(pelvis, 0.1 * fps), fps), _speeds(places, fps)
    # Captured floors tilt, and feet sink into them by centimetres, each in its own way. So a joint
    # is low beside its own heights nearby in time, and only roughly beside the other feet's.
    heights = places[..., 1].copy()
    undipped = signals.running_median(heights, round(_DIP_SECONDS * fps))  # dips are glitches
    floors = signals.lower_envelope(undipped, round(_NEARBY_SECONDS * fps))
    toes = np.array([joint not in joints[::2] for joint in joints])
    slow, low = np.empty(heights.shape), np.empty(heights.shape)
    _weigh(heights, floors, speeds, pace, toes, slow, low)
    still = np.maximum(speeds[:, ::2], speeds[:, 1::2]) < STILL_SPEED
    raised = still & (np.maximum(low[:, ::2], low[:, 1::2]) < 0.5)
    for foot in np.flatnonzero(raised.any(axis=0)).tolist():
        own = slice(2 * foot, 2 * foot + 2)
        stays = raised[:, foot] & signals.lasting(still[:, foot], STILL_SECONDS * fps)
        for start, stop in signals.runs(np.maximum(*slow[:, own].T) > 0):
            if stays[start:stop].any():
                low[start:stop, own] = 1
    contacts[:, : len(joints)] = slow * low
    return contacts


@inline
def _below(value: float, surely: float, surely_not: float) -> float:
    share = min(max((surely_not - value) / (surely_not - surely), 0.0), 1.0)
    return share * share * (3 - 2 * share)


@lean_kernel
def _weigh(
    heights: Floats,
    floors: Floats,
    speeds: Floats,
    pace: Floats,
    toes: Bools,
    slow: Floats,
    low: Floats,
) -> None:
    """How surely each end is `slow`, and `low`. Two ends make a foot."""
    for frame in range(len(heights)):
        own, lowest = heights[frame], np.inf
        for end in range(len(own)):
            lowest = min(lowest, own[end] - (0.0 if toes[end] else ANKLE_HEIGHT))
        allowed = 1 + SPEED_ALLOWANCE / RESTING_SPEED[1] * pace[frame]
        for end in range(len(own)):
            slow[frame, end] = _below(speeds[frame, end] / allowed, *RESTING_SPEED)
            up = (own[end] - floors[frame, end]) * (TOE_STRICTNESS if toes[end] else 1.0)
            above = min(own[end], own[end ^ 1]) - lowest
            near = _below(above, RAISED_METRES, 2 * RAISED_METRES)
            low[frame, end] = _below(up, *RESTING_HEIGHT) * near


def off_the_floor(motion: Motion, floor: float) -> Bools:
    """Where something other than the floor carries the body: steps, a stool, a chair."""
    skeleton, places = motion.skeleton, motion.world_positions
    joints, size = foot_joints(skeleton), body_size(skeleton, motion)
    if not joints:
        return np.zeros(len(motion), bool)
    carried = places[:, joints, 1].min(axis=1) > floor + (RAISED_METRES + sole_depth(joints)) * size
    if not skeleton.feet and (heavy := skeleton.having(*_MASSES)):
        masses, flat = np.array([*_MASSES.values()]), places[..., ::2].swapaxes(0, 1)
        centre = np.tensordot(masses / masses.sum(), flat[heavy], 1)
        left, right = ((flat[joints[end]] + flat[joints[end + 1]]) / 2 for end in (0, 2))
        share = rot.dot(centre - left, right - left) / (rot.dot(right - left, right - left) + 1e-9)
        away = rot.length(centre - left - np.clip(share, 0, 1)[:, None] * (right - left))
        upright = places[:, skeleton.pelvis, 1] > floor + 0.3 * size  # the floor itself is no seat
        if (leaning := (away > SEATED_METRES * size) & upright).any():
            carried |= leaning & (_speeds(centre, motion.fps) < 0.3 * size)
    return signals.lasting(carried, LASTING_SECONDS * motion.fps)


def _speeds(places: Floats, fps: float) -> Floats:
    return signals.speeds(signals.smooth(places, _BLUR_SECONDS * fps), fps)
