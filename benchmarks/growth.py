"""A plot of how time and memory grow with the hours of capture."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from matplotlib.figure import Figure as Plot

import motiondb
from benchmarks.building import built, read_seconds
from benchmarks.figures import best_ms
from benchmarks.hours import Hours
from benchmarks.querying import answer, usual_requests

SIZES = (0.1, 0.3, 1, 10)


def draw(hours: Hours, path: Path, rounds: int) -> None:
    builds = [built(hours, size) for size in SIZES]
    paths = [hours.database_path(size) for size in SIZES]
    opened = list(map(motiondb.open_database, paths))

    uses = {
        f"30 s {name} query, stitched": [partial(answer, db, request) for db in opened]
        for name, request in usual_requests().items()
    } | {"open_database": [partial(motiondb.open_database, path) for path in paths]}
    sources = [sum(f.stat().st_size for f in hours.library(size).iterdir()) for size in SIZES]
    panels = {
        "Building, seconds": {
            "build --mirror": [one.seconds for one in builds],
            "pybvh, only reading": [read_seconds(hours, size) for size in SIZES if size <= 1],
        },
        "Size, GB": {
            "peak memory of the build": [one.peak_bytes / 1e9 for one in builds],
            "BVH files": [size / 1e9 for size in sources],
            "database": [path.stat().st_size / 1e9 for path in paths],
        },
        "Using it, seconds": {
            name: [ms / 1000 for ms in best_ms(*works, rounds=rounds)]
            for name, works in uses.items()
        },
    }
    plot = Plot((11, 3.6), 90, layout="constrained")
    for axes, (title, lines) in zip(plot.subplots(1, 3), panels.items(), strict=True):
        for (label, values), marker in zip(lines.items(), "os^", strict=False):
            axes.loglog(SIZES[: len(values)], values, marker=marker, markersize=4, label=label)
        axes.set_xticks(SIZES, map(hours.name, SIZES))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.set(title=title, xlabel="Capture")
        axes.minorticks_off()
        axes.grid(alpha=0.3)
        axes.legend(frameon=False, fontsize=9)
    plot.savefig(path)
