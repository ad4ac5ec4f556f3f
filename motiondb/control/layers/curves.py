"""A curves file as a source of trajectories."""

from __future__ import annotations

import numpy as np

from motiondb.control.layers.modules import Function
from motiondb.decode.follow_curves import FollowCurves
from motiondb.errors import MotiondbError
from motiondb.files import PathLike
from motiondb.kernels import Floats


def curves_function(path: PathLike) -> tuple[Function, float]:
    """A smooth curve through the rows of each joint's x, y and z, and the time of the last row."""
    from scipy.interpolate import PchipInterpolator

    targets = {target.channel: target for target in FollowCurves.read(path).targets}
    curves: dict[str, list[PchipInterpolator | None]] = {}
    for name, target in targets.items():
        joint, _, axis = name.rpartition(".")
        given = np.isfinite(target.numbers)
        if axis.lower() not in ("x", "y", "z") or given.sum() < 2:
            remedy = "Give two rows or more of columns like right_wrist.x, .y and .z."
            raise MotiondbError(f"a layer cannot follow '{name}'. {remedy}", path)
        curve = PchipInterpolator(np.array(target.times)[given], target.numbers[given])
        curves.setdefault(joint.lower(), [None] * 3)["xyz".index(axis.lower())] = curve
    whole = {joint: list(filter(None, own)) for joint, own in curves.items()}
    for joint in (joint for joint, own in whole.items() if len(own) < 3):
        raise MotiondbError(f"'{joint}' lacks one of x, y and z. Give all three.", path)

    def places(times: Floats) -> dict[str, Floats]:
        return {
            joint: np.column_stack([one(np.clip(times, one.x[0], one.x[-1])) for one in own])
            for joint, own in whole.items()
        }

    return places, max(target.times[-1] for target in targets.values())
