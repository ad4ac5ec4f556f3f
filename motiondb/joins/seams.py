"""Joins as corrections that are added to a plain cut.

Around a seam both pieces are known: the first carries on past its end, and the second is traced
back before its start. Every method is linear in their difference, so each is one matrix.
"""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from motiondb.joins import bands
from motiondb.kernels import Floats
from motiondb.motion import signals

DETAIL_PERIODS = 0.8  # a band is cross-faded over this many of its own periods to each side
EASING_SECONDS, SLOPE_SECONDS = 1.5, 0.35  # the longest that a one-sided join takes, for each
CONTEXT_SECONDS = 0.4  # how far beyond a seam the bands at the seam can see
_UNTHREADED = 2**18  # products; for more, BLAS wakes threads, which then spin on every core


def context_frames(fps: float, window_seconds: float) -> int:
    return max(2, round(max(window_seconds, CONTEXT_SECONDS) * fps))


@lru_cache(maxsize=16)
def correction_matrix(method: str, fps: float, window_seconds: float) -> Floats:
    """From the second piece less the first, over `context_frames` each way, to what is added."""
    reach = context_frames(fps, window_seconds)
    time = (np.arange(-reach, reach) + 0.5) / fps  # the seam lies between two frames
    same = np.eye(2 * reach)
    window = max(window_seconds, 1 / fps)
    if method == "cut":
        return np.zeros(same.shape)
    if method == "crossfade":
        return _fade(time, window) * same
    if method == "inertialize":
        value, slope = same[reach - 1], (same[reach - 1] - same[reach - 2]) * fps
        return -_decay(time - time[reach - 1], window, value, slope) * (time > 0)[:, None]

    base, *details = bands.split(same, fps)
    before, after = base[reach - 1], base[reach]
    value, slope = (before + after) / 2, (after - before) * fps
    side = np.sign(time)[:, None]
    matrix = -side * _decay(time, window, value, slope) / 2
    for band, (low, _) in zip(details, bands.band_edges(fps)[1:], strict=True):
        matrix += _fade(time, min(window, DETAIL_PERIODS / low)) * band
    return matrix


def applied(matrix: Floats, apart: Floats) -> Floats:
    """`matrix @ apart`, without the columns of zeros, as most bones never change."""
    added, unlike = np.zeros((len(matrix), apart.shape[1])), np.flatnonzero(apart.any(axis=0))
    step = max(16, _UNTHREADED // matrix.size)
    for start in range(unlike[0], unlike[-1] + 1, step) if len(unlike) else ():
        np.matmul(matrix, apart[:, start : start + step], out=added[:, start : start + step])
    return added


def one_sided(lacking: Floats, fps: float, room: int) -> Floats:
    """What to add to the first frames after a seam, within `room`, so that those before it stay.

    `lacking` is the earlier piece less the later one, with the seam in its middle.
    """
    middle, window = len(lacking) // 2, min(room / fps, EASING_SECONDS)
    time = (np.arange(min(room, math.ceil(EASING_SECONDS * fps))) + 0.5) / fps
    base, *details = bands.split(lacking, fps)
    before, after = base[middle - 1], base[middle]
    value, slope = (before + after) / 2, (after - before) * fps
    # A difference of posture may last, but one of velocity would overshoot if it did.
    added = _decay(time, window, value, 0 * slope)
    added += _decay(time, min(window, SLOPE_SECONDS), 0 * value, slope)
    near = min(middle, len(time))
    for band, (low, _) in zip(details, bands.band_edges(fps)[1:], strict=True):
        share = 1 - signals.ease(time[:near] / min(window, 2 * DETAIL_PERIODS / low, middle / fps))
        added[:near] += share[:, None] * band[middle : middle + near]
    return added


def _fade(time: Floats, window: float) -> Floats:
    """The share of the second piece in a cross-fade, less its share in a cut."""
    return (signals.ease(time / window / 2 + 0.5) - (time > 0))[:, None]


def _decay(time: Floats, window: float, value: Floats, slope: Floats) -> Floats:
    """The cubic that has this value and slope at time 0, and is flat at zero from `window` on."""
    share = np.minimum(np.abs(time) / window, 1)
    return np.outer((1 - share) ** 2 * (1 + 2 * share), value) + np.outer(
        (1 - share) ** 2 * time, slope
    )
