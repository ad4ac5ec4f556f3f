"""Figure: the joints that a video is compared by, and the bones between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion.pose_features import feature_joints
from motiondb.motion.skeleton import ARM, LEG, SIDES, Skeleton, lineage

# People and estimators disagree on where these are, so their marks count for less.
VAGUE = {"head": 0.5, "neck": 0.5, "chest": 0.5, "spine": 0.3, "toe": 0.4}


@dataclass(frozen=True, eq=False)
class Figure:
    """`joints` are the skeleton's: those that poses are judged by, and any others that are marked.

    Every other index is into them. `marked` is the place of each of the keypoints' joints.
    """

    skeleton: Skeleton
    joints: tuple[int, ...]
    marked: Ints

    @classmethod
    def of(cls, skeleton: Skeleton, names: Sequence[str]) -> Figure:
        own = [skeleton.joint(name) for name in names]
        for at, joint in enumerate(own):
            if (first := own.index(joint)) != at:
                raise MotiondbError(
                    f"'{names[first]}' and '{names[at]}' are the same joint. Mark it by one name."
                )
        joints = sorted({*own, *feature_joints(skeleton)})
        return cls(skeleton, tuple(joints), np.searchsorted(joints, own))

    def __len__(self) -> int:
        return len(self.joints)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Roles, where they have one."""
        roles = {joint: role for role, joint in self.skeleton.roles.items()}
        return tuple(roles.get(joint, self.skeleton.names[joint]) for joint in self.joints)

    @cached_property
    def parents(self) -> Ints:
        """The nearest joint above each, or -1."""
        above = (lineage(self.skeleton.parents, joint)[:-1] for joint in self.joints)
        known = ([self.joints.index(j) for j in chain if j in self.joints] for chain in above)
        return np.array([max(own, default=-1) for own in known])

    @cached_property
    def bases(self) -> Ints:
        """Where each joint's bone starts. Every root hangs from the first."""
        return np.maximum(self.parents, 0)

    @property
    def pelvis(self) -> int:
        return self.joints.index(self.skeleton.pelvis)

    def having(self, *roles: str) -> list[int]:
        return [self.joints.index(joint) for joint in self.skeleton.having(*roles)]

    @cached_property
    def limbs(self) -> Ints:
        """For each joint, the number from 1 of the limb that its bone is in, or 0 in the trunk."""
        tops = [self.having(f"{side}_{parts[0]}") for parts in (LEG, ARM) for side in SIDES]
        numbers = {top[0]: number for number, top in enumerate(filter(None, tops), 1)}
        limbs = np.zeros(len(self), int)
        for joint, parent in enumerate(self.parents.tolist()):
            limbs[joint] = numbers.get(parent, limbs[parent]) if parent >= 0 else 0
        return limbs

    @cached_property
    def groups(self) -> list[Ints]:
        """The joints of the trunk, and of each limb with the one that it hangs from."""
        bones = (np.flatnonzero(self.limbs == limb) for limb in range(self.limbs.max() + 1))
        return [np.union1d(own, self.bases[own]) for own in bones]

    @cached_property
    def arms(self) -> Bools:
        """The joints below the shoulders. Two people who do the same exercise differ most there."""
        tops = self.having("left_shoulder") + self.having("right_shoulder")
        return np.isin(self.limbs, self.limbs[np.isin(self.parents, tops)])

    @cached_property
    def trust(self) -> Floats:
        return np.array([VAGUE.get(name.rpartition("_")[2], 1.0) for name in self.names])

    def pairs(self, parts: Sequence[str]) -> Ints:
        """(pairs, 2): the left and the right joint of each of these parts."""
        found = (self.having(f"left_{part}", f"right_{part}") for part in parts)
        return np.array([pair for pair in found if pair], int).reshape(-1, 2)

    def bones(self, places: Floats) -> Floats:
        """From (..., joints, axes), each joint as seen from its base."""
        return places - places[..., self.bases, :]

    def chained(self, bones: Floats) -> Floats:
        """The inverse of `bones`, with the first joint at 0."""
        places = np.zeros(bones.shape)
        for joint, base in enumerate(self.bases.tolist()[1:], 1):
            places[..., joint, :] = places[..., base, :] + bones[..., joint, :]
        return places
