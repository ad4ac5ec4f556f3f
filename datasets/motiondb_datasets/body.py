"""The generated character: an adult of 1.76 m, at rest in a T-pose. Lengths are in metres."""

from __future__ import annotations

from itertools import product

import numpy as np

from motiondb.motion.skeleton import Skeleton
from motiondb.motion.space import Space

# The start of a joint's name, and the sign of X, on each side.
SIDES = ("Left", "Right")
SIGNS = (1.0, -1.0)

THIGH = 0.43
SHIN = 0.42
ANKLE_HEIGHT = 0.08
# From the pelvis to the left hip.
HIP = (0.09, -0.06, 0.0)
# From the ankle to the two points that a foot rolls over. The ball is the toe joint.
BALL = (0.0, -0.055, 0.14)
HEEL = (0.0, -ANKLE_HEIGHT, -0.055)

# Name, parent, offset and role.
_TRUNK = (
    ("Hips", "", (0.0, ANKLE_HEIGHT + SHIN + THIGH - HIP[1], 0.0), "pelvis"),
    ("Spine", "Hips", (0.0, 0.10, -0.01), ""),
    ("Spine1", "Spine", (0.0, 0.12, 0.0), "spine"),
    ("Spine2", "Spine1", (0.0, 0.12, 0.0), "chest"),
    ("Neck", "Spine2", (0.0, 0.16, 0.0), "neck"),
    ("Head", "Neck", (0.0, 0.10, 0.02), "head"),
)
_LEFT_ARM = (
    ("Shoulder", "Spine2", (0.03, 0.11, 0.01), ""),
    ("Arm", "Shoulder", (0.15, 0.0, -0.01), "shoulder"),
    ("ForeArm", "Arm", (0.29, 0.0, 0.0), "elbow"),
    ("Hand", "ForeArm", (0.255, 0.0, 0.0), "wrist"),
)
_LEFT_LEG = (
    ("UpLeg", "Hips", HIP, "hip"),
    ("Leg", "UpLeg", (0.0, -THIGH, 0.0), "knee"),
    ("Foot", "Leg", (0.0, -SHIN, 0.0), "ankle"),
    ("ToeBase", "Foot", BALL, "toe"),
)
_END_SITES = {
    "Head": (0.0, 0.17, 0.0),
    "LeftHand": (0.16, 0.0, 0.0),
    "LeftToeBase": (0.0, -0.01, 0.06),
    "RightHand": (-0.16, 0.0, 0.0),
    "RightToeBase": (0.0, -0.01, 0.06),
}


def leg_length(knee: float) -> float:
    """From hip to ankle, with the knee bent by this many radians."""
    return float(np.sqrt(THIGH**2 + SHIN**2 + 2 * THIGH * SHIN * np.cos(knee)))


def skeleton(size: float = 1.0) -> Skeleton:
    rows = list(_TRUNK)
    trunk = {name for name, *_ in _TRUNK}
    # Depth first, as in a BVH file, so that a joint keeps its number when saved and loaded.
    for limb, (side, sign) in product((_LEFT_ARM, _LEFT_LEG), zip(SIDES, SIGNS, strict=True)):
        for name, parent, (x, y, z), role in limb:
            above = parent if parent in trunk else side + parent
            rows.append((side + name, above, (sign * x, y, z), role and f"{side.lower()}_{role}"))
    names = tuple(name for name, *_ in rows)
    return Skeleton(
        names,
        np.array([names.index(parent) if parent else -1 for _, parent, _, _ in rows]),
        size * np.array([offset for _, _, offset, _ in rows]),
        end_sites=tuple(
            (names.index(name), tuple(size * axis for axis in offset))
            for name, offset in _END_SITES.items()
        ),
        roles={role: joint for joint, (*_, role) in enumerate(rows) if role},
        space=Space(0.01, "y"),
    )
