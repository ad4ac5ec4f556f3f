"""How well loops close: each is written to a file, and played 100 times as an engine would."""

from __future__ import annotations

import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import motiondb
from benchmarks.figures import Row
from motiondb.diagnostics import measures
from motiondb.joins.excerpts import Excerpt
from motiondb.joins.loops import POOR_METRES, looped
from motiondb.joins.stitcher import stitch_explained
from motiondb.motion import cycles, ground
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.plan.plan import JoinSettings
from motiondb_datasets import demo_clips

LAPS = 100
WRAP_SECONDS = 0.15  # to each side
DRAWS = {"locomotion": 8, "walkers": 3, "bandai": 4, "exercise": 2, "dance": 3}
GENERATED_DRAWS = 12


class Lap(NamedTuple):
    height_drift_mm: float
    heading_drift_degrees: float  # beyond the turn that the loop is said to make
    wrap_over_lap: float  # peak accelerations; the lap's is with all of the wrap left out
    wrap_over_source: float
    added_slide_cm_per_second: float
    recognised: bool
    poor: bool  # the user is warned of it


def figures(mocap: Path | None, seed: int) -> list[Row]:
    """Each figure's name, its measured value, and the most that is allowed."""
    laps, refused = [], 0
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a poor loop is measured like any other
        for clip in _clips(mocap, np.random.default_rng(seed)):
            try:
                laps.append(measured(clip, Path(scratch, "loop.bvh")))
            except motiondb.MotiondbError:  # such as a run that turns away within one stride
                refused += 1
    height, heading, over_lap, over_source, slide, recognised, poor = np.array(laps).T
    rows = [
        ("loop height drift in 100 laps, worst (mm)", height.max(), 1),
        ("loop heading drift in 100 laps, worst (degrees)", heading.max(), 0.1),
        ("loop wrap acceleration over the lap's own, median", np.median(over_lap), 1),
        ("loop wrap acceleration over the source's, median", np.median(over_source), 1),
        ("loop wrap acceleration over the source's, worst", over_source.max(), 1.3),
        ("loop slide beyond the source's, median (cm/s)", np.median(slide), 0.5),
        (
            "loop slide beyond the source's, worst unwarned (cm/s)",
            slide[poor == 0].max(initial=0),
            5,
        ),
        ("loops warned of as poor (%)", 100 * poor.mean(), 40),
        ("loops not recognised as cycles (%)", 100 * (1 - recognised.mean()), 0),
        ("clips with no loop found (%)", 100 * refused / (refused + len(laps)), 20),
    ]
    return [(name, float(value), float(most)) for name, value, most in rows]


def measured(clip: Motion, path: Path) -> Lap:
    """The clip's best loop, as it is read back from `path`."""
    whole = stitch_explained([Excerpt(clip)])
    loop = looped(whole, open_start=True, open_stop=True, joins=JoinSettings())
    motiondb.save(loop.motion, path)
    lap = replace(motiondb.load(path), skeleton=clip.skeleton)
    motion, period = played(lap, LAPS), len(lap) - 1

    ends = motion.at(np.array([0, LAPS * period]))
    turns, _ = ground.world_transform(ends, ground.body_joint(ends.skeleton))
    heading = ground.yaws(rot.multiply(rot.yaw(LAPS * loop.turn), turns[:1]), turns[1:])[0]
    height = np.ptp(ends.world_positions[..., 1], axis=0).max()

    last = motion[(LAPS - 3) * period :]
    peaks = np.roll(measures.acceleration(last)[period : 2 * period], period // 2)
    reach = min(round(WRAP_SECONDS * lap.fps), period // 4)
    wrap = np.abs(np.arange(period) - period // 2) <= reach
    begins = whole.played[0].source_seconds[0]
    start, stop = (round((end - begins) * lap.fps) for end in loop.played[0].source_seconds)
    slide = measures.foot_slide(last)[period : 2 * period].mean()
    return Lap(
        1000 * float(height),
        abs(float(np.degrees(heading))),
        float(peaks[wrap].max() / peaks[~wrap].max()),
        float(peaks[wrap].max() / measures.acceleration(whole.motion)[start:stop].max()),
        100 * float(slide - measures.foot_slide(whole.motion)[start:stop].mean()),
        cycles.cycle_frames(lap) == period,
        bool(loop.seam_distances[-1] > POOR_METRES * body_size(clip.skeleton, clip)),
    )


def played(lap: Motion, laps: int) -> Motion:
    """With root motion that adds up: the body's whole move in one lap, tilt and height too."""
    body, period = ground.body_joint(lap.skeleton), len(lap) - 1
    turns, places = ground.world_transform(lap, body)
    turn = rot.multiply(turns[-1], rot.inverse(turns[0]))
    shift = places[-1] - rot.rotate(turn, places[0])
    all_turns, all_places = [turns[:-1]], [places[:-1]]
    for _ in range(laps):
        all_turns.append(rot.multiply(turn, all_turns[-1]))
        all_places.append(rot.rotate(turn, all_places[-1]) + shift)
    frames = np.arange(laps * period + 1)
    moved = np.concatenate(all_turns)[frames], np.concatenate(all_places)[frames]
    return ground.with_world_transforms(lap.at(frames % period), {body: moved})


def _clips(mocap: Path | None, random: np.random.Generator) -> list[Motion]:
    if mocap is None:
        clips = [clip.motion for clip in demo_clips().values()]
        return [clips[index] for index in random.permutation(len(clips))[:GENERATED_DRAWS]]
    files = []
    for folder, count in DRAWS.items():
        own = sorted((mocap / folder).glob("*.bvh"))
        files += [own[index] for index in random.permutation(len(own))[:count]]
    if not files:
        raise motiondb.MotiondbError(f"there are no .bvh files in {', '.join(DRAWS)}.", mocap)
    return [motiondb.load(file) for file in files]
