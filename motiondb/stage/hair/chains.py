"""The kernel that moves strands: follow-the-leader chains (Müller, Kim and Chentanez, 2012).

It works in head space, where roots, groom and skull stand still and the world moves instead.
Each stage takes `rows` from the point above the one that it moves, as `lanes` lays them out.
"""

from __future__ import annotations

import math

from motiondb.kernels import Floats, inline, lean, lean_kernel
from motiondb.motion.quat import Vector, dot, plus_times, vector_at
from motiondb.stage.hair.lanes import (
    BELOW,
    CELL,
    CHANNELS,
    DAMPING,
    END,
    LANES,
    LENGTH,
    LIFT,
    MARGIN,
    PHASE,
    PLACE,
    PULL,
    REST,
    ROOM,
    SPEED,
    SPRING,
    ZERO,
    at_length,
    one,
    put,
    size,
    three,
)
from motiondb.stage.hair.scalp import CELLS, CENTRE

HANDED_UP = 0.9  # the share of a point's correction that pulls on the point above it
FASTEST = 14.0  # metres a second, past which a whipped tip is held back
SKIN_METRES = 0.0015  # between any part of a segment and the head
CHECK_METRES = 0.018  # between the places of a segment that are tried against the head
TRIES = 6  # at turning a segment out of the head, before it is pointed straight out
NECK_RADIUS, SHOULDER_RADIUS, TRUNK_RADIUS = 0.056, 0.062, 0.112
TRUNK_DROP, TRUNK_LENGTH, TRUNK_INSET = 0.055, 0.4, 0.1  # of its core, from the shoulders
# The rows of a substep's frame. The first three and SHIFT carry the last substep's places on.
SHIFT, GRAVITY, WIND, MIDDLE, ACROSS, DOWN, NECK, SIZES, ROWS = 3, 4, 5, 6, 7, 8, 9, 10, 11
_CENTRE = (float(CENTRE[0]), float(CENTRE[1]), float(CENTRE[2]))


@lean
def _fly(rows: Floats, frame: Floats, gusts: Floats, kept: float, seconds: float) -> None:
    """To END by inertia, gravity, the air and the style's hold, at the segment's length."""
    x, y, z, shift = (
        vector_at(frame, 0),
        vector_at(frame, 1),
        vector_at(frame, 2),
        vector_at(frame, SHIFT),
    )
    gravity, wind, gust, other = (
        vector_at(frame, GRAVITY),
        vector_at(frame, WIND),
        vector_at(gusts, 0),
        vector_at(gusts, 1),
    )
    for lane in range(LANES):
        last, old = three(rows, BELOW + PLACE, lane), three(rows, BELOW + SPEED, lane)
        place = plus_times((dot(x, last), dot(y, last), dot(z, last)), 1.0, shift)
        air = plus_times(wind, one(rows, BELOW + PHASE, lane), gust)
        air = plus_times(air, one(rows, BELOW + PHASE + 1, lane), other)
        speed = plus_times(
            air, kept, plus_times((dot(x, old), dot(y, old), dot(z, old)), -1.0, air)
        )
        speed = plus_times(
            speed, seconds, plus_times(gravity, 1.0, three(rows, BELOW + LIFT, lane))
        )
        free = plus_times(place, seconds, speed)
        # An implicit step of a damped spring to the groom, which is stable however stiff.
        spring = one(rows, BELOW + SPRING, lane) * seconds * seconds
        damping = one(rows, BELOW + DAMPING, lane) * seconds
        whole = 1 / (1 + spring + damping)
        pulled = plus_times(
            free, spring * whole, plus_times(three(rows, BELOW + REST, lane), -1.0, free)
        )
        pulled = plus_times(pulled, damping * whole, plus_times(last, -1.0, free))
        taut = at_length(three(rows, PLACE, lane), pulled, one(rows, BELOW + LENGTH, lane))
        put(rows, BELOW + PLACE, lane, place)
        put(rows, END, lane, taut)
        put(rows, PULL, lane, plus_times(pulled, -1.0, taut))


@inline
def _outside(place: Vector, core: Vector, radius: float) -> Vector:
    way = plus_times(place, -1.0, core)
    return plus_times(core, max(radius / size(way), 1.0), way)


@lean
def _off_the_body(rows: Floats, frame: Floats) -> None:
    """The trunk is a rounded slab, and the shoulders and the neck are capsules."""
    middle, across, down = (
        vector_at(frame, MIDDLE),
        vector_at(frame, ACROSS),
        vector_at(frame, DOWN),
    )
    neck, half, per_neck = vector_at(frame, NECK), frame[SIZES, 0], frame[SIZES, 1]
    inner = max(half - TRUNK_INSET, 0.0)
    for lane in range(LANES):
        end, margin = three(rows, END, lane), one(rows, BELOW + MARGIN, lane)
        offset = plus_times(end, -1.0, middle)
        side, below = dot(offset, across), min(max(dot(offset, down), TRUNK_DROP), TRUNK_LENGTH)
        core = plus_times(plus_times(middle, min(max(side, -inner), inner), across), below, down)
        end = _outside(end, core, TRUNK_RADIUS + margin)
        core = plus_times(middle, min(max(side, -half), half), across)
        end = _outside(end, core, SHOULDER_RADIUS + margin)
        core = plus_times(middle, min(max(dot(offset, neck) * per_neck, 0.0), 1.0), neck)
        put(rows, END, lane, _outside(end, core, NECK_RADIUS + 0.5 * margin))
    for lane in range(LANES):
        start, metres = three(rows, PLACE, lane), one(rows, BELOW + LENGTH, lane)
        put(rows, END, lane, at_length(start, three(rows, END, lane), metres))


