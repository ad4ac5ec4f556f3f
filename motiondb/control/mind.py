"""What the controller's kernels read, and what they remember of each character."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from motiondb.control.handling import Handling
from motiondb.database.database import Database
from motiondb.joins.live.springs import HALF_WAY
from motiondb.kernels import Floats, Ints, dense

REASONS = ("start", "search", "stick", "end", "tags", "action", "glitch", "rest")
START, PERIOD, STICK, END, TAGS, ACTION, GLITCH, REST = range(len(REASONS))

MIND = np.dtype(
    [
        # What is asked. `facing` may be NaN. `tags` and the actions are rows of the Choices.
        ("stick", "c16"),
        ("facing", "f8"),
        *((name, "i8") for name in ("tags", "pressed", "pending", "acting")),
        ("tilted", "i8"),  # whether the stick counts as pushed
        ("lately", "c16"),  # the stick, without its noise near the centre
        ("loyalty", "f8"),
        # What sets a character apart in a crowd.
        *((name, "f8") for name in ("cadence", "kick")),
        # The springs, and what they go to.
        *((name, "c16") for name in ("place", "velocity", "acceleration", "goal")),
        *((name, "f8") for name in ("heading", "turn_rate", "goal_heading")),
        ("way", "f8"),  # the direction of travel, from the heading
        ("slip", "f8"),  # how far the played travel has lately been from that
        ("stretch", "f8"),  # the speed to seek in the capture, over that of the goal
        # The player's commands before they are rounded.
        ("push", "c16"),
        *((name, "f8") for name in ("tempo", "steer")),
        *((name, "f8") for name in ("due", "waited", "slowing", "straining")),
        ("stop", "i8"),  # the last frame that may be played on to
        # The last search: what it was for, and what came of it.
        ("sought", "c16"),
        *((name, "f8") for name in ("sought_heading", "sought_at", "limit", "urgency")),
        *((name, "i8") for name in ("choice", "reason", "left", "jumped", "searches", "jumps")),
        *((name, "i8") for name in ("skip_start", "skip_stop")),
    ]
)


class Rules(NamedTuple):
    """A Handling in the inside units, and the features that it searches."""

    factors: Floats
    times: Floats
    path: int  # the first column of the trajectory
    rate: float  # of the springs, per second
    leash: float
    slowest: float
    quickest: float
    shortest: float
    longest: float
    steer: float
    search_seconds: float
    reluctance: float
    action_wait: float
    longest_step: float  # seconds; a longer one is taken in parts


class Scratch(NamedTuple):
    """What one thread's searches work in."""

    factors: Floats
    work: Floats
    frames: Ints
    costs: Floats


def rules_of(db: Database, handling: Handling, size: float) -> Rules:
    numbers = (
        HALF_WAY / handling.half_life_seconds,
        handling.leash_metres * size,
        *handling.tempo,
        *handling.stride,
        math.radians(handling.steer_degrees),
        handling.search_seconds,
        handling.reluctance,
        handling.action_wait_seconds,
        1.01 * max(1 / 30, 1 / db.fps),
    )
    index = db.index
    return Rules(
        dense(index.factors(handling.weights)),
        dense(index.features.times),
        index.groups["path"].start,
        *map(float, numbers),
    )
