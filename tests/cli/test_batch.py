from pathlib import Path

import pytest

import motiondb

JOBS = """
[defaults]
command = "stitch"
fps = 30

[[job]]
command = "convert"
inputs = ["out/a.bvh"]
mirror = true
output = "out/after a.bvh"

[[job]]
inputs = ["../walk.bvh@0:60", "../run.bvh@20:80"]
no_foot_planting = true
output = "out/a.bvh"

[[job]]
inputs = ["../gone.bvh"]
output = "out/b.bvh"

[[job]]
inputs = ["out/b.bvh@0:10"]
output = "out/c.bvh"

[[job]]
inputs = ["../walk.bvh"]
windw = 0.2
output = "out/d.bvh"

[[job]]
command = "query"
inputs = "../db.h5"
path = "../path.csv"
output = "-e.bvh"
"""


@pytest.mark.parametrize("workers", [1, 2])
def test_failed_jobs_are_named_and_the_rest_finish(run, workers):
    Path("jobs").mkdir()
    Path("jobs/jobs.toml").write_text(JOBS)
    done = run(f"batch jobs/jobs.toml --jobs {workers}")
    assert done.status == 1
    assert done.out.endswith("3 done, 2 failed, 1 skipped\n")
    assert "error: job 3 (out/b.bvh): ../gone.bvh: no such file" in done.err
    assert "job 4 (out/c.bvh): skipped, as it needs job 3" in done.err
    assert "Did you mean 'window'" in done.err
    assert len(motiondb.load("jobs/out/after a.bvh")) == 60
    run("query db.h5 --path path.csv --fps 30 -o alone.bvh")
    assert Path("jobs/-e.bvh").read_bytes() == Path("alone.bvh").read_bytes()


def converts(*pairs):
    tables = (f'[[job]]\ncommand = "convert"\ninputs = ["{a}"]\noutput = "{b}"\n' for a, b in pairs)
    Path("jobs.toml").write_text("".join(tables))


def test_jobs_that_wait_for_each_other_fail_without_hanging(run):
    converts(("a.bvh", "b.bvh"), ("b.bvh", "a.bvh"), ("walk.bvh", "c.bvh"))
    done = run("batch jobs.toml --jobs 1")
    assert "wait for each other" in done.err
    assert done.out.endswith("1 done, 2 failed\n")


def test_two_jobs_cannot_write_one_file(run):
    converts(("walk.bvh", "a.bvh"), ("run.bvh", "./a.bvh"))
    assert "writes 'a.bvh' too" in run("batch jobs.toml --jobs 1").err
    assert len(motiondb.load("a.bvh")) == len(motiondb.load("walk.bvh"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no jobs"),
        ("[[jobs]]", "Did you mean 'job'"),
        ("[[job]\n", "not valid TOML"),
        ("[defaults]\nfsp = 1\n[[job]]", "no key 'fsp'"),
    ],
)
def test_a_jobs_file_that_cannot_be_used_is_refused(run, content, message):
    Path("jobs.toml").write_text(content)
    done = run("batch jobs.toml")
    assert (done.status, done.err.count("\n")) == (1, 1)
    assert message in done.err
