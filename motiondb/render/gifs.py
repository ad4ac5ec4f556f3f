"""A streaming GIF writer. Pillow packs each frame, but its own writer would keep them all."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from motiondb.kernels import Bytes
from motiondb.render.gif_palette import CLEAR, GifPalette, packed
from motiondb.render.sizes import Size

if TYPE_CHECKING:
    from PIL.Image import Image

LEAST_HUNDREDTHS = 2  # browsers play anything quicker at a tenth of a second
MOST_HUNDREDTHS = 2**16 - 1
# Levels by which a pixel may drift before it is drawn again. More is smaller, and leaves trails.
DRIFT = 1
_LOOP_FOREVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"


def write_gif(frames: Iterable[Bytes], path: Path, fps: float, size: Size) -> None:
    """`frames` are at least one, and contiguous."""
    stride = math.ceil(fps * LEAST_HUNDREDTHS / 100)
    canvas = _Canvas(size)
    with path.open("wb") as file:
        waiting, since = None, 0  # a patch's delay is known only when the next change comes
        for index, frame in enumerate(frames):
            now = math.floor(100 * index / fps + 0.5)
            if index % stride or not (patch := canvas.patch(frame)):
                continue
            if waiting:
                _write_patch(file, *waiting, now - since)
            else:
                file.write(b"GIF89a" + struct.pack("<HHBBB", *size, 0xF7, 0, 0))
                file.write(canvas.first_table + _LOOP_FOREVER)
            waiting, since = patch, now
        assert waiting
        _write_patch(file, *waiting, math.floor(100 * (index + 1) / fps + 0.5) - since)
        file.write(b";")


def _write_patch(
    file: BinaryIO, image: Image, corner: tuple[int, int], own_table: bool, hundredths: int
) -> None:
    from PIL.GifImagePlugin import getdata

    for left in range(max(hundredths, 1), 0, -MOST_HUNDREDTHS):
        options = {"transparency": CLEAR, "disposal": 1, "include_color_table": own_table}
        delay = min(max(left, LEAST_HUNDREDTHS), MOST_HUNDREDTHS)
        file.writelines(getdata(image, corner, duration=10 * delay, **options))


class _Canvas:
    """What a viewer shows so far, so that only changes are written."""

    def __init__(self, size: Size) -> None:
        self.width, self.height = size
        self.meant = np.zeros((self.height, self.width, 4), np.uint8)  # when each was last drawn
        self.shown = np.full(self.height * self.width, CLEAR, np.uint8)
        self.palette: GifPalette | None = None
        self.first_table = b""

    def patch(self, frame: Bytes) -> tuple[Image, tuple[int, int], bool] | None:
        """The part to draw, its corner, and whether it needs its own table. None if no change."""
        from PIL import Image

        colours = packed(frame)
        drifted = np.maximum(frame, self.meant) - np.minimum(frame, self.meant) > DRIFT
        places = np.flatnonzero(packed(drifted.view(np.uint8)))
        if self.palette is None or not self.palette.admit(colours):
            # All is drawn anew, or the old colours would outline whatever moves.
            self.palette = GifPalette(colours)
            self.first_table = self.first_table or self.palette.table()
            self.shown[:] = CLEAR
            places = np.arange(len(colours))
        indices = self.palette.indices(colours[places], *np.divmod(places, self.width))
        self.meant.view("<u4").reshape(-1)[places] = colours[places]
        changed = np.zeros(len(colours), bool)
        changed[places] = indices != self.shown[places]
        self.shown[places] = indices
        if not changed.any():
            return None
        shown, grid = (each.reshape(self.height, self.width) for each in (self.shown, changed))
        rows, columns = (np.flatnonzero(grid.any(axis)) for axis in (1, 0))
        box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        # Scattered changes, as when the camera moves, pack worse than the plain picture does.
        choices = np.where(grid[box], shown[box], np.uint8(CLEAR)), shown[box]
        image = Image.fromarray(min(choices, key=_runs))
        image.putpalette(table := self.palette.table())
        return image, (int(columns[0]), int(rows[0])), table != self.first_table


def _runs(indices: Bytes) -> int:
    return int(np.count_nonzero(indices[:, 1:] != indices[:, :-1]))
