"""Arithmetic over key frames, which need not be evenly spaced."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from motiondb.kernels import Floats, Ints


def spaced(times: Floats, seconds: float, worth: Floats) -> Ints:
    """Key frames about this far apart or more. Of closer ones, that of most `worth`."""
    chosen, first = [], 0
    while first < len(times):
        stop = max(int(np.searchsorted(times, times[first] + seconds / 2)), first + 1)
        chosen.append(first + int(worth[first:stop].argmax()))
        first = max(int(np.searchsorted(times, times[chosen[-1]] + seconds)), stop)
    return np.array(chosen)


def between(at: Floats, times: Floats, values: Floats) -> Floats:
    """`values` (times, ...) at other times, straight between them and level beyond."""
    place = np.interp(at, times, np.arange(len(times)))
    before = place.astype(int)
    share = (place - before).reshape(-1, *[1] * (values.ndim - 1))
    return (1 - share) * values[before] + share * values[np.minimum(before + 1, len(times) - 1)]


def blurred(times: Floats, values: Floats, weights: Floats, seconds: float) -> Floats:
    """The curve nearest to `values` (times, ...) that bends little within about `seconds`.

    A steady drift passes unchanged, and key frames that are far apart are each met. SciPy's
    smoothing spline would refuse fewer than five.
    """
    from scipy.linalg import solveh_banded

    if len(times) < 3:
        return values
    gaps = np.maximum(np.diff(times), seconds / 100)
    spans = (gaps[1:] + gaps[:-1]) / 2
    bends = np.array([1 / gaps[:-1], -1 / gaps[:-1] - 1 / gaps[1:], 1 / gaps[1:]])
    bends *= seconds**2 / np.sqrt(spans)
    shares = np.maximum(weights, 1e-4) * np.pad(spans, 1, mode="edge")
    bands = np.zeros((3, len(times)))
    bands[0] = shares
    for first in range(3):
        for second in range(first, 3):
            bands[second - first, first : first + len(spans)] += bends[first] * bends[second]
    pulls = shares[:, None] * values.reshape(len(times), -1)
    return np.reshape(solveh_banded(bands, pulls, lower=True), values.shape)


def likeliest(costs: Floats, changes: Callable[[int], Floats]) -> Ints:
    """The cheapest state at each step. `changes` gives the cost (from, to) of entering a step."""
    total, links = costs[0], np.zeros(costs.shape, int)
    for step in range(1, len(costs)):
        ways = total[:, None] + changes(step)
        links[step], total = ways.argmin(axis=0), ways.min(axis=0) + costs[step]
    states = np.full(len(costs), total.argmin())
    for step in range(len(costs) - 1, 0, -1):
        states[step - 1] = links[step, states[step]]
    return states
