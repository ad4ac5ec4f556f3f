"""A real Dask scheduler and workers, each a process of its own, on loopback alone."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing

import pytest


class Cluster:
    def __init__(self, folder):
        self.folder, self._started = folder, 0
        self.start()

    def start(self):
        distributed = pytest.importorskip("distributed")
        (self.folder / "scheduler.json").unlink(missing_ok=True)
        self.workers = {}
        self.scheduler = self._dask("scheduler", "--port=0", "--scheduler-file=scheduler.json")
        self.address = self.until(self._address)
        self.client = distributed.Client(self.address, set_as_default=False)

    def start_workers(self, count=1, **environment):
        """Gives their names once they have joined. No nanny starts one again when it dies."""
        names = [f"worker{self._started + n}" for n in range(count)]
        self._started += count
        for name in names:
            options = "--no-nanny", "--nthreads=2", "--memory-limit=0", f"--name={name}"
            self.workers[name] = self._dask("worker", self.address, *options, **environment)
        self.until(lambda: set(names) <= set(self.joined().values()))
        return names

    def kill_worker(self, name=None):
        """With SIGKILL: the named one, or else one that has a task, or else the oldest."""
        joined = self.joined()
        busy = (joined.get(at) for at, tasks in self.client.processing().items() if tasks)
        name = name or next(busy, None) or next(iter(self.workers))
        process = self.workers.pop(name)
        process.kill()
        process.wait()
        self.until(lambda: name not in self.joined().values())

    def until(self, found, seconds=120):
        deadline = time.monotonic() + seconds
        while not (value := found()):
            assert time.monotonic() < deadline, (self.folder / "dask.log").read_text()
            time.sleep(0.02)
        return value

    def close(self):
        self.client.close()
        for process in (*self.workers.values(), self.scheduler):
            process.kill()
            process.wait()

    def joined(self):
        workers = self.client.scheduler_info(n_workers=-1)["workers"]
        return {address: worker["name"] for address, worker in workers.items()}

    def _address(self):
        try:
            return json.loads((self.folder / "scheduler.json").read_text())["address"]
        except (OSError, ValueError):
            return None

    def _dask(self, *arguments, **environment):
        loopback = "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"
        settings = {
            "DASK_TEMPORARY_DIRECTORY": str(self.folder),
            "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
        }
        with (self.folder / "dask.log").open("a") as log:
            return subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *loopback],
                cwd=self.folder,
                env=os.environ | settings | environment,
                stdout=log,
                stderr=log,
            )


@pytest.fixture(scope="session")
def running_cluster(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        yield cluster


@pytest.fixture
def cluster(running_cluster):
    """With two workers of two threads each, whatever the test before did to them."""
    if running_cluster.scheduler.poll() is not None:
        running_cluster.close()
        running_cluster.start()
    running_cluster.start_workers(2 - len(running_cluster.workers))
    return running_cluster
