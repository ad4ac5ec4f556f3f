"""Checking what a caller gives to a constraint: arrays of numbers, and lists of text."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.motion.arrays import numbers


def rows_of(name: str, given: Any) -> tuple[Any, ...]:
    """Points as a plan keeps them. A lone point is one row."""
    return tuple(map(tuple, np.atleast_2d(numbers(name, given)).tolist()))


def cells_of(name: str, given: Any) -> tuple[float | None, ...]:
    """Values as a plan keeps them, with None for NaN."""
    return tuple(None if np.isnan(one) else one for one in numbers(name, given).ravel().tolist())


def texts(name: str, given: object) -> list[str]:
    """A lone text is a list of one, and not of its letters."""
    if given is None:
        return []
    own = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for one in own:
        if not isinstance(one, str):
            raise MotiondbError(f"{name} cannot be {one!r:.40}. Give text.")
    return list(map(str, own))
