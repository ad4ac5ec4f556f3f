"""Building, beside the length of the motion that it handles."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import motiondb
from benchmarks.capture import Capture
from benchmarks.figures import Figure, best_ms
from motiondb_preprocessing import build

NOTES = ("The build of the small files uses every core, and its real time is that of the files.",)


def figures(capture: Capture, rounds: int) -> Iterator[Figure]:
    motions = [motiondb.load(path) for path in capture.small]
    building = partial(build, *capture.small, mirror=True)
    [ms] = best_ms(building, rounds=min(rounds, 2))
    yield Figure("build", "ms", ms, 1000 * sum(motion.seconds for motion in motions), "real time")
