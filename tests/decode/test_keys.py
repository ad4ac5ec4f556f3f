import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motiondb
from motiondb import Ban, Excerpt, FollowPath, KeepOut, Key, Prefer, Tags, Uncut
from motiondb.diagnostics import measures
from motiondb.joins import bands
from motiondb.joins.stitcher import stitch_explained
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.space import Space
from motiondb_datasets import gait
from motiondb_preprocessing import build
from support import assert_same_places, assert_same_rotations, elsewhere, renamed

START = Key(time=0, place=(0, 0), facing=0)
CORNER = [[0, 0], [0, 5], [4, 5]]


def solved(db, *constraints, **options):
    return motiondb.stitch(motiondb.query(db, *constraints, **options))


def at(motion, seconds):
    """The pelvis's x and z, and the hips' facing in degrees."""
    frame = motion.world_positions[round(seconds * motion.fps)]
    left, right = frame[motion.skeleton.having("left_hip", "right_hip")]
    return *frame[motion.skeleton.pelvis, ::2], np.degrees(
        np.arctan2(right[2] - left[2], left[0] - right[0])
    )


def speeds(motion):
    return rot.length(ground.velocities(ground.find_track(motion), motion.fps)[:, :2])


def assert_natural(motion, slide_cm=3, jolt=25):
    assert 100 * measures.foot_slide(motion).mean() < slide_cm
    assert measures.acceleration(motion).max() < jolt


@settings(max_examples=8)
@given(st.floats(-1.2, 1.2), st.floats(3, 6), st.floats(-60, 60), st.floats(0.9, 1.5))
def test_a_reachable_mark_is_hit_on_its_frame(db, bearing, metres, turn, pace):
    place, time = metres * np.array([np.sin(bearing), np.cos(bearing)]), round(metres / pace, 1)
    facing = np.degrees(bearing) + turn
    motion = solved(db, START, Key(time=time, place=place, facing=facing))
    assert len(motion) == round(time * 60) + 1
    np.testing.assert_allclose(
        [at(motion, 0), at(motion, time)], [(0, 0, 0), (*place, facing)], atol=1e-3
    )
    assert_natural(motion, jolt=35)


def test_marks_are_on_the_sources_own_axes(library):
    walks = [motiondb.load(path) for path in sorted(library.glob("walk*.bvh"))[:6]]
    folder = library.parent / "z_up"
    for number, walk in enumerate(walks):
        motiondb.save(
            replace(walk, skeleton=replace(walk.skeleton, space=Space(0.01, "z"))),
            folder / f"{number}.bvh",
        )
    reach = Key(time=3, place=(1, -3.5), joint="left_wrist", position=(1.3, -3.6, 1.2))
    motion = solved(build(folder, mirror=True), START, reach)
    np.testing.assert_allclose(at(motion, 3)[:2], (1, 3.5), atol=1e-3)
    np.testing.assert_allclose(
        motion.world_positions[-1, motion.skeleton.joint("left_wrist")], (1.3, 1.2, 3.6), atol=0.005
    )


def test_a_key_pose_of_another_rig_is_hit_and_the_detail_stays(db, clips):
    other = renamed(gait(speed=1.2, seed=7, size=0.8).motion, lambda _, name: f"kid:{name}")
    plan = motiondb.query(
        db, FollowPath([[0, 0], [0, 6]]), Key(time=2.5, pose=Excerpt(other, 100, 101))
    )
    result = stitch_explained([plan])
    arms = [
        j for role, j in other.skeleton.roles.items() if role.endswith(("elbow", "chest", "head"))
    ]
    assert_same_rotations(result.motion.rotations[150, arms], other.rotations[100, arms], 0.03)
    assert [fit.error for fit in plan.fits if fit.name == "key 1 pose"] == [
        pytest.approx(0, abs=1e-3)
    ]
    plain = motiondb.stitch(replace(plan, poses=()))
    own, changed = (
        bands.split(one.rotations[:, arms], 60)[1:].sum(axis=0) for one in (plain, result.motion)
    )
    assert ((own - changed) ** 2).sum() < 0.01 * (own**2).sum()
    assert_natural(result.motion)


