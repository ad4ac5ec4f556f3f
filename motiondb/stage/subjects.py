"""Subject: someone whom a camera can frame."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.kernels import Bools, Floats
from motiondb.motion.motion import Motion


@dataclass(frozen=True, eq=False)
class Subject:
    """`motion` is placed in the world, over a floor at height 0. It holds its last pose.

    `boxes` is (joints, 2, 3): the low and high corner of the surface that each joint carries, in
    that joint's frame, or NaN where it carries none. `shown` is (frames,): where it is
    false, they are in nobody's way.
    """

    name: str
    motion: Motion
    boxes: Floats
    shown: Bools | None = None

    def __post_init__(self) -> None:
        shape = len(self.motion.skeleton), 2, 3
        if np.shape(self.boxes) != shape:
            raise MotiondbError(
                f"the boxes of '{self.name}' are {np.shape(self.boxes)}. Give {shape}."
            )
        if self.shown is not None and np.shape(self.shown) != (len(self.motion),):
            raise MotiondbError(
                f"`shown` of '{self.name}' is {np.shape(self.shown)}. "
                f"Give one for each of its {len(self.motion)} frames."
            )
