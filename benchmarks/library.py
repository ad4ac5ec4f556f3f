"""Hours of BVH files, from a few minutes of them at other tempos and body sizes, with noise."""

from __future__ import annotations

import io
import warnings
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import motiondb
from motiondb import Motion
from motiondb.formats.bvh_writer import write_bvh
from motiondb.motion import faults, signals
from motiondb.motion import rotations as rot
from motiondb.threads import cores

FPS = 120
TEMPO, SIZE = 1.25, 1.12  # each file's are changed by up to these factors, either way
# About each axis of each joint that turns: a change of posture that drifts, and a sensor's jitter.
DRIFT_DEGREES, DRIFT_SECONDS, JITTER_DEGREES = 1.5, 1.0, 0.03
LOWER_SHARE = 0.3  # of the drift, from the pelvis down, where more would make the feet slide


def write_library(originals: Sequence[Path], hours: float, folder: Path) -> list[Path]:
    """Each original in turn until there is enough. A longer library begins with a shorter one."""
    folder.mkdir(parents=True, exist_ok=True)
    order = np.random.default_rng(0).permutation(len(originals))
    chosen: list[Path] = []
    seconds = 0.0
    while seconds < 3600 * hours:
        chosen.append(originals[order[len(chosen) % len(order)]])
        seconds += _loaded(chosen[-1]).seconds / _changes(len(chosen) - 1)[0]
    paths = [folder / f"{number:05}_{path.name}" for number, path in enumerate(chosen)]
    with ProcessPoolExecutor(cores(), get_context("spawn")) as pool:
        list(pool.map(write_variant, chosen, range(len(chosen)), paths, chunksize=16))
    return paths


def write_variant(original: Path, seed: int, path: Path) -> None:
    """With four decimals, as CMU's files have. More would slow the peer and swell the sources."""
    write_bvh(_variant(_loaded(original), seed), stream := io.BytesIO())
    text = np.frombuffer(stream.getvalue(), np.uint8)
    start = stream.getvalue().index(b"\n", stream.getvalue().index(b"Frame Time"))
    points, kept = start + np.flatnonzero(text[start:] == ord(".")), np.ones(len(text), bool)
    kept[points + 5] = kept[points + 6] = False
    path.write_bytes(text[kept].tobytes())


@cache
def _loaded(path: Path) -> Motion:
    with warnings.catch_warnings(action="ignore"):
        motion = motiondb.load(path)
    return motion[faults.performed(motion)].with_labels(None)


def _changes(seed: int) -> tuple[float, float]:
    tempo, size = np.power([TEMPO, SIZE], np.random.default_rng(seed).uniform(-1, 1, 2))
    return float(tempo), float(size)


def _variant(motion: Motion, seed: int) -> Motion:
    (tempo, size), random = _changes(seed), np.random.default_rng([seed, 1])
    motion = motiondb.resample(replace(motion, fps=motion.fps * tempo), FPS)
    skeleton, (frames, joints) = motion.skeleton, motion.rotations.shape[:2]
    knots = random.standard_normal((int(motion.seconds / DRIFT_SECONDS) + 2, joints, 3))
    drift = signals.interpolate(knots, np.arange(frames) / (DRIFT_SECONDS * FPS))
    heights = motion.world_positions[..., 1].mean(axis=0)
    drift[:, heights <= heights[skeleton.pelvis] + 1e-6] *= LOWER_SHARE
    degrees = DRIFT_DEGREES * drift + JITTER_DEGREES * random.standard_normal(drift.shape)
    degrees[:, np.ptp(motion.rotations, axis=0).max(axis=1) < 1e-9] = 0
    noise = rot.normalized(np.dstack([np.radians(degrees) / 2, np.ones((frames, joints))]))
    return Motion(
        skeleton.scaled(size, skeleton.space),
        rot.multiply(motion.rotations, noise),
        motion.translations * size,
        FPS,
    )
