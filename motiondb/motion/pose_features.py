"""The joints that a pose is judged by, and where they are and go."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.skeleton import Skeleton
from motiondb.motion.take import Take

MOST_JOINTS = 24
_BLUR_SECONDS = 0.02  # keeps capture noise out of velocities


def feature_joints(skeleton: Skeleton) -> list[int]:
    """The joints with roles or, on a body with few of those, the ends of its longest bones."""
    if len(skeleton.roles) >= 9:
        return sorted({*skeleton.roles.values(), *skeleton.feet})
    longest = np.argsort(-rot.length(skeleton.offsets), kind="stable")[:MOST_JOINTS]
    return sorted({*longest.tolist(), *skeleton.roles.values(), *skeleton.feet, skeleton.pelvis})


def pose_features(take: Take, joints: list[int] | None = None) -> tuple[Floats, Floats]:
    """Positions and world velocities of these or the feature joints, seen from the ground root."""
    positions = take.poses.places_of(joints or feature_joints(take.poses.skeleton))
    turn, fps = rot.yaw(take.track[:, 2, None]), take.poses.fps
    world = rot.rotate(turn, positions)
    world[..., 0] += take.track[:, :1]
    world[..., 2] += take.track[:, 1:2]
    velocities = signals.rate(signals.smooth(world, _BLUR_SECONDS * fps), fps)
    return positions, rot.rotate(rot.inverse(turn), velocities)
