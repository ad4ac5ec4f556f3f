"""What a file does not say about itself: its joints' roles, its units and its up axis."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import lru_cache
from itertools import pairwise, product

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.roles import find_roles
from motiondb.motion.skeleton import ARM, LEG, SIDES, Skeleton, lineage
from motiondb.motion.space import UNITS, Space

SAMPLE_FRAMES = 15  # enough to tell the up axis
ADULT_LEG = 0.84  # metres from hip to ankle
PLAUSIBLE = (0.55, 1.3)  # the size of a body that a known unit may give, with an adult as 1
SAME_SIZE = 0.005  # bodies that differ by a smaller share count as one size
_ADULT_ARM = 0.52
_ADULT_CHAIN = 1.1  # the longest run of bones, for skeletons with no limbs that we know


@dataclass(frozen=True)
class Rig:
    """What the user says about a file. Whatever is left out is detected."""

    metres: float | None = None
    up: str | None = None
    roles: Mapping[str, str] = field(default_factory=dict)  # role to joint name; "" for none
    feet: tuple[str, ...] = ()
    follow: tuple[tuple[str, str], ...] = ()
    floor: float | None = None
    otherwise: Rig | None = None  # what still holds for a file of some other rig

    def __post_init__(self) -> None:
        Space(1.0 if self.metres is None else self.metres, self.up or "y")

    def is_for(self, skeleton: Skeleton) -> bool:
        """Whether the skeleton has all the joints that are named. One may be misspelt."""
        named = {name.lower() for name in (*self.roles.values(), *self.feet) if name}
        own = set(map(str.lower, skeleton.names)) if named else set()
        lacking = named - own
        return not lacking or (
            len(lacking) == 1 and bool(get_close_matches(min(lacking), own - named, cutoff=0.8))
        )


@dataclass(frozen=True)
class Detection:
    """A file's skeleton with its roles and space, what each rests on and what is in doubt."""

    skeleton: Skeleton  # in metres
    basis: Mapping[str, str]
    doubts: tuple[str, ...]
    missing: tuple[tuple[int, int], ...] = ()  # ranges of frames whose numbers were filled in


def detect(sample: Motion, rig: Rig) -> Detection:
    """`sample` is a few poses spread over a file, still in that file's units and axes."""
    (roles, told), doubts = find_roles(sample), []
    if not rig.is_for(sample.skeleton):
        rig = rig.otherwise or Rig()
        doubts.append("it lacks joints that the rig file names, so that file is not applied.")
    if rig.roles:
        given = {role: sample.skeleton.joint(name) for role, name in rig.roles.items() if name}
        roles = {role: j for role, j in roles.items() if role not in rig.roles} | given
        told = "the rig file"
        _check_limbs(sample.skeleton, roles)
    elif "unsure" in told:
        doubts.append("its roles are an unsure guess from its shape. Check them with `info --rig`.")
    elif "against" in told:
        doubts.append(
            "its joints' names give the opposite sides to its knees and toes. Check its axes."
        )
    feet = tuple(map(sample.skeleton.joint, rig.feet))
    skeleton = _with_roles(sample.skeleton, tuple(roles.items()), feet, rig.follow, rig.floor)
    size = body_size(skeleton, sample)
    metres, units_basis = (rig.metres, "given") if rig.metres else _unit(size)
    up, up_basis = (rig.up, "given") if rig.up else _up(skeleton, sample, size)
    if units_basis == "assumed":
        doubts.append(
            f"no usual unit gives a plausible body, so an adult's size is assumed "
            f"({metres:.4g} m for each unit). Give --units if that is wrong."
        )
    elif units_basis != "given" and not _long_bones(skeleton)[0]:
        doubts.append(
            f"it has no known limbs, so a unit of {metres:.4g} m is assumed. "
            "Give --units if that is wrong."
        )
    if rig.otherwise:  # a rig file may have been meant for another rig with the same names
        said = (rig.metres, rig.up) != (rig.otherwise.metres, rig.otherwise.up)
        (own_metres, sure), (own_up, seen) = _unit(size), _up(skeleton, sample, size)
        unlike = (not 0.7 < own_metres / metres < 1.4 and sure != "assumed") or (
            own_up != up and seen != "assumed"
        )
        if said and unlike and _long_bones(skeleton)[0]:
            own = Space(own_metres, own_up)
            doubts.append(
                f"it looks like {own.unit_name} with {own.up} up, but the rig file overrules that."
            )
    if up_basis == "assumed":
        doubts.append(f"the up axis is unclear, so {up} is assumed. Give --up if that is wrong.")
    basis = {"roles": told, "units": units_basis, "up": up_basis}
    return Detection(_in_space(skeleton, metres, up), basis, tuple(doubts))


