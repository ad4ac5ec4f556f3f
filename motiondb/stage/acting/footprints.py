"""Footprint: the floor that a prop or a character takes up."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.decode.wayfinding import nearest_on
from motiondb.kernels import Floats
from motiondb.motion import ground

STEP_METRES, HEADROOM_METRES = 0.1, 1.8  # what is all below or all above these is not in the way
_WAYS = np.exp(2j * np.pi * (np.arange(16) + 0.01) / 16)


@dataclass(frozen=True, eq=False)
class Footprint:
    """All within `radius` of a convex polygon, or of one point. Corners are z + ix, in order."""

    name: str
    corners: ground.Planar
    radius: float

    @classmethod
    def under(cls, name: str, points: Floats) -> Footprint | None:
        """Of what lies within `points` (count, 3), unless it can be walked over or under."""
        if points[:, 1].max() < STEP_METRES or points[:, 1].min() > HEADROOM_METRES:
            return None
        flat = ground.planar(points[:, ::2]).round(4)
        outermost = flat[(flat * _WAYS[:, None].conj()).real.argmax(axis=1)]
        return cls(name, np.array(list(dict.fromkeys(outermost.tolist()))), 0.01)

    def nearest(self, place: complex) -> complex:
        """On the polygon's edge."""
        own = nearest_on(np.array(place), self.corners, np.roll(self.corners, -1))
        return complex(own[np.abs(own - place).argmin()])

    def holds(self, place: complex, margin: float) -> bool:
        turns = ((place - self.corners) * (np.roll(self.corners, -1) - self.corners).conj()).imag
        return bool((turns > 0).all()) or abs(self.nearest(place) - place) < self.radius + margin
