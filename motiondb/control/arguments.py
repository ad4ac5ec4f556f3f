"""Checks of what a Matcher, a Crowd, a BlendSpace and Layers are all given."""

from __future__ import annotations

import numpy as np

from motiondb.database.database import Database
from motiondb.errors import MotiondbError, require_between, require_type
from motiondb.kernels import Floats
from motiondb.motion import ground
from motiondb.motion.arrays import numbers
from motiondb.motion.floor_places import inside
from motiondb.plan.plan import MAX_METRES
from motiondb.plan.targets import MAX_SECONDS

SHORTEST_STEP = 1e-6  # seconds; over less, a foot's velocity would be rounding error
MAX_DEGREES = 1e6


def require_database(db: Database) -> None:
    require_type(db, Database, "Open one with motiondb.open_database.")


def checked_seconds(dt: float) -> float:
    try:
        if 0 <= dt <= MAX_SECONDS:
            return float(dt)
    except (TypeError, ValueError):
        pass
    raise MotiondbError(f"dt is {dt!r}. Give seconds from 0 to {MAX_SECONDS}.")


def rows_of(name: str, values: object, shape: tuple[int, ...]) -> Floats:
    """A value for each character, from that or from one for all."""
    own = numbers(name, values)
    if own.shape not in (shape, shape[1:]):
        each = f", or {shape} for one each" * (shape[0] > 1)
        one = "two numbers" if shape[1:] else "a number"
        raise MotiondbError(f"the shape of {name} is {own.shape}. Give {one}{each}.")
    return np.broadcast_to(own, shape)


def starts_of(db: Database, places: Floats, facings: Floats) -> tuple[ground.Planar, Floats]:
    """Inside places and headings, from the source's two ground axes and degrees."""
    require_between("a place", np.abs(places).max(), 0, MAX_METRES, "metres")
    require_between("a facing", np.abs(facings).max(), 0, MAX_DEGREES, "degrees")
    return inside(db.skeleton.space, places), np.radians(facings)
