"""The search for neighbours and the components of the graph, each beside a plain reference."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csgraph

from motiondb.database import features
from motiondb.database.scaled import Scaled, pack_scaled
from motiondb_preprocessing import cells, neighbours
from motiondb_preprocessing.components import connections
from motiondb_preprocessing.stepped_states import States


@given(st.integers(0, 10**6), st.integers(1, 300), st.integers(1, 12))
def test_probing_every_cell_finds_the_nearest_points(seed, size, count):
    random = np.random.default_rng(seed)
    points, asked = (random.integers(-2800, 2800, (n, 32), np.int16) for n in (size, 5))
    index = cells.sorted_into(points, 7 * np.arange(size), count)
    squares = ((asked[:, None].astype(int) - points) ** 2).sum(axis=2)
    bars = np.median(squares, axis=1).astype(int)
    found = cells.nearest(index, asked, 20, len(index.starts), bars)
    for row, own, bar in zip(found, squares, bars, strict=True):
        nearest = [7 * at for at in np.argsort(own, kind="stable")[:20] if own[at] < bar]
        assert row.tolist() == nearest + [-1] * (20 - len(nearest))


def exact(db, states, frame):
    """The nearest local minima, none near the frame or another in time."""
    clips, free, kept = db.clip_numbers, db.graph.playable, []
    own = np.where(free, np.linalg.norm(states - states[frame], axis=1), np.inf)
    minima = np.flatnonzero((own <= np.roll(own, 1)) & (own < np.roll(own, -1)))
    for at in minima[np.argsort(own[minima])]:
        others = [(frame, neighbours.OWN_SECONDS), *((k, neighbours.APART_SECONDS) for k in kept)]
        if not any(clips[at] == clips[k] and abs(at - k) < s * db.fps for k, s in others):
            kept.append(at)
        if len(kept) == neighbours.NEIGHBOURS:
            return np.array(kept), own[kept]
    raise AssertionError


@pytest.mark.parametrize("flat_pairs", [np.inf, 0])
def test_nearly_all_neighbours_are_those_of_exhaustive_search(db, monkeypatch, flat_pairs):
    monkeypatch.setattr(neighbours, "FLAT_PAIRS", flat_pairs)
    states = features.states(db.skeleton, db.positions, db.velocities)
    packed = States.of(db.skeleton, db.held("positions"), db.held("velocities"))
    lists, step = neighbours.find_neighbours(packed, db.clip_numbers, db.graph.playable, db.fps)
    found = []
    for frame in np.flatnonzero(db.speeds > 0.3)[::151]:
        targets, distances = lists.targets[frame], step * lists.distances[frame]
        true = np.linalg.norm(states[targets] - states[frame], axis=1)
        np.testing.assert_allclose(distances, true, atol=3e-4)
        # Generated cycles repeat exactly, so neighbours tie, and only their distances compare.
        found.append(distances <= exact(db, states, frame)[1][-1] + 3e-4)
    assert np.mean(found) > 0.97


def test_states_far_beyond_a_body_do_not_overflow():
    states = np.repeat([[0.0, 0], [0.1, 0], [40, 0], [-40, 0]], 3, axis=0)
    states = States((Scaled(pack_scaled(states), (2,)), np.ones(2)))
    lists, step = neighbours.find_neighbours(states, np.arange(12) // 3, np.ones(12, bool), 30)
    np.testing.assert_allclose(step * lists.distances[6, :3], [39.9, 40, 80], atol=0.01)


@given(st.integers(0, 10**6))
def test_components_and_dead_ends_are_those_that_scipy_finds(seed):
    random, count = np.random.default_rng(seed), 60
    starts = np.append(0, np.cumsum(sizes := random.integers(1, 4, count)))
    rows = np.repeat(np.arange(count), sizes)
    targets, distances = random.integers(0, count, len(rows)), np.arange(len(rows)) - starts[rows]
    plausible, plays_on = random.integers(-1, 2, count), random.random(count) < 0.4
    plays_on[-1] = False
    components, dead_ends = connections(starts, targets, distances, plausible, plays_on, 0)

    kept, onward = distances <= plausible[rows], np.flatnonzero(plays_on)
    ends = np.append(onward, rows[kept]), np.append(onward + 1, targets[kept])
    links = np.zeros((count, count))
    links[ends] = 1  # not sparse: SciPy 1.13.0 would keep duplicates, and search for ever
    labels = csgraph.connected_components(links, connection="strong")[1]
    cyclic = np.bincount(labels)[labels] > 1
    np.testing.assert_array_equal(components >= 0, cyclic)
    same = components[cyclic, None] == components[cyclic]
    np.testing.assert_array_equal(same, labels[cyclic, None] == labels[cyclic])
    assert (np.diff(np.bincount(components[cyclic])) <= 0).all()
    reaches = np.isfinite(csgraph.shortest_path(links))[:, cyclic].any(axis=1)
    np.testing.assert_array_equal(dead_ends, ~reaches)
