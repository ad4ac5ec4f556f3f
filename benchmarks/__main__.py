"""Runs the benchmarks and prints them as one table."""

from __future__ import annotations

import argparse
import compileall
import json
import platform
import re
import sys
import tempfile
import textwrap
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import partial
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from benchmarks.capture import find_capture
from benchmarks.figures import Figure, table
from benchmarks.hours import Hours
from motiondb import MotiondbError
from motiondb.threads import cores

LIBRARIES = ("motiondb", "pybvh", "numpy", "numba", "scipy", "faiss-cpu")
PACKAGES = ("motiondb", "motiondb_preprocessing", "motiondb_datasets", "motiondb_cli")
QUICK_GROUPS = ("files", "build", "query", "stitch", "batch", "start", "search", "blend")
GROUPS = (*QUICK_GROUPS, "crowd", "render", "play", "studio", "video", "quality")
QUICK_NOTE = (
    "This is a quick run, with a twentieth of the capture, shorter requests and fewer rounds. "
    "Starting a process counts for more in it, so only a full run tells whether a target is met."
)

Group = tuple[Callable[[], Iterable[Figure]], Sequence[str]]


def main() -> None:
    options = _options()
    if lacking := [name for name in ("pybvh", "psutil") if find_spec(name) is None]:
        sys.exit(f"{lacking[0]} is not installed. Run: pip install -e '.[bench]'")
    warnings.simplefilter("ignore")  # what the capture lacks has no bearing on speed
    _compile_packages()
    rounds = options.rounds or (2 if options.quick else 5)
    figures, notes = [], [f"Times are warm, and the best of up to {rounds} rounds."]
    notes += [QUICK_NOTE] * options.quick
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        hours = Hours(find_capture(Path(scratch)), folder, options.quick)
        groups = _groups(hours, Path(scratch), rounds)
        for name in options.only or (QUICK_GROUPS if options.quick else GROUPS):
            print(f"Measuring: {name}", file=sys.stderr)
            figures += groups[name][0]()
            notes += groups[name][1]
        if options.plot:
            from benchmarks import growth

            growth.draw(hours, options.plot, min(rounds, 2))
        facts = {"data": str(hours.capture), "processor": f"{_processor()}, {cores()} cores"}
    versions = {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
    if options.json:
        rows = [asdict(figure) | {"ratio": figure.ratio, "met": figure.met} for figure in figures]
        whole = facts | {"versions": versions, "figures": rows, "notes": notes}
        print(json.dumps(whole, indent=2, default=lambda number: number.item()))
        return
    facts["versions"] = ", ".join(map(" ".join, versions.items()))
    print(*(f"{name.capitalize()}: {fact}" for name, fact in facts.items()), sep="\n")
    print(f"\n{table(figures)}\n")
    print(*(textwrap.fill(note, 100) for note in notes), sep="\n")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description="Measure every figure beside its peer and its target. A full run takes about "
        "20 minutes on two cores, and 10 GB of disk.",
        epilog="MOTIONDB_MOCAP may name a folder of real capture, with many small files in "
        "locomotion/ and a few large ones in exercise/. Without it, clips are generated.",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("--quick", action="store_true", help="small inputs, in a few minutes")
    parser.add_argument("--rounds", type=int, help="runs to take the best of (5)")
    parser.add_argument("--only", nargs="+", choices=GROUPS, help="the groups to measure")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the large inputs here")
    parser.add_argument("--plot", type=Path, metavar="FILE.png", help="also plot the growth")
    options = parser.parse_args()
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def _groups(hours: Hours, scratch: Path, rounds: int) -> dict[str, Group]:
    from benchmarks import (
        batching,
        beside_pybvh,
        blending,
        building,
        crowds,
        keypoints,
        performing,
        quality,
        querying,
        rendering,
        searching,
        starting,
        stitching,
        studio,
    )

    capture, rows = hours.capture, searching.TARGET_ROWS // (10 if hours.quick else 1)
    return {
        "files": (partial(beside_pybvh.figures, capture, scratch, rounds), beside_pybvh.NOTES),
        "build": (partial(building.figures, hours, rounds), building.NOTES),
        "query": (partial(querying.figures, hours, rounds), querying.NOTES),
        "stitch": (partial(stitching.figures, hours, rounds), stitching.NOTES),
        "batch": (partial(batching.figures, hours, rounds), [batching.NOTES]),
        "start": (partial(starting.figures, hours, rounds), [starting.NOTES]),
        "search": (partial(searching.figures, capture, rounds, [rows]), searching.NOTES),
        "blend": (partial(blending.figures, capture, rounds), blending.NOTES),
        "crowd": (partial(crowds.figures, capture, rounds), crowds.NOTES),
        "render": (partial(rendering.figures, capture, rounds), rendering.NOTES),
        "play": (partial(performing.figures, capture, rounds), performing.NOTES),
        "studio": (partial(studio.figures, capture, rounds), studio.NOTES),
        "video": (partial(keypoints.figures, 0), keypoints.NOTES),
        "quality": (partial(quality.figures, capture, 0), ()),
    }


def _compile_packages() -> None:
    """As pip does. With PYTHONDONTWRITEBYTECODE every timed process would compile its imports."""
    for name in PACKAGES:
        compileall.compile_dir(import_module(name).__path__[0], quiet=1)


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.processor() or platform.machine()


if __name__ == "__main__":
    try:
        main()
    except MotiondbError as error:
        sys.exit(str(error))
