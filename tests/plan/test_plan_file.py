import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import motiondb
from motiondb import FollowCurves, FollowPath, Piece, load_plan, query, save_plan, stitch
from motiondb_preprocessing import build
from support import assert_same_places


@pytest.fixture(scope="module")
def plan(db):
    elbows = FollowCurves([0, 3, 6], {"left_elbow.angle": [30, 25, np.nan]})
    return query(db, FollowPath([(0, 0), (0, 4), (5, 4)], speed=1.35), elbows)


def edited(plan, folder, edit):
    save_plan(plan, folder / "a.plan.json")
    content = json.loads((folder / "a.plan.json").read_text())
    edit(content)
    (folder / "a.plan.json").write_text(json.dumps(content))
    return folder / "a.plan.json"


def test_a_saved_plan_reproduces_its_motion(plan, tmp_path):
    save_plan(plan, tmp_path / "deep/a.plan.json")
    again = load_plan(tmp_path / "deep/a.plan.json")
    assert (again.pieces, again.fits, again.curves) == (plan.pieces, plan.fits, plan.curves)
    assert_same_places(stitch(again), stitch(plan), 0)


def test_a_plan_reproduces_its_motion_after_the_database_has_grown_and_moved(library, tmp_path):
    (clips := tmp_path / "one/clips").mkdir(parents=True)
    for name in ("walk", "walk_curve_left"):
        shutil.copy(library / f"{name}.bvh", clips)
    db = motiondb.save_database(build(clips, mirror=True), tmp_path / "one/db.h5")
    plan = query(db, FollowPath([(0, 0), (0, 4), (-1, 7), (-4, 9)]))
    save_plan(plan, tmp_path / "one/a.plan.json")
    shutil.copy(library / "squats.bvh", clips / "a.bvh")
    (clips / "walk.bvh").rename(clips / "renamed.bvh")
    motiondb.save_database(build(clips, mirror=True), tmp_path / "one/db.h5")
    assert_same_places(
        stitch((tmp_path / "one").rename(tmp_path / "two") / "a.plan.json"), stitch(plan), 1e-6
    )


def test_a_plan_written_by_hand_plays_what_it_names(plan, clips, tmp_path):
    pieces = [{"source": "squats", "start": 1, "stop": 4, "tempo": 0.75}]
    motion = stitch(edited(plan, tmp_path, lambda c: c.update(pieces=pieces, path=None, curves=[])))
    assert len(motion) == 240
    heights = clips["squats"].motion.world_positions[60:240:3, :, 1]
    np.testing.assert_allclose(motion.world_positions[::4, :, 1], heights, atol=0.005)


def test_tempo_changes_smoothly_within_a_piece():
    frames, _ = Piece("a", 0, 2.5, tempo=(0.75, 0.75, 4 / 3, 4 / 3, 1)).timing(60, 0.2)
    tempo = np.diff(frames)
    assert frames[-1] == pytest.approx(150)
    assert 0.75 <= tempo.min() <= tempo.max() <= 4 / 3
    assert np.abs(np.diff(tempo)).max() < 0.05


def test_steering_turns_the_walk(plan):
    walk = replace(
        plan, pieces=(Piece("walk.bvh", 0, 3, steer=(30,)),), path=None, curves=(), facing=0
    )
    (x, _, z) = np.diff(stitch(walk).world_positions[[-31, -1], 0], axis=0)[0]
    assert np.degrees(np.arctan2(x, z)) == pytest.approx(82, abs=8)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            lambda c: c["pieces"][0].update(source="wlak.bvh", sha256=None),
            "Did you mean 'walk'",
        ),
        (lambda c: c["pieces"][1].update(sha256="0"), "piece 2: .* not the file"),
        (lambda c: c["pieces"][0].update(stop=99), "Keep start and stop within"),
        (lambda c: c["pieces"][0].update(tempo=0), "a tempo is 0"),
        (lambda c: c["pieces"][1].update(strat=1), "at pieces 2 strat: no such key"),
        (lambda c: c["pieces"][0].update(start="soon"), "at pieces 1 start"),
        (lambda c: c.update(version=7), "version is 7"),
        (lambda c: c.update(database="gone.h5"), "gone.h5: no such file"),
        (lambda c: c.update(pieces=[]), "no pieces"),
        (lambda c: c.update(facing=float("nan")), "finite"),
    ],
)
def test_a_mistake_in_a_plan_is_named(plan, tmp_path, edit, message):
    with pytest.raises(motiondb.MotiondbError, match=rf"a\.plan\.json: .*{message}"):
        load_plan(edited(plan, tmp_path, edit))


def test_a_source_whose_name_is_no_utf8_is_saved_and_found_again(plan, tmp_path):
    db = plan.database
    odd = db.changed(clips=tuple(replace(c, source=f"\udce9{c.source}") for c in db.clips))
    pieces = tuple(replace(one, source=f"\udce9{one.source}") for one in plan.pieces)
    save_plan(replace(plan, database=odd, pieces=pieces), tmp_path / "a.plan.json")
    assert load_plan(tmp_path / "a.plan.json", database=odd).pieces == pieces
