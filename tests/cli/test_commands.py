import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import motiondb
from motiondb_datasets import gait
from support import assert_same_places


def test_a_query_prints_its_fit_and_its_plan_stitches_to_the_same_file(run):
    done = run("query db.h5 --path path.csv --speed 1.2 -o out/o.bvh")
    assert (done.status, done.err) == (0, "")
    assert "path        off by" in done.out
    assert "path        off by" in run("stitch out/o.plan.json -o again.bvh").out
    assert Path("again.bvh").read_bytes() == Path("out/o.bvh").read_bytes()


def test_curves_that_are_written_can_be_queried(run):
    assert run("curves run.bvh@0:121 --fps 20 -o c.csv").status == 0
    figures = json.loads(run("query db.h5 --curves c.csv --fps 30 --json -o o.npz").out)
    assert figures["frames"] == len(np.load("o.npz")["positions"]) == 61
    assert max(fit["error"] for fit in figures["fits"] if fit["unit"] == "degrees") < 3


def test_a_miss_is_a_warning_and_still_a_result(run):
    done = run("query db.h5 --path path.csv --speed 20 -o o.bvh")
    assert (done.status, Path("o.bvh").exists()) == (0, True)
    assert "warning: the mean speed is" in done.err
    assert "NOT MET" in done.out


def test_stitch_prints_the_cuts_which_give_the_same_result_again(run):
    printed = run("stitch walk.bvh run.bvh -o a.bvh").out
    cuts = " ".join(word for word in printed.split() if "@" in word)
    assert cuts.count("@") == 2
    run(f"stitch {cuts} -o b.bvh")
    assert Path("a.bvh").read_bytes() == Path("b.bvh").read_bytes()


def test_a_query_for_another_body_still_walks_the_path(run):
    motiondb.save(gait(speed=1, size=0.7).motion, "child.bvh")
    done = run("query db.h5 --path path.csv --speed 1 --skeleton child.bvh -o o.bvh")
    result = motiondb.load("o.bvh")
    assert (done.err, result.seconds) == ("", pytest.approx(6, abs=0.05))
    np.testing.assert_allclose(result.world_positions[-1, 0], [3, 0.67, 3], atol=0.05)
    assert run("plot o.bvh -o o.svg").err == ""


def test_the_seams_of_an_edited_plan_are_measured_again(run):
    run("query db.h5 --seconds 1 -o o.bvh")
    plan = json.loads(Path("o.plan.json").read_text())
    plan["pieces"] = [{"source": name, "start": 1, "stop": 2} for name in ("idle", "run_fast")]
    Path("o.plan.json").write_text(json.dumps(plan))
    assert "unlike poses are joined" in run("stitch o.plan.json -o o.bvh").err


def test_info_writes_a_rig_file_that_can_be_corrected_and_never_overwrites_it(run):
    assert "Wrote rig.toml" in run("info walk.bvh --rig rig.toml").err
    corrected = Path("rig.toml").read_text().replace('spine = "Spine1"', 'spine = "Spine"')
    Path("rig.toml").write_text(corrected)
    assert json.loads(run("info walk.bvh --rig rig.toml --json").out)["roles"]["spine"] == "Spine"
    assert Path("rig.toml").read_text() == corrected
    Path("rig.toml").write_text(corrected.replace('left_knee = "LeftLeg"', 'left_knee = "Head"'))
    assert "left_knee 'Head' does not hang from" in run("build walk.bvh --rig rig.toml -o a.h5").err


def test_a_query_does_not_overwrite_the_capture_behind_its_database(run):
    before = Path("walk.bvh").read_bytes()
    assert "would overwrite capture" in run("query db.h5 --seconds 1 -o walk.bvh").err
    assert Path("walk.bvh").read_bytes() == before


def test_update_replaces_a_damaged_database_but_never_a_foreign_file(run):
    Path("damaged.h5").write_text("someone's notes")
    assert run("build walk.bvh --update -o damaged.h5").status == 1
    assert Path("damaged.h5").read_text() == "someone's notes"
    Path("db.h5").write_bytes(Path("db.h5").read_bytes()[:50_000])
    assert "all of it is built again" in run("build walk.bvh --update -o db.h5").err
    assert len(motiondb.open_database("db.h5").clips) == 1


def test_update_says_what_it_kept(run):
    run("build walk.bvh -o a.h5")
    assert "1 clip unchanged, 1 prepared" in run("build walk.bvh run.bvh --update -o a.h5").out


def test_convert_keeps_every_frame_unless_asked(run):
    run("convert walk.bvh -o copy.bvh")
    run("convert walk.bvh --mirror --fps 30 -o other.bvh")
    walk = motiondb.load("walk.bvh")
    assert_same_places(motiondb.load("copy.bvh"), walk, 1e-6)
    assert_same_places(
        motiondb.load("other.bvh"), motiondb.resample(motiondb.mirror(walk), 30), 1e-6
    )


