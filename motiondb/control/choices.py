"""Sets of frames to choose from, as the controller's kernels read them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from motiondb.kernels import Floats, Ints

NONE = -1
LEAST_SECONDS = 0.25  # a frame is jumped to only if this much can play after it
WAYS = 24  # directions of travel, from straight ahead to the left
SPEEDS, LEAST_SPEED, SPEED_STEP = 64, 0.1, 1.08  # for an adult, each this times the one before


class ShelfKey(NamedTuple):
    """Tags, of which "" is everyday motion, or an action. It has a Choice for a stick that is
    released, and then one for a stick that is pushed."""

    text: str
    action: bool = False


class Choice(NamedTuple):
    penalties: Floats  # as the index wants them
    biases: Floats  # (frames,), of the clips
    stops: Ints  # (frames,): the last frame that can be played on to, or NONE
    ways: Floats  # (WAYS,): the highest captured speed in each direction
    speeds: Floats  # (SPEEDS,): the nearest speed of steady travel, or 0 if there is this one
    entry: float  # the highest speed at which an action may be entered
    rest: int  # with nothing to stand in, the frame most like the rest pose; or else NONE


class Choices(NamedTuple):
    """With a row for each Choice."""

    penalties: Floats
    biases: Floats
    stops: Ints
    ways: Floats
    speeds: Floats
    entries: Floats
    rests: Ints


def stacked(rows: Sequence[Choice]) -> Choices:
    kinds = np.float32, np.float32, np.int32, np.float64, np.float64, np.float64, np.int64
    return Choices(*map(np.array, zip(*rows, strict=True), kinds))
