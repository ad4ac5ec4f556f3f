"""Between places on a source's two ground axes and the planar numbers that are used inside."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from motiondb.motion import ground
from motiondb.motion.space import Space


def inside(space: Space, places: ArrayLike) -> ground.Planar:
    """From (..., 2)."""
    return ground.planar(np.asarray(places) @ space.ground_matrix)


def outside(space: Space, place: complex) -> tuple[float, float]:
    first, second = (space.ground_matrix @ (place.imag, place.real)).tolist()
    return first, second
