"""What paces the capture lacks, in an animator's words."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from motiondb.database.database import TRAVELLING, Database
from motiondb.errors import MotiondbError
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.motion import signals

STRIDE_SECONDS = 0.7  # a pace that is held for less than this is a sway or a stumble
STANDING = 0.2  # m/s
ON_THE_SPOT = 0.3  # m/s; the pelvis swings round the feet in a turn
TURNING = math.radians(30)  # in a second
SETTING_OFF_SECONDS = 2.0  # from standing to travelling, or back
STRAIGHT_METRES = 10.0  # a turn of a wider radius is the drift of a straight walk
SLACK = 1.1  # what is asked may pass what was captured by this factor
MOST_ASKED = 60  # moments of a stretch that are looked at
# The turns that `holes` looks for: a corner at a walk and a bend at a run, as speed and radius.
USUAL_TURNS = ((1.0, 1.0), (8 / 3, 2.0))

# By quarter turns to the left, from forwards: the gait, and the words for its direction.
_WAYS = (
    ("travelling forwards", ""),
    ("stepping sideways to the left", " sideways to the left"),
    ("walking backwards", " backwards"),
    ("stepping sideways to the right", " sideways to the right"),
)
_NO_START, _NO_STOP = "no start from standing", "no coming to a stop"
_NO_TRAVEL = "no travelling at all"


def lacking(
    db: Database,
    pace: Floats,
    *,
    allowed: Bools | None = None,
    tempo: tuple[float, float] = (0.75, 4 / 3),
) -> str | None:
    """What the `allowed` frames lack for this pace, as a phrase, or None if they have it.

    `pace` is (frames, 3) at the database's rate, as `db.pace`. Rows that are not finite are free.
    The capture may be played at any `tempo` in this range, but the phrase gives its own figures.
    """
    pace = np.asarray(pace, float)
    if pace.shape[1:] != (3,):
        raise MotiondbError(f"a pace has the shape {pace.shape}. Give (frames, 3).")
    if not len(pace := pace[np.isfinite(pace).all(axis=1)]):
        return None
    captured, window = _Captured.of(db, allowed), min(_stride(db), len(pace))
    starts = np.arange(0, len(pace) - window + 1, -(-len(pace) // MOST_ASKED))
    moments = _means(pace, starts, window)
    found = [(words, each) for each in moments if (words := captured.lack(each, tempo))]
    if found:
        # The kind of lack that lasts longest, told at the moment that needs it most.
        kind = Counter(_kind(words) for words, _ in found).most_common(1)[0][0]
        own = (each for each in found if _kind(each[0]) == kind)
        return max(own, key=lambda each: abs(each[1][2]))[0]
    speeds = rot.length(pace[:, :2])
    still, moving = np.flatnonzero(speeds < STANDING), np.flatnonzero(speeds > TRAVELLING)
    if len(still) and len(moving):
        if still[0] < moving[-1] and not captured.starts:
            return _NO_START
        if moving[0] < still[-1] and not captured.stops:
            return _NO_STOP
    return None


def holes(db: Database) -> list[str]:
    """The everyday paces that the capture lacks, and its limits, in the words of `lacking`."""
    captured, tempo = _Captured.of(db, None), (0.75, 4 / 3)
    probes = [(0.0, 0.0, 0.0), (0.0, 0.0, 2 * TURNING), (0.0, 0.0, -2 * TURNING)]
    forwards = captured.speeds[captured.going(0)]
    if not (captured.speeds > TRAVELLING).any():
        found = [_NO_TRAVEL]
    else:
        found = [_NO_START] * (not captured.starts) + [_NO_STOP] * (not captured.stops)
        found += [f"no {_WAYS[way][0]}" for way in range(4) if not captured.going(way).any()]
    if len(forwards):
        probes += [(0.0, speed, 0.0) for speed in np.arange(0.5, 2 * forwards.max(), 0.1)]
        probes += [
            (0.0, speed, side * speed / radius)
            for speed, radius in USUAL_TURNS
            for side in (1, -1)
            if speed * tempo[0] <= forwards.max()
        ]
    probed = (captured.lack(np.array(probe), tempo) for probe in probes)
    return list(dict.fromkeys([*found, *filter(None, probed)]))


@dataclass(frozen=True, eq=False)
class _Captured:
    """The mean pace over every stride's length of usable capture."""

    speeds: Floats
    turns: Floats
    ways: Ints
    starts: bool
    stops: bool

    @classmethod
    def of(cls, db: Database, allowed: Bools | None) -> _Captured:
        usable, frames = db.sound & (True if allowed is None else allowed), np.arange(len(db))
        unusable = signals.next_true(~usable)
        room = np.minimum(db.graph.limits + 1, unusable) - frames
        window = int(np.clip(room.max(), 1, _stride(db)))
        paces = _means(db.pace, np.flatnonzero(room >= window), window)
        ahead = frames + np.clip(room, 0, round(SETTING_OFF_SECONDS * db.fps))

        def leads(first: Bools, then: Bools) -> bool:
            counts = np.concatenate([[0], np.cumsum(then)])
            return bool((first & (counts[ahead] > counts[frames])).any())

        still, moving = db.speeds < STANDING, db.speeds > 1.5 * TRAVELLING
        changes = leads(still, moving), leads(moving, still)
        return cls(rot.length(paces[:, :2]), paces[:, 2], _way(paces), *changes)

    def going(self, way: int) -> Bools:
        return (self.ways == way) & (self.speeds > ON_THE_SPOT)

    def lack(self, pace: Floats, tempo: tuple[float, float]) -> str | None:
        speed, turn, way = float(np.hypot(*pace[:2])), float(pace[2]), int(_way(pace))
        if speed <= ON_THE_SPOT:
            return self._staying(speed, turn, tempo[1])
        if speed > TRAVELLING and not (self.speeds > TRAVELLING).any():
            return _NO_TRAVEL
        (gait, towards), own = _WAYS[way], self.going(way)
        if not own.any():
            return f"no {gait}"
        speeds, low, high = self.speeds[own], speed / tempo[1], speed / tempo[0]
        slower, faster = speeds[speeds < low], speeds[speeds > high]
        if len(slower) + len(faster) < len(speeds):
            return _turn_lacking(speeds, self.turns[own], turn, speed, (low, high), towards)
        if not len(faster):
            return f"nothing faster than {_up(slower.max()):g} m/s{towards}"
        if not len(slower):
            return f"no travelling slower than {_down(faster.min()):g} m/s{towards}"
        return f"nothing between {_up(slower.max()):g} and {_down(faster.min()):g} m/s{towards}"

    def _staying(self, speed: float, turn: float, fastest: float) -> str | None:
        if abs(turn) < TURNING:
            still = (self.speeds < max(STANDING, speed)) & (np.abs(self.turns) < TURNING)
            return None if still.any() else "no standing still"
        turns = np.sign(turn) * self.turns[self.speeds <= ON_THE_SPOT]
        if np.abs(turns).max(initial=0) < TURNING:
            return "no turn on the spot"
        if turns.max() < TURNING:
            return f"no {_side(turn)} turn on the spot"
        if abs(turn) > SLACK * fastest * turns.max():
            most = math.ceil(math.degrees(turns.max()))
            return f"no {_side(turn)} turn on the spot faster than {most} degrees/s"
        return None


