"""A query with no beats: one search, along a path if there is one."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.conduct import tracked_for
from motiondb.decode.constraint import Demands
from motiondb.decode.courses import course_of, step_edges
from motiondb.decode.pieces import pieces_of
from motiondb.decode.problem import Decoded
from motiondb.decode.route import Route
from motiondb.decode.search import Manner, search
from motiondb.kernels import Floats
from motiondb.plan.targets import require_length

ARRIVAL_METRES, ARRIVAL_SHARE = 0.25, 0.02  # a walk that ends this near is stretched to the end
RETIMINGS = 3


def follow(
    db: Database, demands: Demands, route: Route | None, seconds: float | None, manner: Manner
) -> tuple[dict[str, Any], float]:
    """The fields of the plan, and its cost."""
    decoded, frames, route = _decode(db, demands, route, seconds, manner)
    return {
        "pieces": tuple(pieces_of(db, decoded, frames, demands.turn_rate)),
        "place": route.path.points[0] if route else (0.0, 0.0),
        "facing": round(float(np.degrees(decoded.heading)), 2),
        "path": route.path if route else None,
    }, decoded.cost


def _decode(
    db: Database, demands: Demands, route: Route | None, seconds: float | None, manner: Manner
) -> tuple[Decoded, int, Route | None]:
    """Where the capture cannot keep a route's pace, the pace gives way to the path."""
    for attempts_left in reversed(range(RETIMINGS)):
        times, along = route.timetable(demands.speed) if route else (np.zeros(1), np.zeros(1))
        length = seconds or max(demands.seconds, times[-1] + 1 / db.fps)
        require_length(length)
        frames = max(1, round(length * db.fps))
        edges = step_edges(db, frames) / db.fps
        timetable = _carried_on(edges, times, along, last := (frames - 1) / db.fps)
        guide = route.guide if route else None
        tracked, course = tracked_for(db, demands, route), course_of(db, guide, timetable)
        decoded = search(db, frames, demands, tracked, course, guide, manner)
        if route is None or decoded.along is None:
            break
        due = float(np.interp(last, edges, timetable))
        reached = max(float(np.interp(last, edges, np.append(0, decoded.along))), 0)
        arrives = abs(reached - due) <= min(ARRIVAL_METRES + ARRIVAL_SHARE * due, 0.3 * due)
        fixed = seconds or demands.speed or route.path.times
        if arrives or fixed or not attempts_left or reached < 0.3 * due:
            return (
                decoded,
                frames,
                replace(route, path=route.ending_at(due if arrives else reached)),
            )
        route = replace(
            Route.along(route.path, route.space, route.pace * reached / due), paces=route.paces
        )
    return decoded, frames, route


def _carried_on(edges: Floats, times: Floats, along: Floats, last: float) -> Floats:
    """The timetable at the edges of steps. The last step runs past the result, at its own pace."""
    timetable = np.interp(edges, times, along)
    ends = np.interp([last - 0.05, last], times, along)
    timetable[-1] = ends[1] + (edges[-1] - last) * (ends[1] - ends[0]) / 0.05
    return timetable
