from dataclasses import replace

import numpy as np
import pytest

import motiondb
from filming import CAMERA, MARKED, filmed, frames_at
from motiondb import Keypoints, MotiondbError, reconstruct
from motiondb.decode.follow_curves import measure_curves
from motiondb_preprocessing import build

TIMES = np.arange(20) / 5


def angle_errors(found, motion):
    angles = found.angles()
    assert len(angles) == 8
    truth = measure_curves(motion, list(angles))[frames_at(motion, found.times)]
    return np.abs(np.column_stack(list(angles.values())) - truth)


def exactly(motion, db, view, times):
    """From every joint, so that each bone is rigid, with the true sign of its depth."""
    figure = reconstruct(filmed(motion, times[:1], motion.skeleton.names), db, view=view)
    joints = [motion.skeleton.joint(name) for name in figure.joints]
    depths = motion.world_positions[frames_at(motion, times)][:, joints] @ view.axes[2]
    nearer = np.sign(depths - depths[:, np.maximum(figure.parents, 0)])
    marks = replace(filmed(motion, times, figure.joints, view=view), nearer=nearer)
    return reconstruct(marks, db, view=view)


@pytest.mark.parametrize(("name", "yaw"), [("squats", 215), ("twists", 20), ("run", 95)])
def test_exact_projections_give_the_angles_within_a_degree(db, clips, name, yaw):
    motion = clips[name].motion
    assert angle_errors(exactly(motion, db, replace(CAMERA, yaw=yaw), TIMES), motion).max() < 1


def test_so_they_do_for_real_capture_that_the_database_lacks(mocap):
    db, motion = build(mocap / "exercise/14_20.bvh"), motiondb.load(mocap / "exercise/14_06.bvh")
    assert angle_errors(exactly(motion, db, CAMERA, np.arange(1, 30, 0.5)), motion).max() < 1


def test_the_database_proposes_the_camera_and_the_depths(db, clips):
    found = reconstruct(filmed(motion := clips["squats"].motion, TIMES, noise=2), db)
    assert found.view.pixels_per_metre == pytest.approx(CAMERA.pixels_per_metre, rel=0.05)
    assert found.view.pitch == pytest.approx(CAMERA.pitch, abs=6)
    assert angle_errors(found, motion).mean() < 5
    assert not found.swapped.any()


def test_nearer_overrules_the_database(db, clips):
    marks = filmed(clips["squats"].motion, TIMES)
    free = reconstruct(marks, db)
    hip, knee = (free.joints.index(name) for name in ("left_hip", "left_knee"))

    def depths(found):
        return (found.places[:, knee] - found.places[:, hip]) @ found.view.axes[2]

    frame, nearer = depths(free).argmax(), np.zeros(marks.nearer.shape)
    nearer[frame, MARKED.index("left_knee")] = -1
    told = reconstruct(replace(marks, nearer=nearer), db)
    assert (free.nearer[frame, knee], told.nearer[frame, knee]) == (1, -1)
    assert depths(told)[frame] < -0.2 < 0.2 < depths(free)[frame]


@pytest.mark.parametrize("joints", [range(6), range(3), range(3, 6)], ids=["all", "legs", "arms"])
def test_swapped_sides_are_put_back(db, clips, joints):
    marks = filmed(motion := clips["squats"].motion, TIMES, noise=2)
    points, left = marks.points.copy(), np.array(joints)
    for frame in (4, 11, 12):
        points[frame, [*left, *left + 6]] = points[frame, [*left + 6, *left]]
    found = reconstruct(replace(marks, points=points), db)
    assert np.flatnonzero(found.swapped).tolist() == [4, 11, 12]
    assert angle_errors(found, motion).mean() < 5


def test_legs_that_pass_each_other_quickly_are_not_taken_for_a_swap(db, clips):
    marks = filmed(clips["run"].motion, TIMES, view=replace(CAMERA, yaw=95), noise=2)
    assert not reconstruct(marks, db).swapped.any()


def test_an_unsure_joint_gives_way_and_a_missing_one_has_no_angle(db, clips):
    marks = filmed(motion := clips["squats"].motion, TIMES)
    points, confidence = marks.points.copy(), marks.confidence.copy()
    points[8, MARKED.index("left_knee")] += 80
    confidence[8, MARKED.index("left_knee")] = 0.02
    points[3, MARKED.index("right_wrist")] = np.nan
    sure, unsure = (
        angle_errors(reconstruct(Keypoints(TIMES, MARKED, points, own), db), motion)
        for own in (1, confidence)
    )
    assert unsure[8].max() < sure[8].max() / 2
    assert np.argwhere(np.isnan(unsure))[:, 0].tolist() == [3]


@pytest.mark.parametrize(
    ("joints", "points", "said"),
    [
        (("left_nee", "head"), [(0, 0), (5, 5)], "left_knee"),
        (("left_knee", "head"), [(5, 5), (5, 5)], "Mark more joints"),
    ],
)
def test_marks_that_show_no_body_are_refused(db, joints, points, said):
    with pytest.raises(MotiondbError, match=said):
        reconstruct(Keypoints([0], joints, [points]), db)
