import json
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from motiondb_cli.batch.job import Job
from motiondb_cli.batch.shards import Shard, share_of

JOBS = """
[[job]]
command = "build"
inputs = ["walk.bvh", "run.bvh"]
output = "new.h5"

[[job]]
command = "query"
inputs = "new.h5"
seconds = 1
output = "out/{fps}.bvh"
sweep.fps = "10:14"

[[job]]
command = "convert"
output = "out/{inputs}.npz"
sweep.inputs = "out/*.bvh"
"""


def shares(waits, count):
    jobs = [Job(n, number=n, after=tuple(after)) for n, after in enumerate(waits, 1)]
    return [share_of(jobs, Shard(number, count)) for number in range(1, count + 1)]


@given(
    st.lists(st.sets(st.integers(0, 40), max_size=2), min_size=1, max_size=60), st.integers(1, 7)
)
def test_each_job_is_listed_by_one_shard_which_has_all_that_it_needs(waits, count):
    waits = [{other % len(waits) + 1 for other in after} for after in waits]
    with warnings.catch_warnings(action="ignore"):
        parts = shares(waits, count)
    assert sorted(job.number for part in parts for job in part.own) == [*range(1, len(waits) + 1)]
    for part in parts:
        jobs = {job.number: job for job in (*part.own, *part.borrowed)}
        assert all(set(job.after) <= jobs.keys() for job in jobs.values())
        assert {job.number for job in part.borrowed} <= part.shared


def test_chains_stay_whole_and_what_all_wait_for_is_shared():
    queries = range(3, 1003)
    parts = shares([(), (1,), *((2,) for _ in queries), *((n,) for n in (*queries, *queries))], 8)
    assert [len(part.own) for part in parts] == [377] + [375] * 7
    assert {part.shared for part in parts} == {frozenset({1, 2})}


def test_a_job_that_waits_for_all_the_others_is_warned_of():
    with pytest.warns(match="job 41 keeps 41 jobs on one shard"):
        shares([()] * 40 + [range(1, 41)], 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [("0/4", "count from 1"), ("5/4", "to 4/4"), ("1/0", "is no shard"), ("2", "Write I/N")],
)
def test_a_shard_that_is_none_is_refused(run, text, message):
    done = run(f"batch jobs.toml --shard {text}")
    assert (done.status, done.err.count("\n")) == (1, 1)
    assert message in done.err


def outputs(name):
    return [json.loads(line)["output"] for line in Path(name).read_text().splitlines()]


def test_shards_that_run_at_once_build_their_database_once(run):
    Path("jobs.toml").write_text(JOBS)
    line = [sys.executable, "-m", "motiondb_cli", "batch", "jobs.toml", "--jobs=1", "--shard"]
    started = [subprocess.Popen([*line, f"{n}/2"], stdout=subprocess.PIPE) for n in (1, 2)]
    assert sum(one.communicate()[0].count(b"Wrote new.h5") for one in started) == 1
    assert outputs("jobs.manifest.2-of-2.jsonl") == [
        f"out/{fps}.{kind}" for kind in ("bvh", "npz") for fps in (11, 13)
    ]
    assert run("batch jobs.toml --shard 2/2 --resume").out.endswith(": 4 already done\n")
    assert run("batch jobs.toml --resume").out.endswith(": 9 already done\n")
    assert len(outputs("jobs.manifest.jsonl")) == 9


def test_a_shard_fails_with_a_job_that_it_borrowed(run):
    Path("jobs.toml").write_text(JOBS.replace("walk.bvh", "gone.bvh"))
    done = run("batch jobs.toml --shard 2/2 --jobs 1")
    assert done.status == 1
    assert done.out.endswith(": 4 skipped\n")
    assert "job 1 (new.h5) failed" in done.err


def test_shards_never_share_a_manifest_and_may_have_nothing_to_do(run):
    Path("jobs.toml").write_text('[[job]]\ncommand="convert"\ninputs="walk.bvh"\noutput="a.npz"')
    for number, name in ((1, "m"), (2, "m"), (3, "m3"), (3, "m3")):
        assert run(f"batch jobs.toml --shard {number}/3 --manifest {name}.jsonl").status == 0
    found = {path.stem: outputs(path) for path in Path().glob("*.jsonl")}
    assert found == {"m.1-of-3": ["a.npz"], "m.2-of-3": [], "m3": []}
