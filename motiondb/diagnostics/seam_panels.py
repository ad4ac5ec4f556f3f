"""Panels that look closely at seams, beside the plain cut."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from motiondb.diagnostics.band_energy import seam_band_levels
from motiondb.diagnostics.measures import SeamQuality, acceleration, joint_speed
from motiondb.diagnostics.page import CUT, RESULT, SOURCE, Page, legend, plain_log, say
from motiondb.errors import counted
from motiondb.joins import bands
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats

SHOWN_SECONDS = 0.4  # to each side of a seam
MOST_WORST = 4
_MEASURES = ((joint_speed, "RMS joint speed (m/s)"), (acceleration, "RMS acceleration (m/s²)"))
_SINCE = "time from the seam (s)"


def overview(page: Page, result: Stitched) -> None:
    count = len(result.seams)
    many = f" Median and range of {counted(count, 'seam')}." * (count > 1)
    *panels, energy = page.row(
        2.1,
        (
            "Velocity across seams",
            f"The result should have no step or spike at 0.{many}",
        ),
        (
            "Acceleration across seams",
            "The cut's spike should be gone, and not just moved to one side.",
        ),
        (
            "Energy in each band, near seams",
            "The result should match the sources: more is a pop, and less is a blur.",
        ),
        gap=0.75,
    )
    for axes, (measure, label) in zip(panels, _MEASURES, strict=True):
        for name, colour, motion in (
            ("plain cut", CUT, result.cut),
            ("result", RESULT, result.motion),
        ):
            times, values = _around(measure(motion), result.seams, motion.fps)
            low, middle, high = np.nanpercentile(values, [0, 50, 100], axis=0)
            axes.fill_between(times, low, high, color=colour, alpha=0.14, lw=0)
            axes.plot(times, middle, color=colour, lw=1.6, label=name)
        _about_seam(axes)
        axes.set(xlabel=_SINCE, ylabel=label, ylim=(0, 1.12 * axes.get_ylim()[1]))
        legend(axes, inside=True)
    names, colours = ("sources", "plain cut", "result"), (SOURCE, CUT, RESULT)
    levels = list(zip(names, colours, seam_band_levels(result), strict=True))
    band_bars(energy, result.motion.fps, levels)


def worst(page: Page, result: Stitched, qualities: Sequence[SeamQuality]) -> None:
    ranked = sorted(qualities, key=lambda quality: -quality.peak_acceleration)[:MOST_WORST]
    page.heading("The roughest seams", "By the result's peak acceleration. Watch these first.")
    captions = [
        ("", f"At {each.seconds:.2f} s: {each.slide_cm:.1f} cm of slide") for each in ranked
    ]
    rows = [
        page.row(1.15, *captions, gap=0.55, below=0),
        page.row(1.15, *[("", "")] * len(ranked), gap=0.55),
    ]
    frames = [quality.frame for quality in ranked]
    for panels, (measure, label) in zip(rows, _MEASURES, strict=True):
        for colour, motion in ((CUT, result.cut), (RESULT, result.motion)):
            times, values = _around(measure(motion), frames, motion.fps)
            for axes, own in zip(panels, values, strict=True):
                axes.plot(times, own, color=colour, lw=1.3)
        for axes in panels:
            _about_seam(axes)
        panels[0].set_ylabel(label.removeprefix("RMS ").replace(" (", "\n("))
    for upper, lower in zip(*rows, strict=True):
        upper.tick_params(labelbottom=False)
        lower.set_xlabel(_SINCE)


def band_bars(axes: Axes, fps: float, levels: Sequence[tuple[str, str, Floats]]) -> None:
    """`levels` are a name, a colour and the RMS speed in each band in m/s."""
    edges, width = bands.band_edges(fps), 0.8 / len(levels)
    places = np.arange(len(edges))
    for number, (name, colour, values) in enumerate(levels):
        axes.bar(
            places - 0.4 + (number + 0.5) * width, 100 * values, width, color=colour, label=name
        )
    every = 100 * np.concatenate([values for _, _, values in levels])
    plain_log(axes)
    bottom = 10 ** np.floor(np.log10(max(0.7 * every.min(), 0.01)))
    axes.set_ylim(bottom, max((2 + len(levels)) * every.max(), 10 * bottom))
    names = ["-".join(f"{hz:.{2 if hz < 99 else 5}g}" for hz in edge) for edge in edges]
    axes.set_xticks(places, names, rotation=30 * (len(edges) > 6))
    axes.set(xlabel="band (Hz)", ylabel="RMS joint speed (cm/s, log scale)")
    axes.grid(False, axis="x")
    if every.max() < bottom:
        say(axes, "The pose does not change.")
    if len(levels) > 1:
        legend(axes, inside=True)


def _around(values: Floats, seams: Sequence[int], fps: float) -> tuple[Floats, Floats]:
    """Seconds from a seam, and (seams, times) of `values` with NaN past the motion's ends."""
    reach = max(1, round(SHOWN_SECONDS * fps))
    offsets = np.arange(-reach, reach + 1)
    around = np.pad(values, reach, constant_values=np.nan)[np.add.outer(seams, offsets + reach)]
    known = np.isfinite(around).any(axis=0)
    return offsets[known] / fps, around[:, known]


def _about_seam(axes: Axes) -> None:
    axes.axvline(0, color=SOURCE, lw=0.7, ls=":")
    axes.set_xlim(-SHOWN_SECONDS, SHOWN_SECONDS)
    axes.set_xticks(np.linspace(-SHOWN_SECONDS, SHOWN_SECONDS, 5))
    axes.set_ylim(bottom=0)
