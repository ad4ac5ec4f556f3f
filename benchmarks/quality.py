"""Measures directed queries, fitting, loops and layers on seeded random cases."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from benchmarks import directing, fitting, layering, loops
from benchmarks.alone import run_alone
from benchmarks.capture import Capture
from benchmarks.figures import Figure


def figures(capture: Capture, seed: int) -> Iterator[Figure]:
    mocap = Path(folder) if (folder := os.environ.get("MOTIONDB_MOCAP")) else None
    for name, value, most in chain(
        directing.figures(capture.small, seed),
        directing.tempo_figures(capture.large, seed),
        fitting.figures(mocap, seed),
        loops.figures(mocap, seed),
        layering.figures(mocap, seed) if mocap and (mocap / "martial").is_dir() else (),
    ):
        yield Figure(name[0].lower() + name[1:], "", value, most, "its limit", 1, at_most=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.quality",
        description=__doc__,
        epilog="MOTIONDB_MOCAP may name a folder of real capture. Without it, clips are generated.",
    )
    parser.add_argument("--seed", type=int, default=0, help="which cases to draw (0)")
    seed = parser.parse_args().seed
    run_alone(lambda capture: figures(capture, seed), ())


if __name__ == "__main__":
    main()
