"""Between sRGB and linear light, both from 0 to 1."""

from __future__ import annotations

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.kernels import Floats


def linear(shown: Floats) -> Floats:
    return np.where(shown < 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4)


def srgb(light: Floats) -> Floats:
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def named_colour(name: str) -> Floats:
    """In sRGB, from a CSS colour."""
    from PIL import ImageColor

    try:
        return np.array(ImageColor.getrgb(name)[:3]) / 255
    except (ValueError, TypeError, AttributeError):
        cause = f"the colour is {name!r:.40}."
        raise MotiondbError(f"{cause} Give one like '#e9b44c' or 'teal'.") from None
