"""What the jobs of docs/recipes.md rest on."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import motiondb
from support import renamed


def wrap_metres(motion):
    places = motion.world_positions[[0, -1]]
    return np.abs(np.diff(places - places[:, :1], axis=0)).max()


def test_a_folder_becomes_one_file_in_which_loops_stay_closed(run):
    assert run("stitch walk.bvh --loop --fps 47 -o set/cycle.bvh").status == 0
    assert run("convert run.bvh@0:50 -o set/part.bvh").status == 0
    done = run("convert set --fps 13 --root-motion bake --json -o set.glb")
    assert json.loads(done.out)["clips"] == ["cycle", "part"]
    cycle, part = (motiondb.load(f"set.glb#{name}") for name in ("cycle", "part"))
    assert wrap_metres(cycle) < 1e-3 < wrap_metres(part)
    assert np.ptp(np.diff(cycle.world_positions[:, 0], axis=0), axis=0).max() < 1e-3
    assert run("convert set --format npz -o arrays").status == 0
    assert {path.name for path in Path("arrays").glob("*.npz")} == {"cycle.npz", "part.npz"}


def test_a_folder_is_not_written_into_and_needs_one_skeleton(run):
    walk = motiondb.load("walk.bvh")[:30]
    motiondb.save(walk, "set/one.bvh")
    motiondb.save(renamed(walk, lambda _, name: f"other:{name}"), "set/two.bvh")
    for output in ("set", "set/all.glb", "set/below/"):
        assert "folder that is read" in run(f"convert set -o {output}").err
    assert "Give a --skeleton" in run("convert set -o all.glb").err
    assert "holds one clip" in run("convert set -o all.bvh").err
    assert run("convert set --skeleton walk.bvh -o all.glb").status == 0


def test_a_laps_travel_is_that_of_the_body_that_is_written(run):
    walk = motiondb.load("walk.bvh")
    small = walk.skeleton.scaled(0.7, walk.skeleton.space)
    motiondb.save(replace(walk, skeleton=small, translations=0.7 * walk.translations), "small.bvh")
    line = "stitch walk.bvh --loop --skeleton small.bvh -o lap.bvh"
    metres = json.loads(run(f"{line} --json").out)["lap"]["metres"]
    first, last = motiondb.load("lap.bvh").world_positions[[0, -1], 0]
    assert metres == pytest.approx(np.linalg.norm(last - first), rel=0.02)
    assert f"travels {metres:.2f} m" in run(line).out


def test_a_query_says_when_keys_without_a_time_happen(run):
    Path("keys.toml").write_text('[[key]]\nplace = [0, 0]\n[[key]]\nclip = "squats@30:90"\n')
    with Path("keys.toml").open("a") as keys:
        keys.write('place = [0, 2]\nname = "mark"\n')
    figures = json.loads(run("query db.h5 --keys keys.toml --json -o o.bvh").out)
    times = {key["name"]: key["seconds"] for key in figures["keys"]}
    pelvis = motiondb.load("o.bvh").world_positions[round(times["mark"] * figures["fps"]), 0]
    assert pelvis[::2] == pytest.approx([0, 2], abs=1e-3)
    assert times["squats.bvh"] == pytest.approx(times["mark"], abs=1e-4)


def test_a_shorter_half_life_shows_as_a_prompter_response(run):
    Path("stick.csv").write_text("time,vx,vz\n0,0,1.2\n2,1.2,0\n4,,\n")
    prompt, slow = (
        json.loads(run(f"match db.h5 --stick stick.csv --half-life {half} --json -o o.bvh").out)
        for half in (0.1, 0.5)
    )
    assert 0.05 < prompt["response_seconds"] < slow["response_seconds"] - 0.1 < 1
