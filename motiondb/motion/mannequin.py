"""A body of tapered capsules for any skeleton."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.kernels import Floats, Ints
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import ARM, SIDES, joint_roles, lineage

# Metres on an adult, at the joint with this role and at those below it.
_RADII = {
    "pelvis": 0.062,
    "spine": 0.058,
    "chest": 0.06,
    "neck": 0.032,
    "head": 0.026,
    "hip": 0.052,
    "knee": 0.039,
    "ankle": 0.029,
    "toe": 0.022,
    "shoulder": 0.038,
    "elbow": 0.03,
    "wrist": 0.022,
}
_PLAIN, _FINGER, _TIP = 0.024, 0.011, 0.7
_SKULL = (0.07, 0.088)  # the radii at the jaw and at the crown
_SKULL_HEIGHTS = (0.045, 0.1)  # above the head joint

_Capsule = tuple[Floats, Floats, float, float, int, int, int]  # ends, radii, part and joints


@dataclass(frozen=True, eq=False)
class Mannequin:
    """`ends` is (frames, capsules, 2, 3) and `radii` (capsules, 2), in metres.

    `joints` (capsules, 2) carry the ends. `parts` is 0 for the trunk, then the left and right leg,
    and the left and right arm. `size` has an adult as 1.
    """

    ends: Floats
    radii: Floats
    joints: Ints
    parts: Ints
    size: float

    @classmethod
    def of(cls, motion: Motion) -> Mannequin:
        skeleton, places = motion.skeleton, motion.world_positions
        size, head = body_size(skeleton, motion), skeleton.roles.get("head", -1)
        lines = [lineage(skeleton.parents, joint) for joint in range(len(skeleton))]
        roles = joint_roles(skeleton)
        radii, parts = zip(*(_look(roles, line) for line in lines), strict=True)
        # A root that stays behind on the floor is no bone, and the skull hides what is in it.
        hidden = {*ground.above_body(skeleton), *(line[-1] for line in lines if head in line)}
        # Where no limb is known, bones narrow towards their ends so that the joints show.
        tips = radii if any(parts) else [_PLAIN * _TIP / 2] * len(radii)
        radii = radii if any(parts) else (_PLAIN,) * len(radii)
        capsules = [
            (
                places[:, parent],
                places[:, joint],
                radii[parent],
                tips[joint],
                parts[parent],
                parent,
                parent,
            )
            for joint, parent in enumerate(skeleton.parents.tolist())
            if parent >= 0 and parent not in hidden
        ]
        for joint, offset in skeleton.end_sites:
            if joint not in hidden:
                tip = places[:, joint] + rot.rotate(motion.world_rotations[:, joint], offset)
                radius = radii[joint]
                capsules.append(
                    (places[:, joint], tip, radius, _TIP * tips[joint], parts[joint], joint, joint)
                )
        if corners := skeleton.having("left_shoulder", "right_shoulder", "left_hip", "right_hip"):
            pelvis = skeleton.pelvis
            carriers = [skeleton.roles.get(role, pelvis) for role in ("pelvis", "spine", "chest")]
            capsules += _torso(places[:, corners], *carriers)
        if head >= 0:
            up = _crown(motion, head) * size
            jaw, crown = (places[:, head] + height * up for height in _SKULL_HEIGHTS)
            capsules.append((jaw, crown, *_SKULL, 0, head, head))
        lone = [(places[:, 0], places[:, 0], _SKULL[0], _SKULL[0], 0, 0, 0)]
        capsules = [each for each in capsules if np.abs(each[0] - each[1]).max() > 1e-6] or lone
        return cls(
            np.stack([np.stack(each[:2], axis=1) for each in capsules], axis=1),
            np.array([each[2:4] for each in capsules]) * size,
            np.array([each[5:] for each in capsules]),
            np.array([each[4] for each in capsules]),
            size,
        )


def _look(roles: list[str], line: list[int]) -> tuple[float, int]:
    """The radius and part of the last joint of `line`, from the nearest role above it."""
    nearest = next((joint for joint in reversed(line) if roles[joint]), None)
    if nearest is None:
        return _PLAIN, 0
    side, _, part = roles[nearest].rpartition("_")
    radius = _FINGER if part == "wrist" and nearest != line[-1] else _RADII.get(part, _PLAIN)
    return radius, 1 + SIDES.index(side) + 2 * (part in ARM) if side in SIDES else 0


def _torso(corners: Floats, pelvis: int, spine: int, chest: int) -> list[_Capsule]:
    """Capsules that fill out the trunk between the shoulders and the hips, (frames, 4, 3)."""
    left, right = corners[:, 0], corners[:, 1]
    top, bottom = (left + right) / 2, corners[:, 2:].mean(axis=1)
    waist = bottom + 0.4 * (top - bottom)
    ribs = [
        (waist, top + 0.85 * (shoulder - top), 0.07, 0.04, 0, spine, chest)
        for shoulder in (left, right)
    ]
    breast = top + 0.22 * (bottom - top)
    flanks = [(waist, corners[:, hip], 0.066, 0.056, 0, spine, pelvis) for hip in (2, 3)]
    seat = (corners[:, 2], corners[:, 3], 0.056, 0.056, 0, pelvis, pelvis)
    yoke = (left, right, 0.036, 0.036, 0, chest, chest)
    return [*ribs, *flanks, seat, yoke, (waist, breast, 0.07, 0.088, 0, spine, chest)]


def _crown(motion: Motion, head: int) -> Floats:
    """(frames, 3): the way from the head joint to the top of the skull."""
    skeleton, places = motion.skeleton, motion.world_positions
    line = lineage(skeleton.parents, head)
    necks = (places[:, head] - places[:, joint] for joint in reversed(line))
    neck = next((way for way in necks if rot.length(way).min() > 1e-6), None)
    if neck is None:
        return np.tile([0.0, 1.0, 0.0], (len(motion), 1))
    for joint, offset in skeleton.end_sites:
        if joint == head and any(offset):
            way = rot.normalized(rot.rotate(motion.world_rotations[:, head], offset))
            if rot.dot(way, rot.normalized(neck)).mean() > 0.5:  # some rigs point it at the nose
                return way
    return rot.normalized(neck)
