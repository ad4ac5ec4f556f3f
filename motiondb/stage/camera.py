"""Camera: a pinhole at one moment."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from motiondb.kernels import Floats

SENSOR_MM = 24.0  # the height of the frame that focal lengths refer to, as on 35 mm stills
DIAGONAL_MM = math.hypot(36, SENSOR_MM)


def fov_of(focal_mm: float) -> float:
    """Radians from the bottom of the picture to its top."""
    return 2 * math.atan(SENSOR_MM / 2 / focal_mm)


def focal_of(equivalent_mm: float, size: tuple[int, int]) -> float:
    """For a picture of this width and height, from the 35 mm lens that spans the same diagonal."""
    return equivalent_mm * SENSOR_MM / DIAGONAL_MM * math.hypot(*size) / size[1]


@dataclass(frozen=True, eq=False)
class Camera:
    """The rows of `axes` point to the right, up the picture and backwards. `fov` is vertical.

    What is `focus` metres ahead is sharp.
    """

    place: Floats
    axes: Floats
    fov: float
    focus: float

    @classmethod
    def aimed(
        cls, place: ArrayLike, yaw: float, pitch: float, fov: float, focus: float, roll: float = 0.0
    ) -> Camera:
        """It looks along the heading `yaw`, down by `pitch`, and leans to its right by `roll`."""
        right = np.array([-math.cos(yaw), 0, math.sin(yaw)])
        level = np.array([math.sin(yaw), 0, math.cos(yaw)])
        back = np.array([0, math.sin(pitch), 0]) - math.cos(pitch) * level
        up = np.array([0, math.cos(pitch), 0]) + math.sin(pitch) * level
        cos, sin = math.cos(roll), math.sin(roll)
        axes = np.array([cos * right - sin * up, sin * right + cos * up, back])
        return cls(np.array(place, float), axes, fov, focus)

    def project(self, points: Floats, aspect: float) -> Floats:
        """(..., 3): shares of the picture from its left and from its top, and metres ahead."""
        seen = (points - self.place) @ self.axes.T
        depth = -seen[..., 2]
        height = 2 * math.tan(self.fov / 2) * np.where(np.abs(depth) < 1e-9, 1e-9, depth)
        across, down = seen[..., 0] / (aspect * height), -seen[..., 1] / height
        return np.stack([0.5 + across, 0.5 + down, depth], axis=-1)
