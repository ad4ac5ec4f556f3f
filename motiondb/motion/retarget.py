"""Bringing motion onto another skeleton."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from motiondb.errors import first_few, warn
from motiondb.kernels import Floats
from motiondb.motion import ground, posture
from motiondb.motion import rotations as rot
from motiondb.motion.drivers import find_blends, find_drivers
from motiondb.motion.grounding import following
from motiondb.motion.motion import Motion, require_motion
from motiondb.motion.skeleton import Skeleton, lineage
from motiondb.motion.take import Take

LEFT_BEHIND_METRES = 0.3
SAME_BONE_METRES = 1e-4
SAME_RIG_RADIANS = 0.5  # two bodies on one rig have their long bones pointing this nearly alike


def retarget(motion: Motion, onto: Motion) -> Motion:
    """`motion` on the skeleton of `onto`, scaled by leg length, with the feet where they were.

    `onto` is any motion of that skeleton: how its joints bend shows how its rig is laid out.
    Joints that nothing drives are warned of.
    """
    require_motion(motion)
    require_motion(onto)
    moved, undriven = retargeted(motion, onto)
    if undriven:
        warn(f"the retargeted motion {undriven}.")
    if (labels := motion.labels) is None:
        return moved
    contacts = _contacts_on(moved.skeleton, motion.skeleton, labels.contacts)
    return moved.with_labels(
        replace(labels, contacts=contacts, trajectory=None, in_place=False, loop=False)
    )


def _contacts_on(new: Skeleton, old: Skeleton, contacts: Mapping[str, Floats]) -> dict[str, Floats]:
    """By role or else by name. A foot of one joint rests while its source's heel or toe does."""
    same = {name: name for name in new.names}
    for role, joint in old.roles.items():
        for own in (new.having(role) or new.having(role.replace("toe", "ankle")))[:1]:
            same[old.names[joint]] = new.names[own]
    moved: dict[str, Floats] = {}
    for name in (name for name in contacts if name in same):
        moved[same[name]] = np.maximum(moved.get(same[name], 0), contacts[name])
    return moved


def retargeted(motion: Motion, onto: Motion) -> tuple[Motion, str]:
    """As `retarget`, with the warning's words in place of a warning."""
    motion, undriven = _onto_joints(motion, onto)
    return _with_root_bones(motion, onto), undriven


def _with_root_bones(motion: Motion, onto: Motion) -> Motion:
    """Where `onto` has a root bone that travels, `motion` must not leave it behind."""
    roots = {*ground.above_body(onto.skeleton)}
    roots = roots and roots & {*ground.carried_joints(onto)} - {*ground.carried_joints(motion)}
    if not roots:
        return motion
    body, track = ground.body_joint(onto.skeleton), ground.find_track(motion)
    if (
        rot.length(track[:, :2] - motion.world_positions[:, max(roots), ::2]).max()
        < LEFT_BEHIND_METRES
    ):
        return motion
    usual, turns = Take.of(onto).poses, rot.yaw(track[:, 2])
    places = ground.on_floor(track)
    wanted = {body: ground.world_transform(motion, body)}
    for root in roots:
        height = np.median(onto.world_positions[:, root], axis=0) * [0, 1, 0]
        wanted[root] = (
            rot.multiply(turns, rot.mean(usual.world_rotations[:, root])),
            places + height,
        )
    return ground.with_world_transforms(motion, wanted)


def _onto_joints(motion: Motion, onto: Motion) -> tuple[Motion, str]:
    own, bones = posture.usual_bones(motion), posture.usual_bones(onto)
    limbs = np.delete(np.arange(len(onto.skeleton)), _travelling(onto.skeleton))
    if motion.skeleton.same_joints(onto.skeleton):
        longer = np.zeros(bones.shape)
        longer[limbs] = (bones - own)[limbs]
        if (apart := np.abs(longer).max()) < SAME_BONE_METRES:
            if apart > 1e-9:  # or a database would take those joints for ones that move
                motion = replace(motion, translations=motion.translations + longer)
            return _under_still_roots(_with_skeleton(motion, onto.skeleton), onto), ""
        long = limbs[np.minimum(rot.length(own), rot.length(bones))[limbs] > 0.18]
        if (rot.vector_angle(own[long], bones[long]) < SAME_RIG_RADIANS).all():
            translations = motion.translations + longer
            resized = Motion(onto.skeleton, motion.rotations, translations, motion.fps)
            return following(_under_still_roots(resized, onto), motion, onto), ""
    drivers = find_drivers(motion.skeleton, onto.skeleton)
    idle = [onto.skeleton.names[joint] for joint in limbs if joint not in drivers]
    listed = first_few(idle, 8)
    undriven = f"has nothing to drive {listed}, which hold still. See [follow] in a rig file"
    return following(_through_roles(motion, onto, drivers), motion, onto), undriven if idle else ""


def _with_skeleton(motion: Motion, skeleton: Skeleton) -> Motion:
    same = motion.skeleton is skeleton  # which keeps the world transforms that it has worked out
    return motion.with_labels(None) if same else replace(motion, skeleton=skeleton)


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


def _through_roles(motion: Motion, onto: Motion, drivers: dict[int, int]) -> Motion:
    """Each joint turns from its T-pose as its driver does from its own."""
    skeleton = onto.skeleton
    own, target = posture.t_pose(motion), posture.t_pose(onto)
    rotations = np.repeat(target.rotations, len(motion), axis=0)
    translations = np.repeat(target.translations, len(motion), axis=0)
    above = ground.above_body(skeleton)
    rotations[:, above], translations[:, above] = (
        onto.rotations[0, above],
        onto.translations[0, above],
    )
    world = np.tile(rot.IDENTITY, (len(motion), len(skeleton) + 1, 1))  # the last is the world's
    parents = np.concatenate([motion.world_rotations, world[:, -1:]], axis=1)
    fixed = {j for end in skeleton.roles.values() for j in lineage(skeleton.parents, end)}
    blends = find_blends(skeleton, drivers)

    def turned(driver: int) -> Floats:
        undo = rot.inverse(own.world_rotations[0, driver])
        return rot.multiply(motion.world_rotations[:, driver], undo)

    for joint, parent in enumerate(skeleton.parents):
        if (driver := drivers.get(joint)) is not None:
            turns = turned(driver)
            if joint in blends:
                low, high, share = blends[joint]
                turns = rot.slerp(turned(low), turned(high), np.full(len(motion), share))
            undo = rot.inverse(world[:, parent])
            rotations[:, joint] = rot.multiply(undo, turns, target.world_rotations[0, joint])
            if joint not in fixed:  # a prop may also move against its parent
                shift = motion.translations[:, driver] - own.translations[0, driver]
                translations[:, joint] += rot.rotate(
                    undo, rot.rotate(parents[:, motion.skeleton.parents[driver]], shift)
                )
        world[:, joint] = rot.multiply(world[:, parent], rotations[:, joint])
    return Motion(skeleton, rotations, translations, motion.fps)
