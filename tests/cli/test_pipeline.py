import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import motiondb
from motiondb_datasets import gait
from motiondb_preprocessing import build
from support import assert_same_places, with_t_pose_first


@pytest.fixture
def hero(run):
    """A GLB with the clips walk and run, and a database of them."""
    run("build walk.bvh run.bvh -o two.h5")
    assert run("convert two.h5 -o hero.glb").status == 0


def test_a_miss_beyond_the_tolerance_writes_nothing_and_still_gives_its_figures(run):
    Path("o.npz").write_text("earlier work")
    before = sorted(Path().iterdir())
    done = run("query db.h5 --path path.csv --tolerance 1mm --sidecar --json -o o.npz")
    figures = json.loads(done.out)
    assert (done.status, sorted(Path().iterdir())) == (1, before)
    assert Path("o.npz").read_text() == "earlier work"
    assert (figures["output"], figures["fits"][0]["name"]) == (None, "path")
    assert "over the tolerance of 0.1" in done.err
    assert all(0 < seam["distance_cm"] < 20 for seam in figures["seams"]) and figures["seams"]
    assert run("query db.h5 --path path.csv --tolerance 3cm -o o.npz").status == 0
    assert run("stitch walk.bvh@0:50 run.bvh@0:50 --tolerance 1cm -o s.bvh").status == 1


def test_a_seed_gives_one_result_and_another_seed_another(run):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert (
            run(f"query db.h5 --path path.csv --seed {seed} --tolerance 3cm -o {name}.bvh").status
            == 0
        )
    a, b, c = (Path(f"{name}.bvh").read_bytes() for name in "abc")
    assert a == b != c


def test_a_sidecar_holds_the_labels_of_an_npz_and_the_footsteps(run):
    run("query db.h5 --path path.csv --fps 30 -o a.npz")
    run("query db.h5 --path path.csv --fps 30 --sidecar -o b.bvh")
    arrays, sidecar = np.load("a.npz"), json.loads(Path("b.labels.json").read_text())
    for name in ("units", "up", "contact_joints", "tag_names", "clip_names", "tags", "seam_mask"):
        assert arrays[name].tolist() == sidecar[name]
    for name in ("contacts", "trajectory", "facing", "source_clip", "source_frame", "mirrored"):
        assert len(arrays[name]) == len(arrays["positions"])
        np.testing.assert_allclose(arrays[name], sidecar[name], atol=1e-5)
    metres = arrays["metres_per_unit"]
    np.testing.assert_allclose(arrays["trajectory"][-1] * metres, [3, 0, 3], atol=0.05)
    assert arrays["facing"][-1] == pytest.approx(90, abs=15)
    sides = [step["role"] for step in sidecar["footsteps"]]
    assert len(sides) > 7 and all(a != b for a, b in pairwise(sides[1:]))
    run("convert a.npz -o again.npz")
    np.testing.assert_array_equal(np.load("again.npz")["source_frame"], arrays["source_frame"])


def test_a_database_becomes_a_folder_of_its_clips_and_their_mirrors(run):
    Path("in/fast").mkdir(parents=True)
    Path("run.bvh").rename("in/fast/run.bvh")
    run("build in --mirror --fps 30 -o one.h5")
    figures = json.loads(run("convert one.h5 -o out --json").out)
    assert figures["clips"] == ["out/fast/run.bvh", "out/fast/run_mirrored.bvh"]
    source = motiondb.resample(motiondb.load("in/fast/run.bvh"), 30)
    assert_same_places(motiondb.load("out/fast/run.bvh"), source, 1e-4)
    assert_same_places(motiondb.load("out/fast/run_mirrored.bvh"), motiondb.mirror(source), 1e-4)
    refused = run("convert one.h5 -o in")
    assert (refused.status, len([*Path("in/fast").iterdir()])) == (1, 1)
    assert "would overwrite capture" in refused.err
    assert "holds one clip" in run("convert one.h5 -o all.bvh").err


def test_a_clips_name_cannot_lead_out_of_the_folder(run, hero):
    Path("hero.glb").write_bytes(
        Path("hero.glb").read_bytes().replace(b'"name":"walk"', b'"name":"../w"')
    )
    assert run("convert hero.glb -o out/").status == 0
    assert sorted(path.name for path in Path("out").glob("*.bvh")) == ["_._w.bvh", "run.bvh"]


def test_every_command_reads_the_clips_of_a_glb(run, hero):
    assert list(json.loads(run("info hero.glb --json").out)["clips"]) == ["walk", "run"]
    for line in (
        "stitch hero.glb#walk@0:100 hero.glb#WALK@100: -o o.bvh",
        "convert hero.glb#1 -o o.npz",
        "curves hero.glb#run@0:60 -o o.csv",
        "plot hero.glb#run -o o.svg",
        "render hero.glb#walk --frames 2 -o o.png",
        "build hero.glb -o o.h5",
        "query o.h5 --seconds 2 --tags run --skeleton hero.glb --root-motion bake -o o.glb",
        "stitch o.plan.json -o o.bvh",
    ):
        done = run(line)
        assert (done.status, done.err) == (0, ""), line
    assert [clip.source for clip in motiondb.open_database("o.h5").clips] == [
        "hero.glb#walk",
        "hero.glb#run",
    ]
    assert motiondb.load("o.glb").skeleton.names[0] == "root"
    assert "the first is used. Name one like hero.glb#run" in run("convert hero.glb -o o.bvh").err
    assert "Did you mean 'walk'" in run("convert hero.glb#wlak -o o.bvh").err
    assert "would overwrite an input" in run("convert hero.glb#walk -o hero.glb").err


