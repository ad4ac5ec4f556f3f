"""Reading, writing and forward kinematics, each beside pybvh on the same files."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pybvh  # type: ignore[import-untyped]

import motiondb
from benchmarks.capture import Capture
from benchmarks.figures import Figure, Work, best_ms, peak_mb
from motiondb.motion.motion import in_source_axes

READ_TARGET, WRITE_TARGET, KINEMATICS_TARGET = 10, 8, 10
SAME_METRES = 1e-5  # allows for six written decimals

NOTES = (
    "motiondb remembers a parsed hierarchy for files that share it. Every cache is cleared "
    "before each pass over the files, and for 'no shared hierarchy' before each file.",
    "A motiondb read also detects roles, units and the up axis, and makes quaternions. A write "
    "also makes Euler angles, and both write new files. pybvh's kinematics "
    "also places the end sites.",
    f"Both libraries gave the same joint positions to {SAME_METRES * 1000:g} mm, "
    "for the files read and for the files written.",
)


def figures(capture: Capture, scratch: Path, rounds: int) -> Iterator[Figure]:
    written = scratch / "written"
    remove_written = partial(shutil.rmtree, written, ignore_errors=True)

    def timed(name: str, ours: Work, theirs: Work, target: float | None) -> Figure:
        own, peer = best_ms(ours, theirs, rounds=rounds, between=remove_written)
        return Figure(name, "ms", own, peer, "pybvh", target)

    for path in (*capture.small, *capture.large):
        _require_same(motiondb.load(path), pybvh.read_bvh_file(path), path)
    forget = _cache_clearer()

    def load(files: Sequence[Path]) -> None:
        forget()
        _each(motiondb.load, files)

    for size, files in (("large", capture.large), ("small", capture.small)):
        theirs = partial(_each, pybvh.read_bvh_file, files)
        yield timed(f"read, {size} files", partial(load, files), theirs, READ_TARGET)
    alone = partial(_each, load, [[path] for path in capture.small])
    yield timed("read, small, no shared hierarchy", alone, theirs, None)

    for size, files in (("large", capture.large), ("small", capture.small)):
        motions = [motiondb.load(path) for path in files]
        takes = [pybvh.read_bvh_file(path) for path in files]
        yield timed(
            f"write, {size} files",
            partial(_write, motiondb.save, motions, written / "ours"),
            partial(_write, pybvh.write_bvh_file, takes, written / "theirs"),
            WRITE_TARGET,
        )
        for number, (motion, path) in enumerate(zip(motions, files, strict=True)):
            _require_same(motion, pybvh.read_bvh_file(written / "ours" / f"{number}.bvh"), path)
        yield timed(
            f"kinematics, {size} files",
            partial(_each, lambda motion: replace(motion).world_positions, motions),
            partial(_each, _peer_kinematics, takes),
            KINEMATICS_TARGET,
        )

    largest = max(capture.large, key=lambda path: path.stat().st_size)
    own, peer = (peak_mb(partial(read, largest)) for read in (motiondb.load, pybvh.read_bvh_file))
    yield Figure("peak memory, largest read", "MB", own, peer, "pybvh")


def _each(work: Callable[[Any], object], items: Sequence[Any]) -> None:
    for item in items:
        work(item)


def _write(save: Callable[[Any, Path], object], takes: Sequence[Any], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, take in enumerate(takes):
        save(take, folder / f"{number}.bvh")


def _peer_kinematics(take: Any) -> object:
    """What `Bvh.node_positions` runs, without the cache before it and the copy after it."""
    return pybvh.frames_to_node_positions(take, take.root_pos, take.joint_angles)


def _cache_clearer() -> Callable[[], None]:
    """Finds the caches by looking, so that a new one cannot flatter the figures."""
    modules = [module for name, module in sys.modules.items() if name.startswith("motiondb.")]
    caches = [x for module in modules for x in vars(module).values() if hasattr(x, "cache_clear")]
    return partial(_each, lambda cache: cache.cache_clear(), caches)


def _require_same(motion: motiondb.Motion, take: Any, path: Path) -> None:
    theirs = take.joint_positions() * motion.skeleton.space.metres
    gap = np.abs(in_source_axes(motion).world_positions - theirs).max()
    if not gap < SAME_METRES:
        cause = f"motiondb and pybvh place a joint {gap:.2g} m apart"
        raise motiondb.MotiondbError(f"{cause}, so their times cannot be compared.", path)