def test_walk_to_a_mark_do_a_clip_and_end_in_a_pose(db, clips, tmp_path):
    squats = clips["squats"].motion
    keys = (
        START,
        Key(time=4, place=(2, 3), facing=90),
        Key(clip="squats@60:200"),
        Key(pose="arm_raises@100"),
    )
    plan = motiondb.query(db, *keys)
    motion = motiondb.stitch(plan)
    ((start, stop),) = signals.runs(plan.whole_clips())
    assert (240 < start <= 360, stop - start) == (True, 140)
    assert_same_rotations(motion.rotations[start:stop, 1:], squats.rotations[60:200, 1:], 1e-5)
    assert not motion.labels.seam[start:stop].any()
    assert_same_rotations(
        motion.rotations[-1, 1:], clips["arm_raises"].motion.rotations[100, 1:], 1e-5
    )
    np.testing.assert_allclose(at(motion, 4), (2, 3, 90), atol=1e-3)
    assert np.hypot(*np.subtract(at(motion, motion.seconds - 0.02), (2, 3, 90))[:2]) < 0.3
    assert_natural(motion)
    motiondb.save_plan(plan, tmp_path / "shot.json")
    assert_same_places(motiondb.stitch(tmp_path / "shot.json"), motion, 0)


def test_a_range_of_times_gets_one_that_suits(db):
    plan = motiondb.query(db, START, Key(time=(1, 9), place=(0, 5)))
    assert 3 < plan.marks[-1].time < 6.5
    assert motiondb.query(db, START, Key(time=(0.1, 2), place=(0, 5))).marks[-1].time > 1.2


def test_a_hand_gets_to_its_place_with_no_mark_given(db):
    motion = solved(
        db, START, Key(time=4, joint="right_wrist", position=(1, 1.3, 3), speed=0), seconds=5
    )
    np.testing.assert_allclose(
        motion.world_positions[240, motion.skeleton.joint("right_wrist")], (1, 1.3, 3), atol=0.01
    )
    assert_natural(motion)


def test_a_place_out_of_reach_is_a_miss_that_names_its_key(db):
    with pytest.warns(motiondb.MotiondbWarning, match="shelf left_wrist is missed by"):
        motiondb.query(db, START, Key(name="shelf", time=3, joint="left_wrist", position=(0, 4, 3)))


@pytest.mark.parametrize("seconds", [0.5, 1.0, 1.5])
@pytest.mark.parametrize("speed", [1.1, 3.2])
def test_a_gap_is_filled_between_two_clips_that_stay_as_they_are(db, seconds, speed):
    truth = elsewhere(gait(speed=speed, turn_rate=0.3, seed=9).motion)
    stop = 30 + round(60 * seconds)
    ends = (
        Key(clip=Excerpt(truth, 0, 30), place="own"),
        Key(clip=Excerpt(truth, stop, stop + 30), place="own", time=stop / 60),
    )
    motion, truth = solved(db, *ends), truth[: stop + 30]
    assert_same_places(motion[:30], truth[:30], 1e-4)
    assert_same_places(motion[stop:], truth[stop:], 1e-4)
    assert (
        rot.length(motion.world_positions - truth.world_positions)[30:stop].mean()
        < 0.025 * speed + 0.01
    )
    assert measures.acceleration(motion).max() < 1.3 * measures.acceleration(truth).max()


def test_with_only_a_start_and_a_goal_the_way_goes_round_obstacles(db):
    wall = [[-1, 5], [3, 5], [3, 5.5], [-1, 5.5]]
    motion = solved(
        db, Key(place=(0, 0)), Key(place=(1, 8)), KeepOut((0, 2.5), radius=0.8), KeepOut(wall)
    )
    x, _, z = motion.world_positions.reshape(-1, 3).T
    assert np.hypot(x, z - 2.5).min() > 0.8
    assert not ((x > -1) & (x < 3) & (z > 5) & (z < 5.5)).any()
    assert motion.seconds < 9.5


def test_a_path_through_an_obstacle_is_a_miss(db):
    with pytest.warns(motiondb.MotiondbWarning, match="inside the pillar: the path leads through"):
        motiondb.query(db, FollowPath(CORNER), KeepOut((0, 2), radius=0.5, name="the pillar"))


def test_a_walk_starts_and_stops_from_standing(db):
    motion = solved(db, FollowPath(CORNER, standing="both"))
    assert speeds(motion)[[0, -1]].max() < 0.2 < 1 < np.median(speeds(motion))
    np.testing.assert_allclose(at(motion, motion.seconds - 0.02)[:2], (4, 5), atol=0.05)
    assert_natural(motion)


