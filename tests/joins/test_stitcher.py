from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motiondb
from motiondb import Excerpt, stitch
from motiondb.joins import bands
from motiondb.joins.finishing import PLANTING_SECONDS
from motiondb.joins.stitcher import stitch_explained
from motiondb.motion import rotations as rot
from motiondb.plan.plan import METHODS, JoinSettings
from motiondb_datasets import gait
from support import (
    assert_same_places,
    assert_same_rotations,
    elsewhere,
    slide_cm,
    under_root,
    with_t_pose_first,
)

SLOW, BRISK = gait(speed=0.9, seconds=5), gait(speed=1.6, turn_rate=0.4, seconds=5, seed=1)


def velocity_jumps(fps, **options):
    """Across one seam: the largest change of a joint's angular velocity, and of the root's."""
    first, second = gait(speed=0.9, fps=fps), gait(speed=1.6, turn_rate=0.4, fps=fps, seed=1)
    seam = round(1.5 * fps)
    pieces = Excerpt(first.motion, 0, seam), Excerpt(second.motion, round(1.3 * fps), 3 * fps)
    around = stitch(*pieces, **options)[seam - 3 : seam + 3]
    changes = (rot.continuous(around.rotations) * 2, around.world_positions[:, 0])
    return np.array([rot.length(np.diff(values, 2, axis=0)).max() * fps for values in changes])


@pytest.mark.parametrize("foot_planting", [False, True])
def test_the_velocity_jump_at_a_seam_goes_to_zero_as_the_frame_time_does(foot_planting):
    jumps = np.array([velocity_jumps(fps, foot_planting=foot_planting) for fps in (60, 240, 960)])
    assert (jumps[1:] < 0.35 * jumps[:-1]).all()


def test_a_plain_cut_has_a_jump_that_only_grows():
    assert (velocity_jumps(480, method="cut") > 2 * velocity_jumps(120, method="cut")).all()


@pytest.mark.parametrize("method", METHODS)
def test_frames_outside_the_reach_of_a_join_are_unchanged(method):
    result = stitch(Excerpt(SLOW.motion, 10, 130), Excerpt(BRISK.motion, 100, 250), method=method)
    reach = round((JoinSettings().window_seconds + PLANTING_SECONDS) * 60) + 1
    assert len(result) == 270
    assert_same_places(result[: 120 - reach], SLOW.motion[10 : 130 - reach], 1e-7)
    late, source = result[120 + reach :], BRISK.motion[100 + reach : 250]
    assert_same_rotations(late.rotations[:, 1:], source.rotations[:, 1:])
    for distance in (lambda p: p[:, 0, 1], lambda p: rot.length(p[:, 0] - p[0, 0])):
        np.testing.assert_allclose(
            distance(late.world_positions), distance(source.world_positions), atol=2e-3
        )


@given(st.sets(st.integers(1, 199), min_size=1, max_size=6), st.sampled_from(METHODS))
def test_joining_a_clip_to_its_own_continuation_returns_the_clip(cuts, method):
    edges = [0, *sorted(cuts), 200]
    pieces = [Excerpt(BRISK.motion, *ends) for ends in pairwise(edges)]
    assert_same_places(stitch(*pieces, method=method), BRISK.motion[:200], 1e-6)


def test_two_halves_that_know_nothing_of_each_other_nearly_return_the_clip():
    result = stitch(SLOW.motion[:140], elsewhere(SLOW.motion[140:]))
    assert_same_rotations(result.rotations[:, 1:], SLOW.motion.rotations[:, 1:], 0.15)
    assert slide_cm(result, SLOW.contacts) < 2


def test_moving_or_turning_the_pieces_changes_nothing():
    def joined(first, second):
        return stitch(Excerpt(first, 0, 100), Excerpt(second, 70, None))

    result = joined(SLOW.motion, BRISK.motion)
    assert_same_places(joined(SLOW.motion, elsewhere(BRISK.motion, 2.9, (40, 1, -9))), result, 1e-7)
    assert_same_places(joined(elsewhere(SLOW.motion), BRISK.motion), elsewhere(result), 1e-7)


