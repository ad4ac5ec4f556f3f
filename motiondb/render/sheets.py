"""Still pictures: one frame, or a contact sheet of many."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from motiondb.errors import MotiondbError, require_between
from motiondb.files import PathLike, check_output, replacing
from motiondb.kernels import Bytes
from motiondb.render import palette
from motiondb.render.captions import lettering
from motiondb.render.sizes import MOST_TILES, Size

if TYPE_CHECKING:
    from PIL.Image import Image

GAP = 8  # pixels between tiles and around them
CAPTION = 24  # pixels below each tile
TEXT_PIXELS = 14
TILE_SHAPE = 2 / 3  # width over height, for a standing figure
SHEET_WIDTH = 1904
TILE_WIDTHS = (160, 480)  # the least and the most that are chosen
LEAST_TILE = 16


def write_still(frame: Bytes, path: PathLike) -> None:
    """An sRGB `frame` (height, width, 4) as a PNG with no alpha."""
    check_output(path, (".png",))
    _save(_picture(frame), path)


def sheet_tile(count: int, size: Size | None = None, shape: float = TILE_SHAPE) -> tuple[int, int]:
    """Width and height of each of `count` tiles on a sheet of `size`, or else on a usual one.

    The sheet falls short of `size` by what does not divide: under a pixel a column or row.
    """
    columns, rows = _grid(count, size, shape)
    width = ((size[0] if size else SHEET_WIDTH) - GAP) // columns - GAP
    if size is None:
        width = min(max(width, TILE_WIDTHS[0]), TILE_WIDTHS[1])
        return width, round(width / TILE_SHAPE)
    height = (size[1] - GAP) // rows - GAP - CAPTION
    if min(width, height) < LEAST_TILE:
        least = "x".join(map(str, _sheet_size((columns, rows), (LEAST_TILE, LEAST_TILE))))
        cause = f"a sheet of {size[0]}x{size[1]} has no room for {count} pictures."
        raise MotiondbError(f"{cause} Give at least {least}, or fewer pictures.")
    return width, height


def write_sheet(
    frames: Iterable[Bytes],
    captions: Sequence[str],
    path: PathLike,
    size: Size | None = None,
    shape: float = TILE_SHAPE,
) -> None:
    """A PNG of equal `frames` in rows, each over its caption. Their array may be reused.

    `size` and `shape` are the ones that `sheet_tile` was given.
    """
    from PIL import Image

    check_output(path, (".png",))
    grid = _grid(len(captions), size, shape)
    tiles = [_picture(frame) for frame in islice(frames, len(captions) + 1)]
    if len(tiles) != len(captions) or len({tile.size for tile in tiles}) > 1:
        raise MotiondbError("the pictures do not match. Give one for each caption, of one size.")
    width, height = tiles[0].size
    sheet = Image.new("RGB", _sheet_size(grid, (width, height)), palette.PAPER)
    for index, (tile, caption) in enumerate(zip(tiles, captions, strict=True)):
        row, column = divmod(index, grid[0])
        left, top = GAP + column * (width + GAP), GAP + row * (height + CAPTION + GAP)
        sheet.paste(tile, (left, top))
        text = lettering(caption, TEXT_PIXELS, width)
        place = left + (width - text.width) // 2, top + height + (CAPTION - text.height + 1) // 2
        sheet.paste(palette.INK, place, text)
    _save(sheet, path)


def _grid(count: int, size: Size | None, shape: float) -> tuple[int, int]:
    """Columns and rows, with tiles near `shape` (width over height) and few cells empty."""
    require_between("the number of pictures", count, 1, MOST_TILES)
    if count * shape <= 6 * TILE_SHAPE and size is None:
        return count, 1
    ideal = math.sqrt(count * shape * (size[1] / size[0] if size else 1 / (2.6 * TILE_SHAPE)))

    def untidiness(rows: int) -> float:
        return abs(math.log(rows / ideal)) + 2 * (-count % rows) / count

    choices = (rows for rows in range(1, count + 1) if -(-count // rows) * (rows - 1) < count)
    rows = min((rows for rows in choices if size or min(2, count) <= rows <= 10), key=untidiness)
    return -(-count // rows), rows


def _sheet_size(grid: tuple[int, int], tile: tuple[int, int]) -> tuple[int, int]:
    columns, rows = grid
    return GAP + columns * (tile[0] + GAP), GAP + rows * (tile[1] + CAPTION + GAP)


def _picture(frame: Bytes) -> Image:
    from PIL import Image

    return Image.fromarray(frame).convert("RGB")


def _save(picture: Image, path: PathLike) -> None:
    with replacing(path) as draft:
        picture.save(draft, "PNG")
