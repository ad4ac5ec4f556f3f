"""Filters and interpolation along the first axis of an array, with time in frames.

They stand in for scipy.signal and scipy.ndimage, which are slow to import, and whose ends do not
keep a slope.
"""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from motiondb.kernels import Bools, Floats, Ints, dense
from motiondb.motion import taps

TAPS = taps.TAPS
_SHARP = np.ones(1)


def extended(values: Floats, before: int, after: int, *, level: bool = False) -> Floats:
    """Carried on past both ends by point reflection, which keeps value and velocity.

    If `level`, it is mirrored in time instead.
    """
    count = len(values)
    if not count or before < 0 or after < 0:
        raise ValueError(f"{count} frames cannot be extended by {before} and {after}")
    out = np.empty((before + count + after, *values.shape[1:]))
    out[before : before + count] = values
    taps.reflect(out.reshape(len(out), -1), before, count, level)
    return out


def _convolved(values: Floats, weights: Floats, level_ends: bool) -> Floats:
    reach, out = len(weights) // 2, np.zeros(values.shape)
    rows = extended(values, reach, reach, level=level_ends)
    taps.convolve(dense(rows).ravel(), out.size // len(out), weights, out.ravel())
    return out


def smooth(values: Floats, sigma: float, *, level_ends: bool = False) -> Floats:
    """A Gaussian blur. With level ends it keeps the sum and the range."""
    return _convolved(values, _gaussian(sigma), level_ends)


@lru_cache(maxsize=64)
def _gaussian(sigma: float) -> Floats:
    reach = max(1, round(4 * sigma))
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / max(sigma, 1e-3)) ** 2)
    return weights / weights.sum()


@lru_cache(maxsize=16)
def _low_pass(share: float) -> Floats:
    reach = math.ceil(6 / share)
    lags = np.arange(-reach, reach + 1)
    weights = np.sinc(0.8 * share * lags) * np.kaiser(len(lags), 5)
    return weights / weights.sum()


@lru_cache(maxsize=16)
def _hann(reach: int) -> Floats:
    weights = np.hanning(2 * reach + 3)[1:-1]
    return weights / weights.sum()


def lower_envelope(values: Floats, reach: int) -> Floats:
    """A smooth curve nowhere above `values` (frames, ...). It looks `reach` frames each way."""
    reach = max(1, reach)
    least, window = extended(values, reach, reach, level=True), 1
    while window <= 2 * reach:  # each round doubles the window that the least is of
        step = min(window, 2 * reach + 1 - window)
        least, window = np.minimum(least[:-step], least[step:]), window + step
    return _convolved(least, _hann(reach), True)


def percentile(values: Floats, percent: float) -> Floats:
    """As `np.percentile` over the first axis, which takes ten times as long over a clip."""
    ordered, place = np.sort(values, axis=0), (len(values) - 1) * (percent / 100)
    low, high = ordered[math.floor(place)], ordered[math.ceil(place)]
    between: Floats = low + (high - low) * (place % 1)
    return between


def rate(values: Floats, fps: float) -> Floats:
    """Change per second, by central differences."""
    if len(values) < 2:
        return np.zeros(values.shape)
    out = np.empty(values.shape, np.result_type(values, 1.0))
    np.subtract(values[2:], values[:-2], out=out[1:-1])
    out[0], out[-1] = 2 * (values[1] - values[0]), 2 * (values[-1] - values[-2])
    out *= fps / 2
    return out


def speeds(places: Floats, fps: float) -> Floats:
    """The length of the `rate` of (frames, ..., axes)."""
    out = np.empty(places.shape[:-1])
    rows = dense(places).reshape(len(out), -1, places.shape[-1])
    taps.speeds(rows, float(fps), out.reshape(len(out), -1))
    return out


def running_median(values: Floats, reach: int) -> Floats:
    """Over `reach` frames each way, with the ends mirrored about the first and the last."""
    last, out = max(len(values) - 1, 1), np.empty(values.shape)
    frames = np.abs(np.arange(last - reach, last + len(values) + reach) % (2 * last) - last)
    rows = dense(values.take(frames, axis=0, mode="clip")).reshape(len(frames), -1)
    taps.medians(rows, np.empty(2 * reach + 1), out.reshape(len(out), -1))
    return out


def unwrapped(angles: Floats) -> Floats:
    """As `np.unwrap` of (frames,), in a fifth of its time."""
    turns = np.zeros(len(angles))
    turns[1:] = np.rint((angles[1:] - angles[:-1]) / math.tau)
    return angles - math.tau * turns.cumsum()


def ease(share: Floats) -> Floats:
    """0 below 0 and 1 above 1, with no kink."""
    share = np.minimum(np.maximum(share, 0), 1)
    return share * share * (3 - 2 * share)


def runs(flags: Bools) -> list[tuple[int, int]]:
    """The start and stop of each stretch of true values."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def next_true(flags: Bools) -> Ints:
    """The first true value's place from each place on, or the length if there is none."""
    return np.minimum.accumulate(np.where(flags, np.arange(len(flags)), len(flags))[::-1])[::-1]


def lasting(flags: Bools, frames: float) -> Bools:
    """Only the stretches of true values that are at least this long."""
    kept = np.zeros(len(flags), bool)
    for start, stop in runs(flags):
        kept[start:stop] = stop - start >= frames
    return kept


def widened(flags: Bools, reach: int) -> Bools:
    """True within `reach` frames of any true value."""
    counts = np.zeros(len(flags) + 2 * reach + 1, np.int64)
    counts[reach + 1 : reach + 1 + len(flags)] = flags
    counts = counts.cumsum()
    return counts[2 * reach + 1 :] > counts[: len(flags)]


def interpolate(values: Floats, frames: Floats, *, share: float | None = None) -> Floats:
    """The values at fractional frames, which may lie past the ends. Whole frames are exact.

    With a `share`, they lack what a rate of `share` times the present one could not hold.
    """
    low, high = float(frames.min()), float(frames.max())
    if not math.isfinite(low + high):
        raise ValueError("frames must be finite")
    if share is None and _in_turn(frames, low, high):
        start, stop = int(low), int(high) + 1
        if 0 <= start < stop <= len(values):
            return values[start:stop].astype(float, order="C")
        before, after = max(0, -start), max(0, stop - len(values))
        return extended(values, before, after)[start + before : stop + before]
    blur = _SHARP if share is None else _low_pass(share)
    reach = TAPS + len(blur) // 2
    before, after = max(0, reach - math.floor(low)), math.floor(high) + reach + 2 - len(values)
    rows = extended(values, before, max(0, after)) if before or after > 0 else values
    out, room = np.zeros((len(frames), *values.shape[1:])), np.empty(len(blur) + 2 * TAPS)
    frames = np.add(frames, before, dtype=float)
    taps.interpolate(dense(rows).ravel(), frames, blur, room, out.reshape(len(out), -1))
    return out


def _in_turn(frames: Floats, low: float, high: float) -> bool:
    """Whether they are whole frames, one after another."""
    spanned = low.is_integer() and high - low + 1 == len(frames)
    return spanned and bool((frames == np.arange(low, high + 1)).all())


def varying(values: Floats) -> Bools:
    """Which joints of (frames, joints, numbers) are not the same in every frame."""
    rows = values.reshape(len(values), -1)
    changes: Bools = (rows != rows[0]).any(axis=0).reshape(values.shape[1:]).any(axis=1)
    return changes
