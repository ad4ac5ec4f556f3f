"""How the kernel's numbers are laid out, and its arithmetic on vectors.

Strands go in blocks of LANES. Each point of a block is one row: LANES numbers for each channel,
one channel after another. As all offsets are then constants, the compiler can see that lanes do
not overlap, and runs the loops over them on vector units.
"""

from __future__ import annotations

import math

import numpy as np

from motiondb.kernels import Floats, inline
from motiondb.motion.quat import Vector, dot, plus_times

LANES = 32
# The channels: what changes, what does not, and what passes between the stages of a substep.
PLACE, SPEED = 0, 3
REST, LIFT, LENGTH, SPRING, DAMPING, MARGIN, PHASE = 6, 9, 12, 13, 14, 15, 16
END, PULL, CELL, ROOM, CHANNELS = 18, 21, 24, 26, 27
BELOW = CHANNELS  # added to a channel, it gives that of the next point down
ZERO = (0.0, 0.0, 0.0)


def in_blocks(strands: Floats) -> Floats:
    """From (strands, points, CHANNELS). The last block is filled with copies of the last strand."""
    whole = np.pad(strands, ((0, -len(strands) % LANES), (0, 0), (0, 0)), "edge")
    rows = whole.reshape(len(whole) // LANES, LANES, -1).swapaxes(1, 2)
    return np.ascontiguousarray(rows).reshape(len(rows), -1)


def places_in(blocks: Floats, strands: int) -> Floats:
    """A copy, as (strands, points, 3)."""
    own = blocks.reshape(len(blocks), -1, CHANNELS, LANES)[:, :, PLACE:SPEED]
    return own.transpose(0, 3, 1, 2).copy().reshape(len(blocks) * LANES, -1, 3)[:strands]


def halt(blocks: Floats) -> None:
    blocks.reshape(len(blocks), -1, CHANNELS, LANES)[:, :, SPEED:REST] = 0


@inline
def one(rows: Floats, channel: int, lane: int) -> float:
    number: float = rows[channel * LANES + lane]
    return number


@inline
def three(rows: Floats, channel: int, lane: int) -> Vector:
    at = channel * LANES + lane
    return rows[at], rows[at + LANES], rows[at + 2 * LANES]


@inline
def put(rows: Floats, channel: int, lane: int, a: Vector) -> None:
    at = channel * LANES + lane
    rows[at], rows[at + LANES], rows[at + 2 * LANES] = a


@inline
def size(a: Vector) -> float:
    return math.sqrt(dot(a, a) + 1e-30)


@inline
def at_length(start: Vector, end: Vector, metres: float) -> Vector:
    way = plus_times(end, -1.0, start)
    return plus_times(start, metres / size(way), way)
