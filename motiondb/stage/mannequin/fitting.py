"""Fitting: where the parts of a human body lie on a skeleton's T-pose, and what carries them.

Lengths are metres on an adult. A profile's rows are as in `Loft`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import contacts, faults, posture
from motiondb.motion import rotations as rot
from motiondb.motion.grounding import ANKLE_METRES
from motiondb.motion.motion import Motion
from motiondb.motion.posture import AHEAD, UP
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import ARM, LEG, SIDES, Skeleton, lineage
from motiondb.stage.mannequin.lofts import Loft

Rows = Sequence[tuple[float, float, float, float]]
Finger = tuple[list[int], Floats]  # its joints, and its points up to its tip

TRUNK_METRES = 0.5  # from between the hips to between the shoulders
HIP_METRES, SHOULDER_METRES = 0.09, 0.18  # to each side
CHIN_METRES = (0.105, 0.135)  # above the shoulders, at least and at most
PALM_METRES, HEEL_METRES, TOE_METRES = 0.095, 0.062, 0.055
FOOT_METRES = (0.16, 0.22)  # from the ankle to the tip, at least and at most
FINGER_METRES = (0.078, 0.086, 0.08, 0.064)
CURL = 0.3  # the radians by which each of a loose finger's bones bends


class Fitting:
    """`pose` is a T-pose with both arms and legs. Its ankles are `ankle_height` above its soles."""

    def __init__(self, pose: Motion, size: float, ankle_height: float) -> None:
        self.pose, self.skeleton, self.ankle_height = pose, pose.skeleton, ankle_height
        self.places = places = pose.world_positions[0]
        self.hips, self.shoulders = (
            pose.skeleton.having(f"left_{part}", f"right_{part}") for part in ("hip", "shoulder")
        )
        self.low, self.high = (places[two].mean(axis=0) for two in (self.hips, self.shoulders))
        trunk = float(rot.length(self.high - self.low)) / TRUNK_METRES
        self.size = float(np.sqrt(size * np.clip(trunk, 0.6 * size, 1.6 * size)))
        lines = [lineage(pose.skeleton.parents, joint) for joint in self.shoulders]
        self.chest = max(set(lines[0]) & set(lines[1]), default=pose.skeleton.pelvis)
        self.head = pose.skeleton.roles.get("head", pose.skeleton.roles.get("neck", self.chest))

    def rows(self, rows: Rows, wider: float = 1.0) -> Floats:
        return np.array(rows) * [1, wider * self.size, self.size, self.size]

    def line(self, top: int, end: int) -> list[int]:
        line = lineage(self.skeleton.parents, end)
        return line[line.index(top) :] if top in line else [top, end]

    def carriers(self, line: list[int], start: Floats, end: Floats) -> list[tuple[float, int]]:
        """Each joint of a line has the middle of its bone. The last one's runs to `end`."""
        way = end - start
        shares = np.append((self.places[line] - start) @ way / (way @ way), 1)
        shares = np.maximum.accumulate(shares)
        return list(zip(((shares[:-1] + shares[1:]) / 2).tolist(), line, strict=True))

    def _wider(self, pair: list[int], usual: float) -> float:
        half = float(rot.length(self.places[pair[0]] - self.places[pair[1]])) / 2
        return float(np.clip(half / (usual * self.size), 0.7, 1.5))

    def spine(self) -> list[tuple[float, int]]:
        """The carriers of a trunk from `low` to `high`."""
        low, high, pelvis = self.low, self.high, self.skeleton.pelvis
        spine = [j for j in self.line(pelvis, self.chest) if j != pelvis]
        carriers = [(0.15, pelvis), *self.carriers(spine, low, high)]
        carriers[1:] = [(min(max(at, 0.3), 0.8), joint) for at, joint in carriers[1:]]
        return carriers

    def widths(self) -> tuple[float, float]:
        """Of the hips and of the chest, as shares of the usual ones."""
        hips = 0.4 + 0.6 * self._wider(self.hips, HIP_METRES)
        chest = 0.2 + 0.8 * self._wider(self.shoulders, SHOULDER_METRES)
        return hips, chest

    def chin(self) -> Floats:
        """On the head's upright axis, as high as the chin."""
        head, size = self.head, self.size
        rise = (self.places[head] - self.high) / size
        # Rigs put the joint anywhere from the base of the neck to the middle of the skull.
        chin = np.array([0, np.clip(rise[1] - 0.04, *CHIN_METRES), np.clip(rise[2], -0.01, 0.03)])
        return self.high + size * (chin + 0.012 * AHEAD)

    def bone(self, top: int, end: int, rows: Rows) -> Loft:
        start, stop = self.places[top], self.places[end]
        carriers = self.carriers(self.line(top, end)[:-1], start, stop)
        return Loft(start, stop, AHEAD, self.rows(rows), carriers)

    def shoe(self, side: str, rows: Sequence[tuple[float, float, float]]) -> Loft:
        """A row is a share of the way, the half width, and the height as a share of the ankle's."""
        ankle, toe = self.skeleton.roles[f"{side}_ankle"], self.skeleton.roles.get(f"{side}_toe")
        size, place = self.size, self.places[ankle]
        ball = 0.13 if toe is None else float((self.places[toe] - place) @ AHEAD) / size
        length = HEEL_METRES + float(np.clip(ball + TOE_METRES, *FOOT_METRES))
        heel = place - self.ankle_height * UP - HEEL_METRES * size * AHEAD
        shares, widths, heights = np.array(rows).T
        heights = heights * max(self.ankle_height, 0.065 * size) / 2
        depths = np.where(widths, heights, 0)
        profile = np.column_stack([shares, widths * size, depths, heights])
        bend = min((HEEL_METRES + ball) / length, 0.8)
        carriers = [(bend - 0.1, ankle), (bend + 0.1, ankle if toe is None else toe)]
        return Loft(heel, heel + length * size * AHEAD, UP, profile, carriers, boxy=0.35)

    def hand(self, wrist: int, outward: Floats) -> tuple[Floats, Floats, list[Finger]]:
        """The middle of the knuckles, a line through the palm, and the fingers."""
        size, place, fingers = self.size, self.places[wrist], self._fingers(wrist)
        knuckles, back = place + PALM_METRES * size * outward, UP
        if len(fingers) >= 4:
            roots = np.array([points[max(len(points) - 4, 0)] for _, points in fingers])
            roots = roots[np.argsort(rot.length(roots - place))[len(roots) - 4 :]]
            if rot.length(roots.mean(axis=0) - place) > 0.04 * size:
                knuckles = roots.mean(axis=0)
                back = np.linalg.svd(roots - place)[2][2]
        else:
            fingers = list(_loose_fingers(wrist, place, outward, size))
        return knuckles, back, fingers

    def _fingers(self, wrist: int) -> list[Finger]:
        """The rig's own."""
        skeleton, tips, fingers = self.skeleton, dict(self.skeleton.end_sites), []
        for leaf in leaves(skeleton):
            line = lineage(skeleton.parents, leaf)
            if wrist in line and len(joints := line[line.index(wrist) + 1 :]) > 1:
                points = self.places[joints]
                last = rot.rotate(self.pose.world_rotations[0, leaf], tips.get(leaf, np.zeros(3)))
                if not 0.005 < rot.length(last) / self.size < 0.06:
                    last = 0.8 * (points[-1] - points[-2]) * (len(joints) < 4)
                points = np.vstack([points, points[-1] + last]) if last.any() else points
                if rot.length(points - self.places[wrist]).max() < 0.3 * self.size:
                    fingers.append((joints, points))
        return fingers


