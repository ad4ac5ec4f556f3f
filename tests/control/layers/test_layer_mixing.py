from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motiondb
from control.layers.layered import METHODS, at, biggest_step, feet_moved, from_chest, jolt
from motiondb import (
    Aim,
    Hit,
    Layer,
    MotiondbError,
    Reach,
    layer,
)
from motiondb.control.layers.masks import mask_weights
from motiondb.diagnostics import measures
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import foot_joints
from support import (
    assert_same_places,
    assert_same_rotations,
    random_frames,
    under_root,
    with_other_axes,
    with_t_pose_first,
)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("mode", ["override", "add", "blend"])
def test_a_weight_of_0_changes_nothing_and_a_small_one_little(walk, arms, projector, mode, method):
    for weight, metres in ((0, 1e-12), (1e-3, 0.005)):
        own = Layer(arms, mode=mode, weight=weight), Reach("head", (0, 0, 0), weight=weight / 10)
        assert_same_places(layer(walk, *own, method=method, projector=projector), walk, metres)


@settings(max_examples=8)
@given(
    *[st.sampled_from(["walk", "run", "squats", "twists", "walk_tight_left"])] * 2,
    st.sampled_from(METHODS),
)
def test_adding_a_clips_difference_to_its_own_base_gives_the_clip(clips, first, second, method):
    base, clip = clips[first].motion[:120], clips[second].motion[:120]
    result = layer(base, Layer(clip, mode="add", reference=base), method=method)
    assert_same_rotations(result.rotations[:, 1:], clip.rotations[:, 1:], 1e-5)
    distances = (
        rot.length(one.world_positions - one.world_positions[0, 0]) for one in (result, clip)
    )
    np.testing.assert_allclose(*distances, atol=1e-5)


@pytest.mark.parametrize("mask", ["upper_body", "arms", "right_arm", ["head", "right_arm"]])
def test_a_gesture_keeps_its_hand_and_the_walk_its_feet(walk, arms, projector, mask):
    result = layer(walk, Layer(arms, mask=mask), projector=projector)
    assert feet_moved(result, walk) < 1e-9
    np.testing.assert_allclose(
        from_chest(result, "right_wrist"), from_chest(arms[:200], "right_wrist"), atol=0.02
    )


def test_a_mask_feathers_along_the_spine(walk):
    roles = walk.skeleton.having(
        "pelvis", "spine", "chest", "head", "left_wrist", "right_wrist", "left_knee"
    )

    def weights(mask, feather=True):
        return mask_weights(walk.skeleton, mask, feather=feather)[roles].tolist()

    upper = weights("upper_body")
    assert upper[0] == upper[-1] == 0 < upper[1] < 1 == min(upper[2:6])
    assert np.add(upper, weights("lower_body")).tolist() == [1] * 7
    assert weights("upper_body", False) == [0, 1, 1, 1, 1, 1, 0]
    assert weights("Right Arm", False) == weights("right_arm", False) == [0, 0, 0, 0, 0, 1, 0]
    assert weights("right_arm")[2:] == [0.3, 0, 0, 1, 0]
    assert weights({"upper_body": 0.5, "left_elbow": 0})[2:] == [0.5, 0.5, 0, 0.5, 0]


def posed(motion, role, angle):
    turns = motion.rotations[:1].copy()
    turns[0, motion.skeleton.roles[role]] = rot.about([0, 1, 0], angle)
    return replace(motion[:1], rotations=turns).at(np.zeros(120, int))


def angles(motion, role="head"):
    turns = motion.rotations[:, motion.skeleton.roles[role]]
    return 2 * np.arctan(turns[:, 1] / turns[:, 3])


