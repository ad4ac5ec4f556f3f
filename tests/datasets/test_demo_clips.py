import csv

import numpy as np
import pytest

import motiondb
from motiondb.motion import rotations as rot
from motiondb_datasets import body, demo_clips, write_demo_clips

FEET = ("left_ankle", "left_toe", "right_ankle", "right_toe")


@pytest.fixture(scope="module")
def clips():
    return demo_clips()


def places(motion, *roles):
    return motion.world_positions[:, motion.skeleton.having(*roles)]


def knee_degrees(motion):
    knees = motion.rotations[:, motion.skeleton.having("left_knee", "right_knee")]
    return np.degrees(rot.angle_between(knees, rot.IDENTITY))


def body_pose(motion):
    """(frames, joints, 3) from the ground below the pelvis, for a clip that faces +Z."""
    return motion.world_positions - motion.world_positions[:, :1] * [1, 0, 1]


def test_the_library_has_the_promised_clips_and_length(clips):
    assert {"idle", "start", "stop", "walk", "run", "squats", "jumping_jacks"} <= clips.keys()
    assert 120 <= sum(clip.motion.seconds for clip in clips.values()) <= 180
    assert {clip.motion.fps for clip in clips.values()} == {60}


def test_a_joint_is_still_exactly_where_it_is_marked_as_in_contact(clips):
    for name, clip in clips.items():
        steps = rot.length(np.diff(places(clip.motion, *FEET), axis=0))
        marked = clip.contacts[1:] & clip.contacts[:-1]
        assert steps[marked].max() < 1e-12, name
        assert (steps[~clip.contacts[1:] & ~clip.contacts[:-1]] > 1e-12).all(), name


def test_a_joint_in_contact_is_at_its_standing_height(clips):
    standing = places(clips["idle"].motion, *FEET)[0, :, 1]
    for name, clip in clips.items():
        heights = places(clip.motion, *FEET)[..., 1] - standing
        assert np.abs(heights[clip.contacts]).max() < 1e-9, name


def test_no_heel_or_toe_goes_below_the_floor(clips):
    for name, clip in clips.items():
        motion, skeleton = clip.motion, clip.motion.skeleton
        heels = [(ankle, body.HEEL) for ankle in skeleton.having("left_ankle", "right_ankle")]
        for joint, offset in (*skeleton.end_sites, *heels):
            reach = rot.rotate(motion.world_rotations[:, joint], offset)
            assert (motion.world_positions[:, joint] + reach)[:, 1].min() > -1e-9, name


def test_knees_never_lock_and_the_feet_never_collide(clips):
    for name, clip in clips.items():
        assert knee_degrees(clip.motion).min() > 5, name
        left, right = places(clip.motion, "left_ankle", "right_ankle").swapaxes(0, 1)
        assert rot.length(left - right).min() > 0.1, name


def test_standing_and_walking_are_not_crouched(clips):
    assert knee_degrees(clips["idle"].motion).max() < 15
    assert np.median(knee_degrees(clips["walk"].motion).min(axis=1)) < 20


def test_no_joint_jerks(clips):
    for name, clip in clips.items():
        accelerations = np.diff(clip.motion.world_positions, 2, axis=0) * 60**2
        limit = 200 if "run" in clip.tags else 120
        assert rot.length(accelerations).max() < limit, name
        assert rot.length(accelerations[:, 0]).max() < 20, name


def test_standing_clips_meet_in_one_stance(clips):
    stance = body_pose(clips["idle"].motion)[0]
    on_the_spot = [name for name, clip in clips.items() if {"idle", "exercise"} & {*clip.tags}]
    for frame, names in ((0, ["start", "start_run"]), (-1, ["stop", "stop_run"])):
        for name in names + on_the_spot:
            gaps = rot.length(body_pose(clips[name].motion)[frame] - stance)
            assert gaps.mean() < 0.015, name


@pytest.mark.parametrize(
    ("name", "frame", "steady"),
    [
        ("start", -1, "walk"),
        ("stop", 0, "walk"),
        ("start_run", -1, "run"),
        ("stop_run", 0, "run"),
        ("walk_to_run", -1, "run"),
        ("run_to_walk", -1, "walk"),
    ],
)
def test_a_change_of_gait_meets_the_steady_gait(clips, name, frame, steady):
    gaps = rot.length(body_pose(clips[steady].motion) - body_pose(clips[name].motion)[frame])
    assert gaps.mean(axis=1).min() < 0.015


@pytest.mark.parametrize(("name", "degrees"), [("walk_corner_left", 90), ("run_corner_right", -90)])
def test_a_corner_is_a_right_angle(clips, name, degrees):
    left_toe = places(clips[name].motion, "left_toe")[:, 0]
    x, _, z = left_toe[-1] - left_toe[-60]
    assert np.degrees(np.arctan2(x, z)) == pytest.approx(degrees, abs=5)


def test_the_library_is_the_same_every_time(clips):
    for name, clip in demo_clips().items():
        assert np.array_equal(clip.motion.rotations, clips[name].motion.rotations)
        assert np.array_equal(clip.motion.translations, clips[name].motion.translations)


def test_written_clips_load_in_centimetres_with_their_roles_and_labels(clips, tmp_path):
    paths = write_demo_clips(tmp_path / "new")
    assert [path.stem for path in paths] == list(clips)
    for path in paths:
        loaded, made = motiondb.load(path), clips[path.stem].motion
        assert loaded.skeleton.space == made.skeleton.space
        assert loaded.skeleton.roles == made.skeleton.roles
        assert np.abs(loaded.world_positions - made.world_positions).max() < 1e-4
    with (tmp_path / "new" / "labels.csv").open() as table:
        labels = {row["clip"]: tuple(row["tags"].split()) for row in csv.DictReader(table)}
    assert labels == {name: clip.tags for name, clip in clips.items()}
