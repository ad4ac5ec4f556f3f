"""A curves file as a source of trajectories."""

from __future__ import annotations

from typing import Any

import numpy as np

from motiondb.decode.follow_curves import FollowCurves
from motiondb.errors import MotiondbError
from motiondb.files import PathLike
from motiondb.kernels import Floats


class Curves:
    """A smooth curve through the rows of each joint's x, y and z, which lasts for `seconds`."""

    def __init__(self, path: PathLike) -> None:
        from scipy.interpolate import PchipInterpolator

        targets, curves = FollowCurves.read(path).targets, dict[str, dict[str, Any]]()
        for target in targets:
            joint, _, axis = target.channel.lower().rpartition(".")
            given = np.isfinite(target.numbers)
            if axis not in ("x", "y", "z") or joint == "root" or given.sum() < 2:
                remedy = "Give two rows or more of columns like right_wrist.x, .y and .z."
                raise MotiondbError(f"a layer cannot follow '{target.channel}'. {remedy}", path)
            curve = PchipInterpolator(np.array(target.times)[given], target.numbers[given])
            curves.setdefault(joint, {})[axis] = curve
        for joint in (joint for joint, own in curves.items() if len(own) < 3):
            raise MotiondbError(f"'{joint}' lacks one of x, y and z. Give all three.", path)
        self.joints = {joint: [own[axis] for axis in "xyz"] for joint, own in curves.items()}
        self.seconds = max(target.times[-1] for target in targets)

    def __call__(self, times: Floats) -> dict[str, Floats]:
        return {
            joint: np.column_stack([one(np.clip(times, one.x[0], one.x[-1])) for one in own])
            for joint, own in self.joints.items()
        }
