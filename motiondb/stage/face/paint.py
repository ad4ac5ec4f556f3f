"""The skin's vertex colours: warmth, lips, lids and soft occlusion, as shares of its colour."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.stage.face import lids, lips
from motiondb.stage.face.curves import bell, by_build, folded, ramp
from motiondb.stage.face.shell import Shell

WARM = (1.0, 0.74, 0.74)
LIPS = {"slight": np.array([0.84, 0.36, 0.42]), "broad": np.array([0.84, 0.53, 0.56])}
WET = (0.6, 0.2, 0.24)
SHADE = (0.42, 0.27, 0.25)  # light that has bounced off skin is red
LID, LASH_LINE, NOSTRIL = (0.8, 0.68, 0.7), (0.2, 0.14, 0.14), (0.16, 0.07, 0.06)
NOSTRIL_SHARES = (1.25, 1.0, 0.3)  # by level, as large triangles would smear it
STUBBLE = (0.8, 0.84, 0.9)
OCCLUSION_MM = np.array([3.0, 8.0, 18.0])


def skin_colours(shell: Shell) -> Floats:
    """(vertices, 4), linear."""
    places, build = folded(shell.places), shell.sculpt.build
    colours = np.ones((len(places), 4))

    def tint(colour: Floats | tuple[float, ...], share: Floats) -> None:
        colours[:, :3] *= 1 + share.clip(0, 1)[:, None] * (np.array(colour) - 1)

    ears = np.isfinite(shell.ear_light)
    tint(WARM, by_build(build, 0.65, 0.4) * bell(places, (42, -32, 5), (20, 17, 30)))
    tint(WARM, 0.5 * bell(places, (0, -36, 36), (14, 11, 16)) + 0.55 * ears)
    beard = ramp(places[:, 1] + 48 - 0.25 * np.maximum(-places[:, 2], 0), 5, -14)
    beard *= ramp(places[:, 2], -70, -45) * ramp(places[:, 1], -140, -112)
    tint(STUBBLE, 0.6 * ramp(build, 0.55, 1) * beard)
    tint(SHADE, np.where(ears, 1.3 * (1 - shell.ear_light), _occlusion(shell)))
    tint(NOSTRIL, NOSTRIL_SHARES[shell.level] * shell.sculpt.nostril(places))

    turns, shares = lids.angles(shell.level), np.array(lids.LOOPS[shell.level])[:, None]
    upper = ramp(np.sin(turns), -0.35, 0.25)
    lid = by_build(build, 0.9, 0.5) * ramp(shares, 0.95, 0.1) * (0.45 + 0.55 * upper)
    tint(LID, shell.spread(shell.lids, lid))
    tint(SHADE, shell.spread(shell.lids, 0.5 * lids.crease(turns, shares)))
    lashes = ramp(shares, 0.14, 0) * np.maximum(
        upper, by_build(build, 0.6, 0.4) * ramp(np.cos(turns), -1.3, 0.6)
    )
    lashes[0] *= upper
    tint(LASH_LINE, shell.spread(shell.lids, lashes))
    tint(WARM, shell.spread(shell.lids[:, 0], 1 - upper))

    turns, shares = lips.angles(shell.level), np.array(lips.LOOPS[shell.level])[:, None]
    red = LIPS["slight"] + ramp(build, 0.1, 0.8) * (LIPS["broad"] - LIPS["slight"])
    tint(red, shell.spread(shell.lips, ramp(shares, 1.12, 0.82) * (0.93 + 0.07 * np.sin(turns))))
    tint(WET, shell.spread(shell.lips, ramp(shares, 0.22, -0.1) + 0 * turns))
    tint(SHADE, shell.spread(shell.lips, 0.75 * np.cos(turns) ** 12 * ramp(shares, 1.45, 0.7)))
    return colours


def _occlusion(shell: Shell) -> Floats:
    """By how much nearer the skin is, from above each place, than it would be over a plane."""
    places = shell.places
    level, slopes = shell.sculpt.slope(places)
    steep = np.linalg.norm(slopes, axis=1)
    above = places + OCCLUSION_MM[:, None, None] * slopes / steep[:, None]
    clear = shell.sculpt.distance(above.reshape(-1, 3)).reshape(len(above), -1) - level
    return np.asarray(1.1 * (1 - clear / steep / OCCLUSION_MM[:, None]).clip(0, 1).mean(axis=0))