def test_labels_name_a_clip_within_a_file_and_a_take_in_two_formats_counts_once(run, hero):
    Path("in").mkdir()
    for name in ("hero.glb", "walk.bvh"):
        Path(name).rename(f"in/{name}")
    run("convert in/walk.bvh -o in/walk.npz")
    Path("in/labels.csv").write_text("clip,tags\nrun,urgent\nhero#walk,calm\n")
    tags = {clip.source: {tag for tag, *_ in clip.tags} for clip in build("in").clips}
    assert list(tags) == ["hero.glb#walk", "hero.glb#run", "walk.bvh"]
    assert [own & {"calm", "urgent"} for own in tags.values()] == [{"calm"}, {"urgent"}, set()]


@pytest.mark.parametrize("name", ["CesiumMan", "RobotExpressive"])
def test_a_real_character_walks_the_path_upright_on_the_floor(run, scene, name):
    done = run(f"query db.h5 --path path.csv --skeleton {scene / name}.glb --json -o o.glb")
    motion, figures = motiondb.load("o.glb"), json.loads(done.out)
    hips, ankles, head = (
        motion.world_positions[:, motion.skeleton.having(*roles)]
        for roles in (("left_hip", "right_hip"), ("left_ankle", "right_ankle"), ("head",))
    )
    size = figures["scale"]
    np.testing.assert_allclose(hips[-1].mean(axis=0)[::2], [3, 3], atol=0.1 * size)
    assert 0 < ankles[..., 1].min() < 0.15 * size
    assert np.abs(head - hips.mean(axis=1, keepdims=True))[..., ::2].max() < 0.25 * size
    assert run("plot o.glb -o o.svg").err == ""
    assert "Which clip plays when" in Path("o.svg").read_text()


@pytest.mark.parametrize("flags", ["", "--root-motion bake"])
@pytest.mark.parametrize("clip", ["CesiumMan.glb", "RobotExpressive.glb#Death"])
def test_a_characters_own_clip_comes_out_unchanged(run, scene, clip, flags):
    assert run(f"convert {scene / clip} {flags} -o o.glb").err == ""
    own, written = motiondb.load(scene / clip), motiondb.load("o.glb")
    body = [
        j - len(own.skeleton)
        for j in (own.skeleton.roles.values() if flags else range(len(own.skeleton)))
    ]
    np.testing.assert_allclose(
        written.world_positions[:, body], own.world_positions[:, body], atol=1e-4
    )


def test_a_walk_on_the_spot_has_footsteps_and_its_travel_can_be_baked_again(run):
    run("convert walk.bvh --root-motion remove -o spot.bvh")
    run("convert spot.bvh --sidecar -o copy.bvh")
    sidecar = json.loads(Path("copy.labels.json").read_text())
    assert (len(sidecar["footsteps"]) > 9, sidecar["tag_names"]) == (True, ["walk"])
    run("convert walk.bvh --root-motion remove -o spot.npz")
    run("convert spot.npz --root-motion bake -o back.bvh")
    np.testing.assert_allclose(
        motiondb.load("back.bvh").world_positions[:, 1:],
        motiondb.load("walk.bvh").world_positions,
        atol=1e-5,
    )


def test_a_calibration_pose_is_not_blurred_into_the_motion(run):
    walk = with_t_pose_first(motiondb.load("walk.bvh"))
    motiondb.save(walk, "o.bvh", fps=30)
    assert_same_places(motiondb.load("o.bvh")[:6], walk[:12:2], 0.004)


def test_a_plan_on_a_body_of_another_size_says_that_it_leaves_its_path(run):
    motiondb.save(gait(speed=1, size=0.7).motion, "child.bvh")
    run("query db.h5 --path path.csv -o adult.bvh")
    done = run("stitch adult.plan.json --skeleton child.bvh --tolerance 5cm -o o.bvh")
    assert (done.status, "the same --skeleton" in done.err) == (1, True)
    run("query db.h5 --path path.csv --skeleton child.bvh -o own.bvh")
    assert run("stitch own.plan.json --skeleton child.bvh --tolerance 5cm -o o.bvh").status == 0
    assert (
        "Give the same --skeleton"
        in run("query db.h5 --from own.plan.json --redo 1:3 -o o.bvh").err
    )


def test_a_folder_gets_its_own_files_again_and_keeps_any_other(run, hero):
    for _ in range(2):
        assert run("convert two.h5 --mirror -o out.v2/").status == 0
    assert sorted(path.name for path in Path("out.v2").glob("*.bvh")) == [
        "run_mirrored.bvh",
        "walk_mirrored.bvh",
    ]
    Path("out.v2/run.bvh").write_text("mine")
    assert "it has run.bvh, which would be replaced" in run("convert two.h5 -o out.v2").err
    assert run("convert walk.bvh --format npz -o one.glb").status == 2


def test_a_sidecar_that_no_longer_fits_its_file_is_warned_of(run):
    run("convert walk.bvh@10:50 --sidecar -o o.bvh")
    assert json.loads(Path("o.labels.json").read_text())["source_frame"] == [*range(10, 50)]
    assert "it is of an earlier o.bvh" in run("convert run.bvh -o o.bvh").err
    assert "it was of o.bvh" in run("convert run.bvh --sidecar -o o.glb").err
