"""Gaits: the chosen cycles, closed into loops and laid out by phase for the kernels."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from motiondb.control.blend.cardinal import Basis, fit_basis
from motiondb.control.blend.choosing import DIRECTION, SPEED, TURN, Cycles, embedded
from motiondb.control.gait import FIRST_UP, MIDDLE, OTHER_UP, PHASE, START, STOP
from motiondb.control.trajectories import KEYS, key_joints
from motiondb.database.database import Database
from motiondb.joins.live.cast import PACE, SOLE, Stock, soles_of
from motiondb.kernels import Floats, Ints, dense
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.skeleton import lineage

PHASES, COARSE = 96, 12  # samples of a cycle: to play it, and to tell its pace
CONTEXT_SECONDS = 0.2
TREND_SECONDS = 0.025  # the ends are matched after this blur, so that noise is not taken for a gap
LONGEST_GAP = np.radians(130)  # between two examples' directions, that is blended across
WAYS, SAME_WAY = 72, np.radians(20)  # an example's speed holds for directions this near to its own
# Past the examples, tempo and steering reach this much further without it showing.
TEMPO_MARGIN, TURN_MARGIN = 1.2, np.radians(20)


class Gaits(NamedTuple):
    basis: Basis
    scales: Floats
    parameters: Floats  # (examples, OWN + the user's)
    bounds: Floats  # (4, parameters): the least and most of the examples, and that is reached
    tops: Floats  # (WAYS + 1,): the examples' most speed in each direction, from -pi to pi
    seconds: Floats  # (examples, 2): a cycle's length, and how late the left foot lands
    stances: Floats  # (examples, 2): the share of a cycle for which each foot rests
    strides: Floats  # (examples, COARSE * PACE): the root's leftward, forward and turning rate
    signals: Floats  # (PHASES, examples, signals), the live player's, but hips from the root
    parts: Ints  # (parts, 3): a range of signals, and its leg or else -1
    keys: Floats  # (PHASES, examples, KEYS * 3)


def gaits_of(db: Database, stock: Stock, cycles: Cycles) -> Gaits:
    events = cycles.events[cycles.chosen]
    lengths = events[:, STOP] - events[:, START]
    skews = (events[:, MIDDLE] - events[:, START]) / lengths - 0.5
    left_first = events[:, PHASE] > 0
    seconds = np.column_stack([lengths, lengths * np.where(left_first, -skews, skews)]) / db.fps
    hips = stock.legs["hip"].tolist()
    loops = [_loop(db, hips, own, skew) for own, skew in zip(events, skews, strict=True)]
    tables, keys = (np.stack(own, axis=1) for own in zip(*loops, strict=True))
    turns = tables[..., : 4 * len(db.skeleton)]
    turns[:] = rot.on_one_hemisphere(turns.reshape(PHASES, len(events), -1, 4)).reshape(turns.shape)

    pace = tables.shape[2] - stock.soles.shape[1]
    strides = tables[..., pace : pace + PACE].reshape(COARSE, -1, len(events), PACE).mean(axis=1)
    moves, parameters = ground.planar(strides), cycles.parameters[cycles.chosen]
    parameters[:, SPEED] = np.abs(moves).mean(axis=0) / seconds[:, 0]
    parameters[:, TURN] = strides[..., 2].mean(axis=0) / seconds[:, 0]
    parameters[:, DIRECTION] = np.angle(moves.sum(axis=0))
    bounds = _bounds(parameters, aside=bool(cycles.scales[DIRECTION]))

    lifts = (events[:, [OTHER_UP, FIRST_UP]] - events[:, START, None]) / lengths[:, None]
    grid = np.linspace(0, 1, PHASES)
    phases = [np.interp(own, _warped(grid, s), grid) for own, s in zip(lifts, skews, strict=True)]
    stances = (np.array(phases) - [0.5, 0]) % 1
    return Gaits(
        fit_basis(embedded(parameters, cycles.scales)),
        dense(cycles.scales),
        dense(parameters),
        dense(bounds),
        dense(_tops(parameters, aside=bool(cycles.scales[DIRECTION]))),
        dense(seconds),
        dense(np.where(left_first[:, None], stances[:, ::-1], stances)),
        dense(strides.swapaxes(0, 1).reshape(len(events), -1)),
        dense(tables, np.float32),
        dense(_parts(stock), np.int64),
        dense(keys, np.float32),
    )


def _warped(phases: Floats, skew: float) -> Floats:
    """The share of a cycle's time at each phase. It has no kink, also at the wrap."""
    return phases + skew * (1 - np.cos(math.tau * phases)) / 2


