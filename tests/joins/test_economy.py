"""What stitching spares in time and memory leaves its results alone."""

import gc
import tracemalloc
import weakref
from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb import Excerpt, MotiondbWarning, Stick, progress, stitch
from motiondb.joins.banded import Banded
from motiondb.joins.live import replay
from motiondb.joins.stitcher import stitch_explained
from motiondb.joins.studies import MOST_TAKES, study_of, take_of
from motiondb.plan.plan import Piece, Plan
from motiondb_datasets import gait
from support import assert_same_places, under_root

WALK, RUN = gait(speed=0.9, seconds=3).motion, gait(speed=2.5, seconds=3, seed=1).motion


def long_plan(db, pieces):
    clip = max(db.clips, key=lambda clip: clip.stop - clip.start)
    piece = Piece(clip.source, clip.first_second + 0.5, clip.first_second + 1, tempo=(1.1,))
    return Plan(db, (piece,) * pieces, db.fps, db.floor, 0.1)


def test_a_motion_that_was_joined_before_joins_as_a_new_one_does():
    leads = WALK, replace(WALK, translations=WALK.translations * 1.2), motiondb.resample(WALK, 25)
    for lead in (*leads, *leads):
        for ends in ((10, 100), (None, None)):
            again, new = (stitch(lead, Excerpt(run, *ends)) for run in (RUN, replace(RUN)))
            assert_same_places(again, new, 1e-12)
    assert len(study_of(RUN).takes) == MOST_TAKES


def test_leads_on_one_skeleton_share_the_analysis_of_a_motion():
    run = replace(RUN, skeleton=WALK.skeleton)
    assert take_of(run, 0, 100, WALK) is take_of(run, 0, 100, replace(WALK))


def test_the_analysis_goes_with_its_motion():
    motion = replace(WALK)
    stitch(motion, motion)
    kept = weakref.ref(study_of(motion))
    del motion
    gc.collect()
    assert kept() is None


def test_undriven_joints_are_warned_of_each_time():
    skeleton = WALK.skeleton
    tailed = motiondb.Motion(
        replace(
            skeleton,
            names=(*skeleton.names, "tail"),
            parents=[*skeleton.parents, 0],
            offsets=[*skeleton.offsets, skeleton.offsets[-1]],
            channels=(),
        ),
        *(np.hstack([own, own[:, -1:]]) for own in (WALK.rotations, WALK.translations)),
        WALK.fps,
    )
    for _ in range(2):
        with pytest.warns(MotiondbWarning, match="nothing to drive tail"):
            stitch(tailed, RUN)


def test_a_long_plan_needs_little_more_memory_than_its_result(db):
    stitch(plan := long_plan(db, 150))
    tracemalloc.start()
    try:
        result, peak = stitch(plan), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 3 * (result.rotations.nbytes + result.translations.nbytes)


def test_stitching_tells_how_far_each_stage_has_come(db):
    told = {}
    with progress.listening(lambda stage, *share: told.setdefault(stage, []).append(share)):
        stitch(long_plan(db, 5))
    assert {"Joining", "Planting the feet"} <= set(told)
    for shares in told.values():
        assert shares == sorted(shares)
        assert shares[0][0] < shares[-1][0] == shares[-1][1]


def test_the_places_of_the_plain_cut_are_had_without_its_poses(db):
    for pieces in ([long_plan(db, 3)], [under_root(WALK), under_root(RUN)]):
        result = stitch_explained(pieces)
        wanted = result.cut.world_positions[:, [7, 2]]
        np.testing.assert_allclose(result.cut_places([7, 2]), wanted, atol=1e-9)


@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_a_match_plays_the_same_in_chunks_of_any_size(db, monkeypatch):
    plan = motiondb.match(db, Stick([0, 1, 3], [(0, 1.3), (1.4, 0), (0, 0)]))
    whole = stitch(plan)
    monkeypatch.setattr(replay, "_CHUNK", 7)
    np.testing.assert_array_equal(stitch(plan).world_positions, whole.world_positions)


@pytest.mark.parametrize("unknowns", [1, 2, 30])
def test_banded_equations_are_solved_as_dense_ones_are(unknowns):
    rng, system, same = np.random.default_rng(0), Banded(unknowns, 4, 2), np.eye(unknowns)
    wanted, factors = rng.normal(size=(unknowns, 2)), rng.normal(size=max(unknowns - 3, 0))
    system.add(unknowns, [(0, 1)], wanted, 1.0)
    system.add(unknowns - 3, [(0, factors), (3, -1)], 0.0, 4.0)
    ties = factors[:, None] * same[:-3] - same[3:]
    np.testing.assert_allclose(system.solve(), np.linalg.solve(same + 4 * ties.T @ ties, wanted))


@pytest.mark.parametrize("unknowns", [1, 2, 30])
def test_a_gentle_curve_is_the_least_squares_one(unknowns):
    rng, bends = np.random.default_rng(0), np.diff(np.eye(unknowns), 2, axis=0)
    targets, weights = rng.normal(size=(unknowns, 2)), rng.uniform(0.1, 1, unknowns)
    wanted = np.linalg.solve(np.diag(weights) + 5 * bends.T @ bends, weights[:, None] * targets)
    np.testing.assert_allclose(Banded.gentle(targets, weights, 5).solve(), wanted)


def test_equations_that_leave_an_unknown_free_are_refused():
    with pytest.raises(np.linalg.LinAlgError):
        Banded(5, 3).solve()
