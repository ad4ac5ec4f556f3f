"""Laying out a route and its timetable as the arrays that `walking` reads."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.caching import cached
from motiondb.decode.columns import EVERY, Frames
from motiondb.decode.walking import CRAB_RADIANS, LOOK_SECONDS, Course
from motiondb.decode.wayfinding import lengths_along
from motiondb.kernels import Floats, Ints, dense
from motiondb.motion import ground
from motiondb.plan.targets import Guide

# Each is the amount that costs 1 in a step.
LAG_METRES = (0.25, 0.05)  # off the timetable: on the way, and at the end
DUE_RADIANS = 0.12  # between where it faces and a mark's facing

HAIRPIN_METRES, HAIRPIN_RADIANS = 0.8, 0.7  # this far past a right angle, costs are halved


def step_edges(db: Database, frames: int) -> Ints:
    """The first frame of each step of a result, and the frame after the last step."""
    segment = db.graph.segment_frames
    return np.arange(-(-frames // segment) + 1) * segment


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
            "travel": dense(lengths_along(places)),
        }

    return course._replace(**(cached(db, "root", root) if among is EVERY else root()))


def _firmness(guide: Guide) -> Floats:
    """Less than 1 around a hairpin. No capture fits one, and standing must not look better."""
    headings, reach = np.unwrap(np.angle(guide.directions)), round(HAIRPIN_METRES / guide.spacing)
    reach = min(reach, len(headings))
    padded = np.pad(headings, reach, "edge")
    turns = np.abs(padded[2 * reach :] - padded[: len(headings)])
    return 1 / (1 + (np.maximum(turns - np.pi / 2, 0) / HAIRPIN_RADIANS) ** 2)
