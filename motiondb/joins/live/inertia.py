"""Playing the capture, and jumping within it by inertialization.

A jump leaves an offset that makes up the whole difference in value and velocity, and then fades.
The next jump takes in what is left of it, so a transition can be interrupted at any time. The
offset is a third-order spring, whose acceleration does not leap as a second-order one's does.
"""

from __future__ import annotations

import math

from motiondb.joins.live.cast import (
    CAPTURED,
    OFFSET,
    OFFSET_PUSH,
    OFFSET_RATE,
    PACE,
    RESTING,
    SPARE,
    SPARE_RATE,
    Record,
    Stock,
)
from motiondb.joins.live.springs import agreement, catmull_rom, clamped, four, length, toward
from motiondb.kernels import Floats, inline, lean
from motiondb.motion.quat import Quat

# Velocities are differences over this long to each side. Less takes capture noise for motion.
VELOCITY_SECONDS = 1 / 60
# A share of the acceleration with which a second-order spring would set off. More overshoots
# less where velocities differ, and begins more abruptly.
BRAKING = 0.5
STANDING_SPEED, LEISURE = 0.12, 2.0  # between poses that stand, a join takes this times as long
SPENT = 25.0  # rate times seconds, when what is left of an offset is rounding error, and is dropped
LONG_AGO = 1e3


@lean
def begin(stock: Stock, root: Record, signals: Floats, frame: float) -> None:
    """Show this frame, with no transition."""
    _seek(stock, root, frame)
    for column in range(signals.shape[1]):
        signals[CAPTURED, column] = stock.rest[column]
    _sample(stock, root, frame, signals, CAPTURED)
    root.tempo, root.fading, root.since_jump = 1.0, 0.0, LONG_AGO


@lean
def advance(stock: Stock, root: Record, signals: Floats, seconds: float) -> None:
    """Play on at the root's `tempo`, and move it by the captured pace, `push` and `steer`."""
    pace = signals.shape[1] - stock.soles.shape[1]
    before, turn_before = _pace(signals, pace)
    if root.frame != RESTING:
        root.frame = min(root.frame + root.tempo * seconds * stock.fps, root.last)
        _sample(stock, root, root.frame, signals, CAPTURED)
    if root.fading:
        moved = pace + PACE
        values, slopes = signals[OFFSET, :moved], signals[OFFSET_RATE, :moved]
        spent = root.since_jump * root.fading > SPENT
        fade = 0.0 if spent else math.exp(-root.fading * seconds)
        _fade(values, slopes, signals[OFFSET_PUSH, :moved], root.fading, seconds, fade)
        root.fading *= not spent
    after, turn_after = _pace(signals, pace)
    turn = ((turn_before + turn_after) / 2 * root.tempo + root.steer) * seconds
    root.velocity = ((before + after) / 2 * root.tempo + root.push) * toward(
        root.heading + turn / 2
    )
    root.place += root.velocity * seconds
    root.heading += turn
    root.age += seconds
    root.since_jump += seconds


@lean
def played_pace(stock: Stock, signals: Floats) -> tuple[complex, float]:
    """The root's velocity as it sees it, and its turn rate, at a tempo of 1."""
    return _pace(signals, signals.shape[1] - stock.soles.shape[1])


@lean
def jump(stock: Stock, root: Record, signals: Floats, frame: float) -> None:
    """Go on from another frame. The pose and its velocity stay as they are at this moment."""
    moved = signals.shape[1] - stock.soles.shape[1] + PACE
    speed = length(played_pace(stock, signals)[0])
    _add_velocity(stock, root, signals, root.tempo)
    for column in range(moved):
        signals[OFFSET, column] += signals[CAPTURED, column]
    _seek(stock, root, frame)
    _sample(stock, root, frame, signals, CAPTURED)
    for column in range(moved):
        signals[OFFSET, column] -= signals[CAPTURED, column]
    _add_velocity(stock, root, signals, -root.tempo)
    speed = max(speed, math.hypot(signals[CAPTURED, moved - 3], signals[CAPTURED, moved - 2]))
    root.fading = stock.fading / (LEISURE if speed < STANDING_SPEED * stock.size else 1.0)
    root.since_jump = 0.0
    for column in range(moved):
        braking = -2 * BRAKING * root.fading * signals[OFFSET_RATE, column]
        signals[OFFSET_PUSH, column] = braking


