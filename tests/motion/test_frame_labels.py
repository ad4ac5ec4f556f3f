from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import motiondb
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.labelling import footsteps, labelled
from motiondb_datasets import gait
from motiondb_preprocessing import build
from support import with_t_pose_first


def from_pelvis(motion):
    places = motion.world_positions - motion.world_positions[:, :1]
    return rot.rotate(rot.inverse(motion.world_rotations[:, :1]), places)


def pose_errors(motion, folder, late=0.0):
    """RMS metres from each frame off the seams to the source frame that it names."""
    labels, errors = motion.labels, []
    poses = from_pelvis(motion)
    for number, name in enumerate(labels.clips):
        for mirrored in (False, True):
            own = (labels.source_clip == number) & (labels.mirrored == mirrored) & ~labels.seam
            if own.any():
                source = motiondb.load(folder / name)
                assert (
                    0
                    <= labels.source_frame[own].min()
                    <= labels.source_frame[own].max()
                    < len(source)
                )
                named = from_pelvis(motiondb.mirror(source) if mirrored else source)
                frames = labels.source_frame[own] + late * source.fps
                apart = poses[own] - signals.interpolate(named, frames)
                apart -= apart.mean(axis=1, keepdims=True)
                errors += np.sqrt((apart**2).sum(axis=2).mean(axis=1)).tolist()
    return np.array(errors)


@pytest.mark.parametrize("fps", [24, 60, 100])
def test_off_the_seams_a_querys_frames_are_those_that_they_name(db, library, fps):
    plan = motiondb.query(db, motiondb.FollowPath([[0, 0], [0, 6], [-5, 6]], speed=1.35))
    motion = motiondb.resample(motiondb.stitch(plan), fps)
    assert 0 < motion.labels.seam.mean() < 0.8
    assert pose_errors(motion, library).max() < 0.02
    assert np.median(pose_errors(motion, library, late=0.1)) > 0.04


@settings(max_examples=12)
@given(st.integers(0, 60), st.integers(100, 200), st.booleans(), st.sampled_from([1, 2]))
def test_labels_stay_true_through_slices_mirrors_and_joins(library, start, stop, mirrored, step):
    walk = motiondb.load(library / "walk_curve_left.bvh")[start : start + stop : step]
    motion = motiondb.stitch(motiondb.mirror(walk) if mirrored else walk, f"{library}/run.bvh@9:")
    assert motion.labels.mirrored[0] == mirrored
    assert motion.labels.source_frame[:2].tolist() == [start, start + step]
    # At half the rate, the run is low-passed.
    assert pose_errors(motion, library).max() < (1e-4 if step == 1 else 0.01)


def test_a_changed_copy_has_no_labels_to_go_stale(library):
    walk = motiondb.load(library / "walk.bvh")
    assert replace(walk, rotations=walk.rotations[::-1]).labels is None
    with pytest.raises(motiondb.MotiondbError, match="labels are of 360 frames"):
        walk[:5].with_labels(walk.labels)


@pytest.mark.filterwarnings("ignore:no pose leads")
def test_a_cycles_frames_wrap_round(tmp_path):
    motiondb.save(gait(speed=1.2, seconds=1.5, detail=0).motion, tmp_path / "lap.bvh")
    (tmp_path / "labels.csv").write_text("clip,loop\nlap,yes\n")
    db = build(tmp_path)
    piece = motiondb.Piece("lap", 0, 3)
    frames = motiondb.stitch(motiondb.Plan(db, (piece,), 60, 0, 0.2)).labels.source_frame
    lap = db.clips[0].source_frames
    assert lap in (89, 90)
    np.testing.assert_allclose(frames, np.arange(180) % lap, atol=1e-6)


def test_tags_follow_the_frames_and_change_sides_in_a_mirror(db):
    pieces = motiondb.Piece("walk_curve_left", 1, 2), motiondb.Piece("run", 1, 2)
    motion = motiondb.stitch(motiondb.Plan(db, pieces, 60, 0, 0.2))
    assert signals.runs(motion.labels.tags["left"]) == [(0, 60)]
    assert signals.runs(motion.labels.tags["run"]) == [(60, 120)]
    assert signals.runs(motiondb.mirror(motion).labels.tags["right"]) == [(0, 60)]


@pytest.mark.parametrize("speed", [1.2, 3.0])
def test_footsteps_are_when_the_generated_feet_rest(speed):
    clip = gait(speed=speed)
    labels = labelled(clip.motion)
    for side, own in (("left", slice(0, 2)), ("right", slice(2, 4))):
        ankle = clip.motion.skeleton.joint(f"{side}_ankle")
        found = [(s.down, s.up) for s in footsteps(clip.motion, labels) if s.foot == ankle]
        known = signals.runs(clip.contacts[:, own].any(axis=1))
        found, known = ([run for run in runs if 45 < run[1] < 225] for runs in (found, known))
        assert len(found) == len(known) >= 2
        # The generator's contacts begin when the foot is flat, which is after the heel lands.
        early, late = np.subtract(known, found).T
        assert 0 <= early.min() <= early.max() <= 11
        assert np.abs(late).max() <= 2
    assert labels.tags["walk" if speed < 2 else "run"].mean() > 0.9


def test_the_trajectory_neither_sways_nor_heeds_a_calibration_frame():
    walk = gait(speed=1.2).motion
    track = labelled(with_t_pose_first(walk)).trajectory[1:]
    np.testing.assert_allclose(track, labelled(walk).trajectory)
    assert np.ptp(track[45:-45, 0]) < 0.35 * np.ptp(walk.world_positions[:, 0, 0])
