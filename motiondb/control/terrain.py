"""The ground near each character, as planes from a user's function of height."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.joins.live.cast import PLANE, Cast, Records
from motiondb.kernels import Floats
from motiondb.motion import ground

Ground = Callable[[Any, Any], Any]

# For an adult: how far to each side a slope is measured. The body's reaches over both feet.
BODY_METRES, FOOT_METRES = 0.3, 0.06
STEEPEST = 1.0  # anything steeper is a ledge
_AROUND = np.array([0, 1, -1, 1j, -1j])


def planes_under(cast: Cast, heights: Ground, matrix: Floats, size: float) -> Records:
    """(characters, 1 + feet). `matrix` is the space's `ground_matrix`."""
    places = np.column_stack([cast.roots["place"], cast.feet["ankle"] + cast.feet["offset"]])
    reach = size * np.array([BODY_METRES, *[FOOT_METRES] * cast.feet.shape[1]])
    points = ground.points_of(places[..., None] + reach[:, None] * _AROUND) @ matrix.T
    at, ahead, behind, left, right = np.moveaxis(_asked(heights, points), -1, 0)
    planes = np.empty(places.shape, PLANE)
    planes["place"], planes["height"] = places, at
    planes["height"][:, 0] = (ahead + behind + left + right)[:, 0] / 4
    planes["slope"] = _slope(behind, at, ahead, reach) + 1j * _slope(right, at, left, reach)
    return planes


def _slope(before: Floats, at: Floats, after: Floats, reach: Floats) -> Floats:
    """For the body, the mean of both sides. For a foot, the gentler: a stair does not tilt it."""
    first, second = (at - before) / reach, (after - at) / reach
    slope = np.where(np.abs(first) < np.abs(second), first, second)
    slope[:, 0] = (first + second)[:, 0] / 2
    return slope.clip(-STEEPEST, STEEPEST)


def _asked(heights: Ground, points: Floats) -> Floats:
    first, second = points.reshape(-1, 2).T
    try:
        given = heights(first, second)
    except (TypeError, ValueError):
        given = None
    if np.shape(given) != first.shape:  # it takes one point at a time
        given = list(map(heights, first.tolist(), second.tolist()))
    try:
        values = np.asarray(given, float).reshape(first.shape)
    except (TypeError, ValueError):
        raise MotiondbError("the ground gave no heights. Return one for each point.") from None
    if not (sound := np.abs(values) < 1e9).all():
        row = int(sound.argmin())
        cause = f"the ground's height at ({first[row]:.2f}, {second[row]:.2f}) is {values[row]:g}."
        raise MotiondbError(f"{cause} Return metres everywhere.")
    return values.reshape(points.shape[:-1])
