"""One step along a route: how a segment is steered, where it ends, and what that costs."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from motiondb.database.database import Database
from motiondb.kernels import Floats, dense, inline
from motiondb.motion import ground
from motiondb.plan.targets import Guide

# Each is the amount that costs 1 in a step, where a smooth jump costs about 5.
STEER_RATE = 0.45  # radians/s added to the capture's own turning
GAP_METRES = 0.03  # beside the route
PACE_SPEED = 0.2  # m/s off the timetable's pace
LAG_METRES = (0.35, 0.04)  # off the timetable: on the way, and at the end
CRAB_RADIANS = 0.3  # between where the body faces and where it goes

LOOK_SECONDS = 0.6  # steering aims the segment's own future at the route
STEER_GAIN = 0.7
MOST_STEER_RATE = 3.0  # radians/s
SLIP = 0.5  # the share of a gap that is closed at once, as the stitcher will bend it


class Course(NamedTuple):
    """The database's ground root and a route, as planar numbers. No route has no `guide`."""

    places: ground.Planar
    facings: ground.Planar
    travel: Floats  # metres walked up to each frame
    guide: ground.Planar
    directions: ground.Planar
    spacing: float
    timetable: Floats  # metres along the guide before each step, and after the last
    lag_weights: Floats  # for each step
    look: int
    seconds: float  # of a step


def course_of(db: Database, guide: Guide | None, timetable: Floats) -> Course:
    seconds, places = db.graph.segment_frames / db.fps, ground.planar(db.track)
    left = timetable[-1] - timetable[1:]
    late = np.arange(len(left))[::-1] * seconds
    lag = np.minimum(LAG_METRES[0], LAG_METRES[1] + 0.1 * np.maximum(left, late))
    return Course(
        dense(places, complex),
        dense(np.exp(1j * db.track[:, 2]), complex),
        dense(np.cumsum(np.abs(np.diff(places, prepend=places[0])))),
        dense(guide.places if guide else [], complex),
        dense(guide.directions if guide else [], complex),
        guide.spacing if guide else 1.0,
        dense(timetable),
        dense(lag**-2),
        round(LOOK_SECONDS * db.fps),
        seconds,
    )


@inline
def _squared(vector: complex) -> float:
    return vector.real * vector.real + vector.imag * vector.imag


@inline
def _guide_at(course: Course, along: float) -> tuple[complex, complex]:
    index = min(max(int(along / course.spacing + 0.5), 0), len(course.guide) - 1)
    direction = course.directions[index]
    return course.guide[index] + direction * (along - index * course.spacing), direction


@inline
def aim(
    course: Course, frame: int, limit: int, place: complex, facing: complex, along: float
) -> float:
    """The turn that would point the future of `frame` at the route. Little, if it stands still."""
    ahead = min(frame + course.look, limit)
    own = (course.places[ahead] - course.places[frame]) * course.facings[frame].conjugate() * facing
    goal, _ = _guide_at(course, along + course.travel[ahead] - course.travel[frame])
    turn = (goal - place) * own.conjugate()
    return math.atan2(turn.imag, turn.real + 0.005)


@inline
def steering(course: Course, wanted: float) -> tuple[float, float]:
    """The radians steered in a step towards a `wanted` turn, and their cost."""
    most = MOST_STEER_RATE * course.seconds
    steer = STEER_GAIN * wanted
    return min(max(steer, -most), most), (steer / (STEER_RATE * course.seconds)) ** 2


@inline
def walk(
    course: Course,
    step: int,
    frame: int,
    advance: int,
    place: complex,
    facing: complex,
    along: float,
    half_steer: complex,
) -> tuple[complex, complex, float, float]:
    """The place, facing and metres along the route after this segment, and its cost."""
    end = frame + advance
    turn = facing * half_steer * course.facings[frame].conjugate()
    place += (course.places[end] - course.places[frame]) * turn
    facing = course.facings[end] * turn * half_steer
    travel = course.travel[end] - course.travel[frame]
    near, direction = _guide_at(course, along + travel)
    gained = travel + min(
        max(((place - near) * direction.conjugate()).real, -2 * travel), travel / 2
    )
    along += gained
    near, direction = _guide_at(course, along)
    due = course.timetable[step + 1]
    cost = (
        _squared(place - near) / GAP_METRES**2
        + ((travel - due + course.timetable[step]) / (PACE_SPEED * course.seconds)) ** 2
        + (along - due) ** 2 * course.lag_weights[step]
        + _squared(facing - direction) / CRAB_RADIANS**2
    )
    return place + SLIP * (near - place), facing, along, cost
