"""Subjects to film, and what a camera sees of them, worked out apart from the solver."""

from itertools import product

import numpy as np

from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.mannequin import Mannequin
from motiondb.motion.motion import Motion
from motiondb.stage.subjects import Subject
from support import elsewhere


def subject_of(motion, name="Ann", turn=0.0, at=(0.0, 0.0)):
    """With the boxes of its mannequin."""
    motion = elsewhere(motion, turn, (at[0], 0, at[1]))
    poses = motion.sampled(4)
    body, boxes = Mannequin.of(poses), np.full((len(motion.skeleton), 2, 3), np.nan)
    ends = zip(body.joints.ravel(), body.ends[-1].reshape(-1, 3), body.radii.ravel(), strict=True)
    for joint, end, radius in ends:
        undo = rot.inverse(poses.world_rotations[-1, joint])
        own = rot.rotate(undo, end - poses.world_positions[-1, joint])
        boxes[joint] = (
            np.fmin(boxes[joint, 0], own - radius),
            np.fmax(boxes[joint, 1], own + radius),
        )
    return Subject(name, motion, boxes)


def corners(subject, time):
    motion, solid = subject.motion, ~np.isnan(subject.boxes[:, 0, 0])
    frame = min(round(time * motion.fps), len(motion) - 1)
    own = subject.boxes[solid][:, list(product((0, 1), repeat=3)), [0, 1, 2]]
    turned = rot.rotate(motion.world_rotations[frame, solid, None], own)
    return motion.world_positions[frame, solid, None] + turned


def wandering(motion, seed, size=1.0):
    """Scaled, and with a random drift, spin, tumble and hop added to its root."""
    noise = signals.smooth(np.random.default_rng(seed).normal(size=(len(motion) + 200, 5)), 20)
    x, z, hop, spin, tumble = (noise / noise.std())[100:-100].T
    rotations, translations = motion.rotations.copy(), motion.translations.copy()
    turn = rot.multiply(rot.yaw(1.5 * spin), rot.about([1, 0, 0], 0.3 * tumble))
    rotations[:, 0] = rot.multiply(turn, rotations[:, 0])
    translations[:, 0] += 0.3 * np.column_stack([x, hop.clip(0) ** 2 / 3, z])
    skeleton = motion.skeleton.scaled(size, motion.skeleton.space)
    return Motion(skeleton, rotations, translations * size, motion.fps)


def margin(camera_at, subjects, seconds, aspect):
    """The least share of the picture between any corner of a body and an edge."""
    seen = np.concatenate(
        [
            camera_at(time).project(corners(subject, time), aspect).reshape(-1, 3)
            for time in np.arange(0, seconds, 1 / 12)
            for subject in subjects
        ]
    )
    assert seen[:, 2].min() > 0
    return 0.5 - np.abs(seen[:, :2] - 0.5).max()


def is_inside(subject, place, time):
    frame = min(round(time * subject.motion.fps), len(subject.motion) - 1)
    undo = rot.inverse(subject.motion.world_rotations[frame])
    own = rot.rotate(undo, place - subject.motion.world_positions[frame])
    return ((subject.boxes[:, 0] < own) & (own < subject.boxes[:, 1])).all(axis=1).any()
