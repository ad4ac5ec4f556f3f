"""What frames are compared by."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from motiondb.database.feature_set import Features
from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion.pose_features import feature_joints, pose_features
from motiondb.motion.skeleton import Skeleton, joint_roles
from motiondb.motion.take import Take

VELOCITY_SECONDS = 0.12  # a velocity counts as the distance that it covers in this time
STATE_SECONDS = 1 / 6  # to each side of a frame, which its state is worked out from
LAST_SECONDS = 0.25  # a clip's travel is carried on as it was over this time
STRAIGHTEN_SECONDS = 0.3  # the time constant with which its turning then fades
# A mismatch in the legs shows as sliding, and one in the arms only as a gesture.
_WEIGHTS = {"ankle": 2.0, "toe": 1.0, "knee": 1.5, "wrist": 0.6, "elbow": 0.6}


def states(skeleton: Skeleton, positions: Floats, velocities: Floats) -> Floats:
    """(frames, values), scaled so that a distance is a weighted RMS over joints, in metres."""
    parts = [role.rpartition("_")[2] for role in joint_roles(skeleton)]
    weights = np.array([_WEIGHTS.get(parts[j], 1.0) for j in feature_joints(skeleton)])
    both = np.concatenate([positions, velocities * VELOCITY_SECONDS], axis=-1)
    return (both * np.sqrt(weights / weights.sum())[:, None]).reshape(len(both), -1)


def states_at(take: Take, frames: Floats) -> Floats:
    """The states at a few fractional frames that lie close together."""
    margin = take.poses.fps * STATE_SECONDS
    low = int(np.clip(frames.min() - margin, 0, len(take) - 1))
    part = take[low : max(int(frames.max() + margin), low) + 1]
    return signals.interpolate(states(part.poses.skeleton, *pose_features(part)), frames - low)


def matching_features(
    take: Take, positions: Floats, velocities: Floats, features: Features | None = None
) -> Floats:
    """(frames, columns) of one clip, given its `pose_features`."""
    return matching_columns(
        features or Features(),
        take.poses.skeleton,
        (positions, velocities),
        lambda: take,
        take.track,
        take.poses.fps,
    )


def matching_columns(
    features: Features,
    skeleton: Skeleton,
    known: tuple[Floats, Floats],
    take: Callable[[], Take],
    track: Floats,
    fps: float,
) -> Floats:
    """As `matching_features`. The poses are asked for only if a joint is not among the `known`."""
    joints, usual = [*features.joints_of(skeleton), skeleton.pelvis], feature_joints(skeleton)
    if set(joints) <= set(usual):
        positions, velocities = (part[:, [usual.index(j) for j in joints]] for part in known)
    else:
        positions, velocities = pose_features(take(), joints)
    groups = (positions[:, :-1], velocities, *futures(track, fps, features.times))
    return np.hstack([group.reshape(len(track), -1) for group in groups])


def futures(track: Floats, fps: float, times: Sequence[float]) -> tuple[Floats, Floats]:
    """The root's places and directions, (frames, times, 2), as it sees them from each frame.

    Past the end it keeps its speed and straightens out: a held turn would curl into a circle.
    """
    steps = ground.steps_of(track[-1 - max(round(LAST_SECONDS * fps), 1) :])
    more = np.tile(steps.mean(axis=0) if len(steps) else np.zeros(3), (int(times[-1] * fps) + 1, 1))
    more[:, 2] *= np.exp(-(np.arange(len(more)) + 0.5) / (STRAIGHTEN_SECONDS * fps))
    longer = np.vstack([track, ground.integrate(more, track[-1])[1:]])
    ahead = np.arange(len(track))[:, None] + np.multiply(times, fps)
    later = np.stack([np.interp(ahead, np.arange(len(longer)), axis) for axis in longer.T], axis=-1)
    now = track[:, None]
    places = (ground.planar(later) - ground.planar(now)) * np.exp(-1j * now[..., 2])
    return ground.points_of(places), ground.points_of(np.exp(1j * (later[..., 2] - now[..., 2])))
