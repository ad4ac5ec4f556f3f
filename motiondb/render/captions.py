"""Small labels drawn into frames."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from motiondb.errors import MotiondbError, suggestion
from motiondb.kernels import Bytes
from motiondb.render.sizes import Size

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFont import FreeTypeFont

CORNERS = ("top-left", "top-right", "bottom-left", "bottom-right")
TEXT_SHARE = 1 / 40  # of the frame's height
LEAST_TEXT_PIXELS = 11
PLATE = (20, 24, 30, 165)  # opaque enough for white text over a white floor
_MOST_LETTERS = 400


def stamp(frame: Bytes, lines: Sequence[str], corner: str) -> None:
    """Draw `lines` on a translucent plate in one of CORNERS of `frame` (height, width, 4).

    Lines that are too wide are cut short, and those that do not fit below are left out.
    """
    from PIL import Image

    if corner not in CORNERS:
        raise MotiondbError(f"no corner '{corner}'. {suggestion(corner, CORNERS)}")
    height, width = frame.shape[:2]
    pixels = max(LEAST_TEXT_PIXELS, round(height * TEXT_SHARE))
    margin = round(0.7 * pixels)
    if not (label := _label(tuple(lines), pixels, width - 2 * margin, height - 2 * margin)):
        return
    top = margin if corner.startswith("top") else height - margin - label.height
    left = margin if corner.endswith("left") else width - margin - label.width
    under = frame[top : top + label.height, left : left + label.width]
    picture = Image.fromarray(under).convert("RGB")
    picture.paste(label, mask=label)
    alpha = under[..., 3].copy()
    under[:] = np.asarray(picture.convert("RGBA"))
    under[..., 3] = alpha


@lru_cache(64)
def lettering(text: str, pixels: int, most_width: int) -> Image:
    """One line of plain text as a mask, ending in an ellipsis if it would be too wide."""
    from PIL import Image

    plain = unicodedata.normalize("NFC", text[:_MOST_LETTERS])
    plain = "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Zl") else c for c in plain)
    pieces = _pieces(plain, pixels, most_width)
    width = min(_width(pieces, pixels), max(most_width, 0))
    mask, left = Image.new("L", (width, sum(_font(pixels).getmetrics()))), 0
    for piece in pieces:
        ink, advance = _drawn(piece, pixels)
        mask.paste(255, (left - pixels, 0), ink)
        left += advance
    return mask


def _pieces(text: str, pixels: int, most_width: int) -> list[str]:
    """Digits go singly, so that a running clock never has to be drawn afresh."""

    def split(line: str) -> list[str]:
        # The order of right-to-left text is settled over the whole line.
        if any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in line):
            return [line]
        return [piece for piece in re.split("([0-9])", line) if piece]

    def too_wide(letters: int) -> bool:
        return _width(split(text[:letters].rstrip() + "…"), pixels) > most_width

    if _width(split(text), pixels) <= most_width:
        return split(text)
    kept = max(bisect_left(range(len(text)), True, key=too_wide) - 1, 0)
    return split(text[:kept].rstrip() + "…")


def _width(pieces: list[str], pixels: int) -> int:
    return sum(_advance(piece, pixels) for piece in pieces)


@lru_cache(1024)
def _advance(piece: str, pixels: int) -> int:
    return round(_font(pixels).getlength(piece))


@lru_cache(256)
def _drawn(piece: str, pixels: int) -> tuple[Image, int]:
    """Its ink, with a margin of `pixels` each side for what overhangs, and its own width."""
    from PIL import Image, ImageDraw

    font, advance = _font(pixels), _advance(piece, pixels)
    ink = Image.new("L", (advance + 2 * pixels, sum(font.getmetrics())))
    ImageDraw.Draw(ink).text((pixels, 0), piece, 255, font)
    return ink, advance


@cache
def _font(pixels: int) -> FreeTypeFont:
    from PIL import ImageFont

    # Importing matplotlib to ask it would take longer than all the drawing.
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    shipped = Path(spec.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"
    # Distributions take it out of the package. Pillow then finds it among the system's by name.
    return ImageFont.truetype(shipped if shipped.exists() else shipped.name, pixels)


@lru_cache(16)
def _label(lines: tuple[str, ...], pixels: int, most_width: int, most_height: int) -> Image | None:

    across, down, step = round(0.6 * pixels), round(0.3 * pixels), round(1.3 * pixels)
    fitting = lines[: max(0, (most_height - 2 * down) // step)]
    if most_width < 2 * across + pixels or not any(line.strip() for line in fitting):
        return None
    masks = [lettering(line, pixels, most_width - 2 * across) for line in fitting]
    size = max(mask.width for mask in masks) + 2 * across, len(masks) * step + 2 * down
    label = _plate(size, pixels // 3).copy()
    for row, mask in enumerate(masks):
        label.paste("white", (across, down + row * step + (step - mask.height) // 2), mask)
    return label


@lru_cache(16)
def _plate(size: Size, radius: int) -> Image:
    from PIL import Image, ImageDraw

    fine = Image.new("L", (4 * size[0], 4 * size[1]))
    box = (0, 0, fine.width - 1, fine.height - 1)
    ImageDraw.Draw(fine).rounded_rectangle(box, 4 * radius, PLATE[3])
    plate = Image.new("RGBA", size, PLATE)
    plate.putalpha(fine.reduce(4))
    return plate
