"""Stitching beside real time, and how its time and memory grow with the length of a request."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

import motiondb
from benchmarks.figures import Figure, best_ms, peak_mb
from benchmarks.hours import Hours
from motiondb import Excerpt, Motion
from motiondb.control.matching import match_explained
from motiondb_preprocessing import build

REAL_TIME_TARGET, GROWTH_TARGET, MEMORY_TARGET = 300, 12, 2.5
SECONDS, SPEED = 30.0, 1.2
CLIPS = 10
JOINS, JOINED_SECONDS = 20, 1.0  # each of two pieces this long
STICK_SECONDS, STICK_SPEEDS = 3.0, (0.0, 1.0, 1.3, 2.8)

NOTES = (
    "Stitching is on one core, with foot planting. Clips are loaded, and analysed anew in each "
    "round unless a row says that they were joined before, as they are in a batch. Plans are from "
    "the small files, mirrored. Memory is the peak of Python and numpy, with the result.",
)


def figures(hours: Hours, rounds: int) -> Iterator[Figure]:
    db = build(*hours.capture.small, mirror=True)
    clips = [motiondb.load(path) for path in hours.capture.small]
    yield from _beside_real_time(clips, _plan(db, SECONDS), rounds)
    yield from _growth(db, SECONDS / (3 if hours.quick else 1), min(rounds, 3))


def _beside_real_time(
    clips: Sequence[Motion], plan: motiondb.Plan, rounds: int
) -> Iterator[Figure]:
    last = clips[-CLIPS:]
    pairs = np.random.default_rng(0).integers(len(clips), size=(JOINS, 2))

    def joins(given: Callable[[Motion], Motion]) -> list[Motion]:
        return [motiondb.stitch(*(_middle(given(clips[i])) for i in pair)) for pair in pairs]

    works: dict[str, Callable[[], list[Motion]]] = {
        f"stitch, a path's plan of {SECONDS:g} s": lambda: [motiondb.stitch(plan)],
        f"stitch, {len(last)} clips": lambda: [motiondb.stitch(*map(_anew, last))],
        f"stitch, {len(last)} clips joined before": lambda: [motiondb.stitch(*last)],
        f"{JOINS} joins of two ranges": partial(joins, _anew),
        f"{JOINS} joins of two ranges, of clips joined before": partial(joins, lambda clip: clip),
    }
    times = best_ms(*works.values(), rounds=rounds)
    for (name, work), ms in zip(works.items(), times, strict=True):
        real = 1000 * sum(result.seconds for result in work())
        yield Figure(name, "ms", ms, real, "real time", REAL_TIME_TARGET)


def _growth(db: motiondb.Database, seconds: float, rounds: int) -> Iterator[Figure]:
    def matched(stick: motiondb.Stick) -> Motion:
        return match_explained(db, stick).motion

    lengths = seconds, 10 * seconds
    for name, (short, long) in {
        "stitch": [partial(motiondb.stitch, _plan(db, length)) for length in lengths],
        "match": [partial(matched, _stick(length)) for length in lengths],
    }.items():
        name, (short_ms, long_ms) = (
            f"{name} of {lengths[1]:g} s",
            best_ms(short, long, rounds=rounds),
        )
        yield Figure(name, "ms", long_ms, short_ms, f"{seconds:g} s", GROWTH_TARGET, at_most=True)
        result = long()
        size = (result.rotations.nbytes + result.translations.nbytes) / 1e6
        yield Figure(
            f"{name}, memory", "MB", peak_mb(long), size, "its result", MEMORY_TARGET, at_most=True
        )


def _anew(clip: Motion) -> Motion:
    """The same, as if it had just been loaded."""
    return replace(clip).with_labels(clip.labels)


def _middle(clip: Motion) -> Excerpt:
    frames = min(round(JOINED_SECONDS * clip.fps), len(clip))
    return Excerpt(clip, start := (len(clip) - frames) // 2, start + frames)


def _plan(db: motiondb.Database, seconds: float) -> motiondb.Plan:
    step = 0.1  # metres
    headings = np.sin(np.arange(0, seconds * SPEED, step) / 2)
    points = np.cumsum(step * np.column_stack([np.sin(headings), np.cos(headings)]), axis=0)
    return motiondb.query(db, motiondb.FollowPath(np.vstack([[0, 0], points]), speed=SPEED))


def _stick(seconds: float) -> motiondb.Stick:
    times = np.linspace(0, seconds, round(seconds / STICK_SECONDS) + 1)
    headings = np.cumsum(np.random.default_rng(0).standard_normal(len(times)))
    speeds = np.resize(STICK_SPEEDS, len(times))
    velocities = speeds[:, None] * np.column_stack([np.sin(headings), np.cos(headings)])
    return motiondb.Stick(times.tolist(), velocities.tolist())
