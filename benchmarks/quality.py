"""Measures directed queries, fitting and loops on seeded random cases, and prints one table."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import warnings
from pathlib import Path

from benchmarks import directing, fitting, loops
from benchmarks.capture import find_capture
from motiondb import MotiondbError


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.quality",
        description=__doc__,
        epilog="MOTIONDB_MOCAP may name a folder of real capture. Without it, clips are generated.",
    )
    parser.add_argument("--seed", type=int, default=0, help="which cases to draw (0)")
    seed = parser.parse_args().seed
    mocap = Path(folder) if (folder := os.environ.get("MOTIONDB_MOCAP")) else None
    warnings.simplefilter("ignore")  # a result that is warned of is measured like any other
    with tempfile.TemporaryDirectory() as scratch:
        capture = find_capture(Path(scratch))
        print(f"Data: {capture.origin}; seed {seed}\n\n{'':76}{'measured':>10}{'at most':>9}")
        for figures in (
            lambda: directing.figures(capture.small, seed),
            lambda: directing.tempo_figures(capture.large, seed),
            lambda: fitting.figures(mocap, seed),
            lambda: loops.figures(mocap, seed),
        ):
            for name, value, most in figures():
                verdict = "met" if value <= most else "MISSED"
                print(
                    f"{name[0].upper() + name[1:]:76}{value:10.3f}{most:9g}  {verdict}", flush=True
                )


if __name__ == "__main__":
    try:
        main()
    except MotiondbError as error:
        sys.exit(str(error))
