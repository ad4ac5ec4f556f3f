"""The matching index beside faiss and scipy. To run it alone: python -m benchmarks.searching"""

from __future__ import annotations

import argparse
import gc
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import Any

import faiss
import numpy as np
from scipy.spatial import cKDTree

from benchmarks.alone import run_alone
from benchmarks.capture import Capture
from benchmarks.enlarging import enlarged
from benchmarks.figures import Figure
from motiondb import Database, MotiondbError
from motiondb.database.index import sample_queries
from motiondb.database.selection import Selection
from motiondb.kernels import Floats
from motiondb_preprocessing import build

__all__ = ["NOTES", "enlarged", "figures", "flat_query_us"]

SIZES = (10_000, 100_000, 1_000_000)
TARGET_ROWS, PLAIN_TARGET, CHANGED_TARGET = 100_000, 25, 10
QUERIES, FLAT_QUERIES, CHECKED_QUERIES = 1000, 100, 50
LINKS, EFFORT = 16, 64  # of HNSW, as `Selection.approximate` has them

NOTES = (
    "A search is one call from Python on one thread, for the best frame. Its query has the pose of "
    "one frame and the future of another. The rows are the small files, mirrored, and repeated at "
    "other tempos and sizes with noise. Times are the mean and p99 of the best round. Masks and "
    "weights are set beside faiss flat without them. 'Worst weights' is the slowest way to double "
    f"or halve one weight or all five. {CHECKED_QUERIES} answers of each case were checked against "
    "brute force, bit for bit. 'numpy' is a scan by one matrix product, on BLAS's own threads.",
)

Run = tuple[Callable[[Any], object], Floats]


def figures(
    capture: Capture, rounds: int, sizes: Sequence[int] = (TARGET_ROWS,)
) -> Iterator[Figure]:
    db = build(*capture.small, mirror=True)
    for rows in sizes:
        yield from _figures(enlarged(db, rows), rows, rounds)


def flat_query_us(db: Database, rounds: int = 3) -> float:
    """The mean time that faiss flat takes for one query on these rows, on one thread."""
    return float(_timed([_flat(db, sample_queries(db.index, FLAT_QUERIES))], rounds)[0].mean())


def _figures(db: Database, rows: int, rounds: int) -> Iterator[Figure]:
    queries, random = sample_queries(db.index, QUERIES), np.random.default_rng(0)
    plain = db.select(glitches=True)
    clips = random.permutation(len(db.clips)) % 2 == 0
    cases = {
        "": plain,
        "half the clips": db.select(clips[db.clip_numbers], glitches=True),
        "half at random": db.select(random.random(len(db)) < 0.5, glitches=True),
        "worst weights": _worst_weights(plain, queries),
    }
    for selection in cases.values():
        _check(selection, queries[:CHECKED_QUERIES])

    points, asked = _scaled(db, db.matching), _scaled(db, queries)
    graph = faiss.IndexHNSWFlat(points.shape[1], LINKS)
    graph.add(points)
    graph.hnsw.efSearch = EFFORT
    recall = np.mean(graph.search(asked, 1)[1] == plain.search(queries)[0])
    halves = (points**2).sum(axis=1) / 2
    runs: list[Run] = [
        *((selection.search, queries) for selection in cases.values()),
        _flat(db, queries[:FLAT_QUERIES]),
        (lambda query: graph.search(query, 1), asked[:, None]),
        (cKDTree(points).query, asked.astype(float)),
        (lambda query: (halves - points @ query).argmin(), asked[:FLAT_QUERIES]),
    ]
    *ours, flat, hnsw, kd_tree, scan = _timed(runs, rounds)

    def figure(
        case: str, own: Floats, peer: Floats, name: str, target: int = 0, more: str = ""
    ) -> Figure:
        tails = f"p99 {np.percentile(own, 99):.0f} and {np.percentile(peer, 99):.0f} us{more}"
        title = ", ".join(filter(None, (f"search {rows // 1000}k", case)))
        wanted = target if target and rows == TARGET_ROWS else None
        return Figure(title, "us", float(own.mean()), float(peer.mean()), name, wanted, tails)

    for case, own in zip(cases, ours, strict=True):
        yield figure(case, own, flat, "flat", CHANGED_TARGET if case else PLAIN_TARGET)
    yield figure("", ours[0], hnsw, "HNSW", more=f"; its recall {recall:.1%}")
    yield figure("", ours[0], kd_tree, "cKDTree")
    yield figure("", ours[0], scan, "numpy")


def _scaled(db: Database, rows: Floats) -> Floats:
    return (rows * db.index.factors()).astype(np.float32)


def _flat(db: Database, queries: Floats) -> Run:
    flat = faiss.IndexFlatL2(queries.shape[1])
    flat.add(_scaled(db, db.matching))
    return lambda query: flat.search(query, 1), _scaled(db, queries)[:, None]


def _worst_weights(plain: Selection, queries: Floats) -> Selection:
    usual = plain.index.weights
    changes = [{group: factor} for group in usual for factor in (0.5, 2)]
    changes += [
        dict(zip(usual, each, strict=True)) for each in product((0.5, 2), repeat=len(usual))
    ]
    choices = [plain.weighted({g: usual[g] * by for g, by in one.items()}) for one in changes]
    times = _timed([(choice.search, queries[:300]) for choice in choices], 3)
    return choices[int(np.argmax([own.mean() for own in times]))]


def _check(selection: Selection, queries: Floats) -> None:
    columns = selection.index.rows.T.copy()
    for query in queries:
        costs = np.where(selection.allowed, 0, np.inf)
        for column, factor, value in zip(columns, selection.factors, query, strict=True):
            costs += (factor * (column - value)) ** 2
        [frame], [cost] = selection.search(query)
        if (frame, cost) != (costs.argmin(), costs.min()):
            raise MotiondbError(f"the search gave frame {frame}, and brute force {costs.argmin()}.")


def _timed(runs: Sequence[Run], rounds: int) -> list[Floats]:
    """The microseconds of each query in each run's best round. The runs take turns."""
    best: list[Floats] = [np.full(1, np.inf)] * len(runs)
    with _undisturbed():
        for _, (at, (search, queries)) in product(range(rounds), enumerate(runs)):
            search(queries[-1])  # compiles the kernel
            marks = [time.perf_counter()]
            for query in queries:
                search(query)
                marks.append(time.perf_counter())
            best[at] = min(best[at], 1e6 * np.diff(marks), key=np.mean)
    return best


@contextmanager
def _undisturbed() -> Iterator[None]:
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
        faiss.omp_set_num_threads(threads)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.searching",
        description="Measure the matching index beside faiss flat, faiss HNSW and cKDTree.",
    )
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES, help="sizes to measure at")
    parser.add_argument("--rounds", type=int, default=5, help="runs to take the best of (5)")
    options = parser.parse_args()
    if options.rounds < 1 or min(options.rows) < 1000:
        parser.error("--rounds must be at least 1, and --rows at least 1000")
    run_alone(lambda capture: figures(capture, options.rounds, options.rows), NOTES)


if __name__ == "__main__":
    main()
