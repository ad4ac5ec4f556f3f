from copy import copy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motiondb
from motiondb import (
    Aim,
    BlendedPose,
    BlendSpace,
    Hit,
    Intent,
    Layer,
    Layers,
    LookAt,
    Matcher,
    MotiondbError,
    MotiondbWarning,
    Projector,
    Reach,
    Trajectories,
    layer,
)
from motiondb.control.layers.clips import recording
from motiondb.control.layers.masks import mask_weights
from motiondb.diagnostics import measures
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import foot_joints
from motiondb.motion.space import Space
from support import (
    assert_same_places,
    assert_same_rotations,
    random_frames,
    under_root,
    with_other_axes,
    with_t_pose_first,
)

METHODS = ("projected", "joints")


@pytest.fixture(scope="module")
def walk(clips):
    return clips["walk_curve_left"].motion[:200]


@pytest.fixture(scope="module")
def arms(clips):
    return clips["arm_raises"].motion


@pytest.fixture(scope="module")
def projector(clips):
    names = (
        "walk_curve_left",
        "arm_raises",
        "side_bends",
        "twists",
        "squats",
        "jumping_jacks",
        "run",
    )
    return Projector(*(clips[name].motion for name in names))


def at(motion, role):
    return motion.world_positions[:, motion.skeleton.roles[role]]


def from_chest(motion, role):
    chest = motion.world_rotations[:, motion.skeleton.roles["chest"]]
    return rot.rotate(rot.inverse(chest), at(motion, role) - at(motion, "chest"))


def feet_moved(a, b):
    feet = foot_joints(a.skeleton)
    return rot.length(a.places_of(feet) - b.places_of(feet)).max()


def jolt(motion):
    return measures.acceleration(motion).max()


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


@pytest.mark.parametrize("kind", ["clip", "blend", "matcher"])
def test_trajectories_tell_what_was_and_what_will_be(db, clips, projector, kind):
    source, control = {
        "clip": lambda: (clips["walk"].motion, None),
        "blend": lambda: (BlendSpace(db), {"speed": 1.4, "turn_rate": 25}),
        "matcher": lambda: (Matcher(db), Intent((0, 1.2))),
    }[kind]()
    stack, poses, told = Layers(source, projector=projector), [], None
    for frame in range(301):
        poses.append(stack.step(control, bool(frame) / 60))
        told = stack.trajectories if frame == 240 else told
    then, keys = poses[180::10], poses[0].skeleton.having(*Trajectories.roles)
    roots, now = np.array([pose.root for pose in then]), np.array(poses[240].root)
    places = np.array(
        [pose.world_positions[keys] - (pose.root[0], 0, pose.root[1]) for pose in then]
    )
    errors = rot.length(rot.rotate(rot.yaw(-roots[:, 2, None]), places) - told.joints)
    assert errors[:7].max() < 0.04
    assert errors[7:].mean() < (0.1 if kind == "matcher" else 0.03)
    seen = (ground.planar(roots) - ground.planar(now)) * np.exp(-1j * now[2])
    assert np.abs(seen - ground.planar(told.root)).max() < 0.15


def test_a_live_base_alone_is_itself_and_layers_come_and_go(db, arms, projector):
    space, stack = BlendSpace(db), Layers(BlendSpace(db), projector=projector)
    wave, poses = Layer(arms[60:], mask="right_arm"), []
    for frame in range(200):
        if frame in (40, 120):
            (stack.add if frame == 40 else stack.remove)(wave)
        poses.append((stack.step({"speed": 1.5}, 1 / 60), space.step({"speed": 1.5}, 1 / 60)))
    layered, alone = (BlendedPose.as_motion(own, 60) for own in zip(*poses, strict=True))
    apart = rot.length(layered.world_positions - alone.world_positions).max(axis=1)
    assert max(apart[:40].max(), apart[140:].max()) < 1e-9 < 0.3 < apart[80]
    assert not stack.playing
    assert jolt(layered) < 2.5 * jolt(alone)


