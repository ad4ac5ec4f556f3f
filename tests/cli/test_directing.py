import json
from pathlib import Path

import numpy as np
import pytest

import motiondb
from motiondb.motion import ground
from support import assert_same_places

SHOT = """
ban = ["run_fast"]

[[key]]
time = 0
place = [0, 0]

[[key]]
name = "door"
time = 3
place = [1, 3]
facing = 45

[[key]]
pose = "../walk.bvh@100"

[[keep_out]]
center = [3, 0]
radius = .5
"""


@pytest.fixture
def shot(run):
    Path("keys").mkdir()
    Path("keys/shot.toml").write_text(SHOT)


def test_keys_are_hit_reported_and_stitched_again_without_their_files(run, shot):
    flags = "--tolerance 1mm,0.1deg --json --report o.html"
    figures = json.loads(run(f"query db.h5 --keys keys/shot.toml {flags} -o o.bvh").out)
    names = {fit["name"] for fit in figures["fits"]}
    assert {"door place", "door facing", "key 3 pose", "keep_out 1", "ban run_fast"} <= names
    assert "door place" in Path("o.html").read_text()
    assert "would overwrite an input" in run("query db.h5 --keys keys/shot.toml -o walk.bvh").err
    Path("walk.bvh").unlink()
    assert "door place" in run("stitch o.plan.json -o again.bvh").out
    assert Path("again.bvh").read_bytes() == Path("o.bvh").read_bytes()


def test_a_mark_that_is_moved_in_the_plan_is_hit_where_it_now_is(run, shot):
    run("query db.h5 --keys keys/shot.toml -o o.bvh")
    Path("o.plan.json").write_text(
        Path("o.plan.json").read_text().replace("[1.0, 3.0]", "[1.1, 3.1]")
    )
    run("stitch o.plan.json -o o.bvh")
    np.testing.assert_allclose(
        motiondb.load("o.bvh").world_positions[180, 0, ::2], [1.1, 3.1], atol=1e-4
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("facing", "faceing", "shot.toml:8: key 2 has no 'faceing'. Did you mean 'facing'?"),
        ("[1, 3]", '"1, 3"', "shot.toml:8: the place of key 2 is '1, 3'. Write it like"),
        ("time = 3", "time = [3, 2]", "the latest time of door is 2"),
        ("time = 3", "time = 0.2", "door cannot be reached"),
        ("time = 3", "time = 0", "key 1 and door ask for different places"),
        ("[[keep_out]]", "[[avoid]]", "no table 'avoid'"),
        ("radius = .5", "", "shot.toml:17: keep_out 1 has no area"),
        ("@100", "@9999", "key 3: "),
        ('"run_fast"', '"run_fsat"', "ban run_fsat: the database has no clip 'run_fsat'. Did you"),
    ],
)
def test_a_mistake_in_the_keys_gets_one_line_that_names_it(run, shot, old, new, message):
    Path("keys/shot.toml").write_text(SHOT.replace(old, new))
    done = run("query db.h5 --keys keys/shot.toml -o o.bvh")
    assert (done.status, done.err.count("\n"), Path("o.bvh").exists()) == (1, 1, False)
    assert message in done.err


def test_takes_are_numbered_and_one_can_be_redone(run):
    figures = json.loads(run("query db.h5 --path path.csv --takes 2 --json -o t.bvh").out)
    assert [take["output"] for take in figures["takes"]] == ["t_1.bvh", "t_2.bvh"]
    done = run("query db.h5 --from t_2.plan.json --redo 2: -o again.bvh")
    assert (done.status, done.err) == (0, "")
    before, after = motiondb.load("t_2.bvh"), motiondb.load("again.bvh")
    assert_same_places(before[:120], after[:120], 1e-5)
    assert np.abs(before.world_positions - after.world_positions).max() > 0.05


def test_a_loop_stays_closed_at_another_rate_and_in_place(run):
    done = run("stitch walk.bvh --loop --fps 25 --root-motion remove -o o.bvh")
    assert (done.err, "a lap of" in done.out) == ("", True)
    loop = motiondb.load("o.bvh")
    assert_same_places(loop[:1], loop[-1:], 1e-5)


def test_via_prints_the_bridge_between_its_pieces(run):
    done = run("stitch run.bvh@0:100 walk.bvh@0:100 --via db.h5 -o o.bvh")
    assert (done.err, "a bridge of run_to_walk" in done.out) == ("", True)
    heading = ground.find_track(motiondb.load("o.bvh"))[:, 2]
    assert np.degrees(np.ptp(heading)) < 15
    assert (
        run("stitch run.bvh@0:100 walk.bvh@0:100 --via db.h5 --loop -o o.bvh").out.count("a bridge")
        == 2
    )


@pytest.mark.parametrize(
    "flags",
    ["--seconds 1 --fit", "--redo 1:2", "--seconds 1 --joints arms", "--seconds 1 --standing end"],
)
def test_a_flag_that_would_do_nothing_is_bad_usage(run, flags):
    assert run(f"query db.h5 {flags} -o o.bvh").status == 2
