import json
from dataclasses import replace

import numpy as np
import pytest

import motiondb
from filming import CAMERA, MARKED, filmed, frames_at
from motiondb import FollowKeypoints, MotiondbError, MotiondbWarning, query, stitch
from motiondb.decode.follow_curves import measure_curves
from motiondb.decode.video.tempo import TEMPO, tempo_for
from motiondb.motion import signals
from motiondb.motion.skeleton import Skeleton
from motiondb.motion.space import Space
from motiondb_preprocessing import build
from support import assert_same_places

TIMES = np.arange(25) / 5
ANGLES = [f"{side}_{part}.angle" for side in ("left", "right") for part in ("knee", "hip")]
NAMES = ("squats", "jumping_jacks", "side_bends", "walk")


@pytest.fixture(scope="module")
def small(library, tmp_path_factory):
    db = build(*(library / f"{name}.bvh" for name in NAMES))
    return motiondb.save_database(db, tmp_path_factory.mktemp("small") / "db.h5")


@pytest.fixture(scope="module")
def squats(clips):
    return clips["squats"].motion


@pytest.fixture(scope="module")
def plan(small, squats):
    return query(small, FollowKeypoints(filmed(squats, TIMES, noise=2)))


def degrees_off(plan, times, motion, own_times):
    result = stitch(plan)
    found = measure_curves(result, ANGLES)[frames_at(result, times)]
    return np.abs(found - measure_curves(motion, ANGLES)[frames_at(motion, own_times)]).mean()


def test_the_result_lies_on_the_marks_in_the_plans_view(plan, squats):
    result = stitch(plan)
    assert result.seconds == pytest.approx(5, abs=0.02)
    assert degrees_off(plan, TIMES, squats, TIMES) < 4
    places = result.places_of(result.skeleton.having(*MARKED))[frames_at(result, TIMES)]
    apart = np.linalg.norm(plan.view.project(places, TIMES) - filmed(squats, TIMES).points, axis=-1)
    assert apart.mean() / CAMERA.pixels_per_metre < 0.03


def test_a_saved_plan_stitches_to_the_same_motion(plan, tmp_path):
    motiondb.save_plan(plan, tmp_path / "a.plan.json")
    again = motiondb.load_plan(tmp_path / "a.plan.json")
    assert (again.view, again.keypoints) == (plan.view, plan.keypoints)
    assert_same_places(stitch(again), stitch(plan), 0)


def test_a_plan_from_before_there_were_videos_opens(plan, tmp_path):
    motiondb.save_plan(plan, path := tmp_path / "a.plan.json")
    content = json.loads(path.read_text())
    del content["view"], content["keypoints"]
    path.write_text(json.dumps(content))
    assert motiondb.load_plan(path).view is None
    assert_same_places(stitch(path), stitch(plan), 0)


def test_a_redo_still_follows_the_video(plan, squats):
    again = motiondb.redo(plan, 3.8, 4.6)
    assert_same_places(stitch(again)[:200], stitch(plan)[:200], 1e-6)
    assert again.view is not None
    assert len(again.curves) == len(plan.curves)


@pytest.mark.parametrize("late", [0, 6])
@pytest.mark.parametrize("count", [3, 5])
def test_a_few_uneven_key_frames_are_met_however_late(small, squats, count, late):
    lowest = squats.world_positions[: round(3 * squats.fps), 0, 1].argmin() / squats.fps
    times = np.sort([0, lowest, 2.3 * lowest, 0.6 * lowest, 3 * lowest][:count])
    marks = replace(filmed(squats, times, noise=2), times=times + late)
    assert degrees_off(query(small, FollowKeypoints(marks)), times + late, squats, times) < 10


def test_a_third_of_the_marks_may_be_missing(small, squats):
    marks = filmed(squats, TIMES, noise=2)
    seen = np.random.default_rng(1).random(marks.confidence.shape) > 1 / 3
    seen[7] = False
    plan = query(small, FollowKeypoints(replace(marks, confidence=1.0 * seen)))
    assert degrees_off(plan, TIMES, squats, TIMES) < 5