def test_info_tells_what_was_detected(run):
    facts = json.loads(run("info walk.bvh --json").out)
    assert (facts["units"], facts["up"], facts["roles"]["left_knee"]) == ("cm", "y", "LeftLeg")
    assert "2 clips and their mirrors" in run("build walk.bvh run.bvh --mirror -o two.h5").out
    assert "2 components" in run("info two.h5").out


def test_a_motion_is_plotted_with_the_plan_beside_it_only_while_they_agree(run):
    run("query db.h5 --path path.csv -o o.bvh")
    assert run("plot o.bvh -o o.svg").err == ""
    assert "Which clip plays when" in Path("o.svg").read_text()
    run("convert walk.bvh -o o.bvh")
    assert "gives another motion" in run("plot o.bvh -o o.svg").err
    assert "Which clip plays when" not in Path("o.svg").read_text()


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("convert gone.bvh", 1, "gone.bvh: no such file"),
        ("convert path.csv", 1, "path.csv: this is no motion file"),
        ("convert kept.bvh", 1, "would overwrite an input"),
        ("convert walk.bvh --units furlong", 1, "Use m, cm, mm, in"),
        ("convert walk.bvh --up w", 1, "no up axis"),
        ("convert walk.bvh --fps 0", 1, "--fps is 0"),
        ("convert walk.bvh --fps fast", 2, "--fps"),
        ("convert walk.bvh --miror", 2, "--mirror"),
        ("stitch walk.bvh@10:9999 run.bvh", 1, "walk.bvh: the range 10:9999"),
        ("stitch walk.bvh@10-20 run.bvh", 1, "Write frames as @START:STOP"),
        ("stitch walk.bvh run.bvh --method magic", 2, "wavelet"),
        ("stitch walk.bvh run.bvh --window -1", 1, "--window is -1"),
        ("stitch walk.bvh run.bvh --window 9", 1, "the window is 9"),
        ("query walk.bvh --seconds 1", 1, "no motiondb database"),
        ("query db.h5 --seconds 1 --tags wlak", 1, "Did you mean 'walk'"),
        ("query db.h5", 2, "Give --path, --curves or --seconds"),
        ("query db.h5 --speed 1", 2, "--speed is for --path"),
        ("query db.h5 --path path.csv --speed -1", 1, "--speed is -1"),
        ("query db.h5 --path path.csv --speed 0", 1, "the speed is 0"),
        ("query db.h5 --curves path.csv", 1, "no header names 'time'"),
        ("query db.h5 --curves joint.csv", 1, "joint.csv:1: no joint or role 'left_kne'. Did you"),
        ("query db.h5 --path joint.csv", 1, "no header names 'x' and 'z'"),
        ("build walk.bvh", 1, "Use .h5"),
        ("curves walk.bvh", 1, "Use .csv"),
        ("plot db.h5", 1, "Use .png or .svg"),
        ("quarry db.h5", 2, "query"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_the_output_as_it_was(run, line, status, message):
    Path("kept.bvh").write_text("earlier work")
    Path("joint.csv").write_text("time,left_kne.angle\n0,10\n")
    before = sorted(Path().iterdir())
    done = run(f"{line} -o kept.bvh")
    assert (done.status, done.out, done.err.count("\n")) == (status, "", 1)
    assert message in done.err
    assert (Path("kept.bvh").read_text(), sorted(Path().iterdir())) == ("earlier work", before)


@pytest.mark.parametrize("output", ["a" * 300 + ".bvh", "path.csv/o.bvh"])
def test_an_output_that_cannot_exist_gets_one_line(run, output):
    done = run(f"query db.h5 --seconds 1 -o {output}")
    assert (done.status, done.err.count("\n")) == (1, 1)


def test_help_does_not_import_the_heavy_libraries():
    code = "import sys, motiondb_cli; motiondb_cli.main(['--help']); print(*sys.modules)"
    printed = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "stitch" in printed.stdout
    assert not {"numpy", "numba", "matplotlib", "h5py"} & set(printed.stdout.split())


def test_the_demo_runs_the_main_job_without_a_warning(run):
    done = run("demo -o 'my demo'")
    warned = [line for line in done.err.splitlines() if "warning" in line]
    assert (done.status, [line for line in warned if "as a stick figure" not in line]) == (0, [])
    assert motiondb.load("my demo/walk.bvh").seconds > 10
    assert {"db.png", "walk.png", "exercise.png", "walk.gif"} <= {
        p.name for p in Path("my demo").iterdir()
    }
    assert len(list(Path("my demo/joins").iterdir())) == 3


def test_the_demo_keeps_out_of_a_folder_with_other_files(run):
    assert "holds other files" in run("demo -o .").err
