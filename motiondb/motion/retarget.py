"""Bringing motion onto another skeleton."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.kernels import Floats
from motiondb.motion import ground, posture
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import find_floor
from motiondb.motion.ik import Limb
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.roles import words
from motiondb.motion.skeleton import LEG, SIDES, Skeleton, lineage

SAME_BONE_METRES = 1e-4
SAME_RIG_RADIANS = 0.5  # two bodies on one rig have their long bones pointing this nearly alike
_CHAINS = (("pelvis", "chest"), ("chest", "head"), *(("chest", f"{s}_shoulder") for s in SIDES))


def retarget(motion: Motion, onto: Motion) -> Motion:
    """`motion` on the skeleton of `onto`, scaled by leg length, with the feet where they were.

    `onto` is any motion of that skeleton: how its joints bend shows how its rig is laid out.
    """
    own, bones = (posture.rest_pose(one).translations[0] for one in (motion, onto))
    limbs = np.setdiff1d(np.arange(len(onto.skeleton)), _travelling(onto.skeleton))
    if motion.skeleton.same_joints(onto.skeleton):
        if (np.abs(own - bones)[limbs] < SAME_BONE_METRES).all():
            return _under_still_roots(replace(motion, skeleton=onto.skeleton), onto)
        long = limbs[np.minimum(rot.length(own), rot.length(bones))[limbs] > 0.18]
        if (rot.vector_angle(own[long], bones[long]) < SAME_RIG_RADIANS).all():
            translations = motion.translations.copy()
            translations[:, limbs] += (bones - own)[limbs]
            resized = Motion(onto.skeleton, motion.rotations, translations, motion.fps)
            return _following(_under_still_roots(resized, onto), motion)
    return _following(_through_roles(motion, onto), motion)


def _travelling(skeleton: Skeleton) -> list[int]:
    roots = np.flatnonzero(skeleton.parents < 0).tolist()
    return [*roots, *ground.above_body(skeleton), ground.body_joint(skeleton)]


def _under_still_roots(motion: Motion, onto: Motion) -> Motion:
    """The same body, with the joints above it that are still put where `onto` has them."""
    above = ground.above_body(motion.skeleton)
    if not above:
        return motion
    carried = {*ground.carried_joints(motion), *ground.carried_joints(onto)}
    wanted = {
        joint: ground.world_transform(motion if joint in carried else onto[:1], joint)
        for joint in (*above, ground.body_joint(motion.skeleton))
    }
    return ground.with_world_transforms(motion, wanted)


def _through_roles(motion: Motion, onto: Motion) -> Motion:
    """Each joint turns from its T-pose as its driver does from its own."""
    skeleton, drivers = onto.skeleton, _drivers(motion.skeleton, onto.skeleton)
    own, target = posture.t_pose(motion), posture.t_pose(onto)
    rotations = np.repeat(target.rotations, len(motion), axis=0)
    translations = np.repeat(target.translations, len(motion), axis=0)
    above = ground.above_body(skeleton)
    rotations[:, above], translations[:, above] = (
        onto.rotations[0, above],
        onto.translations[0, above],
    )
    world = np.tile(rot.IDENTITY, (len(motion), len(skeleton) + 1, 1))  # the last is the world's
    for joint, parent in enumerate(skeleton.parents):
        if (driver := drivers.get(joint)) is not None:
            change = rot.multiply(
                rot.inverse(own.world_rotations[0, driver]), target.world_rotations[0, joint]
            )
            undo = rot.inverse(world[:, parent])
            rotations[:, joint] = rot.multiply(undo, motion.world_rotations[:, driver], change)
        world[:, joint] = rot.multiply(world[:, parent], rotations[:, joint])
    return Motion(skeleton, rotations, translations, motion.fps)


def _drivers(source: Skeleton, target: Skeleton) -> dict[int, int]:
    """For each joint of `target` that can be driven, the joint of `source` that drives it."""
    shared = source.roles.keys() & target.roles.keys()
    if "pelvis" not in shared or len(shared) < 3:
        raise MotiondbError(
            "its skeleton has too few roles in common with the one it must go onto. "
            "Name them in a file given to --rig, or leave this clip out."
        )
    named = {words(name): joint for joint, name in enumerate(source.names)}
    tips = {target.roles[role] for role in shared if role.endswith(("wrist", "toe", "head"))}
    drivers = {
        joint: named[words(name)]
        for joint, name in enumerate(target.names)
        if words(name) in named and tips & set(lineage(target.parents, joint))
    }
    for ends in _CHAINS:
        if shared >= set(ends):
            own, others = (_between(skeleton, *ends) for skeleton in (target, source))
            for index, joint in enumerate(own if others else ()):
                drivers[joint] = others[int((index + 0.5) / len(own) * len(others))]
    chained = {"spine", "neck"} if shared >= {"chest", "head"} else set()
    drivers |= {target.roles[role]: source.roles[role] for role in shared - chained}
    return drivers | {ground.body_joint(target): ground.body_joint(source)}


def _between(skeleton: Skeleton, upper: str, lower: str) -> list[int]:
    above = lineage(skeleton.parents, skeleton.roles[upper])
    return [j for j in lineage(skeleton.parents, skeleton.roles[lower])[:-1] if j not in above]


def _following(posed: Motion, source: Motion) -> Motion:
    """`posed` with its hips and ankles on the scaled paths of those of `source`."""
    scale = body_size(posed.skeleton, posed) / body_size(source.skeleton, source)
    floor = np.array([0, find_floor(source), 0])
    goals = (source.world_positions - floor) * scale + floor

    def hips(skeleton: Skeleton, places: Floats) -> Floats:
        joints = skeleton.having("left_hip", "right_hip") or [skeleton.pelvis]
        return places[:, joints].mean(axis=1)

    body = [ground.body_joint(posed.skeleton)]
    shift = hips(source.skeleton, goals) - hips(posed.skeleton, posed.world_positions)
    posed = ground.moved(posed, rot.IDENTITY, shift, body)
    rotations = posed.rotations.copy()
    legs = [(posed.skeleton.limb(side, LEG), source.skeleton.limb(side, LEG)) for side in SIDES]
    if not all(own and other for own, other in legs):
        return posed
    for own, other in legs:
        leg = Limb(posed, own)
        leg.reach(goals[:, other[2]] - leg.end, np.zeros(len(posed)), rotations)
    posed = replace(posed, rotations=rotations)
    # Ankles are not equally high above the sole on every body.
    return ground.moved(posed, rot.IDENTITY, floor - [0, find_floor(posed), 0], body)
