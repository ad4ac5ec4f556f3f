"""Running one group of benchmarks by itself."""

from __future__ import annotations

import argparse
import sys
import tempfile
import textwrap
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.capture import Capture, find_capture
from benchmarks.figures import Figure, table
from motiondb import MotiondbError


def run_alone(figures: Callable[[Capture], Iterable[Figure]], notes: Iterable[str]) -> None:
    warnings.simplefilter("ignore")  # what the capture lacks has no bearing on speed
    try:
        with tempfile.TemporaryDirectory() as scratch:
            capture = find_capture(Path(scratch))
            print(f"Data: {capture}\n\n{table(list(figures(capture)))}\n")
    except MotiondbError as error:
        sys.exit(str(error))
    print(*(textwrap.fill(note, 100) for note in notes), sep="\n")


def asked_seed(description: str | None) -> int:
    parser = argparse.ArgumentParser(
        description=description,
        epilog="MOTIONDB_MOCAP may name a folder of real capture. Without it, clips are generated.",
    )
    parser.add_argument("--seed", type=int, default=0, help="which cases to draw (0)")
    return int(parser.parse_args().seed)