def test_swapped_sides_are_told_of(small, squats):
    points = (marks := filmed(squats, TIMES)).points.copy()
    points[10] = np.roll(points[10], 6, axis=0)
    with pytest.warns(MotiondbWarning, match=r"swapped at 2\.0 s"):
        plan = query(small, FollowKeypoints(replace(marks, points=points)))
    assert degrees_off(plan, TIMES, squats, TIMES) < 4


def test_a_rig_with_z_up_in_centimetres_does_the_same(squats, tmp_path):
    other = replace(squats, skeleton=replace(squats.skeleton, space=Space(0.01, "z")))
    motiondb.save(other, tmp_path / "squats.bvh")
    plan = query(build(tmp_path), FollowKeypoints(filmed(squats, TIMES)))
    assert degrees_off(plan, TIMES, squats, TIMES) < 4
    assert plan.fits[0].error < 3


def test_marks_of_roles_that_the_rig_lacks_are_passed_over(squats, tmp_path):
    skeleton = squats.skeleton
    kept = [j for j in range(len(skeleton)) if j not in skeleton.having("left_toe", "right_toe")]
    parents = [kept.index(skeleton.parents[j]) if j else -1 for j in kept]
    cut = Skeleton(
        tuple(skeleton.names[j] for j in kept), np.array(parents), skeleton.offsets[kept]
    )
    arrays = {name: getattr(squats, name)[:, kept] for name in ("rotations", "translations")}
    motiondb.save(replace(squats, skeleton=cut, **arrays), tmp_path / "squats.bvh")
    video = FollowKeypoints(filmed(squats, TIMES, (*MARKED, "left_toe")))
    with pytest.warns(MotiondbWarning, match="has no left_toe"):
        plan = query(build(tmp_path), video)
    assert degrees_off(plan, TIMES, squats, TIMES) < 4


def test_two_videos_are_refused(small, squats):
    video = FollowKeypoints(filmed(squats, TIMES[:3]))
    with pytest.raises(MotiondbError, match="only one video"):
        query(small, video, video)


def test_slow_motion_is_only_for_a_slow_person():
    def tempo(speed):
        places = speed * TIMES[:, None, None] * np.array([1, 0, 0])
        return tempo_for(TIMES, places, *np.ones((2, len(TIMES), 1)))

    assert tempo(1) == pytest.approx(TEMPO)
    assert tempo(0.4)[0] < 0.25
    assert tempo(1.5)[1] > 1.9


def test_a_real_video_gives_its_three_squats_with_calm_pauses_and_feet(mocap, scene):
    video = FollowKeypoints.read(scene / "squats_keypoints.json", fps=5)
    db = build(mocap / "exercise", mirror=True)
    with pytest.warns(
        MotiondbWarning, match="wrist.*--fit"
    ):  # the capture holds its arms otherwise
        result = stitch(query(db, video))
    marks, places = video.keypoints, result.world_positions
    hips = marks.points[:, [marks.joints.index(f"{s}_hip") for s in ("left", "right")], 1].mean(1)
    times = np.arange(len(result)) / result.fps

    def lowest(times, depths):
        runs = signals.runs(depths > (depths.min() + depths.max()) / 2)
        return [times[start + depths[start:stop].argmax()] for start, stop in runs]

    assert len(wanted := lowest(marks.times, hips)) == 3
    assert lowest(times, -places[:, result.skeleton.pelvis, 1]) == pytest.approx(wanted, abs=0.4)
    # At 10 frames/s a tremble is an acceleration, and the capture's own noise is not.
    step = round(result.fps / 10)
    pauses = np.interp(times, marks.times, hips) < hips.min() + 0.05 * np.ptp(hips)
    jolts, captured = (
        np.linalg.norm(np.diff(own[::step], 2, axis=0), axis=-1).mean(axis=1)
        for own in (places, db.read("positions", slice(None)))
    )
    assert np.median(jolts[pauses[::step][1:-1]]) < np.percentile(captured, 10)
    toes = result.places_of(result.skeleton.having("left_toe", "right_toe"))[::step, :, ::2]
    assert np.linalg.norm(np.diff(toes, axis=0), axis=-1).mean() * 10 < 0.02
