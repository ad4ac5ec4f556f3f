"""Setting: what surrounds the figures in one picture, and the studio that is the usual one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from motiondb.formats.colours import srgb
from motiondb.kernels import Bytes, Floats
from motiondb.motion.posture import UP
from motiondb.render.lighting import Light, Lighting, harmonics
from motiondb.stage.lamps import Lamp
from motiondb.stage.lens import Lens
from motiondb.stage.ways import way_of

FLOOR_ALBEDO = np.array([0.235, 0.255, 0.29])
HORIZON, SKY = (0.36, 0.39, 0.445), (0.235, 0.27, 0.33)  # sRGB
GROUND_ROWS = 0.6  # of a probe from its top, below which it shows the ground nearby
KEY_DEGREES = (42, 50)  # to the camera's left, and above the horizon
KEY_COLOUR, KEY_RADIUS = np.array([2.35, 2.22, 2.0]), 0.05


@dataclass(frozen=True, eq=False)
class Setting:
    """A `plate` of the picture's size hides the floor. A `sky` is a probe, as it is to be shown.

    `size` is that of the bodies, with an adult as 1.
    """

    lighting: Lighting
    lens: Lens = field(default_factory=Lens)
    size: float = 1.0
    grid: bool = True
    plate: Bytes | None = None
    sky: Floats | None = None

    @cached_property
    def colours(self) -> dict[str, Any]:
        floor = FLOOR_ALBEDO * self.lighting.irradiance(UP) / np.pi
        if self.sky is not None:  # so that the floor runs out into the probe's own ground
            below = self.sky[int(GROUND_ROWS * len(self.sky)) :: 4, ::4].reshape(-1, 3)
            floor = np.maximum(np.median(below, axis=0), 0.5 * floor)
        return {
            "floor_colour": tuple(srgb(floor.clip(0, 0.8)).tolist()),
            "horizon_colour": HORIZON,
            "sky_colour": SKY,
        }

    @cached_property
    def contact_strength(self) -> float:
        """How much of the floor's light a body that hid the whole sky would take."""
        ambient, whole = (
            own(UP).sum() for own in (self.lighting.ambient_irradiance, self.lighting.irradiance)
        )
        return float(0.35 + 0.65 * ambient / max(whole, 1e-9))


def studio_lighting(yaw: float) -> Lighting:
    """A key light, a cool fill and a rim, for a camera that looks along the heading `yaw`."""

    def way(left: float, up: float) -> Floats:
        return way_of(yaw + math.pi - math.radians(left), math.radians(up))

    ambient = np.zeros((9, 3))
    for direction, colour in (
        (UP, (0.62, 0.68, 0.8)),
        (-UP, (0.2, 0.2, 0.2)),
        (way(-65, 10), (0.3, 0.34, 0.42)),
        (way(-160, 25), (0.55, 0.58, 0.65)),
    ):
        ambient += harmonics(direction)[:, None] * colour
    ambient[0] += 0.17 * math.sqrt(4 * math.pi)
    return Lighting((Light(way(*KEY_DEGREES), KEY_COLOUR, KEY_RADIUS),), ambient)


def with_lamps(lighting: Lighting, lamps: Sequence[Lamp]) -> Lighting:
    """They take the place of its lights, and its ambient light stays."""
    lights = [Light(one.direction, one.colour * KEY_COLOUR.mean(), one.radius) for one in lamps]
    return Lighting(tuple(sorted(lights, key=lambda one: -one.colour.sum())), lighting.ambient)
