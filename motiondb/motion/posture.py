"""A T-pose for any rig, whatever its zero pose is. Mirroring and retargeting measure from it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.ik import find_hinge
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import ARM, LEG, SIDES, known_limbs, lineage

LEFT, UP, AHEAD = np.eye(3)
SAMPLE_FRAMES = 600
POSED_BEND = 0.3  # radians; in a lone pose, a slighter bend may be in any direction
MOST_BOW = 0.6  # radians; a standing leg that bends further to the side is posed so
SIDEWAYS = 0.85  # the cosine from a bow's axis to straight ahead


def rest_pose(motion: Motion) -> Motion:
    """One frame with no rotation at any joint."""
    rotations = np.tile(rot.IDENTITY, (1, len(motion.skeleton), 1))
    return replace(motion, rotations=rotations, translations=usual_bones(motion)[None])


def usual_bones(motion: Motion) -> Floats:
    """(joints, 3): the translations of `rest_pose`."""
    return signals.percentile(motion.translations[:: -(-len(motion) // 15)], 50)


def rest_is_a_body(motion: Motion) -> bool:
    """Whether the zero pose stands as a person does. In many rigs, all bones lie along one axis."""
    skeleton, (places,) = motion.skeleton, rest_pose(motion).world_positions
    limbs = known_limbs(skeleton)
    if len(limbs) < 4:
        return True
    left = rot.normalized(places[limbs[0][0]] - places[limbs[1][0]])
    up = rot.normalized(places[limbs[2][0]] + places[limbs[3][0]] - 2 * places[skeleton.pelvis])
    bones = rot.normalized(np.diff(places[limbs], axis=1))
    reflected = bones[1::2] - 2 * rot.dot(bones[1::2], left)[..., None] * left
    return bool(
        (rot.dot(bones[:2], up) < -0.8).all()
        and (rot.dot(bones[::2], reflected) > 0.9).all()
        and (rot.dot(bones[2], up) < 0.5).all()
    )


def t_pose(motion: Motion) -> Motion:
    """One frame, upright and facing +Z, with straight legs, flat feet and level arms."""
    motion = motion.sampled(SAMPLE_FRAMES)
    skeleton, pose = motion.skeleton, rest_pose(motion)
    if not rest_is_a_body(motion):
        pose = replace(pose, rotations=rot.mean(motion.rotations)[None])
    pose = upright(pose)
    for side, outward in zip(SIDES, (1, -1), strict=True):
        for parts, along, hinge in ((LEG, -UP, LEFT), (ARM, outward * LEFT, -outward * UP)):
            limb = skeleton.limb(side, parts)
            if limb and parts == LEG and len(motion) == 1 and _is_bowed(pose, limb):
                pose = _stood_on(pose, limb)
            elif limb:
                seen = (
                    find_hinge(motion, limb)
                    if len(motion) > 1
                    else find_hinge(motion, limb, POSED_BEND)
                )
                pose = _straightened(pose, limb, seen, along, hinge)
        if foot := skeleton.limb(side, ("ankle", "toe")) or 2 * skeleton.limb(side, ("ankle",)):
            pose = _flat_footed(pose, motion, *foot)
    return pose


def upright(pose: Motion) -> Motion:
    """Turned as a whole to stand and face +Z, if its roles tell how."""
    skeleton, (places,) = pose.skeleton, pose.world_positions
    pair = skeleton.having("left_hip", "right_hip") or skeleton.having(
        "left_shoulder", "right_shoulder"
    )
    top = skeleton.having("left_shoulder", "right_shoulder") or skeleton.having("chest")
    if not pair or not top:
        return pose
    bottom = skeleton.having("left_hip", "right_hip") or [skeleton.pelvis]
    rise = places[top].mean(axis=0) - places[bottom].mean(axis=0)
    turn = _aligning(places[pair[0]] - places[pair[1]], rise, LEFT, UP)
    return turned_at(pose, lineage(skeleton.parents, skeleton.pelvis)[0], turn)


def _is_bowed(pose: Motion, leg: list[int]) -> bool:
    """No knee bends sideways, so such a one lies off its leg's line, and shows no hinge."""
    thigh, shin = np.diff(pose.world_positions[0, leg], axis=0)
    axis = rot.normalized(np.cross(thigh, shin))
    return bool(rot.vector_angle(thigh, shin) < MOST_BOW and abs(axis @ AHEAD) > SIDEWAYS)


def _stood_on(pose: Motion, leg: list[int]) -> Motion:
    """Straight from the side and with the ankle below the hip. From the front it keeps its bow."""
    thigh, shin = np.diff(pose.world_positions[0, leg], axis=0) * (UP + AHEAD)
    pose = turned_at(pose, leg[1], rot.between(shin, thigh))
    hip, _, ankle = pose.world_positions[0, leg]
    return turned_at(pose, leg[0], rot.between(ankle - hip, -UP))


def _straightened(
    pose: Motion, limb: list[int], own_hinge: Floats | None, along: Floats, hinge: Floats
) -> Motion:
    for index, joint in enumerate(limb[:2]):
        bone = pose.world_positions[0, limb[index + 1]] - pose.world_positions[0, joint]
        if index or own_hinge is None:
            turn = rot.between(bone, along)
        else:
            turn = _aligning(
                bone, rot.rotate(pose.world_rotations[0, joint], own_hinge), along, hinge
            )
        pose = turned_at(pose, joint, turn)
    return pose


def _flat_footed(pose: Motion, motion: Motion, ankle: int, toe: int) -> Motion:
    """The foot is flat where the ankle and the toe are lowest together."""
    heights = motion.world_positions[:, [ankle, toe], 1].sum(axis=1)
    flat = motion.world_rotations[heights <= np.percentile(heights, 25), ankle]
    own_up = rot.rotate(rot.inverse(flat), UP).mean(axis=0)
    up = rot.rotate(pose.world_rotations[0, ankle], own_up)
    if rot.vector_angle(up, UP) > 1:  # this motion never stands
        return pose
    ahead = pose.world_positions[0, toe] - pose.world_positions[0, ankle]
    for tip in (tip for joint, tip in pose.skeleton.end_sites if joint == toe):
        ahead = ahead + rot.rotate(pose.world_rotations[0, toe], tip)
    if np.sin(rot.vector_angle(up, ahead)) < 0.6:  # a toe below its ankle shows no direction
        return turned_at(pose, ankle, rot.between(up, UP))
    return turned_at(pose, ankle, _aligning(up, ahead, UP, AHEAD))


def _aligning(first: Floats, second: Floats, onto: Floats, towards: Floats) -> Floats:
    """The turn that lays `first` on `onto` and brings `second` as near as it can to `towards`."""

    def axes(a: Floats, b: Floats) -> Floats:
        return rot.normalized(np.stack([a, np.cross(a, b), np.cross(a, np.cross(a, b))]))

    return rot.from_matrix(axes(onto, towards).T @ axes(first, second))


def turned_at(pose: Motion, joint: int, turn: Floats) -> Motion:
    """With `joint`, and all that hangs from it, turned in the world."""
    rotations, world = pose.rotations.copy(), pose.world_rotations[0, joint]
    rotations[0, joint] = rot.multiply(rotations[0, joint], rot.inverse(world), turn, world)
    return replace(pose, rotations=rotations)
