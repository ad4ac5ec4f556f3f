from copy import copy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motiondb
from motiondb import (
    BlendedPose,
    BlendSpace,
    Controls,
    FollowPath,
    MotiondbError,
    MotiondbWarning,
    blend,
)
from motiondb.control import gait
from motiondb.control.blend.blending import blend_explained
from motiondb.control.blend.cardinal import fit_basis, weigh
from motiondb.decode.follow_path import course_walked, path_gaps
from motiondb.diagnostics import measures
from motiondb.kernels import lean_kernel
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import find_contacts
from motiondb_datasets import gait as generated
from motiondb_preprocessing import build
from support import (
    assert_same_places,
    assert_same_rotations,
    random_frames,
    under_root,
    with_other_axes,
)


def held(space, seconds=4, **parameters):
    return blend(space, Controls([0, seconds], {name: [v, v] for name, v in parameters.items()}))


def cycle(space, example):
    space._mix.strides["phase"] = example.phase
    return held(space, example.stop - example.start, **example.parameters)


def pace(motion):
    """Speed and degrees a second, from the pelvis alone."""
    moves = np.diff(ground.planar(course_walked(motion)))[40:-40] * motion.fps
    slope = np.polyfit(np.arange(len(moves)), np.unwrap(np.angle(moves)), 1)[0]
    return np.abs(moves).mean(), np.degrees(slope) * motion.fps


def built(folder, **motions):
    for name, motion in motions.items():
        motiondb.save(motion, folder / f"{name}.npz")
    return build(folder)


@pytest.mark.parametrize("name", ["walk", "run", "walk_curve_left"])
def test_the_phase_is_0_as_the_right_foot_lands_and_a_half_as_the_left_does(clips, name):
    clip = clips[name]
    phases = gait.phases(find_contacts(clip.motion), 60)
    # The generated contacts begin when the foot is flat, which is a little after it lands.
    left, right = (
        phases[[start for start, _ in signals.runs(clip.contacts[:, heel])][1:-1]] % 1
        for heel in (0, 2)
    )
    assert 0 < right.min() <= right.max() < 0.2
    assert left == pytest.approx(np.full(len(left), right.mean() + 0.5), abs=0.04)


@pytest.mark.parametrize("name", ["jumping_jacks", "idle", "squats"])
def test_feet_that_do_not_take_turns_have_no_cycle(clips, name):
    contacts = find_contacts(clips[name].motion)
    assert not len(gait.cycles(contacts, 60))
    assert np.isnan(gait.phases(contacts, 60)).all()


@lean_kernel
def weigh_all(basis, places, weights):
    for row in range(len(places)):
        weigh(basis, places[row], weights[row])


def weights_at(basis, places):
    weigh_all(basis, places.copy(), weights := np.empty((len(places), len(basis.centres))))
    return weights


@given(st.integers(1, 30), st.integers(1, 5), st.integers(0, 10**6))
def test_weights_are_cardinal_and_sum_to_one(count, size, seed):
    random = np.random.default_rng(seed)
    centres = np.unique(random.integers(-4, 5, (count, size)), axis=0).astype(float)
    basis = fit_basis(centres + random.uniform(-0.2, 0.2, centres.shape))
    np.testing.assert_allclose(weights_at(basis, basis.centres), np.eye(len(centres)), atol=1e-8)
    np.testing.assert_allclose(weights_at(basis, random.normal(size=(20, size)) * 9).sum(axis=1), 1)


def test_each_example_begins_as_a_foot_lands(db):
    space = BlendSpace(db)
    for example in space.examples:
        clip = db.clip(example.source, mirrored=example.mirrored)
        frame = clip.start + int((example.start - clip.first_second) * db.fps) + 1
        assert 0 <= space.phases[frame] - example.phase < 0.03


def test_corrected_weights_are_still_cardinal(db):
    space = BlendSpace(db)
    weights = [space.weights(example.parameters) for example in space.examples]
    assert len(weights) > 8
    np.testing.assert_allclose(weights, np.eye(len(weights)), atol=1e-6)


