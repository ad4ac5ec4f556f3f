"""The lips' left half: loops of vertices from within the mouth out to the face. In millimetres."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.stage.face import landmarks
from motiondb.stage.face.curves import by_build, ramp
from motiondb.stage.face.meshing import Hole
from motiondb.stage.face.sculpt import MM, Sculpt

LINE_Y = float(landmarks.MOUTH[1] * MM)
HOLE = Hole(x=0, y=LINE_Y - 2.5, wide=33.5, high=16.5)
# The lips meet at 0, their colour ends at 1 and the hole's rim is at 2. Under 0 is in the mouth.
LOOPS = (
    (-1, -0.4, 0, 0.1, 0.3, 0.6, 0.88, 1.06, 1.3, 1.62, 2),
    (-1, 0, 0.3, 0.85, 1.15, 2),
    (-1, 0, 0.7, 1.15, 2),
)
AROUND = (27, 13, 7)
# How far a lip stands out from the face, by loop.
_SHARES = LOOPS[0]
_UPPER = (-4.6, -2.6, -0.2, 1.3, 2.7, 3.5, 3.3, 2.6, 1.4, 0.45, 0)
_LOWER = (-4.6, -2.6, -0.2, 1.5, 3.3, 4.0, 3.0, 1.7, 0.3, -0.3, 0)
_CORNER_DENT = 1.3


def angles(level: int) -> Floats:
    """From the lower lip's middle, by the corner at 0, to the upper lip's."""
    return np.linspace(-np.pi / 2, np.pi / 2, AROUND[level])


def half_width(build: float) -> float:
    return by_build(build, 23.0, 25.0)


def line(x: Floats, build: float) -> Floats:
    """The y at which the lips meet. It turns up at the corners, for a friendly face at rest."""
    across = np.minimum(np.abs(x) / half_width(build), 1)
    return np.asarray(LINE_Y + 1.3 * across**3 - 0.6 * np.exp(-((across / 0.2) ** 2)))


def loops(sculpt: Sculpt, level: int) -> Floats:
    """(loops, around, 3)."""
    turns, shares, build = angles(level), np.array(LOOPS[level], float)[:, None], sculpt.build
    across, rise = np.cos(turns).round(9), np.sin(turns)
    x = half_width(build) * across
    meeting = np.array([x, line(x, build)])
    bow = 1 - 0.15 * np.exp(-((across / 0.14) ** 2))
    upper = by_build(build, 7.2, 6.0) * bow * np.abs(rise) ** 1.7
    lower = by_build(build, 9.0, 8.2) * np.abs(rise) ** 1.35
    border = meeting + np.array([0.7 * across, np.where(rise > 0, upper, -lower) + 0.4 * rise])
    rim = np.array([HOLE.wide * across, HOLE.outline(turns)[1]])
    flat = meeting[:, None] + shares.clip(0, 1) * (border - meeting)[:, None]
    flat += (shares - 1).clip(0, 1) * (rim - border)[:, None]
    places = sculpt.from_ahead(*flat)
    out = np.where(rise > 0, np.interp(shares, _SHARES, _UPPER), np.interp(shares, _SHARES, _LOWER))
    places[..., 2] += np.where(shares > 0, out * by_build(build, 1, 0.8) * np.abs(rise) ** 1.5, out)
    places[..., 2] -= _CORNER_DENT * across**6 * ramp(shares, 1.8, 0.6)
    places[..., 1] += 3.0 * rise * ramp(shares, -0.3, -1)
    return places
