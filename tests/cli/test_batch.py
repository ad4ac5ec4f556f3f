import os
import shutil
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


def resumed(run):
    return run("batch jobs.toml --jobs 1 --resume").out.splitlines()[-1].partition(" s: ")[2]


def rewrite(name, old, new):
    Path(name).write_text(Path(name).read_text().replace(old, new))


def swap_a_digit_and_keep_the_time():
    before = Path("run.bvh").stat()
    rewrite("run.bvh", "7\n", "8\n")
    os.utime("run.bvh", ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("change", "summary"),
    [
        (lambda: None, "3 already done"),
        (lambda: rewrite("jobs.toml", "[[job]]", "# a note\n[[job]]"), "3 already done"),
        (lambda: rewrite("jobs.toml", '"c.bvh"', '"c.bvh"\nfps = 20'), "1 done, 2 already done"),
        (lambda: shutil.copy("run.bvh", "walk.bvh"), "2 done, 1 already done"),
        (swap_a_digit_and_keep_the_time, "1 done, 2 already done"),
        (lambda: Path("a.bvh").unlink(), "2 done, 1 already done"),
        (lambda: Path("b.bvh").write_text("spoilt"), "1 done, 2 already done"),
        (lambda: cut_short(".jobs.toml.done"), "1 done, 2 already done"),
    ],
)
def test_resuming_redoes_only_what_changed_and_what_follows_it(run, change, summary):
    converts(("walk.bvh", "a.bvh"), ("a.bvh", "b.bvh"), ("run.bvh", "c.bvh"))
    run("batch jobs.toml --jobs 1")
    change()
    assert resumed(run) == summary
    assert resumed(run) == "3 already done"


def cut_short(name):
    Path(name).write_bytes(Path(name).read_bytes()[:-9])


def test_resuming_tries_failed_jobs_again_and_a_plain_run_does_all(run):
    converts(("walk.bvh", "a.bvh"), ("late.bvh", "b.bvh"), ("b.bvh", "c.bvh"))
    assert resumed(run) == "1 done, 1 failed, 1 skipped"
    shutil.copy("run.bvh", "late.bvh")
    assert resumed(run) == "2 done, 1 already done"
    assert run("batch jobs.toml --jobs 1").out.endswith(": 3 done\n")


def test_resuming_sees_into_an_input_folder(run):
    Path("mocap/more").mkdir(parents=True)
    shutil.copy("walk.bvh", "mocap")
    Path("jobs.toml").write_text('[[job]]\ncommand="build"\ninputs="mocap"\noutput="mocap/a.h5"')
    assert [resumed(run), resumed(run)] == ["1 done", "1 already done"]
    shutil.copy("run.bvh", "mocap/more")
    assert resumed(run) == "1 done"


@pytest.mark.parametrize(
    ("name", "key"), [("labels.csv", ""), ("Labels.CSV", ""), ("a.csv", 'labels="a.csv"')]
)
def test_resuming_sees_a_change_of_labels(run, name, key):
    Path(name).write_text("clip,tags,start (frames)\nwalk,calm,0\n")
    Path("jobs.toml").write_text(
        f'[[job]]\ncommand="build"\ninputs="walk.bvh"\noutput="a.h5"\n{key}'
    )
    assert [resumed(run), resumed(run)] == ["1 done", "1 already done"]
    rewrite(name, "calm", "brisk")
    assert resumed(run) == "1 done"


def test_resuming_sees_the_database_of_a_plan(run):
    run("query db.h5 --seconds 1 -o a.bvh")
    Path("jobs.toml").write_text('[[job]]\ncommand="stitch"\ninputs="a.plan.json"\noutput="b.bvh"')
    assert [resumed(run), resumed(run)] == ["1 done", "1 already done"]
    Path("db.h5").write_bytes(b"")
    assert resumed(run) == "1 failed"


