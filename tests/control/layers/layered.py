"""Measures of layered motion."""

import numpy as np

from motiondb.diagnostics import measures
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import foot_joints

METHODS = ("projected", "joints")


def at(motion, role):
    return motion.world_positions[:, motion.skeleton.roles[role]]


def from_chest(motion, role):
    chest = motion.world_rotations[:, motion.skeleton.roles["chest"]]
    return rot.rotate(rot.inverse(chest), at(motion, role) - at(motion, "chest"))


def feet_moved(a, b):
    feet = foot_joints(a.skeleton)
    return rot.length(a.places_of(feet) - b.places_of(feet)).max()


def jolt(motion):
    return measures.acceleration(motion).max()


def biggest_step(motion):
    return rot.length(np.diff(motion.world_positions, axis=0)).max()
