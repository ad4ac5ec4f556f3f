"""How fast a path is walked, and what the body does while only its travel is asked for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.columns import Column, Frames, Sheet, kept
from motiondb.decode.constraint import Demands, Tracked, Wanted
from motiondb.decode.problem import TEMPO_RANGE
from motiondb.decode.route import Route
from motiondb.errors import MotiondbError, warn
from motiondb.kernels import Bools, Floats
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.plan.targets import PathTarget

STROLL = 1.0  # m/s, for a capture that has no pace of its own
# The joints of a body that only travels move at about its own speed. In m/s, what they may have
# beyond that, and how much more costs 1 in a step.
GAIT_SHARE, CALM_SPEED, BUSY_SPEED = 1.25, 0.1, 0.12
STANDING_SPEED, AT_EASE_METRES = 0.4, 0.2  # of any joint from its usual place when standing
MOST_STANDING = 10_000  # frames from which that place is found
FLOATING_COST, IDLE_TURN_RATE = 6.0, 0.3  # of a step in the air; radians/s that cost 1
OUTSIDE_COST = 3000.0  # of a step on frames that are not allowed: more than any miss, yet no trap


def speed_range(db: Database, tempo: tuple[float, float] | None = None) -> tuple[float, float]:
    """The slowest and fastest pace that the capture can keep up."""

    def captured() -> Floats:
        return np.percentile(db.travel_speeds(), [4, 99]) if db.usual_speed else np.zeros(2)

    low, high = kept(db, "speed range", captured) * (tempo or TEMPO_RANGE)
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


def tracked_for(
    db: Database, demands: Demands, route: Route | None, *, travelling: bool = False
) -> list[Tracked]:
    """What the decoder follows, beside any route."""
    # A route's timetable holds the asked speed, and unlike the curve it stops at the path's end.
    tracked = [one for one in demands.tracked if not (demands.path and one.wanted is demands.speed)]
    if route is not None:
        times, along = route.timetable(demands.speed)
        tracked = [
            _by_time(one, times, route.metres(along)) if one.by_metres else one for one in tracked
        ]
    elif any(one.by_metres for one in tracked):
        raise MotiondbError(
            "tags are asked for along a path, but there is none. Give one, or times."
        )
    if demands.path or demands.speed or travelling:
        tracked.append(_calm(db, [one for one in tracked if one.is_pose and not one.is_rate]))
    if demands.tempo and demands.tempo[0] < TEMPO_RANGE[0]:
        # A slowed leap can match a slow curve, but floats, and so can a slowed turn.
        tracked.append(
            Tracked(1.0 * db.tagged("airborne"), np.zeros_like, FLOATING_COST**-0.5, is_pose=False)
        )
        if not (demands.path or demands.turn_rate or travelling):
            tracked.append(steady(db))
    if demands.allowed is not None:
        tracked.append(only(demands.allowed, np.zeros_like))
    return tracked


def steady(db: Database) -> Tracked:
    """Keeps a body from turning for no reason."""
    return Tracked(db.pace[:, 2], np.zeros_like, IDLE_TURN_RATE, is_rate=True, is_pose=False)


def only(allowed: Bools, wanted: Wanted, *, by_metres: bool = False) -> Tracked:
    """Other frames do not play where `wanted` is 0."""
    return Tracked(1.0 - allowed, wanted, OUTSIDE_COST**-0.5, by_metres=by_metres, is_pose=False)


def _by_time(tracked: Tracked, times: Floats, metres: Floats) -> Tracked:
    return replace(
        tracked, wanted=lambda at: tracked.wanted(np.interp(at, times, metres)), by_metres=False
    )


def _calm(db: Database, poses: list[Tracked]) -> Tracked:
    """Without this, a leap or a jumping jack is as good a way to wait as standing is."""

    def wanted(times: Floats) -> Floats:
        posed = np.any([np.isfinite(one.wanted(times)) for one in poses], axis=0)
        return np.where(posed, np.nan, 0 * times)

    excess = Column(Sheet(db, "excess", partial(_excess, db)))
    return Tracked(excess, wanted, BUSY_SPEED, is_pose=False, yields=True)


def _excess(db: Database, frames: Frames) -> Floats:
    """(frames, 1): how much more the joints move than the gait needs."""
    speeds = db.speeds[frames]
    excess = (
        rot.length(db.read("velocities", frames)).mean(axis=1) - GAIT_SHARE * speeds - CALM_SPEED
    )
    excess, standing = np.maximum(excess, 0), 1 - signals.ease(speeds / STANDING_SPEED)
    # Arms that are held up are still, but not at ease.
    if len(usual := kept(db, "at ease", partial(_at_ease, db))):
        apart = rot.length(db.read("positions", frames) - usual).max(axis=1)
        excess += standing * np.maximum(apart / AT_EASE_METRES - 1, 0) * BUSY_SPEED
    return excess[:, None]


def _at_ease(db: Database) -> Floats:
    """The joints' usual places when standing, or none if the capture never stands."""
    if not len(still := np.flatnonzero(db.speeds < STANDING_SPEED / 2)):
        return np.zeros(0)
    return np.median(db.read("positions", still[:: max(4, len(still) // MOST_STANDING)]), axis=0)
