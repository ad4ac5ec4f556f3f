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
    first, moved = motiondb.query(db, *keys, skeleton="s.glb"), Key(time=3, place=(0.3, 2.4))
    plan = motiondb.redo(first, 1, 5, moved, skeleton="s.glb")
    np.testing.assert_allclose(places(plan)[[180, 360]], [(0.3, 2.4), (0, 4.8)], atol=0.03)
    with pytest.warns(motiondb.MotiondbWarning) as told:
        plan = motiondb.redo(first, 1, 5, moved)
    assert "Give its skeleton" in str(told[0].message)
    assert places(plan)[180] == pytest.approx([0.3 * SIZE, 2.4 * SIZE], abs=0.03)


@pytest.fixture
def long_armed(clips):
    walk = clips["walk"].motion[:30]
    longer = np.ones((len(walk.skeleton), 1))
    longer[walk.skeleton.having("right_elbow", "right_wrist", "left_elbow", "left_wrist")] = 1.4
    skeleton = replace(walk.skeleton, offsets=walk.skeleton.offsets * longer)
    motiondb.save(
        replace(walk, skeleton=skeleton, translations=walk.translations * longer), "l.glb"
    )
    return "l.glb"


def wrist(plan, body):
    motiondb.save(motiondb.stitch(plan), "out.npz", skeleton=body)
    motion = motiondb.load("out.npz")
    return motion.world_positions[180, motion.skeleton.joint("right_wrist")]


def reaching(position):
    reach = Key(time=3, place=(0, 2), facing=0, joint="right_wrist", position=position)
    return Key(time=0, place=(0, 0)), reach, Key(time=6, place=(0, 4))


def test_the_hand_of_a_body_with_other_proportions_is_at_its_key(db, long_armed):
    keys = reaching(position := (-0.3, 1.2, 2.45))
    assert np.linalg.norm(wrist(motiondb.query(db, *keys), long_armed) - position) > 0.1
    plan = motiondb.query(db, *keys, skeleton=long_armed, tolerance="auto")
    assert wrist(plan, long_armed) == pytest.approx(position, abs=0.01)
    for seconds in ((2, 4), (4.5, 5.5)):
        again = motiondb.redo(plan, *seconds, skeleton=long_armed)
        assert wrist(again, long_armed) == pytest.approx(position, abs=0.03)


def test_a_miss_is_that_of_the_body(db):
    with pytest.warns(motiondb.MotiondbWarning) as told:
        plan = motiondb.query(db, *reaching(position := (-0.3, 1.9, 2.2)), skeleton="s.glb")
    miss = 100 * np.linalg.norm(wrist(plan, "s.glb") - position)
    (fit,) = (fit for fit in plan.fits if "wrist" in fit.name)
    assert miss > 20
    assert fit.error * plan.scale == pytest.approx(miss, abs=0.1)
    assert any(f"missed by {miss:.1f} cm" in str(one.message) for one in told)


def test_messages_say_at_which_size_their_metres_are(db):
    with pytest.raises(motiondb.MotiondbError, match=r"Multiply by 0\.7 for"):
        motiondb.query(db, PATH, Key(along=5), skeleton="s.glb")
    with pytest.warns(motiondb.MotiondbWarning) as told:
        motiondb.query(db, FollowPath([(0, 0), (0, 9)], speed=6), skeleton="s.glb")
    assert "Multiply by 0.7 for" in str(told[-1].message)


def test_a_skeleton_is_a_file(db, clips):
    with pytest.raises(motiondb.MotiondbError, match="skeleton is of type Motion"):
        motiondb.query(db, PATH, skeleton=clips["walk"].motion)


def test_python_and_the_command_give_one_plan(db, tmp_path):
    (tmp_path / "path.csv").write_text("x,z\n0,0\n0,4\n")
    assert main(["query", str(db.path), "--path=path.csv", "--skeleton=s.glb", "-o", "o.bvh"]) == 0
    written, own = motiondb.load_plan("o.plan.json"), motiondb.query(db, PATH, skeleton="s.glb")
    np.testing.assert_array_equal(written.frames(), own.frames())
    assert written.scale == pytest.approx(own.scale)
