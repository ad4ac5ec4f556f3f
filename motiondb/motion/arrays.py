"""Arrays from what a caller gives."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.kernels import Floats


def numbers(name: str, given: Any) -> Floats:
    """An array of any shape, with NaN for None."""
    with suppress(TypeError, ValueError):
        if (own := np.asarray(given)).dtype.kind in "biufOSU":
            return own.astype(float, copy=False)
    raise MotiondbError(f"{name} cannot be {given!r:.40}. Give numbers, as many in each row.")
