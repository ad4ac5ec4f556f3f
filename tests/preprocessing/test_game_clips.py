from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb.diagnostics import measures
from motiondb.motion import cycles, ground
from motiondb.motion import rotations as rot
from motiondb_datasets import gait
from motiondb_preprocessing import build
from support import assert_same_places, under_root

pytestmark = pytest.mark.filterwarnings("ignore:.*is in place")


def stride(speed=1.2, turn_rate=0.0, repeat_first=True):
    """One cycle at about 30 frames/s, as a game would have it."""
    fine = gait(speed=speed, turn_rate=turn_rate, fps=1000, detail=0, seconds=4)
    first, second = np.flatnonzero(np.diff(fine.contacts[:, 1].astype(int)) == 1)[:2]
    fps = 32 * 1000 / (second - first)
    motion = gait(speed=speed, turn_rate=turn_rate, fps=fps, detail=0).motion[: 32 + repeat_first]
    lap = cycles.unrolled(motion, 32, len(motion))  # breathing has a period of its own
    return replace(lap, fps=round(fps)), speed * round(fps) / fps


def on_the_spot(motion):
    travel = np.linspace(0, 1, len(motion))[:, None] * np.diff(
        motion.world_positions[[0, -1], 0], axis=0
    )
    return ground.moved(motion, rot.IDENTITY, -travel * [1, 0, 1], [0])


@pytest.mark.parametrize("repeat_first", [True, False])
@pytest.mark.parametrize("turn_rate", [0, 0.5])
def test_a_cycle_is_detected_and_unrolls_without_a_kink(repeat_first, turn_rate):
    motion, _ = stride(1.2, turn_rate, repeat_first)
    assert cycles.cycle_frames(motion) == 32
    long = cycles.unrolled(motion, 32, 130)
    assert measures.acceleration(long).max() < 1.3 * measures.acceleration(motion).max()
    assert np.diff(ground.find_track(long)[[20, 116], 2])[0] == pytest.approx(
        turn_rate * 96 / motion.fps, abs=0.1
    )


def test_ordinary_capture_is_neither_a_cycle_nor_in_place(clips):
    assert not [
        name for name, clip in clips.items() if cycles.lost_velocity(clip.motion) is not None
    ]
    assert cycles.cycle_frames(stride()[0][:25]) is None
    assert cycles.cycle_frames(clips["start"].motion) is None


@pytest.mark.parametrize("speed", [1.2, 3.0])
def test_an_in_place_cycle_gets_its_travel_from_its_feet_and_walks_any_distance(tmp_path, speed):
    motion, speed = stride(speed)
    motiondb.save(on_the_spot(motion), tmp_path / "loop.bvh")
    with pytest.warns(motiondb.MotiondbWarning, match="is in place, and was given a travel"):
        db = build(tmp_path)
    assert db.clips[0].cycle
    assert db.usual_speed == pytest.approx(speed, rel=0.05)
    plan = motiondb.query(db, motiondb.FollowPath([(0, 0), (0, 30)]))
    assert max(piece.distance_cm for piece in plan.pieces[1:]) < 1
    assert measures.foot_slide(motiondb.stitch(plan)).mean() < 0.06


def test_labels_give_the_speed_and_close_a_loop_whose_ends_do_not_meet(tmp_path):
    motion, _ = stride()
    rotations = motion.rotations.copy()
    rotations[:, 2] = rot.multiply(rotations[:, 2], rot.yaw(np.linspace(0, 0.3, len(motion))))
    motiondb.save(on_the_spot(replace(motion, rotations=rotations)), tmp_path / "loop.bvh")
    assert not build(tmp_path).clips[0].cycle
    (tmp_path / "labels.csv").write_text("clip,tags,loop,speed\nloop,,yes,1.3\n")
    db = build(tmp_path)
    assert (db.clips[0].cycle, db.usual_speed) == (True, pytest.approx(1.3, abs=0.02))
    assert (
        measures.acceleration(db.take(0, len(db)).placed()).max()
        < 1.3 * measures.acceleration(motion).max()
    )


def with_root_motion(motion):
    """The travel moved into a root bone on the floor."""
    motion = under_root(motion)
    track = ground.find_track(motion)
    root = rot.yaw(track[:, 2]), np.insert(track[:, :2], 1, 0, axis=1)
    return ground.with_world_transforms(motion, {0: root, 1: ground.world_transform(motion, 1)})


def test_an_authored_root_bone_stays_under_the_body_through_a_query(clips, tmp_path):
    for name in ("walk", "walk_corner_left"):
        motiondb.save(with_root_motion(clips[name].motion), tmp_path / f"{name}.bvh")
    path = motiondb.FollowPath([(5, 5), (5, 9), (1, 9)], speed=1.2)
    result = motiondb.stitch(motiondb.query(build(tmp_path, mirror=True), path))
    root, pelvis = result.world_positions[:, :2].swapaxes(0, 1)
    assert rot.length((root - pelvis)[:, ::2]).max() < 0.08
    assert np.abs(root[:, 1]).max() < 0.01
    np.testing.assert_allclose(
        rot.rotate(result.rotations[-1, 0], [0, 0, 1]), [-1, 0, 0], atol=0.15
    )


def test_an_authored_root_bone_is_scaled_with_the_body(clips):
    source = with_root_motion(clips["walk"].motion)
    result = motiondb.retarget(source, under_root(gait(speed=1, size=0.5).motion))
    np.testing.assert_allclose(
        result.world_positions[:, 0], source.world_positions[:, 0] / 2, atol=0.01
    )
    assert_same_places(motiondb.stitch(source), source)


@pytest.mark.parametrize("wrap", [under_root, lambda motion: motion])
def test_a_clip_without_root_motion_takes_the_root_bone_along(clips, wrap):
    result = motiondb.retarget(wrap(clips["run"].motion), with_root_motion(clips["walk"].motion))
    root, pelvis = result.world_positions[:, :2].swapaxes(0, 1)
    assert rot.length((root - pelvis)[:, ::2]).max() < 0.08
