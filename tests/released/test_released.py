"""What any release stored still opens, and what it offered is still there."""

import json
import shutil
from importlib import import_module
from pathlib import Path

import h5py
import numpy as np
import pytest

import motiondb
import reference
from motiondb_cli import main
from released import surface

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/api.json"))
STORED = 1e-5  # metres: what is only read
STITCHED = 5e-3  # what is worked out again, and may be worked out better


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def expected(request, tmp_path, monkeypatch):
    """In a copy of the release's folder, as a user's files move too."""
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "moved"))
    with np.load("expected.npz") as arrays:
        return dict(arrays)


def test_the_first_release_is_stored():
    assert "0.1.0" in [folder.name for folder in RELEASES]


def test_no_name_argument_or_flag_has_gone(expected):
    old = json.loads(Path("api.json").read_text(encoding="utf-8"))
    assert not list(surface.breaks(old, surface.python_names() | surface.command_lines()))


def call(order=("a", "b"), more=False, **arguments):
    arguments = {"a": "required", "b": "1"} | arguments
    kept = {name: default for name, default in arguments.items() if default}
    return {"f": {"order": list(order), "takes more": more, "arguments": kept}}


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        (call(), call(order="abc", c="2", a="0") | {"g": {}}, None),
        (call(), {}, "f is gone"),
        (call(), {"f": {}}, "no longer be called"),
        (call(order="a"), call(order="a", b=None), "b is gone"),
        (call(), call(order="ba"), "order"),
        (call(more=True), call(order="abc", more=True, c="2"), "order"),
        (call(more=True), call(), "any number"),
        (call(), call(b="2"), "default of b"),
        (call(), call(b="required"), "default of b"),
        (call(), call(c="required"), "c is new and required"),
    ],
)
def test_each_kind_of_break_is_seen_and_an_addition_is_none(old, new, fault):
    assert [fault in line for line in surface.breaks(old, new)] == [True] * bool(fault)


def test_the_reference_holds_each_public_name_once_and_is_up_to_date():
    listed = [(e.package, e.name) for entries in reference.topics().values() for e in entries]
    exported = [(p, name) for p in reference.PACKAGES for name in import_module(p).__all__]
    assert sorted(listed) == sorted(exported)
    written = reference.PAGE.read_text(encoding="utf-8")
    assert written == reference.page(), "Run: python docs/reference.py"


def test_the_database_opens_whole_and_answers_a_query(expected):
    db = motiondb.open_database("db.h5", check=True)
    poses = db.poses(slice(None, None, 10))
    np.testing.assert_allclose(poses.world_positions, expected["db.h5"], atol=STORED)
    with h5py.File("db.h5") as file:
        np.testing.assert_array_equal(db.graph.targets, file["graph/targets"])
    assert {"walk", "walk (mirrored)"} < {clip.label for clip in db.clips}
    assert db.tags["walk"] > 10
    assert db.nearest(db.matching[100])[0].cost == 0
    assert db.index.groups.keys() == db.features.groups.keys()
    plan = motiondb.query(db, motiondb.FollowPath.read("route.csv", speed=1.2))
    assert plan.fits[0].error < 3


@pytest.mark.parametrize("name", ["path", "keys", "redone", "stick"])
def test_a_plan_gives_the_same_motion(expected, name):
    plan = motiondb.load_plan(file := f"{name}.plan.json")
    motiondb.save_plan(plan, "again.plan.json")
    for one in (plan, "again.plan.json"):
        places = motiondb.stitch(one).world_positions
        np.testing.assert_allclose(places, expected[file], atol=STITCHED)


def test_motion_keeps_its_poses_units_and_labels(expected):
    for name in ("path.npz", "wave.glb"):
        motion = motiondb.load(name)
        np.testing.assert_allclose(motion.world_positions, expected[name], atol=STORED)
        assert motion.skeleton.space.unit_name == "cm"
    assert motiondb.load("path.npz").labels.tags["walk"].mean() > 0.5


def test_the_rig_file_overrules_what_is_detected(expected):
    detected = motiondb.load("wave.bvh").skeleton
    skeleton = motiondb.load("wave.bvh", rig="rig.toml").skeleton
    assert skeleton.names[skeleton.roles["chest"]] == "Spine1"
    assert skeleton.roles["chest"] != detected.roles["chest"]
    assert detected.roles.keys() - skeleton.roles.keys() == {"left_toe"}


def test_a_matcher_goes_on_from_its_state(expected):
    matcher = motiondb.Matcher(motiondb.open_database("db.h5"))
    matcher.restore_state(Path("matcher.state").read_bytes())
    pose = matcher.step(motiondb.Intent((0, 1.2)), 0)
    np.testing.assert_allclose(pose.world_positions, expected["matcher.state"], atol=STITCHED)
    for _ in range(20):
        later = matcher.step(motiondb.Intent((0, 1.2)), 0.05)
    assert later.place - pose.place == pytest.approx([0, 1.2], abs=0.2)


def test_a_programs_ways_in_and_its_figures_are_there(expected, capsys):
    assert tuple(map(int, motiondb.__version__.split(".")[:2])) >= (0, 1)
    assert (
        main(["query", "db.h5", "--keys=keys.toml", "--seconds=8", "--json", "-o", "keys.bvh"]) == 0
    )
    figures = json.loads(capsys.readouterr().out)
    assert {"output", "plan", "frames", "fps", "seconds", "scale", "met"} <= figures.keys()
    assert figures["foot_slide_cm_per_second"] >= 0
    for name, keys in {
        "fits": "name unit error worst misses",
        "seams": "frame seconds distance_cm peak_acceleration slide_cm",
        "pieces": "source",
        "keys": "name seconds",
    }.items():
        assert set(keys.split()) <= figures[name][0].keys()


def test_the_script_plays(expected):
    performance = motiondb.play("scene.xml", fps=15)
    done = [event.action for event in performance.events if event.kind == "finished"]
    assert done == ["shot", "walk", "look", "play", "feel", None]
    pelvis = performance.motions["Ann"].world_positions[-1, 0]
    assert pelvis[::2] == pytest.approx([0, 3], abs=0.1)


def test_keys_layers_and_jobs_files_run(expected):
    assert main(["query", "db.h5", "--keys", "keys.toml", "-o", "keys.bvh"]) == 0
    assert motiondb.load("keys.bvh").world_positions[-1, 0, ::2] == pytest.approx([0, 3], abs=0.1)
    layered, wrist = motiondb.layer(motiondb.read_layers("layers.toml")), "right_wrist"
    heights = layered.world_positions[..., 1] - expected["path.plan.json"][..., 1]
    assert heights[:, layered.skeleton.joint(wrist)].max() > 0.3
    assert main(["batch", "jobs.toml", "--jobs", "1"]) == 0
    assert motiondb.load("out/joined.bvh").fps == pytest.approx(30)
