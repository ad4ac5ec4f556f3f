"""What a step of a BlendSpace or of Layers gives back."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from motiondb.kernels import Floats
from motiondb.motion import ground
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import Skeleton


@dataclass(frozen=True, eq=False, repr=False)
class BlendedPose:
    """One character at one moment. The four arrays are as a frame of a Motion: metres, Y up.

    `root` is the ground root's inside x, z and heading. `contacts` tell how firmly each foot
    rests, from 0 to 1, the left one first. `phase` is the gait's, or NaN if there is none.
    """

    skeleton: Skeleton
    rotations: Floats
    translations: Floats
    world_rotations: Floats
    world_positions: Floats
    root: tuple[float, float, float]
    contacts: tuple[float, float]
    phase: float

    def __repr__(self) -> str:
        place = f"({self.place[0]:z.2f}, {self.place[1]:z.2f})"
        return f"<BlendedPose at {place}, facing {self.facing:z.0f}>"

    @property
    def place(self) -> Floats:
        """(2,): the ground root, in metres on the source's two ground axes."""
        return self.skeleton.space.ground_matrix @ self.root[:2]

    @property
    def facing(self) -> float:
        """The ground root's facing in degrees, within 180 of forward."""
        return math.degrees(ground.wrapped(self.root[2]))

    @staticmethod
    def as_motion(poses: Sequence[BlendedPose], fps: float) -> Motion:
        """A Motion of poses from steps of `1 / fps` seconds, to save or draw."""
        return Motion.of_poses(poses, fps)