@settings(max_examples=12)
@given(st.integers(0, 100))
def test_an_examples_own_parameters_give_its_cycle_back(db, number):
    space = BlendSpace(db, foot_locking=False)
    example = space.examples[number % len(space.examples)]
    clip = db.clip(example.source, mirrored=example.mirrored)
    result = cycle(space, example)
    first = (example.start - clip.first_second) * db.fps
    captured = db.take(clip.start, clip.stop).at(first + np.arange(len(result)))
    # All that may part them is what closes the cycle: at most half of the gap between its ends.
    ends = db.take(clip.start, clip.stop).at(
        first + np.array([0, example.stop - example.start]) * db.fps
    )
    gap = rot.angle_between(*ends.poses.rotations).max()
    assert_same_rotations(result.rotations[:, 1:], captured.poses.rotations[:, 1:], gap / 2 + 0.05)
    steps = np.diff(ground.planar(captured.placed().world_positions[[0, -1], 0, ::2]))
    assert abs(np.diff(ground.planar(result.world_positions[[0, -1], 0, ::2]))) == pytest.approx(
        abs(steps), abs=0.04
    )


def test_a_steady_gait_comes_back_as_it_was(tmp_path):
    source = generated(speed=1.3, seconds=6, detail=0).motion
    space = BlendSpace(built(tmp_path, walk=source), foot_locking=False)
    (example,) = space.examples
    result = cycle(space, example)[:55]
    wanted = signals.interpolate(source.world_positions, example.start * 60 + np.arange(55))
    distances = (rot.length(own - own[0, 0]) for own in (result.world_positions, wanted))
    np.testing.assert_allclose(*distances, atol=0.004)


@settings(max_examples=5)
@given(st.integers(0, 10**6))
def test_the_sign_of_a_quaternion_changes_nothing(walks, seed):
    signs = np.random.default_rng(seed).choice(np.float32([-1, 1]), walks.rotations.shape[:2])
    flipped = walks.changed(rotations=walks.rotations * signs[..., None])
    assert_same_places(held(flipped, 1, speed=2.0), held(walks, 1, speed=2.0), 1e-6)


@settings(max_examples=15)
@given(st.floats(0.7, 3.9), st.floats(-55, 55))
def test_the_asked_parameters_are_the_ones_reached(db, speed, turn_rate):
    result = held(db, 6, speed=speed, turn_rate=turn_rate)
    reached = pace(result)
    assert reached[0] == pytest.approx(speed, rel=0.03)
    assert reached[1] == pytest.approx(turn_rate, abs=1)
    assert measures.foot_slide(result).mean() < 0.06


def test_the_weights_and_not_the_tempo_make_the_speed(walks):
    space = BlendSpace(walks)
    space.step({"speed": 2.1}, 0)
    assert abs(space.weights() @ [e.parameters["speed"] for e in space.examples] - 2.1) > 0.03
    assert space._mix.strides["tempo"] == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize("moment", [1.0, 1.15, 1.3, 1.45, 1.7])
def test_a_change_between_walk_and_run_in_mid_stride_is_smooth(db, clips, moment):
    rows = {"speed": [1.1, 3.4, 1.1, None], "turn_rate": [30, -30, 0, None]}
    result = blend(db, Controls([0, moment, 2 * moment + 1, 6], rows))
    assert (
        measures.acceleration(result).max()
        < 1.2 * measures.acceleration(clips["run_fast"].motion).max()
    )
    assert measures.foot_slide(result).mean() < 0.05


def test_any_time_step_leads_to_the_same_place(db):
    ends = []
    for rate in (10, 60, 240):
        space = BlendSpace(db)
        space.step({"speed": 1.0}, 0)
        ends.append(
            [space.step({"speed": 2.8, "turn_rate": 20}, 1 / rate) for _ in range(3 * rate)][-1]
        )
    assert np.ptp([pose.place for pose in ends], axis=0).max() < 0.06
    assert np.ptp([pose.facing for pose in ends]) < 0.6


