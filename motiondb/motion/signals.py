"""Filters and interpolation along the first axis of an array, with time in frames."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Bools, Floats, Ints, dense, kernel

TAPS = 3  # how many frames to each side `interpolate` reads


def extended(values: Floats, before: int, after: int) -> Floats:
    """Carried on past both ends by point reflection, which keeps value and velocity."""
    widths = [(before, after), *[(0, 0)] * (values.ndim - 1)]
    return np.pad(values, widths, mode="reflect", reflect_type="odd")


def filtered(values: Floats, weights: Floats, *, level_ends: bool = False) -> Floats:
    """Convolved with an odd number of weights. Ends keep their slope, or level off."""
    reach = len(weights) // 2
    rows = values.reshape(len(values), -1)
    if level_ends:
        rows = np.pad(rows, [(reach, reach), (0, 0)], mode="symmetric")
    else:
        rows = extended(rows, reach, reach)
    out = np.zeros((len(values), rows.shape[1]))
    _convolve(dense(rows).ravel(), dense(weights / weights.sum()), rows.shape[1], out.ravel())
    return out.reshape(values.shape)


def smooth(values: Floats, sigma: float, *, level_ends: bool = False) -> Floats:
    """A Gaussian blur. With level ends it keeps the sum and the range."""
    reach = max(1, round(4 * sigma))
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / max(sigma, 1e-3)) ** 2)
    return filtered(values, weights, level_ends=level_ends)


def low_pass(values: Floats, share: float) -> Floats:
    """Without what a rate of `share` times the present one could not hold."""
    reach = int(np.ceil(6 / share))
    lags = np.arange(-reach, reach + 1)
    return filtered(values, np.sinc(0.8 * share * lags) * np.kaiser(len(lags), 5))


def lower_envelope(values: Floats, reach: int) -> Floats:
    """A smooth curve nowhere above `values` (frames,). It looks `reach` frames each way."""
    reach = max(1, reach)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1)
    return filtered(windows.min(axis=1), np.hanning(2 * reach + 3)[1:-1], level_ends=True)


def rate(values: Floats, fps: float) -> Floats:
    """Change per second, by central differences."""
    return np.gradient(values, axis=0) * fps if len(values) > 1 else np.zeros(values.shape)


def ease(share: Floats) -> Floats:
    """0 below 0 and 1 above 1, with no kink."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def runs(flags: Bools) -> list[tuple[int, int]]:
    """The start and stop of each stretch of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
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
    counts = np.cumsum(np.pad(flags, (reach + 1, reach)))
    return counts[2 * reach + 1 :] > counts[: len(flags)]


def interpolate(values: Floats, frames: Floats) -> Floats:
    """The values at fractional frames, which may lie past the ends. Whole frames are exact."""
    if not np.isfinite(frames).all():
        raise ValueError("frames must be finite")
    before = max(0, TAPS - int(np.floor(frames.min())))
    after = max(0, int(np.floor(frames.max())) + TAPS + 2 - len(values))
    rows = values.reshape(len(values), -1)
    rows = extended(rows, before, after) if before or after else rows
    out = np.zeros((len(frames), rows.shape[1]))
    _interpolate(dense(rows), dense(frames + before), out)
    return out.reshape(len(frames), *values.shape[1:])


@kernel
def _convolve(values: Floats, weights: Floats, width: int, out: Floats) -> None:
    block = 4096  # stays in the cache over all the weights
    for start in range(0, len(out), block):
        part = out[start : start + block]
        for tap in range(len(weights)):
            shifted, weight = values[start + tap * width :], weights[tap]
            for index in range(len(part)):
                part[index] += weight * shifted[index]


@kernel
def _interpolate(rows: Floats, frames: Floats, out: Floats) -> None:
    """Keys' six-point cubic convolution: C1, and it dulls fine detail less than four points."""
    for index in range(len(frames)):
        whole, result = int(np.floor(frames[index])), out[index]
        for source in range(whole - TAPS + 1, whole + TAPS + 1):
            x = abs(frames[index] - source)
            if x < 1:
                weight = (16 * x - 28) * x * x + 12
            elif x < 2:
                weight = ((-7 * x + 36) * x - 59) * x + 30
            else:
                weight = ((x - 8) * x + 21) * x - 18
            row = rows[source]
            for column in range(len(result)):
                result[column] += weight / 12 * row[column]
