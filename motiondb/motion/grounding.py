"""Standing a retargeted body where its source stood: hips, feet and soles."""

from __future__ import annotations

import math

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import find_contacts, find_floor, foot_joints
from motiondb.motion.draft import Draft
from motiondb.motion.ik import Limb
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import LEG, SIDES, Skeleton

# For an adult, in metres and seconds.
SOLE_METRES = 0.08  # the most by which two bodies' ankles differ in height
ANKLE_METRES = (0.03, 0.13)  # above the floor, with the foot flat
NEAR_FLOOR_METRES = 0.15  # a captured floor this near to height 0 was meant to be there
HEEL_METRES = 0.02  # a heel that has risen this far has left the weight to the toe
HIP_METRES = 0.04  # to each side: hips that differ by less keep the source's footprints
STEP_SECONDS = 0.4


def following(posed: Motion, source: Motion, onto: Motion) -> Motion:
    """`posed` with its hips and ankles on the scaled paths of those of `source`."""
    scale = body_size(posed.skeleton, posed) / body_size(source.skeleton, source)
    floor = np.array([0, find_floor(source), 0])
    goals = source.world_positions * scale
    goals[..., 1] += floor[1] * (1 - scale)

    body = [ground.body_joint(posed.skeleton)]
    authored = sorted({*ground.above_body(source.skeleton)} & {*ground.carried_joints(source)})
    if authored and (above := ground.above_body(posed.skeleton)):  # a root bone keeps its motion
        turns, root = (
            source.world_rotations[:, authored[0]],
            above[min(authored[0], len(above) - 1)],
        )
        turns = rot.multiply(turns, rot.inverse(turns[0]), posed.world_rotations[0, root])
        kept = {
            root: (turns, goals[:, authored[0]]),
            body[0]: ground.world_transform(posed, body[0]),
        }
        posed = ground.with_world_transforms(posed, kept)
    draft = Draft.of(posed)
    shift = goals[:, _hips(source.skeleton)] - posed.places_of(_hips(posed.skeleton))
    draft.move(rot.IDENTITY, (shift[:, 0] + shift[:, 1]) / 2, body)
    posed = draft.motion()
    legs = [(posed.skeleton.limb(side, LEG), source.skeleton.limb(side, LEG)) for side in SIDES]
    if not all(own and other for own, other in legs):
        return posed
    stances = _stances(posed, source, scale)
    for side, (own, other), stance in zip(SIDES, legs, stances, strict=True):
        leg = Limb(posed, own)
        goal = goals[:, other[2]] + _rolling(posed, source.skeleton, goals, side) + stance
        leg.reach(goal - leg.end, np.zeros(len(posed)), draft.rotations)
    # Ankles are not equally high above the sole on every body.
    rise = _onto_soles(draft.motion(), onto, float(floor[1]))
    draft.move(rot.IDENTITY, np.array([0, rise, 0]), body)
    return draft.motion()


def _hips(skeleton: Skeleton) -> list[int]:
    return skeleton.having("left_hip", "right_hip") or [skeleton.pelvis] * 2


def _onto_soles(posed: Motion, onto: Motion, floor: float) -> float:
    """How far to raise the body. A lone pose that stands at height 0 shows where its soles are."""
    feet, size = foot_joints(onto.skeleton), body_size(onto.skeleton, onto)
    bound = onto.world_positions[0, feet, 1]
    if len(onto) > 1 or not feet or not -0.02 < bound.min() / size < NEAR_FLOOR_METRES:
        return float(np.clip(floor - find_floor(posed), -SOLE_METRES, SOLE_METRES))
    heights = posed.world_positions[:, feet, 1].reshape(-1, 2)
    flat = heights[heights.sum(axis=1) <= np.percentile(heights.sum(axis=1), 25), 0]
    ankle = floor + np.clip(np.median(flat) - floor, *np.multiply(ANKLE_METRES, size))
    return float(floor * (abs(floor) > NEAR_FLOOR_METRES) + bound[::2].mean() - ankle)


def _stances(posed: Motion, source: Motion, scale: float) -> list[Floats | float]:
    """What each foot adds to stay under hips of another width. It does not turn while it rests."""
    hips = (one[:1].places_of(_hips(one.skeleton))[0] for one in (posed, source))
    own, other = (math.dist(left, right) / 2 for left, right in hips)
    usual = HIP_METRES * body_size(posed.skeleton, posed)
    wider = own - scale * other - float(np.clip(own - scale * other, -usual, usual))
    if not wider or source.skeleton.feet:
        return [0.0, 0.0]
    headings, frames = ground.find_track(source)[:, 2], np.arange(len(source))
    stances: list[Floats | float] = []
    for outward, contacts in zip((1, -1), np.hsplit(find_contacts(source)[:, :4], 2), strict=True):
        resting, held = contacts.max(axis=1) > 0.1, headings.copy()
        for start, stop in signals.runs(resting):
            held[start:stop] = headings[start:stop].mean()
        known = resting | ~signals.widened(resting, round(STEP_SECONDS * source.fps))
        held = signals.smooth(np.interp(frames, frames[known], held[known]), 0.03 * source.fps)
        stances.append(rot.rotate(rot.yaw(held), [outward * wider, 0, 0]))
    return stances


def _rolling(posed: Motion, source: Skeleton, goals: Floats, side: str) -> Floats | float:
    """What an ankle must add while its heel is up, for another shape of foot to stay on its toe."""
    own, other = (one.limb(side, ("ankle", "toe")) for one in (posed.skeleton, source))
    if not own or not other:
        return 0.0
    foot = goals[:, other[1]] - goals[:, other[0]]
    turns, places = posed.transforms_of(own)
    unlike = places[:, 1] - places[:, 0] - foot
    heights = goals[:, other, 1].sum(axis=1)
    low = np.flatnonzero(heights <= signals.percentile(heights, 25))
    flat = low[np.argsort(foot[low, 1])[len(low) // 2]]
    when_flat = rot.rotate(rot.yaw(ground.yaws(turns[flat, 0], turns[:, 0])), unlike[flat])
    return (when_flat - unlike) * signals.ease((foot[flat, 1] - foot[:, 1]) / HEEL_METRES)[:, None]