def _loop(db: Database, hips: list[int], events: Floats, skew: float) -> tuple[Floats, Floats]:
    """One cycle's signals and key joints at each phase. Its pace is for a cycle, not a second."""
    clip, context = db.clips[db.clip_numbers[int(events[START])]], CONTEXT_SECONDS * db.fps
    first = max(int(events[START] - context), clip.start)
    last = min(int(events[STOP] + context), clip.stop)
    take = db.take(first, last)
    soles = soles_of(db, slice(first, last), ground.velocities(take.track, db.fps))
    # A hip makes up for the pelvis's tremor, which it could not once the two are warped apart.
    turns = take.poses.rotations.copy()
    turns[:, hips] = take.poses.transforms_of(hips)[0]
    parts = [rot.continuous(turns), take.poses.translations[:, db.moving], soles]
    parts.append(take.poses.places_of(key_joints(db.skeleton).tolist()))
    values = np.hstack([part.reshape(len(take), -1) for part in parts])

    ends, length = events[[START, STOP]] - first, events[STOP] - events[START]
    phases = np.arange(PHASES) / PHASES
    shares = _warped(phases, skew)[:, None]
    loop = signals.interpolate(values, ends[0] + length * shares[:, 0])
    trend = signals.rate(signals.smooth(values, TREND_SECONDS * db.fps), length)
    gap, kink = (np.subtract(*signals.interpolate(own, ends)) for own in (values, trend))
    # These two polynomials have no mean, so the cycle keeps its parameters and its mean pose.
    loop += gap * (shares - 0.5) + kink * (shares * (shares - 1) + 1 / 6) / 2
    pace = values.shape[1] - 3 * KEYS - soles.shape[1]
    slowness = length / db.fps * (1 + skew * math.pi * np.sin(math.tau * phases))
    loop[:, pace : pace + PACE] *= slowness[:, None]
    loop = np.roll(loop, round(events[PHASE] * PHASES), axis=0)
    return loop[:, : -3 * KEYS], loop[:, -3 * KEYS :]


def _parts(stock: Stock) -> list[tuple[int, int, int]]:
    lines = [lineage(stock.parents, joint) for joint in range(len(stock.parents))]
    hips = stock.legs["hip"].tolist()
    legs = np.array([next((n for n in (0, 1) if hips[n] in line), -1) for line in lines])
    joints = np.append(legs.repeat(4), legs[stock.moving].repeat(3))
    owner = np.append(joints, np.repeat([-1, 0, 1], [PACE, SOLE, SOLE]))
    return [(*run, leg) for leg in (-1, 0, 1) for run in signals.runs(owner == leg)]


def _tops(parameters: Floats, *, aside: bool) -> Floats:
    """A run says nothing of how fast the body can go sideways or backwards."""
    speeds, ways = parameters[:, SPEED], parameters[:, DIRECTION] * aside
    near = np.abs(ground.wrapped(ways[:, None] - ways)) <= SAME_WAY
    around = np.linspace(-math.pi, math.pi, WAYS + 1)
    return np.interp(around, ways, (near * speeds).max(axis=1), period=math.tau)


def _bounds(parameters: Floats, *, aside: bool) -> Floats:
    bounds = np.array([parameters.min(axis=0), parameters.max(axis=0)] * 2)
    bounds[2:, SPEED] *= 1 / TEMPO_MARGIN, TEMPO_MARGIN
    bounds[2:, TURN] += -TURN_MARGIN, TURN_MARGIN
    ways = np.sort(parameters[:, DIRECTION])
    gaps = np.diff(ways, append=ways[0] + math.tau)
    if not aside:
        bounds[:, DIRECTION] = 0
    elif gaps.max() <= LONGEST_GAP:
        bounds[:, DIRECTION] = np.tile([-np.inf, np.inf], 2)
    else:
        middle = ground.wrapped(ways[gaps.argmax()] + gaps.max() / 2 + math.pi)
        bounds[:, DIRECTION] = middle + np.tile([-1, 1], 2) * (math.pi - gaps.max() / 2)
    return bounds
