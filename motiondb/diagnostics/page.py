"""A page of titled panels, laid out in inches from the top, and the look that they share."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from functools import cache
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.transforms import (
    Affine2D,
    Bbox,
    BboxTransformTo,
    ScaledTranslation,
    TransformedBbox,
)

from motiondb.diagnostics.wording import printable
from motiondb.render.palette import FAINT, INK, MUTED, PAPER

RESULT, CUT, SOURCE, MISS = "#0f8b7e", "#b07aa8", "#8d99a8", "#d6334a"

WIDTH, DPI = 14.0, 110
MARGIN, RIGHT_MARGIN, GAP = 1.75, 0.45, 0.9  # the left margin has room for clips' names
SMALL = 8.5  # points
_TITLE = 11
_LINE = 0.17
_LETTERS_PER_INCH = 14.5
_WIDER_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Yu Gothic")


class Page:
    """Rows are added downwards, and `finished` gives the figure the height that they need."""

    def __init__(self, title: str, summary: str) -> None:
        self._figure = Figure((WIDTH, 1), DPI, facecolor=PAPER)
        # Inches from the top left corner, which hold whatever the page's height turns out to be.
        corner = ScaledTranslation(0, 1, BboxTransformTo(self._figure.bbox))
        self._inches = Affine2D().scale(1, -1) + self._figure.dpi_scale_trans + corner
        self._boxes: list[tuple[Axes, Bbox]] = []
        self._write(MARGIN, 0.3, title, size=17, weight="bold")
        self._write(MARGIN, 0.68, summary, size=10.5, color=MUTED)
        self._top = 0.95

    def note(self, text: str, colour: str = MUTED) -> None:
        for line in _wrapped(text, WIDTH - MARGIN - RIGHT_MARGIN):
            self._write(MARGIN, self._top, line, size=9, color=colour)
            self._top += _LINE

    def row(
        self,
        height: float,
        *headings: tuple[str, str],
        shares: Sequence[float] = (),
        gap: float = GAP,
        below: float = 0.5,
    ) -> list[Axes]:
        """A panel for each title and hint, as wide as its share. Spare shares stay blank."""
        shares = shares or [1] * len(headings)
        room = WIDTH - MARGIN - RIGHT_MARGIN - gap * (len(shares) - 1)
        widths = [room * share / sum(shares) for share in shares]
        hints = [_wrapped(hint, w) for (_, hint), w in zip(headings, widths, strict=False)]
        start = self._top + 0.16
        titled = any(title for title, _ in headings)
        top = start + 0.22 * titled + _LINE * max(map(len, hints))
        left, panels = MARGIN, []
        for (title, _), hint, width in zip(headings, hints, widths, strict=False):
            self._write(left, start - 0.04, title, size=_TITLE, weight="bold")
            for number, line in enumerate(hint):
                place = start + 0.22 * titled + number * _LINE - 0.04
                self._write(left, place, line, size=9, color=MUTED)
            panels.append(_styled(self._figure.add_axes((0, 0, 1, 1), label=title)))
            self._boxes.append((panels[-1], Bbox.from_bounds(left, top, width, height)))
            left += width + gap
        self._top = top + height + below
        return panels

    def heading(self, title: str, hint: str, room: float = 0) -> None:
        """For several rows that belong together, with `room` inches below it for their key."""
        self._write(MARGIN, self._top + 0.12, title, size=_TITLE, weight="bold")
        self._top += 0.34
        self.note(hint)
        self._top += room - 0.08

    def colour_bar(self, axes: Axes, colours: ScalarMappable, label: str, **options: Any) -> None:
        """At the right of `axes`, which gives up the room."""
        box = next(box for other, box in self._boxes if other is axes)
        box.x1 -= 0.8
        bar = self._figure.add_axes((0, 0, 1, 1))
        self._figure.colorbar(colours, cax=bar, **options).set_label(label, size=SMALL, color=MUTED)
        _styled(bar).grid(False)
        bar.spines[:].set_visible(False)
        self._boxes.append((bar, Bbox.from_bounds(box.x1 + 0.1, box.y0, 0.11, box.height)))

    def finished(self) -> Figure:
        self._figure.set_size_inches(WIDTH, self._top + 0.2)
        to_figure = self._inches + self._figure.transFigure.inverted()
        for axes, box in self._boxes:
            place = TransformedBbox(box, to_figure)
            axes.set_position((place.xmin, place.ymin, abs(place.width), abs(place.height)))
        return self._figure

    def _write(self, left: float, top: float, text: str, **style: Any) -> None:
        if text:
            style = {"color": INK, **verbatim(), **style}
            self._figure.text(left, top, printable(text), transform=self._inches, va="top", **style)


def heading_inches(figure: Figure) -> float:
    """How much of a finished page lies above its first panel's title."""
    titles = (text for text in figure.texts if text.get_fontsize() == _TITLE)
    return min(float(text.get_position()[1]) for text in titles) - 0.1


def verbatim() -> dict[str, Any]:
    """The options for any text that holds a user's names."""
    return {"parse_math": False, "usetex": False, "family": _families()}


def legend(
    axes: Axes, handles: Sequence[Artist] = (), *, inside: bool = False, lift: float = 0
) -> None:
    """In a line `lift` inches above the panel's right end, or inside its top."""
    handles = handles or axes.get_legend_handles_labels()[0]
    style: dict[str, Any] = {"fontsize": SMALL, "labelcolor": INK, "handlelength": 1.4}
    if inside:
        style |= {"loc": "upper right", "edgecolor": "none", "framealpha": 0.85}
        style |= {"ncols": len(handles), "columnspacing": 1.0, "borderaxespad": 0.1}
    else:
        style |= {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": len(handles)}
        raised = axes.transAxes + ScaledTranslation(0, lift, axes.figure.dpi_scale_trans)
        style |= {
            "bbox_transform": raised,
            "frameon": False,
            "borderaxespad": 0,
            "columnspacing": 1.2,
        }
    axes.legend(handles=handles, **style)


def say(axes: Axes, text: str) -> None:
    """Why a panel has nothing in it."""
    axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", size=9, color=MUTED)


def plain_log(axes: Axes) -> None:
    """A logarithmic y axis whose numbers are written out."""
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()


@cache
def _families() -> list[str]:
    installed = set(fontManager.get_font_names())
    return ["DejaVu Sans", *(name for name in _WIDER_FONTS if name in installed)]


def _wrapped(text: str, inches: float) -> list[str]:
    return textwrap.wrap(text, int(inches * _LETTERS_PER_INCH))


def _styled(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_color("#b9c1cb")
    axes.tick_params(labelsize=SMALL, color="#b9c1cb", labelcolor=MUTED, length=3)
    axes.grid(color=FAINT, linewidth=0.6)
    axes.set_axisbelow(True)
    for label in (axes.xaxis.label, axes.yaxis.label):
        label.set(size=SMALL, color=MUTED)
    return axes
