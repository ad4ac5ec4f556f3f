"""Lens: what the camera adds to a picture."""

from __future__ import annotations

import math
from dataclasses import dataclass

from motiondb.errors import require_number
from motiondb.stage.camera import SENSOR_MM, Camera

_LIMITS = {
    "shutter_degrees": (0, 360),
    "vignette": (0, 1),
    "exposure": (-8, 8),
    "contrast": (0.2, 3),
    "saturation": (0, 3),
    "warmth": (-2, 2),
}


@dataclass(frozen=True, kw_only=True)
class Lens:
    """What the camera adds to a picture. With no arguments, it changes nothing.

    An `f_stop` blurs what is nearer or farther than the subject, as on a 35 mm camera. The shutter
    is open for `shutter_degrees` of each frame's 360, which blurs what moves. `vignette` is the
    share of light that the corners lose. `exposure` is in stops, `contrast` and `saturation` are
    factors, and a `warmth` of 1 is about the change from daylight to evening.
    """

    f_stop: float | None = None
    shutter_degrees: float = 0.0
    vignette: float = 0.0
    exposure: float = 0.0
    contrast: float = 1.0
    saturation: float = 1.0
    warmth: float = 0.0

    def __post_init__(self) -> None:
        limits = _LIMITS | ({} if self.f_stop is None else {"f_stop": (0.1, 64)})
        for name, (least, most) in limits.items():
            object.__setattr__(self, name, require_number(name, getattr(self, name), least, most))

    @property
    def develops(self) -> bool:
        """Whether it changes the picture of a single instant, as all but the shutter do."""
        return self != Lens(shutter_degrees=self.shutter_degrees)

    def blur(self, camera: Camera) -> float:
        """The radius to which a point at infinity spreads, as a share of the picture's height."""
        if self.f_stop is None:
            return 0.0
        focal = SENSOR_MM / 2 / math.tan(camera.fov / 2)
        return focal**2 / (self.f_stop * max(1000 * camera.focus - focal, focal)) / SENSOR_MM / 2
