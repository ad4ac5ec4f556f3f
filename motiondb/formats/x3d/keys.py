"""Clips as X3D: a TimeSensor for each, and the interpolators that it drives."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from motiondb.formats.x3d.markup import node, numbers
from motiondb.kernels import Floats
from motiondb.motion import kinematics
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion

INTERPOLATORS = {"rotation": "OrientationInterpolator", "translation": "PositionInterpolator"}
STILL = 5e-7  # metres or radians: less than is written
TIME_DECIMALS = 9  # so that an hour's frames are still found to be evenly spaced

# For a node's DEF and one of its fields, (frames, 3). A rotation is its axis times its angle.
Fields = dict[tuple[str, str], Floats]


def joint_fields(motion: Motion, rest: Motion, nodes: Sequence[str]) -> Fields:
    """H-Anim joints have no axes of their own. Each turns about its `center`, from `rest`."""
    from scipy.spatial.transform import Rotation

    parents, centres = motion.skeleton.parents, rest.world_positions[0]
    turned = rot.multiply(motion.world_rotations, rot.inverse(rest.world_rotations))
    rotations, translations = kinematics.local(parents, turned, motion.world_positions)
    shifts = translations - centres + np.where(parents[:, None] < 0, 0, centres[parents])
    fields: Fields = {}
    for joint, name in enumerate(nodes):
        fields[name, "rotation"] = Rotation.from_quat(rotations[:, joint]).as_rotvec()
        fields[name, "translation"] = shifts[:, joint]
    return fields


def clip_nodes(clips: Mapping[str, tuple[Fields, float]]) -> Iterator[str]:
    """Each has its fields and rate. Only the first is enabled.

    Every clip sets all that any of them moves, so that nothing is left over from the one before.
    """
    moved = {
        key
        for fields, _ in clips.values()
        for key, values in fields.items()
        if np.abs(values).max() > STILL
    }
    for number, (name, (fields, fps)) in enumerate(clips.items()):
        clock, first = f"Clock{number or ''}", next(iter(fields))
        seconds = numbers(max(len(fields[first]) - 1, 1) / fps, TIME_DECIMALS)
        own = {"description": name, "cycleInterval": seconds}
        yield node("TimeSensor", DEF=clock, **own, loop=True, enabled=not number)
        for key, values in fields.items():
            # The first has a key on every frame even if it is still, as that tells the rate.
            if key == first:
                yield from _driven(clock, *key, values)
            elif key in moved:
                still = np.ptp(values, axis=0).max() <= STILL
                yield from _driven(clock, *key, values[:2] if still else values)


def _driven(clock: str, target: str, field: str, values: Floats) -> Iterator[str]:
    if field == "rotation":
        angles = rot.length(values)[:, None]
        axes = np.where(angles > STILL, values / np.maximum(angles, STILL), [0, 0, 1])
        values = np.hstack([axes, angles])
    name, keys = f"{clock}_{field}_{target}", np.linspace(0, 1, len(values))
    yield node(INTERPOLATORS[field], DEF=name, key=numbers(keys, TIME_DECIMALS), keyValue=values)
    yield _route(clock, "fraction_changed", name, "set_fraction")
    yield _route(name, "value_changed", target, f"set_{field}")


def _route(source: str, output: str, target: str, field: str) -> str:
    return node("ROUTE", fromNode=source, fromField=output, toNode=target, toField=field)
