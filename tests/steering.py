"""What the tests of motion matching share."""

import math

import numpy as np

from motiondb import Intent
from motiondb.motion import rotations as rot

DT = 1 / 60


FEET = ("left_ankle", "left_toe", "right_ankle", "right_toe")


def run(matcher, *script, dt=DT):
    """The script is pairs of seconds and an intent."""
    return [
        matcher.step(intent, dt) for seconds, intent in script for _ in range(round(seconds / dt))
    ]


def going(speed, degrees=0.0, **more):
    angle = math.radians(degrees)
    return Intent((speed * math.sin(angle), speed * math.cos(angle)), **more)


def places(poses, *roles):
    return np.array([pose.world_positions[pose.skeleton.having(*roles)] for pose in poses])


def slide(poses, dt=DT):
    """The mean speed over the ground of the feet that are held, at their stiller joint."""
    speeds = rot.length(np.diff(places(poses, *FEET)[..., ::2], axis=0)) / dt
    held = np.array([pose.contacts > 0.95 for pose in poses])
    return speeds.reshape(-1, 2, 2).min(axis=2)[held[1:] & held[:-1]].mean()


def clips_of(db, poses):
    return [db.clips[db.clip_numbers[int(pose.frame)]].source for pose in poses]


def mean_velocity(poses, dt=DT):
    return (poses[-1].place - poses[0].place) / ((len(poses) - 1) * dt)