def stepped(stack, frames, control=None):
    return BlendedPose.as_motion([stack.step(control, 1 / 60) for _ in range(frames)], 60)


def biggest_step(motion):
    return rot.length(np.diff(motion.world_positions, axis=0)).max()


def test_a_layer_that_outlasts_a_clip_at_run_time_still_fades_out(clips, arms, projector):
    stack = Layers(clips["idle"].motion[:30], projector=projector)
    stack.add(Layer(arms[:130], mask="arms"))
    stack.add(Reach("left_wrist", (0.5, 1.4, 0.1), start=2.4, stop=3.4))
    assert biggest_step(stepped(stack, 220)) < 0.25


def test_a_live_layer_that_is_added_again_while_it_fades_comes_back(db, clips, projector):
    stack = Layers(clips["idle"].motion, projector=projector)
    running, parts = Layer(BlendSpace(db), mask="arms", control={"speed": 3}), []
    for change, frames in ((stack.add, 40), (stack.remove, 8), (stack.add, 40)):
        change(running)
        parts.append(stepped(stack, frames).world_positions)
    assert stack.playing == (running,)
    assert rot.length(np.diff(np.vstack(parts), axis=0)).max() < 0.08


@pytest.mark.parametrize("kind", ["blend", "matcher"])
def test_a_copy_goes_on_by_itself(db, arms, projector, kind):
    base, control = (
        (BlendSpace(db), {"speed": 2}) if kind == "blend" else (Matcher(db), Intent((0, 1)))
    )
    own = Layer(arms, mode="add", mask="arms"), LookAt((2, 1.6, 9))
    stack = Layers(base, *own, projector=projector)
    stepped(stack, 70, control)
    other = copy(stack)
    assert_same_places(stepped(stack, 30), stepped(other, 30), 0)
    assert other.playing == own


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


def test_a_live_source_can_be_a_layer(db, clips, projector):
    own = Layer(BlendSpace(db), mask="lower_body", control={"speed": 1.5})
    result = layer(clips["arm_raises"].motion[:240], own, projector=projector)
    assert rot.length(np.diff(at(result, "pelvis")[[0, -1]], axis=0)) == pytest.approx(6, rel=0.03)
    assert at(result, "left_wrist")[:, 1].max() > 1.6


def test_a_hand_that_is_given_alone_gets_its_arm_from_the_capture(walk, arms, projector):
    keys = recording(arms).reel.keys[:, Trajectories.roles.index("left_wrist")]

    def hand(times):
        return {"left_wrist": keys.take(np.rint(times * 60).astype(int), axis=0, mode="clip")}

    errors = []
    for method in METHODS:
        result = layer(walk, Layer(hand), method=method, projector=projector)
        errors.append(
            rot.length(
                from_chest(result, "left_elbow") - from_chest(arms[:200], "left_elbow")
            ).mean()
        )
        assert feet_moved(result, walk) < 0.002
    assert errors[0] < min(0.04, errors[1])


def test_an_impossible_request_is_drawn_back_toward_the_capture(clips, walk, projector):
    wild = Layer(clips["side_bends"].motion, mode="add", mask="upper_body", weight=4)
    natural, plain = (layer(walk, wild, method=method, projector=projector) for method in METHODS)
    assert projector.beyond_limits(natural).max() < 1e-3 < 20 < projector.beyond_limits(plain).max()
    leans = [
        rot.vector_angle(at(one, "head") - at(one, "pelvis"), np.eye(3)[1]).max()
        for one in (natural, plain)
    ]
    assert leans[0] < 0.9 * leans[1]
    with pytest.warns(MotiondbWarning, match="from its curve"):
        result = layer(walk, Layer(lambda _: {"left_wrist": (0, 3, -2)}), projector=projector)
    assert at(result, "head")[:, 1].min() > at(walk, "head")[:, 1].min() - 0.1


