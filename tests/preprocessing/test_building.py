import shutil

import numpy as np
import pytest

import motiondb
from motiondb_datasets import gait
from motiondb_preprocessing import build, neighbours, workers
from support import assert_same_places, elsewhere, with_t_pose_first

SOME = ("walk", "walk_curve_left", "walk_curve_right", "walk_corner_left", "stop")


def test_a_calibration_frame_is_dropped_and_the_source_time_is_kept(tmp_path):
    walk = gait(speed=1.2, fps=120).motion
    motiondb.save(with_t_pose_first(walk), tmp_path / "walk.bvh")
    db = build(tmp_path)
    assert (db.fps, db.clips[0].first_second) == (60, pytest.approx(1 / 120))
    assert_same_places(db.take(0, len(db)).placed(), motiondb.resample(walk, 60), 1e-4)


def test_clips_come_onto_the_commonest_rate_and_skeleton(tmp_path):
    for name, fps, size in (("a", 30, 1), ("b", 30, 1), ("c", 50, 0.8)):
        motiondb.save(gait(speed=1, fps=fps, size=size).motion, tmp_path / f"{name}.bvh")
    db = build(tmp_path)
    assert db.fps == 30
    heights = [db.places(db.skeleton.pelvis)[clip.start : clip.stop, 1].mean() for clip in db.clips]
    assert heights[2] == pytest.approx(heights[0], abs=0.03)
    assert db.moving.tolist() == [0]
    small = build(tmp_path, skeleton=tmp_path / "c.bvh")
    np.testing.assert_allclose(small.bones[1:], db.bones[1:] * 0.8, atol=1e-6)


def test_a_mirrored_clip_turns_the_other_way(db):
    own, image = (db.clip("walk_curve_left", mirrored=mirrored) for mirrored in (False, True))
    turns = [db.pace[clip.start : clip.stop, 2].mean() for clip in (own, image)]
    assert turns[0] > 0.2
    assert turns[1] == pytest.approx(-turns[0], abs=1e-3)


def test_matching_features_hold_the_future_of_the_root(db):
    clip = db.clip("walk")
    row = db.matching[clip.start + 60]
    assert row.shape == (27,)
    np.testing.assert_allclose(row[15:], [0, 0.4, 0, 0.8, 0, 1.2, 0, 1, 0, 1, 0, 1], atol=0.08)


def test_moving_or_turning_the_sources_changes_nothing(clips, tmp_path):
    path = motiondb.FollowPath([(1, 1), (2, 5), (6, 5.5), (7, 9)], speed=1.2)
    results = []
    for folder, far in (("here", 0), ("there", 1)):
        for number, name in enumerate(SOME, 1):
            moved = elsewhere(
                clips[name].motion, far * number * 1.3, (far * number * 4, 0, -far * 7)
            )
            motiondb.save(moved, tmp_path / folder / f"{name}.bvh")
        results.append(motiondb.stitch(motiondb.query(build(tmp_path / folder, mirror=True), path)))
    assert_same_places(*results, 1e-4)


def test_the_number_and_kind_of_workers_change_nothing(library, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "TASK_BYTES", 1)
    monkeypatch.setattr(neighbours, "SHARD_FRAMES", 300)
    (tmp_path / "broken.bvh").write_text("HIERARCHY\nROOT a\n{")
    (tmp_path / "random.py").write_text("raise SystemExit('a file of the user was run')")
    monkeypatch.chdir(tmp_path)
    files, written = [*(library / f"{name}.bvh" for name in SOME), tmp_path / "broken.bvh"], set()
    for jobs, process_bytes in ((1, 0), (3, 10**12), (2, 0)):
        monkeypatch.setattr(workers, "PROCESS_BYTES", process_bytes)
        with pytest.warns(motiondb.MotiondbWarning, match=r"skipped .*broken\.bvh:3"):
            db = build(*files, mirror=True, jobs=jobs)
        written.add(motiondb.save_database(db, tmp_path / "db.h5").path.read_bytes())
    assert len(written) == 1


def test_a_file_that_changes_between_its_two_readings_is_refused(library, tmp_path):
    for name in ("walk", "stop"):
        shutil.copy(library / f"{name}.bvh", tmp_path)

    def progress(stage, done, size):
        if (stage, done) == ("Reading", size):
            shutil.copy(library / "run.bvh", tmp_path / "stop.bvh")

    with pytest.raises(motiondb.MotiondbError, match=r"stop\.bvh: the file changed"):
        build(tmp_path, strict=True, progress=progress)


def test_a_body_that_is_all_but_the_same_adds_no_moving_joints(tmp_path):
    for name, size in (("a", 1), ("b", 1.0001)):
        motiondb.save(gait(speed=1, size=size).motion, tmp_path / f"{name}.bvh")
    assert build(tmp_path).moving.tolist() == [0]


def test_a_bad_file_is_skipped_and_reported_unless_strict(library, tmp_path):
    shutil.copy(library / "walk.bvh", tmp_path / "WALK.BVH")
    (tmp_path / "broken.bvh").write_text("HIERARCHY\nROOT a\n{")
    (tmp_path / "._WALK.bvh").write_bytes(b"\0\5\26\7")
    with pytest.warns(motiondb.MotiondbWarning, match=r"skipped .*broken\.bvh:3"):
        db = build(tmp_path)
    assert ([clip.source for clip in db.clips], len(db.notes)) == (["WALK.BVH"], 1)
    with pytest.raises(motiondb.MotiondbError, match=r"broken\.bvh:3"):
        build(tmp_path, strict=True)


def test_files_of_one_name_in_two_folders_stay_apart(library, tmp_path):
    for folder, name in (("a", "walk"), ("b", "run")):
        (tmp_path / folder).mkdir()
        shutil.copy(library / f"{name}.bvh", tmp_path / folder / "take.bvh")
    db = build(tmp_path / "a", tmp_path / "b", tmp_path / "a/take.bvh")
    assert [clip.source for clip in db.clips] == ["a/take.bvh", "b/take.bvh"]
