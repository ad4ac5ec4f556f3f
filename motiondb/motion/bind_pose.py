"""The pose that a skin is bound in. Engines share it between clips, so it should not vary."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import contacts, faults, ground, posture
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion, turned
from motiondb.motion.rig import body_size


def bind_pose(motion: Motion) -> Motion:
    """The zero pose, or a T-pose if that is no body, standing on the origin and facing +Z."""
    motion = motion[faults.performed(motion)].sampled(posture.SAMPLE_FRAMES)
    skeleton, body = motion.skeleton, ground.body_joint(motion.skeleton)
    pose = posture.rest_pose(motion)
    usual = pose.translations[0]
    # A position channel overrules an offset, which may then be anything.
    near = rot.length(usual - skeleton.offsets) <= 0.2 * rot.length(usual)
    bones = np.where(near[:, None], skeleton.offsets, usual)[None]
    if posture.rest_is_a_body(motion):
        turn = rot.nearest_square(
            posture.upright(turned(pose, skeleton.space.turn)).world_rotations[0, body]
        )
    else:
        pose = posture.t_pose(motion)
        turn = pose.world_rotations[0, body]
    wanted = {
        joint: (root_rest(motion, joint), np.zeros(3)) for joint in ground.above_body(skeleton)
    }
    pose = ground.with_world_transforms(
        replace(pose, translations=bones), wanted | {body: (turn, np.zeros(3))}
    )
    lowest = contacts.foot_joints(skeleton) or list(range(body, len(skeleton)))
    sole = contacts.sole_depth(lowest)
    rise = sole * body_size(skeleton, pose) - pose.world_positions[0, lowest, 1].min()
    return ground.moved(pose, rot.IDENTITY, np.array([0, rise, 0]), [body])


def root_rest(motion: Motion, joint: int) -> Floats:
    """The world rotation of a bone above the body, when the body faces forward."""
    turns, _ = ground.world_transform(motion, joint)
    if np.ptp(turns, axis=0).max() < 1e-5:
        return turns[0]
    facing = rot.multiply(rot.yaw(-ground.find_track(motion)[:, 2]), turns)
    return rot.nearest_square(rot.mean(facing))
