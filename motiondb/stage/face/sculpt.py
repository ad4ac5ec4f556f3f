"""The head's form, as a field that is about the distance from the skin. All is in millimetres."""

from __future__ import annotations

from functools import partial

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.stage.face import landmarks
from motiondb.stage.face.curves import bell, by_build, folded, ramp, vectors

MM = 1000.0
BALL, BALL_RADIUS = landmarks.EYEBALL * MM, landmarks.EYEBALL_RADIUS * MM
LID_RADIUS = BALL_RADIUS + 1.9  # a morph moves a lid along a chord, which must clear the ball
NECK_TOP, NECK_BASE = landmarks.NECK_TOP * MM, landmarks.NECK_BASE * MM
WIDEST_Z, BEHIND = -62.0, 30.0  # where the face's sections are widest, and how far they go on
# A level section a row: y, then the front's z, half the width and squareness, slight and broad.
SECTIONS = np.array(
    [
        (-135, 0, 6, 20, 33, 1.9, 2.0),
        (-112, 11, 16, 32, 44, 1.85, 2.0),
        (-100, 15.5, 19, 40, 52, 1.8, 2.0),
        (-92, 16.5, 19, 46, 57, 1.8, 1.95),
        (-84, 17.5, 19, 52, 60.5, 1.8, 1.95),
        (-68, 23, 23.5, 59.5, 65, 1.85, 1.95),
        (-52, 23.5, 24, 65, 68, 2.05, 2.05),
        (-35, 19.5, 20, 69, 71, 2.4, 2.35),
        (-18, 18, 18.5, 70, 72, 2.55, 2.55),
        (0, 18.5, 19.5, 70.5, 72, 2.45, 2.5),
        (18, 22.5, 25, 71, 72, 2.4, 2.5),
        (36, 22.5, 23, 71, 71, 2.25, 2.3),
        (55, 16.5, 16.5, 66, 66, 2.1, 2.1),
        (75, 1, 1, 54, 54, 2, 2),
        (95, -30, -30, 30, 30, 2, 2),
    ]
)
_HEIGHTS, _SMOOTHING = np.arange(-160, 120, 0.25), 6.0
NOSE_SLOPE, NOSE_STEEPNESS = 0.68, 2.5  # of its ridge, and of its flanks
_NUDGE = 0.25
_PROBES = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1.0]])


