from dataclasses import replace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from motiondb import FollowCurves, MotiondbError
from motiondb.decode.follow_curves import measure_curves
from motiondb.joins import fit_displacement, fitting
from motiondb.joins.fit_aims import CurveAim, curve_rows
from motiondb.joins.fit_freedoms import groups_of
from motiondb.joins.fit_puppet import Puppet, Rows
from motiondb.joins.fit_spline import Step, values_at
from motiondb.motion import contacts, ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.ik import find_hinge
from motiondb.motion.labelling import labelled
from motiondb.motion.skeleton import ARM, LEG, SIDES
from motiondb.plan.targets import CurveTarget
from motiondb_datasets import exercises, gait
from support import (
    assert_same_places,
    assert_same_rotations,
    elsewhere,
    random_frames,
    under_root,
    with_other_axes,
)

WALK = gait(speed=1.2, seconds=3).motion
STAND = exercises.idle().clip((), seed=0).motion[:240]
ANGLES = [f"{side}_{part}.angle" for side in SIDES for part in LEG[:2] + ARM[:2]]
BODY = ["pelvis", "chest", "head", *(f"{side}_{part}" for side in SIDES for part in LEG + ARM)]


def fitted(motion, *curves, free=None):
    free = np.ones(len(motion), bool) if free is None else free
    return fitting.fit_curves(motion, curves, ground.find_track(motion), 0.0, free)


def held(channel, value, start=0.0, stop=60.0):
    return CurveTarget(channel, (start, stop), (value, value))


def key(channel, value, time=2.0):
    return CurveTarget(channel, (time,), (value,))


def curve(motion, channel):
    return measure_curves(motion, [channel])[:, 0]


def error(motion, curves):
    times = np.arange(len(motion)) / motion.fps
    return np.sqrt(np.nanmean([(curve(motion, c.channel) - c.at(times)) ** 2 for c in curves]))


def acceleration(motion):
    return rot.length(np.diff(motion.world_positions, 2, axis=0)).max() * motion.fps**2


def bends(motion, like, limb):
    """Degrees about the hinge that the limb has in `like`, and degrees off that hinge's plane."""
    top, middle, end = motion.world_positions[:, limb].swapaxes(0, 1)
    upper, lower = rot.normalized(middle - top), rot.normalized(end - middle)
    hinge = rot.rotate(motion.world_rotations[:, limb[0]], find_hinge(like, limb))
    bend = np.arctan2(rot.dot(np.cross(upper, lower), hinge), rot.dot(upper, lower))
    return np.degrees(bend), np.degrees(np.arcsin(rot.dot(lower, hinge)))


def assert_feet_kept(before, after):
    joints, resting = contacts.foot_joints(before.skeleton), contacts.find_contacts(before) >= 0.5
    old, new = before.world_positions[:, joints], after.world_positions[:, joints]
    assert rot.length(new - old)[resting].max() < 1e-4
    assert (new[..., 1].min(axis=0) > old[..., 1].min(axis=0) - 1e-3).all()


def crouched(motion):
    """The curves of the same walk on knees that are bent further, with the arms further out."""
    values = measure_curves(motion, ANGLES) + np.tile([12, 20, 25, 30], 2)
    times = np.arange(len(motion)) / motion.fps
    return FollowCurves(times, dict(zip(ANGLES, values.T, strict=True))).targets


@pytest.mark.parametrize("fps", [30, 60, 120])
def test_limb_angles_are_followed_with_feet_and_detail_kept_at_any_rate(fps):
    def high_band(motion):
        matrices = rot.to_matrix(motion.rotations)
        return matrices - signals.smooth(matrices, 0.03 * fps, level_ends=True)

    walk = gait(speed=1.2, seconds=3, fps=fps).motion
    curves = crouched(walk)
    result = fitted(walk, *curves)
    assert error(result, curves) < 0.2 * error(walk, curves)
    assert ((high_band(result) - high_band(walk)) ** 2).sum() < 0.1 * (high_band(walk) ** 2).sum()
    assert acceleration(result) < 1.25 * acceleration(walk)
    assert_feet_kept(walk, result)