def test_the_signs_of_quaternions_change_nothing():
    signs = np.random.default_rng(0).choice([-1, 1], (*BRISK.motion.rotations.shape[:2], 1))
    flipped = replace(BRISK.motion, rotations=BRISK.motion.rotations * signs)
    assert_same_places(stitch(SLOW.motion, flipped), stitch(SLOW.motion, BRISK.motion), 1e-7)


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(1, 20)), min_size=1, max_size=8))
def test_pieces_of_any_length_add_up_and_stay_smooth(ranges):
    pieces = [Excerpt((SLOW, BRISK)[i % 2].motion, a, a + n) for i, (a, n) in enumerate(ranges)]
    result = stitch(*pieces)
    assert len(result) == sum(count for _, count in ranges)
    assert rot.length(np.diff(result.world_positions, axis=0)).max(initial=0) < 0.3


def test_fine_detail_survives_better_than_in_a_cross_fade(clips):
    first, second = (gait(speed=1.2, detail=3, seed=seed, fps=120).motion for seed in (1, 2))

    def detail(motion):
        return bands.split(rot.continuous(motion.rotations[:, 1:]), 120)[1:].sum(axis=0)

    wanted = np.concatenate([detail(first)[:240], detail(second)[240:]])
    errors = {
        method: (
            (
                detail(
                    stitch(Excerpt(first, 0, 240), Excerpt(second, 240, len(second)), method=method)
                )
                - wanted
            )
            ** 2
        ).sum()
        for method in ("wavelet", "crossfade")
    }
    assert errors["wavelet"] < 0.6 * errors["crossfade"]


def test_foot_planting_takes_the_slide_out_of_a_join():
    cuts = [
        np.flatnonzero(np.diff(c.contacts[:, 0].astype(int)) == 1)[2] + 10 for c in (SLOW, BRISK)
    ]
    pieces = Excerpt(SLOW.motion, 0, cuts[0]), Excerpt(BRISK.motion, cuts[1], len(BRISK.motion))
    contacts = np.vstack([SLOW.contacts[: cuts[0]], BRISK.contacts[cuts[1] :]])
    planted, plain = (slide_cm(stitch(*pieces, foot_planting=on), contacts) for on in (True, False))
    assert plain > 4
    assert planted < plain / 4


def test_a_standing_body_keeps_its_feet_when_its_trunk_is_turned_at_the_join(clips):
    twists, idle = clips["twists"].motion, clips["idle"].motion
    shoulders = twists.world_positions[:, twists.skeleton.having("left_shoulder", "right_shoulder")]
    most = int(np.abs(np.diff(shoulders[..., 2])).argmax())
    result = stitch(Excerpt(twists, 0, most), Excerpt(idle, 60, 200))
    assert slide_cm(result, np.ones((len(result), 4), bool)) < 1.5


def test_open_ends_move_to_the_best_join():
    result = stitch_explained([Excerpt(SLOW.motion[:130]), Excerpt(SLOW.motion[95:])])
    stop, start = result.played[0].source_seconds[1], result.played[1].source_seconds[0]
    assert stop * 60 == pytest.approx(95 + start * 60, abs=1)
    assert len(stitch(Excerpt(SLOW.motion[:130]), Excerpt(SLOW.motion[95:]), trim_seconds=0)) == 335


def test_a_calibration_frame_is_dropped_at_an_open_end_and_never_leaks_into_a_join():
    posed = with_t_pose_first(BRISK.motion)
    assert_same_places(stitch(Excerpt(posed)), BRISK.motion)
    with pytest.warns(motiondb.MotiondbWarning, match="frames 0:1 are a calibration pose"):
        assert len(stitch(Excerpt(posed, 0, 50))) == 50
    assert_same_places(
        stitch(SLOW.motion, Excerpt(posed, 1, None)), stitch(SLOW.motion, BRISK.motion), 1e-6
    )


def test_the_result_has_the_rate_and_skeleton_of_the_first_piece():
    first = under_root(gait(speed=1.2, fps=30, seconds=2, size=0.8).motion)
    result = stitch(first, BRISK.motion[:120])
    assert (result.skeleton, result.fps, len(result)) == (first.skeleton, 30, 120)
    np.testing.assert_allclose(result.translations[:, 0], 0)


@pytest.mark.parametrize("ends", [(50, 50), (80, 20), (0, 9999), (-9999, None)])
def test_a_range_that_the_file_lacks_is_refused(ends):
    with pytest.raises(motiondb.MotiondbError, match="within 0:300"):
        Excerpt(SLOW.motion, *ends)
