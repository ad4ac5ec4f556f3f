from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motiondb
from motiondb import Excerpt
from motiondb.diagnostics import measures
from motiondb.errors import held_warnings
from motiondb.formats.export import Export
from motiondb.joins.foot_phase import foot_phases, phase_gaps, phases_at
from motiondb.joins.loops import looped
from motiondb.joins.stitcher import stitch_explained
from motiondb.motion import cycles, ground
from motiondb.motion import rotations as rot
from motiondb.motion.laps import repeated, resample_loop
from motiondb.motion.root_motion import with_root_motion
from motiondb.motion.take import Take
from motiondb.plan.plan import JoinSettings
from motiondb_datasets import gait
from support import assert_same_places, assert_same_rotations, elsewhere, slide_cm, under_root

WALK, RUN = gait(speed=1.2, seconds=5), gait(speed=3, seconds=3, seed=1)
STRIDE = int(np.diff(np.flatnonzero(np.diff(WALK.contacts[:, 0].astype(int)) == 1))[1])


def loop_of(*pieces, **joins):
    pieces = [piece if isinstance(piece, Excerpt) else Excerpt(piece) for piece in pieces]
    ends = {"open_start": pieces[0].start is None, "open_stop": pieces[-1].stop is None}
    return looped(stitch_explained(pieces), **ends, joins=JoinSettings(**joins))


def source_range(loop, piece=0):
    return [seconds * loop.motion.fps for seconds in loop.played[piece].source_seconds]


def assert_closed(motion):
    assert_same_rotations(motion.rotations[0], motion.rotations[-1], 1e-6)
    moves = motion.world_positions[-1] - motion.world_positions[0]
    np.testing.assert_allclose(moves - moves[0] * [1, 0, 1], 0, atol=1e-8)


@settings(max_examples=6)
@given(st.floats(0.6, 4), st.floats(-0.15, 0.15), st.sampled_from([30, 60]), st.integers(0, 99))
def test_a_gait_loops_on_one_stride_with_no_pop_or_drift(speed, turn_rate, fps, seed):
    clip = gait(speed=speed, turn_rate=turn_rate, fps=fps, seed=seed)
    loop = loop_of(clip.motion)
    period = len(loop.motion) - 1
    landings = np.flatnonzero(np.diff(clip.contacts[:, 0].astype(int)) == 1)
    stride = np.median(np.diff(landings))
    strides = 2 if stride % 1 and period > 1.5 * stride else 1  # two may fit the frames better
    assert period == pytest.approx(strides * stride, abs=2)
    assert loop.travel == pytest.approx(speed * period / fps, rel=0.06)
    assert_closed(loop.motion)
    assert cycles.cycle_frames(loop.motion) == period
    laps = cycles.unrolled(loop.motion, period, 100 * period + 1)
    assert np.ptp(laps.world_positions[::period, :, 1], axis=0).max() < 1e-6
    assert measures.acceleration(laps).max() < 1.1 * measures.acceleration(clip.motion).max()


@settings(max_examples=6)
@given(st.integers(0, 150), st.integers(-4, 4))
def test_given_ends_are_kept_and_the_whole_is_the_lap(start, extra):
    stop = start + 2 * STRIDE + extra
    loop = loop_of(Excerpt(WALK.motion, start, stop))
    assert source_range(loop) == pytest.approx([start, stop])
    assert loop.motion.labels.source_frame.tolist() == [*range(start, stop), start]
    assert loop.seams == (stop - start,)
    assert_closed(loop.motion)


@pytest.mark.parametrize(("ends", "kept"), [((33, None), 0), ((None, 201), 1)])
def test_one_given_end_is_kept_and_the_other_is_a_stride_away(ends, kept):
    found = source_range(loop_of(Excerpt(WALK.motion, *ends)))
    assert found[kept] == pytest.approx(ends[kept])
    assert found[1] - found[0] == pytest.approx(STRIDE, abs=2)


