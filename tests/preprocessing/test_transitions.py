import numpy as np
import pytest

from motiondb.database.scaled import Scaled, pack_scaled
from motiondb_preprocessing import hubs, neighbours
from motiondb_preprocessing.stepped_states import States
from motiondb_preprocessing.transitions import estimate_graph


def graph_of(states, clips, sound):
    packed = Scaled(pack_scaled(states), states.shape[1:])
    return estimate_graph(States((packed, np.ones(states.shape[1]))), clips, sound, 30, 1.0)


def test_transition_rows_sum_to_one(db):
    graph = db.graph
    np.testing.assert_allclose(
        np.add.reduceat(graph.probabilities, graph.starts[:-1]), 1, atol=1e-6
    )


def test_playing_on_is_likeliest_and_nearer_jumps_are_likelier(db):
    graph = db.graph
    playable = np.flatnonzero(graph.playable)
    np.testing.assert_array_equal(graph.targets[graph.starts[playable]], playable)
    same_row = np.diff(graph.sources) == 0
    assert (np.diff(graph.distances)[same_row] >= 0).all()
    assert (np.diff(graph.log_probabilities)[same_row] <= 0).all()


def test_no_jump_lands_beside_its_own_frame(db):
    rows, targets = db.graph.sources, db.graph.targets
    own_clip = (db.clip_numbers[rows] == db.clip_numbers[targets]) & (rows != targets)
    assert np.abs(rows - targets)[own_clip].min() >= neighbours.OWN_SECONDS * db.fps


def test_components_and_dead_ends_of_a_known_library():
    time = np.arange(120) / 30
    circle = 0.5 * np.column_stack([np.sin(2 * np.pi * time), np.cos(2 * np.pi * time), 0 * time])
    line = np.column_stack([time * 2, 0 * time, 0 * time + 9])
    states = np.vstack([circle, circle, np.add(circle, [0, 0, 5]), line])
    graph = graph_of(states, np.repeat(np.arange(4), 120), np.ones(480, bool))
    assert [graph.components[frame] for frame in (60, 180, 300, 420)] == [0, 0, 1, -1]
    assert not graph.dead_ends[:360].any()
    assert graph.dead_ends[360:].all()


@pytest.mark.parametrize(("most_seconds", "components"), [(1e9, 2), (20, 1)])
def test_hubs_join_movements_that_each_have_more_takes_than_a_frame_has_neighbours(
    monkeypatch, most_seconds, components
):
    monkeypatch.setattr(hubs, "MOST_SECONDS", most_seconds)
    turns = 2 * np.pi * np.arange(60) / 30
    circle = 0.5 * np.column_stack([np.sin(turns), np.cos(turns), 0 * turns, 0 * turns])
    takes = np.random.default_rng(0).normal(scale=0.005, size=(80, 1, 4))
    takes[40:, :, 2] += 0.08
    states, clips = (circle + takes).reshape(-1, 4), np.repeat(np.arange(80), 60)
    graph = graph_of(states, clips, np.ones(len(clips), bool))
    assert len(set(graph.components[30::60])) == components
    apart = np.linalg.norm(states[graph.sources] - states[graph.targets], axis=1)
    np.testing.assert_allclose(graph.distances, apart, atol=4e-4)
    assert (np.diff(graph.distances)[np.diff(graph.sources) == 0] >= 0).all()


def test_no_segment_crosses_a_glitch():
    sound = np.ones(200, bool)
    sound[100:103] = False
    states = np.sin(np.arange(200) / 5)[:, None] * np.ones(3)
    graph = graph_of(states, np.zeros(200, int), sound)
    assert sound[graph.targets[:, None] + np.arange(graph.segment_frames + 1)].all()
