"""Choosing the matching features, storing their index, and exporting them."""

import json
import shutil
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest

import motiondb
from motiondb.database.feature_set import Features, parse_times, parse_weights
from motiondb.database.features import futures
from motiondb.database.index import Index, sample_queries
from motiondb.motion import ground
from motiondb.motion.pose_features import feature_joints
from motiondb_cli import main
from motiondb_preprocessing import build, packing


@pytest.fixture(scope="module")
def small(library, tmp_path_factory):
    db = build(library / "walk_curve_left.bvh", library / "run.bvh")
    return motiondb.save_database(db, tmp_path_factory.mktemp("small") / "db.h5")


@pytest.fixture
def copy(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copy(small.path, "db.h5")


def rewrite(path, name, change):
    """With a checksum that fits."""
    with h5py.File(path, "r+") as file:
        values = change(file[name][...])
        del file[name]
        file.create_dataset(name, data=values).attrs["crc32"] = zlib.crc32(values)


def rewrite_facts(path, change):
    def changed(values):
        change(facts := json.loads(values.tobytes()))
        return np.frombuffer(json.dumps(facts).encode(), np.uint8)

    rewrite(path, "facts", changed)


def test_any_joint_and_time_can_be_matched_with_no_clip_redone(small, library, monkeypatch):
    skeleton = small.skeleton
    other = max(set(range(len(skeleton))) - set(feature_joints(skeleton)))
    features = Features([skeleton.names[other], "head"], [0.51], {"path": 2})
    monkeypatch.delattr(packing, "prepare")
    db = build(*(library / clip.source for clip in small.clips), features=features, update=small)
    assert db.matching.shape == (len(db), 19) == (len(db), len(features.column_names(skeleton)))
    places = np.hstack([db.places(other), db.places(skeleton.joint("head"))])
    np.testing.assert_allclose(db.matching[:, :6], places, atol=1e-4)
    np.testing.assert_allclose(db.matching[:, 12:15], small.matching[:, 12:15], atol=1e-3)
    frame = db.clip("run").start + 30
    assert db.matching[frame, 16] == pytest.approx(0.51 * db.speeds[frame], rel=0.03)
    assert db.nearest(db.matching[frame])[0].cost == 0


def test_past_a_clips_end_the_root_keeps_its_speed_and_straightens_out():
    track = ground.integrate(np.tile([0, 1 / 60, 2 / 60], (60, 1)), np.zeros(3))
    places, directions = futures(track, 60, [0.5, 3, 4])
    assert np.arctan2(*directions[0, 0]) == pytest.approx(1)
    assert np.arctan2(*directions[-1, 2]) == pytest.approx(2 * 0.3, abs=0.01)
    assert np.linalg.norm(places[-1, 2] - places[-1, 1]) == pytest.approx(1)


def test_a_group_that_never_changes_is_not_magnified():
    rows = 1e-6 * np.random.default_rng(0).standard_normal((99, 27)).astype(np.float32)
    assert min(Index(rows, Features()).scales.values()) > 0.01


def test_weights_and_times_are_read_as_people_write_them():
    assert parse_weights("Path = 2, facing=.5 pelvis=0") == {"path": 2, "facing": 0.5, "pelvis": 0}
    assert parse_times("0.25, 1/2,1") == [0.25, 0.5, 1]


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--joints=haed", "Did you mean 'head'"),
        ("--joints=head,Head", "twice"),
        ("--times=1,0.5", "each later"),
        ("--times=0", "a time to match is 0"),
        ("--times=1/0", "no times"),
        ("--times=", "missing"),
        ("--weights=path", "like path=2"),
        ("--weights=path=1,path=2", "twice"),
        ("--weights=path=nan", "weight of 'path'"),
        ("--weights=positions=0,velocities=0,pelvis=0,path=0,facing=0", "every weight is 0"),
    ],
)
def test_build_refuses_features_that_make_no_sense(library, tmp_path, capsys, flag, words):
    assert main(["build", str(library / "run.bvh"), flag, "-o", str(tmp_path / "db.h5")]) == 1
    assert words.lower() in capsys.readouterr().err.lower()


