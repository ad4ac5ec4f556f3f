"""What frames are compared by."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion.contacts import foot_joints
from motiondb.motion.pose_features import feature_joints, pose_features
from motiondb.motion.skeleton import Skeleton
from motiondb.motion.take import Take

VELOCITY_SECONDS = 0.12  # a velocity counts as the distance that it covers in this time
FUTURE_SECONDS = (1 / 3, 2 / 3, 1.0)
# A mismatch in the legs shows as sliding, and one in the arms only as a gesture.
_WEIGHTS = {"ankle": 2.0, "toe": 1.0, "knee": 1.5, "wrist": 0.6, "elbow": 0.6}


def states(skeleton: Skeleton, positions: Floats, velocities: Floats) -> Floats:
    """(frames, values), scaled so that a distance is a weighted RMS over joints, in metres."""
    parts = {joint: role.rpartition("_")[2] for role, joint in skeleton.roles.items()}
    weights = np.array([_WEIGHTS.get(parts.get(j, ""), 1.0) for j in feature_joints(skeleton)])
    both = np.concatenate([positions, velocities * VELOCITY_SECONDS], axis=-1)
    return (both * np.sqrt(weights / weights.sum())[:, None]).reshape(len(both), -1)


def states_at(take: Take, frames: Floats) -> Floats:
    """The states at a few fractional frames that lie close together."""
    margin = take.poses.fps / 6
    low = int(np.clip(frames.min() - margin, 0, len(take) - 1))
    part = take[low : max(int(frames.max() + margin), low) + 1]
    return signals.interpolate(states(part.poses.skeleton, *pose_features(part)), frames - low)


def matching_features(take: Take, positions: Floats, velocities: Floats) -> Floats:
    """(frames, 27): the feet's positions and velocities, the pelvis's velocity, and the root's
    places and directions at FUTURE_SECONDS. Past a clip's end, its last velocity is held."""
    skeleton, fps = take.poses.skeleton, take.poses.fps
    joints = feature_joints(skeleton)
    feet = [joints.index(j) for j in (foot_joints(skeleton)[::2] or joints[::-1]) * 2][:2]
    steps = ground.steps_of(take.track)
    last = steps[-1:] if len(steps) else np.zeros((1, 3))
    ahead = [round(seconds * fps) for seconds in FUTURE_SECONDS]
    track = ground.integrate(np.vstack([steps, last.repeat(ahead[-1], axis=0)]), take.track[0])
    now, later = track[: len(take), None], track[np.arange(len(take))[:, None] + ahead]
    places = (ground.planar(later) - ground.planar(now)) * np.exp(-1j * now[..., 2])
    directions = np.exp(1j * (later[..., 2] - now[..., 2]))
    groups = (
        *(positions[:, feet], velocities[:, feet], velocities[:, joints.index(skeleton.pelvis)]),
        *(ground.points_of(places), ground.points_of(directions)),
    )
    return np.hstack([group.reshape(len(take), -1) for group in groups])
