import csv
import json
import shutil
from pathlib import Path

import pytest

import motiondb

JOBS = """
[[job]]
command = "convert"
inputs = "out/10.bvh"
output = "after.npz"

[[job]]
command = "query"
inputs = "db.h5"
output = "out/{fps}.bvh"
sweep = { path = "*.csv", fps = [10, -1] }

[[job]]
command = "info"
inputs = "db.h5"
"""


def records(name="jobs.manifest.jsonl"):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def rows(name):
    with Path(name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("workers", [1, 2])
def test_the_manifest_has_each_job_in_order_and_keeps_its_figures_on_resuming(run, workers):
    Path("jobs.toml").write_text(JOBS)
    run(f"batch jobs.toml --jobs {workers}")
    first = records()
    assert [(r["job"], r["index"], r["output"], r["status"]) for r in first] == [
        (1, None, "after.npz", "done"),
        (2, 1, "out/10.bvh", "done"),
        (2, 2, "out/-1.bvh", "failed"),
        (3, None, None, "done"),
    ]
    assert first[1]["sweep"] == {"path": "path.csv", "fps": 10}
    assert first[1]["figures"]["frames"] == len(motiondb.load("out/10.bvh"))
    assert "--fps is -1. Give a" in first[2]["messages"][0]
    assert first[3]["figures"]["frames"] == len(motiondb.open_database("db.h5").track)
    run("batch jobs.toml --jobs 1 --resume")
    assert records()[:2] == [record | {"status": "already done"} for record in first[:2]]


def test_a_csv_manifest_has_flat_figures_and_is_no_input_of_the_next_run(run):
    Path("jobs.toml").write_text(JOBS)
    for _ in range(2):
        run("batch jobs.toml --jobs 1 --resume --manifest all.csv")
        _, good, bad, _ = rows("all.csv")
        assert int(good["figures.frames"]) == len(motiondb.load("out/10.bvh"))
        assert 0 <= float(good["figures.fits.path.error"]) < 10
        assert int(good["figures.pieces.count"]) == int(good["figures.seams.count"]) + 1
        assert (bad["sweep.fps"], bad["figures.frames"]) == ("-1", "")


@pytest.mark.parametrize("name", ["=1+1", "+a", "-a", "@a", 'a,"b";c', "歩く"])
def test_a_file_s_name_stays_text(run, name):
    shutil.copy("walk.bvh", f"{name}.bvh")
    Path("jobs.toml").write_text(
        '[[job]]\ncommand = "convert"\noutput = "{inputs}.npz"\nsweep.inputs = "*.bvh"'
    )
    run("batch jobs.toml --jobs 1 --manifest m.csv")
    cell = f"'{name}.bvh" if name[0] in "=+-@" else f"{name}.bvh"
    (row,) = (row for row in rows("m.csv") if row["inputs"] == row["sweep.inputs"] == cell)
    assert row["status"] == "done"
    assert not any(text.startswith(("=", "+", "-", "@")) for text in row.values())
    run("batch jobs.toml --resume")
    assert [f"{name}.bvh"] in [record["inputs"] for record in records()]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("jobs.toml", "the jobs file"),
        ("path.csv", "an input of job 2.1"),
        ("out/10.plan.json", "an output of job 2.1"),
        ("run.bvh", "a file that is no manifest"),
        (".", "this is a folder"),
        ("run.bvh/m.csv", "cannot be written"),
    ],
)
def test_the_manifest_replaces_nothing_but_a_manifest(run, name, message):
    Path("jobs.toml").write_text(JOBS)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = run(f"batch jobs.toml --manifest {name}")
    assert (done.status, done.err.count("\n")) == (1, 1)
    assert message in done.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_job_beyond_its_tolerance_has_figures_and_no_output(run):
    Path("jobs.toml").write_text(
        '[[job]]\ncommand = "query"\ninputs = "db.h5"\npath = "path.csv"\nsidecar = true\n'
        'root_motion = "Keep"\noutput = "{index}.npz"\n'
        'sweep = { seed = "1:2", tolerance = ["path=50", "path=0.0001"] }'
    )
    run("batch jobs.toml --jobs 1")
    good, bad = records()
    assert (good["status"], bad["status"]) == ("done", "failed")
    assert bad["figures"]["fits"][0]["error"] == good["figures"]["fits"][0]["error"]
    assert not list(Path().glob("2.*"))
    Path("1.labels.json").unlink()
    assert run("batch jobs.toml --jobs 1 --resume").out.endswith(": 1 done, 1 failed\n")


def test_resuming_sees_into_a_folder_that_a_job_filled(run):
    run("build walk.bvh run.bvh -o two.h5")
    Path("jobs.toml").write_text(
        '[[job]]\ncommand = "convert"\ninputs = "clips/run.bvh"\noutput = "clips/more.bvh"\n'
        '[[job]]\ncommand = "convert"\ninputs = "two.h5"\noutput = "clips"\nformat = "BVH"\n'
    )
    for summary in ("2 done", "2 already done"):
        assert run("batch jobs.toml --jobs 1 --resume").out.endswith(f": {summary}\n")
    Path("clips/walk.bvh").unlink()
    assert run("batch jobs.toml --jobs 1 --resume").out.endswith(": 2 done\n")
