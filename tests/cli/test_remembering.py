import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from motiondb.database import store
from motiondb.formats import bodies
from motiondb_cli import reading, remembering, writing


@pytest.fixture
def opened(monkeypatch):
    """How often each file has been read, by its name."""
    counts = Counter()

    def counting(read):
        return lambda path: counts.update([Path(path).name]) or read(path)

    memory = remembering.Memory()
    for module in (reading, writing):
        monkeypatch.setattr(module, "MEMORY", memory)
    for module, name in ((reading, "read_bytes"), (bodies, "read_bytes"), (store, "open_database")):
        monkeypatch.setattr(module, name, counting(getattr(module, name)))
    return counts


def test_a_worker_reads_each_file_once_and_warns_every_job(run, opened):
    assert run("convert walk.bvh@0:20 -o short.bvh").status == 0
    for number in range(20):
        miscounted = Path("short.bvh").read_text().replace("Frames: 20", "Frames: 21")
        Path(f"clip{number}.bvh").write_text(miscounted)
    Path("jobs.toml").write_text(
        '[[job]]\ncommand = "convert"\nskeleton = "run.bvh"\noutput = "out/{round}/{inputs}.bvh"\n'
        'sweep = { round = "0:2", inputs = "clip*.bvh" }\n'
    )
    assert run("batch jobs.toml --jobs 1").status == 0
    assert (len(opened), set(opened.values())) == (22, {1})
    manifest = Path("jobs.manifest.jsonl").read_text().splitlines()
    messages = [json.loads(line)["messages"] for line in manifest]
    assert messages[:20] == messages[20:]
    assert all(len(own) == 1 and "gives 21 frames" in own[0] for own in messages)


def test_plans_in_any_folder_share_their_database(run, opened):
    for folder in "ab":
        assert run(f"query db.h5 --seconds 1 -o {folder}/o.bvh").status == 0
        assert run(f"stitch {folder}/o.plan.json -o {folder}/again.bvh").status == 0
    assert opened == {"db.h5": 1}


def test_a_file_gives_the_same_motion_until_it_changes(run, opened):
    first = reading.Reader().load(Path("walk.bvh"))
    assert reading.Reader().load(Path("walk.bvh")) is first
    shutil.copy("run.bvh", "walk.bvh")
    assert len(reading.Reader().load(Path("walk.bvh"))) != len(first)


def test_what_was_used_longest_ago_is_let_go():
    memory, read = remembering.Memory(), []
    for key in "abacab":
        memory.get(key, [], lambda k=key: read.append(k), lambda _: remembering.MOST_BYTES // 2)
    assert "".join(read) == "abcb"
