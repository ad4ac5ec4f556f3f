"""How fast a path is walked."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.caching import cached
from motiondb.decode.constraint import Demands
from motiondb.decode.lattices import TEMPO_RANGE
from motiondb.decode.route import Route
from motiondb.errors import warn
from motiondb.kernels import Bools, Floats
from motiondb.motion import signals
from motiondb.plan.targets import PathTarget

STROLL = 1.0  # m/s, for a capture that has no pace of its own


def speed_range(db: Database, tempo: tuple[float, float] | None = None) -> tuple[float, float]:
    """The slowest and fastest pace that the capture can keep up."""

    def captured() -> Floats:
        return np.percentile(db.travel_speeds(), [4, 99]) if db.usual_speed else np.zeros(2)

    low, high = cached(db, "speed range", captured) * (tempo or TEMPO_RANGE)
    return float(low), float(high)


def pace_limits(db: Database) -> str:
    if not db.usual_speed:
        return "the capture has no travelling in it"
    return "the capture travels at about {:.1f} to {:.1f} m/s".format(*speed_range(db))


def route_of(db: Database, path: PathTarget, demands: Demands, seconds: float | None) -> Route:
    """At the asked pace, or else the usual one, within what the capture can keep up."""
    space, (low, high) = db.skeleton.space, speed_range(db, demands.tempo)
    if path.times is not None:
        return Route.along(path, space, path.marks[-1] / (path.times[-1] - path.times[0]))
    pace = path.speed or usual_pace(db, demands.allowed)
    if seconds and not path.speed and not demands.speed:
        pace = Route.along(path, space, path.marks[-1] / seconds).guide.nominal_length / seconds
        if pace < low:
            cause = f"to take {seconds:g} s the path needs {pace:.2f} m/s, but {pace_limits(db)}"
            warn(f"{cause}. It arrives early and stands.")
    route = Route.along(path, space, float(np.clip(pace, low, high)) if high else pace)
    if path.speed or seconds:
        return route
    paces = [*demands.paces, *(_crabbing_paces(db, route) if path.facings else ())]
    return replace(
        route, paces=tuple((start, stop, own / route.pace) for start, stop, own in paces)
    )


def paced(demands: Demands) -> Demands:
    """Where tags hold for a time and nothing else sets a path's pace, theirs does."""
    path = demands.path
    if not path or path.speed or path.times or demands.speed or not demands.timed_paces:
        return demands

    def speed(times: Floats) -> Floats:
        own = [
            np.where((times >= a) & (times < b), pace, np.nan) for a, b, pace in demands.timed_paces
        ]
        return np.fmax.reduce(own)

    return replace(demands, speed=speed)


def usual_pace(db: Database, allowed: Bools | None) -> float:
    if allowed is None:
        return db.usual_speed or STROLL
    usual = db.travel_speeds(allowed)
    return float(np.median(usual)) if len(usual) else STROLL


def _crabbing_paces(db: Database, route: Route) -> Iterator[tuple[float, float, float]]:
    """People go backwards and sideways more slowly, so those stretches take the capture's pace."""
    guide = route.guide
    along = np.linspace(0, guide.length, round(guide.length / STROLL * 10) + 2)
    asked = np.angle(guide.at(along)[1]) - route.path.headings(guide, along, 10)
    ways = (np.rint(2 * angles / np.pi) % 4 for angles in (asked, np.arctan2(*db.pace[:, :2].T)))
    asked, captured = ways
    metres = route.metres(along)
    for way in (1, 2, 3):
        if len(own := db.travel_speeds(captured == way)):
            for start, stop in signals.runs(asked == way):
                yield metres[start], metres[stop - 1], float(np.median(own))