def test_the_modes_have_known_answers(arms):
    base, first, second = (posed(arms, "head", angle) for angle in (0.1, 0.4, 1.0))

    def result(*layers):
        return angles(layer(base, *layers, method="joints"))

    assert result(Layer(first), Layer(second, weight=0.5)) == pytest.approx(0.7)
    assert result(Layer(first, mode="blend"), Layer(second, mode="blend")) == pytest.approx(0.5)
    assert result(Layer(second, mode="add", reference=first, weight=2)) == pytest.approx(1.3)
    faded = result(Layer(second, start=0.5, stop=1.5, fade_seconds=0.2))
    assert faded[[30, 36, 42, 78, 84, 90]] == pytest.approx([0.1, 0.55, 1, 1, 0.55, 0.1])
    keyed = result(Layer(second, weight=[[0.5, 0], [1.5, 1]]))
    assert keyed[[0, 30, 60, 90, 119]] == pytest.approx([0.1, 0.1, 0.55, 1, 1])


def test_a_mix_does_not_flip_where_two_joints_pass_half_a_turn_apart(arms):
    base = posed(arms, "left_wrist", 0.0)
    turns = base.rotations.copy()
    turns[:, arms.skeleton.roles["left_wrist"]] = rot.about([0, 1, 0], np.linspace(2.8, 3.5, 120))
    result = layer(base, Layer(replace(base, rotations=turns), weight=0.5), method="joints")
    assert angles(result, "left_wrist") == pytest.approx(np.linspace(1.4, 1.75, 120))


def test_hips_that_are_moved_leave_the_feet_planted(clips, walk, projector):
    crouch = Layer(clips["squats"].motion, mode="add", mask={"body": 1, "legs": 0}, weight=0.4)
    planted, loose = (
        layer(walk, crouch, projector=projector, foot_planting=on) for on in (True, False)
    )
    assert (at(walk, "pelvis") - at(planted, "pelvis"))[:, 1].max() > 0.1
    assert feet_moved(planted, walk) < 0.002 < 0.1 < feet_moved(loose, walk)


def test_a_whole_body_layer_takes_over_the_travel_without_sliding(clips, projector):
    walk, own = (
        clips["walk"].motion,
        Layer(clips["run"].motion, start=1, fade_seconds=0.8, sync=True),
    )
    result = layer(walk, own, projector=projector)
    metres = rot.length(np.diff(at(result, "pelvis")[[240, 300]], axis=0))
    assert metres == pytest.approx(2, rel=0.05)  # a run's strides at the walk's cadence
    assert measures.foot_slide(result).mean() < 0.08
    assert jolt(result) < 1.5 * jolt(clips["run"].motion)


def test_a_synced_layer_keeps_in_step_with_the_base(clips):
    base, other = clips["walk_slow"].motion, clips["walk_fast"].motion

    def agreement(sync):
        result = layer(base, Layer(motiondb.Excerpt(other), mask="arms", loop=True, sync=sync))
        return np.corrcoef(*(from_chest(one, "left_wrist")[:, 2] for one in (result, base)))[0, 1]

    assert agreement(False) < 0.4 < 0.8 < agreement(True)


def test_a_looped_base_goes_on_from_where_each_lap_ended(clips):
    lap = motiondb.stitch(motiondb.Excerpt(clips["walk"].motion), loop=True)
    result = layer(Layer(lap, loop=True), seconds=8)
    assert rot.length(np.diff(at(result, "pelvis")[[0, -1]], axis=0)) == pytest.approx(
        9.6, rel=0.03
    )
    assert jolt(result) < 1.2 * jolt(lap)