@inline
def _from_centre(rows: Floats, lane: int, share: float) -> Vector:
    start = three(rows, PLACE, lane)
    return plus_times(
        plus_times(start, -1.0, _CENTRE), share, plus_times(three(rows, END, lane), -1.0, start)
    )


@lean
def _least_room(rows: Floats, shell: Floats, share: float) -> float:
    """Finds each ROOM over the head at this share of the way to END."""
    for lane in range(LANES):
        way = _from_centre(rows, lane, share)
        whole = 1 / (abs(way[0]) + abs(way[1]) + abs(way[2]) + 1e-30)
        under = min(way[1], 0.0) * whole
        x = (way[0] * whole + math.copysign(under, way[0]) + 1) * ((CELLS - 1) / 2)
        z = (way[2] * whole + math.copysign(under, way[2]) + 1) * ((CELLS - 1) / 2)
        put(rows, CELL, lane, (x, z, size(way)))
    least = math.inf
    for lane in range(LANES):
        x, z, radius = three(rows, CELL, lane)
        i, j = max(min(int(x), CELLS - 2), 0), max(min(int(z), CELLS - 2), 0)
        near = shell[i, j] + (z - j) * (shell[i, j + 1] - shell[i, j])
        far = shell[i + 1, j] + (z - j) * (shell[i + 1, j + 1] - shell[i + 1, j])
        room = radius - near - (x - i) * (far - near)
        rows[ROOM * LANES + lane] = room
        least = min(least, room)
    return least


@lean
def _off_the_head(rows: Floats, shell: Floats) -> None:
    """Turns each segment about its start until all of it is outside."""
    longest = 0.0
    for lane in range(LANES):
        longest = max(longest, one(rows, BELOW + LENGTH, lane))
    checks = 1 + int(longest / CHECK_METRES)
    for _ in range(TRIES):
        least, widest = math.inf, math.inf  # a margin is for the segment's end alone
        for check in range(checks):
            share = 1 - check / checks
            room = _least_room(rows, shell, share)
            least = min(least, room)
            if room > longest + 2 * SKIN_METRES:
                break
            for lane in range(LANES):
                lack = min(one(rows, BELOW + MARGIN, lane), widest) - one(rows, ROOM, lane)
                way = _from_centre(rows, lane, share)
                end = plus_times(three(rows, END, lane), max(lack, 0.0) / (share * size(way)), way)
                metres = one(rows, BELOW + LENGTH, lane)
                put(rows, END, lane, at_length(three(rows, PLACE, lane), end, metres))
            widest = 2 * SKIN_METRES
        if least > SKIN_METRES:
            return
    for check in range(checks):
        _least_room(rows, shell, 1 - check / checks)
        for lane in range(LANES):
            if one(rows, ROOM, lane) < SKIN_METRES:
                way, metres = _from_centre(rows, lane, 0.0), one(rows, BELOW + LENGTH, lane)
                put(rows, END, lane, plus_times(three(rows, PLACE, lane), metres / size(way), way))


@lean
def _land(rows: Floats, seconds: float) -> None:
    rate = 1 / seconds
    for lane in range(LANES):
        end = three(rows, END, lane)
        moved = plus_times(end, -1.0, three(rows, BELOW + PLACE, lane))
        put(rows, BELOW + PLACE, lane, end)
        put(rows, BELOW + SPEED, lane, plus_times(ZERO, min(rate, FASTEST / size(moved)), moved))
        above = plus_times(three(rows, SPEED, lane), HANDED_UP * rate, three(rows, PULL, lane))
        put(rows, SPEED, lane, above)


@lean_kernel
def advance(
    blocks: Floats,
    frames: Floats,
    gusts: Floats,
    shell: Floats,
    fixed: int,
    drag: float,
    seconds: float,
) -> None:
    """A substep of `seconds` for each of `frames`. The first `fixed` points stay as they are.

    Speeds are through the world. `gusts` (substeps, points, 2, 3) are weighed by a strand's phase.
    """
    kept = math.exp(-drag * seconds)
    for block in range(len(blocks)):
        for substep in range(len(frames)):
            for point in range(fixed, gusts.shape[1]):
                rows = blocks[block][(point - 1) * CHANNELS * LANES :]
                _fly(rows, frames[substep], gusts[substep, point], kept, seconds)
                _off_the_body(rows, frames[substep])
                _off_the_head(rows, shell)
                _land(rows, seconds)
