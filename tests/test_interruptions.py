"""Real commands are killed, interrupted or starved of disk at chosen moments."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import motiondb
from motiondb.files import replacing, write_text
from motiondb_cli import main
from motiondb_cli.console import COMPILING

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and locks")

# Runs motiondb, and halts the process that writes TARGET at MOMENT. Workers import it too.
LAUNCHER = """
import os, resource, signal, sys, time

MOMENT, TARGET = os.environ["HALT"].split(":")

def halt(*_):
    os.write(1, b"halted %d\\n" % os.getpid())
    for _ in range(1200):
        time.sleep(0.1)
    os._exit(9)

def watch(event, arguments):
    if event not in ("open", "os.rename") or f".{TARGET}." not in str(arguments[0]):
        return
    if (MOMENT, event) in (("before writing", "open"), ("before renaming", "os.rename")):
        halt()
    if MOMENT in ("in mid-write", "full disk"):
        signal.signal(signal.SIGXFSZ, halt if MOMENT == "in mid-write" else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

sys.addaudithook(watch)
if __name__ == "__main__":
    from motiondb_cli import main

    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.exit(main())
elif MOMENT == "as a worker starts":
    halt()
"""
PATIENCE = 60  # seconds, reached only by a test that fails
BUILD = "build walk.bvh run.bvh -o db.h5"


@pytest.fixture
def launch(library, tmp_path, monkeypatch):
    """Starts a command in a folder with two clips, and jobs that make a.bvh, b.bvh and c.bvh."""
    monkeypatch.chdir(tmp_path)
    for name in ("walk.bvh", "run.bvh"):
        shutil.copy(library / name, name)
    Path("launcher.py").write_text(LAUNCHER)
    chain = (("walk", "a"), ("a", "b"), ("b", "c"))
    Path("jobs.toml").write_text(
        "".join(
            f'[[job]]\ncommand = "convert"\ninputs = "{a}.bvh"\noutput = "{b}.bvh"\n'
            for a, b in chain
        )
    )
    started = []

    def start(line, moment, target):
        process = subprocess.Popen(
            [sys.executable, "launcher.py", *line.split()],
            env=os.environ | {"HALT": f"{moment}:{target}"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        started.append(process)
        return process

    yield start
    for process in (process for process in started if process.returncode is None):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def halted(process):
    """The id of the process or its worker, once that has come to the chosen moment."""
    for line in process.stdout:
        if line.startswith("halted"):
            return int(line.split()[1])
    pytest.fail(f"the moment never came: {process.stderr.read()}")


def ended(process):
    """Its standard error. Workers hold that open too, so they have all ended as well."""
    return process.communicate(timeout=PATIENCE)[1].removeprefix(f"{COMPILING}\n")


def drafts():
    return list(Path().glob(".*.part"))


def manifest():
    return [json.loads(line) for line in Path("jobs.manifest.jsonl").read_text().splitlines()]


def assert_resumes(capsys, summary):
    assert main(["batch", "jobs.toml", "--resume", "--jobs", "1"]) == 0
    assert capsys.readouterr().out.endswith(f": {summary}\n")
    assert len(motiondb.load("c.bvh")) == len(motiondb.load("walk.bvh"))
    assert [job["figures"]["frames"] for job in manifest()] == [len(motiondb.load("c.bvh"))] * 3
    assert not drafts()


@pytest.mark.parametrize("moment", ["in mid-write", "before renaming"])
def test_a_killed_build_leaves_the_old_database_to_its_readers(launch, db, moment):
    shutil.copy(db.path, "db.h5")
    old = db.path.read_bytes()
    with Path("db.h5").open("rb") as reader:
        process = launch(BUILD, moment, "db.h5")
        os.kill(halted(process), signal.SIGKILL)
        ended(process)
        assert Path("db.h5").read_bytes() == old
        assert [draft.stat().st_size > 0 for draft in drafts()] == [True]

        assert main(BUILD.split()) == 0
        assert len(motiondb.open_database("db.h5").clips) == 2
        assert not drafts()
        assert reader.read() == old


def test_a_build_on_a_full_disk_says_so_and_keeps_the_old_database(launch, db):
    shutil.copy(db.path, "db.h5")
    process = launch(BUILD, "full disk", "db.h5")
    (line,) = ended(process).splitlines()
    assert process.returncode == 1
    assert line.startswith("error: db.h5: cannot be written")
    assert Path("db.h5").read_bytes() == db.path.read_bytes()
    assert not drafts()


@pytest.mark.parametrize(("moment", "workers"), [("in mid-write", 2), ("before renaming", 1)])
def test_a_killed_batch_takes_its_workers_along_and_resumes(launch, capsys, moment, workers):
    shutil.copy("run.bvh", "b.bvh")
    process = launch(f"batch jobs.toml --jobs {workers}", moment, "b.bvh")
    halted(process)
    os.kill(process.pid, signal.SIGKILL)
    assert ended(process) == ""
    assert Path("b.bvh").read_bytes() == Path("run.bvh").read_bytes()
    assert drafts()
    assert_resumes(capsys, "2 done, 1 already done")


def test_a_killed_worker_fails_only_its_job(launch, capsys):
    process = launch("batch jobs.toml --jobs 2", "before writing", "c.bvh")
    os.kill(halted(process), signal.SIGKILL)
    assert "error: job 3 (c.bvh): its process died" in ended(process)
    assert_resumes(capsys, "1 done, 2 already done")


@pytest.mark.parametrize(
    ("moment", "done", "summary"),
    [("before renaming", 1, "2 done, 1 already done"), ("as a worker starts", 0, "3 done")],
)
def test_ctrl_c_stops_a_batch_without_waiting_for_its_jobs(launch, capsys, moment, done, summary):
    process = launch("batch jobs.toml --jobs 2", moment, "b.bvh")
    halted(process)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    assert ended(process) == f"Stopped after {done} of 3. Go on with --resume.\n"
    assert process.returncode == 130
    assert [job["status"] for job in manifest()] == ["done"] * done + ["not reached"] * (3 - done)
    assert_resumes(capsys, summary)


def test_a_batch_that_is_told_to_end_writes_its_manifest(launch):
    process = launch("batch jobs.toml --jobs 1", "before renaming", "b.bvh")
    os.kill(halted(process), signal.SIGTERM)
    assert ended(process) == "Stopped after 1 of 3. Go on with --resume.\n"
    assert [job["status"] for job in manifest()] == ["done", "not reached", "not reached"]
    assert not drafts()


def test_a_batch_that_filled_the_disk_resumes(launch, capsys):
    shutil.copy("run.bvh", "c.bvh")
    cause, summary = ended(launch("batch jobs.toml --jobs 1", "full disk", "c.bvh")).splitlines()
    assert cause.startswith("error: job 3 (c.bvh): c.bvh: cannot be written")
    assert summary.startswith("error: job 3 (c.bvh) failed")
    assert Path("c.bvh").read_bytes() == Path("run.bvh").read_bytes()
    assert_resumes(capsys, "1 done, 2 already done")


def test_the_draft_of_a_live_writer_is_left_alone(tmp_path):
    target = tmp_path / "a.txt"
    with replacing(target) as draft:
        draft.write_text("slow")
        write_text(target, "quick")
        assert (draft.read_text(), target.read_text()) == ("slow", "quick")
    assert target.read_text() == "slow"
    assert list(tmp_path.iterdir()) == [target]
