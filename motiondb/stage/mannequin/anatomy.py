"""The shapes of a human body, fitted to the joints of a T-pose.

Lengths are metres on an adult. A profile's rows are as in `Loft`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.posture import AHEAD, UP
from motiondb.motion.skeleton import ARM, LEG, SIDES, lineage
from motiondb.stage.mannequin.lofts import Loft, capsule

Colour = tuple[float, ...]
Rows = Sequence[tuple[float, float, float, float]]

# Linear. The joints of each side have the colours that they have in plots.
CORE = (0.035, 0.042, 0.055)
VISOR = (0.012, 0.015, 0.022)
JOINTS = {"left": (0.02, 0.19, 0.55), "right": (0.85, 0.2, 0.02)}

TRUNK_METRES = 0.5  # from between the hips to between the shoulders
HIP_METRES, SHOULDER_METRES = 0.09, 0.18  # to each side
CHIN_METRES = (0.105, 0.135)  # above the shoulders, at least and at most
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
PALM_METRES, HEEL_METRES, TOE_METRES = 0.095, 0.062, 0.055
FOOT_METRES = (0.16, 0.22)  # from the ankle to the tip, at least and at most
FINGER_METRES = (0.078, 0.086, 0.08, 0.064)
FINGER_RADIUS, CURL = 0.0098, 0.3  # and the radians by which each of a loose finger's bones bends


class Anatomy:
    """`pose` is a T-pose with both arms and legs. Its ankles are `ankle_height` above its soles."""

    def __init__(self, pose: Motion, size: float, ankle_height: float) -> None:
        self._pose, self._skeleton, self._ankle_height = pose, pose.skeleton, ankle_height
        self._places = places = pose.world_positions[0]
        self._hips, self._shoulders = (
            pose.skeleton.having(f"left_{part}", f"right_{part}") for part in ("hip", "shoulder")
        )
        self._low, self._high = (places[two].mean(axis=0) for two in (self._hips, self._shoulders))
        trunk = float(rot.length(self._high - self._low)) / TRUNK_METRES
        self._size = float(np.sqrt(size * np.clip(trunk, 0.6 * size, 1.6 * size)))
        lines = [lineage(pose.skeleton.parents, joint) for joint in self._shoulders]
        self._chest = max(set(lines[0]) & set(lines[1]), default=pose.skeleton.pelvis)

    def lofts(self) -> Iterator[Loft]:
        yield from self._trunk()
        yield from self._head()
        for side in SIDES:
            yield from self._leg(side)
            yield from self._arm(side)

    def _rows(self, rows: Rows, wider: float = 1.0) -> Floats:
        return np.array(rows) * [1, wider * self._size, self._size, self._size]

    def _ball(self, joint: int, radius: float, colour: Colour) -> Loft:
        place = self._places[joint]
        return capsule(place, place, [radius * self._size] * 2, [joint] * 2, colour)

    def _line(self, top: int, end: int) -> list[int]:
        line = lineage(self._skeleton.parents, end)
        return line[line.index(top) :] if top in line else [top, end]

    def _carriers(self, line: list[int], start: Floats, end: Floats) -> list[tuple[float, int]]:
        """Each joint of a line has the middle of its bone. The last one's runs to `end`."""
        way = end - start
        shares = np.append((self._places[line] - start) @ way / (way @ way), 1)
        shares = np.maximum.accumulate(shares)
        return list(zip(((shares[:-1] + shares[1:]) / 2).tolist(), line, strict=True))

    def _wider(self, pair: list[int], usual: float) -> float:
        half = float(rot.length(self._places[pair[0]] - self._places[pair[1]])) / 2
        return float(np.clip(half / (usual * self._size), 0.7, 1.5))

    def _trunk(self) -> Iterator[Loft]:
        low, high, pelvis = self._low, self._high, self._skeleton.pelvis
        spine = [j for j in self._line(pelvis, self._chest) if j != pelvis]
        carriers = [(0.15, pelvis), *self._carriers(spine, low, high)]
        carriers[1:] = [(min(max(at, 0.3), 0.8), joint) for at, joint in carriers[1:]]
        hips = 0.4 + 0.6 * self._wider(self._hips, HIP_METRES)
        chest = 0.2 + 0.8 * self._wider(self._shoulders, SHOULDER_METRES)
        yield Loft(low, high, AHEAD, self._rows(_PELVIS, hips), carriers, boxy=0.15)
        yield Loft(low, high, AHEAD, self._rows(_WAIST, min(hips, chest)), carriers, CORE, 0.15)
        yield Loft(low, high, AHEAD, self._rows(_CHEST, chest), carriers, boxy=0.22)

    def _head(self) -> Iterator[Loft]:
        roles, size = self._skeleton.roles, self._size
        head = roles.get("head", roles.get("neck", self._chest))
        rise = (self._places[head] - self._high) / size
        # Rigs put the joint anywhere from the base of the neck to the middle of the skull.
        chin = np.array([0, np.clip(rise[1] - 0.04, *CHIN_METRES), np.clip(rise[2], -0.01, 0.03)])
        chin = self._high + size * (chin + 0.012 * AHEAD)
        yield Loft(chin, chin + HEAD_METRES * size * UP, AHEAD, self._rows(_HEAD), [(0, head)])
        low, high = (chin + size * np.array([0, rise, 0.041]) for rise in (0.108, 0.148))
        yield Loft(low, high, AHEAD, self._rows(_VISOR), [(0, head)], VISOR, 0.08)
        base, top = self._high - 0.012 * size * AHEAD, chin + size * np.array([0, 0.08, -0.002])
        carriers = [(0.3, self._chest), (0.75, head)]
        yield Loft(base, top, AHEAD, self._rows(_NECK), carriers, CORE)

    def _bone(self, top: int, end: int, rows: Rows) -> Loft:
        start, stop = self._places[top], self._places[end]
        carriers = self._carriers(self._line(top, end)[:-1], start, stop)
        return Loft(start, stop, AHEAD, self._rows(rows), carriers)

    def _leg(self, side: str) -> Iterator[Loft]:
        hip, knee, ankle = self._skeleton.limb(side, LEG)
        yield self._ball(hip, 0.066, CORE)
        yield self._bone(hip, knee, _THIGH)
        yield self._ball(knee, 0.046, JOINTS[side])
        yield self._bone(knee, ankle, _SHIN)
        yield self._ball(ankle, 0.031, JOINTS[side])
        yield self._shoe(ankle, self._skeleton.roles.get(f"{side}_toe"))

    def _shoe(self, ankle: int, toe: int | None) -> Loft:
        size, place = self._size, self._places[ankle]
        ball = 0.13 if toe is None else float((self._places[toe] - place) @ AHEAD) / size
        length = HEEL_METRES + float(np.clip(ball + TOE_METRES, *FOOT_METRES))
        heel = place - self._ankle_height * UP - HEEL_METRES * size * AHEAD
        shares, widths, heights = np.array(_SHOE).T
        heights = heights * max(self._ankle_height, 0.065 * size) / 2
        depths = np.where(widths, heights, 0)
        profile = np.column_stack([shares, widths * size, depths, heights])
        bend = min((HEEL_METRES + ball) / length, 0.8)
        carriers = [(bend - 0.1, ankle), (bend + 0.1, ankle if toe is None else toe)]
        return Loft(heel, heel + length * size * AHEAD, UP, profile, carriers, boxy=0.35)

    def _arm(self, side: str) -> Iterator[Loft]:
        shoulder, elbow, wrist = self._skeleton.limb(side, ARM)
        root = self._high + 0.45 * (self._places[shoulder] - self._high) - 0.01 * self._size * UP
        radii = [0.04 * self._size, 0.036 * self._size]
        yield capsule(root, self._places[shoulder], radii, (self._chest, shoulder), CORE)
        yield self._ball(shoulder, 0.052, JOINTS[side])
        yield self._bone(shoulder, elbow, _UPPER_ARM)
        yield self._ball(elbow, 0.032, JOINTS[side])
        yield self._bone(elbow, wrist, _FOREARM)
        yield self._ball(wrist, 0.021, CORE)
        yield from self._hand(wrist, rot.normalized(self._places[wrist] - self._places[elbow]))

    def _hand(self, wrist: int, outward: Floats) -> Iterator[Loft]:
        size, place, fingers = self._size, self._places[wrist], self._fingers(wrist)
        knuckles, back = place + PALM_METRES * size * outward, UP
        if len(fingers) >= 4:
            roots = np.array([points[max(len(points) - 4, 0)] for _, points in fingers])
            roots = roots[np.argsort(rot.length(roots - place))[len(roots) - 4 :]]
            if rot.length(roots.mean(axis=0) - place) > 0.04 * size:
                knuckles = roots.mean(axis=0)
                back = np.linalg.svd(roots - place)[2][2]
        else:
            fingers = list(_loose_fingers(wrist, place, outward, size))
        yield Loft(place, knuckles, back, self._rows(_PALM), [(0, wrist)], boxy=0.3)
        for joints, points in fingers:
            radii = FINGER_RADIUS * size * np.linspace(1.12, 0.85, len(points))
            for at, (start, end) in enumerate(pairwise(points)):
                yield capsule(start, end, radii[at : at + 2].tolist(), [joints[at]] * 2)

    def _fingers(self, wrist: int) -> list[tuple[list[int], Floats]]:
        """The rig's own: the joints of each, and its points up to its tip."""
        skeleton, tips, fingers = self._skeleton, dict(self._skeleton.end_sites), []
        for leaf in sorted(set(range(wrist + 1, len(skeleton))) - set(skeleton.parents.tolist())):
            line = lineage(skeleton.parents, leaf)
            if wrist in line and len(joints := line[line.index(wrist) + 1 :]) > 1:
                points = self._places[joints]
                last = rot.rotate(self._pose.world_rotations[0, leaf], tips.get(leaf, np.zeros(3)))
                if not 0.005 < rot.length(last) / self._size < 0.06:
                    last = 0.8 * (points[-1] - points[-2]) * (len(joints) < 4)
                points = np.vstack([points, points[-1] + last]) if last.any() else points
                if rot.length(points - self._places[wrist]).max() < 0.3 * self._size:
                    fingers.append((joints, points))
        return fingers


def _loose_fingers(
    wrist: int, place: Floats, outward: Floats, size: float
) -> Iterator[tuple[list[int], Floats]]:
    """A relaxed hand with its palm down, for a rig that has no fingers."""
    for length, across in zip(FINGER_METRES, np.linspace(0.03, -0.03, 4), strict=True):
        bends = CURL * np.array([[0.7], [2.3]])
        steps = length / 2 * (np.cos(bends) * outward - np.sin(bends) * UP)
        root = 0.92 * PALM_METRES * outward + across * AHEAD
        yield [wrist] * 2, place + size * np.cumsum([root, *steps], axis=0)
    thumb = np.array([(0.028, -0.006, 0.018), (0.062, -0.02, 0.046), (0.1, -0.03, 0.052)])
    yield [wrist] * 2, place + size * thumb @ np.array([outward, UP, AHEAD])