class Sculpt:
    def __init__(self, build: float) -> None:
        self.build, self._of = build, partial(by_build, build)
        rows = SECTIONS[:, 1::2] + build * (SECTIONS[:, 2::2] - SECTIONS[:, 1::2])
        kernel = np.exp(-((np.arange(-80, 81) / 4 / _SMOOTHING) ** 2))
        self._sections = [
            np.convolve(
                np.pad(np.interp(_HEIGHTS, SECTIONS[:, 0], own), 80, "edge"),
                kernel / kernel.sum(),
                "valid",
            )
            for own in rows.T
        ]

    def distance(self, places: Floats) -> Floats:
        """Negative within the head."""
        places = np.asfortranarray(folded(places))
        skull = _ellipsoid(places, landmarks.SKULL_CENTRE * MM, landmarks.SKULL_RADII * MM - 1.5)
        head = _union(self._face(places), skull, 7)
        head = _union(head, self._neck(places), 9 + 16 * ramp(places[:, 2], -60, -110))
        ahead = (places[:, 2] > -40) & (places[:, 1] > -130) & (places[:, 1] < 50)
        head[ahead] = self._features(np.asfortranarray(places[ahead]), head[ahead])
        return head

    def slope(self, places: Floats) -> tuple[Floats, Floats]:
        """The distances, and their gradients."""
        probed = self.distance((places + _NUDGE * _PROBES[:, None]).reshape(-1, 3)).reshape(4, -1)
        return probed.mean(axis=0), probed.T @ _PROBES / (4 * _NUDGE)

    def normals(self, places: Floats) -> Floats:
        return rot.normalized(self.slope(places)[1])

    def nearest(self, places: Floats, steps: int = 2) -> Floats:
        for _ in range(steps):
            distances, ways = self.slope(places)
            places = places - ways * (distances / np.maximum(rot.dot(ways, ways), 0.3))[:, None]
        return places

    def from_ahead(self, x: Floats, y: Floats) -> Floats:
        """The places on the face that are seen at `x` and `y`."""
        places = vectors(x, y, 15.0).reshape(-1, 3)
        for _ in range(7):
            places[:, 2] -= self.distance(places)
        return places.reshape(*x.shape, 3)

    def _face(self, places: Floats) -> Floats:
        (x, y, z), of = places.T, self._of
        front, wide, square = (np.interp(y, _HEIGHTS, own) for own in self._sections)
        deep = np.where(z > WIDEST_Z, front - WIDEST_Z, BEHIND)
        across, along = np.hypot(x, 3) / wide, np.abs(z - WIDEST_Z) / deep + 1e-9
        sideways, forwards = across**square, along**square
        reach = (sideways + forwards) ** (1 / square)
        steep = np.hypot(sideways / across / wide, forwards / along / deep) * reach ** (1 - square)
        face = _cut((reach - 1) / steep, y - 85, 10)
        # The jaw's underside rises from the chin, and more steeply towards the ear.
        back = np.maximum(10 - z, 0)
        jaw = of(-110, -117) + of(0.2, 0.14) * back + of(0.004, 0.0036) * back**2
        return _cut(face, 0.9 * (jaw - y), of(17, 15))

    def _neck(self, places: Floats) -> Floats:
        (x, y, z), of = places.T, self._of
        axis = (
            NECK_TOP[2] + (y - NECK_TOP[1]) * (NECK_BASE - NECK_TOP)[2] / (NECK_BASE - NECK_TOP)[1]
        )
        full, waist = landmarks.NECK_RADIUS * MM, of(42, 52)
        radius = waist + (full - waist) * ramp(y, -125, -200)
        return _cut(_cut(np.hypot(x, z - axis) - radius, y + 10, 10), NECK_BASE[1] - y, 6)

    def _features(self, places: Floats, head: Floats) -> Floats:
        of = self._of
        carved = 5.0 * bell(places, (33, 0.5), (19, 11.5)) + 6.0 * bell(places, (18, -1), (10, 12))
        carved -= of(3.6, 2.2) * bell(places, (38, -33), (18, 17))  # the cheek
        carved -= 3.0 * bell(places, (0, -99), (of(16, 19), 11))  # the chin
        carved += 1.2 * bell(places, (0, -84), (17, 5))  # the groove above it
        carved += 0.55 * bell(places, (0, -55), (2.8, 6))  # the philtrum
        fade = ramp(places[:, 2], -40, -10) * ramp(places[:, 1], -130, -115)
        head = _union(head + carved * fade, rot.length(places - BALL) - LID_RADIUS + 0.3, 5)
        return self._nose(places, head)

    def _nose(self, places: Floats, head: Floats) -> Floats:
        of = self._of
        (x, y, z), size = places.T, of(1, 1.1)
        # A wedge, whose ridge is level between the brows and then slopes out to the tip.
        below, round_by = of(-1, 2) - y, (9 + 1.5 * ramp(y, -8, -36)) * size
        ridge = of(14.5, 17.5) + NOSE_SLOPE * (below + np.hypot(below, 7)) / 2 - 14 * ramp(y, 8, 50)
        flank = np.hypot(x, round_by)
        wedge = z - ridge + NOSE_STEEPNESS * (flank - round_by)
        wedge /= np.hypot(NOSE_STEEPNESS * x / flank, 1.15)
        wedge = _cut(wedge, 0.9 * (of(-44.5, -47) + 0.42 * (z - 23) - y), 9)
        tip = np.array([0, of(-33.5, -35.5), of(29.5, 33)])
        nose = _union(wedge, _ellipsoid(places, tip, np.array([7.4, 6.6, 7]) * size), 3.5)
        wing = np.array([of(8.2, 10.2), of(-37.4, -39.6), of(22, 23)])
        nose = _union(nose, _ellipsoid(places, wing, np.array([6.2, 5.4, 8]) * size), 4.5)
        head = _union(head, nose, 2.5 + 5 * ramp(y, -40, -20))
        return head + 1.5 * self.nostril(places)

    def nostril(self, places: Floats) -> Floats:
        """1 in its middle, for places on the left."""
        of = self._of
        return bell(places, (of(6.8, 8), of(-42.2, -44.8), of(26.5, 28.2)), (3.3, 2.4, 3.0))


def _ellipsoid(places: Floats, centre: Floats, radii: Floats) -> Floats:
    scaled = (places - centre) / radii
    reach = rot.length(scaled)
    return np.asarray(reach * (reach - 1) / np.maximum(rot.length(scaled / radii), 1e-9))


def _union(a: Floats, b: Floats, fillet: Floats | float) -> Floats:
    near = np.maximum(1 - np.abs(a - b) / (1.5 * fillet), 0)
    return np.asarray(np.minimum(a, b) - near * near * near * fillet / 4)


def _cut(a: Floats, b: Floats, fillet: float) -> Floats:
    return -_union(-a, -b, fillet)
