"""Refusing what cannot be staged."""

from __future__ import annotations

import os

from motiondb.errors import MotiondbError, require_number
from motiondb.plan.targets import MAX_PATH_METRES, MAX_SECONDS

LATEST_SECONDS = 24 * MAX_SECONDS  # into a motion, a video or a film
FACINGS = (-1e6, 1e6)  # degrees


def require_place(place: object) -> None:
    most = 10 * MAX_PATH_METRES
    require_numbers("the place", place, "metres on the two ground axes", -most, most)


def require_numbers(
    name: str, values: object, meaning: str, least: float, most: float, count: int = 2
) -> None:
    try:
        numbers = [] if isinstance(values, str) else list(values)  # type: ignore[call-overload]
    except TypeError:
        numbers = []
    if len(numbers) != count:
        raise MotiondbError(f"{name} is {values!r:.40}. Give {count} numbers: {meaning}.")
    for number in numbers:
        require_number(name, number, least, most)


def require_file(name: str, path: object, *, optional: bool = False) -> None:
    if not (optional and path is None) and (not isinstance(path, str | os.PathLike) or path == ""):
        raise MotiondbError(f"{name} is {path!r:.40}. Give the name of a file.")