def test_the_projector_takes_noise_out_of_trajectories(clips, projector):
    held = motiondb.resample(replace(clips["jumping_jacks"].motion[:200], fps=54), 60)
    keys = recording(held).reel.keys[:, :12].copy()
    noise = signals.smooth(np.random.default_rng(0).normal(size=(len(keys) + 80, 11, 3)), 9)[40:-40]
    keys[:, :11] += noise * 0.05 / noise.std()

    def noisy(times):
        own = keys.take(np.rint(times * 60).astype(int), axis=0, mode="clip").swapaxes(0, 1)
        return dict(zip((*Trajectories.roles, "root"), own, strict=True))

    with pytest.warns(MotiondbWarning, match="from its curve"):
        results = [
            layer(noisy, seconds=held.seconds, method=m, projector=projector) for m in METHODS
        ]
    ours, plain = (rot.length(one.world_positions - held.world_positions).mean() for one in results)
    assert ours < 0.6 * plain
    assert jolt(results[0]) < 1.5 * jolt(held)


@settings(max_examples=15)
@given(st.tuples(*[st.floats(-1, 1)] * 3), st.sampled_from([80, 100]), st.booleans())
def test_an_aimed_strike_lands_on_time_within_the_limits(
    clips, walk, projector, way, frame, walking
):
    strike = Layer(clips["arm_raises"].motion, mask="upper_body")
    base = [walk, strike] if walking else [clips["arm_raises"].motion[:200]]
    before = layer(*base, projector=projector)
    target = at(before, "right_wrist")[frame] + np.multiply(way, 0.11)
    result = layer(*base, Aim("right_wrist", target, frame / 60), projector=projector)
    assert rot.length(at(result, "right_wrist")[frame] - target) < 0.005
    assert projector.beyond_limits(result).max() <= projector.beyond_limits(before).max() + 1e-3
    assert feet_moved(result, before) < 0.002
    assert_same_places(result[: frame - 21], before[: frame - 21])
    assert_same_places(result[frame + 31 :], before[frame + 31 :])
    speeds = (signals.rate(at(one, "right_wrist"), 60)[frame] for one in (result, before))
    assert rot.length(np.subtract(*speeds)) < 0.25


def test_an_aim_with_no_time_takes_the_farthest_stretch(clips, projector):
    jacks = clips["jumping_jacks"].motion[:60]
    away = (at(jacks, "left_wrist") - at(jacks, "chest"))[:, ::2]
    frame = int(rot.length(away).argmax())
    target = at(jacks, "left_wrist")[frame] + (-0.1, 0, 0.1)
    idle = (
        Layer(clips["twists"].motion, weight=0),
        Layer(clips["twists"].motion, weight=[[1, 0], [2, 1]]),
    )
    result = layer(jacks, *idle, Aim("left_wrist", target), projector=projector)
    assert rot.length(at(result, "left_wrist")[frame] - target) < 0.002


def test_a_reach_holds_its_target_while_the_body_walks_past(walk, projector):
    target = at(walk, "right_shoulder")[100] + (-0.35, 0, 0.1)
    result = layer(walk, Reach("right_wrist", target, start=1, stop=2.3), projector=projector)
    assert rot.length(at(result, "right_wrist")[90:108] - target).max() < 0.003
    assert feet_moved(result, walk) < 0.002
    assert jolt(result) < 1.5 * jolt(walk)


def test_limits_come_from_the_capture_and_slack_widens_them(walk):
    overhead = Reach("left_wrist", lambda time: at(walk, "head")[round(60 * time)] + (0.3, 0.25, 0))
    with pytest.warns(MotiondbWarning, match="reach 1 is off by .* give more slack"):
        result = layer(walk, overhead, projector=(strict := Projector(walk, slack_degrees=0)))
    assert strict.beyond_limits(result).max() < 1e-3
    result = layer(walk, overhead, projector=Projector(walk, slack_degrees=170))
    assert at(result, "left_wrist")[:, 1].min() > at(walk, "head")[:, 1].min() + 0.2


