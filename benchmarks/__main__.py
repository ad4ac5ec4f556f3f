"""Runs the benchmarks and prints them as one table."""

from __future__ import annotations

import argparse
import json
import os
import platform
import re
import sys
import tempfile
import textwrap
import warnings
from dataclasses import asdict
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from benchmarks.capture import find_capture
from benchmarks.figures import table
from motiondb import MotiondbError

LIBRARIES = ("motiondb", "pybvh", "numpy", "numba", "scipy", "faiss-cpu")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description="Measure speed beside pybvh, real time, faiss and scipy.",
        epilog="MOTIONDB_MOCAP may name a folder of real capture, with many small files in "
        "locomotion/ and a few large ones in exercise/. Without it, clips are generated.",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("--rounds", type=int, default=9, help="runs to take the best of (9)")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if find_spec("pybvh") is None:
        sys.exit("pybvh is not installed. Run: pip install -e '.[bench]'")
    from benchmarks import beside_pybvh, beside_real_time, crowds, searching

    warnings.simplefilter("ignore")  # what the capture lacks has no bearing on speed
    with tempfile.TemporaryDirectory() as scratch:
        capture = find_capture(Path(scratch))
        figures = [
            *beside_pybvh.figures(capture, Path(scratch), options.rounds),
            *beside_real_time.figures(capture, options.rounds),
            *searching.figures(capture, options.rounds),
            *crowds.figures(capture, options.rounds),
        ]
        facts = {"data": str(capture), "processor": f"{_processor()}, {os.cpu_count()} cores"}
    versions = {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
    timing = f"Times are warm, for all the files together, and the best of {options.rounds} rounds."
    notes = [timing, *beside_pybvh.NOTES, *beside_real_time.NOTES, *searching.NOTES, *crowds.NOTES]
    if options.json:
        rows = [asdict(figure) | {"ratio": figure.ratio, "met": figure.met} for figure in figures]
        print(json.dumps(facts | {"versions": versions, "figures": rows, "notes": notes}, indent=2))
        return
    facts["versions"] = ", ".join(map(" ".join, versions.items()))
    print(*(f"{name.capitalize()}: {fact}" for name, fact in facts.items()), sep="\n")
    print(f"\n{table(figures)}\n")
    print(*(textwrap.fill(note, 100) for note in notes), sep="\n")


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.processor() or platform.machine()


if __name__ == "__main__":
    try:
        main()
    except MotiondbError as error:
        sys.exit(str(error))
