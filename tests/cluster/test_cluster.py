"""Every test that needs a cluster is in this file, so that one is started only once."""

import json
import os
import shutil
import signal
import socket
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from motiondb import MotiondbError, MotiondbWarning, save_database
from motiondb_cli import main
from motiondb_cli.batch.remote import RemotePool
from motiondb_preprocessing import build, neighbours, workers
from motiondb_preprocessing import cluster as clusters
from motiondb_preprocessing.cluster import connected, finished


def refusal(address):
    with pytest.raises(MotiondbError) as caught, connected(address):
        pass
    return str(caught.value)


@pytest.mark.parametrize(
    "address",
    ["", "127.0.0.1", "127.0.0.1:port", "127.0.0.1:99999", "http://127.0.0.1:1", "tcp://:1", "[:1"],
)
def test_a_malformed_address_is_refused(address):
    assert "is no scheduler's address" in refusal(address)


def test_an_absent_scheduler_or_dask_is_named(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as released:
        address = f"127.0.0.1:{released.getsockname()[1]}"
    assert f"there is no Dask scheduler at {address}" in refusal(address)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "[cluster] extra" in refusal(address)


def test_another_service_is_not_taken_for_a_scheduler(monkeypatch, capfd):
    monkeypatch.setattr(clusters, "ANSWER_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "does not answer as one" in refusal(f"127.0.0.1:{silent.getsockname()[1]}")
    assert capfd.readouterr().err == ""


def test_a_cluster_without_workers_is_refused(running_cluster, monkeypatch):
    monkeypatch.setattr(clusters, "FIRST_WORKER_SECONDS", 0.1)
    for name in list(running_cluster.workers):
        running_cluster.kill_worker(name)
    assert "has no workers" in refusal(running_cluster.address)


def test_a_cluster_with_other_code_is_refused(cluster, monkeypatch):
    with connected(cluster.address) as client:
        assert [one.result() for one in finished(client, [client.submit(abs, -3)])] == [3]
    monkeypatch.setattr(clusters, "fingerprint", lambda: "changed")
    assert "another version of motiondb runs on the scheduler, worker" in refusal(cluster.address)


def test_a_build_that_loses_a_worker_in_each_stage_gives_what_a_local_one_does(
    cluster, library, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workers, "TASK_BYTES", 1)
    monkeypatch.setattr(neighbours, "SHARD_FRAMES", 64)
    monkeypatch.setattr(neighbours, "FLAT_PAIRS", 0)
    Path("clips").mkdir()
    Path("clips/broken.bvh").write_text("HIERARCHY\nROOT a\n{")
    for name in ("walk", "walk_curve_left", "start", "stop", "run"):
        shutil.copy(library / f"{name}.bvh", "clips")
    killing = {"Preparing", "Linking"}

    def progress(stage, done, size):
        if done and stage in killing:
            killing.remove(stage)
            cluster.kill_worker()
            cluster.start_workers(int(bool(killing)))

    written = set()
    for options in ({}, {"scheduler": cluster.address, "progress": progress}):
        with pytest.warns(MotiondbWarning, match=r"skipped clips.broken\.bvh:3"):
            db = build("clips", mirror=True, **options)
        written.add(save_database(db, "db.h5").path.read_bytes())
    assert (len(written), killing, sorted(map(str, Path().iterdir()))) == (
        1,
        set(),
        ["clips", "db.h5"],
    )


def test_a_build_names_an_absent_scheduler(library, tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as released:
        flags = "--scheduler", f"127.0.0.1:{released.getsockname()[1]}"
    assert main(["build", str(library), "-o", str(tmp_path / "db.h5"), *flags]) == 1
    assert capsys.readouterr().err.startswith("error: there is no Dask scheduler at")
    assert not list(tmp_path.iterdir())


JOBS = """
[[job]]
command = "convert"
inputs = "walk.bvh@0:{n}"
output = "out/{n}.bvh"
sweep = { n = "10:22" }

[[job]]
command = "convert"
inputs = "gate.bvh"
output = "out/gated.bvh"

[[job]]
command = "stitch"
inputs = ["out/gated.bvh@0:60", "walk.bvh@30:90"]
output = "out/joined.bvh"

[[job]]
command = "convert"
inputs = "missing.bvh"
output = "out/failed.bvh"

[[job]]
command = "convert"
inputs = "out/failed.bvh"
output = "out/skipped.bvh"
"""


@pytest.fixture
def jobs(library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("jobs.toml").write_text(JOBS)
    for name in ("walk.bvh", "gate.bvh"):
        shutil.copy(library / "walk.bvh", name)


def batch(*flags):
    """Its exit status, its manifest without the times, and its outputs."""
    status = main(["batch", "jobs.toml", *flags])
    lines = Path("jobs.manifest.jsonl").read_text().splitlines()
    outputs = {path.name: path.read_bytes() for path in Path("out").glob("*")}
    return status, [json.loads(line) | {"seconds": None} for line in lines], outputs


@contextmanager
def midway(act):
    """The job that reads gate.bvh is held there while `act` is called. Later tries go through."""
    Path("gate.bvh").unlink()
    os.mkfifo("gate.bvh")

    def wait():
        with Path("gate.bvh").open("wb"):  # opens once a reader has
            Path(shutil.copy("walk.bvh", "open.bvh")).replace("gate.bvh")
            act()
            ended.wait()

    ended = threading.Event()
    threading.Thread(target=wait, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def gated(cluster):
    """The worker that has the job that reads gate.bvh."""
    tasks = cluster.client.processing().items()
    return cluster.joined()[next(at for at, keys in tasks if any(k.endswith("-13") for k in keys))]


def test_a_batch_that_loses_a_worker_gives_what_a_local_one_does(cluster, jobs):
    local = batch("--jobs=1")
    assert [job["status"] for job in local[1]] == ["done"] * 14 + ["failed", "skipped"]
    shutil.rmtree("out")

    def kill():
        Path("out").mkdir(exist_ok=True)
        Path("out/.gated.bvh.0123abcd.part").write_text("as a dead machine leaves it")
        cluster.kill_worker(gated(cluster))

    with midway(kill):
        assert batch("--scheduler", cluster.address) == local
    assert len(cluster.workers) == 1


def test_ctrl_c_stops_a_clusters_jobs_and_the_batch_resumes(cluster, jobs):
    flags = "--scheduler", cluster.address, "--jobs=1"
    with midway(lambda: signal.raise_signal(signal.SIGTERM)):
        status, manifest, outputs = batch(*flags)
    assert (status, len(outputs)) == (130, 12)
    assert [job["status"] for job in manifest] == ["done"] * 12 + ["not reached"] * 4
    cluster.until(lambda: not any(cluster.client.processing().values()))
    resumed = [job["status"] for job in batch(*flags, "--resume")[1]]
    assert resumed[:14] == ["already done"] * 12 + ["done"] * 2


def test_workers_must_see_the_folder_of_the_jobs(cluster, jobs):
    # To each worker, a relative name is a folder that is there, but another one.
    with connected(cluster.address) as client, pytest.raises(MotiondbError, match="cannot be seen"):
        RemotePool(client, None, Path())


def test_a_batch_that_loses_all_its_workers_says_so(cluster, jobs, monkeypatch, capsys):
    monkeypatch.setattr(clusters, "LAST_WORKER_SECONDS", 1)
    with midway(lambda: [cluster.kill_worker(name) for name in list(cluster.workers)]):
        status, manifest, _ = batch("--scheduler", cluster.address, "--jobs=1")
    assert (status, manifest[11]["status"], manifest[12]["status"]) == (1, "done", "not reached")
    assert "has lost all its workers" in capsys.readouterr().err


def test_a_batch_that_loses_its_scheduler_says_so(running_cluster, jobs, capfd):
    (cluster := running_cluster).start_workers(int(not running_cluster.workers))
    with midway(cluster.scheduler.kill):
        status, manifest, _ = batch("--scheduler", cluster.address, "--jobs=1")
    assert (status, manifest[11]["status"], manifest[12]["status"]) == (1, "done", "not reached")
    assert capfd.readouterr().err.splitlines() == [
        f"error: the scheduler at {cluster.address} was lost. Start it and try again."
    ]