def test_setting_off_from_standing_is_no_miss_of_the_speed(db):
    plan = motiondb.query(db, FollowPath([(0, 0), (0, 4), (3, 4)], speed=1.2, standing="both"))
    (speed,) = (fit for fit in plan.fits if fit.name == "speed")
    assert not speed.misses and speed.error < 0.06


def test_a_clip_pauses_a_path(db):
    plan = motiondb.query(db, FollowPath(CORNER), Key(along=2.5, clip="jumping_jacks@0:120"))
    motion, (start,) = motiondb.stitch(plan), np.flatnonzero(np.diff(plan.whole_clips() * 1) > 0)
    np.testing.assert_allclose(at(motion, start / 60)[:2], (0, 2.5), atol=0.25)
    np.testing.assert_allclose(at(motion, motion.seconds - 0.02)[:2], (4, 5), atol=0.05)


def test_tags_hold_over_their_stretch_and_set_its_pace(db):
    path = FollowPath([[0, 0], [0, 5], [0, 17], [0, 22]], tags=["walk", "run", "walk", ""])
    motion = solved(db, path)
    z, running = motion.world_positions[:, 0, 2], motion.labels.tags["run"]
    assert (
        running[(z > 6) & (z < 16)].all() and motion.labels.tags["walk"][(z < 4) | (z > 18)].all()
    )
    assert speeds(motion)[(z > 9) & (z < 13)].min() > 2.3
    tags = solved(
        db, Tags("idle", times=(0, 2)), Tags("squats", times=(3, 5)), seconds=5
    ).labels.tags
    assert tags["idle"][:100].all() and tags["squats"][200:280].all()


def test_bans_preferences_and_uncut_ranges_are_kept(db):
    def sources(*rules):
        labels = solved(db, FollowPath([[0, 0], [0, 9]], speed=1.3), *rules).labels
        return np.array(labels.clips)[labels.source_clip], labels.source_frame

    usual = max(set(clips := sources()[0].tolist()), key=clips.count)
    assert usual not in sources(Ban(usual))[0]
    assert (sources(Prefer("walk_brisk", 4))[0] == "walk_brisk.bvh").mean() > 0.9
    clips, frames = sources(Prefer("walk_brisk", 4), Uncut("walk_brisk@60:200"))
    within = (clips == "walk_brisk.bvh") & (frames > 62) & (frames < 198)
    assert within.any() and all(
        frames[a] < 65 and frames[b - 1] > 195 for a, b in signals.runs(within)
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            [START, Key(name="door", time=2, place=(0, 40))],
            "door cannot be reached.*needs 20.0 m/s",
        ),
        (
            [Key(time=2, place=(0, 2)), Key(time=2, place=(1, 2))],
            "key 1 and key 2 ask for different places",
        ),
        ([Key(time=2, facing=0), Key(time=2, facing=90)], "different facings"),
        ([Key(time=1, pose="walk@10"), Key(time=1, pose="run@10")], "different poses"),
        (
            [Key(time=1, clip="squats@0:120"), Key(time=2, pose="walk@10")],
            "key 2 is at 2.00 s, but key 1",
        ),
        ([Key(clip="squats@0:120"), Ban("squats@100:")], "key 1 plays frames of the ban squats"),
        ([Key(time=3, place=(0, 3)), KeepOut((0, 3), radius=1)], "key 1 is inside the obstacle at"),
        (
            [Key(time=3, place=(5, 0)), FollowPath(CORNER)],
            "key 1 is 5.0 m from the part of the path",
        ),
        ([Key(time=3, along=2)], "along a path, but there is none"),
        ([Key(time=1, pose="wlak@10")], "key 1: there is no file 'wlak'.*Did you mean 'walk"),
        ([Key(time=1, clip="walk@900:999")], "holds the frames 0:360"),
        ([Key(time=1, joint="tail", position=(0, 1, 0))], "key 1: no joint or role 'tail'"),
        (
            [
                START,
                Key(place=(0, 5)),
                *(
                    KeepOut(side, radius=0.1)
                    for side in ([[-1, 4], [1, 4]], [[1, 4], [0, 7]], [[0, 7], [-1, 4]])
                ),
            ],
            "no way .* leads from key 1 to key 2",
        ),
        ([Tags("walk"), Tags("idle"), Key(time=1, speed=0)], "leave no frame to play"),
    ],
)
def test_keys_that_cannot_hold_are_an_error_that_names_them(db, keys, message):
    with pytest.raises(motiondb.MotiondbError, match=message):
        motiondb.query(db, *keys)


