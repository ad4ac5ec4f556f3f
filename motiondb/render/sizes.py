"""The sizes of pictures, and their limits."""

from __future__ import annotations

from numbers import Integral

from motiondb.errors import MotiondbError, require_between
from motiondb.files import PathLike

Size = tuple[int, int]  # width and height in pixels

MOST_PIXELS = 8192  # a side
USUAL_TILES, MOST_TILES = 12, 120  # of a sheet, or poses of a strip


def check_size(width: int, height: int, path: PathLike) -> None:
    if max(width, height) > MOST_PIXELS:
        cause = f"it is {width}x{height}, over the limit of {MOST_PIXELS} pixels a side."
        raise MotiondbError(f"{cause} Scale it down.", path)


def require_size(size: Size) -> None:
    for name, side in zip(("the width", "the height"), size, strict=True):
        require_between(name, side, 1, MOST_PIXELS, "pixels")


def require_tiles(frames: object) -> None:
    if not is_whole(frames, 1, MOST_TILES):
        raise MotiondbError(f"frames is {frames!r}. Give a whole number from 1 to {MOST_TILES}.")


def is_whole(value: object, least: int, most: int) -> bool:
    return isinstance(value, Integral) and least <= int(value) <= most
