"""The main job on CMU's capture. These run when MOTIONDB_MOCAP names it."""

import csv
from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb import Excerpt, FollowCurves, FollowPath, query, stitch
from motiondb.decode.follow_path import course_walked, path_gaps
from motiondb.diagnostics import measures
from motiondb.motion import faults, signals
from motiondb_preprocessing import build

pytestmark = pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")


@pytest.fixture(scope="module")
def locomotion(mocap):
    return build(mocap / "locomotion", mirror=True)


def test_the_rig_and_its_faults_are_found(mocap, locomotion):
    skeleton = locomotion.skeleton
    assert (skeleton.space.unit_name, skeleton.space.up, len(skeleton.roles)) == ("cmu", "y", 19)
    assert all(clip.first_second > 0 for clip in locomotion.clips)
    assert not faults.sound_frames(motiondb.load(mocap / "locomotion/16_15.bvh"))[:4].any()


@pytest.mark.parametrize("corners", [3, 4, 6])
def test_polygons_are_walked_with_less_slide_than_the_capture_has(mocap, locomotion, corners):
    around = np.linspace(0, 2 * np.pi, corners + 1)
    path = FollowPath(3 * np.column_stack([np.sin(around), np.cos(around)]), speed=1.1)
    motion, captured = (
        stitch(query(locomotion, path)),
        motiondb.load(mocap / "locomotion/16_32.bvh")[1:],
    )
    assert path_gaps(motion, path.target).mean() < 0.02
    assert measures.foot_slide(motion).mean() < 0.8 * measures.foot_slide(captured).mean()
    assert measures.acceleration(motion).max() < 30


@pytest.mark.parametrize(
    ("points", "speed"), [([(0, 0), (0, 4), (0, 0)], 1.2), ([(0, 0), (0, 6), (6, 6)], 0.2)]
)
def test_standing_still_never_traps_a_walk(locomotion, points, speed):
    motion = stitch(query(locomotion, FollowPath(points, speed=speed)))
    np.testing.assert_allclose(course_walked(motion)[-1], points[-1], atol=0.1)


def test_a_take_that_the_database_lacks_is_matched_better_by_viterbi_than_by_greed(mocap):
    held_out, *others = sorted((mocap / "exercise").glob("*.bvh"))
    db, curves = build(*others, mirror=True), FollowCurves.of(motiondb.load(held_out)[1:1800])

    def error(greedy):
        fits = query(db, curves, greedy=greedy).fits
        return np.sqrt(np.mean([fit.error**2 for fit in fits if fit.unit == "degrees"]))

    assert error(False) < min(8, 0.8 * error(True))


def test_a_walk_joins_a_run_without_a_pop(mocap):
    walk, run = (motiondb.load(mocap / f"locomotion/16_{number}.bvh") for number in (21, 35))
    peak = max(measures.acceleration(motion[1:]).max() for motion in (walk, run))
    assert measures.acceleration(stitch(Excerpt(walk), Excerpt(run))).max() < 1.15 * peak


def test_steps_and_a_stool_keep_their_height_and_their_contacts(mocap):
    db = build(mocap / "gestures")
    assert [clip.source for clip in db.clips if db.anchored[clip.start : clip.stop].any()] == [
        "14_21.bvh",
        "14_27.bvh",
    ]
    steps = db.clip("14_21")
    assert (db.contacts[steps.start : steps.stop].max(axis=1) > 0.5).mean() > 0.95
    source = motiondb.load(mocap / "gestures/14_21.bvh")[1:]
    again = stitch(query(db, FollowCurves.of(source, columns=["pelvis.y", "left_knee.angle"])))
    np.testing.assert_allclose(
        again.world_positions[:, 0, 1].max(), source.world_positions[:, 0, 1].max(), atol=0.02
    )


