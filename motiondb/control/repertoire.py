"""The frames to choose from for some tags or for an action, made ready for the search."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from motiondb.control.everyday import Everyday
from motiondb.control.mind import NONE, WAYS, Choices
from motiondb.database.database import Database
from motiondb.database.index import clip_bias
from motiondb.database.tag_expressions import frames_tagged
from motiondb.errors import MotiondbError
from motiondb.files import clip_stem
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot

# For an adult, in metres and seconds.
LEAST_SECONDS = 0.25  # a frame is jumped to only if this much can play after it
ROOMY_SECONDS, CRAMPED_COST = 1.0, 2.0  # with less room it costs more, as another jump must follow
MOVING_SPEED, MOVING_WITHIN = 0.3, (0.3, 0.5, 0.7)  # a pushed stick plays only what is about to go
STEADY_SECONDS = 0.6
# An action may be entered until its pose has left the first one by this much, or for as long as it
# walks or runs up; in any case for the least time, and at most for this share of it.
BEGUN_METRES, LEAST_LEAD_SECONDS, MOST_LEAD = 0.08, 0.1, 0.4
WAITING_COST = 4.0  # for each second of an action's lead-in


class Key(NamedTuple):
    """Tags, of which "" is everyday motion, or an action."""

    text: str
    action: bool = False


class Choice(NamedTuple):
    """A row of the Choices."""

    penalties: Floats
    biases: Floats
    stops: Ints
    ways: Floats
    slowest: float
    rests: int


def choices_for(everyday: Everyday, key: Key, bias: Mapping[str, float]) -> list[Choice]:
    """Two rows: for a stick that is released and for one that is pushed."""
    db, biases = everyday.db, clip_bias(everyday.db, bias)
    if key.action:
        return [_action(everyday, key.text, biases)] * 2
    frames = frames_tagged(db, key.text) & db.sound if key.text else everyday.frames
    frames = frames & np.isfinite(biases)
    if not (_room(stops := _stops(db, frames)) >= LEAST_SECONDS * db.fps).any():
        named = f"fits the tags '{key.text}'" if key.text else "may be played"
        remedy = "`motiondb info` lists the tags and their lengths."
        raise MotiondbError(f"no stretch of the capture {named}. {remedy}")
    now = np.arange(len(db))
    later = [np.minimum(now + round(s * db.fps), np.maximum(stops, now)) for s in MOVING_WITHIN]
    moving = frames & (db.speeds[later].max(axis=0) > MOVING_SPEED * everyday.size)
    ways, slowest = _paces(everyday, stops)
    stands = everyday.lasting_still(frames).any()
    if not stands:
        frames = frames | everyday.standing & np.isfinite(biases)
        stands = everyday.lasting_still(frames).any()
    rests = NONE if stands else everyday.most_like_rest(np.flatnonzero(frames))
    rows: list[Choice] = []
    for own, rest in ((frames, rests), (moving, NONE)):
        room = _room(stops := _stops(db, own)) / db.fps
        if not (room >= LEAST_SECONDS).any():  # nothing travels
            return rows * 2
        cramped = CRAMPED_COST * np.maximum(1 - room / ROOMY_SECONDS, 0) ** 2
        penalties = db.index.penalties(np.where(room >= LEAST_SECONDS, biases + cramped, np.inf))
        rows.append(Choice(penalties, biases, stops, ways, slowest, rest))
    return rows


def stacked(rows: list[Choice]) -> Choices:
    kinds = np.float32, np.float32, np.int32, np.float64, np.float64, np.int64
    return Choices(*map(np.array, zip(*rows, strict=True), kinds))


def _stops(db: Database, frames: Bools) -> Ints:
    now = np.arange(len(db))
    ends = np.minimum.accumulate(np.where(frames, len(db), now)[::-1])[::-1] - 1
    return np.where(frames, np.minimum(ends, db.graph.limits), NONE)


def _room(stops: Ints) -> Ints:
    return stops - np.arange(len(stops))


def _paces(everyday: Everyday, stops: Ints) -> tuple[Floats, float]:
    """The highest speed that is kept up in each direction, and the lowest of all."""
    db, ways = everyday.db, np.zeros(WAYS)
    span = int(min(STEADY_SECONDS * db.fps, _room(stops).max()))
    first = np.flatnonzero(_room(stops) >= span)
    sums = np.concatenate([[0], np.cumsum(ground.planar(db.pace))])
    means = (sums[first + span] - sums[first]) / span
    means = means[
        np.minimum(db.speeds[first], db.speeds[first + span]) > MOVING_SPEED * everyday.size
    ]
    if not len(means):
        return ways, 0.0
    way = np.rint(np.angle(means) * WAYS / (2 * np.pi)).astype(int) % WAYS
    np.maximum.at(ways, way, np.abs(means))
    return ways, float(np.percentile(np.abs(means), 5))


def _action(everyday: Everyday, text: str, biases: Floats) -> Choice:
    db = everyday.db
    named = [c for c in db.clips if text in (c.source, clip_stem(c.source)) and text not in db.tags]
    frames = (
        np.isin(db.clip_numbers, [db.clips.index(c) for c in named])
        if named
        else frames_tagged(db, text)
    )
    costs, stops = np.full(len(db), np.inf), np.full(len(db), NONE)
    for clip in db.clips:
        lap = round(clip.source_frames * db.fps / clip.source_fps) + 1 if clip.cycle else len(db)
        for start, stop in signals.runs(frames[clip.start : clip.stop]):
            own = slice(clip.start + start, clip.start + min(stop, start + lap))
            if start < lap and own.stop - own.start >= LEAST_SECONDS * db.fps:
                lead = _lead_in(everyday, own)
                costs[own.start : own.start + lead] = WAITING_COST * np.arange(lead)[::-1] / db.fps
                stops[own] = own.stop - 1
    costs = np.where(db.sound, costs + biases, np.inf)
    if not np.isfinite(costs).any():
        remedy = "`motiondb info` lists the tags and their lengths."
        raise MotiondbError(f"no stretch of the capture is the action '{text}'. {remedy}")
    quickest = float(db.speeds[np.isfinite(costs)].max())
    quickest *= quickest > MOVING_SPEED * everyday.size
    return Choice(db.index.penalties(costs), biases, stops, np.zeros(WAYS), quickest, NONE)


def _lead_in(everyday: Everyday, own: slice) -> int:
    db = everyday.db
    places = db.positions[own]
    begun = rot.length(places - places[0]).max(axis=1) > BEGUN_METRES * everyday.size
    begun &= ~everyday.travelling[own]
    frames = int(np.argmax(np.append(begun, True)))
    return max(min(frames, int(MOST_LEAD * len(places))), round(LEAST_LEAD_SECONDS * db.fps), 1)
