"""Measures directed queries, fitting, loops and layers on seeded random cases."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from benchmarks import directing, fitting, layering, loops
from benchmarks.alone import asked_seed, run_alone
from benchmarks.capture import Capture, real_capture
from benchmarks.figures import Figure


def figures(capture: Capture, seed: int) -> Iterator[Figure]:
    mocap = real_capture()
    for name, value, most in chain(
        directing.figures(capture.small, seed),
        directing.tempo_figures(capture.large, seed),
        fitting.figures(mocap, seed),
        loops.figures(mocap, seed),
        layering.figures(mocap, seed) if mocap and (mocap / "martial").is_dir() else (),
    ):
        yield Figure(name[0].lower() + name[1:], "", value, most, "its limit", 1, at_most=True)


if __name__ == "__main__":
    seed = asked_seed(__doc__)
    run_alone(lambda capture: figures(capture, seed), ())