@pytest.mark.parametrize("skeleton", [None, "walkers/07_01.bvh"])
def test_two_rigs_and_five_bodies_make_one_database_with_planted_feet(mocap, skeleton):
    db = build(mocap / "walkers", mocap / "bandai", skeleton=skeleton and mocap / skeleton)
    assert len(db.clips) == 59
    for folder, name in (
        ("walkers", "02_01"),
        ("walkers", "08_04"),
        ("bandai", "dataset-2_walk_normal_003"),
    ):
        clip = db.clip(name)
        source = motiondb.resample(motiondb.load(mocap / folder / clip.source)[1:], db.fps)
        slides = [
            measures.foot_slide(m).mean() for m in (db.take(clip.start, clip.stop).placed(), source)
        ]
        assert slides[0] < 1.3 * slides[1] + 0.01


def test_every_dialect_gets_its_size_and_up_axis_with_no_flags(mocap):
    with (mocap / "dialects/index.csv").open(encoding="utf-8") as index:
        for row in csv.DictReader(index):
            space = motiondb.load(mocap / "dialects" / row["file"]).skeleton.space
            assert row["guessed_units"].lower().startswith(space.unit_name), row["file"]
            assert space.up == row["guessed_up"].lower(), row["file"]


def test_a_stick_is_followed_with_less_slide_than_the_capture_has_and_no_leap(mocap, locomotion):
    velocities = [(0, 1.1), (1.5, -0.3), (0, 0), (-1, 2.7), (-1.3, 0), (0, 0)]
    plan = motiondb.match(locomotion, motiondb.Stick(4 * np.arange(6), velocities))
    motion, captured = stitch(plan), motiondb.load(mocap / "locomotion/16_32.bvh")[1:]
    assert plan.fits[0].name == "velocity" and plan.fits[0].worst < 0.15
    assert measures.foot_slide(motion).mean() < 0.5 * measures.foot_slide(captured).mean()
    assert measures.acceleration(motion).max() < 60
    frames = plan.frames()
    assert not (locomotion.tagged("jump") & locomotion.tagged("airborne"))[frames].any()


@pytest.mark.parametrize(("speed", "travel"), [(0, (0, 0.3)), (1.2, (0.7, 3))])
def test_a_jump_goes_forwards_only_if_the_stick_does(locomotion, speed, travel):
    matcher = motiondb.Matcher(locomotion)
    poses = [matcher.step(motiondb.Intent((0, speed), action="jump"), 1 / 30) for _ in range(150)]
    acted = [pose for pose in poses if pose.acting]
    assert travel[0] <= np.hypot(*(acted[-1].place - acted[0].place)) < travel[1]
    assert max(pose.world_positions[:, 1].min() for pose in acted) > 0.2 and not poses[-1].acting


@pytest.mark.parametrize("speed", [0, 1.3])
def test_a_kick_from_a_take_of_karate_plays_once_and_is_left(mocap, tmp_path, speed):
    (labels := tmp_path / "labels.csv").write_text("clip,tags,start,stop\n135_04,kick,320,450\n")
    walks = [mocap / f"locomotion/16_{number:02}.bvh" for number in (2, 8, 31, 32, 33)]
    db = build(*walks, mocap / "martial/135_04.bvh", labels=labels)
    matcher, intent = motiondb.Matcher(db), motiondb.Intent((0, speed))
    matcher.step(intent, 2)
    poses = [matcher.step(replace(intent, action="kick"), 1 / 30) for _ in range(300)]
    places = np.array([pose.world_positions for pose in poses])
    feet = places[:, db.skeleton.having("left_ankle", "right_ankle"), 1].max(axis=1)
    assert len(signals.runs(feet > 0.7)) == 1
    assert not db.tagged("kick")[int(poses[-1].frame)] and places[-60:, 0, 1].min() > 0.92
    stop = db.clip("16_08")  # a stop from a run is everyday motion, though it has no label
    assert matcher._troupe.shelf.everyday.frames[stop.start : stop.stop].mean() > 0.7
