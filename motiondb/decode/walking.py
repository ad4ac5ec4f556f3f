"""One step along a route: how a segment is steered, where it ends, and what that costs."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.constraint import Tracked
from motiondb.kernels import Floats, dense, inline
from motiondb.motion import ground, signals
from motiondb.plan.targets import Guide

# Each is the amount that costs 1 in a step, where a smooth jump costs about 5.
STEER_RATE = 0.45  # radians/s added to the capture's own turning
GAP_METRES = 0.03  # beside the route
SHORTCUT_METRES = 0.03  # of the route that are skipped by cutting a corner
PACE_SPEED = 0.2  # m/s off the timetable's pace
LAG_METRES = (0.25, 0.05)  # off the timetable: on the way, and at the end
CRAB_RADIANS = 0.3  # between where the body faces and where it goes

HAIRPIN_METRES, HAIRPIN_RADIANS = 0.8, 0.7  # this far past a right angle, costs are halved
FORESIGHT = 1.8  # the outlook is this much more lenient, as it cannot know the exact timing
FORESIGHT_SECONDS = 0.25  # the body turns over a longer time than its course does

CATCH_UP_STEPS = 8
LOOK_SECONDS = 0.6  # steering aims the segment's own future at the route
STEER_GAIN = 0.7
MOST_STEER_RATE = 3.0  # radians/s
SWAY_METRES = 0.05  # in a step, of a body that goes nowhere
SLIP = 0.5  # the share of a gap that is closed at once, as the stitcher will bend it


class Course(NamedTuple):
    """The database's ground root and a route, as planar numbers. No route has no `guide`."""

    places: ground.Planar
    facings: ground.Planar
    travel: Floats  # metres walked up to each frame
    guide: ground.Planar
    directions: ground.Planar
    firmness: Floats  # at each point of the guide, how much steering and gaps count
    spacing: float
    timetable: Floats  # metres along the guide before each step, and after the last
    lag_weights: Floats  # for each step
    look: int
    seconds: float  # of a step


def course_of(db: Database, guide: Guide | None, timetable: Floats) -> Course:
    seconds, places = db.graph.segment_frames / db.fps, ground.planar(db.track)
    left = timetable[-1] - timetable[1:]
    late = np.arange(len(left))[::-1] * seconds
    lag = np.minimum(LAG_METRES[0], LAG_METRES[1] + 0.04 * np.maximum(left, late))
    return Course(
        dense(places, complex),
        dense(np.exp(1j * db.track[:, 2]), complex),
        dense(np.cumsum(np.abs(np.diff(places, prepend=places[0])))),
        dense(guide.places if guide else [], complex),
        dense(guide.directions if guide else [], complex),
        dense(_firmness(guide) if guide else []),
        guide.spacing if guide else 1.0,
        dense(timetable),
        dense(lag**-2),
        round(LOOK_SECONDS * db.fps),
        seconds,
    )


def _firmness(guide: Guide) -> Floats:
    """Less than 1 around a hairpin. No capture fits one, and standing must not look better."""
    headings, reach = np.unwrap(np.angle(guide.directions)), round(HAIRPIN_METRES / guide.spacing)
    reach = min(reach, len(headings))
    padded = np.pad(headings, reach, "edge")
    turns = np.abs(padded[2 * reach :] - padded[: len(headings)])
    return 1 / (1 + (np.maximum(turns - np.pi / 2, 0) / HAIRPIN_RADIANS) ** 2)


def placeless(db: Database, guide: Guide, course: Course) -> list[Tracked]:
    """What a route asks for that needs no place: the timetable's speed and turn rate."""
    middles = (np.arange(len(course.timetable) - 1) + 0.5) * course.seconds
    along = np.arange(len(guide.places)) * guide.spacing
    headings = np.interp(course.timetable, along, np.unwrap(np.angle(guide.directions)))
    blur = FORESIGHT_SECONDS / course.seconds
    turning = signals.smooth(np.diff(headings) / course.seconds, blur, level_ends=True)
    speeds = np.diff(course.timetable) / course.seconds
    return [
        Tracked(
            db.pace[:, 1],
            lambda times: np.interp(times, middles, speeds),
            FORESIGHT * PACE_SPEED,
            True,
        ),
        Tracked(
            db.pace[:, 2],
            lambda times: np.interp(times, middles, turning),
            FORESIGHT * STEER_RATE,
            True,
        ),
    ]


@inline
def _softened(square: float) -> float:
    """A squared miss that grows only linearly once it is large, so that none is forbidding."""
    return square if square < 4 else 4 * math.sqrt(square) - 4


@inline
def _squared(vector: complex) -> float:
    return vector.real * vector.real + vector.imag * vector.imag


@inline
def _index(course: Course, along: float) -> int:
    return min(max(int(along / course.spacing + 0.5), 0), len(course.guide) - 1)


@inline
def _guide_at(course: Course, along: float) -> tuple[complex, complex]:
    index = _index(course, along)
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
def steering(course: Course, wanted: float, along: float) -> tuple[float, float]:
    """The radians steered in a step towards a `wanted` turn, and their cost."""
    most = MOST_STEER_RATE * course.seconds
    steer = min(max(STEER_GAIN * wanted, -most), most)
    cost = _softened((steer / (STEER_RATE * course.seconds)) ** 2)
    return steer, cost * course.firmness[_index(course, along)]


@inline
def lag_to_come(course: Course, step: int, along: float) -> float:
    """What being off the timetable will still cost, which a placeless outlook cannot know."""
    steps = min(CATCH_UP_STEPS, len(course.lag_weights) - 1 - step)
    return steps * (along - course.timetable[step + 1]) ** 2 * course.lag_weights[step]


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
    gained = travel + ((place - near) * direction.conjugate()).real
    gained = min(
        max(gained, 0.6 * (travel - SWAY_METRES)), 1.5 * travel
    )  # a corner cannot stall it
    along += gained
    near, direction = _guide_at(course, along)
    due = course.timetable[step + 1]
    cost = course.firmness[_index(course, along)] * (
        _softened(_squared(place - near) / GAP_METRES**2)
        + _softened(_squared(facing - direction) / CRAB_RADIANS**2)
        + ((gained - travel) / SHORTCUT_METRES) ** 2
    )
    cost += ((travel - due + course.timetable[step]) / (PACE_SPEED * course.seconds)) ** 2
    cost += (along - due) ** 2 * course.lag_weights[step]
    return place + SLIP * (near - place), facing, along, cost