def test_a_blocking_pass_of_places_turns_standing_into_a_squat():
    squat = exercises.squats().clip((), seed=0).motion[:240]
    columns = [f"{role}.{axis}" for role in BODY for axis in "xyz"]
    curves = FollowCurves.of(squat, columns=columns, fps=5).targets
    result = fitted(STAND, *curves)
    assert error(result, curves) < 0.25 * error(STAND, curves)
    lowest = [curve(motion, "pelvis.y").min() for motion in (result, squat)]
    assert lowest[0] == pytest.approx(lowest[1], abs=0.03)
    assert_feet_kept(STAND, result)


def test_a_motion_fitted_to_its_own_curves_stays_as_it_is():
    assert_same_places(fitted(WALK, *FollowCurves.of(WALK).targets), WALK, metres=0.003)


@pytest.mark.parametrize(
    ("channel", "value", "within"),
    [("left_knee.angle", 70, 1), ("right_shoulder.angle", 120, 1), ("left_wrist.y", 1.4, 0.005)],
)
def test_a_lone_key_is_hit_and_fades_out_gently(channel, value, within):
    result = fitted(STAND, key(channel, value, 2.017))
    assert curve(result, channel)[121] == pytest.approx(value, abs=within)
    assert acceleration(result) < 25
    for far in (slice(30), slice(212, None)):
        assert np.array_equal(result.rotations[far], STAND.rotations[far])


def test_a_stretch_with_no_values_goes_back_to_the_capture():
    gap = CurveTarget("left_elbow.angle", (0, 0.5, 2, 3.5, 4), (90, 90, None, 90, 90))
    after, before = (curve(motion, gap.channel) for motion in (fitted(STAND, gap), STAND))
    assert after[[10, 230]] == pytest.approx(90, abs=3)
    assert after[120] == pytest.approx(before[120], abs=1)


def test_frames_that_are_not_free_are_unchanged_and_approached_smoothly():
    free = np.arange(len(STAND)) != 120
    result = fitted(STAND, held("left_elbow.angle", 100), held("pelvis.y", 0.8), free=free)
    assert np.array_equal(result.rotations[120], STAND.rotations[120])
    assert np.array_equal(result.translations[120], STAND.translations[120])
    assert curve(result, "left_elbow.angle")[[30, 210]] == pytest.approx(100, abs=3)
    assert acceleration(result) < 15


def test_rates_and_a_wholly_kept_motion_change_nothing():
    assert fitted(WALK, held("speed", 3), held("turn_rate", 20)) is WALK
    assert fitted(WALK, held("pelvis.y", 0.5), free=np.zeros(len(WALK), bool)) is WALK


def test_an_arm_s_angle_moves_only_that_arm_and_the_labels_are_kept():
    walk = WALK.with_labels(labelled(WALK))
    result = fitted(walk, held("left_elbow.angle", 100))
    moved = rot.angle_between(result.rotations, walk.rotations).max(axis=0) > 1e-9
    assert np.flatnonzero(moved).tolist() == [walk.skeleton.joint("left_elbow")]
    assert result.labels is walk.labels


@pytest.mark.parametrize("degrees", [0, 90, 180])
def test_a_swinging_arm_is_raised_to_its_own_side_without_a_flip(degrees):
    result = fitted(WALK, held("left_shoulder.angle", degrees))
    assert np.abs(curve(result, "left_shoulder.angle") - degrees).mean() < 12
    assert (curve(result, "left_elbow.x") - curve(result, "left_shoulder.x")).min() > -0.04
    own = result.rotations[:, WALK.skeleton.joint("left_shoulder")]
    assert np.degrees(rot.angle_between(own[1:], own[:-1])).max() * WALK.fps < 250


def test_a_knee_asked_to_fold_flat_gives_a_deep_squat_over_the_feet():
    result = fitted(STAND, held("left_knee.angle", 170), held("right_knee.angle", 170))
    assert curve(result, "left_knee.angle") == pytest.approx(147, abs=4)
    assert np.abs(curve(result, "left_ankle.z") - curve(result, "chest.z")).max() < 0.15
    assert_feet_kept(STAND, result)


