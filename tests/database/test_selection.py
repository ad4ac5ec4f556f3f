from dataclasses import replace

import numpy as np
import pytest

from motiondb import MotiondbError
from motiondb.database.index import sample_queries


@pytest.fixture(scope="module")
def queries(db):
    return sample_queries(db.index, 200)


def plain_costs(db, query, weights=None):
    """From the definition alone."""
    costs = np.zeros(len(db))
    for name, own in db.index.groups.items():
        rows = db.matching[:, own].astype(float)
        factor = (db.index.weights | (weights or {}))[name] / np.sqrt(rows.var(axis=0).mean())
        costs += ((factor * (rows - query[own])) ** 2).sum(axis=1)
    return costs


def test_a_selection_heeds_tags_ranges_ends_biases_and_weights(db, queries):
    weights, walk = {"path": 3, "pelvis": 0}, db.clip("walk")
    without = [(walk.start + 10, walk.start + 50), (-5, 3)]
    selection = db.select(
        "not turn", without=without, end_seconds=0.5, bias={"run": -2}, weights=weights
    )
    bias = np.where(db.tagged("turn") | ~db.sound, np.inf, 0)
    bias[:3] = bias[walk.start + 10 : walk.start + 50] = np.inf
    for clip in db.clips:
        bias[clip.start : clip.stop] -= 2 * (clip.source == "run.bvh")
        bias[clip.stop - round(db.fps / 2) : clip.stop] = np.inf
    np.testing.assert_array_equal(selection.allowed, bias < np.inf)
    for query in queries[:20]:
        frames, costs = selection.search(query, 4)
        plain = plain_costs(db, query, weights) + bias
        np.testing.assert_allclose([costs, plain[frames]], [np.sort(plain)[:4]] * 2, atol=1e-9)
        parts = db.index.group_costs(query, frames, weights)
        np.testing.assert_allclose(parts.sum(axis=1) + bias[frames], costs, atol=1e-9)


def test_a_batch_on_threads_answers_as_single_queries_do(db, queries):
    selection = db.select()
    skip = selection.search(queries)[0] + [-10, 10]
    frames, costs = selection.search(np.asfortranarray(queries), 3, skip=skip, threads=3)
    assert ((frames < skip[:, :1]) | (frames >= skip[:, 1:])).all()
    for query, ends, *answers in zip(queries, skip, frames, costs, strict=True):
        np.testing.assert_array_equal(
            selection.search(query, 3, skip=tuple(ends.tolist())), answers
        )
    assert selection.search(queries[:0], 2)[0].shape == (0, 2)


def test_answers_are_filled_up_when_few_frames_are_allowed(db, queries):
    selection = db.select(np.isin(np.arange(len(db)), [40, 90]))
    frames, costs = selection.search(db.matching[90], 3)
    assert (frames.tolist(), costs[0], costs[2]) == ([90, 40, -1], 0, np.inf)
    assert selection.search(queries[:2], skip=(0, 100))[0].tolist() == [[-1], [-1]]


def test_glitches_are_left_out_unless_asked_for(db):
    frame = db.clip("run").start + 30
    glitchy = replace(db, sound=np.arange(len(db)) != frame)
    assert frame not in glitchy.select().search(db.matching[frame], 9)[0]
    assert frame in glitchy.select(glitches=True).search(db.matching[frame], 9)[0]


def test_other_weights_leave_the_first_selection_as_it_was(db, queries):
    first = db.select(weights={"facing": 4})
    before, second = first.search(queries)[1], first.weighted({"path": 0})
    both = db.select(weights={"facing": 4, "path": 0})
    np.testing.assert_array_equal(second.search(queries)[1], both.search(queries)[1])
    np.testing.assert_array_equal(first.search(queries)[1], before)


def test_the_approximate_search_keeps_to_its_selection_and_tells_its_recall(db, queries):
    selection = db.select(np.arange(len(db)) % 6 == 0, bias={"run": 3}, weights={"path": 2})
    good, poor = selection.approximate(effort=100), selection.approximate(links=4, effort=1)
    best, costs = selection.search(queries)
    frames, own = good.search(queries)
    assert selection.allowed[frames].all()
    assert (own >= costs).all()
    assert good.recall_on(queries) == np.mean(own == costs) > 0.8
    assert poor.recall < good.recall
    skip = np.hstack([best - 20, best + 20])
    frames = good.search(queries, 2, skip=skip)[0]
    assert ((frames < skip[:, :1]) | (frames >= skip[:, 1:])).all()
    few = db.select(np.arange(len(db)) == 40).approximate()
    assert few.search(queries[0], 2)[0].tolist() == [40, -1]


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda db: db.select("wlak"), "Did you mean 'walk'"),
        (lambda db: db.select("walk and"), "lack a word"),
        (lambda db: db.select(np.ones(3, bool)), "booleans"),
        (lambda db: db.select(bias={"rnu": 1}), "no clip 'rnu'"),
        (lambda db: db.select(bias={"run": np.nan}), "bias of 'run'"),
        (lambda db: db.select(weights={"paht": 1}), "Did you mean 'path'"),
        (lambda db: db.select(weights={"path": -1}), "weight of 'path'"),
        (lambda db: db.select(without=[(1, 2, 3)]), "no ranges"),
        (lambda db: db.select(without=5), "no ranges"),
        (lambda db: db.select(end_seconds=-1), "clip's end"),
        (lambda db: db.select().search(np.zeros(26)), "Give 27 features"),
        (lambda db: db.select().search(np.full(27, np.nan)), "no number"),
        (lambda db: db.select().search(np.full((2, 27), np.inf)), "no number"),
        (lambda db: db.select().search(np.zeros(27), 0), "k is 0"),
        (lambda db: db.select().search(np.zeros((3, 27)), skip=[(0, 1)] * 2), "2 ranges for 3"),
        (lambda db: db.select("walk and not walk").approximate(), "no frame"),
    ],
)
def test_nonsense_is_refused(db, ask, words):
    with pytest.raises(MotiondbError, match=words):
        ask(db)
