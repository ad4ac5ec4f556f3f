import shutil
from dataclasses import replace

import networkx
import numpy as np
import pytest

import motiondb
from motiondb.database import graphml
from motiondb.database.graphml import write_graphml
from motiondb_preprocessing import build


@pytest.fixture(scope="module")
def small(library, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    for name in ("walk", "run"):
        shutil.copy(library / f"{name}.bvh", folder)
    return build(folder)


def written(db, folder, **options):
    counts = write_graphml(db, folder / "db.graphml", **options)
    network = networkx.read_graphml(folder / "db.graphml")
    assert counts == (len(network), len(network.edges))
    return network


def test_nodes_are_half_seconds_that_cover_each_clip(small, tmp_path):
    network = written(small, tmp_path)
    names = [name for name, node in network.nodes.items() if node["clip"] == "walk.bvh"]
    walk = [network.nodes[name] for name in names]
    assert [(n["start"], n["stop"]) for n in walk] == [(a, a + 30) for a in range(0, 360, 30)]
    assert walk[4]["speed"] == pytest.approx(small.speeds[small.clip("walk").start + 135], abs=0.05)
    assert "walk" in walk[4]["tags"].split()
    assert (walk[4]["mirrored"], walk[4]["dead_end"]) == (False, False)
    assert network.edges[names[4], names[5]]["kind"] == "play"


def test_with_a_node_for_each_frame_edges_are_the_graphs_own(small, tmp_path):
    network, graph = written(small, tmp_path, seconds=0), small.graph
    assert len(network) == len(small)
    edge = np.flatnonzero(graph.plausible & (graph.sources != graph.targets))[40]
    told = network.edges[f"n{graph.sources[edge]}", f"n{graph.targets[edge]}"]
    assert told["probability"] == pytest.approx(graph.probabilities[edge], rel=1e-3)
    assert told["distance_cm"] == pytest.approx(100 * graph.distances[edge], abs=0.01)


def test_a_large_database_gets_longer_nodes_with_few_jumps(db, tmp_path, monkeypatch):
    monkeypatch.setattr(graphml, "MOST_NODES", 200)
    network = written(db, tmp_path)
    assert 170 < len(network) < 230
    assert max(degree for _, degree in network.out_degree) == graphml.MOST_JUMPS + 1


def test_names_that_xml_cannot_hold_do_not_break_it(small, tmp_path):
    odd = replace(small.clips[0], source='<a & "b">\x01\udc80歩.bvh', tags=(("x\x00y", 0, 99),))
    node = written(replace(small, clips=(odd, small.clips[1])), tmp_path).nodes["n0"]
    assert (node["clip"], node["tags"]) == ('<a & "b">\ufffd\ufffd歩.bvh', "x\ufffdy")


def test_a_wrong_name_or_length_is_refused(small, tmp_path):
    with pytest.raises(motiondb.MotiondbError, match=r"Use \.graphml"):
        write_graphml(small, tmp_path / "db.xml")
    with pytest.raises(motiondb.MotiondbError, match="a node's length"):
        write_graphml(small, tmp_path / "db.graphml", seconds=-1)
    assert not list(tmp_path.iterdir())
