from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motiondb.database.graph import Graph
from motiondb.decode import beam
from motiondb.decode.constraint import Tracked
from motiondb.decode.courses import course_of
from motiondb.decode.lattices import lattice_of, links_of
from motiondb.decode.tracking import tracking_of

SEGMENT, FRAMES = 3, 14


def problem(db, seed, steps, tempos=(2 / 3, 4 / 3)):
    """Two clips of seven frames with random jumps, and two random curves with gaps."""
    rng = np.random.default_rng(seed)
    limits = np.repeat([6, 13], 7)
    playable = np.flatnonzero(limits - np.arange(FRAMES) >= SEGMENT)
    rows = [
        list(dict.fromkeys([frame] * (frame in playable) + rng.choice(playable, 2).tolist()))
        for frame in range(FRAMES)
    ]
    chances = np.concatenate([np.sort(rng.dirichlet(np.ones(len(row))))[::-1] for row in rows])
    graph = Graph(
        np.cumsum([0, *map(len, rows)]),
        np.concatenate(rows),
        np.log(chances),
        np.zeros(len(chances)),
        limits,
        np.zeros(FRAMES, int),
        np.zeros(FRAMES, bool),
        SEGMENT,
        0.05,
    )
    lattice = lattice_of(links_of(graph), SEGMENT, np.zeros(FRAMES), steps, tempos)
    curves = rng.normal(size=(2, steps * SEGMENT))
    curves[rng.random(curves.shape) < 0.2] = np.nan
    tracked = [
        Tracked(rng.normal(size=FRAMES), lambda _, curve=curve: curve, 0.5, is_rate)
        for curve, is_rate in zip(curves, (True, False), strict=True)
    ]
    return (
        lattice,
        tracking_of(tracked, lattice, steps * SEGMENT, 30),
        course_of(db, None, np.zeros(steps + 1)),
    )


def moves(lattice, tracking, step, row):
    """Every (cost, first frame, advance) that can follow, worked out plainly."""
    edges = [(0, frame) for frame in range(FRAMES) if np.isfinite(lattice.priors[frame])]
    if step:
        own = slice(lattice.starts[row], lattice.starts[row + 1])
        edges = zip(lattice.costs[own], lattice.targets[own], strict=True)
    for cost, frame in edges:
        for choice, advance in enumerate(lattice.advances):
            if frame + advance <= lattice.limits[frame]:
                values = tracking.values[frame + tracking.offsets[choice]] * [1, advance / SEGMENT]
                miss = (tracking.weights[step] * (values - tracking.wanted[step]) ** 2).sum()
                yield cost + lattice.tempo_costs[choice] + miss, frame, advance


def least_cost(lattice, tracking, step=0, row=None):
    if step == len(tracking.wanted):
        return 0
    options = moves(lattice, tracking, step, row)
    return min(cost + least_cost(lattice, tracking, step + 1, at + n) for cost, at, n in options)


def cost_of(lattice, tracking, decoded):
    played = list(zip(decoded.frames, decoded.advances, strict=True))
    return sum(
        next(c for c, *move in moves(lattice, tracking, step, sum(before)) if tuple(move) == now)
        for step, (before, now) in enumerate(pairwise([(0, 0), *played]))
    )


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_viterbi_equals_exhaustive_search(db, seed, steps):
    lattice, tracking, course = problem(db, seed, steps)
    decoded = beam.decode(lattice, tracking, course, 1, tracking)
    assert cost_of(lattice, tracking, decoded) == pytest.approx(decoded.cost, abs=1e-4)
    assert decoded.cost == pytest.approx(least_cost(lattice, tracking), abs=1e-4)


@given(st.integers(0, 10**6), st.integers(1, 40))
def test_viterbi_is_never_less_probable_than_greedy(db, seed, steps):
    lattice, tracking, course = problem(db, seed, steps)
    viterbi, greedy = (beam.decode(lattice, tracking, course, 1, f) for f in (tracking, None))
    assert viterbi.cost <= greedy.cost + 1e-4


@given(st.integers(0, 10**6))
def test_greedy_always_takes_the_most_probable_next_segment(db, seed):
    lattice, tracking, course = problem(db, seed, 8)
    decoded, row = beam.decode(lattice, tracking, course, 1, None), None
    for step, played in enumerate(zip(decoded.frames, decoded.advances, strict=True)):
        costs = {(at, n): cost for cost, at, n in moves(lattice, tracking, step, row)}
        assert costs[played] == pytest.approx(min(costs.values()), abs=1e-5)
        row = sum(played)


@given(st.integers(0, 10**6))
def test_a_beam_that_holds_every_state_equals_viterbi(db, seed):
    lattice, tracking, course = problem(db, seed, 12)
    wide = beam.decode(lattice, tracking, course, FRAMES, None)
    assert wide.cost == pytest.approx(
        beam.decode(lattice, tracking, course, 1, tracking).cost, abs=1e-4
    )


def test_a_long_request_decoded_in_blocks_costs_the_same(db, monkeypatch):
    lattice, tracking, course = problem(db, 0, 500)
    whole = beam.decode(lattice, tracking, course, 1, tracking)
    monkeypatch.setattr(beam, "MOST_CELLS", 100 * FRAMES)
    assert beam.decode(lattice, tracking, course, 1, tracking).cost == pytest.approx(
        whole.cost, rel=1e-4
    )