@lean
def _fade(
    values: Floats, slopes: Floats, curves: Floats, rate: float, seconds: float, fade: float
) -> None:
    """Each offset is a parabola times `fade`, which is exp(-rate * seconds)."""
    for column in range(len(values)):
        value = values[column]
        slope = slopes[column] + rate * value
        curve = curves[column] + rate * (2 * slope - rate * value)
        value += seconds * (slope + seconds * curve / 2)
        slope += seconds * curve
        values[column], slopes[column] = fade * value, fade * (slope - rate * value)
        curves[column] = fade * (curve - rate * (2 * slope - rate * value))


@lean
def _pace(signals: Floats, column: int) -> tuple[complex, float]:
    left = signals[CAPTURED, column] + signals[OFFSET, column]
    forward = signals[CAPTURED, column + 1] + signals[OFFSET, column + 1]
    return complex(forward, left), signals[CAPTURED, column + 2] + signals[OFFSET, column + 2]


@lean
def _seek(stock: Stock, root: Record, frame: float) -> None:
    low, high = 0, len(stock.edges) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if stock.edges[middle] <= frame else (low, middle)
    root.frame, root.first, root.last = frame, stock.edges[low], stock.edges[low + 1] - 1


@lean
def _add_velocity(stock: Stock, root: Record, signals: Floats, factor: float) -> None:
    reach = VELOCITY_SECONDS * stock.fps
    early, late = max(root.frame - reach, root.first), min(root.frame + reach, root.last)
    if root.frame == RESTING or late <= early:
        return
    _sample(stock, root, early, signals, SPARE)
    _sample(stock, root, late, signals, SPARE_RATE)
    factor *= stock.fps / (late - early)
    for column in range(signals.shape[1] - stock.soles.shape[1] + PACE):
        change = signals[SPARE_RATE, column] - signals[SPARE, column]
        signals[OFFSET_RATE, column] += factor * change


@lean
def _sample(stock: Stock, root: Record, frame: float, signals: Floats, row: int) -> None:
    """Catmull-Rom. Each rotation is taken on the hemisphere of the one that is CAPTURED now."""
    turns, shifts = stock.rotations, stock.translations
    if frame == RESTING:
        for column in range(0, turns.shape[1], 4):
            near = 0.0
            for part in range(column, column + 4):
                near += stock.rest[part] * signals[CAPTURED, part]
            for part in range(column, column + 4):
                signals[row, part] = math.copysign(1.0, near) * stock.rest[part]
        for column in range(turns.shape[1], signals.shape[1]):
            signals[row, column] = stock.rest[column]
        return
    b = int(clamped(frame, root.first, root.last))
    a, c, d, t = max(b - 1, root.first), min(b + 1, root.last), min(b + 2, root.last), frame - b
    of_a, of_b, of_c, of_d = catmull_rom(t)
    if a == b:  # a clip goes on past its ends by point reflection
        of_a, of_b, of_c = 0.0, of_b + 2 * of_a, of_c - of_a
    if d == c:
        of_b, of_c, of_d = of_b - of_d, of_c + 2 * of_d, 0.0
    first, second, third, fourth = turns[a], turns[b], turns[c], turns[d]
    now, out = signals[CAPTURED], signals[row]
    for joint in range(len(second) >> 2):
        qa, qb = four(first, joint), four(second, joint)
        qc, qd = four(third, joint), four(fourth, joint)
        side = _side(qb, four(now, joint))
        wa, wb = side * of_a * _side(qa, qb), side * of_b
        wc, wd = side * of_c * _side(qc, qb), side * of_d * _side(qd, qb)
        for part in range(4):
            out[4 * joint + part] = wa * qa[part] + wb * qb[part] + wc * qc[part] + wd * qd[part]
    start = turns.shape[1]
    for table in (shifts, stock.soles):
        first, second, third, fourth, own = table[a], table[b], table[c], table[d], out[start:]
        for part in range(len(second)):
            early = of_a * first[part] + of_b * second[part]
            own[part] = early + of_c * third[part] + of_d * fourth[part]
        start += len(second)


@inline
def _side(a: Quat, b: Quat) -> float:
    return math.copysign(1.0, agreement(a, b))
