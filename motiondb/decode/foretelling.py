"""What following a route will cost, foretold without a place, for the outlook to work with."""

from __future__ import annotations

from functools import partial

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.columns import Column, Frames, Sheet
from motiondb.decode.constraint import Tracked, straight_between
from motiondb.decode.walking import CRAB_RADIANS, PACE_SPEED, STEER_RATE, Course
from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.plan.targets import Guide

FORESIGHT = 1.8  # the outlook is this much more lenient, as it cannot know the exact timing
FORESIGHT_SECONDS = 0.25  # the body turns over a longer time than its course does
TURNING_LENIENCE = 1.5  # steering spreads a sudden turn over some steps, and its cost is softened
STILL_METRES = 0.02  # a body that goes no further has the bearing that it faces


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


def bearings(db: Database, guide: Guide, course: Course) -> list[Tracked]:
    """As `placeless`, but as closely as it can be done, for a course that faces along its guide.

    Each step is steered so that its bearing, the way to where it will be `look` frames on, is the
    route's. So steering makes up for how the two bearings turn differently, and the facing follows
    from how each lies to its own bearing. On a large database a rougher guide than this would
    fill the beam with near copies of what only looks good.
    """
    edges = np.arange(len(course.timetable)) * course.seconds
    middles, along, look = (edges[1:] + edges[:-1]) / 2, course.timetable, course.look / db.fps
    later = np.interp(edges + look, edges, along)
    later += np.maximum(edges + look - edges[-1], 0) * (along[-1] - along[-2]) / course.seconds
    places, directions = guide.at(along)
    ahead = guide.at(later)[0] - places + STILL_METRES * directions
    turning, askew = _foretold(ahead[:-1], ahead[1:], directions[1:], course.seconds)
    columns = (
        (np.diff(along) / course.seconds, PACE_SPEED, True),
        (turning, TURNING_LENIENCE * STEER_RATE, True),
        (askew, CRAB_RADIANS, False),
    )
    sheet = Sheet(db, "bearings", partial(_captured, db, course.look))
    return [
        Tracked(Column(sheet, at), straight_between(middles, wanted), scale, is_rate, is_pose=False)
        for at, (wanted, scale, is_rate) in enumerate(columns)
    ]


def _captured(db: Database, look: int, frames: Frames) -> Floats:
    """(frames, 3), for the segment that has each frame in its middle, or as near as can be."""
    segment, limits = db.graph.segment_frames, db.graph.limits
    own = np.arange(*frames.indices(len(db))) if isinstance(frames, slice) else frames
    first = np.maximum(np.minimum(own - segment // 2, limits[own] - segment), 0)
    first = np.where(limits[first] == limits[own], first, own)
    ends = [first, np.minimum(first + segment, limits[own])]
    places = [ground.planar(db.track[end]) for end in ends]
    facings = [np.exp(1j * db.track[end, 2]) for end in ends]
    ahead = [
        ground.planar(db.track[np.minimum(end + look, limits[own])]) - place + STILL_METRES * facing
        for end, place, facing in zip(ends, places, facings, strict=True)
    ]
    seconds = segment / db.fps
    speeds = np.abs(places[1] - places[0]) / seconds
    return np.column_stack([speeds, *_foretold(ahead[0], ahead[1], facings[1], seconds)])


def _foretold(
    before: ground.Planar, after: ground.Planar, facing: ground.Planar, seconds: float
) -> tuple[Floats, Floats]:
    """The bearing's rate of turn over a step, and the angle from it to the facing at the end."""
    return np.angle(after * before.conj()) / seconds, np.angle(facing * before.conj())
