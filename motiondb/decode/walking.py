"""One step along a route: how a segment is steered, where it ends, and what that costs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.columns import EVERY, Frames, kept
from motiondb.decode.constraint import Tracked, straight_between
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
SPIN_RATE = 0.9  # radians/s off the turning that is asked for
DUE_RADIANS = 0.12  # between where it faces and a mark's facing

HAIRPIN_METRES, HAIRPIN_RADIANS = 0.8, 0.7  # this far past a right angle, costs are halved
FORESIGHT = 1.8  # the outlook is this much more lenient, as it cannot know the exact timing
FORESIGHT_SECONDS = 0.25  # the body turns over a longer time than its course does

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


def course_of(
    db: Database,
    guide: Guide | None,
    timetable: Floats,
    headings: Floats | None = None,
    due: Sequence[float] = (),
    *,
    anchored: bool = False,
) -> Course:
    """`headings` are at the steps' edges, as `timetable` is. Marks are `due` at those steps.

    It is for `rooted` to add the database's ground root.
    """
    seconds = db.graph.segment_frames / db.fps
    edges, due = np.arange(1, len(timetable)), sorted([*due, len(timetable) - 1])
    coming = np.take(due, np.searchsorted(np.add(due, 0.99), edges), mode="clip")
    left = np.abs(np.interp(coming, np.arange(len(timetable)), timetable) - timetable[1:])
    late = np.abs(coming - edges) * seconds
    lag = np.minimum(LAG_METRES[0], LAG_METRES[1] + 0.04 * np.maximum(left, late))
    askew = (
        np.minimum(CRAB_RADIANS, DUE_RADIANS + 0.2 * late)
        if headings is not None
        else CRAB_RADIANS + 0 * late
    )
    return Course(
        dense([], complex),
        dense([], complex),
        dense([]),
        dense(guide.places if guide else [], complex),
        dense(guide.directions if guide else [], complex),
        dense(_firmness(guide) if guide else []),
        guide.spacing if guide else 1.0,
        dense(timetable),
        dense(lag**-2),
        round(LOOK_SECONDS * db.fps),
        seconds,
        dense(np.zeros(len(timetable)) if headings is None else np.exp(1j * headings), complex),
        dense(askew**-2),
        anchored,
    )


def rooted(course: Course, db: Database, among: Frames = EVERY) -> Course:
    """With the ground root of these frames."""

    def root() -> dict[str, Any]:
        track = db.track[among]
        places = ground.planar(track)
        return {
            "places": dense(places, complex),
            "facings": dense(np.exp(1j * track[:, 2]), complex),
            "travel": dense(np.cumsum(np.abs(np.diff(places, prepend=places[0])))),
        }

    return course._replace(**(kept(db, "root", root) if among is EVERY else root()))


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
    along, aimed = np.arange(len(guide.places)) * guide.spacing, bool(course.aims[0])
    headings = np.interp(course.timetable, along, np.unwrap(np.angle(guide.directions)))
    velocities = np.diff(course.timetable) / course.seconds + 0j
    if aimed:
        headings = np.unwrap(np.angle(course.aims))
        facing = np.exp(0.5j * (headings[1:] + headings[:-1]))
        velocities = np.diff(guide.at(course.timetable)[0]) / facing / course.seconds
    blur = FORESIGHT_SECONDS / course.seconds
    turning = signals.smooth(np.diff(headings) / course.seconds, blur, level_ends=True)
    columns = [(1, velocities.real, PACE_SPEED), (2, turning, STEER_RATE)]
    columns += [(0, velocities.imag, PACE_SPEED)] * aimed
    return [
        Tracked(
            db.pace[:, column],
            straight_between(middles, wanted),
            FORESIGHT * scale,
            is_rate=True,
            is_pose=False,
        )
        for column, wanted, scale in columns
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