def _loose_fingers(wrist: int, place: Floats, outward: Floats, size: float) -> Iterator[Finger]:
    """A relaxed hand with its palm down, for a rig that has no fingers."""
    for length, across in zip(FINGER_METRES, np.linspace(0.03, -0.03, 4), strict=True):
        bends = CURL * np.array([[0.7], [2.3]])
        steps = length / 2 * (np.cos(bends) * outward - np.sin(bends) * UP)
        root = 0.92 * PALM_METRES * outward + across * AHEAD
        yield [wrist] * 2, place + size * np.cumsum([root, *steps], axis=0)
    thumb = np.array([(0.028, -0.006, 0.018), (0.062, -0.02, 0.046), (0.1, -0.03, 0.052)])
    yield [wrist] * 2, place + size * thumb @ np.array([outward, UP, AHEAD])


def leaves(skeleton: Skeleton) -> list[int]:
    """The joints that have no children."""
    return sorted(set(range(len(skeleton))) - set(skeleton.parents.tolist()))


def sample_and_size(motion: Motion) -> tuple[Motion, float]:
    """The few poses that a body is fitted to, and its size with an adult as 1."""
    sample = motion[faults.performed(motion)].sampled(posture.SAMPLE_FRAMES)
    return sample, body_size(sample.skeleton, sample)


def is_human(motion: Motion, size: float) -> bool:
    """Whether it has a trunk, two arms and two legs, each with some length."""
    limbs = [motion.skeleton.limb(side, parts) for side in SIDES for parts in (LEG, ARM)]
    if not all(limbs):
        return False
    places = motion.world_positions[0, limbs]
    trunk = places[1::2, 0].mean(axis=0) - places[::2, 0].mean(axis=0)
    return bool(min(rot.length(np.diff(places, axis=1)).min(), rot.length(trunk)) > 0.02 * size)


def standing(motion: Motion, size: float) -> tuple[Motion, float]:
    """A T-pose with its toes as they are on the floor, and how high its ankles are then."""
    pose, heights = posture.t_pose(motion), []
    rotations = pose.rotations.copy()
    for side in SIDES:
        foot = motion.skeleton.limb(side, ("ankle", "toe")) or motion.skeleton.limb(side, ["ankle"])
        rises = motion.world_positions[:, foot, 1]
        flat = rises.sum(axis=1) <= np.percentile(rises.sum(axis=1), 25)
        heights.append(np.median(rises[flat, 0]))
        for toe in foot[1:]:
            rotations[0, toe] = rot.mean(motion.rotations[flat, toe])
    least, most = np.multiply(ANKLE_METRES, size)
    height = np.mean(heights) if least < np.mean(heights) < most else contacts.ANKLE_HEIGHT * size
    return replace(pose, rotations=rotations), float(height)