def test_a_copy_goes_on_by_itself(db):
    space = BlendSpace(db, place=(2, 1), facing=90)
    assert space.step(None, 0).place == pytest.approx((2, 1))
    space.step({"speed": 2}, 0.4)
    other = copy(space)
    first, _, again = space.step(None, 0.3), space.step({"speed": 1}, 1), other.step(None, 0.3)
    np.testing.assert_array_equal(first.world_positions, again.world_positions)
    assert first.facing == pytest.approx(90, abs=8)


def test_a_parameter_out_of_range_is_clamped_and_said_once(db):
    space = BlendSpace(db)
    with pytest.warns(
        MotiondbWarning, match="speed of 20 m/s is clamped: the examples reach"
    ) as said:
        poses = [space.step({"speed": 20 + step}, 1 / 60) for step in range(200)]
    assert (len(said), space.clamped) == (1, {"speed"})
    assert pace(BlendedPose.as_motion(poses, 60))[0] == pytest.approx(
        space.ranges["speed"][1], rel=0.02
    )
    space.step({"speed": 2}, 0)
    assert not space.clamped


@pytest.fixture(scope="module")
def styled(tmp_path_factory):
    """Two walks, each also with a bowed head and going sideways."""
    motions = {}
    for name, speed in (("slow", 0.9), ("quick", 1.6)):
        motions[name] = walk = generated(speed=speed, detail=0).motion
        turns = walk.rotations.copy()
        turns[:, walk.skeleton.roles["neck"]] = rot.about([1, 0, 0], 0.8)
        motions[f"{name}_bowed"] = replace(walk, rotations=turns)
    return built(tmp_path_factory.mktemp("styled"), **motions)


def bow(motion):
    return rot.angle_between(
        motion.rotations[:, motion.skeleton.roles["neck"]], rot.IDENTITY
    ).mean()


def test_a_users_parameter_blends_between_styles(styled, tmp_path):
    (table := tmp_path / "moods.csv").write_text("Clip;Sad\nslow_bowed;2,0\nquick_bowed.npz;2\n")
    space = BlendSpace(styled, parameters=table)
    results = [held(space, speed=1.2, sad=sad) for sad in (0, 1, 2)]
    assert [bow(one) for one in results] == pytest.approx([0, 0.4, 0.8], abs=0.06)
    assert [pace(one)[0] for one in results] == pytest.approx([1.2] * 3, rel=0.02)


def test_a_column_of_words_gives_a_parameter_for_each(styled):
    words = {f"{name}_bowed": {"Style": "Sad"} for name in ("slow", "quick")}
    space = BlendSpace(styled, parameters=words)
    asked = {"style": "sad"}, {"style": "none"}, {"style.sad": 0.5}
    assert [bow(held(space, 1, **own)) for own in asked] == pytest.approx([0.8, 0, 0.4], abs=0.06)
    with pytest.raises(MotiondbError, match=r"no clip has the style 'sadd'. Did you mean 'sad'"):
        space.step({"style": "sadd"}, 0)


@pytest.mark.parametrize("speed", [1.0, 2.8])
def test_a_path_is_followed_to_its_end(db, speed):
    around = np.linspace(0, 2 * np.pi, 60)
    path = FollowPath(
        6 * np.column_stack([np.sin(around), np.sin(2 * around) / 2]) + 3, speed=speed
    )
    result = blend(db, path=path)
    assert path_gaps(result, path.target).mean() < 0.02 * (1 + speed)
    assert np.abs(result.world_positions[[0, -1], 0, ::2] - 3).max() < 0.1
    assert result.seconds == pytest.approx(path.target.marks[-1] / speed, rel=0.01)
    assert measures.foot_slide(result).mean() < 0.05


