"""Actions: the simple movements of a face, as what each adds to places. In millimetres."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.stage.face import lids, lips
from motiondb.stage.face.curves import bell, folded, ramp, vectors
from motiondb.stage.face.sculpt import BALL
from motiondb.stage.face.shell import Shell

HINGE, JAW_RADIANS = np.array([0.0, -22.0, -72.0]), 0.2
MEETING = 0.16  # of the opening's height, from the lower lid, where closed lids meet
OVERLAP_MM = 0.7  # of the upper lid over the lower
Actions = dict[str, Floats]


def jaw_drop(places: Floats) -> Floats:
    """Of what is fixed to the jaw."""
    return rot.rotate(rot.about((1, 0, 0), JAW_RADIANS), places - HINGE) + HINGE - places


def skin_actions(shell: Shell) -> Actions:
    actions = _mouth(shell) | brow_actions(shell.places)
    return actions | _lids(shell)


def brow_actions(places: Floats) -> Actions:
    """These move the brows' hair as they do the skin under it."""
    own, side = folded(places), np.sign(places[:, 0])
    x, y, z = own.T
    # The lids stay on the eyeball.
    free = ramp(np.hypot((x - BALL[0]) / 1.7, y), 6.5, 17) * ramp(z, -45, -10) * ramp(y, -6, 10)
    band = free * ramp(y, 75, 24)
    inner, outer = band * ramp(x, 46, 8), band * bell(own, (44,), (20,))
    slope = -0.3 * ramp(y, 15, 45)  # the forehead leans back
    return {
        "brow_inner": 6.5 * inner[:, None] * vectors(0, 1, slope),
        "brow_outer": 5.5 * outer[:, None] * vectors(0, 1, slope),
        "brow_knit": (band * bell(own, (14,), (22,)))[:, None]
        * vectors(-3.6 * side * ramp(x, 0, 14), 0, 1.5),
    }


def _mouth(shell: Shell) -> Actions:
    own, side, build = folded(shell.places), np.sign(shell.places[:, 0]), shell.sculpt.build
    (x, y, z), wide = own.T, lips.half_width(build)
    height = y - lips.line(x, build)
    turns, shares = lips.angles(shell.level), np.array(lips.LOOPS[shell.level])[:, None]
    height[shell.lips] = np.where(shares > 0, height[shell.lips], 1e-6 * np.sign(turns))
    # In elliptic coordinates around the lips' line, `lip` goes from -1 below to 1 above. It jumps
    # across that line, and is smooth everywhere else.
    elliptic = np.arccosh((x + 1j * height) / wide)
    lip, away = np.sin(elliptic.imag), wide * np.sinh(elliptic.real)
    ahead = ramp(z, -50, -12)
    under_nose = ramp(y - 0.7 * np.maximum(x - 12, 0), -36, -60)
    near, around = ahead * ramp(away, 24, 3) * under_nose, ahead * ramp(away, 42, 0) * under_nose
    upper, lower = np.maximum(lip, 0), np.maximum(-lip, 0)
    across = np.minimum(x / wide, 1.5)
    red = shell.spread(shell.lips, ramp(shares, 1.7, 0.5) + 0 * turns)

    jaw = 0.42 + 0.58 * lower**0.9 - 0.42 * upper**0.8
    jaw += (1 - jaw) * ramp(height, -6, -34)
    jaw *= ramp(y, -22, -62) * ramp(z, -85, -35) * ramp(y - 0.35 * z, -142, -108)
    corner = ahead * bell(own, (wide + 3, lips.LINE_Y + 2), (19, 19)) * ramp(x, 0, wide)
    cheek = ahead * bell(own, (38, -32), (19, 17)) * ramp(y, -7, -22)
    sneer = ahead * bell(own, (13, -40), (13, 19)) * ramp(y, -4, -20)
    # The cheek swells beyond the line from the nose's wing to past the mouth's corner.
    beyond = x - 17 - (wide - 12) * np.sqrt(np.clip((-36 - y) / 30, 0, 2))
    fold = ahead * ramp(beyond, -3, 6) * bell(own, (30, -48), (20, 16))
    chin = ahead * bell(own, (0, -92), (20, 14))

    def moved(
        weights: Floats, out: Floats | float, up: Floats | float, on: Floats | float
    ) -> Floats:
        return weights[:, None] * vectors(out * side, up, on)

    return {
        "jaw": jaw[:, None] * jaw_drop(shell.places) + moved(corner, -2, 0, 0),
        "wide": moved(around, 5 * across, 0, -2.6 * across**2),
        "narrow": moved(around, -9.5 * across, 0, 3.5 + 3.5 * across**2),
        "pout": moved(near * red, 0, 1.2 * lip * ramp(away, 0, 5), 3.0 * np.abs(lip)),
        "smile": moved(corner, 4.5, 5.8 * np.minimum(across, 1), -3.5)
        + moved(around, 0, 1.3, 0)
        + moved(fold, 0.5, 0.8, 2.0),
        "frown": moved(corner, 0.5, -6.5, -0.5),
        "upper_up": moved(near * upper, 0, 4.0, 0.6),
        "lower_down": moved(near * lower, 0, -4.0, 0.6),
        "lower_in": moved(near * lower * ramp(away, 17, 2), 0, 1.5, -4.5),
        "press": moved(
            red * np.abs(lip), 0, -np.sign(lip) * (0.6 + 0.27 * away), -1.6 * ramp(away, 0, 3)
        ),
        "raise": moved(near, 0, 3.0 * ramp(x, 34, 8), 0.5) + moved(chin, 0, 1.0, 1.5),
        "cheeks": moved(cheek, 1.0, 3.5, 3.0),
        "sneer": moved(sneer, 0.8, 4.0, 0.8),
    }


def _lids(shell: Shell) -> Actions:
    """Each slides over the eyeball. `shut` is a blink, and the others are shares of the opening."""
    turns, shares = lids.angles(shell.level), np.array(lids.LOOPS[shell.level])[:, None]
    build, rest = shell.sculpt.build, shell.places[shell.lids[0]]
    gap = lids.opening(-turns, build)[1] - lids.opening(turns, build)[1]  # to the other lid
    upper, follows = np.sin(turns) > 0, ramp(shares, 0.95, -0.25) / ramp(0, 0.95, -0.25)
    overlap = OVERLAP_MM * np.abs(np.sin(turns)) ** 0.5
    rises = {
        "shut": np.where(upper, (1 - MEETING) * gap - overlap, MEETING * gap),
        "squint": np.where(upper, 0, gap),
        "tilt": np.abs(np.sin(turns)) * np.cos(turns) * 3.0 + 0.4 * np.cos(turns),
        "lift": np.where(upper, -gap, 0.65 * gap),
    }
    actions = {}
    for name, rise in rises.items():
        # Only a blink goes far enough for the ball's curve to matter; the rest follow a tangent.
        step = 1.0 if name == "shut" else 0.25
        slid = lids.on_ball(
            rest[..., 0], rest[..., 1] + step * rise * follows, rot.length(rest - BALL)
        )
        moves = (slid - rest) / step
        moves[..., 2] *= ramp(rest[..., 2] - BALL[2], 0, 5)
        if name == "shut":
            moves[..., 2] += 0.7 * lids.crease(turns, shares)
        for at, (side, way) in enumerate((("Left", 1), ("Right", -1))):
            actions[name + side] = np.zeros_like(shell.places)
            actions[name + side][shell.lids[at]] = moves * (way, 1, 1)
        actions[name] = actions[name + "Left"] + actions[name + "Right"]
    return actions
