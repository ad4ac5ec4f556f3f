"""Where a one-off action may be entered, and where it is over."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from motiondb.control.choices import LEAST_SECONDS, NONE, SPEEDS, WAYS, Choice
from motiondb.control.everyday import Everyday
from motiondb.database.database import Database
from motiondb.database.tag_expressions import frames_tagged
from motiondb.errors import MotiondbError
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.motion import signals

# For an adult, in metres and seconds. An action has begun when a joint has left its first place by
# this much, or by this share of its furthest. Until then, or while it runs up, it may be entered.
BEGUN_METRES, BEGUN_SHARE = 0.08, 0.1
LEAST_LEAD_SECONDS, MOST_LEAD = 0.1, 0.4  # the latter is a share of its length
WAITING_COST = 3.0  # for each second of lead-in
# A pushed stick prefers a take that travels this far, and a released one a take that does not.
TRAVEL_METRES, TRAVEL_COST = 0.5, 3.0
STANDING_SPEED = 0.3
GLITCH_COST = 20.0


def action_choices(everyday: Everyday, text: str, biases: Floats) -> list[Choice]:
    db = everyday.db
    costs, travels = np.full(len(db), np.inf), np.zeros(len(db))
    stops = np.full(len(db), NONE)
    for own in _takes(db, text):
        places, most = db.read("positions", own), int(MOST_LEAD * (own.stop - own.start))
        lead = _unchanged(places, everyday.travelling[own], everyday.size)
        lead = max(min(lead, most), round(LEAST_LEAD_SECONDS * db.fps), 1)
        tail = _unchanged(places[::-1], np.zeros(len(places), bool), everyday.size)
        costs[own.start : own.start + lead] = WAITING_COST * np.arange(lead)[::-1] / db.fps
        played = slice(own.start, own.stop - min(tail, most))
        stops[played] = _stops(db, played)
        costs[played] += GLITCH_COST * (not db.sound[played].all())
        travel = np.hypot(*(db.track[own.stop - 1, :2] - db.track[own.start, :2]))
        travels[own] = np.tanh(travel / (TRAVEL_METRES * everyday.size))
    costs = np.where(stops >= 0, costs + biases, np.inf)
    if not (entries := np.isfinite(costs)).any():
        remedy = "`motiondb info` lists the tags and their lengths."
        raise MotiondbError(f"no stretch of the capture is the action '{text}'. {remedy}")
    quickest = float(db.speeds[entries].max())
    rest = biases, stops, np.zeros(WAYS), np.zeros(SPEEDS)
    quickest *= quickest > STANDING_SPEED * everyday.size
    return [
        Choice(db.index.penalties(costs + TRAVEL_COST * unwanted), *rest, quickest, NONE)
        for unwanted in (travels, 1 - travels)
    ]


def _takes(db: Database, text: str) -> Iterator[slice]:
    """Each stretch with these tags, or the clip of this name. Of a cycle, one lap."""
    named = [] if text in db.tags else db.clips_by_name.get(text, [])
    frames = np.zeros(len(db), bool) if named else frames_tagged(db, text)
    for clip in named:
        frames[clip.start : clip.stop] = True
    for clip in db.clips:
        lap = round(clip.source_frames * db.fps / clip.source_fps) + 1 if clip.cycle else len(db)
        for start, stop in signals.runs(frames[clip.start : clip.stop]):
            stop = min(stop, start + lap)
            if start < lap and stop - start >= LEAST_SECONDS * db.fps:
                yield slice(clip.start + start, clip.start + stop)


def _stops(db: Database, own: slice) -> Ints:
    """A glitch is leapt over: its frames hold `NONE - 1` less the frame to go on from."""
    stops, after = np.full(own.stop - own.start, NONE), 0
    for start, stop in signals.runs(db.sound[own]):
        stops[after:start] = NONE - 1 - (own.start + start)
        stops[start:stop], after = own.start + stop - 1, stop
    stops[: np.argmax(stops >= 0)] = NONE  # nothing of this take comes before those
    return stops


def _unchanged(places: Floats, ignored: Bools, size: float) -> int:
    """For how many frames the pose stays as the first, apart from those that are `ignored`."""
    away = rot.length(places - places[0]).max(axis=1)
    changed = (away > min(BEGUN_METRES * size, BEGUN_SHARE * away.max())) & ~ignored
    return int(np.argmax(np.append(changed, True)))
