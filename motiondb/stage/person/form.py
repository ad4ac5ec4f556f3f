"""Form: the pose that the person is modelled in, its build, and the slots that carry it.

Lengths are metres on an adult.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from motiondb.formats.model import composed, undone
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.posture import AHEAD, UP, turned_at
from motiondb.motion.skeleton import ARM, LEG, SIDES
from motiondb.stage.face import landmarks
from motiondb.stage.mannequin.fitting import Fitting, Rows
from motiondb.stage.mannequin.lofts import Loft
from motiondb.stage.person.cages import rounding

SIGNS = dict(zip(SIDES, (1, -1), strict=True))  # of X
DROOP = np.radians(42)  # of the arms from level: the middle of a shoulder's range
GIRTH = (0.88, 1.18)  # of the slightest and of the broadest build
INSET = (0.02, 0.004)  # of their shoulders from the joints, which rigs set wide
NECK_BACK = 0.012  # from the line of the chin's mark to the neck's axis
HEAD_SIZE = 1.05  # a little larger than life, so that the face reads in a wide shot
CHIN_RISE = 0.115  # above the shoulders at least, so that they slope
# How far the two slots that round a bent joint are shifted along its bones.
BULGES = {"hip": 0.075, "knee": 0.05, "elbow": 0.036}


class Form(Fitting):
    """There is a slot for each joint, two for head space, and a pair for each joint in BULGES.

    Blending two bones flattens the outside of a bend. The slots of a pair are shifted in opposite
    ways along the bones, which cancels while the limb is straight and pushes out as it bends.
    """

    def __init__(self, pose: Motion, size: float, ankle_height: float, build: float) -> None:
        for side, sign in SIGNS.items():
            shoulder = pose.skeleton.roles[f"{side}_shoulder"]
            pose = turned_at(pose, shoulder, rot.about(AHEAD, -sign * DROOP))
        super().__init__(pose, size, ankle_height)
        self.girth = float(np.interp(build, (0, 1), GIRTH))
        self.inset = self.size * float(np.interp(build, (0, 1), INSET))
        neck = np.array([0, landmarks.CHIN[1], landmarks.NECK_TOP[2] + NECK_BACK])
        chin = self.chin()
        chin[1] = max(chin[1], self.high[1] + CHIN_RISE * self.size)
        self.head_size = HEAD_SIZE * self.size
        self.eyes = chin - self.head_size * neck
        self.head_slot = len(self.skeleton)  # and the chest's is the next
        placing = np.column_stack([self.head_size * np.eye(3), self.eyes])
        slots = [(joint, np.eye(3, 4)) for joint in range(len(self.skeleton))]
        slots += [(self.head, placing), (self.chest, placing)]
        self._pairs: dict[int, tuple[int, int]] = {}
        for side in SIDES:
            (hip, knee, _), (shoulder, elbow, _) = (self.skeleton.limb(side, p) for p in (LEG, ARM))
            for part, above, joint, way in (
                ("hip", self.skeleton.pelvis, hip, -UP),
                ("knee", self.line(hip, knee)[-2], knee, -UP),
                ("elbow", self.line(shoulder, elbow)[-2], elbow, self.way(shoulder, elbow)),
            ):
                self._pairs[joint] = above, len(slots)
                shift = BULGES[part] * self.size * self.girth * way
                slots += [(above, np.c_[np.eye(3), shift]), (joint, np.c_[np.eye(3), -shift])]
        self.joints: Ints = np.array([joint for joint, _ in slots])
        back = undone(pose.world_rotations[0], self.places)
        self.matrices = composed(back[self.joints], np.array([own for _, own in slots]))

    def way(self, start: int, end: int) -> Floats:
        return rot.normalized(self.places[end] - self.places[start])

    def on(self, slot: int) -> Floats:
        """The weights (slots,) of what one slot carries."""
        return np.asarray(np.arange(len(self.joints)) == slot, float)

    def along(self, loft: Loft, shares: Floats) -> Floats:
        """The weights (..., slots) at these shares of a loft's way."""
        slots, weights = loft.skinning(shares.ravel())
        each = np.einsum("vk,vks->vs", weights, np.eye(len(self.joints))[slots])
        return np.asarray(each).reshape(*shares.shape, -1)

    def given(self, weights: Floats, slot: int, shares: ArrayLike) -> Floats:
        """`weights` with these shares of them handed to a slot."""
        return weights + np.asarray(shares)[..., None] * (self.on(slot) - weights)

    def bulged(self, weights: Floats, joint: int, shares: ArrayLike) -> Floats:
        """With these shares of what a joint and the one above have in common on their pair."""
        above, first = self._pairs[joint]
        moved = np.minimum(weights[..., above], weights[..., joint]) * shares
        change = self.on(first) + self.on(first + 1) - self.on(above) - self.on(joint)
        return np.asarray(weights + moved[..., None] * change)

    def rings(self, loft: Loft, rows: Rows, around: int, sign: float, wider: float = 1) -> Floats:
        """(rows, around, 3) from the front towards `sign` X. Subdivided, they are this thick."""
        profile = self.rows(rows, wider)
        profile[:, 1:3] *= rounding(around) * self.girth
        outward = np.sign(rot.cross(loft.end - loft.start, loft.front) @ [sign, 0.1, 0])
        angles = outward * 2 * np.pi * np.arange(around) / around
        return replace(loft, profile=profile).sections(profile[:, 0], angles)[1]
