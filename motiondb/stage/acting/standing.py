"""How a character stands while it has nothing to do."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import uniform_filter1d

from motiondb.database.database import Database
from motiondb.errors import MotiondbError
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size

LEAST_SECONDS, MOST_SECONDS = 0.4, 4.0
EASE_SECONDS = 0.3  # in which the play slows down to turn back
STILL_SPEED = 0.12  # m/s of an adult's joints, over which it is no longer standing
MOST_SPEED = 0.5
_ROLES = ("head", "left_wrist", "right_wrist", "left_ankle", "right_ankle")


def calmest(db: Database) -> Motion:
    """The stretch of capture that is most like standing upright, with the arms down."""
    if lacking := [role for role in _ROLES if role not in db.skeleton.roles]:
        raise MotiondbError(f"the database's body has no {lacking[0]}. Build it with --rig.")
    size = body_size(db.skeleton, db.poses(slice(0, 1)))
    places = np.stack([db.places(db.skeleton.roles[role]) for role in _ROLES], axis=1) / size
    speeds = rot.length(np.gradient(places, axis=0)).mean(axis=1) * db.fps + db.speeds / size
    speeds[~db.sound] = speeds[[clip.start for clip in db.clips]] = 100
    frames = round(LEAST_SECONDS * db.fps)
    calm = uniform_filter1d(speeds, frames + 2, mode="constant", cval=100)
    if calm.min() > MOST_SPEED:
        raise MotiondbError('no clip of the database stands still. Add one, or give idle="FILE".')
    middle = int((calm + _awkwardness(places)).argmin())
    apart = rot.length(places - places[middle]).max(axis=1)
    moving = np.flatnonzero((speeds > max(STILL_SPEED, 2 * calm[middle])) | (apart > 0.08))
    half = round(MOST_SECONDS * db.fps / 2)
    start = max(moving[moving < middle].max(initial=-1) + 1, middle - half)
    stop = min(moving[moving > middle].min(initial=len(db)), middle + half)
    return db.take(min(start, middle - frames // 2), max(stop, middle + frames // 2)).placed()


def _awkwardness(places: Floats) -> Floats:
    """In the m/s that it weighs like: a stoop, hands that are up or out, and feet apart."""
    head, wrists, ankles = places[:, 0], places[:, 1:3], places[:, 3:]
    stoop = np.percentile(head[:, 1], 90) - head[:, 1] + np.abs(head[:, 2])
    hands = (wrists[..., 1] + rot.length(wrists[..., ::2])).mean(axis=1)
    feet = rot.length(ankles[:, 0] - ankles[:, 1]) + ankles[..., 1].sum(axis=1)
    return np.asarray(stoop.clip(0) + 0.5 * hands + 0.5 * feet)


def to_and_fro(seconds: Floats | float, length: float) -> Floats:
    """The second of a clip that plays forwards and backwards for ever, at rest at each end.

    Unlike a loop, that needs no two alike poses and cannot drift.
    """
    ease = min(EASE_SECONDS, length)
    way = length + ease
    along = way - np.abs(np.mod(seconds, 2 * way) - way)
    early, late = np.maximum(ease - along, 0), np.maximum(along - length, 0)
    return np.asarray(along - ease / 2 + (early**2 - late**2) / (2 * max(ease, 1e-9)))
