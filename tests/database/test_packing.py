"""The small forms that a database keeps its arrays in."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motiondb
from motiondb.database.scaled import Scaled, pack_scaled
from motiondb.database.turns import Layout, Turns, pack_turns
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb_datasets import gait
from motiondb_preprocessing import build, packing
from support import random_frames, with_other_axes

ARRAYS = ("rotations", "translations", "contacts", "positions", "velocities", "matching")


@given(st.integers(0, 10**6))
def test_a_packed_rotation_keeps_its_sign_and_six_decimals(seed):
    squares = np.vstack([np.eye(4), -np.eye(4), [0.5, -0.5, 0.5, 0.5], [1, 0, 0, -1]])
    random = np.random.default_rng(seed).normal(size=(50, 4))
    rotations = rot.normalized(np.vstack([squares, random]))[:, None]
    packed, rows = pack_turns(rotations), np.zeros(len(rotations), int)
    turns = Turns(Layout([0], [], [0], [0], [np.eye(4)]), packed, packed[:, :0], rows)
    np.testing.assert_allclose(turns.whole, rotations, rtol=0, atol=2.5e-6)
    np.testing.assert_array_equal(turns[:8], rotations[:8])


@given(st.integers(0, 10**6), st.floats(-6, 6))
def test_a_scaled_number_is_within_a_step_of_its_rows_largest(seed, digits):
    values = np.random.default_rng(seed).normal(size=(20, 4, 3)) * 10**digits
    values[3] = 0
    errors = np.abs(Scaled(pack_scaled(values), (4, 3)).whole - values).max(axis=(1, 2))
    assert (errors <= np.abs(values).max(axis=(1, 2)) / 32767).all()


def packed_and_not(monkeypatch, *sources):
    """A mirrored database, and the poses of its clips before they were packed."""
    poses, prepare = {}, packing.prepare

    def watched(source, labels, target):
        sides = prepare(source, labels, target)
        poses.update({(source.name, s.clip.mirrored): packing.take_of(s, target) for s in sides})
        return sides

    monkeypatch.setattr(packing, "prepare", watched)
    db = build(*sources, mirror=True)
    return db, [poses[clip.source, clip.mirrored] for clip in db.clips]


def assert_within_a_tenth_of_a_millimetre(db, takes):
    for clip, take in zip(db.clips, takes, strict=True):
        own = replace(db.take(clip.start, clip.stop), floor=take.floor, carried=take.carried)
        assert rot.length(own.placed().world_positions - take.placed().world_positions).max() < 1e-4


def test_mirror_images_unpack_true_on_a_rig_with_odd_axes(monkeypatch, tmp_path):
    walk = gait(speed=1.2).motion
    motiondb.save(with_other_axes(walk, random_frames(walk)), tmp_path / "walk.bvh")
    assert_within_a_tenth_of_a_millimetre(*packed_and_not(monkeypatch, tmp_path))


@pytest.mark.filterwarnings("ignore::motiondb.errors.MotiondbWarning")
@pytest.mark.parametrize("pattern", ["locomotion/16_[12]*", "bandai/*00[1-3].bvh", "walkers/*"])
def test_real_capture_packs_smaller_than_its_files(monkeypatch, mocap, tmp_path, pattern):
    files = sorted(mocap.glob(pattern.removesuffix(".bvh") + ".bvh"))
    db, takes = packed_and_not(monkeypatch, *files)
    assert_within_a_tenth_of_a_millimetre(db, takes)
    size = motiondb.save_database(db, tmp_path / "db.h5").path.stat().st_size
    assert size < sum(file.stat().st_size for file in files)


@pytest.mark.filterwarnings("ignore::motiondb.errors.MotiondbWarning")
@pytest.mark.parametrize("name", ["daz_pirouette", "vicon_fingers_zup", "rokoko_dance"])
def test_other_exporters_rigs_unpack_true(monkeypatch, mocap, name):
    path = mocap / "dialects" / f"{name}.bvh"
    assert_within_a_tenth_of_a_millimetre(*packed_and_not(monkeypatch, path))


@pytest.mark.parametrize(
    "frames", [slice(5, 90, 7), slice(None, None, -50), slice(3, 3), [9, -1], []]
)
def test_a_few_frames_are_read_as_they_are_in_the_whole(db, frames):
    opened = motiondb.open_database(db.path)
    for name in ARRAYS:
        np.testing.assert_array_equal(opened.read(name, frames), getattr(db, name)[frames])


def test_a_few_rows_of_the_graph_are_read_as_they_are_in_the_whole(db):
    rows, graph = np.array([len(db) - 1, 7, 8, 0]), db.graph
    edges = np.concatenate([np.arange(*graph.starts[row : row + 2]) for row in rows])
    starts, *parts = motiondb.open_database(db.path).graph.part(rows)
    np.testing.assert_array_equal(np.diff(starts), np.diff(graph.starts)[rows])
    for part, whole in zip(
        parts, (graph.targets, graph.log_probabilities, graph.distances), strict=True
    ):
        np.testing.assert_array_equal(part, whole[edges])


def test_pace_and_places_are_those_of_each_clip_alone(db):
    clip, joint = db.clips[3], db.skeleton.parents[db.skeleton.joint("left_shoulder")]
    own = slice(clip.start, clip.stop)
    np.testing.assert_allclose(db.pace[own], ground.velocities(db.track[own], db.fps), atol=1e-9)
    for one in (joint, db.skeleton.joint("left_wrist")):
        np.testing.assert_allclose(
            db.places(one)[own], db.poses(own).world_positions[:, one], atol=1e-4
        )


def test_a_copy_by_pickle_or_replace_holds_the_same(db, tmp_path):
    opened = motiondb.open_database(db.path)
    unpacked = motiondb.save_database(replace(opened, notes=("mine",)), tmp_path / "db.h5")
    for other in (pickle.loads(pickle.dumps(opened)), motiondb.open_database(unpacked.path)):
        assert other.clips == db.clips
        for name in ARRAYS:
            np.testing.assert_array_equal(getattr(other, name), getattr(db, name))
        np.testing.assert_array_equal(other.graph.log_probabilities, db.graph.log_probabilities)
