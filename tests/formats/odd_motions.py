"""Motions with every kind of skeleton that a writer has to cope with."""

from dataclasses import replace

import numpy as np

import motiondb
from motiondb.motion import rotations as rot
from motiondb.motion.space import Space
from support import random_frames, renamed, under_root, with_other_axes

ODD_NAMES = ("rig:Hips", "Left Arm", "a.b[0]/c", "Épaule", "腰", "Armature", "Mannequin", 'a"\\')


def jointed(parents, frames=12):
    """No body: joints that turn at random, on roots that wander."""
    random, count = np.random.default_rng(len(parents)), len(parents)
    names = tuple(f"part{joint}" for joint in range(count))
    skeleton = motiondb.Skeleton(names, parents, random.uniform(-0.3, 0.3, (count, 3)))
    translations = np.tile(skeleton.offsets, (frames, 1, 1))
    translations[:, skeleton.parents < 0] += random.normal(0, 0.1, (frames, 1, 3))
    rotations = rot.normalized(random.normal(size=(frames, count, 4)))
    return motiondb.Motion(skeleton, rotations, translations, 30)


def z_up(motion):
    """The same motion from a file in inches with Z up."""
    space = Space(0.0254, "z")
    turned = with_other_axes(motion, np.tile(space.turn, (len(motion.skeleton), 1)))
    return replace(turned, skeleton=replace(turned.skeleton, space=space))


KINDS = {
    "a walk": lambda walk: walk,
    "no body at zero": lambda walk: with_other_axes(walk, random_frames(walk)),
    "z up": z_up,
    "below a root": lambda walk: under_root(walk, rot.yaw(0.5)),
    "one frame": lambda walk: walk[7:8],
    "two frames": lambda walk: walk[7:9],
    "a television rate": lambda walk: replace(walk, fps=30000 / 1001),
    "one joint": lambda _: jointed([-1]),
    "no roles": lambda _: jointed([-1, 0, 1, 1, 3]),
    "several roots": lambda _: jointed([-1, 0, -1, 2, -1]),
    "odd names": lambda walk: renamed(walk, lambda j, name: (*ODD_NAMES, *[name] * 99)[j]),
    "one name for all": lambda walk: renamed(walk, lambda *_: "Bone"),
}
