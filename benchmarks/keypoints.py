"""Video queries: each take is held out in turn, filmed, and asked for from the others."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import motiondb
from benchmarks.alone import asked_seed, run_alone
from benchmarks.capture import real_capture
from benchmarks.figures import Figure
from benchmarks.fitting import BODY, SECONDS, held_out, slide_of
from motiondb import Database, FollowKeypoints, Keypoints, Motion, View
from motiondb.decode.video.comparing import turned
from motiondb.kernels import Floats
from motiondb.motion.skeleton import ARM, LEG, SIDES
from motiondb_preprocessing import build

MARKED = tuple(f"{side}_{part}" for side in SIDES for part in LEG + ARM)
DISTANCE_METRES, FOCAL_PIXELS, NOISE_PIXELS = 4.5, 1100, 3
NOTES = (
    f"Up to {SECONDS} s of a take that the database lacks are filmed from a random side, in "
    f"perspective from {DISTANCE_METRES} m, with {NOISE_PIXELS} pixels of error in 12 joints. An "
    "error is the RMS over 15 joints, from the pelvis and the hips' heading, at the key frames. "
    "The floor is that of the nearest captured pose to each, with no regard for continuity. "
    "Figures are means over the takes, and times are CPU time.",
)


@dataclass(frozen=True)
class Shot:
    """`missing` and `swapped` are shares of the marks and of the key frames."""

    name: str
    rate: float = 5
    pitch: float = 0
    missing: float = 0
    swapped: float = 0
    slowness: float = 1
    most: float | None = None  # error beside the floor


SHOTS = (
    Shot("5 key frames a second", most=1.5),
    Shot("30 a second", rate=30, most=1.5),
    Shot("one a second", rate=1),
    Shot("a quarter of the marks missing", missing=0.25),
    Shot("a tenth of the frames swapped", swapped=0.1),
    Shot("from 30 degrees above", pitch=30),
    Shot("at half speed", rate=10, slowness=2),
)


def figures(seed: int) -> Iterator[Figure]:
    mocap = real_capture()
    rng, trials = np.random.default_rng(seed), []
    with TemporaryDirectory() as scratch:
        for file in (files := held_out(mocap, Path(scratch))):
            db = build(*(other for other in files if other != file), mirror=True)
            take = motiondb.load(file)[1:]
            length = min(len(take), round(SECONDS * take.fps))
            start, yaw = int(rng.integers(len(take) - length + 1)), rng.uniform(0, 360)
            wanted = take[start : start + length]
            motiondb.query(db, FollowKeypoints(filmed(wanted, SHOTS[2], yaw, rng)))  # warms up
            trials.append([_trial(db, wanted, filmed(wanted, s, yaw, rng), s) for s in SHOTS])
    means = np.mean(trials, axis=0).tolist()
    for shot, (error, floor, *_) in zip(SHOTS, means, strict=True):
        # Generated gaits are so alike that their floor is nearly 0.
        most = shot.most if mocap else None
        yield Figure(f"video, {shot.name}", "cm", error, floor, "the floor", most, at_most=True)
    yield Figure("video: foot slide", "cm/s", *means[0][2:4], "the take's own", 1, at_most=True)
    for shot, (*_, took, seconds) in zip(SHOTS[:2], means, strict=False):
        yield Figure(f"video, {shot.name}: solving", "s", took, seconds, "its length", 1)


def filmed(motion: Motion, shot: Shot, yaw: float, rng: np.random.Generator) -> Keypoints:
    frames = np.arange(0, len(motion), max(round(motion.fps / shot.rate), 1))
    places = motion.places_of(motion.skeleton.having(*MARKED))[frames]
    # The camera stands far enough back for a walker, with a lens that makes up for it.
    seen = (places - places.mean(axis=(0, 1))) @ View(yaw, shot.pitch).axes.T
    distance = max(DISTANCE_METRES, 4 * seen[..., 2].max())
    scales = FOCAL_PIXELS / DISTANCE_METRES * distance / (distance - seen[..., 2:])
    points = scales * seen[..., :2] * [1, -1] + rng.normal(0, NOISE_PIXELS, seen[..., :2].shape)
    swapped = rng.random(len(points)) < shot.swapped
    points[swapped] = np.roll(points[swapped], len(MARKED) // 2, axis=1)
    points[rng.random(points.shape[:2]) < shot.missing] = np.nan
    return Keypoints(shot.slowness * frames / motion.fps, MARKED, points)


def _trial(db: Database, wanted: Motion, keypoints: Keypoints, shot: Shot) -> list[float]:
    from scipy.spatial import KDTree

    start = time.process_time()
    result = motiondb.stitch(motiondb.query(db, FollowKeypoints(keypoints)))
    took = time.process_time() - start
    truth = _poses(wanted)[np.rint(keypoints.times / shot.slowness * wanted.fps).astype(int)]
    found = _poses(result)[np.rint(keypoints.times * result.fps).astype(int)]
    nearest = KDTree(_poses(db.poses(slice(None)))).query(truth)[0]
    apart = np.linalg.norm(found - truth, axis=1)
    errors = [100 * float(np.sqrt(np.mean(own**2) / len(BODY))) for own in (apart, nearest)]
    return [*errors, 100 * slide_of(result), 100 * slide_of(wanted), took, result.seconds]


def _poses(motion: Motion) -> Floats:
    places = motion.places_of(motion.skeleton.having(*BODY))
    across = places[:, BODY.index("left_hip")] - places[:, BODY.index("right_hip")]
    level = turned(places - places[:, :1], np.arctan2(across[:, 2], across[:, 0]))
    return level.reshape(len(level), -1)


if __name__ == "__main__":
    seed = asked_seed(__doc__)
    run_alone(lambda _: figures(seed), NOTES)
