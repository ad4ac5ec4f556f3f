"""Surroundings: the cameras, light and backdrop of a film, in the studio or in footage."""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from motiondb.errors import warn
from motiondb.kernels import Floats
from motiondb.render.footage import Footage
from motiondb.render.lighting import Lighting
from motiondb.render.plate_light import exposed, exposure, lighting_from_plate
from motiondb.render.probe_light import lighting_of
from motiondb.render.setting import Setting, studio_lighting, with_lamps
from motiondb.render.sizes import Size
from motiondb.stage.camera import Camera, focal_of
from motiondb.stage.filming import solve_shots
from motiondb.stage.lamps import Lamp
from motiondb.stage.plates import USUAL_FOCAL_MM, Plate, plate_camera
from motiondb.stage.shots import Shot
from motiondb.stage.staging import Staging
from motiondb.stage.tracing import Tracing
from motiondb.stage.ways import heading_of

SKY_PIXELS = 4096  # a wider probe is shown from some of its pixels


@dataclass(frozen=True)
class Surroundings:
    """Both are functions of the time. The picture jumps at each of `cuts`."""

    camera: Callable[[float], Camera]
    setting: Callable[[float], Setting]
    cuts: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Probe:
    """Its middle is where the first camera looks, and then `turn` radians to the left."""

    radiance: Floats
    turn: float | None

    def turn_for(self, camera: Camera) -> float:
        return _yaw(camera) - math.pi / 2 + (self.turn or 0)

    def flattering_turn(self, camera: Camera) -> float:
        """Unless it has a turn, its main light comes from where the studio's key light does."""
        if self.turn is not None or not (lights := lighting_of(self.radiance, 0).lights):
            return self.turn_for(camera)
        key, own = (one[0].direction for one in (studio_lighting(_yaw(camera)).lights, lights))
        return heading_of(key) - heading_of(own)


def in_studio(
    staging: Staging,
    shots: Sequence[Shot],
    size: Size,
    base: Setting,
    probe: Probe | None,
    lamps: Sequence[Lamp] | None = None,
) -> Surroundings:
    """A performance has `lamps`. If it has none, each of its shots is lit for its own camera."""
    track = solve_shots(shots, staging.subjects, staging.seconds, size[0] / size[1])
    cuts = track.cuts if lamps is not None and not lamps and probe is None else ()
    if probe is None:
        spans = pairwise((0, *cuts, staging.seconds))
        settings = [replace(base, lighting=_lit_for(track.at, *span)) for span in spans]
    else:
        settings = [_under(probe, probe.flattering_turn(track.at(0)), base)]
    if lamps:
        settings = [replace(settings[0], lighting=with_lamps(settings[0].lighting, lamps))]
    return Surroundings(track.at, lambda time: settings[bisect(cuts, time)], track.cuts)


def _lit_for(camera: Callable[[float], Camera], start: float, stop: float) -> Lighting:
    """The key light stays where it is, so it is set for the way that the camera mostly looks."""
    yaws = [_yaw(camera(time)) for time in np.linspace(start, stop, 50, endpoint=False)]
    return studio_lighting(float(np.angle(np.exp(1j * np.array(yaws)).sum() + 1e-6)))


def _under(probe: Probe, turn: float, base: Setting) -> Setting:
    lighting = lighting_of(probe.radiance, turn)
    step = -(-probe.radiance.shape[1] // SKY_PIXELS)
    sky = probe.radiance[::step, ::step] * exposure(lighting)
    sky = np.roll(sky, -round(turn / (2 * math.pi) * sky.shape[1]), axis=1)
    return replace(base, lighting=exposed(lighting), sky=sky)


def in_plate(
    staging: Staging, plate: Plate, footage: Footage, size: Size, base: Setting, probe: Probe | None
) -> Surroundings:
    width, height = footage.size
    focal = plate.focal_mm or footage.focal_mm or focal_of(USUAL_FOCAL_MM, footage.size)
    camera = plate_camera(plate, focal, width / height, size[0] / size[1], staging)
    first = footage.at(plate.start, size)
    if footage.seconds and (short := plate.start + staging.seconds - footage.seconds) > 0.25:
        warn(
            f"it ends {short:.1f} s before the motion does, so its last frame is held.", plate.file
        )
    if probe is None:
        lighting = lighting_from_plate(first, camera)
    else:
        lighting = exposed(lighting_of(probe.radiance, probe.turn_for(camera)), first)
    lit = replace(base, lighting=lighting)
    return Surroundings(
        lambda _: camera, lambda time: replace(lit, plate=footage.at(plate.start + time, size))
    )


def in_video(
    staging: Staging, tracing: Tracing, footage: Footage, size: Size, base: Setting
) -> Surroundings:
    height = min(footage.size[1], footage.size[0] * size[1] / size[0])
    lit = replace(base, lighting=studio_lighting(math.radians(tracing.view.yaw)), grid=False)
    return Surroundings(
        lambda time: tracing.camera(staging.cast[0].part, time, footage.size, height),
        lambda time: replace(lit, plate=footage.at(time, size)),
    )


def _yaw(camera: Camera) -> float:
    return heading_of(-camera.axes[2])
