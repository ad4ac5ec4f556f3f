"""What a search looks for, and how much its trajectory counts."""

from __future__ import annotations

import math

from motiondb.control.aiming import heading_in, travel_in
from motiondb.control.mind import Rules
from motiondb.joins.live.cast import RESTING, Record
from motiondb.joins.live.springs import clamped, softly, toward
from motiondb.kernels import Floats, lean

MOST_PULL = 2.3  # the root of the most that a frame's trajectory costs; less keeps the feet in step
PATIENCE_SECONDS, IMPATIENCE = 0.2, 4.0  # after so long in a wrong gait, it grows by this a second


@lean
def make_query(
    rules: Rules,
    pose: Floats,
    mind: Record,
    root: Record,
    slowest: float,
    kick: float,
    query: Floats,
) -> None:
    """The features of `pose`, and the springs' trajectory as the root sees it.

    For a speed that the capture lacks, the nearest is sought, to be changed in tempo and stride.
    The way to the rest pose is through the `slowest` gait, if that is not 0. `kick` is m/s forwards
    for the first joint, or for the second if negative, and picks the foot to set off with.
    """
    moves = (rules.path - 3) // 2  # positions come before velocities
    for column in range(rules.path):
        query[column] = 0.0 if column >= moves and root.frame == RESTING else pose[column]
    query[moves + (5 if kick < 0 and moves > 3 else 2)] += abs(kick)
    back, count = toward(-root.heading) * mind.stretch, len(rules.times)
    for point in range(count):
        seconds, column = rules.times[point], rules.path + 2 * point
        place = travel_in(mind, rules.rate, seconds) * back
        if slowest:
            place = slowest * seconds * toward(mind.way)
        facing = toward(heading_in(mind, rules.rate, seconds) - root.heading)
        query[column], query[column + 1] = place.imag, place.real
        query[column + 2 * count], query[column + 2 * count + 1] = facing.imag, facing.real


@lean
def urgency(rules: Rules, playing: Floats, mind: Record, query: Floats) -> float:
    """The factor on the trajectory's weights.

    A sudden turn is far from all capture, and its cost would swamp the pose's: feet would swap in
    mid-step. So the trajectory's pull is bounded. It then grows for as long as the gait that plays
    is the wrong one, since no walking pose is ever near a running one.
    """
    apart = 0.0
    for column in range(rules.path, len(query)):
        apart += (rules.factors[column] * (query[column] - playing[column])) ** 2
    strain = clamped(mind.straining - PATIENCE_SECONDS, 0.0, 1.0)
    return softly(math.sqrt(apart), MOST_PULL) * (1 + IMPATIENCE * strain)
