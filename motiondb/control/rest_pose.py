"""A pose to stand in, made from a library's travel."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.database.database import Database
from motiondb.joins.live.cast import SAMPLE_FRAMES, legs_of
from motiondb.kernels import Ints
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.ik import Limb
from motiondb.motion.motion import Motion
from motiondb.motion.take import Take

BEHIND_METRES = 0.03  # for an adult: how far a standing ankle is behind its hip
PASSING_SHARE = 1 / 30  # of the frames, those in which a leg is most nearly standing


def rest_pose(db: Database, frames: Ints, size: float) -> Take:
    """The mean of the slower of these frames, with each leg as when the body passes over it."""
    frames = frames[db.speeds[frames] <= 1.2 * np.percentile(db.speeds[frames], 25)]
    frames = frames[:: -(-len(frames) // SAMPLE_FRAMES)]
    poses, legs, heights = db.poses(frames), legs_of(db), []
    rotations = rot.mean(poses.rotations)
    for column, foot in legs.items():
        hip, ankle = poses.world_positions[:, [foot.limb[0], foot.limb[2]], 2].T
        flat = db.contacts[frames, column : column + 2].min(axis=1)
        order = np.argsort(np.abs(hip - ankle - BEHIND_METRES * size) - flat, kind="stable")
        passing, joints = (
            order[: max(1, int(PASSING_SHARE * len(order)))],
            [*foot.limb, foot.ends[1]],
        )
        rotations[joints] = rot.mean(poses.rotations[passing][:, joints])
        heights.append(poses.world_positions[passing][:, foot.ends, 1].mean())
    pose = Motion(db.skeleton, rotations[None], poses.translations.mean(axis=0)[None], db.fps)
    if legs:
        ends = [joint for foot in legs.values() for joint in foot.ends]
        lift = np.array([0, np.mean(heights) - pose.world_positions[0, ends, 1].mean(), 0])
        pose = ground.moved(pose, rot.IDENTITY, lift, [ground.body_joint(db.skeleton)])
        rotations = pose.rotations.copy()
        for leg in (Limb(pose, foot.limb) for foot in legs.values()):
            leg.reach((leg.top - leg.end) * [1, 0, 0], np.zeros(1), rotations)  # feet apart
        pose = replace(pose, rotations=rotations)
    contacts = np.zeros((1, db.contacts.shape[1]))
    contacts[:, : contacts.shape[1] - 2 * len(db.skeleton.holds)] = 1
    return Take(pose, np.zeros((1, 3)), contacts, db.floor, db.carried)
