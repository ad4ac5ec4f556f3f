"""The frames to choose from for some tags, made ready for the search."""

from __future__ import annotations

import numpy as np

from motiondb.control.actions import action_choices
from motiondb.control.choices import (
    LEAST_SECONDS,
    LEAST_SPEED,
    NONE,
    SPEED_STEP,
    SPEEDS,
    WAYS,
    Choice,
    ShelfKey,
)
from motiondb.control.everyday import Everyday
from motiondb.database.database import TRAVELLING, Database
from motiondb.database.tag_expressions import frames_tagged
from motiondb.errors import MotiondbError
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import ground, signals

# For an adult, in metres and seconds.
ROOMY_SECONDS, CRAMPED_COST = 1.0, 1.0  # with less room it costs more, as another jump must follow
MOVING_SPEED, MOVING_WITHIN = 0.3, (0.3, 0.5, 0.7)  # a pushed stick plays only what is about to go
SETTING_OFF_SECONDS = STOPPING_SECONDS = 1.0
STRAIGHT = 0.2  # radians in STEADY_SECONDS
STEADY_SECONDS, STEADY_RATIO = 0.6, 1.25  # a pace counts if it is kept this long, within this


def choices_for(everyday: Everyday, key: ShelfKey, biases: Floats) -> list[Choice]:
    """Two rows: for a stick that is released and for one that is pushed."""
    db = everyday.db
    if key.action:
        return action_choices(everyday, key.text, biases)
    frames = frames_tagged(db, key.text) & db.sound if key.text else everyday.frames
    frames = frames & np.isfinite(biases)
    if not (_room(stops := _stops(db, frames)) >= LEAST_SECONDS * db.fps).any():
        named = f"fits the tags '{key.text}'" if key.text else "may be played"
        remedy = "`motiondb info` lists the tags and their lengths."
        raise MotiondbError(f"no stretch of the capture {named}. {remedy}")
    now = np.arange(len(db))
    later = [np.minimum(now + round(s * db.fps), np.maximum(stops, now)) for s in MOVING_WITHIN]
    moving = frames & (db.speeds[later].max(axis=0) > MOVING_SPEED * everyday.size)
    if not key.text:
        biases = biases + everyday.strangeness
        coming = signals.next_true(everyday.travelling)
        moving &= (coming <= stops) & (coming - now <= SETTING_OFF_SECONDS * db.fps)
    ways, speeds = _paces(everyday, stops)
    released, rests = _to_a_stand(everyday, frames, np.isfinite(biases)), NONE
    if not (_room(_stops(db, moving)) >= LEAST_SECONDS * db.fps).any():  # nothing travels
        released = moving = frames
    elif not released.any():
        released, rests = moving, everyday.most_like_rest(np.flatnonzero(frames))
    rows: list[Choice] = []
    for own, rest in ((released, rests), (moving, NONE)):
        room = _room(stops := _stops(db, own)) / db.fps
        cramped = CRAMPED_COST * np.maximum(1 - room / ROOMY_SECONDS, 0) ** 2
        penalties = db.index.penalties(np.where(room >= LEAST_SECONDS, biases + cramped, np.inf))
        rows.append(Choice(penalties, biases, stops, ways, speeds, 0.0, rest))
    return rows


def _to_a_stand(everyday: Everyday, frames: Bools, allowed: Bools) -> Bools:
    """What a released stick plays, or nothing if there is no standing.

    A slow frame must be standing, turning, or on its way to a stop. Any other, such as the pause in
    a lunge, could hold the body for good.
    """
    db, now = everyday.db, np.arange(len(everyday.db))
    idle, borrowed = frames & db.tagged("idle"), everyday.standing & allowed
    candidates = frames & everyday.standing, idle, borrowed, frames
    still = next(filter(np.any, map(everyday.lasting_still, candidates)), None)
    if still is None:
        return np.zeros(len(db), bool)
    frames = frames | still
    fast = frames & (db.speeds > TRAVELLING * everyday.size)
    since = np.maximum.accumulate(np.where(fast, now, -len(db)))
    stopping = (now - since < STOPPING_SECONDS * db.fps) & (db.graph.limits[since] >= now)
    return frames & (
        stopping | (signals.next_true(still) <= _stops(db, frames)) | db.tagged("turning")
    )


def _stops(db: Database, frames: Bools) -> Ints:
    return np.where(frames, np.minimum(signals.next_true(~frames) - 1, db.graph.limits), NONE)


def _room(stops: Ints) -> Ints:
    return stops - np.arange(len(stops))


def _paces(everyday: Everyday, stops: Ints) -> tuple[Floats, Floats]:
    """The `ways` and `speeds` of the Choices."""
    db, ways = everyday.db, np.zeros(WAYS)
    span = int(min(STEADY_SECONDS * db.fps, _room(stops).max()))
    first = np.flatnonzero(_room(stops) >= span)
    sums = np.concatenate([[0], np.cumsum(ground.planar(db.pace))])
    means = (sums[first + span] - sums[first]) / span
    low, *_, high = np.sort(db.speeds[[first, first + span // 2, first + span]], axis=0)
    steady = (low > MOVING_SPEED * everyday.size) & (high < STEADY_RATIO * low)
    if not steady.any():
        return ways, np.zeros(SPEEDS)
    # In a turn the body faces off its course, and that is no way of travelling.
    turns = np.abs(db.track[first + span, 2] - db.track[first, 2])
    straight = means[steady & (turns <= max(STRAIGHT, turns[steady].min()))]
    way, means = np.rint(np.angle(straight) * WAYS / (2 * np.pi)).astype(int) % WAYS, means[steady]
    np.maximum.at(ways, way, np.abs(straight))
    ways[np.bincount(way, minlength=WAYS) < min(span / 2, np.bincount(way).max())] = 0
    least, steps = LEAST_SPEED * everyday.size, np.arange(SPEEDS)
    own = np.rint(np.log(np.abs(means) / least + 1e-9) / np.log(SPEED_STEP)).clip(0, SPEEDS - 1)
    counts = np.bincount(own.astype(int), minlength=SPEEDS)
    known = np.flatnonzero(counts >= min(LEAST_SECONDS * db.fps, counts.max()))
    nearest = known[np.abs(steps[:, None] - known).argmin(axis=1)]
    return ways, least * SPEED_STEP**nearest * (nearest != steps)
