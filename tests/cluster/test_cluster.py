"""Every test that needs a cluster is in this file, so that one is started only once."""

import socket
import sys

import pytest

from motiondb import MotiondbError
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
    assert "motiondb[cluster]" in refusal(address)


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
