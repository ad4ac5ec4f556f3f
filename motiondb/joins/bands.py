"""Splitting signals into a base and detail bands that add up to them again."""

from __future__ import annotations

import math

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import signals

WAVELET = "db2"  # short, so a band's ringing stays near the seam
BASE_HZ = 4.0  # about where the base ends: gait and gesture lie below, texture above


def band_count(fps: float) -> int:
    """How many detail bands there are at this rate. Each is an octave."""
    return max(1, round(math.log2(fps / 2 / BASE_HZ)))


def band_edges(fps: float) -> list[tuple[float, float]]:
    """The lowest and highest frequency of each band in Hz, the base first."""
    tops = [fps / 2 ** (level + 1) for level in range(band_count(fps), -1, -1)]
    return list(zip([0.0, *tops], tops, strict=False))


def split(values: Floats, fps: float) -> Floats:
    """(bands, frames, ...): the base, then the details from coarse to fine.

    The transform is undecimated, so the bands do not depend on where the signal begins.
    """
    import pywt

    levels = band_count(fps)
    reach = (pywt.Wavelet(WAVELET).dec_len - 1) * 2**levels
    padded = signals.extended(values, reach, reach + -len(values) % 2**levels)
    bands = pywt.mra(padded, WAVELET, levels, axis=0, transform="swt")
    return np.array(bands)[:, reach : reach + len(values)]
