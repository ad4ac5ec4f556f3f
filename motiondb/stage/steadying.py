"""The operator's steady hand: curves as calm as their limits allow. Time is in samples."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import signals
from motiondb.motion.ground import Planar

_ROUNDS = 40
_AGREEMENT = 0.6  # directions that cancel to less than this belong to a spin


def within(guide: Floats, low: Floats, high: Floats, lag: float) -> Floats:
    """`guide` (samples,), bent as gently as can be to stay between `low` and `high`.

    A bend dies away like a critically damped spring with the time constant `lag`, both ways in
    time. This is a banded quadratic program, solved by a primal-dual interior point method.
    """
    from scipy.linalg import solveh_banded

    worst = float(np.maximum(low - guide, guide - high).max())
    if worst <= 1e-9 or len(guide) < 3:
        return guide.clip(low, high)
    # In units of the worst excess, so that one start and one stopping rule fit every curve.
    least = np.maximum((low - guide) / worst, -100)
    most = np.maximum(np.minimum((high - guide) / worst, 100), least + 1e-6)
    bands = _stiffness(len(guide), lag)
    margin = np.minimum((most - least) / 2, 1)
    bend = np.clip(0, least + margin, most - margin)
    gaps = np.stack([bend - least, most - bend])
    forces, signs = 1 / gaps, np.array([[1.0], [-1.0]])
    for _ in range(_ROUNDS):
        if (slack := float((gaps * forces).mean())) < 1e-9 / lag**2:
            break
        system = bands.copy()
        system[0] += (forces / gaps).sum(axis=0)
        aim = 0.1 * slack / gaps
        pull = aim[0] - aim[1] - _product(bands, bend)
        step = solveh_banded(system, pull, lower=True, overwrite_ab=True, check_finite=False)
        change = aim - forces - forces / gaps * signs * step
        share = 1 / max(1, 1.01 * (-signs * step / gaps).max(), 1.01 * (-change / forces).max())
        bend, gaps = bend + share * step, gaps + share * signs * step
        forces = forces + share * change
    return guide + worst * bend


def _stiffness(count: int, lag: float) -> Floats:
    """The lower bands of the cost of a bend, its slope and its curvature."""
    bands = np.zeros((3, count))
    bands[0] = lag**-4
    for weight, taps in ((2 * lag**-2, (-1, 1)), (1, (1, -2, 1))):
        rows = count - len(taps) + 1
        for first, tap in enumerate(taps):
            for band, other in enumerate(taps[first:]):
                bands[band, first : first + rows] += weight * tap * other
    return bands


def _product(bands: Floats, values: Floats) -> Floats:
    out = bands[0] * values
    for band in (1, 2):
        out[band:] += bands[band, :-band] * values[:-band]
        out[:-band] += bands[band, :-band] * values[band:]
    return out


def above(values: Floats, reach: float) -> Floats:
    """A slow curve nowhere below `values` (samples, ...)."""
    return -signals.lower_envelope(-values, round(reach))


def steady_heading(ways: Planar, sigma: float) -> Floats:
    """The unwrapped heading of ground vectors, which follows turns and sits out spins."""
    rows = np.column_stack([ways.real, ways.imag, np.abs(ways)])
    z, x, length = signals.smooth(rows, sigma, level_ends=True).T
    agreement = np.hypot(x, z) / np.maximum(length, 1e-12)
    sure = np.flatnonzero(agreement > _AGREEMENT)
    if not len(sure):
        return np.full(len(ways), np.angle(ways[0]))
    headings = signals.unwrapped(np.arctan2(x[sure], z[sure]))
    return signals.smooth(np.interp(np.arange(len(ways)), sure, headings), sigma, level_ends=True)
