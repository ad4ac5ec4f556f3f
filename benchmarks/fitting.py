"""Fitting to curves: each take is held out in turn, and asked for from the others."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import motiondb
from benchmarks.figures import Row
from motiondb import Database, FollowCurves, Motion
from motiondb.decode.follow_curves import measure_curves
from motiondb.joins.fitting import fit_curves
from motiondb.joins.stitcher import stitch_explained
from motiondb.kernels import Floats
from motiondb.motion import contacts, signals
from motiondb.motion import rotations as rot
from motiondb.motion.skeleton import ARM, LEG, SIDES
from motiondb_datasets import demo_clips
from motiondb_preprocessing import build

SECONDS = 20
DETAIL_SECONDS = 0.03  # what a Gaussian blur of this width takes away is the high band
GROUNDED_METRES = 0.04
BODY = ("pelvis", "chest", "head", *(f"{side}_{part}" for side in SIDES for part in LEG + ARM))
ANGLES = [f"{side}_{part}.angle" for side in SIDES for part in LEG[:2] + ARM[:2]]
PLACES = [f"{role}.{axis}" for role in BODY for axis in "xyz"]
# A name, the columns, rows a second, and the most error, high band, slide and acceleration.
REQUESTS = (
    ("limb angles", ANGLES, 30, (0.5, 0.25, 1.0, 1.25)),
    ("a blocking pass", PLACES, 5, (0.6, 0.25, 1.0, 1.25)),
)
MEASURES = (
    "error beside the unfitted",
    "change of the high band beside its energy",
    "foot slide beside the capture's",
    "99th percentile of acceleration beside the capture's",
)
GENERATED = ("walk", "walk_slow", "walk_fast", "run")
# Generated gaits are so alike that the error left is mostly the timing of footfalls, which is kept.
GENERATED_ERROR = 0.85


def figures(mocap: Path | None, seed: int) -> list[Row]:
    """Each figure's name, its worst over the takes, and the most that is allowed."""
    with TemporaryDirectory() as scratch:
        trials = list(_trials(held_out(mocap, Path(scratch)), np.random.default_rng(seed)))
    return [
        (f"fit to {name}: {measure}", float(worst), most)
        for (name, _, _, limits), own in zip(REQUESTS, np.max(trials, axis=0), strict=True)
        for measure, worst, most in zip(
            MEASURES, own, limits if mocap else (GENERATED_ERROR, *limits[1:]), strict=True
        )
    ]


def held_out(mocap: Path | None, scratch: Path) -> list[Path]:
    if mocap is None:
        clips = demo_clips()
        for name in GENERATED:
            motiondb.save(clips[name].motion, scratch / f"{name}.bvh")
    folder = scratch if mocap is None else mocap / "exercise"
    if len(files := sorted(folder.glob("*.bvh"))) < 2:
        raise motiondb.MotiondbError("holding a take out needs two or more .bvh files.", folder)
    return files


def _trials(files: list[Path], rng: np.random.Generator) -> Iterator[list[list[float]]]:
    takes = [motiondb.load(file)[1:] for file in files]  # without any calibration frame
    slide = max(slide_of(take) for take in takes)
    jolt = max(_jolt(take) for take in takes)
    for file, take in zip(files, takes, strict=True):
        db = build(*(other for other in files if other != file), mirror=True)
        length = min(len(take), round(SECONDS * take.fps))
        start = int(rng.integers(len(take) - length + 1))
        wanted = take[start : start + length]
        yield [
            _trial(db, FollowCurves.of(wanted, columns=columns, fps=rate), slide, jolt)
            for _, columns, rate, _ in REQUESTS
        ]


def _trial(db: Database, curves: FollowCurves, slide: float, jolt: float) -> list[float]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", motiondb.MotiondbWarning)  # misses are the point here
        result = stitch_explained([motiondb.query(db, curves)])
    before, free = result.motion, np.ones(len(result.motion), bool)
    after = fit_curves(before, curves.targets, result.track, result.floor, free)
    band = _high_band(before)
    return [
        _error(after, curves) / _error(before, curves),
        float(((_high_band(after) - band) ** 2).sum() / (band**2).sum()),
        slide_of(after) / slide,
        _jolt(after) / jolt,
    ]


def _error(motion: Motion, curves: FollowCurves) -> float:
    times = np.arange(len(motion)) / motion.fps
    wanted = np.column_stack([target.at(times) for target in curves.targets])
    found = measure_curves(motion, [target.channel for target in curves.targets])
    return float(np.sqrt(np.nanmean((found - wanted) ** 2)))


def _high_band(motion: Motion) -> Floats:
    matrices = rot.to_matrix(motion.rotations[:, motion.skeleton.having(*BODY[1:])])
    return matrices - signals.smooth(matrices, DETAIL_SECONDS * motion.fps, level_ends=True)


def _thinned(motion: Motion) -> Motion:
    """At about 30 frames/s, so that noise counts the same at any rate."""
    return motion[:: max(1, round(motion.fps / 30))]


def slide_of(motion: Motion) -> float:
    """The mean speed of the stillest foot joint while a foot is down, in m/s."""
    motion = _thinned(motion)
    feet = motion.world_positions[:, contacts.foot_joints(motion.skeleton)]
    heights = feet[..., 1].min(axis=1)
    down = heights < np.percentile(heights, 10) + GROUNDED_METRES
    speeds = rot.length(np.diff(feet[..., ::2], axis=0)).min(axis=1) * motion.fps
    return float(np.mean(speeds * (down[1:] & down[:-1])))


def _jolt(motion: Motion) -> float:
    """The 99th percentile of the joints' RMS acceleration, in m/s²."""
    motion = _thinned(motion)
    changes = np.diff(motion.world_positions[:, motion.skeleton.having(*BODY)], 2, axis=0)
    return float(np.percentile(np.sqrt(rot.dot(changes, changes).mean(axis=1)), 99) * motion.fps**2)