def test_a_capture_of_identical_frames_says_that_nothing_moves(clips, tmp_path):
    motiondb.save(clips["idle"].motion.at(np.zeros(1000, int)), tmp_path / "frozen.bvh")
    db = build(tmp_path)
    with pytest.warns(motiondb.MotiondbWarning, match="10 seconds are one pose"):
        assert len(solved(db, seconds=10)) == 600
    with pytest.raises(motiondb.MotiondbError, match="the path cannot be walked"):
        motiondb.query(db, FollowPath(CORNER), seconds=10)
    with pytest.raises(motiondb.MotiondbError, match="door cannot be reached"):
        motiondb.query(db, Key(name="door", time=10, place=(0, 5)))


def test_what_the_capture_lacks_is_said(db):
    with pytest.warns(motiondb.MotiondbWarning) as caught:
        motiondb.query(db, FollowPath([[0, 0], [0, -4]], facings=[0, 0]))
    assert any("the capture has no walking backwards" in str(one.message) for one in caught)


def test_real_capture_walks_backwards_and_sideways(mocap):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        db = build(mocap / "walkers", mirror=True)
        for end in ([0, -3], [3, 0], [-3, 0]):
            motion = solved(db, FollowPath([[0, 0], end], facings=[0, 0]))
            assert np.abs(np.degrees(ground.wrapped(ground.find_track(motion)[:, 2]))).mean() < 15
            np.testing.assert_allclose(motion.world_positions[-1, 0, ::2], end, atol=0.06)
            assert_natural(motion, slide_cm=6)


def test_keys_with_no_time_follow_a_path_that_ends_standing_within_the_seconds(db):
    path, clip = FollowPath([[0, 0], [0, 5]], standing="end"), Key(clip="squats@0:90")
    plan = motiondb.query(db, path, clip, seconds=8)
    motion = motiondb.stitch(plan)
    assert (len(motion), plan.whole_clips().sum()) == (480, 90)
    np.testing.assert_allclose(at(motion, 7.9)[:2], (0, 5), atol=0.2)


def test_a_joint_with_no_time_is_given_the_time_to_walk_to_its_place(db):
    motion = solved(db, START, Key(joint="left_wrist", position=(2, 1.1, 5)))
    assert 3.5 < motion.seconds < 6.5
    np.testing.assert_allclose(
        motion.world_positions[-1, motion.skeleton.joint("left_wrist")], (2, 1.1, 5), atol=0.01
    )


def test_marks_too_near_for_the_tags_are_an_error_and_no_pirouette(db):
    with pytest.raises(motiondb.MotiondbError, match="neither stands nor goes slower"):
        motiondb.query(
            db, START, Key(time=5, place=(0, 4)), Tags("run and not (start or stop or walk)")
        )


def test_a_pose_in_the_air_is_reached_by_the_captured_leap(db, clips):
    apex = 60 + int(clips["jumping_jacks"].motion.world_positions[60:150, 0, 1].argmax())
    labels = solved(
        db, START, Key(time=3, place=(0, 1.5), pose=f"jumping_jacks@{apex}"), seconds=4
    ).labels
    assert labels.clips[labels.source_clip[180]] == "jumping_jacks.bvh"


def test_a_hand_leans_for_its_place_and_the_mark_still_holds(db):
    key = Key(
        time=4, place=(0, 3), facing=0, speed=0, joint="right_wrist", position=(-0.2, 1.3, 3.62)
    )
    motion = solved(db, START, key, seconds=5)
    np.testing.assert_allclose(at(motion, 4), (0, 3, 0), atol=1e-3)
    np.testing.assert_allclose(
        motion.world_positions[240, motion.skeleton.joint("right_wrist")], key.position, atol=0.01
    )


def test_a_preferred_clip_that_never_plays_is_told(db):
    with pytest.warns(motiondb.MotiondbWarning, match="'squats' is preferred, but fits nowhere"):
        motiondb.query(db, FollowPath(CORNER), Prefer("squats", 0.1))
