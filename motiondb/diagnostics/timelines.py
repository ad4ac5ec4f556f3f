"""Panels as wide as the page, which share the result's time axis."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from motiondb.database.coverage import STANDING
from motiondb.database.graph import PLAUSIBLE_SIGMAS
from motiondb.diagnostics.measures import acceleration, foot_slide
from motiondb.diagnostics.page import CUT, MISS, RESULT, SOURCE, Page, legend, plain_log, verbatim
from motiondb.diagnostics.wording import clip_count, clip_names, shortened
from motiondb.errors import counted
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import foot_joints, supports
from motiondb.motion.motion import Motion
from motiondb.plan.plan import Plan
from motiondb.plan.stick import Stick
from motiondb.render.palette import INK, LEFT, MUTED, PAPER, RIGHT

MOST_SOURCES = 16
MOST_SEAM_LINES = 80  # more would only grey the panel
_BACKING = {"facecolor": PAPER, "edgecolor": "none", "pad": 0.5}
_LETTERS_ACROSS = 200  # of the smallest type, across a panel


def over_time(axes: Axes, motion: Motion, seams: Sequence[int]) -> Floats:
    """Give `axes` the motion's time and its seams. Gives the time of each frame."""
    axes.set(xlim=(0, motion.seconds), xlabel="time (s)")
    axes.grid(False, axis="x")
    if 0 < len(seams) <= MOST_SEAM_LINES:
        times, across = np.divide(seams, motion.fps), axes.get_xaxis_transform()
        axes.vlines(times, 0, 1, transform=across, colors=SOURCE, lw=0.6, ls=":", zorder=0.8)
    return np.arange(len(motion)) / motion.fps


def sources(page: Page, result: Stitched) -> None:
    motion, lengths = result.motion, Counter[str]()
    for piece in result.played:
        lengths[piece.source] += piece.stop - piece.start
    kept = dict(lengths.most_common(MOST_SOURCES - (len(lengths) > MOST_SOURCES)))
    rows = [source for source in lengths if source in kept]
    names = clip_names(rows)
    others = clip_count(lengths.keys() - kept.keys())
    names += [counted(others, "other clip")] * bool(others)
    hint = (
        "Bars give the seconds of the source, and (m) marks a mirror image. "
        "A run of short ones may look restless."
    )
    axes = _panel(page, max(0.45, 0.2 * len(names)), "Which clip plays when", hint)
    over_time(axes, motion, result.seams)
    boxes = []
    for piece in result.played:
        row = rows.index(piece.source) if piece.source in kept else len(rows)
        a, b = piece.start / motion.fps, piece.stop / motion.fps
        boxes.append([(a, row - 0.42), (b, row - 0.42), (b, row + 0.42), (a, row + 0.42)])
        first, last = piece.source_seconds
        room = (b - a) / motion.seconds * _LETTERS_ACROSS
        texts = f"{first:.2f} to {last:.2f} s", f"{first:.1f}-{last:.1f}", f"{first:.1f}-"
        if text := next((text for text in texts if len(text) < room), ""):
            axes.text(
                (a + b) / 2, row, text, size=7, color=PAPER, ha="center", va="center_baseline"
            )
    axes.add_collection(PolyCollection(boxes, facecolors=RESULT, edgecolors=PAPER, linewidths=0.4))
    axes.set_yticks(range(len(names)), names, size=7, **verbatim())
    axes.set_ylim(len(names) - 0.4, -0.6)


def tempo(page: Page, result: Stitched, plan: Plan) -> None:
    fps = result.motion.fps
    rates = np.concatenate(
        [np.diff(each.timing(fps, plan.step_seconds)[0]) for each in plan.pieces]
    )
    if np.allclose(rates, 1):
        page.heading("Tempo", "Every piece plays at its captured speed.")
        return
    axes = _panel(page, 0.65, "Tempo", "Far from 1, the motion looks hurried or floats.")
    over_time(axes, result.motion, result.seams)
    _filled(axes, rates, 1, fps, alpha=0.55)
    axes.axhline(1, color=MUTED, lw=0.7)
    reach = max(0.25, 1.15 * float(np.abs(rates - 1).max()))
    axes.set(ylim=(max(0, 1 - reach), 1 + reach), ylabel="times the\ncaptured speed")


def jumps(page: Page, result: Stitched, plan: Plan) -> None:
    motion = result.motion
    known = [
        (seam / motion.fps, piece.distance_cm, piece.probability)
        for seam, piece in zip(result.seams, plan.pieces[1:], strict=True)
        if piece.distance_cm is not None
    ]
    if not known:
        return
    hint = "How unlike the two frames are, with the jump's probability where it fits."
    axes = _panel(page, 0.85, "Distance jumped at each seam", hint)
    over_time(axes, motion, ())
    times, distances, chances = np.array(known, float).T
    limit = 100 * PLAUSIBLE_SIGMAS * plan.database.graph.sigma
    colours = [MISS if distance > limit else RESULT for distance in distances]
    axes.vlines(times, 0, distances, colors=colours, lw=1)
    axes.scatter(times, distances, 14, colours, zorder=3)
    axes.axhline(limit, color=MISS, lw=0.7, ls="--", label="longest plausible jump")
    top, labelled = 1.35 * max(limit, distances.max()), list[float]()
    width = 7 * motion.seconds / _LETTERS_ACROSS
    for index in np.argsort(-distances):
        time, chance = times[index], 100 * chances[index]
        clear = all(abs(time - other) > width for other in labelled)
        clear &= bool(distances[np.abs(times - time) < width / 2].max() <= distances[index])
        if clear and np.isfinite(chance):
            text = "<0.01%" if chance < 0.01 else f"{chance:.{2 if chance < 10 else 3}g}%"
            axes.text(
                time,
                distances[index] + 0.1 * top,
                text,
                size=7,
                color=INK,
                ha="center",
                bbox=_BACKING,
            )
            labelled.append(time)
    axes.set(ylim=(0, top), ylabel="cm")
    legend(axes)


