"""One step along a route: how a segment is steered, where it ends, and what that costs."""

from __future__ import annotations

import math
from typing import NamedTuple

from motiondb.kernels import Floats, inline
from motiondb.motion import ground

# Each is the amount that costs 1 in a step, where a smooth jump costs about 5.
STEER_RATE = 0.45  # radians/s added to the capture's own turning
GAP_METRES = 0.03  # beside the route
SHORTCUT_METRES = 0.03  # of the route that are skipped by cutting a corner
PACE_SPEED = 0.2  # m/s off the timetable's pace
CRAB_RADIANS = 0.3  # between where the body faces and where it goes
SPIN_RATE = 0.9  # radians/s off the turning that is asked for


CATCH_UP_STEPS = 8
LOOK_SECONDS = 0.6  # steering aims the segment's own future at the route
FACING_PULL = 0.15  # square metres: beside the way that it goes, how much a facing steers
STANDING_STEER, STEPPING_SPEED = 12.0, 0.5  # how much more it costs to turn on planted feet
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
    aims: (
        ground.Planar
    )  # the way to face before each step and after the last; 0 for along the guide
    aim_weights: Floats  # for each step
    anchored: bool  # the facing at the start is given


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
    course: Course, step: int, frame: int, limit: int, place: complex, facing: complex, along: float
) -> float:
    """The turn that would point the future of `frame` at the route. Little, if it stands still."""
    ahead = min(frame + course.look, limit)
    own = (course.places[ahead] - course.places[frame]) * course.facings[frame].conjugate() * facing
    goal, _ = _guide_at(course, along + course.travel[ahead] - course.travel[frame])
    turn = (goal - place) * own.conjugate()
    later = min(
        step + int((ahead - frame) / course.look * LOOK_SECONDS / course.seconds + 0.5),
        len(course.aims) - 1,
    )
    faced = course.facings[ahead] * course.facings[frame].conjugate() * facing
    turn += FACING_PULL * course.aims[later] * faced.conjugate()
    return math.atan2(turn.imag, turn.real + 0.005)


@inline
def steering(course: Course, wanted: float, along: float, frame: int) -> tuple[float, float]:
    """The radians steered in a step towards a `wanted` turn, and their cost."""
    most = MOST_STEER_RATE * course.seconds
    steer = min(max(STEER_GAIN * wanted, -most), most)
    cost = _softened((steer / (STEER_RATE * course.seconds)) ** 2)
    if course.aims[0] != 0:
        ahead = min(frame + course.look, len(course.travel) - 1)
        stepping = min(
            (course.travel[ahead] - course.travel[frame]) / LOOK_SECONDS / STEPPING_SPEED, 1
        )
        cost *= 1 + STANDING_STEER * (1 - stepping) ** 2
    return steer, cost * course.firmness[_index(course, along)]


@inline
def lag_to_come(course: Course, step: int, along: float, facing: complex) -> float:
    """What being off the timetable will still cost, which a placeless outlook cannot know."""
    steps = min(CATCH_UP_STEPS, len(course.lag_weights) - 1 - step)
    lag = (along - course.timetable[step + 1]) ** 2 * course.lag_weights[step]
    if course.aims[0] != 0:
        lag += 0.3 * _softened(_squared(facing - course.aims[step + 1]) * course.aim_weights[step])
    return steps * lag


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
    due, wanted = (
        course.timetable[step + 1],
        course.aims[step + 1] if course.aims[0] != 0 else direction,
    )
    cost = course.firmness[_index(course, along)] * (
        _softened(_squared(place - near) / GAP_METRES**2)
        + _softened(_squared(facing - wanted) * course.aim_weights[step])
        + ((gained - travel) / SHORTCUT_METRES) ** 2
    )
    cost += ((travel - due + course.timetable[step]) / (PACE_SPEED * course.seconds)) ** 2
    if course.aims[0] != 0:  # a facing is the same after a whole turn, and this tells them apart
        turned = course.facings[end] * course.facings[frame].conjugate() * half_steer * half_steer
        cost += (
            _squared(turned - wanted * course.aims[step].conjugate())
            / (SPIN_RATE * course.seconds) ** 2
        )
    cost += (along - due) ** 2 * course.lag_weights[step]
    return place + SLIP * (near - place), facing, along, cost
