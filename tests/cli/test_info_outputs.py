import json
from pathlib import Path

import networkx
import pytest


def test_info_writes_a_page_and_a_graph_beside_its_json(run):
    done = run("info db.h5 --report db.html --graph db.graphml --node-seconds 2 --json")
    assert done.status == 0
    seconds = json.loads(done.out)["seconds"]
    assert len(networkx.read_graphml("db.graphml")) == pytest.approx(seconds / 2, rel=0.1)
    assert "no walking backwards" in Path("db.html").read_text(encoding="utf-8")


def test_the_page_of_a_querys_output_uses_the_plan_beside_it(run):
    assert run("query db.h5 --path path.csv -o out.bvh").status == 0
    assert run("info out.bvh --report out.html").status == 0
    assert "What was asked" in Path("out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("info walk.bvh --graph a.graphml", 1, "only a database has a graph"),
        ("info db.h5 --graph a.graphml --report a.pdf", 1, "Use .html"),
        ("info walk.bvh --report a.html --rig a.txt", 1, "Use .toml"),
        ("info db.h5 --node-seconds 1", 2, "--node-seconds is for --graph"),
    ],
)
def test_info_refuses_before_it_writes_anything(run, line, status, words):
    done = run(line)
    assert (done.status, done.err.count("\n")) == (status, 1)
    assert words in done.err
    assert not list(Path().glob("a.*"))


def test_info_prints_the_same_summary_when_it_writes_a_file(run):
    done = run("info db.h5 --features a.npz")
    assert done.out == run("info db.h5").out
    assert done.err.startswith("Wrote a.npz: ")