def test_a_single_pose_is_held_and_a_calibration_frame_is_not_played(walk, arms, projector):
    result = layer(walk, Layer(arms[120:121], mask="arms", start=1), projector=projector)
    assert (
        np.abs(from_chest(result, "right_wrist")[80:] - from_chest(arms, "right_wrist")[120]).max()
        < 1e-6
    )
    assert (
        biggest_step(layer(walk, Layer(with_t_pose_first(arms), mask="arms"), projector=projector))
        < 0.1
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("place", [(0.3, 2.05, 0), (1.2, 1.3, 0)])
@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_a_curve_out_of_reach_does_not_shake_the_body(walk, projector, method, place):
    result = layer(walk, Layer(lambda _: {"left_wrist": place}), method=method, projector=projector)
    assert np.abs(np.diff(at(result, "head")[30:], 2, axis=0)).max() < 0.004


@pytest.mark.parametrize("mask", ["body", "lower_body", "legs"])
@pytest.mark.parametrize("start", [1.0, 1.3, 1.6])
def test_standing_legs_over_a_walk_leave_the_pelvis_smooth(clips, projector, mask, start):
    walk, squats = clips["walk"].motion, clips["squats"].motion
    result = layer(walk, Layer(squats, mask=mask, start=start, stop=start + 3), projector=projector)
    assert rot.length(np.diff(at(result, "pelvis"), axis=0)).max() * 60 < 2
    frame = round(60 * start) + 120
    stances = (
        at(one, "left_ankle")[f] - at(one, "right_ankle")[f]
        for one, f in ((result, frame), (squats, 120))
    )
    assert abs(np.subtract(*map(rot.length, stances))) < 0.1


def test_what_is_added_to_the_legs_keeps_the_feet_above_the_floor(clips, walk, projector):
    own = Layer(clips["run"].motion, mode="add")
    heights = (layer(walk, own, projector=projector, foot_planting=on) for on in (True, False))
    planted, loose = (one.places_of(foot_joints(walk.skeleton))[..., 1].min() for one in heights)
    assert loose < -0.02 < 0 < planted


def test_other_bone_axes_and_a_root_bone_change_nothing(clips, walk, arms):
    def run(change):
        own = Layer(change(arms), mask="upper_body", weight=0.6, start=0.3)
        aim = Aim("left_wrist", at(walk, "head")[100] + (0.4, 0, 0.2), 100 / 60)
        return layer(change(walk), own, aim, Hit((1, 0, 0), 2.4)).world_positions

    other = run(lambda one: under_root(with_other_axes(one, random_frames(one)), rot.yaw(1)))
    assert rot.length(other[:, 1:] - run(lambda one: one)).max() < 0.01
    assert np.ptp(other[:, 0], axis=0).max() < 1e-9


def test_a_body_with_no_roles_takes_layers_by_its_joints_names(arms, walk):
    skeleton = replace(walk.skeleton, roles={})
    base, own = (replace(one, skeleton=skeleton) for one in (walk, arms))
    shoulder, wrist = walk.skeleton.having("left_shoulder", "left_wrist")
    result = layer(base, Layer(own, mask=skeleton.names[shoulder]))
    assert_same_rotations(
        result.rotations[:, shoulder : wrist + 1], arms.rotations[:200, shoulder : wrist + 1]
    )
    assert_same_rotations(result.rotations[:, :shoulder], walk.rotations[:, :shoulder])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: Layer(m, mode="ad"), "Did you mean 'add'"),
        (lambda m: Layer(m, weight=[[1, 0], [0, 1]]), "rising times"),
        (lambda m: Layer(m, weight=-1), "the weight is -1"),
        (lambda m: Layer(m, start=2, stop=1), "after its start"),
        (lambda m: Layer(m, reference=m), "only a layer that adds"),
        (lambda m: Layer(3), "no source"),
        (lambda m: layer(m, m), "Motion is no layer"),
        (lambda m: layer(m, Layer(m, mask="uper_body")), "Did you mean 'upper_body'"),
        (lambda m: layer(m, Layer(m, sync=True)), "no whole gait cycle"),
        (lambda m: layer(Layer(m[:20], loop=True)), "no end"),
        (lambda m: layer(m, Layer(lambda _: {"left_hand": (0, 1, 0)})), "no key joint"),
        (lambda m: layer(m, Layer(lambda _: {"head": (0, 1)})), "no points for 'head'"),
        (lambda m: layer(m, Aim("left_toe", (0, 0, 0), 0.1)), "cannot aim"),
        (lambda m: Reach("head", (0, np.nan, 0)), "three numbers"),
        (lambda m: Hit((0, 0, 0)), "no direction"),
        (lambda m: layer(m, *(Reach("head", (0, 1, 0)) for _ in range(29))), "over 28 goals"),
        (lambda m: layer(lambda _: {}), "no body"),
    ],
)
def test_bad_input_is_refused(clips, call, message):
    with pytest.raises(MotiondbError, match=message):
        call(clips["idle"].motion[:30])
