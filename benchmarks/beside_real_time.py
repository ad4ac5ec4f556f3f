"""Building and querying, each beside the length of the motion that it handles."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

import motiondb
from benchmarks.capture import Capture
from benchmarks.figures import Figure, best_ms
from motiondb_preprocessing import build

QUERY_TARGET = 30
SECONDS = 30.0
SPEED = 1.2  # m/s
STRIDE_SECONDS = 1.1

NOTES = (
    "The database is the small files, mirrored. A query's time includes stitching its plan. "
    "The build uses every core, and its real time is that of the files.",
)


def figures(capture: Capture, rounds: int) -> Iterator[Figure]:
    def figure(name: str, ms: float, seconds: float, target: float | None = None) -> Figure:
        return Figure(name, "ms", ms, 1000 * seconds, "real time", target)

    motions = [motiondb.load(path) for path in capture.small]
    building = partial(build, *capture.small, mirror=True)
    [ms] = best_ms(building, rounds=min(rounds, 2))
    yield figure("build", ms, sum(motion.seconds for motion in motions))

    db = building()

    def answer(constraint: motiondb.Constraint) -> motiondb.Motion:
        return motiondb.stitch(motiondb.query(db, constraint))

    for name, constraint in (("path", _winding_path()), ("curves", _walking_curves())):
        [ms] = best_ms(partial(answer, constraint), rounds=rounds)
        yield figure(f"{name} query, {SECONDS:g} s", ms, answer(constraint).seconds, QUERY_TARGET)


def _winding_path() -> motiondb.FollowPath:
    step = 0.1  # metres
    headings = np.sin(np.arange(0, SECONDS * SPEED, step) / 2)
    points = np.cumsum(step * np.column_stack([np.sin(headings), np.cos(headings)]), axis=0)
    return motiondb.FollowPath(np.vstack([[0, 0], points]), speed=SPEED)


def _walking_curves() -> motiondb.FollowCurves:
    """Knees that bend in turn, at a speed that rises and falls."""
    times = np.linspace(0, SECONDS, round(30 * SECONDS) + 1)
    swing = np.sin(2 * np.pi * times / STRIDE_SECONDS)
    curves = {
        "left_knee.angle": 15 + 50 * np.maximum(swing, 0) ** 2,
        "right_knee.angle": 15 + 50 * np.minimum(swing, 0) ** 2,
        "speed": SPEED + 0.3 * np.sin(times / 2),
    }
    return motiondb.FollowCurves(times, curves)
