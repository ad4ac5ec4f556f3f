"""The kernel that moves strands: follow-the-leader chains (Müller, Kim and Chentanez, 2012).

It works in head space, where roots, groom and skull stand still and the world moves instead.
"""

from __future__ import annotations

import math

from motiondb.kernels import Floats, inline, lean, lean_kernel
from motiondb.stage.hair.scalp import CELLS, CENTRE

Vector = tuple[float, float, float]

HANDED_UP = 0.9  # the share of a point's correction that pulls on the point above it
FASTEST = 14.0  # metres a second, past which a whipped tip is held back
SKIN_METRES = 0.0015  # between any part of a segment and the head
TRIES = 6  # at turning a segment out of the head, before it is pointed straight out
CHECK_METRES = 0.018  # between the places of a segment that are tried against the head
NECK_RADIUS, SHOULDER_RADIUS, TRUNK_RADIUS = 0.056, 0.062, 0.112
TRUNK_DROP, TRUNK_LENGTH, TRUNK_INSET = 0.055, 0.4, 0.1  # of its core, from the shoulders
# The columns of `traits`, and the rows of a substep's `frames`.
REST, LIFT, LENGTH, SPRING, DAMPING, MARGIN, PHASE, TRAITS = 0, 3, 6, 7, 8, 9, 10, 12
SHIFT, GRAVITY, WIND, MIDDLE, ACROSS, DOWN, NECK, SIZES, ROWS = 3, 4, 5, 6, 7, 8, 9, 10, 11
_CX, _CY, _CZ = map(float, CENTRE)


@inline
def _row(table: Floats, row: int, first: int) -> Vector:
    return table[row, first], table[row, first + 1], table[row, first + 2]


@inline
def _put(table: Floats, row: int, first: int, a: Vector) -> None:
    table[row, first], table[row, first + 1], table[row, first + 2] = a


@inline
def _plus(a: Vector, times: float, b: Vector) -> Vector:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


@inline
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def _at_length(start: Vector, end: Vector, metres: float) -> Vector:
    way = _plus(end, -1.0, start)
    return _plus(start, metres / math.sqrt(_dot(way, way) + 1e-30), way)


@inline
def _outside(place: Vector, core: Vector, radius: float) -> Vector:
    way = _plus(place, -1.0, core)
    return _at_length(core, place, radius) if _dot(way, way) < radius * radius else place


@inline
def _reach(shell: Floats, way: Vector) -> float:
    whole = 1 / (abs(way[0]) + abs(way[1]) + abs(way[2]) + 1e-30)
    x, z = way[0] * whole, way[2] * whole
    if way[1] < 0:
        x, z = math.copysign(1 - abs(z), x), math.copysign(1 - abs(x), z)
    x, z = (x + 1) * (CELLS - 1) / 2, (z + 1) * (CELLS - 1) / 2
    i, j = max(min(int(x), CELLS - 2), 0), max(min(int(z), CELLS - 2), 0)
    near = shell[i, j] + (z - j) * (shell[i, j + 1] - shell[i, j])
    far = shell[i + 1, j] + (z - j) * (shell[i + 1, j + 1] - shell[i + 1, j])
    return near + (x - i) * (far - near)  # type: ignore[no-any-return]


@inline
def _room(shell: Floats, place: Vector) -> float:
    way = _plus(place, -1.0, (_CX, _CY, _CZ))
    return math.sqrt(_dot(way, way)) - _reach(shell, way)


@inline
def _raised(start: Vector, end: Vector, at: Vector, by: float, metres: float) -> Vector:
    way = _plus(at, -1.0, (_CX, _CY, _CZ))
    return _at_length(start, _plus(end, by / math.sqrt(_dot(way, way) + 1e-30), way), metres)


@lean
def _off_the_head(
    shell: Floats, start: Vector, end: Vector, metres: float, margin: float
) -> Vector:
    """The end of a segment, turned about its start until all of it is outside."""
    checks, now = 1 + int(metres / CHECK_METRES), end
    for _ in range(TRIES):
        least, wanted = 1.0, margin
        for check in range(checks):
            share = 1 - check / checks
            at = _plus(start, share, _plus(now, -1.0, start))
            room = _room(shell, at)
            least = min(least, room)
            if room < wanted:
                now = _raised(start, now, at, (wanted - room) / share, metres)
            elif room > metres:
                break
            wanted = 2 * SKIN_METRES
        if least > SKIN_METRES:
            return now
    return _raised(start, start, start, metres, metres)


