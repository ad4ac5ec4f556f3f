"""The page of a blend space: its examples among their parameters, and their weights."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from motiondb.control.blend.choosing import DIRECTION, SPEED, TURN
from motiondb.control.blend.examples import UNITS, Examples
from motiondb.control.blend.space import BlendSpace
from motiondb.diagnostics.page import SMALL, SOURCE, Page, verbatim
from motiondb.diagnostics.wording import MIRRORED, clip_names, printable
from motiondb.errors import counted
from motiondb.files import clip_stem
from motiondb.kernels import Floats
from motiondb.render.palette import INK

CELLS, SWEEP = 90, 200
SHOWN_WEIGHT = 0.12  # an example whose weight stays below this along a sweep is drawn in grey
MOST_DOTS = 3000


def blend_page(space: BlendSpace) -> Figure:
    examples, listed = space._examples, space.examples
    clips = counted(len({one.source for one in listed}), "clip")
    found = counted(len(examples.cycles.events), "gait cycle")
    page = Page("Blend space", f"{counted(len(listed), 'example')} from {clips}, chosen of {found}")
    colours = colormaps["tab20"](np.arange(len(listed)) * 7 % 20)
    others = [n for n in range(DIRECTION, len(examples.names)) if np.ptp(_ends(examples, n))]
    for column in (TURN, *others):
        name = examples.names[column]
        hints = (
            "Each place has the colour of its heaviest example, the deeper the heavier. Numbered "
            "dots are examples, small ones the other cycles. In the margin outside the dashes, "
            "tempo and steering make up the rest.",
            "The sum of the weights' sizes. At 1 the examples are only mixed; far above it they "
            "are exaggerated, and more capture there would help.",
        )
        titles = f"Examples by speed and {name}", "Extrapolation"
        left, right = page.row(4.2, *zip(titles, hints, strict=True), shares=(3, 2))
        _maps(page, examples, column, colours, left, right)
    for first in range(0, len(swept := [SPEED, TURN, *others]), 2):
        own = swept[first : first + 2]
        hint = "With the other parameters at their defaults. They sum to 1 everywhere."
        panels = page.row(
            2.4, *((f"Weights along {examples.names[n]}", hint) for n in own), shares=(1, 1)
        )
        for axes, column in zip(panels, own, strict=True):
            _sweep(axes, examples, column, colours)
    names = clip_names([clip_stem(one.source) + MIRRORED * one.mirrored for one in listed])
    parts = (
        f"{n}: {name} at {one.start:.1f} s"
        for n, (name, one) in enumerate(zip(names, listed, strict=True), 1)
    )
    page.note(";  ".join(parts))
    return page.finished()


def _ends(examples: Examples, column: int) -> tuple[float, float]:
    return examples.ranges[examples.names[column]]


def _label(examples: Examples, column: int) -> dict[str, Any]:
    name = examples.names[column]
    return {"xlabel": printable(name) + ("," + UNITS[name] if name in UNITS else ""), **verbatim()}


def _weights(examples: Examples, columns: dict[int, Floats]) -> Floats:
    rows = np.tile(examples.usual, (next(iter(columns.values())).size, 1))
    for column, values in columns.items():
        rows[:, column] = values.ravel() / examples.factors[column]
    return examples.weights(rows)


def _maps(
    page: Page, examples: Examples, column: int, colours: Floats, left: Axes, right: Axes
) -> None:
    across, up = (_ends(examples, own) for own in (SPEED, column))
    x, y = np.meshgrid(np.linspace(*across, CELLS), np.linspace(*up, CELLS))
    weights = _weights(examples, {SPEED: x, column: y}).reshape(CELLS, CELLS, -1)
    picture = colours[weights.argmax(axis=2)]
    picture[..., 3] = 0.85 * np.clip(weights.max(axis=2), 0, 1) ** 1.5
    style: dict[str, Any] = {"extent": (*across, *up), "origin": "lower", "aspect": "auto"}
    left.imshow(picture, **style)
    sizes = right.imshow(np.abs(weights).sum(axis=2), cmap="YlOrRd", vmin=1, vmax=5, **style)
    page.colour_bar(right, sizes, "sum of |weights|", extend="max")
    every, chosen = (
        np.array([[*examples.named(row).values()] for row in rows])[:, [SPEED, column]]
        for rows in (
            examples.cycles.parameters[:: 1 + len(examples.cycles.events) // MOST_DOTS],
            examples.gaits.parameters,
        )
    )
    left.scatter(every[:, 0], every[:, 1], s=5, color=INK, alpha=0.45, linewidths=0)
    left.scatter(
        chosen[:, 0],
        chosen[:, 1],
        s=150,
        color=colours,
        edgecolors=INK,
        linewidths=0.8,
        zorder=3,
        clip_on=False,
    )
    right.scatter(chosen[:, 0], chosen[:, 1], s=12, color=INK, clip_on=False)
    for number, place in enumerate(chosen, 1):
        left.annotate(
            str(number), place, ha="center", va="center", size=7, zorder=4, annotation_clip=False
        )
    (x0, y0), (x1, y1) = chosen.min(axis=0), chosen.max(axis=0)
    for axes in (left, right):
        axes.plot([x0, x1, x1, x0, x0], [y0, y0, y1, y1, y0], "--", color=INK, linewidth=0.7)
        axes.set(xlim=across, ylim=up)
        axes.set_xlabel(**_label(examples, SPEED))
        label = _label(examples, column)
        axes.set_ylabel(label.pop("xlabel"), **label)
        axes.grid(False)


def _sweep(axes: Axes, examples: Examples, column: int, colours: Floats) -> None:
    values = np.linspace(*_ends(examples, column), SWEEP)
    for number, own in enumerate(_weights(examples, {column: values}).T):
        shown = own.max() > SHOWN_WEIGHT
        axes.plot(
            values, own, color=colours[number] if shown else SOURCE, linewidth=1.8 if shown else 0.5
        )
        if shown:
            axes.text(
                values[own.argmax()], own.max() + 0.02, str(number + 1), ha="center", size=SMALL
            )
    axes.set_xlabel(**_label(examples, column))
    axes.set_ylabel("weight")