def test_the_velocity_jump_at_the_wrap_goes_to_zero_as_the_frame_time_does():
    def jumps(fps):
        clip = gait(speed=1.2, turn_rate=0.1, seconds=2.5, fps=fps).motion
        lap = loop_of(Excerpt(clip, fps // 2, round(1.65 * fps))).motion
        around = repeated(lap, 0, 1)[len(lap) - 4 : len(lap) + 3]
        changes = rot.continuous(around.rotations), around.world_positions[:, 0]
        return np.array([rot.length(np.diff(own, 2, axis=0)).max() * fps for own in changes])

    assert (jumps(480) < 0.35 * jumps(120)).all()


def test_the_feet_are_planted_across_the_wrap():
    start, stop = 70, 70 + STRIDE + 6
    contacts = np.tile(WALK.contacts[start:stop], (3, 1))
    planted, plain = (
        slide_cm(repeated(loop.motion, 1, 1)[:-1], contacts)
        for on in (True, False)
        for loop in [loop_of(Excerpt(WALK.motion, start, stop), foot_planting=on)]
    )
    assert planted < plain / 3


def test_a_period_between_two_frames_is_retimed_to_close_better():
    clip = gait(speed=1.2, fps=30, detail=0).motion
    loop = loop_of(clip)
    start, stop = source_range(loop)
    assert stop % 1 == pytest.approx(0.5, abs=0.4)
    whole_frames = loop_of(Excerpt(clip, round(start), round(stop)))
    assert loop.seam_distances[-1] < whole_frames.seam_distances[-1] / 2


def test_a_clip_that_walks_loops_on_its_walking_and_not_its_standing(clips):
    for name in ("start", "stop"):
        assert loop_of(clips[name].motion).travel == pytest.approx(1.29, abs=0.1)


@pytest.mark.parametrize(
    ("name", "least", "most"), [("squats", 2.2, 2.6), ("jumping_jacks", 0.8, 1.3), ("idle", 2.5, 8)]
)
def test_standing_clips_loop_in_place_on_a_whole_repetition(clips, name, least, most):
    loop = loop_of(clips[name].motion)
    assert least < loop.motion.seconds < most
    assert_same_places(loop.motion[:1], loop.motion[-1:])
    np.testing.assert_allclose(np.ptp(loop.motion.labels.trajectory, axis=0), 0, atol=1e-9)


def test_a_treadmill_clip_stays_in_place():
    loop = loop_of(with_root_motion(WALK.motion, "remove"))
    assert len(loop.motion) - 1 == pytest.approx(STRIDE, abs=2)
    assert_same_places(loop.motion[:1], loop.motion[-1:])
    assert "stays in place" in loop.summary


def test_a_glitch_is_left_out_of_the_lap():
    start, stop = source_range(loop_of(WALK.motion))
    frame, translations = round((start + stop) / 2), WALK.motion.translations.copy()
    translations[frame, 0, 1] += 0.3
    with pytest.warns(motiondb.MotiondbWarning, match="glitch, and will pop"):
        start, stop = source_range(loop_of(replace(WALK.motion, translations=translations)))
    assert not start - 3 < frame < stop + 3


def test_a_circle_keeps_turning_on_an_even_arc():
    loop = loop_of(gait(speed=1.2, turn_rate=0.7).motion)
    assert loop.turn == pytest.approx(0.7 * loop.motion.seconds, rel=0.06)
    steps = ground.steps_of(loop.motion.labels.trajectory)
    np.testing.assert_allclose(np.ptp(steps, axis=0), 0, atol=1e-9)


def test_a_corner_is_made_square_if_it_is_given_and_left_out_if_not(clips):
    corner = clips["walk_corner_left"].motion
    assert loop_of(corner).turn == pytest.approx(0, abs=1e-9)
    square = loop_of(Excerpt(corner, 10, None), Excerpt(WALK.motion))
    assert "turns 90 degrees left" in square.summary
    laps = repeated(square.motion, 0, 3)
    assert_same_places(laps[:1], laps[-1:], 1e-8)


def test_a_sloping_floor_is_taken_out_evenly_and_a_climb_is_warned_of():
    def sloped(slope):
        rise = np.outer(WALK.motion.world_positions[:, 0, 2] * slope, [0, 1, 0])
        return Excerpt(ground.moved(WALK.motion, rot.IDENTITY, rise, [0]), 60, 60 + 2 * STRIDE)

    level, gentle = (loop_of(sloped(slope)).motion.world_positions[:, 0, 1] for slope in (0, 0.02))
    assert np.ptp(gentle - level) < 0.005
    with pytest.warns(motiondb.MotiondbWarning, match="climbs 1. cm"):
        assert_closed(loop_of(sloped(0.05)).motion)


def test_several_pieces_all_stay_and_only_the_outer_ends_move():
    inner = stitch_explained([Excerpt(WALK.motion), Excerpt(RUN.motion)])
    with pytest.warns(motiondb.MotiondbWarning, match="End with a piece that is like the first"):
        loop = loop_of(WALK.motion, RUN.motion)
    walk, run = source_range(loop, 0), source_range(loop, 1)
    assert [walk[1], run[0]] == pytest.approx([source_range(inner)[1], source_range(inner, 1)[0]])
    assert walk[0] <= 30
    assert run[1] >= 150
    assert len(measures.seam_quality(loop)) == 2
    assert_closed(loop.motion)


def test_a_plan_loops_whole(db):
    result = stitch_explained([motiondb.query(db, motiondb.Tags("walk"), seconds=3)])
    loop = looped(result, open_start=True, open_stop=True, joins=JoinSettings())
    assert_same_rotations(loop.motion.rotations[0, 1:], loop.motion.rotations[-1, 1:], 1e-6)
    assert loop.plan is None


def test_the_labels_are_periodic_and_give_an_even_root():
    motion = loop_of(elsewhere(gait(speed=1.2, seconds=4).motion)).motion
    labels = motion.labels
    assert labels.seam[[0, 1, -2, -1]].all()
    assert labels.tags["walk"].all()
    assert all(own[0] == own[-1] and np.ptp(own) > 0.9 for own in labels.contacts.values())
    in_place = with_root_motion(motion, "remove")
    assert_same_places(in_place[:1], in_place[-1:])
    steps = ground.steps_of(labels.trajectory)
    np.testing.assert_allclose(steps, np.broadcast_to([0, steps[0, 1], 0], steps.shape), atol=1e-9)


def test_a_still_root_above_the_body_stays_still():
    loop = loop_of(under_root(WALK.motion))
    np.testing.assert_allclose(loop.motion.translations[:, 0], 0)
    assert loop.travel == pytest.approx(1.3, abs=0.05)


def test_looping_a_loop_keeps_its_length_and_travel():
    once = loop_of(WALK.motion)
    twice = loop_of(once.motion)
    assert len(twice.motion) == len(once.motion)
    assert twice.travel == pytest.approx(once.travel, abs=0.01)


@pytest.mark.parametrize("fps", [24, 50, 144])
def test_a_loop_stays_closed_at_another_rate(fps):
    loop = loop_of(RUN.motion)
    motion = resample_loop(loop.motion, fps)
    assert (motion.fps, len(motion)) == (fps, round((len(loop.motion) - 1) * fps / 60) + 1)
    assert_closed(motion)
    assert cycles.cycle_frames(motion) == len(motion) - 1
    in_place = with_root_motion(motion, "remove")
    assert_same_places(in_place[:1], in_place[-1:], 1e-8)


def test_a_loop_stays_closed_on_another_body(tmp_path):
    motiondb.save(gait(speed=1, size=0.7, seconds=2).motion, tmp_path / "child.bvh")
    loop = loop_of(WALK.motion).motion
    assert_closed(Export(tmp_path / "child.bvh").prepared(loop))
    in_place = Export(tmp_path / "child.bvh", fps=24, root_motion="remove").prepared(loop)
    assert_same_places(in_place[:1], in_place[-1:], 1e-8)


def test_half_a_stride_is_warned_of_if_it_is_given_and_refused_if_it_is_all_there_is():
    with pytest.warns(motiondb.MotiondbWarning, match="wrap will show. Leave the ends open"):
        loop_of(Excerpt(WALK.motion, 60, 60 + STRIDE // 2))
    with pytest.raises(motiondb.MotiondbError, match="no whole stride or repetition"):
        loop_of(WALK.motion[60 : 60 + 2 * STRIDE // 3])
    with pytest.raises(motiondb.MotiondbError, match="too short for a loop"):
        loop_of(Excerpt(WALK.motion, 60, 70))


def test_foot_phase_goes_round_once_in_a_stride_with_the_feet_opposite():
    phases = foot_phases(Take.of(WALK.motion))
    assert phase_gaps(phases[STRIDE:], phases[:-STRIDE]).mean() < 0.02
    assert phase_gaps(phases[:, :1], phases[:, 1:]).mean() > 0.4


@settings(max_examples=10)
@given(st.integers(120, 300), st.integers(0, 60))
def test_open_ends_between_a_walk_and_a_run_are_cut_in_phase(stop, start):
    first, second = stitch_explained(
        [Excerpt(WALK.motion[:stop]), Excerpt(RUN.motion[start:])]
    ).spans
    ends = phases_at(first.take, first.frames[-1:]), phases_at(second.take, second.frames[:1])
    assert phase_gaps(*ends)[0] < 0.1


def test_a_plans_loop_is_closed_with_the_plans_own_window(db):
    plan = motiondb.query(db, motiondb.Key(clip="walk@0:200"))
    narrow = replace(plan, joins=replace(plan.joins, window_seconds=0.1))
    with held_warnings():
        own = motiondb.stitch(narrow, loop=True)
        assert_same_places(own, motiondb.stitch(plan, window_seconds=0.1, loop=True))
        assert own.labels.seam.sum() < motiondb.stitch(plan, loop=True).labels.seam.sum()
