"""Building, updating and opening databases of hours."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest import mock

import psutil  # type: ignore[import-untyped]
import pybvh  # type: ignore[import-untyped]

import motiondb
from benchmarks.figures import Figure, best_ms
from benchmarks.hours import Hours
from benchmarks.library import write_variant
from benchmarks.recall import recall
from benchmarks.timed_build import Timed, timed_build
from motiondb.motion import rotations as rot
from motiondb_preprocessing import build, packing

READ_TARGET, GROWTH_TARGET, UPDATE_TARGET, OPEN_TARGET, RECALL_TARGET = 4, 13, 0.2, 3, 0.95
UNPACKED_MM, UNPACKED_FILES = 0.1, 30
SAMPLES = {1: 1500, 10: 300}  # frames, for the hours; 300 leave about 0.6% of doubt in a recall

NOTES = (
    "Hours of capture are the originals at other tempos and body sizes, with noise, at 120 "
    "frames/s. A build is the whole command with --mirror, on every core, with warm kernels. Its "
    "memory is the resident memory of all its processes. The largest is built once.",
    "Exact neighbours are found for random frames by comparing them with every frame.",
)


def figures(hours: Hours, rounds: int) -> Iterator[Figure]:
    one, ten = hours.name(1), hours.name(10)
    small, large = built(hours, 1), built(hours, 10)
    most = partial(Figure, at_most=True)
    reading = read_seconds(hours, 1)
    yield most(
        f"build, {one}", "s", small.seconds, reading, "pybvh's read", READ_TARGET, _told(small)
    )
    yield most(f"build, {ten}", "s", large.seconds, small.seconds, one, GROWTH_TARGET, _told(large))
    allowed = 2 * hours.database_path(10).stat().st_size / 1e6 + 1000
    yield most("its peak memory", "MB", large.peak_bytes / 1e6, allowed, "2 databases + 1 GB", 1)
    update, share = _updated(hours, min(rounds, 3))
    yield most(
        f"update, {one} and a clip",
        "s",
        update.seconds,
        small.seconds,
        "build",
        UPDATE_TARGET,
        _told(update),
    )

    shares = {hours.name(size): recall(hours.database(size), SAMPLES[size]) for size in (1, 10)}
    for name, own in (shares | {"after the update": share}).items():
        figure = Figure(f"neighbours, {name}", "%", 100 * own, 100, "exact", RECALL_TARGET)
        yield replace(figure, at_least=True)
    for size in (1, 10):
        sources = sum(file.stat().st_size for file in hours.library(size).iterdir()) / 1e6
        stored = hours.database_path(size).stat().st_size / 1e6
        yield most(f"database, {hours.name(size)}", "MB", stored, sources, "its BVH files", 1)
    error = _unpacked_mm(sorted(hours.library(1).iterdir())[:UNPACKED_FILES])
    yield most("worst joint after packing", "mm", error, UNPACKED_MM, "allowed", 1)

    short = motiondb.save_database(
        build(*hours.capture.small, mirror=True), hours.folder / "small.h5"
    )
    opening = (
        partial(motiondb.open_database, path) for path in (hours.database_path(10), short.path)
    )
    own, peer = best_ms(*opening, rounds=5 * rounds)
    yield most(
        f"open, {ten}", "ms", own, peer, f"{len(short) / short.fps / 120:.1f} min", OPEN_TARGET
    )
    before = _private_mb()
    targets = motiondb.open_database(hours.database_path(10)).graph.targets
    yield most(
        "unshared memory, with its jumps in use",
        "MB",
        max(_private_mb() - before, 0),
        targets.nbytes / 1e6,
        "their size",
    )


@cache
def built(hours: Hours, size: float) -> Timed:
    """The best of two if it is an hour or less, since the first may compile."""
    paths = hours.library(size), hours.database_path(size)
    return min((timed_build(*paths) for _ in range(1 + (size <= 1))), key=lambda one: one.seconds)


@cache
def read_seconds(hours: Hours, size: float) -> float:
    files, times = sorted(hours.library(size).iterdir()), []
    for _ in range(1 + (size <= 1)):
        began = time.perf_counter()
        for file in files:
            pybvh.read_bvh_file(file)
        times.append(time.perf_counter() - began)
    return min(times)


def _told(timed: Timed) -> str:
    return ", ".join(f"{stage.lower()} {seconds:.1f}" for stage, seconds in timed.stages.items())


def _updated(hours: Hours, rounds: int) -> tuple[Timed, float]:
    """With a take of the usual length among the others. Also gives the result's recall."""
    files = sorted(hours.library(1).iterdir())
    original = sorted(hours.capture.originals, key=lambda path: path.stat().st_size)
    added, output = files[len(files) // 2].with_suffix(".added.bvh"), hours.folder / "updated.h5"
    runs = []
    try:
        write_variant(original[len(original) // 2], 10**6, added)
        for _ in range(rounds):
            with shutil.copy(hours.database_path(1), output).open("r+b") as copy:
                os.fsync(copy.fileno())  # or the update would wait for this to be written
            runs.append(timed_build(hours.library(1), output, "--update"))
    finally:
        added.unlink(missing_ok=True)
    share = recall(motiondb.open_database(output), SAMPLES[1])
    return min(runs, key=lambda one: one.seconds), share


def _unpacked_mm(files: Sequence[Path]) -> float:
    takes, prepare = [], packing.prepare

    def watched(source: Any, labels: Any, target: Any) -> Any:
        sides = prepare(source, labels, target)
        takes.extend(packing.take_of(side, target) for side in sides)
        return sides

    with mock.patch.object(packing, "prepare", watched):
        db = build(*files, mirror=True, jobs=1)
    return 1000 * max(
        rot.length(
            db.take(clip.start, clip.stop).poses.world_positions - take.poses.world_positions
        ).max()
        for clip, take in zip(db.clips, takes, strict=True)
    )


def _private_mb() -> float:
    memory = psutil.Process().memory_info()
    return (memory.rss - getattr(memory, "shared", 0)) / 1e6
