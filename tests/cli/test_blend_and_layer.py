import json
from pathlib import Path

import numpy as np
import pytest

import motiondb
from motiondb_datasets import gait

CONTROLS = "time,speed,turn_rate\n0,1,0\n3,2.6,30\n7,,\n"
LAYERS = 'base = "walk.bvh@0:150"\n\n[[layer]]\nclip = "run.bvh"\nmask = "arms"\n'


def figures(run, line):
    done = run(f"{line} --json")
    assert done.status == 0, done.err
    return json.loads(done.out)


def test_blend_tells_what_it_reached(run):
    Path("c.csv").write_text(CONTROLS.replace("turn_rate", "Turn Rate"))
    told = figures(run, "blend db.h5 --controls c.csv -o o.bvh --sidecar --report o.html")
    assert (told["seconds"], told["met"], [fit["name"] for fit in told["fits"]]) == (
        7,
        True,
        ["speed", "turn_rate"],
    )
    assert told["fits"][0]["worst"] < 0.02
    assert len(json.loads(Path("o.labels.json").read_text())["footsteps"]) > 12


def test_blend_names_the_line_of_a_clamped_row_and_a_tolerance_refuses_it(run):
    Path("c.csv").write_text(CONTROLS.replace("2.6", "9"))
    done = run("blend db.h5 --controls c.csv -o o.bvh")
    assert (
        done.status,
        "c.csv:3: the speed of 9 m/s is clamped" in done.err,
        "NOT MET" in done.out,
    ) == (0, True, True)
    assert run("blend db.h5 --controls c.csv -o p.bvh --tolerance auto").status == 1
    assert not Path("p.bvh").exists()


def test_blend_and_layer_meet_their_requests_with_another_body(run):
    motiondb.save(gait(speed=1, size=0.7).motion, "child.bvh")
    Path("c.csv").write_text("time,speed\n0,1\n4,\n")
    assert run("blend db.h5 --controls c.csv --skeleton child.bvh -o o.bvh").status == 0
    assert motiondb.load("o.bvh").world_positions[-1, 0, 2] == pytest.approx(4, rel=0.03)
    Path("c.csv").write_text("time,speed\n0,9\n1,\n")
    done = run("blend db.h5 --controls c.csv --skeleton child.bvh -o o.bvh --json")
    assert (
        f"of 9 m/s is clamped: the examples reach {json.loads(done.out)['ranges']['speed'][0]:.3g}"
        in done.err
    )
    Path("l.toml").write_text(
        'base = "walk.bvh@0:2"\ncapture = "db.h5"\n'
        '[[reach]]\njoint = "left_wrist"\ntarget = [0.2, 0.65, 0.1]\n'
    )
    assert run("layer l.toml --skeleton child.bvh -o o.bvh").status == 0
    result = motiondb.load("o.bvh")
    assert result.world_positions[0, result.skeleton.joint("left_wrist")] == pytest.approx(
        (0.2, 0.65, 0.1), abs=0.01
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,sped\n0,1\n2,\n", "c.csv:1: the blend space has no parameter 'sped'. Did you mean"),
        ("time,speed\n0,1\n1,1x\n2,\n", "c.csv:3: '1x' in column 'speed' is no number"),
        ("time,speed\n0,fast\n2,\n", "c.csv:2: speed is 'fast'"),
        ("time,speed\n0,1\n", "c.csv:2: the controls have only one row"),
        ("time,speed\n0,1\n1e6,1\n", "c.csv: a time of the controls is 1e+06"),
    ],
)
def test_bad_controls_are_refused_at_their_line(run, text, message):
    Path("c.csv").write_text(text)
    done = run("blend db.h5 --controls c.csv -o o.bvh")
    assert (done.status, message in done.err) == (1, True), done.err


def test_a_layers_file_gives_what_the_classes_do(run):
    Path("l.toml").write_text(
        LAYERS.replace("[[layer]]", "[[Layer]]") + "Fade-Seconds = 0.5\nstart = 1\n"
    )
    assert run("layer l.toml -o o.npz").status == 0
    wanted = motiondb.layer(
        "walk.bvh@0:150", motiondb.Layer("run.bvh", mask="arms", start=1, fade_seconds=0.5)
    )
    np.testing.assert_allclose(
        motiondb.load("o.npz").world_positions, wanted.world_positions, atol=1e-5
    )