@inline
def _off_the_body(frame: Floats, place: Vector, margin: float) -> Vector:
    middle, across, down = _row(frame, MIDDLE, 0), _row(frame, ACROSS, 0), _row(frame, DOWN, 0)
    half, offset = frame[SIZES, 0], _plus(place, -1.0, middle)
    side, below, inner = _dot(offset, across), _dot(offset, down), max(half - TRUNK_INSET, 0.0)
    if below > -SHOULDER_RADIUS - 0.04:
        core = _plus(middle, min(max(side, -inner), inner), across)
        core = _plus(core, min(max(below, TRUNK_DROP), TRUNK_LENGTH), down)
        place = _outside(place, core, TRUNK_RADIUS + margin)
        core = _plus(middle, min(max(side, -half), half), across)
        place = _outside(place, core, SHOULDER_RADIUS + margin)
    neck = _row(frame, NECK, 0)
    up = min(max(_dot(_plus(place, -1.0, middle), neck) * frame[SIZES, 1], 0.0), 1.0)
    return _outside(place, _plus(middle, up, neck), NECK_RADIUS + 0.5 * margin)


@lean_kernel
def advance(
    state: Floats,
    traits: Floats,
    frames: Floats,
    gusts: Floats,
    shell: Floats,
    fixed: int,
    drag: float,
    seconds: float,
) -> None:
    """A substep of `seconds` for each of `frames`, whose first four rows carry the last one's on.

    `state` (points, strands, 6) holds places, and velocities through the world. `gusts` (substeps,
    points, 2, 3) are weighed by a strand's phase.
    """
    kept = math.exp(-drag * seconds)
    for substep in range(len(frames)):
        frame = frames[substep]
        x, y, z = _row(frame, 0, 0), _row(frame, 1, 0), _row(frame, 2, 0)
        shift, gravity = _row(frame, SHIFT, 0), _row(frame, GRAVITY, 0)
        for point in range(fixed, len(state)):
            own, above, known = state[point], state[point - 1], traits[point]
            first, second = _row(gusts[substep, point], 0, 0), _row(gusts[substep, point], 1, 0)
            for strand in range(len(own)):
                last, speed = _row(own, strand, 0), _row(own, strand, 3)
                place = _plus((_dot(x, last), _dot(y, last), _dot(z, last)), 1.0, shift)
                speed = _dot(x, speed), _dot(y, speed), _dot(z, speed)
                air = _plus(_row(frame, WIND, 0), known[strand, PHASE], first)
                air = _plus(air, known[strand, PHASE + 1], second)
                speed = _plus(air, kept, _plus(speed, -1.0, air))
                speed = _plus(speed, seconds, _plus(gravity, 1.0, _row(known, strand, LIFT)))
                free = _plus(place, seconds, speed)
                # An implicit step of a damped spring to the groom, which is stable however stiff.
                spring = known[strand, SPRING] * seconds * seconds
                damping = known[strand, DAMPING] * seconds
                whole = 1 / (1 + spring + damping)
                pulled = _plus(free, spring * whole, _plus(_row(known, strand, REST), -1.0, free))
                pulled = _plus(pulled, damping * whole, _plus(last, -1.0, free))
                start, metres = _row(above, strand, 0), known[strand, LENGTH]
                taut, margin = _at_length(start, pulled, metres), known[strand, MARGIN]
                end = _at_length(start, _off_the_body(frame, taut, margin), metres)
                end = _off_the_head(shell, start, end, metres, margin)
                speed = _plus((0.0, 0.0, 0.0), 1 / seconds, _plus(end, -1.0, place))
                square = _dot(speed, speed)
                if square > FASTEST * FASTEST:
                    speed = _plus((0.0, 0.0, 0.0), FASTEST / math.sqrt(square), speed)
                _put(own, strand, 0, end)
                _put(own, strand, 3, speed)
                pull = _plus(pulled, -1.0, taut)
                _put(above, strand, 3, _plus(_row(above, strand, 3), HANDED_UP / seconds, pull))
