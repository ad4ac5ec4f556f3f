"""The head as hair meets it: how far it reaches in each direction, and where hair grows on it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion.rotations import dot, length, normalized
from motiondb.stage.face.curves import MIRROR
from motiondb.stage.face.ears import ear
from motiondb.stage.face.sculpt import MM, Sculpt
from motiondb.stage.ways import way_of

CENTRE = np.array([0.0, -0.005, -0.07])  # from which the whole of the head's outside is in sight
CELLS = 97  # to a side of a map of directions
BUILDS = (0.0, 1.0)  # hair keeps clear of the slightest head and of the broadest
NECK_CUT = np.array([0, -1, -0.3]) / 0.128  # the head ends where this times a place is 1
DRAPE_METRES = 0.035  # hair bridges the ears, nose and chin in curves no tighter than this
# Degrees round the head from the front, and the height there above which hair grows.
HAIRLINE = np.array(
    [
        (0, 0.065),
        (18, 0.066),
        (36, 0.064),
        (48, 0.054),
        (56, 0.036),
        (63, 0.018),
        (70, 0.0),
        (77, -0.012),
        (82, -0.008),
        (86, 0.017),
        (96, 0.023),
        (108, 0.015),
        (118, -0.012),
        (128, -0.04),
        (145, -0.058),
        (180, -0.062),
    ]
).T


@dataclass(frozen=True, eq=False)
class Shell:
    """Distances from CENTRE, in an octahedral map of directions whose middle is straight up."""

    reaches: Floats

    def reach(self, ways: Floats) -> Floats:
        from scipy.ndimage import map_coordinates

        found: Floats = map_coordinates(self.reaches, _cells(ways), order=1, mode="nearest")
        return found

    def height(self, places: Floats) -> Floats:
        return length(places - CENTRE) - self.reach(places - CENTRE)

    def at(self, ways: Floats, height: Floats | float = 0.0) -> Floats:
        return CENTRE + normalized(ways) * (self.reach(ways) + height)[..., None]

    def normals(self, places: Floats) -> Floats:
        steps = 0.006 * np.eye(3)
        ahead, behind = (self.height(places[..., None, :] + own) for own in (steps, -steps))
        return normalized(ahead - behind)


@cache
def skin() -> Shell:
    """The outside of the built-in head at any build, without its ears."""
    ways, sculpts = _ways().reshape(-1, 3), [Sculpt(build) for build in BUILDS]
    reaches = np.full(len(ways), 0.135)
    for _ in range(9):  # inwards, by the distance that is left
        places = (CENTRE + ways * reaches[:, None]) * MM
        reaches -= np.min([own.distance(places) for own in sculpts], axis=0) / MM
        reaches /= np.maximum(reaches * (ways @ NECK_CUT) / (1 - CENTRE @ NECK_CUT), 1)
    return Shell(reaches.reshape(CELLS, CELLS))


@cache
def drape() -> Shell:
    """What hair may not enter: the skin, with its hollows and sharp parts bridged."""
    ways, reaches = _ways().reshape(-1, 3), skin().reaches.ravel()
    ears = np.vstack([ear(build, 0)[0] for build in BUILDS]) / MM
    tops = np.vstack([ears - CENTRE, ears * MIRROR - CENTRE, ways * reaches[:, None]])
    # Only what is steep holds hair away from its neighbours.
    steep = dot(skin().normals(tops + CENTRE), normalized(tops)) < 0.85
    tops = tops[steep | (np.arange(len(tops)) < 2 * len(ears))].astype("f4")
    fall = 0.1**2 / DRAPE_METRES
    towards, heights = fall * normalized(tops).T, length(tops) - fall
    bridged = [(own @ towards + heights).max(axis=1) for own in _ways().astype("f4")]
    return Shell(np.maximum(bridged, skin().reaches))


def around(places: Floats) -> Floats:
    """Radians round the head from the front, towards its left."""
    return np.arctan2(places[..., 0], places[..., 2] - CENTRE[2])


def hairline(radians: Floats) -> Floats:
    return np.interp(np.degrees(abs(radians)), *HAIRLINE)


def above_hairline(places: Floats) -> Floats:
    """About how many metres of scalp lie between each place and bare skin."""
    turns = np.linspace(-np.pi, np.pi, 241)
    apart = length(places[..., None, :] - on_hairline(turns)).min(axis=-1)
    return np.where(places[..., 1] > hairline(around(places)), apart, -apart)


def on_hairline(radians: Floats) -> Floats:
    rises = np.linspace(-1.2, 1.3, 60)
    meridians = skin().at(way_of(radians[:, None], rises))[..., 1]
    own = [np.interp(y, ys, rises) for y, ys in zip(hairline(radians), meridians, strict=True)]
    return skin().at(way_of(radians, np.array(own)))


def _cells(ways: Floats) -> Floats:
    """(2, ...): where directions lie in a map. `chains._least_room` does the same."""
    x, y, z = np.moveaxis(ways / abs(ways).sum(axis=-1, keepdims=True), -1, 0)
    folded = np.copysign(1 - abs(z), x), np.copysign(1 - abs(x), z)
    return (np.where(y < 0, folded, (x, z)) + 1) * (CELLS - 1) / 2


def _ways() -> Floats:
    x, z = np.indices((CELLS, CELLS)) * 2 / (CELLS - 1) - 1
    y = 1 - abs(x) - abs(z)
    x, z = np.where(y < 0, (np.copysign(1 - abs(z), x), np.copysign(1 - abs(x), z)), (x, z))
    return normalized(np.stack([x, y, z], axis=-1))
