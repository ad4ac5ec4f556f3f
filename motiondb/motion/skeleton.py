"""A hierarchy of joints, as parallel arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from motiondb.errors import MotiondbError, suggestion
from motiondb.kernels import Floats, Ints, dense
from motiondb.motion.space import Space

MAX_JOINTS = 4096
CHANNELS = tuple(f"{axis}{kind}" for kind in ("position", "rotation", "scale") for axis in "XYZ")
SIDES = ("left", "right")
OTHER_SIDE = {"left": "right", "right": "left"}
TRUNK = ("pelvis", "spine", "chest", "neck", "head")
LEG = ("hip", "knee", "ankle")
ARM = ("shoulder", "elbow", "wrist")
ROLES = (*TRUNK, *(f"{side}_{part}" for side in SIDES for part in (*LEG, "toe", *ARM)))


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Joints with parents before children, and what is needed to write them as they came.

    `offsets` are (joints, 3), in metres. `channels` holds each joint's BVH labels; left empty, a
    writer chooses them. `end_sites` are pairs of a joint and an offset from it. `roles` maps each
    role to its joint. `feet` stand in for the two legs of a biped, and `holds` are other
    joints that rest at times. `follow` pairs a joint with the one that drives it in retargeting.
    """

    names: tuple[str, ...]
    parents: Ints
    offsets: Floats
    channels: tuple[tuple[str, ...], ...] = ()
    end_sites: tuple[tuple[int, tuple[float, ...]], ...] = ()
    roles: Mapping[str, int] = field(default_factory=dict)
    space: Space = field(default_factory=Space)
    feet: tuple[int, ...] = ()
    holds: tuple[int, ...] = ()
    follow: tuple[tuple[str, str], ...] = ()
    floor: float | None = None  # its height, if the user gave it

    def __post_init__(self) -> None:
        count = len(self.names)
        object.__setattr__(self, "parents", dense(self.parents, np.int64))
        object.__setattr__(self, "offsets", dense(self.offsets))
        object.__setattr__(self, "channels", self.channels or ((),) * count)
        shapes = self.parents.shape, self.offsets.shape, len(self.channels)
        if not count or shapes != ((count,), (count, 3), count):
            cause = "the skeleton's arrays do not fit each other."
            raise MotiondbError(f"{cause} Give one parent and one offset for each joint's name.")
        if ((self.parents < -1) | (self.parents >= np.arange(count))).any():
            cause = "the skeleton's joints are out of order."
            raise MotiondbError(f"{cause} List parents before children, and give a root -1.")
        named = [
            *self.roles.values(),
            *self.feet,
            *self.holds,
            *(joint for joint, _ in self.end_sites),
        ]
        if not all(0 <= joint < count for joint in named):
            cause = "a role, foot or end site names a joint that the skeleton lacks."
            raise MotiondbError(f"{cause} Give joints from 0 to {count - 1}.")

    def __len__(self) -> int:
        return len(self.names)

    def joint(self, name: str) -> int:
        """The number of the joint with this role or, failing that, this name in any letter case."""
        if name in self.roles:
            return self.roles[name]
        if name in self.names:
            return self.names.index(name)
        known = {other.lower(): joint for joint, other in enumerate(self.names)} | {**self.roles}
        if name.lower() in known:
            return known[name.lower()]
        remedy = suggestion(name, [*self.roles, *self.names])
        raise MotiondbError(f"no joint or role '{name}'. {remedy}")

    def having(self, *roles: str) -> list[int]:
        """The numbers of the joints with these roles, or an empty list if any is missing."""
        joints = [self.roles[role] for role in roles if role in self.roles]
        return joints if len(joints) == len(roles) else []

    def limb(self, side: str, parts: Sequence[str]) -> list[int]:
        """As `having`, for `parts` like ("hip", "knee") on the "left" or "right" side."""
        return self.having(*(f"{side}_{part}" for part in parts))

    def children(self, joint: int) -> list[int]:
        """The numbers of the joints that hang directly from this one. -1 gives the roots."""
        return np.flatnonzero(self.parents == joint).tolist()

    @property
    def pelvis(self) -> int:
        """The number of the pelvis, or of the first root where no roles are known."""
        return self.roles.get("pelvis", 0)

    @property
    def is_sound(self) -> bool:
        """Whether its numbers and channels are ones that can be written."""
        numbers = [*self.offsets.ravel(), *(x for _, tip in self.end_sites for x in tip)]
        known = {label for own in self.channels for label in own} <= set(CHANNELS)
        return known and bool((np.abs(numbers) < 1e12).all())

    def scaled(self, factor: float, space: Space) -> Skeleton:
        """With every offset and end site `factor` times as long, and written in `space`."""
        tips = tuple((joint, tuple(x * factor for x in tip)) for joint, tip in self.end_sites)
        return replace(self, offsets=self.offsets * factor, end_sites=tips, space=space)

    def same_joints(self, other: Skeleton) -> bool:
        """Whether both have the same names and parents, whatever their bones' lengths."""
        return self.names == other.names and np.array_equal(self.parents, other.parents)


def lineage(parents: Sequence[int] | Ints, joint: int) -> list[int]:
    """The joints from the root down to `joint`, inclusive."""
    chain = []
    while joint >= 0:
        chain.append(joint)
        joint = int(parents[joint])
    return chain[::-1]


def known_limbs(skeleton: Skeleton) -> list[list[int]]:
    """The three joints of each leg and then each arm that has all its roles."""
    return [limb for parts in (LEG, ARM) for side in SIDES if (limb := skeleton.limb(side, parts))]


def joint_roles(skeleton: Skeleton) -> list[str]:
    """The role of each joint, or "" where it has none."""
    roles = {joint: role for role, joint in skeleton.roles.items()}
    return [roles.get(joint, "") for joint in range(len(skeleton))]
