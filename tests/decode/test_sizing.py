"""A request is met by the body that the result is saved on."""

from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb import FollowPath, Key
from motiondb_cli import main

SIZE = 0.7
PATH = FollowPath([(0, 0), (0, 4)])


@pytest.fixture(autouse=True)
def small(clips, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    walk = clips["walk"].motion[:30]
    skeleton = walk.skeleton.scaled(SIZE, walk.skeleton.space)
    motiondb.save(replace(walk, skeleton=skeleton, translations=SIZE * walk.translations), "s.glb")


def places(plan):
    motiondb.save(motiondb.stitch(plan), "out.npz", skeleton="s.glb")
    return motiondb.load("out.npz").world_positions[:, 0, ::2]


@pytest.mark.parametrize(
    "ask",
    [
        lambda db, **body: motiondb.query(db, PATH, **body),
        lambda db, **body: motiondb.takes(db, PATH, count=1, **body)[0],
    ],
)
def test_the_body_ends_where_the_path_does(db, ask):
    assert places(ask(db))[-1] == pytest.approx([0, 4 * SIZE], abs=0.1)
    plan = ask(db, skeleton="s.glb")
    assert plan.scale == pytest.approx(SIZE)
    assert places(plan)[-1] == pytest.approx([0, 4], abs=0.1)


def test_the_body_goes_at_the_speed_of_the_stick(db):
    stick = motiondb.Stick((0, 4), ((0, 1), (0, 1)))
    track = places(motiondb.match(db, stick, skeleton="s.glb"))
    assert track[-1, 1] - track[-121, 1] == pytest.approx(2, abs=0.1)


def test_a_tolerance_is_for_that_body(db):
    path = FollowPath([(0, 0), (0, 3), (2, 3)])
    error = motiondb.query(db, path, skeleton="s.glb").fits[0].error * SIZE
    motiondb.query(db, path, skeleton="s.glb", tolerance=f"path={1.05 * error}cm")
    with pytest.raises(motiondb.MotiondbError, match="path is off by"):
        motiondb.query(db, path, skeleton="s.glb", tolerance=f"path={0.95 * error}cm")


def test_a_key_that_is_redone_is_for_the_body_of_the_plan(db):
    keys = Key(time=0, place=(0, 0)), Key(time=3, place=(0, 2.4)), Key(time=6, place=(0, 4.8))
    plan = motiondb.redo(
        motiondb.query(db, *keys, skeleton="s.glb"), 1, 5, Key(time=3, place=(0.3, 2.4))
    )
    np.testing.assert_allclose(places(plan)[[180, 360]], [(0.3, 2.4), (0, 4.8)], atol=0.03)


def test_python_and_the_command_give_one_plan(db, tmp_path):
    (tmp_path / "path.csv").write_text("x,z\n0,0\n0,4\n")
    assert main(["query", str(db.path), "--path=path.csv", "--skeleton=s.glb", "-o", "o.bvh"]) == 0
    written, own = motiondb.load_plan("o.plan.json"), motiondb.query(db, PATH, skeleton="s.glb")
    np.testing.assert_array_equal(written.frames(), own.frames())
    assert written.scale == pytest.approx(own.scale)