def pace(page: Page, motion: Motion, track: Floats) -> None:
    rates = ground.velocities(track, motion.fps)
    axes = _panel(page, 1.1, "Speed", "Of the body over the ground, without its sway.")
    speeds = rot.length(rates[:, :2])
    axes.plot(over_time(axes, motion, ()), speeds, color=RESULT)
    axes.set(ylim=(0, max(0.5, 1.1 * speeds.max())), ylabel="m/s")


def stick(page: Page, result: Stitched, asked: Stick) -> None:
    motion = result.motion
    wanted = asked.velocities_at(motion.fps, motion.skeleton.space)[: len(motion)]
    reached = ground.planar(signals.rate(result.track[:, :2], motion.fps))
    speed = _panel(page, 1.1, "Speed", "The stick, and the body over the ground.")
    course = _panel(page, 1.1, "Direction of travel", "0 is forward, and it grows to the left.")
    times = over_time(speed, motion, ()), over_time(course, motion, ())
    for velocities, style in (
        (wanted, {"color": INK, "lw": 1, "ls": "--", "label": "stick"}),
        (reached, {"color": RESULT, "label": "result"}),
    ):
        degrees = np.where(np.abs(velocities) > STANDING, np.angle(velocities, deg=True), np.nan)
        degrees[1:][np.abs(np.diff(degrees)) > 180] = np.nan  # no line across the wrap
        speed.plot(times[0][: len(velocities)], np.abs(velocities), **style)
        course.plot(times[1][: len(velocities)], degrees, **style)
    speed.set(ylim=(0, max(0.5, speed.get_ylim()[1])), ylabel="m/s")
    course.set(ylim=(-190, 190), yticks=range(-180, 181, 90), ylabel="degrees")
    legend(speed)


def smoothness(page: Page, motion: Motion, cut: Motion | None, seams: Sequence[int]) -> None:
    hint = "RMS over the joints. Footfalls make regular peaks, and a lone spike is a pop."
    axes = _panel(page, 1.25, "Acceleration", hint)
    times, values = over_time(axes, motion, seams), acceleration(motion)
    highest = values.max()
    if cut is not None:
        plain = acceleration(cut)
        highest = max(highest, plain.max())
        axes.plot(times, plain, color=CUT, lw=0.9, label="plain cut")
    axes.plot(times, values, color=RESULT, lw=1.1, label="result")
    if cut is not None:
        legend(axes)
    # One pop would flatten all the rest on an even scale.
    if highest > 10 * (usual := max(float(np.median(values)), 1.0)):
        plain_log(axes)
        axes.set(ylim=(min(usual / 4, 1), 1.4 * highest), ylabel="m/s² (log scale)")
    else:
        axes.set(ylim=(0, max(1, 1.08 * highest)), ylabel="m/s²")


def feet(page: Page, motion: Motion, contacts: Floats, seams: Sequence[int]) -> None:
    if not foot_joints(motion.skeleton):
        page.heading("Feet", "No legs were found in this skeleton, so it has no contacts or slide.")
        return
    hint = "A gait should keep its rhythm. A blip or a doubled step is a stumble."
    axes = _panel(page, 0.7, "Foot contacts", hint)
    over_time(axes, motion, seams)
    for row, weights in enumerate(contacts.T):
        spans = [(a / motion.fps, (b - a) / motion.fps) for a, b in signals.runs(weights > 0.5)]
        axes.broken_barh(spans, (row - 0.36, 0.72), color=(LEFT, RIGHT)[row // 2 % 2], lw=0)
    skeleton = motion.skeleton
    roles = {joint: role.replace("_", " ") for role, joint in skeleton.roles.items()}
    ends = [joint for support in supports(skeleton) for joint in support.ends]
    axes.set_yticks(
        range(len(ends)), [roles.get(j) or shortened(skeleton.names[j], 18) for j in ends]
    )
    axes.set_ylim(len(ends) - 0.4, -0.6)

    slide = 100 * foot_slide(motion)
    hint = (
        f"The resting foot's speed over the floor, {slide.mean():.1f} cm/s on average. "
        "Brief peaks are landings, and a broad one is a skate."
    )
    axes = _panel(page, 0.85, "Foot slide", hint)
    over_time(axes, motion, seams)
    _filled(axes, slide, 0, motion.fps)
    axes.set(ylim=(0, max(20, 1.08 * slide.max())), ylabel="cm/s")


def _filled(axes: Axes, values: Floats, base: float, fps: float, alpha: float = 1.0) -> None:
    """A step for each frame. `Axes.stairs` would take seconds over a long motion."""
    times, held = np.arange(len(values) + 1) / fps, np.append(values, values[-1])
    axes.fill_between(times, base, held, step="post", color=RESULT, alpha=alpha, lw=0)


def _panel(page: Page, height: float, title: str, hint: str) -> Axes:
    (axes,) = page.row(height, (title, hint), below=0.36)
    axes.xaxis.labelpad = 1
    return axes
