"""Panels that set what was asked for beside what was achieved."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from motiondb.decode.follow_curves import judged, measure_curves
from motiondb.decode.follow_path import GAP_METRES, path_gaps
from motiondb.diagnostics.ground_marks import course_on_source, footprints
from motiondb.diagnostics.landmarks import landmarks_of
from motiondb.diagnostics.page import MISS, RESULT, SOURCE, Page, legend, verbatim
from motiondb.diagnostics.timelines import over_time
from motiondb.diagnostics.wording import shortened
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats
from motiondb.motion import channels, ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import foot_joints
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import SIDES
from motiondb.plan.plan import Plan
from motiondb.plan.targets import CurveTarget, PathTarget
from motiondb.render.palette import INK, LEFT, PAPER, RIGHT

MOST_CURVES, MOST_NAMES = 24, 40


def top_view(axes: Axes, motion: Motion, contacts: Floats, seams: Sequence[int]) -> None:
    """The course, footprints and seams, on the source's own ground axes."""
    space = motion.skeleton.space
    to_source = space.ground_matrix.T
    course = course_on_source(motion)
    axes.plot(*course.T, color=RESULT, lw=1.6, label="travelled", zorder=3)
    axes.plot(*course[0], "o", color=RESULT, ms=8, mec=PAPER, label="start", zorder=6)
    if foot_joints(motion.skeleton):
        steps = list(footprints(motion, contacts))
        width = float(np.clip(55 / max(np.ptp(course, axis=0).max(), 1), 1.5, 5))
        for side, colour in enumerate((LEFT, RIGHT)):
            soles = np.reshape([own for foot, _, own in steps if foot == side], (-1, 2, 2))
            prints = soles @ to_source + np.array([[0, 0], [0, 1e-4]])
            marks = LineCollection(list(prints), colors=colour, lw=width, alpha=0.6, zorder=3.5)
            marks.set(capstyle="round", label=f"{SIDES[side]} foot")
            axes.add_collection(marks)
    if seams:
        size = 4.5 if len(seams) < 60 else 2.5
        places = course[list(seams)].T
        axes.plot(*places, "D", color=PAPER, mec=INK, mew=0.8, ms=size, label="seam", zorder=5)
    axes.update_datalim([course.mean(axis=0) - 0.5, course.mean(axis=0) + 0.5])
    axes.margins(0.08)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set(xlabel=f"{space.ground_axes[0]} (m)", ylabel=f"{space.ground_axes[1]} (m)")
    # Seen from above and not from below, so that a left turn looks like one.
    axes.yaxis.set_inverted(bool(np.linalg.det(to_source) > 0))
    legend(axes, lift=0.17)


def landmarks(axes: Axes, result: Stitched) -> None:
    """The plan's marks, poses, reaches and obstacles, on a top view."""
    found, space = landmarks_of(result), result.motion.skeleton.space
    for number, area in enumerate(found.obstacles):
        label = "_" if number else "obstacle"
        axes.fill(*area.outline.T, color=SOURCE, alpha=0.35, lw=1, label=label, zorder=2)
    level = ["xyz".index(axis) for axis in space.ground_axes]
    marks = [(mark.name, mark.place) for mark in found.marks]
    reaches = [(reach.name, np.take(reach.position, level)) for reach in found.reaches]
    for label, marker, named in (("mark or pose", "o", marks), ("reach", "*", reaches)):
        if named:
            places = np.array([place for _, place in named]).T
            axes.plot(*places, marker, color=INK, mfc="none", ms=11, label=label, zorder=8)
    for mark in found.marks:
        if mark.heading is not None:
            way = np.array([np.sin(mark.heading), np.cos(mark.heading)]) @ space.ground_matrix.T
            tip, arrow = mark.place + 0.5 * way, {"arrowstyle": "->", "color": INK}
            axes.annotate("", tuple(tip), tuple(mark.place), arrowprops=arrow, zorder=8)
            axes.update_datalim([tip])
    areas = [(area.name, area.outline[1:].mean(axis=0)) for area in found.obstacles]
    style = {"textcoords": "offset points", "size": 8, "color": INK, "zorder": 8, **verbatim()}
    for name, place in [*marks, *reaches, *areas][:MOST_NAMES]:
        axes.annotate(shortened(name), tuple(place), (8, 7), **style)


def targets(page: Page, result: Stitched) -> None:
    """For a result with things to hit or avoid, and no path."""
    (axes,) = page.row(3.6, ("Ground track, and what was to be hit", "Seen from above."))
    landmarks(axes, result)
    top_view(axes, result.motion, result.spliced.contacts, result.seams)