def test_controls_give_the_speed_along_a_path(db):
    result = blend(db, Controls([0, 4], {"speed": [1, 3]}), path=FollowPath([(0, 0), (0, 16)]))
    assert (pace(result[:200])[0], pace(result[280:])[0]) == pytest.approx((1, 3), rel=0.05)


def test_other_bone_axes_and_a_root_bone_change_nothing(clips, tmp_path):
    def other(motion):
        return under_root(with_other_axes(motion, random_frames(motion)))

    results = []
    for name, change in (("plain", lambda motion: motion), ("other", other)):
        (tmp_path / name).mkdir()
        db = built(tmp_path / name, **{own: change(clips[own].motion) for own in ("walk", "run")})
        results.append(held(db, 2, speed=1.9).world_positions)
    assert rot.length(results[1][:, 1:] - results[0]).max() < 0.01


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda db: BlendSpace(db, tags="exercise"), "no gait cycle"),
        (
            lambda db: BlendSpace(db, parameters={"wolk": {"sad": 1}}),
            "no clip 'wolk'. Did you mean",
        ),
        (lambda db: BlendSpace(db, parameters={"walk": {"speed": 1}}), "'speed' is measured"),
        (lambda db: BlendSpace(db).step({"sped": 1}, 0), "Did you mean 'speed'"),
        (lambda db: BlendSpace(db).step({"speed": np.nan}, 0), "speed is nan"),
        (lambda db: BlendSpace(db).step(1.2, 0), "Mapping is needed"),
        (lambda db: blend(db), "nothing to follow"),
        (lambda db: blend(db, Controls([0], {"speed": [1]})), "only one row"),
        (lambda db: Controls([0, 1], {"speed": [1]}), "a value of each parameter"),
        (
            lambda db: blend(
                db, Controls([0], {"turn_rate": [1]}), path=FollowPath([(0, 0), (0, 1)])
            ),
            "sets the",
        ),
        (lambda db: BlendSpace(db, facing=np.nan), "a facing is nan"),
        (lambda db: BlendSpace(db).step({"speed": 10**400}, 0), "Give a number"),
        (lambda db: Controls([0], {"speed": [1], "Speed": [2]}), "name the same parameter"),
    ],
)
def test_bad_input_is_refused(db, call, message):
    with pytest.raises(MotiondbError, match=message):
        call(db)


@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_captured_sideways_and_backwards_walks_give_a_direction(mocap):
    space = BlendSpace(build(mocap / "walkers", mirror=True))
    for direction in (0, 45, 90, -90, 180):
        result = held(space, 5, speed=0.9, direction=direction)
        track = ground.find_track(result)[30:-30]
        way = np.angle(ground.planar(ground.steps_of(track)).sum(), deg=True)
        assert abs((way - direction + 180) % 360 - 180) < 4
        assert pace(result)[0] == pytest.approx(0.9, rel=0.04)
    for direction in (90, 180):  # a forward run must not be mixed in to go faster
        with pytest.warns(MotiondbWarning, match="speed of 3 m/s is clamped.* in that direction"):
            result = held(space, 5, speed=3, direction=direction)
        assert 0.9 < pace(result)[0] < 2
        assert measures.acceleration(result).max() < 50


def test_a_timed_path_tells_its_timing_and_one_that_waits_is_refused(db):
    points = [(0, 0), (0, 3), (0, 8)]
    fits = blend_explained(db, None, FollowPath(points, times=[0, 3, 5.5])).fits
    assert [(fit.name, fit.worst < 15) for fit in fits] == [("path", True), ("timing", True)]
    with pytest.raises(MotiondbError, match="does not stand"):
        blend(db, path=FollowPath([(0, 0), (0, 3), (0, 3), (0, 6)], times=[0, 2, 5, 7]))


def test_a_parameter_that_no_cycle_has_is_warned_of(db):
    with pytest.warns(MotiondbWarning, match="'sad' is the same in every gait cycle"):
        BlendSpace(db, parameters={"squats": {"sad": 1}})
