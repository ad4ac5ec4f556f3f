"""Directions and places in the world, from angles and from the ground."""

from __future__ import annotations

import math

import numpy as np

from motiondb.kernels import Floats

GRAVITY = np.array([0.0, -9.81, 0.0])


def way_of(heading: Floats | float, rise: Floats | float = 0.0) -> Floats:
    """(..., 3): unit vectors along `heading`, and `rise` radians above the level."""
    level = np.cos(rise)
    parts = np.sin(heading) * level, np.sin(rise), np.cos(heading) * level
    return np.stack(np.broadcast_arrays(*parts), axis=-1)


def heading_of(way: Floats) -> float:
    """In radians, of one vector (3,)."""
    return math.atan2(way[0], way[2])


def floor_point(place: complex) -> Floats:
    """(3,) at height 0, from z + ix."""
    return np.array([place.imag, 0, place.real])