def _check_limbs(skeleton: Skeleton, roles: Mapping[str, int]) -> None:
    for side, parts in product(SIDES, ((*LEG, "toe"), ARM)):
        limb = [role for part in parts if (role := f"{side}_{part}") in roles]
        for upper, lower in pairwise(limb):
            if roles[upper] not in lineage(skeleton.parents, roles[lower])[:-1]:
                names = [f"{role} '{skeleton.names[roles[role]]}'" for role in (lower, upper)]
                raise MotiondbError(f"{' does not hang from '.join(names)}. Correct the rig file.")


# The takes of one performer share a skeleton, and checking it again would cost more than a read.
@lru_cache(maxsize=16)
def _with_roles(
    skeleton: Skeleton,
    roles: tuple[tuple[str, int], ...],
    feet: tuple[int, ...],
    follow: tuple[tuple[str, str], ...],
    floor: float | None,
) -> Skeleton:
    return replace(skeleton, roles=dict(roles), feet=feet, follow=follow, floor=floor)


@lru_cache(maxsize=16)
def _in_space(skeleton: Skeleton, metres: float, up: str) -> Skeleton:
    return skeleton.scaled(metres, Space(metres, up))


@lru_cache(maxsize=16)
def _long_bones(skeleton: Skeleton) -> tuple[list[int], float]:
    """The joints whose bones make up the legs or else the arms, and an adult's total for them."""
    for parts, adult in ((LEG, ADULT_LEG), (ARM, _ADULT_ARM)):
        if limbs := [limb for side in SIDES if (limb := skeleton.limb(side, parts))]:
            lines = [(limb[0], lineage(skeleton.parents, limb[2])) for limb in limbs]
            return [j for top, line in lines for j in line if j > top], adult * len(limbs)
    return [], 0.0


def body_size(skeleton: Skeleton, motion: Motion) -> float:
    """The body's size with an adult as 1, if `motion` is in metres."""
    joints, adult = _long_bones(skeleton)
    bones = motion.translations[-1].tolist()
    if total := sum([math.hypot(*bones[joint]) for joint in joints]):
        return total / adult
    reach = rot.length(motion.translations[-1]) * (skeleton.parents >= 0)
    for joint, parent in enumerate(skeleton.parents):
        reach[joint] += reach[parent] if parent >= 0 else 0
    return float(reach.max()) / _ADULT_CHAIN or 1.0


def _unit(size: float) -> tuple[float, str]:
    fitting = [unit for unit in UNITS.values() if PLAUSIBLE[0] <= unit * size <= PLAUSIBLE[1]]
    if fitting:
        return min(fitting, key=lambda unit: abs(math.log(unit * size))), "the body's size"
    return min(max(1 / size, 1e-9), 1e6), "assumed"


def _up(skeleton: Skeleton, sample: Motion, size: float) -> tuple[str, str]:
    top = skeleton.having("chest") or skeleton.having("head")
    bottom = skeleton.having("left_ankle", "right_ankle") or skeleton.having("pelvis")
    if not top or not bottom:
        return "y", "assumed"
    places = sample.world_positions
    mean = places.sum(axis=0).tolist()
    rise = [
        2 * t - a - b
        for t, a, b in zip(mean[top[0]], mean[bottom[0]], mean[bottom[-1]], strict=True)
    ]
    upright = [part / (math.hypot(*rise) or 1) for part in rise]
    if upright[1] > 0.5:
        return "y", "the posture"
    # A body along another axis either stands on that axis or lies on the ground.
    axis = int(np.abs(upright).argmax())
    sign = 1 if upright[axis] > 0 else -1
    name = ("" if sign > 0 else "-") + "xyz"[axis]
    body = places[:, list(skeleton.roles.values())]
    stands, lies = (
        abs(np.median(heights.min(axis=1))) < 0.25 * size
        for heights in (sign * body[..., axis], body[..., 1])
    )
    if abs(upright[axis]) > 0.5 and stands and (name == "z" or not lies):
        return name, "the posture"
    level = np.abs(places[:, skeleton.pelvis]).max() > 0 and lies  # a zeroed root tells nothing
    return ("z" if name == "z" and not level else "y"), "assumed"
