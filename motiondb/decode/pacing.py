"""How fast a path is walked, and what the body does while only its travel is asked for."""

from __future__ import annotations

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.constraint import Demands, Tracked
from motiondb.decode.problem import TEMPO_RANGE
from motiondb.decode.route import Route
from motiondb.errors import warn
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.plan.targets import PathTarget

STROLL = 1.0  # m/s, for a capture that has no pace of its own
# The joints of a body that only travels move at about its own speed. In m/s, what they may have
# beyond that, and how much more costs 1 in a step.
GAIT_SHARE, CALM_SPEED, BUSY_SPEED = 1.25, 0.1, 0.12
STANDING_SPEED, AT_EASE_METRES = 0.4, 0.2  # of any joint from its usual place when standing
OUTSIDE_COST = 3000.0  # of a step on frames that are not allowed: more than any miss, yet no trap


def speed_range(db: Database) -> tuple[float, float]:
    """The slowest and fastest pace that the capture can keep up."""
    low, high = (
        np.percentile(db.travel_speeds(), [4, 99]) * TEMPO_RANGE if db.usual_speed else (0, 0)
    )
    return float(low), float(high)


def pace_limits(db: Database) -> str:
    if not db.usual_speed:
        return "the capture has no travelling in it"
    return "the capture travels at about {:.1f} to {:.1f} m/s".format(*speed_range(db))


def route_of(db: Database, path: PathTarget, demands: Demands, seconds: float | None) -> Route:
    """At the asked pace, or else the usual one, within what the capture can keep up."""
    space, (low, high) = db.skeleton.space, speed_range(db)
    if path.times is not None:
        return Route.along(path, space, path.marks[-1] / (path.times[-1] - path.times[0]))
    usual = db.travel_speeds(True if demands.allowed is None else demands.allowed)
    pace = path.speed or (float(np.median(usual)) if len(usual) else STROLL)
    if seconds and not path.speed and not demands.speed:
        pace = Route.along(path, space, path.marks[-1] / seconds).guide.nominal_length / seconds
        if pace < low:
            cause = f"to take {seconds:g} s the path needs {pace:.2f} m/s, but {pace_limits(db)}"
            warn(f"{cause}. It arrives early and stands.")
    return Route.along(path, space, float(np.clip(pace, low, high)) if high else pace)


def tracked_for(db: Database, demands: Demands) -> list[Tracked]:
    """What the decoder follows, beside any route."""
    # A route's timetable holds the asked speed, and unlike the curve it stops at the path's end.
    tracked = [one for one in demands.tracked if not (demands.path and one.wanted is demands.speed)]
    if demands.path or demands.speed:
        tracked.append(_calm(db, [one for one in tracked if not one.is_rate]))
    if demands.allowed is not None:
        tracked.append(Tracked(1.0 - demands.allowed, np.zeros_like, OUTSIDE_COST**-0.5))
    return tracked


def _calm(db: Database, poses: list[Tracked]) -> Tracked:
    """Without this, a leap or a jumping jack is as good a way to wait as standing is."""

    def wanted(times: Floats) -> Floats:
        posed = np.any([np.isfinite(one.wanted(times)) for one in poses], axis=0)
        return np.where(posed, np.nan, 0 * times)

    excess = rot.length(db.velocities).mean(axis=1) - GAIT_SHARE * db.speeds - CALM_SPEED
    excess, standing = np.maximum(excess, 0), 1 - signals.ease(db.speeds / STANDING_SPEED)
    if (standing > 0.5).any():  # and arms that are held up are still, but not at ease
        usual = np.median(db.positions[standing > 0.5][::4], axis=0)
        apart = rot.length(db.positions - usual).max(axis=1)
        excess += standing * np.maximum(apart / AT_EASE_METRES - 1, 0) * BUSY_SPEED
    return Tracked(excess, wanted, BUSY_SPEED)
