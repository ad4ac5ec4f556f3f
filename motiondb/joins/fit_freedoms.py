"""Which joints a fit may turn, how readily and how far."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.kernels import Floats
from motiondb.motion import channels, ground
from motiondb.motion.contacts import Support, feet
from motiondb.motion.skeleton import ARM, LEG, SIDES, Skeleton, lineage
from motiondb.plan.targets import CurveTarget


class Give(NamedTuple):
    """How a joint gives way. Costs are for a radian, beside 1 for missing an angle by as much.

    A higher cost keeps more of the captured pose, and leaves more of the miss or passes it on.
    """

    cost: float
    most: float  # radians from the captured pose
    twist_cost: float = 0.0  # about its own bone
    most_twist: float = np.pi


BODY = Give(0.08, 0.7)
SPINE = Give(0.12, 0.5, 0.1, 0.4)  # for all of its joints together, as is the neck's
NECK = Give(0.1, 0.5, 0.2, 0.3)
COLLAR = Give(0.15, 0.3, 0.5, 0.1)
SHOULDER = Give(0.01, 2.9, 0.02, 1.0)
HIP = Give(0.015, 2.0, 0.15, 0.4)
HINGE = Give(0.01, np.pi)
END = Give(0.04, 0.6, 0.1, 0.4)  # an ankle, or the wrist of a hand that rests
OTHER = Give(0.02, 1.6, 0.1, 0.5)


class Group(NamedTuple):
    """Curves that must be fitted together, since they turn the same joints."""

    curves: list[CurveTarget]
    gives: dict[int, Give]


def channel_of(skeleton: Skeleton, curve: CurveTarget) -> tuple[int, str]:
    """The curve's joint, and `angle`, `x`, `y` or `z`."""
    name, _, kind = curve.channel.rpartition(".")
    return skeleton.joint(name), kind.lower()


def sides_of(skeleton: Skeleton, name: str) -> tuple[Floats, Floats]:
    """The two sides of a joint's angle, each as a factor (joints,) on every joint's place."""
    joints = np.arange(len(skeleton))
    return channels.angle_sides(skeleton, name, lambda joint: 1.0 * (joints == joint))


def bones_at(skeleton: Skeleton, joint: int) -> tuple[Floats, Floats] | None:
    """As `sides_of`, or None where no two bones meet."""
    try:
        return sides_of(skeleton, skeleton.names[joint])
    except MotiondbError:
        return None


def groups_of(
    skeleton: Skeleton, curves: Sequence[CurveTarget], resting: Sequence[Support]
) -> list[Group]:
    """From the trunk outwards, so that no group undoes an earlier one."""
    gives = _gives(skeleton, resting)
    found: list[tuple[list[CurveTarget], set[int]]] = []
    for curve in curves:
        own, joints = [curve], _turned_for(skeleton, curve) & gives.keys()
        for support in resting:
            if joints & {*lineage(skeleton.parents, support.ends[0])}:
                joints |= {*support.limb}
        for other in [other for other in found if other[1] & joints]:
            found.remove(other)
            own, joints = other[0] + own, other[1] | joints
        if joints:
            found.append((own, joints))
    found.sort(key=lambda group: min(group[1]))
    return [Group(own, {joint: gives[joint] for joint in sorted(joints)}) for own, joints in found]


def _turned_for(skeleton: Skeleton, curve: CurveTarget) -> set[int]:
    joint, kind = channel_of(skeleton, curve)
    body, legs = ground.body_joint(skeleton), feet(skeleton)
    line = lineage(skeleton.parents, joint)
    # With no feet known, nothing could hold the body's place: it moves only if it is asked for.
    whole = {body, *_spine(skeleton)} if legs else set()
    if kind != "angle":
        if joint in (body, skeleton.pelvis):
            return whole | {body}
        return whole | ({*line[:-1]} - {body})
    carries = joint in _spine(skeleton) or any(joint in leg.limb for leg in legs)
    return {joint} | (whole if carries else set())


def _spine(skeleton: Skeleton) -> list[int]:
    """From above the body's joint to where the arms branch off."""
    tops = skeleton.having("left_shoulder", "right_shoulder") or skeleton.having("chest")
    lines = [lineage(skeleton.parents, top) for top in tops]
    below = lineage(skeleton.parents, skeleton.pelvis)
    shared = set(lines[0]).intersection(*lines) if lines else set()
    return sorted(shared - {*below})


def _gives(skeleton: Skeleton, resting: Sequence[Support]) -> dict[int, Give]:
    """Twist bones, the links from pelvis to hips and what is above the body are left out."""
    body, spine = ground.body_joint(skeleton), _spine(skeleton)
    gives = dict.fromkeys(range(len(skeleton)), OTHER)

    def share(joints: Iterable[int], give: Give) -> None:
        own = [joint for joint in joints if gives.get(joint) is OTHER]
        for joint in own:
            count = len(own)
            gives[joint] = Give(
                give.cost * count,
                give.most / count,
                give.twist_cost * count,
                give.most_twist / count,
            )

    gives[body] = BODY
    rigid = {*lineage(skeleton.parents, skeleton.pelvis)}
    share(spine, SPINE)
    for head in skeleton.having("head"):
        share(lineage(skeleton.parents, head)[:-1], NECK)
    limbs = [(support.limb, HIP) for support in resting]
    for parts, top in ((LEG, HIP), (ARM, SHOULDER)):
        limbs += [(skeleton.limb(side, parts), top) for side in SIDES]
    for limb, top in limbs:
        if limb:
            line = lineage(skeleton.parents, limb[2])
            above = line[: line.index(limb[0])] if limb[0] in line else []
            rigid |= {*line[len(above) :]} - {*limb}
            if top is SHOULDER:
                share(above, COLLAR)
            elif limb[0] in skeleton.having("left_hip", "right_hip"):
                rigid |= {*above}
            gives.update(zip(limb, (top, HINGE, END), strict=True))
    return {joint: give for joint, give in gives.items() if joint == body or joint not in rigid}
