"""Trajectories: where the root and the key joints were and will be, which every source tells."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.errors import MotiondbError, suggestion
from motiondb.kernels import Floats, Ints, dense
from motiondb.motion.skeleton import Skeleton

KEY_ROLES = (
    *("pelvis", "chest", "head"),
    *("left_elbow", "left_wrist", "right_elbow", "right_wrist"),
    *("left_knee", "left_ankle", "right_knee", "right_ankle"),
)
KEYS = len(KEY_ROLES)
PELVIS, CHEST, ARMS, LEGS = 0, 1, 3, 7  # the limbs have four keys each, the left first
TIMES = dense(np.linspace(-1, 1, 13))  # seconds from now
SAMPLES, NOW = len(TIMES), len(TIMES) // 2


@dataclass(frozen=True, eq=False)
class Trajectories:
    """The root and key joints for a second each way from now, at 13 `times`, in metres with Y up.

    `root` (13, 3) is the ground root's x, z and heading in radians, as seen from where it is now.
    `joints` (13, 11, 3) are the joints with the `roles`, as seen from the root at each time.
    """

    root: Floats
    joints: Floats

    times = TIMES
    roles = KEY_ROLES

    def __getitem__(self, role: str) -> Floats:
        """One joint's, (13, 3)."""
        if role not in KEY_ROLES:
            raise MotiondbError(f"{role!r} is no key joint. {suggestion(str(role), KEY_ROLES)}")
        return self.joints[:, KEY_ROLES.index(role)]


def key_joints(skeleton: Skeleton) -> Ints:
    """The pelvis stands in for any that the skeleton lacks."""
    return dense([skeleton.roles.get(role, skeleton.pelvis) for role in KEY_ROLES], np.int64)
