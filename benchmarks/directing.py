"""Marks, key poses, in-betweening, takes and tempo, on seeded random cases."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np

import motiondb
from benchmarks.figures import Row
from motiondb import Database, Excerpt, FollowCurves, FollowPath, Key, Motion
from motiondb.decode.follow_path import path_gaps
from motiondb.diagnostics import measures
from motiondb.motion import faults, ground
from motiondb.motion import rotations as rot
from motiondb_preprocessing import build

MARK_CASES, GAP_CASES = 12, 12
GAP_SECONDS = (0.5, 1.0, 1.5)
CONTEXT_FRAMES = 10


def figures(files: list[Path], seed: int) -> list[Row]:
    """`files` are walks and runs. A fifth of those that travel are held out of the database."""
    random = np.random.default_rng(seed)
    takes = {file: _performance(file) for file in files}
    travelling = [file for file, take in takes.items() if _pace(take) > 0.7]
    held = [travelling[at] for at in random.permutation(len(travelling))[: len(travelling) // 5]]
    db = build(*(file for file in files if file not in held), mirror=True)
    unseen = [motiondb.resample(takes[file], db.fps) for file in held]
    seen = [motiondb.resample(takes[file], db.fps) for file in files if file not in held]
    return [
        *_marks(db, seen, unseen, random),
        *(row for seconds in GAP_SECONDS for row in _gaps(db, unseen, seconds, random)),
        *_takes(db, random),
    ]


def _performance(file: Path) -> Motion:
    motion = motiondb.load(file)
    sound = np.flatnonzero(faults.sound_frames(motion))
    return motion[sound[0] : sound[-1] + 1]


def _pace(motion: Motion) -> float:
    return float(
        np.median(rot.length(ground.velocities(ground.find_track(motion), motion.fps)[:, :2]))
    )


def _marks(
    db: Database, seen: list[Motion], unseen: list[Motion], random: np.random.Generator
) -> Iterator[Row]:
    """Three marks after the start, with a held-out walking pose between the last two."""
    walks = [take for take in unseen if _pace(take) < 2] or unseen
    places, facings, poses, results = [], [], [], []
    for _ in range(MARK_CASES):
        place, heading, time = (
            complex(*random.uniform(-3, 3, 2)),
            random.uniform(-np.pi, np.pi),
            0.0,
        )
        marks = [(time, place, heading)]
        for _ in range(3):
            heading, metres = heading + random.uniform(-1.3, 1.3), random.uniform(2.5, 5)
            place += metres * np.exp(1j * heading)
            time += round(metres / random.uniform(0.9, 1.4), 1)
            marks.append((time, place, heading := heading + random.uniform(-1, 1)))
        take = walks[random.integers(len(walks))]
        pose, at = take[(frame := random.integers(len(take))) : frame + 1], round(time - 1.3, 1)
        keys = [Key(time=t, place=(p.imag, p.real), facing=np.degrees(h)) for t, p, h in marks]
        result = motiondb.stitch(motiondb.query(db, *keys, Key(time=at, pose=pose)))
        pelvis, hips = ground.stance(result)
        for time, place, heading in marks:
            places.append(100 * abs(pelvis[round(time * db.fps)] - place))
            facings.append(abs(np.degrees(ground.wrapped(hips[round(time * db.fps)] - heading))))
        apart = _squared_up(result[round(at * db.fps) :][:1]) - _squared_up(pose)
        poses.append(100 * np.sqrt((rot.length(apart) ** 2).mean()))
        results.append(result)
    yield "Marks: worst place, cm", max(places), 1
    yield "Marks: worst facing, degrees", max(facings), 2
    yield "Key poses: worst RMS, cm", max(poses), 1
    slides, jolts = (
        np.concatenate([*map(measure, results)])
        for measure in (measures.foot_slide, measures.acceleration)
    )
    own = [take for take in seen if 0.7 < _pace(take) < 2]  # the capture's walks, not its runs
    own_slides, own_jolts = (
        np.concatenate([*map(measure, own)])
        for measure in (measures.foot_slide, measures.acceleration)
    )
    yield "Marks: slide / the captured walks'", slides.mean() / own_slides.mean(), 1
    yield (
        "Marks: p99 acceleration / the captured walks'",
        np.percentile(jolts, 99) / np.percentile(own_jolts, 99),
        1,
    )


def _squared_up(pose: Motion) -> np.ndarray:
    """The joints from the pelvis, with the hips facing forward."""
    places = pose.world_positions[0] - pose.world_positions[0, pose.skeleton.pelvis]
    return rot.rotate(rot.yaw(-ground.stance(pose)[1][0]), places)


def _gaps(
    db: Database, unseen: list[Motion], seconds: float, random: np.random.Generator
) -> Iterator[Row]:
    count, rows = round(seconds * db.fps), []
    long = [take for take in unseen if len(take) > count + 2 * CONTEXT_FRAMES]
    for take in (long[at] for at in random.integers(len(long), size=GAP_CASES)):
        start = int(random.integers(CONTEXT_FRAMES, len(take) - count - CONTEXT_FRAMES + 1))
        stop, gap = start + count, slice(CONTEXT_FRAMES, -CONTEXT_FRAMES)
        before = Key(clip=Excerpt(take, start - CONTEXT_FRAMES, start), place="own")
        after = Key(
            clip=Excerpt(take, stop, stop + CONTEXT_FRAMES),
            place="own",
            time=(CONTEXT_FRAMES + count) / db.fps,
        )
        filled, truth = (
            motiondb.stitch(motiondb.query(db, before, after)),
            take[start - CONTEXT_FRAMES : stop + CONTEXT_FRAMES],
        )
        share = np.arange(1, count + 1)[:, None] / (count + 1)
        turns = rot.slerp(
            take.rotations[start - 1], take.rotations[stop], share.repeat(len(db.skeleton), 1)
        )
        bones = take.translations[start - 1] + share[..., None] * (
            take.translations[stop] - take.translations[start - 1]
        )
        errors = (
            rot.length(one.world_positions - truth.world_positions[gap]).mean()
            for one in (filled[gap], Motion(take.skeleton, turns, bones, db.fps))
        )
        rows.append([*errors, *(measures.foot_slide(one)[gap].mean() for one in (filled, truth))])
    own, plain, slide, captured = np.mean(rows, axis=0)
    yield (
        f"Gap of {seconds:g} s: joint error ({100 * own:.1f} cm) / interpolation's",
        own / plain,
        0.6,
    )
    yield f"Gap of {seconds:g} s: slide / the capture's", slide / captured, 1


def _takes(db: Database, random: np.random.Generator) -> Iterator[Row]:
    from scipy.interpolate import CubicSpline

    corners = np.cumsum(2.5 * np.exp(1j * np.cumsum(random.uniform(-1.2, 1.2, 6))))
    path = FollowPath(ground.points_of(CubicSpline(range(6), corners)(np.linspace(0, 5, 150))))
    results = [
        motiondb.stitch(plan)
        for plan in motiondb.takes(db, path, count=5, seed=int(random.integers(1000)))
    ]
    sources = [
        {
            (labels.clips[clip], frame // 4)
            for clip, frame in zip(labels.source_clip, labels.source_frame, strict=True)
        }
        for labels in (result.labels for result in results)
    ]
    shared = max(len(a & b) / min(len(a), len(b)) for a, b in combinations(sources, 2))
    yield "Five takes: most source frames that two share", shared, 0.5
    yield (
        "Five takes: worst mean gap to the path, cm",
        max(100 * path_gaps(one, path.target).mean() for one in results),
        3,
    )


def tempo_figures(files: list[Path], seed: int) -> list[Row]:
    """An exercise that the database has, asked for at half its speed."""
    random, db = np.random.default_rng(seed), build(*files, mirror=True)
    take = _performance(files[random.integers(len(files))])
    count = min(round(8 * take.fps), len(take))
    take = take[(start := random.integers(len(take) - count + 1)) : start + count]
    slow = Motion(take.skeleton, take.rotations, take.translations, take.fps / 2)
    columns = [
        f"{side}_{part}.angle"
        for side in ("left", "right")
        for part in ("knee", "hip", "elbow", "shoulder")
    ]
    curves, errors = FollowCurves.of(slow, columns=columns, fps=30), []
    for extra in ([], [motiondb.Tempo(0.4, 1.4)]):
        fits = motiondb.query(db, curves, *extra).fits
        errors.append(np.sqrt(np.mean([fit.error**2 for fit in fits if fit.unit == "degrees"])))
    return [
        (
            f"Half speed: angle error with a wider tempo ({errors[1]:.1f} degrees) / without",
            errors[1] / errors[0],
            0.5,
        )
    ]