def test_a_stored_index_is_used_and_a_file_without_one_gets_it(small, copy, monkeypatch):
    queries = sample_queries(small.index, 50)
    answers = small.select().search(queries, 2)
    with h5py.File(copy, "r+") as file:
        del file["index"]
    rewrite_facts(copy, lambda facts: facts.pop("index"))
    old = motiondb.open_database(copy)
    np.testing.assert_array_equal(old.select().search(queries, 2), answers)
    motiondb.save_database(old, "new.h5")
    monkeypatch.delattr("motiondb.database.index.leaf_order")
    np.testing.assert_array_equal(
        motiondb.open_database("new.h5").select().search(queries, 2), answers
    )


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("index/order", lambda order: order + 1),
        ("index/order", lambda order: order - 1),
        ("index/order", lambda order: order // 2),
        ("index/order", lambda order: order[1:]),
        ("index/order", lambda order: order.astype(float)),
        ("features/matching", lambda rows: rows[:, 1:].copy()),
        ("features/matching", lambda rows: rows * np.nan),
        ("facts", lambda facts: facts["index"].update(times=[1])),
        ("facts", lambda facts: facts["index"].update(joints=["nose", "tail"])),
        ("facts", lambda facts: facts["index"].update(weights={"path": "a"})),
    ],
)
def test_a_damaged_index_is_refused(copy, name, change):
    rewrite_facts(copy, change) if name == "facts" else rewrite(copy, name, change)
    with pytest.raises(motiondb.MotiondbError, match=r"Build (it|the database) again"):
        motiondb.open_database(copy).select()


def test_a_changed_order_fails_its_checksum(copy):
    with h5py.File(copy, "r+") as file:
        file["index/order"][:2] = file["index/order"][:2][::-1]
    with pytest.raises(motiondb.MotiondbError, match="checksum"):
        motiondb.open_database(copy).select()


@pytest.mark.parametrize("name", ["features.json", "features.npz"])
def test_the_exported_file_alone_is_enough_to_search(small, copy, capsys, name):
    assert main(["info", copy, "--features", name]) == 0
    assert "and the path 0.33, 0.67, 1 s ahead" in capsys.readouterr().out
    read = json.loads(Path(name).read_text()) if name.endswith("json") else np.load(name)
    file = {key: np.asarray(read[key]) for key in read}
    factors = np.repeat(file["weights"] / file["scales"], np.diff(file["group_columns"])[:, 0])
    assert len(file["columns"]) == len(factors)
    assert file["clip_frames"][-1, 1] == len(file["features"]) == len(small)
    assert file["answer_frames"].shape == (32, 5)
    for number, query in enumerate(file["queries"]):
        costs = np.where(file["allowed"], 0.0, np.inf)
        for column, factor in enumerate(factors):
            costs += (factor * (file["features"][:, column] - query[column])) ** 2
        best = np.argsort(costs, kind="stable")[:5]
        assert best.tolist() == file["answer_frames"][number].tolist()
        assert costs[best].tolist() == file["answer_costs"][number].tolist()


def test_a_batch_builds_with_features_and_exports_them(library, tmp_path):
    (tmp_path / "jobs.toml").write_text(f"""
        [[job]]
        command = "info"
        inputs = ["db.h5"]
        features = "out/features.json"

        [[job]]
        command = "build"
        inputs = ["{(library / "run.bvh").as_posix()}"]
        joints = ["head", "left_wrist", "right_wrist"]
        times = [0.5, 1]
        weights = {{ path = 3, facing = 0 }}
        output = "db.h5"
    """)
    assert main(["batch", str(tmp_path / "jobs.toml"), "--jobs", "1"]) == 0
    file = json.loads((tmp_path / "out/features.json").read_text())
    assert (len(file["joints"]), file["times"], file["weights"][3:]) == (3, [0.5, 1], [3, 0])