def _turn_lacking(
    speeds: Floats, turns: Floats, turn: float, speed: float, band: tuple[float, float], way: str
) -> str | None:
    """Tempo changes a turn's speed and leaves its radius, so any speed in the `band` will do."""
    low, high = _down(band[0]), _up(band[1])
    bends, asked = np.sign(turn) * turns / speeds, abs(turn) / speed
    tightest = float(bends[(speeds >= low) & (speeds <= high)].max(initial=0))
    if asked <= max(SLACK * tightest, 1 / STRAIGHT_METRES) or abs(turn) < TURNING / 2:
        return None
    alone = bends[speeds > high].max(initial=0) <= tightest
    when = f"above {low:g} m/s" if alone else f"between {low:g} and {high:g} m/s"
    if tightest < 1 / STRAIGHT_METRES:
        return f"no {_side(turn)} turn {when}{way}"
    radius = _down(1 / tightest) or round(1 / tightest, 2)
    return f"no {_side(turn)} turn tighter than {radius:g} m {when}{way}"


def _stride(db: Database) -> int:
    return max(1, round(STRIDE_SECONDS * db.fps))


def _means(values: Floats, starts: Ints, window: int) -> Floats:
    sums = np.vstack([np.zeros(3), np.cumsum(values, axis=0, dtype=float)])
    return (sums[starts + window] - sums[starts]) / window


def _way(pace: Floats) -> Ints:
    return np.rint(np.arctan2(pace[..., 0], pace[..., 1]) / (np.pi / 2)).astype(int) % 4


def _side(turn: float) -> str:
    return "left" if turn > 0 else "right"


def _kind(words: str) -> str:
    return "".join(letter for letter in words if letter.isalpha())


# Limits are rounded outwards, so that each phrase stays true.
def _up(value: float) -> float:
    return math.ceil(10 * value - 1e-6) / 10


def _down(value: float) -> float:
    return math.floor(10 * value + 1e-6) / 10
