"""Channels: the quantities that a curve can ask for, such as `left_knee.angle` or `speed`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from motiondb.errors import MotiondbError, suggestion
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import ARM, LEG, SIDES, Skeleton, known_limbs

Places = Callable[[int], Floats]  # a joint's positions (frames, 3) from the ground root


@dataclass(frozen=True)
class Quantity:
    """`noticeable` is a miss that shows on screen. A rate grows with the tempo."""

    unit: str
    noticeable: float
    limits: tuple[float, float]
    is_rate: bool = False


_PLACE = Quantity("m", 0.06, (-100, 100))
OF_JOINTS = {"angle": Quantity("degrees", 10, (-180, 360)), "x": _PLACE, "y": _PLACE, "z": _PLACE}
OF_ROOT = {
    "speed": Quantity("m/s", 0.15, (0, 100), True),
    "turn_rate": Quantity("degrees/s", 20, (-3600, 3600), True),
}


def quantity(name: str) -> Quantity:
    """What a channel measures. Whether its joint exists is not checked."""
    joint, _, kind = name.lower().rpartition(".")
    known = OF_JOINTS if joint else OF_ROOT
    if kind not in known:
        stem = name.rpartition(".")[0] or "JOINT"
        names = [*(f"{stem}.{other}" for other in OF_JOINTS), *OF_ROOT]
        raise MotiondbError(f"no column '{name}'. {suggestion(name, names)}")
    return known[kind]


def usual_channels(skeleton: Skeleton) -> list[str]:
    """The limbs' angles, or every angle of a body that has no known limbs, and the root's pace."""
    limbs = [(side, parts) for parts in (LEG, ARM) for side in SIDES if skeleton.limb(side, parts)]
    joints = [f"{side}_{parts[1]}" for side, parts in limbs]
    if _trunk(skeleton):
        joints += [f"{side}_{parts[0]}" for side, parts in limbs]
    joints = joints or [
        name for joint, name in enumerate(skeleton.names) if _bones(skeleton, joint)
    ]
    return [*(f"{joint}.angle" for joint in joints), *OF_ROOT]


def measure(names: Sequence[str], skeleton: Skeleton, places: Places, pace: Floats) -> Floats:
    """(frames, channels) in the channels' own units. `pace` is from `ground.velocities`."""
    columns = []
    for name in names:
        quantity(name)
        joint, _, kind = name.rpartition(".")
        kind = kind.lower()
        if kind == "speed":
            columns.append(rot.length(pace[:, :2]))
        elif kind == "turn_rate":
            columns.append(np.degrees(pace[:, 2]))
        elif kind == "angle":
            columns.append(np.degrees(rot.vector_angle(*angle_sides(skeleton, joint, places))))
        else:
            columns.append(places(skeleton.joint(joint))[:, "xyz".index(kind)])
    return np.column_stack(columns)


def places_in(poses: Motion) -> Places:
    return lambda joint: poses.world_positions[:, joint]


def angle_sides(skeleton: Skeleton, name: str, places: Places) -> tuple[Floats, Floats]:
    """The direction that a joint's angle is measured from, and the bone that the joint turns."""
    joint, trunk = skeleton.joint(name), _trunk(skeleton)
    for limb in known_limbs(skeleton):
        if joint == limb[0] and trunk:
            down = places(trunk[0]) + places(trunk[1]) - places(trunk[2]) - places(trunk[3])
            return down, places(limb[1]) - places(joint)
    if not (ends := _bones(skeleton, joint)):
        cause = f"'{name}' is not between two bones, so it has no angle."
        raise MotiondbError(f"{cause} Use {name}.x, .y or .z.")
    return places(joint) - places(ends[0]), places(ends[1]) - places(joint)


def _trunk(skeleton: Skeleton) -> list[int]:
    return skeleton.having("left_hip", "right_hip", "left_shoulder", "right_shoulder")


def _bones(skeleton: Skeleton, joint: int) -> list[int]:
    """The far ends of the two bones that meet at `joint`, if two do."""
    for limb in known_limbs(skeleton):
        if joint == limb[1]:
            return limb[::2]
    lengths = rot.length(skeleton.offsets)
    above, below = joint, skeleton.children(joint)
    while above >= 0 and not lengths[above]:
        above = int(skeleton.parents[above])
    while below and not lengths[below].any():
        below = skeleton.children(below[0])
    if above < 0 or skeleton.parents[above] < 0 or not below:
        return []
    return [int(skeleton.parents[above]), max(below, key=lambda child: lengths[child])]
