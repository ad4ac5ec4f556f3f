"""Smooth functions of time."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d

from motiondb.kernels import Floats

# Motion is planned at this rate and sampled through splines, so it does not depend on the fps.
PLAN_RATE = 120.0
# Planning runs this many seconds past each end, so that no filter's edge shows in a clip.
MARGIN = 3.0

Keys = Sequence[tuple[float, float]]
Curve = Callable[[ArrayLike], Floats]


def plan_times(seconds: float) -> Floats:
    return np.arange(round((seconds + 2 * MARGIN) * PLAN_RATE) + 1) / PLAN_RATE - MARGIN


def ease(share: ArrayLike) -> Floats:
    """From 0 to 1, with no velocity or acceleration at either end."""
    u = np.clip(np.asarray(share, float), 0.0, 1.0)
    return u**3 * (10 - 15 * u + 6 * u**2)


def keyed(times: Floats, keys: Keys) -> Floats:
    """A value that eases from each (time, value) to the next, and holds beyond them."""
    at, values = np.array(keys).T
    return values[0] + ease((times[:, None] - at[:-1]) / np.diff(at)) @ np.diff(values)


def blurred(planned: Floats, seconds: float, *, delay: float = 0.0) -> Floats:
    """A signal at PLAN_RATE, smoothed by a Gaussian of this width and made late by `delay`."""
    smooth = gaussian_filter1d(planned, seconds * PLAN_RATE, axis=0, mode="nearest", truncate=6)
    return smooth.take(np.arange(len(smooth)) - round(delay * PLAN_RATE), axis=0, mode="clip")


def integral(planned: Floats) -> Floats:
    """The integral of a signal over `plan_times`, from time 0."""
    total = (np.cumsum(planned, axis=0) - planned / 2) / PLAN_RATE
    return total - total[round(MARGIN * PLAN_RATE)]


def through(times: Floats, values: Floats) -> Curve:
    """A spline that is smooth up to its fourth derivative."""
    return make_interp_spline(times, values, k=5)


def noise(
    times: Floats, rng: np.random.Generator, hertz: tuple[float, float], channels: int
) -> Floats:
    """(times, channels) of sinusoids in a band, with a root mean square near 1."""
    waves = 12
    rates = 2 * np.pi * np.geomspace(*hertz, waves + 1)
    angles = times[:, None] * rng.uniform(rates[:-1], rates[1:])
    weights = rng.normal(size=(2 * waves, channels)) / np.sqrt(waves)
    return np.hstack([np.sin(angles), np.cos(angles)]) @ weights