def test_a_hand_asked_far_too_high_reaches_up_and_one_far_too_low_stoops():
    high, low = (fitted(STAND, held("left_wrist.y", height)) for height in (3, -1))
    assert curve(high, "left_wrist.y") == pytest.approx(2.0, abs=0.1)
    assert 0 < curve(low, "left_wrist.y").min() < 0.6
    assert max(acceleration(high), acceleration(low)) < 3 * acceleration(STAND)
    assert curve(low, "head.z").min() > 0
    assert_feet_kept(STAND, high)


REQUESTS = st.one_of(
    st.tuples(st.sampled_from(ANGLES), st.floats(-20, 200)),
    st.tuples(
        st.builds("{}.{}".format, st.sampled_from(BODY), st.sampled_from("xyz")), st.floats(-3, 3)
    ),
)


@settings(max_examples=12, phases=[Phase.generate])
@given(st.lists(st.tuples(st.sampled_from([held, key]), REQUESTS), min_size=1, max_size=3))
def test_whatever_is_asked_feet_rest_and_hinges_bend_only_their_own_way(requests):
    result = fitted(WALK, *(make(*request) for make, request in requests))
    assert_feet_kept(WALK, result)
    assert acceleration(result) < 4 * acceleration(WALK)
    for limb in (WALK.skeleton.limb(side, parts) for side in SIDES for parts in (LEG, ARM)):
        (bend, askew), (_, captured) = bends(result, WALK, limb), bends(WALK, WALK, limb)
        assert -0.5 < bend.min() <= bend.max() < 155
        assert np.abs(askew - captured).max() < 2


def with_twist_bone(motion, role):
    """A joint half way along the bone above `role`, which rolls about it."""
    old, joint = motion.skeleton, motion.skeleton.joint(role)
    parents = np.insert(old.parents + (old.parents >= joint), joint, old.parents[joint])
    parents[joint + 1] = joint
    offsets = np.insert(old.offsets, joint, old.offsets[joint], axis=0)
    translations = np.insert(motion.translations, joint, old.offsets[joint], axis=1)
    offsets[joint : joint + 2] /= 2
    translations[:, joint : joint + 2] /= 2
    roll = rot.about(rot.normalized(offsets[joint]), 0.5 * np.sin(np.arange(len(motion)) / 20))
    rotations = np.insert(motion.rotations, joint, roll, axis=1)
    rotations[:, joint + 1] = rot.multiply(rot.inverse(roll), rotations[:, joint + 1])
    skeleton = replace(
        old,
        names=(*old.names[:joint], "Twist", *old.names[joint:]),
        parents=parents,
        offsets=offsets,
        channels=(),
        end_sites=(),
        roles={name: own + (own >= joint) for name, own in old.roles.items()},
    )
    return replace(motion, skeleton=skeleton, rotations=rotations, translations=translations)


@pytest.mark.parametrize(
    "rig",
    [
        elsewhere,
        lambda motion: under_root(motion, rot.about([1, 0, 0], -np.pi / 2)),
        lambda motion: with_other_axes(motion, random_frames(motion)),
        lambda motion: with_twist_bone(motion, "left_knee"),
    ],
    ids=["elsewhere", "a still Z-up root", "other joint axes", "a twist bone"],
)
def test_the_same_body_on_another_rig_is_fitted_the_same(rig):
    curves = (
        held("left_knee.angle", 50),
        key("left_shoulder.angle", 70),
        held("right_wrist.y", 1.2),
    )
    result, expected = fitted(rig(WALK), *curves), rig(fitted(WALK, *curves))
    joints = result.skeleton.having(*BODY)
    assert rot.length(result.world_positions - expected.world_positions)[:, joints].max() < 0.03


def test_a_body_with_no_roles_follows_curves_on_its_own_names_and_keeps_its_place():
    bare = replace(WALK, skeleton=replace(WALK.skeleton, roles={}))
    knee, wrist = (WALK.skeleton.names[j] for j in WALK.skeleton.having("left_knee", "left_wrist"))
    curves = key(f"{knee}.angle", 100), held(f"{wrist}.y", 1.3)
    result = fitted(bare, *curves)
    assert curve(result, curves[0].channel)[120] == pytest.approx(100, abs=1)
    assert curve(result, curves[1].channel) == pytest.approx(1.3, abs=0.03)
    assert np.array_equal(result.translations, bare.translations)
    assert_same_rotations(result.rotations[:, 0], bare.rotations[:, 0])


