"""Finding the key frames in which an estimator has exchanged left and right."""

from __future__ import annotations

import numpy as np

from motiondb.decode.video.marks import Marks
from motiondb.decode.video.timelines import likeliest
from motiondb.kernels import Bools, Ints
from motiondb.motion import signals
from motiondb.motion.skeleton import LEG

LEGS = (*LEG, "toe")
# For an adult, how far half the line from a left joint to its twin strays from a steady course:
# by noise in metres, and by acceleration in m/s² at the body and at the hands and feet.
NOISE_METRES, INNER_ACCELERATION, OUTER_ACCELERATION = 0.02, 0.7, 4.0
# Of a swap's beginning or end, and of each second that it lasts. Lower finds more false ones.
SWAPPING_COST, SWAPPED_COST = 3.0, 6.0
LIVELY_FRAMES = 3  # over which it is judged how steadily a limb moves
LONGEST_GAP_SECONDS = 0.45  # over a longer one, a limb may have gone anywhere


def flickers(marks: Marks, pairs: Ints, size: float) -> Bools:
    """The frames in which these pairs are swapped, as told by their jumping. `marks` are in metres.

    It judges three frames at a time, so legs that pass each other are not taken for a swap.
    """
    swapped = np.zeros(len(marks), bool)
    sure = marks.confidence[:, pairs].min(axis=2)
    if len(seen := np.flatnonzero(sure.any(axis=1))) < 3:
        return swapped
    lines = np.diff(marks.points[seen][:, pairs], axis=2)[:, :, 0] / (2 * size)
    sure, gaps = sure[seen], np.diff(marks.times[seen])
    before, after = gaps[:-1, None], gaps[1:, None]
    quickness = np.linspace(INNER_ACCELERATION, OUTER_ACCELERATION, len(pairs))
    spread = NOISE_METRES**2 + (quickness * before * after / 2) ** 2
    weights = np.minimum.reduce([sure[:-2], sure[1:-1], sure[2:]])
    weights *= np.maximum(before, after) < LONGEST_GAP_SECONDS
    share = (after / (before + after))[..., None]
    squares = np.empty((2, 2, 2, *weights.shape))
    for a, b, c in np.ndindex(2, 2, 2):
        expected = (-1) ** a * share * lines[:-2] + (-1) ** c * (1 - share) * lines[2:]
        squares[a, b, c] = ((expected - (-1) ** b * lines[1:-1]) ** 2).sum(axis=-1)
    # Limbs that are too quick for the key frames jump whichever way round they are taken.
    least = squares.min(axis=(0, 1, 2)) * weights
    spread = np.maximum(spread, signals.smooth(least, LIVELY_FRAMES, level_ends=True))
    # A state is whether the frame before is swapped, and whether this one is.
    changes = np.full((len(seen), 4, 4), np.inf)
    for a, b, c in np.ndindex(2, 2, 2):
        misses = squares[a, b, c] / spread
        changes[2:, 2 * a + b, 2 * b + c] = 2 * (weights * np.log1p(misses / 4)).sum(axis=1)
        changes[1, 3 * b, 2 * b + c] = 0
    spans = np.minimum(np.gradient(marks.times[seen]), LONGEST_GAP_SECONDS)
    costs = SWAPPED_COST * np.outer(spans, [0, 1, 0, 1]) + SWAPPING_COST * np.array([0, 1, 1, 0])
    costs[[0, -1]] += SWAPPING_COST / 2 * np.array([0, 1, 0, 1])
    swapped[seen] = likeliest(costs, changes.__getitem__) % 2
    return swapped
