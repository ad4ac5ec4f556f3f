"""A source's units and axes, and the way between them and metres with Y up."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from motiondb.errors import MotiondbError, require_between, suggestion
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "cmu": 0.0254 / 0.45}

_HALF = math.sqrt(0.5)
# The turn that brings each up axis to +Y. With Z up it leaves -Y as forward, as in Blender.
UP_TURNS = {
    "y": (0.0, 0.0, 0.0, 1.0),
    "z": (-_HALF, 0.0, 0.0, _HALF),
    "x": (0.0, 0.0, _HALF, _HALF),
    "-y": (0.0, 0.0, 1.0, 0.0),
    "-z": (_HALF, 0.0, 0.0, _HALF),
    "-x": (0.0, 0.0, -_HALF, _HALF),
}


@dataclass(frozen=True)
class Space:
    """A source's units and axes: `metres` is the length of its unit, and `up` its up axis."""

    metres: float = 1.0
    up: str = "y"

    def __post_init__(self) -> None:
        require_between("the unit", self.metres, 1e-9, 1e6, "metres")
        if self.up not in UP_TURNS:
            raise MotiondbError(f"'{self.up}' is no up axis. {suggestion(self.up, UP_TURNS)}")

    @property
    def turn(self) -> Floats:
        """(4,): the xyzw rotation from the source's axes to those with Y up."""
        return np.array(UP_TURNS[self.up])

    @property
    def unit_name(self) -> str:
        """ "m", "cm", "mm", "in" or "cmu", or else the unit's length, like "0.5 m"."""
        named = (
            name for name, size in UNITS.items() if math.isclose(size, self.metres, rel_tol=1e-4)
        )
        return next(named, f"{self.metres:.6g} m")

    @property
    def ground_axes(self) -> tuple[str, str]:
        """The source's two level axes, like ("x", "z")."""
        first, second = (axis for axis in "xyz" if axis != self.up[-1])
        return first, second

    @property
    def ground_matrix(self) -> Floats:
        """(2, 2): points on the source's two ground axes, times this, give inside (x, z)."""
        axes = np.eye(3)[["xyz".index(axis) for axis in self.ground_axes]]
        return rot.rotate(self.turn, axes)[:, [0, 2]].round()


def metres_per_unit(units: str | float) -> float:
    try:
        return UNITS.get(str(units).strip().lower()) or float(units)
    except ValueError:
        remedy = f"Use {', '.join(UNITS)}, or a number of metres for each unit."
        raise MotiondbError(f"'{units}' is no unit. {remedy}") from None