@pytest.mark.parametrize("target", [(3, 1.5, 4), (-2, 2.5, 5), (0, 0.3, 3)])
def test_the_face_turns_to_what_is_looked_at(clips, target):
    idle = clips["idle"].motion[:60]
    result = layer(
        idle, LookAt(target), projector=Projector(idle, clips["twists"].motion, slack_degrees=40)
    )
    gaze = rot.rotate(result.world_rotations[:, idle.skeleton.roles["head"]], [0, 0, 1])
    assert np.degrees(rot.vector_angle(gaze, np.array(target) - at(result, "head"))).max() < 2
    assert feet_moved(result, idle) < 0.002


def test_a_target_that_passes_behind_does_not_snap_the_head(clips, projector):
    idle = clips["idle"].motion[:180]
    circling = LookAt(lambda time: (3 * np.sin(2 * time), 1.6, 3 * np.cos(2 * time)))
    with pytest.warns(MotiondbWarning, match="look 1"):  # where the neck turns no further
        result = layer(idle, circling, projector=projector)
    head = result.world_rotations[:, idle.skeleton.roles["head"]]
    with pytest.warns(MotiondbWarning, match="behind the body"):
        assert_same_places(layer(idle, LookAt((0, 1.6, -5)), projector=projector), idle, 0.01)
    assert np.degrees(rot.angle_between(head[1:], head[:-1])).max() < 9


@pytest.mark.parametrize("height", [0, 1.5, 2.5])
@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_walking_over_or_under_a_target_does_not_whip_the_head(clips, projector, height):
    result = layer(clips["walk"].motion, LookAt((0, height, 3)), projector=projector)
    head = result.world_rotations[:, result.skeleton.roles["head"]]
    assert np.degrees(rot.angle_between(head[1:], head[:-1])).max() < 5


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


def test_a_hit_throws_the_chest_and_is_over(walk, projector):
    result = layer(walk, Hit((2, 0, 0), 1.0, metres=0.1), projector=projector)
    thrown = at(result, "chest") - at(walk, "chest")
    assert thrown[68] == pytest.approx((0.1, 0, 0), abs=0.005)
    assert np.abs(thrown[:61]).max() < 1e-9 > np.abs(thrown[114:]).max()
    assert feet_moved(result, walk) < 0.002


def test_other_bone_axes_and_a_root_bone_change_nothing(clips, walk, arms):
    def run(change):
        own = Layer(change(arms), mask="upper_body", weight=0.6, start=0.3)
        aim = Aim("left_wrist", at(walk, "head")[100] + (0.4, 0, 0.2), 100 / 60)
        return layer(change(walk), own, aim, Hit((1, 0, 0), 2.4)).world_positions

    other = run(lambda one: under_root(with_other_axes(one, random_frames(one)), rot.yaw(1)))
    assert rot.length(other[:, 1:] - run(lambda one: one)).max() < 0.01
    assert np.ptp(other[:, 0], axis=0).max() < 1e-9


def test_targets_are_on_the_sources_own_axes(arms):
    motion = replace(arms[:30], skeleton=replace(arms.skeleton, space=Space(1, "z")))
    target = at(arms, "left_wrist")[0] + (0.1, 0.1, 0)
    result = layer(
        motion, Reach("left_wrist", (target[0], -target[2], target[1])), projector=Projector(arms)
    )
    assert rot.length(at(result, "left_wrist") - target).max() < 0.003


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


@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_a_captured_punch_is_aimed_over_another_rigs_walk(mocap):
    walk = motiondb.load(mocap / "bandai/dataset-2_walk_normal_001.bvh")
    boxing = Layer(motiondb.load(mocap / "martial/17_10.bvh")[200:900], mask="upper_body")
    before = layer(walk, boxing)
    frame = 20 + int(rot.length(from_chest(before, "left_wrist"))[20:-20].argmax())
    target = at(before, "left_wrist")[frame] + (0.1, -0.15, 0.1)
    result = layer(walk, boxing, Aim("left_wrist", target, frame / walk.fps))
    assert rot.length(at(result, "left_wrist")[frame] - target) < 0.01
    assert feet_moved(result, walk) < 0.002
