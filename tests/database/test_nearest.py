from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import motiondb
from motiondb.database.feature_set import GROUPS
from motiondb.database.index import Index


@pytest.fixture(scope="module")
def curve(library):
    return motiondb.load(library / "walk_curve_left.bvh")


def test_a_frame_of_a_source_finds_itself(db, curve):
    frame = round(curve.fps)
    first, second = db.nearest(curve, frame=frame, k=2)
    assert (first.clip, first.mirrored, first.seconds) == (
        "walk_curve_left",
        False,
        pytest.approx(1),
    )
    assert first.cost < 0.01
    assert first.cost < second.cost == pytest.approx(sum(second.costs.values()))
    [image] = db.nearest(motiondb.mirror(curve), frame=frame)
    assert image.frame == db.clip("walk_curve_left", mirrored=True).start + round(db.fps)


def test_a_larger_body_at_another_rate_finds_the_same_moment(db, curve):
    skeleton = replace(curve.skeleton, offsets=curve.skeleton.offsets * 1.3)
    large = replace(curve, skeleton=skeleton, translations=curve.translations * 1.3)
    [match] = db.nearest(motiondb.resample(large, 24), frame=24)
    assert (match.clip, match.seconds) == ("walk_curve_left", pytest.approx(1, abs=0.04))


def test_groups_that_a_pose_cannot_give_are_left_out(db, curve):
    assert tuple(db.nearest(curve, frame=9)[0].costs) == GROUPS
    assert tuple(db.nearest(curve, frame=-9)[0].costs) == GROUPS[:3]
    assert tuple(db.nearest(curve[60:61])[0].costs) == ("positions",)
    query = db.matching[500].astype(float)
    query[:6], query[2] = 99, np.nan
    [match] = db.nearest(SimpleNamespace(features=query))
    assert (tuple(match.costs), match.cost) == (GROUPS[1:], 0)


def test_tags_weights_and_biases_change_the_answer(db):
    query = db.matching[db.clip("walk").start + 60]
    for tags in ("run", db.tagged("run"), db.select("run")):
        assert db.tagged("run")[db.nearest(query, tags=tags)[0].frame]
    [match] = db.nearest(query, bias={"run": -1000}, weights={"path": 0})
    assert (match.clip, "path" in match.costs) == ("run", False)
    assert match.cost == pytest.approx(sum(match.costs.values()) - 1000)
    assert db.nearest(query, tags="walk and not walk") == []


def test_asking_again_prepares_nothing_again(db, monkeypatch):
    db.nearest(db.matching[0], tags="walk", bias={"walk": 1})
    monkeypatch.delattr(Index, "penalties")
    assert db.nearest(db.matching[9], tags="walk", bias={"walk": 1}, weights={"path": 2})


def test_what_is_no_pose_is_refused(db, curve):
    for pose, options, words in (
        (curve, {}, "`frame` is None"),
        (curve, {"frame": len(curve)}, "Give one from 0"),
        (db.matching[0], {"frame": 1}, "only a Motion"),
        (db.matching[:2], {}, "Give 27 features"),
        ("walk.bvh", {}, "Give numbers"),
        (np.full(27, np.nan), {}, "no group"),
        (db.matching[0], {"tags": replace(db).select()}, "another database"),
    ):
        with pytest.raises(motiondb.MotiondbError, match=words):
            db.nearest(pose, **options)
