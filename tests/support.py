"""What many tests share."""

from dataclasses import replace

import numpy as np

from motiondb.motion import ground
from motiondb.motion import rotations as rot


def assert_same_rotations(a, b, radians=1e-9):
    assert rot.angle_between(np.asarray(a), np.asarray(b)).max() <= radians


def assert_same_places(a, b, metres=1e-9):
    np.testing.assert_allclose(a.world_positions, b.world_positions, rtol=0, atol=metres)


def elsewhere(motion, turn=1.1, shift=(3.0, 0.0, -2.0)):
    return ground.moved(motion, rot.yaw(turn), np.array(shift), [0])


def renamed(motion, rename):
    names = tuple(rename(joint, name) for joint, name in enumerate(motion.skeleton.names))
    return replace(motion, skeleton=replace(motion.skeleton, names=names))


def with_other_axes(motion, frames):
    """The same motion with each joint's own axes turned by `frames`, so zero is no T-pose."""
    skeleton = motion.skeleton
    undo = rot.inverse(np.vstack([frames, rot.IDENTITY])[skeleton.parents])
    return replace(
        motion,
        skeleton=replace(skeleton, offsets=rot.rotate(undo, skeleton.offsets), end_sites=()),
        rotations=rot.multiply(undo, motion.rotations, frames),
        translations=rot.rotate(undo, motion.translations),
    )


def random_frames(motion, seed=0):
    return rot.normalized(np.random.default_rng(seed).normal(size=(len(motion.skeleton), 4)))


def under_root(motion, turn=rot.IDENTITY):
    """The same motion below a still joint that is turned by `turn`."""
    old, count = motion.skeleton, len(motion)
    skeleton = replace(
        old,
        names=("Reference", *old.names),
        parents=np.append(-1, old.parents + 1),
        offsets=np.vstack([np.zeros(3), old.offsets]),
        channels=(),
        end_sites=tuple((joint + 1, tip) for joint, tip in old.end_sites),
        roles={role: joint + 1 for role, joint in old.roles.items()},
    )
    rotations = np.concatenate([np.tile(turn, (count, 1, 1)), motion.rotations], axis=1)
    translations = np.pad(motion.translations, ((0, 0), (1, 0), (0, 0)))
    rotations[:, 1] = rot.multiply(rot.inverse(np.array(turn)), rotations[:, 1])
    translations[:, 1] = rot.rotate(rot.inverse(np.array(turn)), translations[:, 1])
    return replace(motion, skeleton=skeleton, rotations=rotations, translations=translations)


def with_t_pose_first(motion):
    rotations = np.concatenate([motion.rotations[:1] * 0 + rot.IDENTITY, motion.rotations])
    translations = np.concatenate([motion.translations[:1], motion.translations])
    return replace(motion, rotations=rotations, translations=translations)


def slide_cm(motion, contacts):
    """How far the feet move over the floor while `contacts` says that they rest."""
    roles = ("left_ankle", "left_toe", "right_ankle", "right_toe")
    feet = motion.world_positions[:, motion.skeleton.having(*roles), ::2]
    resting = contacts[1:] & contacts[:-1]
    return 100 * (rot.length(np.diff(feet, axis=0)) * resting).max(axis=1).sum()