def test_a_hand_that_is_labelled_as_resting_stays_while_the_body_sinks():
    wrist = STAND.skeleton.joint("left_wrist")
    leaning = replace(STAND, skeleton=replace(STAND.skeleton, holds=(wrist,)))
    labels = labelled(leaning)
    resting = {**labels.contacts, STAND.skeleton.names[wrist]: np.ones(len(STAND))}
    result = fitted(leaning.with_labels(replace(labels, contacts=resting)), key("pelvis.y", 0.9))
    assert curve(result, "pelvis.y")[120] == pytest.approx(0.9, abs=0.02)
    assert rot.length(result.world_positions - STAND.world_positions)[:, wrist].max() < 1e-4


def test_solving_in_stretches_gives_what_solving_at_once_does(monkeypatch):
    walk = gait(speed=1.2, seconds=7, fps=30).motion
    curves = held("pelvis.y", 0.85), held("left_elbow.angle", 80)
    whole = fitted(walk, *curves)
    assert np.array_equal(fitted(walk, *curves).rotations, whole.rotations)
    monkeypatch.setattr(fit_displacement, "STRETCH_KNOTS", 40)
    assert_same_places(fitted(walk, *curves), whole, metres=0.005)


@pytest.mark.parametrize("frames", [1, 2, 5])
def test_a_motion_of_a_few_frames_is_fitted(frames):
    result = fitted(STAND[:frames], key("left_knee.angle", 40, 0.0))
    assert curve(result, "left_knee.angle")[0] == pytest.approx(40, abs=1)


def test_a_joint_that_is_unknown_or_has_no_angle_is_named():
    with pytest.raises(MotiondbError, match="left_knee"):
        fitted(WALK, held("left_kne.angle", 10))
    with pytest.raises(MotiondbError, match="no angle"):
        fitted(WALK, held("pelvis.angle", 10))


def test_the_slopes_of_places_are_those_of_small_steps():
    curves = [held(f"left_wrist.{axis}", 0.5) for axis in "xyz"]
    [group] = groups_of(WALK.skeleton, curves, contacts.feet(WALK.skeleton))
    puppet, frames = Puppet(WALK, group.gives, ground.find_track(WALK)), np.arange(0, 180, 30)
    weights = {CurveAim(puppet, own): np.ones(len(frames)) for own in curves}
    values, step = np.random.default_rng(0).normal(0, 0.2, (2, len(frames), len(puppet.costs)))
    [at], [beside] = (
        curve_rows(puppet.pose(frames, own), weights, 0.0) for own in (values, values + 1e-6 * step)
    )
    expected = (at.slopes @ step[..., None])[..., 0]
    np.testing.assert_allclose((beside.miss - at.miss) / 1e-6, expected, atol=0.02)


@pytest.mark.parametrize("width", [1, 3, 9])
def test_a_step_on_the_knots_is_the_least_squares_one(width):
    rng, along = np.random.default_rng(width), np.linspace(0, 4.9, 30)
    miss, slopes = rng.normal(size=(30, 4)), rng.normal(size=(30, 4, width))
    step = Step(np.zeros((8, width)))
    step.add(along, np.ones(30), [Rows(miss, slopes, 1.0)])
    dense = np.einsum("frv,fk->frkv", slopes, values_at(np.eye(8), along)).reshape(120, -1)
    expected = np.linalg.solve(dense.T @ dense + 0.1 * np.eye(8 * width), -dense.T @ miss.ravel())
    change = step.solve(np.full((8, width), 0.1), np.zeros(8, bool))
    np.testing.assert_allclose(change.ravel(), expected, atol=1e-9)


def test_a_fit_that_would_change_too_much_detail_is_made_smoother(monkeypatch):
    times = np.arange(len(WALK)) / WALK.fps
    values = curve(WALK, "left_elbow.angle") + 20 + 20 * np.sin(2 * np.pi * 2.5 * times)
    shaking = FollowCurves(times, {"left_elbow.angle": values}).targets
    usual = fitting.detail_change(WALK, fitted(WALK, *shaking))
    monkeypatch.setattr(fitting, "DETAIL_BUDGET", usual / 2)
    assert 0 < fitting.detail_change(WALK, fitted(WALK, *shaking)) < usual / 2
