"""Queries on minutes and on hours of capture: their time, their cost, and how they grow."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

import motiondb
from benchmarks.figures import Figure, best_ms, peak_mb
from benchmarks.hours import Hours
from motiondb import Constraint, Database, FollowCurves, FollowPath
from motiondb.decode.querying import Request
from motiondb.decode.search import BEAM_WIDTH, Manner
from motiondb_preprocessing import build

REAL_TIME_TARGETS = {1: 30, 10: 10}  # for the hours of capture
COST_TARGET, GROWTH_TARGET = 1.02, 12
SECONDS = 30.0
SPEED, RUNNING_SPEED = 1.2, 2.8  # m/s
STRIDE_SECONDS = 1.1
TAKE_SECONDS = 7.5  # the most of each take in a medley

NOTES = (
    "A query's time includes stitching its plan, and its databases are mirrored. The first query "
    "includes opening the database, with its file in the system's cache. A cost is the negative "
    "log-probability plus the misses. The tenfold search has ten times the beam, works out its "
    "outlook at every frame, and follows ten times the share of jumps. The medley is the curves "
    "of several of the takes that the library was varied from. Memory is that of the search.",
)


def figures(hours: Hours, rounds: int) -> Iterator[Figure]:
    seconds = SECONDS / (5 if hours.quick else 1)
    requests = {
        "path": _winding_path(seconds, SPEED),
        "path with corners": _cornered_path(seconds),
        "running path": _winding_path(seconds, RUNNING_SPEED),
        "curves": _walking_curves(seconds),
        "curves of a medley": _medley(hours, seconds),
    }
    small = build(*hours.capture.small, mirror=True)
    for name in ("path", "curves"):
        yield _timed(f"{name}, small files", small, requests[name], rounds, REAL_TIME_TARGETS[1])
    rounds = min(rounds, 3)
    for size, target in REAL_TIME_TARGETS.items():
        db, length = hours.database(size), hours.name(size)
        for name in ("path", "curves", "curves of a medley"):
            yield (warm := _timed(f"{name}, {length}", db, requests[name], rounds, target))
            start = time.perf_counter()
            answer(hours.database(size), requests[name])
            ms = 1000 * (time.perf_counter() - start)
            yield Figure(f"first {warm.name}", "ms", ms, warm.ours, "a later one", at_most=True)
    db = hours.database(1)
    for name, request in requests.items():
        yield from _costs(f"cost of {name}, {hours.name(1)}", db, request)
    yield from _growth(db, hours.name(1), seconds, min(rounds, 2))


def usual_requests() -> dict[str, Constraint]:
    return {"path": _winding_path(SECONDS, SPEED), "curves": _walking_curves(SECONDS)}


def answer(db: Database, constraint: Constraint) -> motiondb.Motion:
    return motiondb.stitch(motiondb.query(db, constraint))


def _cost(db: Database, constraint: Constraint, manner: Manner) -> float:
    return Request.of(db, [constraint], None, False).solved(manner)[1]


def _timed(name: str, db: Database, constraint: Constraint, rounds: int, target: float) -> Figure:
    seconds = answer(db, constraint).seconds
    [ms] = best_ms(partial(answer, db, constraint), rounds=rounds)
    return Figure(f"query, {seconds:.0f} s {name}", "ms", ms, 1000 * seconds, "real time", target)


def _costs(name: str, db: Database, constraint: Constraint) -> Iterator[Figure]:
    peers = {"exact Viterbi": Manner(exact=True)}
    if isinstance(constraint, FollowPath):
        peers = {
            "tenfold search": Manner(width=10 * BEAM_WIDTH),
            "tenfold beam, exact outlook": Manner(width=10 * BEAM_WIDTH, exact=True),
        }
    ours = _cost(db, constraint, Manner())
    for peer, manner in peers.items():
        yield Figure(name, "", ours, _cost(db, constraint, manner), peer, COST_TARGET, at_most=True)


def _growth(db: Database, size: str, seconds: float, rounds: int) -> Iterator[Figure]:
    for kind, make in (("path", partial(_winding_path, speed=SPEED)), ("curves", _walking_curves)):
        short, long = make(seconds), make(10 * seconds)
        name, peer = f"query, {10 * seconds:g} s {kind}, {size}", f"{seconds:g} s"
        ours, theirs = best_ms(*(partial(answer, db, one) for one in (long, short)), rounds=rounds)
        yield Figure(name, "ms", ours, theirs, peer, GROWTH_TARGET, at_most=True)
        ours, theirs = (peak_mb(partial(_cost, db, one, Manner())) for one in (long, short))
        yield Figure(f"memory of {name}", "MB", ours, theirs, peer, at_most=True)


def _winding_path(seconds: float, speed: float) -> FollowPath:
    step = 0.1  # metres
    headings = np.sin(np.arange(0, seconds * speed, step) * 0.6 / speed)
    points = np.cumsum(step * np.column_stack([np.sin(headings), np.cos(headings)]), axis=0)
    return FollowPath(np.vstack([[0, 0], points]), speed=speed)


def _cornered_path(seconds: float) -> FollowPath:
    """Right angles, two to each side in turn."""
    count = max(round(seconds / 5), 2)
    sides = np.take([(0, 1), (1, 0), (0, -1), (1, 0)], np.arange(count), axis=0, mode="wrap")
    points = np.cumsum(sides * seconds * SPEED / count, axis=0)
    return FollowPath(np.vstack([[0, 0], points]), speed=SPEED)


def _walking_curves(seconds: float) -> FollowCurves:
    """Knees that bend in turn, at a speed that rises and falls."""
    times = np.linspace(0, seconds, round(30 * seconds) + 1)
    swing = np.sin(2 * np.pi * times / STRIDE_SECONDS)
    curves = {
        "left_knee.angle": 15 + 50 * np.maximum(swing, 0) ** 2,
        "right_knee.angle": 15 + 50 * np.minimum(swing, 0) ** 2,
        "speed": SPEED + 0.3 * np.sin(times / 2),
    }
    return FollowCurves(times, curves)


def _medley(hours: Hours, seconds: float) -> FollowCurves:
    """Takes that no captured movement leads between, so that the graph must find a way."""
    takes: list[motiondb.Motion] = []
    for path in np.random.default_rng(1).permutation(np.array(hours.capture.originals)):
        take = motiondb.load(path)
        takes.append(take[1 : round(TAKE_SECONDS * take.fps)])
        if sum(take.seconds for take in takes) >= seconds:
            break
    whole = motiondb.stitch(*takes)
    return FollowCurves.of(whole[: round(seconds * whole.fps)], fps=30)
