"""Between sRGB and linear light, both from 0 to 1."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats


def linear(shown: Floats) -> Floats:
    return np.where(shown < 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4)


def srgb(light: Floats) -> Floats:
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
