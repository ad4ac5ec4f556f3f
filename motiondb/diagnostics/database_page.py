"""The page for a database: what leads where, what is cut off, and what paces it covers."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LogNorm, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from motiondb.database import features
from motiondb.database.database import Database
from motiondb.database.graph import PLAUSIBLE_SIGMAS
from motiondb.diagnostics.connectivity import plausible_jumps
from motiondb.diagnostics.page import MISS, RESULT, SOURCE, Page, legend, say, verbatim
from motiondb.diagnostics.wording import clip_names, clips_held, shortened
from motiondb.errors import counted
from motiondb.kernels import Floats, Ints
from motiondb.render.palette import INK, PAPER

# What a frame is to the graph, in the order of `frame_kinds`.
KINDS = {
    "largest component": "#5cb8ad",
    "2nd component": "#4a6fd0",
    "3rd component": "#e8a820",
    "smaller components": "#a56cc1",
    "one way, on no cycle": "#c3cad3",
    "dead end": MISS,
    "glitch": "#11151a",
}
_ONE_WAY, _DEAD_END, _GLITCH = 4, 5, 6
_COLOURS = to_rgba_array(list(KINDS.values()))
# More of any of these only costs time, as the page cannot show them apart.
MOST_CELLS, MOST_STEPS, MOST_JUMPS = 400, 12_000, 400
MOST_NAMES, MOST_STRIP_NAMES, MOST_NUMBERED = 26, 45, 10


def database_page(db: Database) -> Figure:
    kinds, names = frame_kinds(db), clip_names([clip.label for clip in db.clips])
    page = Page(
        f"Database {shortened(db.path.name, 60)}" if db.path else "Database",
        f"{clips_held(db)}{', marked m' * any(clip.mirrored for clip in db.clips)}"
        f"  ·  {len(db) / db.fps:,.1f} s at {db.fps:g} frames/s"
        f"  ·  {counted(int(plausible_jumps(db).sum()), 'plausible jump')}"
        f"  ·  {np.mean(kinds == 0):.1%} of frames in the largest component"
        f"  ·  {_percent(float(np.mean(kinds == _DEAD_END)))} dead ends",
    )
    matrix, layout = page.row(
        4.7,
        (
            "Clip-to-clip transitions",
            "From row to column. A blank row has no way out, a blank column no way in.",
        ),
        (
            "The graph, by pose and velocity",
            "Loops are cycles such as a gait. Islands are hard to reach.",
        ),
        shares=(5.5, 4.9),
        below=0.45 + 0.045 * max(map(len, names)),
    )
    _matrix(page, matrix, db, names)
    _layout(layout, db, kinds)
    _strips(page, db, kinds, names)
    coverage, speeds, distances = page.row(
        2.6,
        ("Speed and turning", "Requests in the blank areas must be met by bending or retiming."),
        ("Speeds", "Gaps are paces that were never captured."),
        ("Best way out of each frame", "Shorter jumps make cleaner seams."),
        shares=(1.6, 1, 1),
        gap=0.8,
    )
    _coverage(page, coverage, speeds, db)
    _distances(distances, db)
    return page.finished()


def frame_kinds(db: Database) -> Ints:
    """(frames,) into KINDS."""
    graph = db.graph
    tests = [~db.sound, graph.dead_ends, graph.components < 0]
    return np.select(tests, [_GLITCH, _DEAD_END, _ONE_WAY], np.minimum(graph.components, 3))


def _matrix(page: Page, axes: Axes, db: Database, names: list[str]) -> None:
    # With mirror images in a block of their own, the matrix is not a chequerboard.
    order = np.argsort([clip.mirrored for clip in db.clips], kind="stable")
    graph, jumps, count = db.graph, plausible_jumps(db), len(order)
    side = min(count, MOST_CELLS)
    cells = (np.argsort(order) * side // count)[db.clip_numbers]
    pairs = cells[graph.sources[jumps]] * side + cells[graph.targets[jumps]]
    sums = np.bincount(pairs, graph.probabilities[jumps], side * side).reshape(side, side)
    chances = 100 * sums / np.bincount(cells)[:, None]
    image = axes.imshow(
        np.ma.masked_equal(chances, 0),
        cmap="YlGnBu",
        norm=LogNorm(0.003, 30),
        extent=(-0.5, count - 0.5, count - 0.5, -0.5),
        aspect="auto",
        interpolation="nearest",
    )
    page.colour_bar(axes, image, "chance of this jump after a segment (%)", format="{x:g}")
    ticks = range(0, count, -(-count // MOST_NAMES))
    names = [names[order[tick]] for tick in ticks]
    axes.set_yticks(ticks, names, size=7, **verbatim())
    axes.set_xticks(
        ticks, names, size=7, rotation=55, ha="right", rotation_mode="anchor", **verbatim()
    )
    axes.grid(False)
    axes.spines[:].set_visible(True)
    if count <= MOST_NUMBERED:
        for row, column in np.argwhere(chances):
            chance = chances[row, column]
            text = f"{chance:.{1 if chance < 1 else 0}f}%" if chance >= 0.1 else "<0.1%"
            ink = PAPER if chance > 0.7 else INK
            axes.text(column, row, text, size=8, color=ink, ha="center", va="center")
    if not jumps.any():
        say(axes, "No two frames are alike enough to jump between.")


def _principal_places(db: Database, frames: Ints) -> Floats:
    """(frames, 2) in centimetres, along the two axes on which their states vary most."""
    states = features.states(db.skeleton, db.positions[frames], db.velocities[frames])
    sound = states[db.sound[frames]] if db.sound[frames].any() else states
    centred = sound - sound.mean(axis=0)
    directions = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    return 100 * (states - sound.mean(axis=0)) @ directions


def _layout(axes: Axes, db: Database, kinds: Ints) -> None:
    graph, random = db.graph, np.random.default_rng(0)
    step = min(-(-len(db) // MOST_STEPS), max(1, round(db.fps / 20)))
    starts = np.arange(0, len(db), step)
    # A large library is thinned by whole seconds, so that what is left still reads as curves.
    seconds = (starts / db.fps).astype(int)
    starts = starts[random.random(seconds[-1] + 1)[seconds] < MOST_STEPS / len(starts)]
    starts = starts[
        np.argsort(np.where(kinds[starts] == _ONE_WAY, -1, kinds[starts]), kind="stable")
    ]
    jumps = np.flatnonzero(plausible_jumps(db))
    jumps = random.choice(jumps, min(len(jumps), MOST_JUMPS), replace=False)
    pairs = np.vstack(
        [
            np.column_stack([starts, np.minimum(starts + step, graph.limits[starts])]),
            np.column_stack([graph.sources[jumps], graph.targets[jumps]]),
        ]
    )
    played, jumped = np.split(_principal_places(db, pairs.ravel()).reshape(-1, 2, 2), [len(starts)])
    colours = _COLOURS[kinds[starts]].tolist()
    axes.add_collection(LineCollection(list(played), colors=colours, lw=0.5, rasterized=True))
    axes.add_collection(LineCollection(list(jumped), colors=INK, lw=0.6, alpha=0.7))
    dead = played[kinds[starts] == _DEAD_END, 0]
    axes.plot(dead[:, 0], dead[:, 1], ".", color=MISS, ms=3, rasterized=True)
    axes.margins(0.04, 0.1)
    axes.autoscale_view()
    axes.set(xlabel="first principal axis (cm)", ylabel="second principal axis (cm)")
    keys = {"capture, coloured as below": _COLOURS[0], f"{len(jumps)} of the jumps": INK}
    legend(axes, [Line2D([], [], color=ink, label=name) for name, ink in keys.items()], inside=True)


def _strips(page: Page, db: Database, kinds: Ints, names: list[str]) -> None:
    page.heading(
        "Strongly connected components, clip by clip",
        "Frames of one component can all reach each other. From a dead end, only a rough jump "
        "leads on. A clip's first moments are always one way.",
        room=0.22,
    )
    columns = int(np.clip(-(-len(db.clips) // 12), 1, 4))
    rows = -(-len(db.clips) // columns)
    panels = page.row(
        max(0.5, min(rows, MOST_STRIP_NAMES) * (0.125 if rows > 12 else 0.2)),
        *[("", "")] * columns,
        gap=0.35 + 0.055 * max(map(len, names)),
    )
    longest = max(clip.first_second + (clip.stop - clip.start) / db.fps for clip in db.clips)
    for column, axes in enumerate(panels):
        boxes, colours = [], []
        clips = db.clips[column * rows : (column + 1) * rows]
        for row, clip in enumerate(clips):
            own = kinds[clip.start : clip.stop]
            starts = np.flatnonzero(np.diff(own, prepend=-1))
            times = clip.first_second + np.append(starts, len(own)) / db.fps
            for a, b, kind in zip(times, times[1:], own[starts], strict=False):
                boxes.append([(a, row - 0.38), (b, row - 0.38), (b, row + 0.38), (a, row + 0.38)])
                colours.append(_COLOURS[kind])
        axes.add_collection(PolyCollection(boxes, facecolors=colours, linewidths=0))
        ticks = range(0, len(clips), -(-rows // MOST_STRIP_NAMES))
        axes.set_yticks(
            ticks, [names[column * rows + tick] for tick in ticks], size=7, **verbatim()
        )
        axes.set(xlim=(0, longest), ylim=(rows - 0.4, -0.6), xlabel="time in the source (s)")
        axes.grid(False, axis="y")
    shares = np.bincount(kinds, minlength=len(KINDS)) / len(db)
    keys = zip(KINDS.items(), shares, strict=True)
    legend(
        panels[-1],
        [
            Patch(color=ink, label=f"{name} {_percent(share)}")
            for (name, ink), share in keys
            if share
        ],
    )


def _coverage(page: Page, both: Axes, alone: Axes, db: Database) -> None:
    frames = db.sound if db.sound.any() else ~db.sound
    speeds, turns = db.speeds[frames], np.degrees(db.pace[frames, 2])
    fastest = max(1.05 * float(np.percentile(speeds, 99.9)), 0.5)
    sharpest = max(1.05 * float(np.percentile(np.abs(turns), 99.8)), 30)
    bins = np.linspace(0, fastest, 41), np.linspace(-sharpest, sharpest, 32)
    seconds = np.histogram2d(speeds, turns, bins)[0].T / db.fps
    norm = LogNorm(0.5 / db.fps, max(seconds.max(), 1))
    cells = both.pcolormesh(*bins, np.ma.masked_equal(seconds, 0), cmap="YlGnBu", norm=norm)
    page.colour_bar(both, cells, "capture (s)", format="{x:g}")
    both.set(xlabel="speed (m/s)", ylabel="turn rate (degrees/s, positive to the left)")
    alone.stairs(np.histogram(speeds, bins[0])[0] / db.fps, bins[0], fill=True, color=SOURCE)
    alone.set(xlabel="speed (m/s)", ylabel="capture (s)", xlim=(0, fastest))
    if db.usual_speed:
        alone.axvline(
            db.usual_speed, ymax=0.88, color=RESULT, label=f"usual pace, {db.usual_speed:.2f} m/s"
        )
        alone.margins(y=0.2)
        legend(alone, inside=True)


def _distances(axes: Axes, db: Database) -> None:
    graph, limit = db.graph, 100 * PLAUSIBLE_SIGMAS * db.graph.sigma
    lengths = np.where(graph.sources == graph.targets, np.inf, 100 * graph.distances)
    best = np.minimum(np.minimum.reduceat(lengths, graph.starts[:-1]), 1.5 * limit)
    counts, edges = np.histogram(best, 36, (0, 1.501 * limit))
    axes.stairs(counts / db.fps, edges, fill=True, color=SOURCE)
    axes.axvline(limit, ymax=0.88, color=MISS, label=f"plausible up to {limit:.0f} cm")
    axes.set(xlabel="shortest jump (cm; the last bar is all longer)", ylabel="capture (s)")
    axes.margins(0.01, 0.2)
    legend(axes, inside=True)


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"
