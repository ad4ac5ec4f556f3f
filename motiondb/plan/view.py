"""View: the camera of a video, and the keypoints that a plan was made from."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from motiondb.errors import MotiondbError, require_between
from motiondb.kernels import Floats
from motiondb.motion.keypoints import MAX_PIXELS, Keypoints
from motiondb.plan.targets import Checked


@dataclass(frozen=True)
class View(Checked):
    """A scaled orthographic camera that looks along the heading `yaw` and down by `pitch` degrees.

    The world is that of `Motion.world_positions`: metres, with Y up. Its origin is seen at the
    pixels `origins`, one for each of `times` and straight between them. They drift where the
    motion does not travel as the person in the video does.
    """

    yaw: float = 180.0
    pitch: float = 0.0
    pixels_per_metre: float = 100.0
    times: tuple[float, ...] = (0.0,)
    origins: tuple[tuple[float, float], ...] = ((0.0, 0.0),)

    def __post_init__(self) -> None:
        require_between("the view's yaw", self.yaw, -1e6, 1e6, "degrees")
        require_between("the view's pitch", self.pitch, -90, 90, "degrees")
        require_between("the view's scale", self.pixels_per_metre, 1e-9, 1e12, "pixels a metre")
        times, origins = self._drift
        if not len(times) or origins.shape != (len(times), 2) or not (np.diff(times) > 0).all():
            cause = "the view's times do not rise, or do not fit its origins."
            raise MotiondbError(f"{cause} Give rising times, and an origin's u and v for each.")
        require_between("a view's origin", float(np.abs(origins).max()), 0, MAX_PIXELS**2, "pixels")

    @cached_property
    def _drift(self) -> tuple[Floats, Floats]:
        return np.array(self.times, float), np.array(self.origins, float)

    @property
    def axes(self) -> Floats:
        """(3, 3): unit rows that point to the right, up the picture and towards the camera."""
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch)
        level, up = np.array([math.sin(yaw), 0, math.cos(yaw)]), np.array([0, 1, 0])
        cos, sin = math.cos(pitch), math.sin(pitch)
        return np.array([np.cross(level, up), cos * up + sin * level, sin * up - cos * level])

    def origin(self, time: ArrayLike = 0.0) -> Floats:
        """(..., 2): the pixel of the world's origin at `time` seconds, held beyond the ends."""
        times, origins = self._drift
        return np.stack([np.interp(np.asarray(time), times, axis) for axis in origins.T], axis=-1)

    def project(self, points: ArrayLike, time: ArrayLike = 0.0) -> Floats:
        """Metres (..., 3) as pixels (..., 2). `time` is seconds, for all or for each frame."""
        seen = np.asarray(points, float) @ self.axes[:2].T * [1, -1] * self.pixels_per_metre
        origin = self.origin(time)
        return seen + origin.reshape(*origin.shape[:-1], *[1] * (seen.ndim - origin.ndim), 2)


@dataclass(frozen=True)
class KeypointTarget(Checked):
    """Keypoints as a plan keeps them. `marks` has a row for each time, of each joint's u, v,
    confidence and nearer. The plan's `curves` of these names were worked out from them."""

    joints: tuple[str, ...]
    times: tuple[float, ...]
    marks: tuple[tuple[float, ...], ...]
    curves: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.keypoints()

    @classmethod
    def of(cls, keypoints: Keypoints, curves: tuple[str, ...]) -> KeypointTarget:
        values = np.dstack(
            [np.nan_to_num(keypoints.points), keypoints.confidence, keypoints.nearer]
        )
        rows = values.reshape(len(values), -1).tolist()
        marks = tuple(tuple(float(f"{value:.6g}") for value in row) for row in rows)
        return cls(keypoints.joints, tuple(keypoints.times.tolist()), marks, curves)

    def keypoints(self) -> Keypoints:
        if {len(row) for row in self.marks} != {4 * len(self.joints)}:
            cause = "a row of the keypoints' marks does not fit the joints."
            raise MotiondbError(f"{cause} Give four numbers for each joint.")
        values = np.reshape(self.marks, (len(self.marks), -1, 4))
        times = np.array(self.times)
        return Keypoints(times, self.joints, values[..., :2], values[..., 2], values[..., 3])