@pytest.mark.parametrize("flag", ["", "--resume"])
def test_a_record_that_cannot_be_kept_costs_one_warning(run, flag):
    converts(("walk.bvh", "a.bvh"), ("run.bvh", "b.bvh"))
    Path(".jobs.toml.done").mkdir()  # unlike a read-only folder, this stops root too
    done = run(f"batch jobs.toml --jobs 1 {flag}")
    assert (done.status, done.err.count("\n")) == (0, 1)
    assert "--resume will do these jobs again" in done.err


def test_a_job_may_not_overwrite_its_own_input(run):
    converts(("run.bvh", "./run.bvh"), ("run.bvh", "a.bvh"))
    done = run("batch jobs.toml --jobs 1")
    assert "jobs.toml:1: it would overwrite its input 'run.bvh'" in done.err
    assert done.out.endswith("1 done, 1 failed\n")


TYPED = (
    '[[job]]\ncommand = "convert"\ninputs = ["walk.bvh"]\nmirror = true\noutput = "new/take.bvh"\n'
)


@pytest.mark.parametrize(
    "text",
    [
        TYPED.replace('"\n', "\u201d\n").replace(' "', " \u201c"),
        TYPED.replace('"\n', "\u2019\n").replace(' "', " \u2018"),
        TYPED.replace("new/", ".\\new\\"),
        TYPED.replace("new/", "new\\\\"),
        TYPED.replace(" ", "\xa0"),
        TYPED.replace("job", "Job").replace("true", "TRUE").replace("mirror", "Mirror"),
        TYPED.replace('.bvh"', '.bvh "'),
        f"```toml\n# it's a \u201cnote\n{TYPED}```\n",
    ],
)
def test_a_jobs_file_as_people_type_it_runs(run, text):
    Path("jobs.toml").write_text(text, encoding="utf-8")
    assert run("batch jobs.toml").status == 0
    assert Path("new/take.bvh").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TYPED + "fps = 29,97\n", "jobs.toml:6: 'fps = 29,97' is not valid TOML"),
        (TYPED + "MIRROR = false\n", "'mirror' and 'MIRROR' are the same key"),
        (TYPED.replace("new/", "C:\\new\\"), "is on a Windows drive"),
        (TYPED.replace('"new/take.bvh"', '["a.bvh"]'), "jobs.toml:1: 'output' holds"),
    ],
)
def test_a_doubtful_jobs_file_is_not_guessed_at(run, text, message):
    Path("jobs.toml").write_text(text)
    assert message in run("batch jobs.toml").err


def convert_jobs(*tables):
    Path("jobs.toml").write_text(
        "".join(f'[[job]]\ncommand = "convert"\n{table}\n' for table in tables)
    )


@pytest.mark.parametrize(
    "tables",
    [
        [f'inputs = "walk.bvh"\noutput = "{name}/a.npz"' for name in ("out", "Out")],
        ['inputs = "walk.bvh"\noutput = "{name}.npz"\nsweep = { name = ["a", "A"] }'],
    ],
)
def test_outputs_that_differ_only_in_case_are_refused_where_disks_ignore_it(
    run, tables, monkeypatch
):
    convert_jobs(*tables)
    monkeypatch.setattr("motiondb_cli.batch.jobs.IGNORES_CASE", False)
    assert run("batch jobs.toml --dry-run").status == 0
    monkeypatch.setattr("motiondb_cli.batch.jobs.IGNORES_CASE", True)
    done = run("batch jobs.toml --dry-run")
    assert done.status == 1
    assert "but for letter case" in done.err
    assert "before their extensions" not in done.err


def test_a_job_waits_for_any_conversion_that_fills_the_folder_of_its_input(run):
    Path("mocap").mkdir()
    shutil.move("run.bvh", "mocap")
    convert_jobs('inputs = "out/run.bvh"\noutput = "a.npz"', 'inputs = "mocap"\noutput = "out"')
    assert run("batch jobs.toml --jobs 1").status == 0


def test_resume_writes_a_databases_lost_scene_again(run):
    run("build run.bvh -o small.h5")
    convert_jobs('inputs = "small.h5"\noutput = "all.glb"')
    assert run("batch jobs.toml").status == 0
    Path("all.glb").unlink()
    assert run("batch jobs.toml --resume").status == 0
    assert Path("all.glb").exists()
