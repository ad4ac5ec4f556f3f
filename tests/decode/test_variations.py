"""Takes, redone seconds, motion like another, tempo, and bridges."""

import warnings
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import motiondb
from motiondb import Ban, Excerpt, FollowCurves, FollowPath, Key, Like, Motion, Tags, Tempo
from motiondb.decode.follow_path import path_gaps
from motiondb.diagnostics import measures
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb_datasets import gait
from support import assert_same_places, elsewhere, renamed

PATH = FollowPath([[0, 0], [0, 5], [2, 9], [2, 12]])
KEYS = Key(time=0, place=(0, 0), facing=0), Key(time=4, place=(1, 4.5)), Key(time=8, place=(1, 9))


def sources(motion, frames=slice(None)):
    labels = motion.labels[frames]
    return {
        (labels.clips[c], f // 3)
        for c, f in zip(labels.source_clip, labels.source_frame, strict=True)
    }


def test_takes_differ_keep_to_the_path_and_can_be_had_again(db):
    plans = motiondb.takes(db, PATH, count=4, seed=3)
    motions = [motiondb.stitch(plan) for plan in plans]
    for one, other in combinations(map(sources, motions), 2):
        assert len(one & other) < 0.5 * min(len(one), len(other))
    assert max(path_gaps(motion, PATH.target).mean() for motion in motions) < 0.03
    assert [plan.pieces for plan in motiondb.takes(db, PATH, count=4, seed=3)] == [
        plan.pieces for plan in plans
    ]
    assert motiondb.takes(db, PATH, count=1, seed=4)[0].pieces not in [
        plan.pieces for plan in plans
    ]


@pytest.mark.parametrize("seed", [None, 1])
def test_long_free_motion_does_not_settle_into_one_cycle(db, seed):
    motion = motiondb.stitch(motiondb.query(db, Tags("walk"), seconds=120, seed=seed))
    assert len(sources(motion, slice(-1800, None))) > 0.4 * 1800 / 3


@pytest.mark.parametrize("asked", [[PATH], KEYS], ids=["path", "keys"])
def test_redone_seconds_are_new_and_every_other_frame_is_as_it_was(db, asked, tmp_path):
    first = motiondb.query(db, *asked)
    second = motiondb.redo(first, 3, 5)
    motiondb.save_plan(motiondb.redo(second, 6, 7.5, seed=1), tmp_path / "third.json")
    one, two, three = (motiondb.stitch(plan) for plan in (first, second, tmp_path / "third.json"))
    for before, after, frames in ((one, two, (180, 300)), (two, three, (360, 450))):
        for part in (slice(frames[0]), slice(frames[1], None)):
            assert_same_places(before[part], after[part], 1e-6)
            assert sources(before, part) == sources(after, part)
        own = slice(*frames)
        assert len(sources(before, own) & sources(after, own)) < 0.5 * len(sources(before, own))
        assert measures.acceleration(after).max() < 1.4 * measures.acceleration(before).max()
    assert 100 * measures.foot_slide(three).mean() < 2
    if first.path:
        assert path_gaps(three, PATH.target).mean() < 0.02
    else:
        np.testing.assert_allclose(three.world_positions[240, 0, ::2], (1, 4.5), atol=1e-4)


def test_a_note_on_one_key_changes_only_its_seconds(db):
    first = motiondb.query(db, *KEYS)
    again = motiondb.stitch(
        motiondb.redo(first, 2, 6, KEYS[0], replace(KEYS[1], place=(1.6, 4.5)), KEYS[2])
    )
    np.testing.assert_allclose(again.world_positions[240, 0, ::2], (1.6, 4.5), atol=1e-4)
    assert_same_places(again[360:], motiondb.stitch(first)[360:], 1e-6)
    with pytest.raises(motiondb.MotiondbError, match=r"the plan lasts 8\.02"):
        motiondb.redo(first, 9, 12)


def blocked(motion, every):
    """Straight lines between every so many frames."""
    keys, share = np.divmod(np.arange((len(motion) - 1) // every * every), every)
    own, share = motion[::every], share / every
    turns = rot.slerp(own.rotations[keys], own.rotations[keys + 1], share[:, None])
    bones = own.translations[keys] + share[:, None, None] * np.diff(own.translations, axis=0)[keys]
    return Motion(motion.skeleton, turns, bones, motion.fps)


def test_a_blocking_pass_of_another_rig_is_rebuilt_with_planted_feet(db):
    truth = elsewhere(gait(speed=1.25, turn_rate=0.3, seconds=5, seed=5).motion)
    rough = renamed(blocked(truth, 20), lambda _, name: f"block:{name}")
    motion = motiondb.stitch(motiondb.query(db, Like(rough)))
    assert len(motion) == len(rough)
    own, plain = (
        rot.length(one.world_positions - truth.world_positions[: len(rough)]).mean()
        for one in (motion, rough)
    )
    assert own < max(plain, 0.04)
    assert measures.foot_slide(motion).mean() < 0.2 * measures.foot_slide(rough).mean()


def test_only_the_chosen_joints_count_and_fit_brings_them_nearer(db, clips):
    raising = clips["arm_raises"].motion[:240]
    plan = motiondb.query(db, Like(raising, joints=["arms"]))
    assert [(fit.name, fit.error < 1) for fit in plan.fits][:1] == [("like", True)]
    walk, errors = FollowPath([[0, 0], [0, 4.8]], speed=1.2), []
    for fit in (False, True):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            plan = motiondb.query(
                db, walk, Tags("walk"), Like(raising, joints=["left_arm"]), fit=fit
            )
        errors += [one.error for one in plan.fits if one.name == "like"]
    assert errors[1] < 0.5 * errors[0]


def test_an_exercise_at_half_its_speed_matches_with_a_wider_tempo(db, clips):
    slow = replace(clips["squats"].motion[:300], fps=30)
    curves = FollowCurves.of(slow, columns=["left_knee.angle", "left_hip.angle"], fps=10)
    plan = motiondb.query(db, curves, Tempo(0.4, 1.5))
    assert max(fit.error for fit in plan.fits if fit.unit == "degrees") < 1
    assert np.median(plan.pieces[-1].tempo) == 0.5


def test_a_bridge_puts_captured_steps_between_a_run_and_a_stand(db, clips):
    run, squats = clips["run"].motion[:120], clips["squats"].motion[:120]
    plain, bridged = (
        motiondb.stitch(*pieces) for pieces in ((run, squats), motiondb.bridge(db, run, squats))
    )
    assert 24 <= len(bridged) - len(plain) <= 200
    assert_same_places(bridged[:60], run[:60], 1e-6)
    assert measures.acceleration(bridged).max() < 1.3 * measures.acceleration(run).max()
    assert measures.foot_slide(bridged).mean() < measures.foot_slide(run).mean()
    assert len(motiondb.bridge(db, Excerpt(run, 0, 60), Excerpt(run, 60, 120))) == 2


def test_a_redo_remembers_the_rules_and_spares_a_whole_clip(db):
    rules = Ban("walk"), Tags("run", along=(3, 10)), Key(along=11.5, clip="squats@0:90")
    first = motiondb.query(db, FollowPath([[0, 0], [0, 14]]), *rules)
    again = motiondb.redo(motiondb.redo(first, 0.5, 1e9), 1, 7, seed=2)
    motion, whole = motiondb.stitch(again), first.whole_clips()
    z, labels = motion.world_positions[:, 0, 2], motion.labels
    assert "walk.bvh" not in np.array(labels.clips)[labels.source_clip]
    assert labels.tags["run"][(z > 4.5) & (z < 8.5)].all()
    np.testing.assert_array_equal(again.whole_clips(), whole)
    assert_same_places(
        motion.at(np.flatnonzero(whole)), motiondb.stitch(first).at(np.flatnonzero(whole)), 1e-6
    )


@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_a_path_is_walked_evenly_though_the_arms_are_like_those_of_a_stand(db, clips):
    like = Like(clips["arm_raises"].motion[:300], joints=["arms"])
    track = ground.find_track(
        motiondb.stitch(motiondb.query(db, FollowPath([[0, 0], [0, 6]], speed=1.2), like))
    )
    speeds = rot.length(ground.velocities(track, 60)[:, :2])
    assert 0.8 < speeds.min() < speeds.max() < 1.6
    assert np.degrees(np.ptp(track[:, 2])) < 30


def test_a_wait_that_is_redone_stays_calm(db):
    first = motiondb.query(
        db, Key(time=0, place=(0, 0), speed=0), Key(time=5, place=(0, 0), speed=0)
    )
    heights = motiondb.stitch(motiondb.redo(first, 1, 4)).world_positions[:, 0, 1]
    assert np.ptp(heights) < 0.04