@pytest.mark.parametrize("source", ['controls = "c.csv"', 'stick = "s.csv"'])
def test_a_base_may_be_steered(run, source):
    Path("c.csv").write_text("time,speed\n0,1.2\n3,\n")
    Path("s.csv").write_text("time,vx,vz\n0,0,1.2\n3,,\n")
    Path("l.toml").write_text(
        f'[base]\n{source}\ndatabase = "db.h5"\n[[hit]]\ndirection = [1, 0, 0]\n'
    )
    assert figures(run, "layer l.toml -o o.bvh")["seconds"] == 3
    assert motiondb.load("o.bvh").world_positions[-1, 0, 2] > 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "l.toml: there is no base"),
        (LAYERS + "wieght = 1\n", "l.toml:3: layer 1 has no 'wieght'. Did you mean 'weight'?"),
        (LAYERS + "seconds = 1\n", "l.toml:3: layer 1 has no 'seconds'. Put it at the top"),
        (LAYERS + 'start = "1"\n', "l.toml:3: the start of layer 1 is '1'. Write it like"),
        (LAYERS.replace("arms", "amrs"), "l.toml:3: no part or joint 'amrs' to mask"),
        (LAYERS.replace("run", "ran"), "l.toml:3: ran.bvh: no such file"),
        (LAYERS + '\n[[reach]]\njoint = "head"\n', "l.toml:7: reach 1 has no target"),
        (LAYERS + "\n[[look]]\ntarget = [1, 2]\n", "l.toml:7: the target is [1, 2]"),
        (LAYERS + 'tags = "walk"\n', "l.toml:3: layer 1 has clip, which takes no tags"),
        ('[base]\nclip = "walk.bvh"\nloop = true\n', "l.toml:1: the base has no end"),
        ('method = "ik"\n' + LAYERS, "l.toml:1: the method is 'ik'"),
        ("seconds = 1e9\n" + LAYERS, "l.toml:1: the length is 1e+09"),
    ],
)
def test_a_bad_layers_file_is_refused_at_its_table(run, text, message):
    Path("l.toml").write_text(text)
    done = run("layer l.toml -o o.bvh")
    assert (done.status, message in done.err) == (1, True), done.err


def test_curves_may_name_a_key_joint_by_its_own_name(run):
    Path("l.toml").write_text(
        'base = "walk.bvh@0:60"\ncapture = "db.h5"\n[[layer]]\ncurves = "h.csv"\n'
    )
    rows = "time,{0}.x,{0}.y,{0}.z\n0,0.5,1.2,0\n1,0.6,1.3,0\n"
    Path("h.csv").write_text(rows.format("LeftHand"))
    assert figures(run, "layer l.toml -o o.bvh")["fits"][0]["worst"] < 1
    Path("h.csv").write_text(rows.format("Neck"))
    assert "l.toml:3: 'neck' is no key joint" in run("layer l.toml -o o.bvh").err


def test_layer_does_not_overwrite_a_clip_that_it_reads(run):
    Path("l.toml").write_text(LAYERS)
    assert "would overwrite an input" in run("layer l.toml -o run.bvh").err


def test_a_layer_job_waits_for_the_job_that_writes_its_base(run):
    Path("c.csv").write_text(CONTROLS)
    Path("l.toml").write_text(LAYERS.replace("walk.bvh", "made.bvh"))
    Path("jobs.toml").write_text(
        '[[job]]\ncommand = "layer"\ninputs = ["l.toml"]\noutput = "o.bvh"\n'
        '[[job]]\ncommand = "blend"\ninputs = ["db.h5"]\ncontrols = "c.csv"\noutput = "made.bvh"\n'
    )
    assert run("batch jobs.toml --jobs 1").status == 0
    assert len(motiondb.load("o.bvh")) == 150


def test_the_plot_of_a_blend_space_keeps_names_as_text(run):
    Path("p.csv").write_text("clip,$a<b$\nwalk_fast,1\n")
    assert run("plot db.h5 --parameters p.csv -o o.svg").status == 0
    assert "Weights along $a&lt;b$" in Path("o.svg").read_text()
