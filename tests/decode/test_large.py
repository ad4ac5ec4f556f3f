"""The ways of large databases, forced on a small one."""

from dataclasses import replace

import numpy as np
import pytest

from motiondb import Ban, FollowCurves, FollowPath, Key, Like, Tags, Uncut, query, stitch, takes
from motiondb.decode import beam, nodes, search
from motiondb.decode.columns import Column, places_of
from motiondb.decode.follow_path import path_gaps
from motiondb.decode.lattices import links_of
from motiondb.decode.narrowing import narrowed
from motiondb.decode.querying import Request
from motiondb.decode.search import Manner

PATH = FollowPath([(0, 0), (0, 4), (3, 7)], speed=1.2)


@pytest.fixture
def estimated(monkeypatch):
    monkeypatch.setattr(search, "EXACT_FRAMES", 0)


@pytest.fixture
def narrow(estimated, monkeypatch, db):
    monkeypatch.setattr(search, "MOST_FRAMES", 0)
    monkeypatch.setattr(search, "NARROWED_FRAMES", len(db) // 6)


@pytest.fixture(scope="module")
def curves(db):
    """Of a walk that turns into a run, at another tempo than was captured."""
    motion = stitch(query(db, FollowCurves([0, 2, 4, 6], {"speed": [1, 1, 3, 3]})))
    return FollowCurves.of(replace(motion, fps=1.07 * motion.fps), fps=30)


def cost(db, constraint, **manner):
    return Request.of(db, [constraint], None, False).solved(Manner(**manner))[1]


@pytest.mark.parametrize(("way", "share"), [("estimated", 0.02), ("narrow", 0.05)])
def test_curves_cost_about_what_exact_viterbi_finds(db, curves, way, share, request):
    request.getfixturevalue(way)
    assert cost(db, curves) == pytest.approx(cost(db, curves, exact=True), rel=share)


def test_a_path_costs_about_what_a_tenfold_search_finds(db, estimated):
    wider = cost(db, PATH, width=10 * search.BEAM_WIDTH), cost(db, PATH, exact=True)
    assert cost(db, PATH) <= 1.02 * min(wider)


def test_blocks_and_threads_leave_the_cost_as_it_is(db, curves, narrow, monkeypatch):
    whole = cost(db, curves)
    monkeypatch.setattr(nodes, "LEAST_HALF", 1)
    assert cost(db, curves) == whole
    monkeypatch.setattr(beam, "ESTIMATED_STEPS", 20)
    monkeypatch.setattr(beam, "OVERLAP_STEPS", 12)
    assert cost(db, curves) == pytest.approx(whole, rel=0.02)


@pytest.mark.parametrize("manner", [{}, {"seed": 3}, {"greedy": True}])
@pytest.mark.filterwarnings("ignore::motiondb.MotiondbWarning")
def test_a_path_is_walked_on_a_narrowed_database(db, narrow, manner):
    motion = stitch(query(db, PATH, **manner))
    assert path_gaps(motion, PATH.target).mean() < 0.03


def test_narrowing_keeps_a_rare_tag_that_is_asked_for_briefly(db, narrow):
    plan = query(db, Tags("walk", times=(0, 8)), Tags("jumping", times=(11, 11.8)), seconds=14)
    assert db.tagged("walk")[plan.frames()[:450]].all()
    assert db.tagged("jumping")[plan.frames()[680:690]].all()


def test_narrowing_takes_most_of_its_stretches_from_hubs(db):
    graph, times = db.graph, np.arange(10) / 5
    priors = np.random.default_rng(0).random(-(-len(db) // graph.segment_frames))
    hubs = np.arange(len(db)) > len(db) // 2
    shares = [
        hubs[narrowed(own, priors, [], [], times, len(db) // 6)].mean()
        for own in (graph, graph.changed(hubs=hubs))
    ]
    assert shares[0] + 0.15 < shares[1]


def test_keys_bans_and_uncut_clips_hold_on_a_narrowed_database(db, narrow):
    banned = Ban(query(db, PATH).pieces[0].source)
    plan = query(db, Key(time=4, place=(1, 4), facing=30), banned, Uncut("run_to_walk"))
    assert not banned.frames(db)[plan.frames()].any()
    assert not any(fit.misses for fit in plan.fits)


def test_a_captured_motion_is_found_again_on_a_narrowed_database(db, narrow):
    clip = db.clip("run_to_walk")
    plan = query(db, Like(db.take(clip.start, clip.stop - 20).placed(), joints=["legs", "arms"]))
    assert next(fit.error for fit in plan.fits if fit.name == "like") < 1.5


def test_takes_differ_on_a_narrowed_database(db, narrow):
    first, second = (set(plan.frames().tolist()) for plan in takes(db, count=2, seconds=6))
    assert len(first & second) < 0.35 * len(first)


@pytest.mark.parametrize("seed", range(5))
def test_every_frame_that_narrowing_keeps_has_a_real_way_on(db, seed):
    graph, segment = db.graph, db.graph.segment_frames
    priors = np.random.default_rng(seed).random(len(db))[::segment]
    frames = narrowed(graph, priors, [], [], np.arange(10.0), 500)
    links = links_of(graph, frames)
    assert len(frames) < len(db) / 2
    assert np.diff(links.starts).min() >= 1
    assert (frames[links.targets + segment] == frames[links.targets] + segment).all()
    own = np.repeat(frames, np.diff(links.starts)) * len(db) + frames[links.targets]
    assert np.isin(own, graph.sources * len(db) + graph.targets).all()


@pytest.mark.parametrize("frames", [slice(None), slice(5, None, 12), np.array([7, 300, 9000])])
def test_a_column_gives_what_the_whole_array_holds(db, frames):
    for joint in (
        db.skeleton.joint("left_wrist"),
        db.skeleton.joint("spine"),
        len(db.skeleton) - 1,
    ):
        heights = Column(places_of(db, joint), 1)[frames]
        np.testing.assert_allclose(heights, db.places(joint)[frames, 1], atol=1e-5)


def test_the_result_that_a_query_keeps_serves_only_its_own_plan(db):
    plan = query(db, PATH)
    turned, cut = stitch(replace(plan, floor=plan.floor + 1)), stitch(plan, method="cut")
    kept, again = stitch(plan), stitch(plan)
    np.testing.assert_array_equal(kept.world_positions, again.world_positions)
    for other in (turned, cut):
        assert not np.array_equal(other.world_positions, kept.world_positions)