def path(page: Page, result: Stitched, target: PathTarget) -> None:
    motion, gaps = result.motion, path_gaps(result.motion, target)
    mean, most = 100 * gaps.mean(), 100 * gaps.max()
    hint = f"Seen from above. The gap is {mean:.1f} cm on average, and {most:.0f} cm at most."
    points = np.array(target.points)
    across, along = np.ptp(points, axis=0) + 1.5
    (axes,) = page.row(
        float(np.clip(11.8 * along / across, 2.2, 4.4)), ("Path: asked and achieved", hint)
    )
    axes.plot(*points.T, color=INK, lw=1, ls="--", label="asked", zorder=4)
    course = course_on_source(motion)
    missed = course[gaps > GAP_METRES]
    if rot.length(course[-1] - points[-1]) > GAP_METRES:
        missed = np.vstack([missed, points[-1]])
    if len(missed):
        axes.plot(*missed.T, "x", color=MISS, ms=6, label="missed", zorder=7)
    landmarks(axes, result)
    top_view(axes, motion, result.spliced.contacts, result.seams)

    gap, pace = page.row(
        1.0,
        ("Gap to the path", "Corners are rounded, so expect a peak at each."),
        ("Speed along it", "Dips are hesitations."),
    )
    times = over_time(gap, motion, result.seams)
    gap.plot(times, 100 * gaps, color=RESULT, lw=1.2)
    _mark(gap, signals.runs(gaps > GAP_METRES), motion.fps)
    gap.set(ylim=(0, max(10, 110 * gaps.max())), ylabel="cm")
    over_time(pace, motion, result.seams)
    speeds = rot.length(ground.velocities(result.track, motion.fps)[:, :2])
    pace.plot(times, speeds, color=RESULT, lw=1.2, label="result")
    asked = np.zeros(1)
    if target.times is not None:
        asked = np.diff(target.marks) / np.diff(target.times)
        pace.stairs(asked, target.times, baseline=None, color=INK, ls="--", label="asked")
    elif target.speed:
        asked += target.speed
        pace.axhline(target.speed, color=INK, lw=1, ls="--", label="asked")
    pace.set(ylim=(0, 1.15 * max(speeds.max(), asked.max(), 0.1)), ylabel="m/s")
    legend(pace)


def curves(page: Page, result: Stitched, plan: Plan) -> None:
    motion, fits = result.motion, {fit.name: fit for fit in plan.fits}
    achieved = measure_curves(motion, [target.channel for target in plan.curves]).T
    times = np.arange(len(motion)) / motion.fps
    pairs = zip(plan.curves, achieved, strict=True)
    verdicts = [judged(target, values - target.at(times), motion.fps) for target, values in pairs]
    offs = [
        np.abs(errors).max() / channels.quantity(target.channel).noticeable
        for target, (errors, _) in zip(plan.curves, verdicts, strict=True)
    ]
    shown = sorted(np.argsort(np.negative(offs), kind="stable")[:MOST_CURVES])
    part = f" These are the worst {len(shown)} of {len(offs)}." * (len(shown) < len(offs))
    page.heading(
        "Curves: asked and achieved", f"Shading marks a miss that would show on screen.{part}"
    )
    columns = 1 if len(shown) <= 2 else 2 if len(shown) <= 10 else 3
    for first in range(0, len(shown), columns):
        row, captions = shown[first : first + columns], []
        for index in row:
            name = plan.curves[index].channel
            error = f": off by {fit.error:.3g} {fit.unit} RMS" if (fit := fits.get(name)) else ""
            captions.append(("", shortened(name, 26) + error))
        last = first + columns >= len(shown)
        panels = page.row(
            0.9, *captions, shares=[1] * columns, gap=0.75, below=0.45 if last else 0.17
        )
        for axes, index in zip(panels, row, strict=True):
            _curve(axes, result, plan.curves[index], achieved[index])
            _mark(axes, verdicts[index][1], motion.fps)
            if not last:
                axes.set_xlabel("")
        if not first:
            keys = [
                Line2D([], [], color=INK, lw=1, ls="--", label="asked"),
                Line2D([], [], color=RESULT, label="result"),
            ]
            legend(panels[-1], [*keys, Patch(color=MISS, alpha=0.18, label="missed")], lift=0.22)


def _curve(axes: Axes, result: Stitched, target: CurveTarget, achieved: Floats) -> None:
    quantity, motion = channels.quantity(target.channel), result.motion
    times = over_time(axes, motion, ())
    axes.plot(times, achieved, color=RESULT, lw=1.4)
    axes.plot(target.times, target.numbers, color=INK, lw=0.9, ls="--")
    given = np.pad(np.isfinite(target.numbers), 1)
    if (lone := given[1:-1] & ~given[:-2] & ~given[2:]).any():
        axes.plot(np.array(target.times)[lone], target.numbers[lone], "o", color=INK, ms=3.5)
    # A curve that hardly moves must not be magnified into a large miss.
    low, high = axes.get_ylim()
    spare = max(0, 2 * quantity.noticeable - (high - low)) / 2
    axes.set(ylim=(low - spare, high + spare), ylabel=quantity.unit)


def _mark(axes: Axes, missed: Sequence[tuple[int, int]], fps: float) -> None:
    if spans := [(a / fps, (b - a) / fps) for a, b in missed]:
        limits, across = axes.get_ylim(), axes.get_xaxis_transform()
        axes.broken_barh(
            spans, (0, 1), transform=across, color=MISS, alpha=0.18, lw=0, label="missed"
        )
        axes.set_ylim(limits)
