"""A batch of many short joins, through the real command, on one core and on two."""

from __future__ import annotations

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import motiondb
from benchmarks.figures import Figure
from benchmarks.hours import Hours
from motiondb.threads import cores

JOINS, QUICK_JOINS = 10_000, 300
PIECE_SECONDS = 0.75  # 10,000 results of two such pieces are about 1.5 GB

NOTES = """\
batch: `motiondb batch` of joins between ranges of the small clips, each written as BVH into an
empty folder. It is timed once, from start to exit, with the process held to one core or to two."""


def write_jobs(files: Sequence[Path], count: int, path: Path) -> None:
    chosen = random.Random(0)
    motions = {file.absolute(): motiondb.load(file) for file in files}

    def piece() -> str:
        motion = motions[file := chosen.choice(list(motions))]
        length = min(round(PIECE_SECONDS * motion.fps), len(motion) - 1)
        start = chosen.randint(1, len(motion) - length)  # the first frame may be a calibration
        return f"{file}@{start}:{start + length}"

    tables = (
        f'[[job]]\ninputs = {json.dumps([piece(), piece()])}\noutput = "out/{number}.bvh"\n'
        for number in range(count)
    )
    path.write_text("".join(('[defaults]\ncommand = "stitch"\n', *tables)))


def _seconds(hours: Hours, count: int, workers: int) -> float:
    def hold() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:workers])

    with tempfile.TemporaryDirectory(dir=hours.folder) as folder:
        write_jobs(hours.capture.small, count, jobs := Path(folder, "jobs.toml"))
        line = [sys.executable, "-m", "motiondb_cli", "batch", str(jobs), f"--jobs={workers}"]
        began = time.perf_counter()
        held = hold if hasattr(os, "sched_setaffinity") else None
        subprocess.run(line, check=True, capture_output=True, preexec_fn=held)
        return time.perf_counter() - began


def figures(hours: Hours, rounds: int) -> Iterator[Figure]:
    count = QUICK_JOINS if hours.quick else JOINS
    _seconds(hours, 50, 1)  # compiles the kernels
    one, two = (_seconds(hours, count, workers) for workers in (1, 2))
    # Starting the workers is much of a short batch.
    target = 1.7 if cores() > 1 and not hours.quick else None
    remark = f"{count / two:.0f} joins/s"
    yield Figure(f"batch of {count:,} joins, two cores", "s", two, one, "one core", target, remark)
