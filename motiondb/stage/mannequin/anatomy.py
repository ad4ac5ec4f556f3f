"""The shapes of a human body, fitted to the joints of a T-pose.

Lengths are metres on an adult. A profile's rows are as in `Loft`.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion.posture import AHEAD, UP
from motiondb.motion.skeleton import ARM, LEG, SIDES
from motiondb.stage.mannequin.fitting import Fitting
from motiondb.stage.mannequin.lofts import Loft, capsule

Colour = tuple[float, ...]

# Linear. The joints of each side have the colours that they have in plots.
CORE = (0.035, 0.042, 0.055)
VISOR = (0.012, 0.015, 0.022)
JOINTS = {"left": (0.02, 0.19, 0.55), "right": (0.85, 0.2, 0.02)}

HEAD_METRES = 0.232

# fmt: off
_PELVIS = [(-0.17, 0, 0, 0), (-0.12, 0.05, 0.06, 0), (0.0, 0.125, 0.102, -0.01),
           (0.12, 0.152, 0.106, -0.008), (0.24, 0.138, 0.094, 0), (0.3, 0.115, 0.078, 0.002),
           (0.33, 0, 0, 0.002)]
_WAIST = [(0.15, 0, 0, 0), (0.22, 0.115, 0.078, 0.002), (0.38, 0.11, 0.08, 0.006),
          (0.55, 0.118, 0.084, 0.008), (0.65, 0, 0, 0.008)]
_CHEST = [(0.4, 0, 0, 0.008), (0.43, 0.112, 0.082, 0.008), (0.52, 0.134, 0.099, 0.01),
          (0.72, 0.148, 0.115, 0.013), (0.88, 0.16, 0.108, 0.008), (1.0, 0.17, 0.086, -0.002),
          (1.08, 0.148, 0.066, -0.009), (1.15, 0.072, 0.052, -0.012), (1.18, 0, 0, -0.012)]
_NECK = [(0, 0, 0, 0), (0.1, 0.056, 0.052, 0), (0.5, 0.044, 0.047, 0), (0.9, 0.041, 0.044, 0),
         (1, 0, 0, 0)]
_HEAD = [(0, 0, 0, 0.052), (0.05, 0.034, 0.04, 0.042), (0.18, 0.06, 0.074, 0.018),
         (0.38, 0.072, 0.09, 0.006), (0.62, 0.078, 0.099, -0.002), (0.8, 0.071, 0.088, -0.005),
         (0.93, 0.048, 0.059, -0.007), (1, 0, 0, -0.008)]
_VISOR = [(0, 0, 0, 0), (0.06, 0.062, 0.058, 0), (0.3, 0.071, 0.068, 0), (0.7, 0.072, 0.068, 0),
          (0.94, 0.064, 0.058, -0.002), (1, 0, 0, -0.002)]
_THIGH = [(-0.07, 0, 0, 0), (0.0, 0.056, 0.062, 0), (0.2, 0.076, 0.085, 0.004),
          (0.5, 0.07, 0.078, 0.007), (0.82, 0.053, 0.057, 0.003), (0.94, 0.046, 0.048, 0),
          (0.975, 0, 0, 0)]
_SHIN = [(0.025, 0, 0, 0), (0.06, 0.044, 0.046, 0), (0.28, 0.054, 0.06, -0.011),
         (0.55, 0.043, 0.047, -0.007), (0.85, 0.029, 0.033, 0), (0.95, 0.028, 0.031, 0),
         (0.98, 0, 0, 0)]
_UPPER_ARM = [(0.0, 0, 0, 0), (0.08, 0.044, 0.044, 0), (0.22, 0.051, 0.05, 0),
              (0.55, 0.042, 0.047, 0.002), (0.85, 0.035, 0.036, 0), (0.93, 0.031, 0.032, 0),
              (0.965, 0, 0, 0)]
_FOREARM = [(0.035, 0, 0, 0), (0.08, 0.032, 0.032, 0), (0.28, 0.039, 0.041, 0),
            (0.65, 0.027, 0.032, 0), (0.92, 0.02, 0.026, 0), (0.97, 0, 0, 0)]
_PALM = [(0.05, 0, 0, 0), (0.15, 0.026, 0.015, 0), (0.55, 0.041, 0.017, -0.002),
         (0.92, 0.042, 0.013, 0), (1.08, 0, 0, 0)]
# The half width, and the height as a share of the ankle's.
_SHOE = [(0, 0, 0.5), (0.05, 0.025, 0.8), (0.22, 0.036, 1.0), (0.42, 0.039, 0.92),
         (0.7, 0.047, 0.54), (0.9, 0.039, 0.38), (0.97, 0.024, 0.3), (1, 0, 0.28)]
# fmt: on
FINGER_RADIUS = 0.0098


class Anatomy(Fitting):
    def lofts(self) -> Iterator[Loft]:
        yield from self._trunk()
        yield from self._head()
        for side in SIDES:
            yield from self._leg(side)
            yield from self._arm(side)

    def _ball(self, joint: int, radius: float, colour: Colour) -> Loft:
        place = self.places[joint]
        return capsule(place, place, [radius * self.size] * 2, [joint] * 2, colour)

    def _trunk(self) -> Iterator[Loft]:
        low, high, carriers, (hips, chest) = self.low, self.high, self.spine(), self.widths()
        yield Loft(low, high, AHEAD, self.rows(_PELVIS, hips), carriers, boxy=0.15)
        yield Loft(low, high, AHEAD, self.rows(_WAIST, min(hips, chest)), carriers, CORE, 0.15)
        yield Loft(low, high, AHEAD, self.rows(_CHEST, chest), carriers, boxy=0.22)

    def _head(self) -> Iterator[Loft]:
        head, chin, size = self.head, self.chin(), self.size
        yield Loft(chin, chin + HEAD_METRES * size * UP, AHEAD, self.rows(_HEAD), [(0, head)])
        low, high = (chin + size * np.array([0, rise, 0.041]) for rise in (0.108, 0.148))
        yield Loft(low, high, AHEAD, self.rows(_VISOR), [(0, head)], VISOR, 0.08)
        base, top = self.high - 0.012 * size * AHEAD, chin + size * np.array([0, 0.08, -0.002])
        carriers = [(0.3, self.chest), (0.75, head)]
        yield Loft(base, top, AHEAD, self.rows(_NECK), carriers, CORE)

    def _leg(self, side: str) -> Iterator[Loft]:
        hip, knee, ankle = self.skeleton.limb(side, LEG)
        yield self._ball(hip, 0.066, CORE)
        yield self.bone(hip, knee, _THIGH)
        yield self._ball(knee, 0.046, JOINTS[side])
        yield self.bone(knee, ankle, _SHIN)
        yield self._ball(ankle, 0.031, JOINTS[side])
        yield self.shoe(side, _SHOE)

    def _arm(self, side: str) -> Iterator[Loft]:
        shoulder, elbow, wrist = self.skeleton.limb(side, ARM)
        root = self.high + 0.45 * (self.places[shoulder] - self.high) - 0.01 * self.size * UP
        radii = [0.04 * self.size, 0.036 * self.size]
        yield capsule(root, self.places[shoulder], radii, (self.chest, shoulder), CORE)
        yield self._ball(shoulder, 0.052, JOINTS[side])
        yield self.bone(shoulder, elbow, _UPPER_ARM)
        yield self._ball(elbow, 0.032, JOINTS[side])
        yield self.bone(elbow, wrist, _FOREARM)
        yield self._ball(wrist, 0.021, CORE)
        yield from self._hand(wrist, rot.normalized(self.places[wrist] - self.places[elbow]))

    def _hand(self, wrist: int, outward: Floats) -> Iterator[Loft]:
        size, place = self.size, self.places[wrist]
        knuckles, back, fingers = self.hand(wrist, outward)
        yield Loft(place, knuckles, back, self.rows(_PALM), [(0, wrist)], boxy=0.3)
        for joints, points in fingers:
            radii = FINGER_RADIUS * size * np.linspace(1.12, 0.85, len(points))
            for at, (start, end) in enumerate(pairwise(points)):
                yield capsule(start, end, radii[at : at + 2].tolist(), [joints[at]] * 2)
