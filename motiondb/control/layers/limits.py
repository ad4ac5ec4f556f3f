"""Joint limits, from the capture.

A joint's rotation is told as a rotation vector about its mean, along the axes in which it varies
most. The limits are a box in those. So a knee that was captured as a hinge stays one, on any rig.
"""

from __future__ import annotations

import numpy as np

from motiondb.control.layers.body import arm_of, spine_of
from motiondb.joins.live.cast import Records
from motiondb.kernels import Floats
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import SIDES, Skeleton, known_limbs, lineage

# How far each gives under the same pull, in radians, and for the pelvis's place in metres.
GIVE_SHIFT, GIVE_TOP, GIVE_SPINE = 0.04, 0.09, 0.13
GIVE_NECK, GIVE_COLLAR, GIVE_LIMB = 0.25, 0.15, 0.6
GIVE_SHARE = 0.15
MOST_SHIFT, MOST_TILT = 1.0, 1.0  # of the pelvis, from where the layers had it
MOST_BEND = np.radians(150)
STRAIGHT = np.radians(3)  # slack does not open a knee or an elbow further than this bend

# The local rotation is `left`, then the rotation vector, then `right`.
SLOT = np.dtype(
    [
        ("joint", "i8"),
        *((name, "f8", 4) for name in ("left", "right")),
        *((name, "f8", 3) for name in ("low", "high", "give")),
    ]
)
SHIFT, TOP = range(2)  # the first slots are the top joint's place and its rotation


def limits_of(poses: Motion, slack: float, size: float) -> Records:
    """A slot for each joint on the way to the head, a hand or a foot. `slack` is in radians."""
    skeleton, top = poses.skeleton, ground.body_joint(poses.skeleton)
    gives = _gives(skeleton)
    slots = np.zeros(len(gives) + 2, SLOT)
    slots["joint"], slots["left"], slots["right"] = [top, top, *gives], rot.IDENTITY, rot.IDENTITY
    slots["high"][:2] = [[MOST_SHIFT * size], [MOST_TILT]]
    slots["low"][:2], slots["give"][:2] = -slots["high"][:2], [[GIVE_SHIFT * size], [GIVE_TOP]]
    hinges = {limb[1]: limb for limb in known_limbs(skeleton)}
    for slot, (joint, give) in zip(slots[2:], gives.items(), strict=True):
        turns = poses.rotations[:, joint]
        middle = rot.mean(turns)
        vectors = _vectors(rot.multiply(rot.inverse(middle), turns))
        axes = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1]
        axes = rot.from_matrix(axes * [1, 1, np.sign(np.linalg.det(axes))])
        slot["left"], slot["right"] = rot.multiply(middle, axes), rot.inverse(axes)
        own = rot.rotate(slot["right"], vectors)
        low, high = own.min(axis=0), own.max(axis=0)
        # An axis that was hardly used is no freedom of the joint's, and gets no more.
        more = np.tile(np.minimum(slack, 4 * (high - low)), (2, 1))
        if joint in hinges:
            more[:, 1:] = np.minimum(more, (high - low) / 4)[:, 1:]
            ends = poses.at(np.array([own[:, 0].argmin(), own[:, 0].argmax()]))
            bends = rot.vector_angle(*np.diff(ends.places_of(hinges[joint]), axis=1).swapaxes(0, 1))
            room = np.where(bends > bends.min(), MOST_BEND - bends, bends - STRAIGHT)
            more[:, 0] = np.clip(room, 0, more[:, 0])
        slot["low"], slot["high"] = low - more[0], high + more[1]
        slot["give"] = np.minimum(give, (slot["high"] - slot["low"]) / 2)
    slots["give"] *= slots["give"] > 1e-4
    slots.flags.writeable = False
    return slots


def as_captured(slots: Records) -> Records:
    """With each axis giving by its range, which is the better guess at what a pose lacks."""
    own, joints = slots.copy(), slice(TOP + 1, None)
    gives = np.minimum(2 * own["give"], GIVE_SHARE * (own["high"] - own["low"]))
    own["give"][joints] = gives[joints]
    own.flags.writeable = False
    return own


def beyond(slots: Records, motion: Motion) -> Floats:
    """(frames, joints): the radians by which each is outside its limits."""
    out, slots = np.zeros(motion.rotations.shape[:2]), slots[TOP + 1 :]
    undo = [rot.inverse(slots[side]) for side in ("left", "right")]
    own = _vectors(rot.multiply(undo[0], motion.rotations[:, slots["joint"]], undo[1]))
    out[:, slots["joint"]] = rot.length(own - np.clip(own, slots["low"], slots["high"]))
    return out


def _vectors(turns: Floats) -> Floats:
    angles = 2 * np.arctan2(rot.length(turns[..., :3]), np.abs(turns[..., 3]))
    return rot.normalized(turns[..., :3]) * np.copysign(angles, turns[..., 3])[..., None]


def _gives(skeleton: Skeleton) -> dict[int, float]:
    def line(role: str) -> list[int]:
        own = lineage(skeleton.parents, skeleton.roles.get(role, -1))
        return own[own.index(top) + 1 :] if top in own else []

    top, gives = ground.body_joint(skeleton), dict[int, float]()
    gives |= dict.fromkeys(line("head"), GIVE_NECK)
    for side in SIDES:
        gives |= dict.fromkeys([*line(f"{side}_wrist")[:-1], *line(f"{side}_ankle")], GIVE_LIMB)
    for side in SIDES:
        gives |= dict.fromkeys(line(f"{side}_shoulder")[:-1], GIVE_SPINE)
        gives |= dict.fromkeys(
            [*arm_of(skeleton, side)[:-1], *line(f"{side}_hip")[:-1]], GIVE_COLLAR
        )
    gives |= dict.fromkeys(spine_of(skeleton), GIVE_SPINE)
    return dict(sorted(gives.items()))
