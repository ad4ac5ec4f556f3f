"""Lamp: a distant light that a script puts up."""

from __future__ import annotations

import math
from dataclasses import dataclass

from motiondb.formats.colours import linear, named_colour
from motiondb.kernels import Floats
from motiondb.stage.ways import way_of

MOST_LIGHTS = 3  # that the shaders have room for, whether lamps or a probe's


@dataclass(frozen=True, eq=False)
class Lamp:
    """`direction` points at it. A `colour` of 1 is as bright as the studio's key light.

    `radius` is its apparent one, in radians.
    """

    direction: Floats
    colour: Floats
    radius: float

    @classmethod
    def of(
        cls, angle: float, pitch: float, colour: str = "white", strength: float = 1, size: float = 6
    ) -> Lamp:
        """`angle` is a facing towards it, and `size` its width. Those and `pitch` are degrees."""
        way = way_of(math.radians(angle), math.radians(pitch))
        return cls(way, linear(named_colour(colour)) * strength, math.radians(size) / 2)
