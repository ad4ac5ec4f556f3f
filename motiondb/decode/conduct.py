"""What the decoder follows beside a route: what was asked for, and calm where nothing was."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.caching import cached
from motiondb.decode.columns import Column, Frames, Sheet
from motiondb.decode.constraint import Demands, Tracked, Wanted
from motiondb.decode.lattices import TEMPO_RANGE
from motiondb.decode.route import Route
from motiondb.errors import MotiondbError
from motiondb.kernels import Bools, Floats
from motiondb.motion import rotations as rot
from motiondb.motion import signals

# The joints of a body that only travels move at about its own speed. In m/s, what they may have
# beyond that, and how much more costs 1 in a step.
GAIT_SHARE, CALM_SPEED, BUSY_SPEED = 1.25, 0.1, 0.12
STANDING_SPEED, AT_EASE_METRES = 0.4, 0.2  # of any joint from its usual place when standing
MOST_STANDING = 10_000  # frames from which that place is found
FLOATING_COST, IDLE_TURN_RATE = 6.0, 0.3  # of a step in the air; radians/s that cost 1
OUTSIDE_COST = 3000.0  # of a step on frames that are not allowed: more than any miss, yet no trap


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
    if len(usual := cached(db, "at ease", partial(_at_ease, db))):
        apart = rot.length(db.read("positions", frames) - usual).max(axis=1)
        excess += standing * np.maximum(apart / AT_EASE_METRES - 1, 0) * BUSY_SPEED
    return excess[:, None]


def _at_ease(db: Database) -> Floats:
    """The joints' usual places when standing, or none if the capture never stands."""
    if not len(still := np.flatnonzero(db.speeds < STANDING_SPEED / 2)):
        return np.zeros(0)
    return np.median(db.read("positions", still[:: max(4, len(still) // MOST_STANDING)]), axis=0)
