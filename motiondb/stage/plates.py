"""Plate: a photograph or video that actors are put into, and the camera that took it."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from motiondb.errors import MotiondbError, require_number, warn
from motiondb.files import PathLike
from motiondb.kernels import Bools, Floats, Numbers
from motiondb.motion import ground
from motiondb.stage.camera import Camera, fov_of
from motiondb.stage.checks import (
    FACINGS,
    LATEST_SECONDS,
    require_file,
    require_numbers,
    require_place,
)
from motiondb.stage.layouts import start_of
from motiondb.stage.staging import Staging
from motiondb.stage.ways import floor_point, way_of

USUAL_FOCAL_MM = 30.0  # a phone's main lens, as it would be on a 35 mm frame
USUAL_ANGLE = -40.0
_LIMITS = {
    "height": (0.01, 1000),
    "pitch": (-89, 89),
    "horizon": (-10, 10),
    "roll": (-180, 180),
    "focal_mm": (4, 2000),
    "facing": FACINGS,
    "angle": (-360, 360),
    "start": (0, LATEST_SECONDS),
}
_EITHER = (("pitch", "horizon"), ("place", "feet"), ("facing", "angle"))
_MOMENTS, _MARGIN = 40, 0.02


@dataclass(frozen=True, eq=False)
class Plate:
    """A photograph or video `file`, from a still camera `height` metres above a level floor.

    It looks down by `pitch` degrees, or has the `horizon` at this share of the picture from its
    top, and leans to its right by `roll`. `focal_mm` is for a picture that is 24 mm high. It is at
    `place` on the source's ground axes, or so that the first actor begins at `feet`, in shares
    from the left and the top, or else far enough back to see everything. It looks along `facing`,
    or stands `angle` degrees around the first actor, as a shot does. A video begins at `start`.
    """

    file: PathLike
    _: KW_ONLY
    height: float = 1.5
    pitch: float | None = None
    horizon: float | None = None
    roll: float = 0.0
    focal_mm: float | None = None
    place: Numbers | None = None
    feet: Numbers | None = None
    facing: float | None = None
    angle: float | None = None
    start: float = 0.0

    def __post_init__(self) -> None:
        require_file("the background", self.file)
        for name, (least, most) in _LIMITS.items():
            if (value := getattr(self, name)) is not None or name in ("height", "roll", "start"):
                require_number(name, value, least, most)
        for one, other in _EITHER:
            if getattr(self, one) is not None and getattr(self, other) is not None:
                raise MotiondbError(f"the camera has both {one} and {other}. Give one of the two.")
        if self.place is not None:
            require_place(self.place)
        if self.feet is not None:
            require_numbers("feet", self.feet, "shares from the left and the top", -10, 10)


def plate_camera(
    plate: Plate, focal_mm: float, whole_aspect: float, aspect: float, staging: Staging
) -> Camera:
    """`plate` describes the whole picture, and the camera its middle part of this `aspect`."""
    first, fov = staging.cast[0], fov_of(focal_mm)
    place, heading = start_of(first.actor, first.part)
    start = floor_point(place)
    yaw = heading + math.pi + math.radians(USUAL_ANGLE if plate.angle is None else plate.angle)
    yaw = yaw if plate.facing is None else math.radians(plate.facing)
    pitch = math.radians(plate.pitch or 0)
    if plate.horizon is not None:
        pitch = math.atan((1 - 2 * plate.horizon) * math.tan(fov / 2))
    camera = Camera.aimed((0, plate.height, 0), yaw, pitch, fov, 1, math.radians(plate.roll))
    points, whole = _points(staging), camera
    camera = replace(camera, fov=fov_of(focal_mm * max(aspect / whole_aspect, 1)))
    if plate.place is not None:
        matrix = first.part.source.skeleton.space.ground_matrix
        shift = ground.on_floor(np.array(plate.place, float) @ matrix)
    elif plate.feet is not None:
        shift = start - _floor_at(whole, plate.feet, whole_aspect)
    else:
        shift = _stepping_back(camera, yaw, points, aspect)
    camera = replace(camera, place=camera.place + shift)
    if not _inside(camera, points, aspect).any():
        remedy = "Check the camera with --overlay grid, or give feet."
        warn(f"no actor is in the camera's view. {remedy}", plate.file)
    return replace(camera, focus=max(float(np.median(camera.project(points, aspect)[:, 2])), 0.3))


def _points(staging: Staging) -> Floats:
    times = np.linspace(0, staging.seconds, _MOMENTS)
    hulls = [one.hull() for time in times for one in staging.figures(time) if one.alive]
    return np.vstack([hull[:: 1 + len(hull) // 16].reshape(-1, 3) for hull in hulls])


def _floor_at(camera: Camera, shares: Numbers, aspect: float) -> Floats:
    reach = 2 * math.tan(camera.fov / 2)
    ray = (
        np.array([(shares[0] - 0.5) * aspect * reach, (0.5 - shares[1]) * reach, -1]) @ camera.axes
    )
    if ray[1] > -1e-3:
        raise MotiondbError("feet is not below the horizon. Give a lower point, or more pitch.")
    return camera.place - ray * camera.place[1] / ray[1]


def _inside(camera: Camera, points: Floats, aspect: float) -> Bools:
    seen = camera.project(points, aspect)
    return (np.abs(seen[:, :2] - 0.5) < 0.5 - _MARGIN).all(axis=1) & (seen[:, 2] > 0)


def _stepping_back(camera: Camera, yaw: float, points: Floats, aspect: float) -> Floats:
    """The nearest place from which most is in view."""
    middle = (points.min(axis=0) + points.max(axis=0)) / 2 * [1, 0, 1]
    reach = float(np.ptp(points, axis=0).max())
    shifts = middle - reach * np.geomspace(0.05, 40, 90)[:, None] * way_of(yaw)
    return max(shifts, key=lambda shift: _inside(camera, points - shift, aspect).sum())
