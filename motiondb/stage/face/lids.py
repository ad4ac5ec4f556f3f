"""The left eye's lids: loops of vertices from the eyeball out to the face. In millimetres."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.stage.face.curves import by_build, ramp, vectors
from motiondb.stage.face.meshing import Hole
from motiondb.stage.face.sculpt import BALL, BALL_RADIUS, LID_RADIUS, Sculpt

HOLE = Hole(x=32.8, y=1.0, wide=20.5, high=13.5)
INNER_X, OUTER_X = 18.2, 46.8
# How far each loop is from the lid's edge to the hole's rim. The first is tucked under the edge.
LOOPS = (
    (0, 0, 0.07, 0.22, 0.36, 0.46, 0.57, 0.78, 1),
    (0, 0, 0.15, 0.46, 1),
    (0, 0, 0.46, 1),
)
EDGE, CREASE = 1, 0.46  # the number of the loop at the lid's edge, and the share at its fold
AROUND = (36, 20, 10)


def angles(level: int) -> Floats:
    """From the outer corner, over the upper lid."""
    return np.arange(AROUND[level]) * 2 * np.pi / AROUND[level]


def opening(turns: Floats, build: float) -> tuple[Floats, Floats]:
    """The x and y of the lids' edges."""
    across, rise = np.cos(turns), np.sin(turns)
    upper = by_build(build, 6.3, 5.3) * (1 - 0.17 * across) * np.abs(rise) ** 1.3
    lower = by_build(build, 5.3, 4.6) * (1 + 0.17 * across) * np.abs(rise) ** 1.45
    tilt = by_build(build, 1.5, 0.8) * across - 0.7
    x = (INNER_X + OUTER_X) / 2 + (OUTER_X - INNER_X) / 2 * across
    return x, tilt + np.where(rise > 0, upper, -lower)


def on_ball(x: Floats, y: Floats, radius: Floats | float) -> Floats:
    ahead = np.sqrt(np.maximum(radius**2 - (x - BALL[0]) ** 2 - (y - BALL[1]) ** 2, 0))
    return vectors(x, y, BALL[2] + ahead)


def loops(sculpt: Sculpt, level: int) -> Floats:
    """(loops, around, 3)."""
    turns, shares = angles(level), np.array(LOOPS[level])[:, None]
    edge, rim = np.array(opening(turns, sculpt.build)), np.array(HOLE.outline(turns))
    x, y = edge[:, None] + shares * (rim - edge)[:, None]
    places = sculpt.from_ahead(x, y)
    lid = on_ball(edge[0], edge[1], LID_RADIUS - 0.4 * ramp(np.sin(turns), 0.2, -0.4))
    places[..., 2] += (
        (lid[:, 2] - places[EDGE, :, 2]) * ramp(shares, 0.9, -0.1) / ramp(0, 0.9, -0.1)
    )
    places[..., 2] -= 0.7 * crease(turns, shares)
    places[0] = BALL + (lid - BALL) * (BALL_RADIUS - 1.0) / LID_RADIUS
    places[0, :, :2] = lid[:, :2] + 0.35 * (places[0, :, :2] - lid[:, :2])
    return places


def crease(turns: Floats, shares: Floats) -> Floats:
    return np.asarray(np.exp(-(((shares - CREASE) / 0.09) ** 2)) * ramp(np.sin(turns), 0, 0.6))
