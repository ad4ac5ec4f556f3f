"""What a plan was asked to hit or avoid, in the form in which it is drawn."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from motiondb.diagnostics.ground_marks import course_on_source
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats
from motiondb.motion import ground
from motiondb.plan.hits import Obstacle, Reach
from motiondb.plan.plan import Plan

ARC_STEP = math.radians(7.5)


@dataclass(frozen=True, eq=False)
class Spot:
    """A mark or a pose. `place` is on the source's ground axes, and `heading` in radians."""

    name: str
    place: Floats
    heading: float | None


@dataclass(frozen=True, eq=False)
class Area:
    """An obstacle's closed `outline`, (corners, 2) on the source's ground axes."""

    name: str
    outline: Floats


@dataclass(frozen=True)
class Landmarks:
    marks: tuple[Spot, ...] = ()
    reaches: tuple[Reach, ...] = ()
    obstacles: tuple[Area, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.marks or self.reaches or self.obstacles)


def landmarks_of(result: Stitched) -> Landmarks:
    """A pose, or a mark with no place, lies where the body is at its time."""
    if (plan := result.plan) is None:
        return Landmarks()
    motion = result.motion
    course = course_on_source(motion)

    def spot(name: str, time: float, place: object = None, facing: float | None = None) -> Spot:
        there = course[min(round(time * motion.fps), len(course) - 1)] if place is None else place
        return Spot(name, np.array(there, float), None if facing is None else math.radians(facing))

    marks = [spot(m.name, m.time, m.place, m.facing) for m in plan.marks if not m.slack]
    marks += [spot(pose.name, pose.time) for pose in plan.poses]
    areas = (Area(each.name, _outline(each)) for each in plan.obstacles)
    return Landmarks(tuple(marks), plan.reaches, tuple(areas))


def moments_of(plan: Plan | None) -> list[tuple[str, float]]:
    """The name and time of each of the user's marks, poses and reaches."""
    if plan is None:
        return []
    marks = [(mark.name, mark.time) for mark in plan.marks if not mark.slack]
    marks += [(pose.name, pose.time) for pose in plan.poses]
    return marks + [(reach.name, reach.time) for reach in plan.reaches]


def _outline(obstacle: Obstacle) -> Floats:
    """Its corners, grown by its radius: each becomes the arc between its two sides' normals."""
    corners = ground.planar(np.array(obstacle.points, float))
    corners = corners[corners != np.roll(corners, 1)] if len(set(corners)) > 1 else corners[:1]
    if (corners.conj() * np.roll(corners, -1)).imag.sum() < 0:
        corners = corners[::-1]
    normals = np.angle(np.roll(corners, -1) - corners) - np.pi / 2
    turns = (normals - np.roll(normals, 1) + np.pi - 1e-6) % (2 * np.pi) - np.pi + 1e-6
    turns = turns if len(corners) > 1 else np.array([2 * np.pi])
    arcs = []
    for corner, normal, turn in zip(corners, normals, turns, strict=True):
        if turn > 0 and obstacle.radius:
            angles = np.linspace(normal - turn, normal, math.ceil(turn / ARC_STEP) + 1)
            arcs.append(corner + obstacle.radius * np.exp(1j * angles))
        else:  # at an inner corner, the two grown sides cross
            reach = obstacle.radius / max(math.cos(turn / 2), 0.25)
            arcs.append(np.array([corner + reach * np.exp(1j * (normal - turn / 2))]))
    return ground.points_of(np.concatenate([*arcs, arcs[0][:1]]))
