"""Selection: the frames that a search may choose and what they cost, prepared once."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from motiondb.database.feature_set import checked_weights
from motiondb.database.index import Weights, clip_bias
from motiondb.database.tag_expressions import frames_tagged
from motiondb.database.tree import Tree
from motiondb.database.tree_search import search_one
from motiondb.errors import MotiondbError, require_between
from motiondb.kernels import Bools, Floats, Ints, dense, entry_point, lean_kernel
from motiondb.motion.arrays import numbers
from motiondb.threads import in_shares

if TYPE_CHECKING:
    from motiondb.database.approximate import Approximate
    from motiondb.database.database import Database

MOST_ANSWERS = 10_000  # for one query; they are kept in order by insertion
LEAST_SHARE = 64  # queries that are worth waking a thread for
MOST_FEATURE = 1e100  # its square is still a number

Tags = str | Bools | None
Bias = Mapping[str, float] | None

_ENTRY: list[Callable[..., bool]] = []


class Selection:
    """The frames that a search may choose, and what they cost. Threads may share one.

    `Database.select` makes it. `allowed` and `bias` are (frames,), and `factors` (columns,).
    """

    def __init__(
        self,
        db: Database,
        tags: Tags,
        without: Sequence[tuple[int, int]],
        end_seconds: float,
        glitches: bool,
        bias: Bias,
        weights: Weights,
    ) -> None:
        require_between("the time left out at a clip's end", end_seconds, 0, 3600, "s")
        self.index, self.bias = db.index, dense(clip_bias(db, bias), np.float32)
        allowed = _fitting(db, tags) & (db.sound | bool(glitches)) & (self.bias < np.inf)
        for clip in db.clips:
            allowed[max(clip.stop - round(end_seconds * db.fps), clip.start) : clip.stop] = False
        for start, stop in ranges("`without`", without).clip(0):
            allowed[start:stop] = False
        self.allowed: Bools = dense(allowed, bool)
        self.weights = checked_weights(weights)
        self.factors: Floats = dense(self.index.factors(weights))
        self._penalties = self.index.penalties(np.where(allowed, self.bias, np.inf))
        self._tree, self._scratch = self.index.tree, len(self.index.scratch())

    def __repr__(self) -> str:
        return f"<Selection: {self.allowed.sum()} of {len(self.allowed)} frames>"

    def weighted(self, weights: Weights) -> Selection:
        """The same frames with some weights replaced. It takes no longer in a large database."""
        other = copy(self)
        other.weights = self.weights | checked_weights(weights)
        other.factors = dense(self.index.factors(other.weights))
        return other

    def search(
        self, queries: Floats, k: int = 1, *, skip: Any = None, threads: int | None = None
    ) -> tuple[Ints, Floats]:
        """The `k` best frames and their costs, for unscaled features (columns,) or (n, columns).

        Each result is (k,) or (n, k), filled up with -1 and infinity if too few frames are allowed.
        `skip` is a range of frames to leave out, (start, stop), or one such for each query.
        """
        queries, frames, costs = self.prepared(queries, k)
        if queries.ndim == 1:  # kept short, since each line costs a good part of a search
            start, stop = (0, 0) if skip is None else _one_range(skip)
            scratch = np.empty(self._scratch, np.float32)
            given = self._tree, self._penalties, self.factors, queries, start, stop, scratch
            if not _ENTRY:
                _ENTRY.append(entry_point(search_row, *given, frames, costs))
            if not _ENTRY[0](*given, frames, costs):
                raise unfit()
            return frames, costs
        if threads is not None:
            require_between("the number of threads", threads, 1, 1024)
        if not (np.abs(queries) < MOST_FEATURE).all():
            raise unfit()
        work = partial(self._share, queries, skips(skip, len(queries)), frames, costs)
        in_shares(work, len(queries), least=LEAST_SHARE, threads=threads and int(threads))
        return frames, costs

    def approximate(self, *, links: int = 16, effort: int = 64) -> Approximate:
        """A faiss HNSW graph of these frames. With more `links` or `effort`, it misses less."""
        from motiondb.database.approximate import Approximate

        return Approximate(self, links=links, effort=effort)

    def prepared(self, queries: Floats, k: int) -> tuple[Floats, Ints, Floats]:
        """A float64 copy of `queries`, and empty frames and costs for `k` answers to each."""
        queries = numbers("the query", queries)
        if queries.shape[-1:] != self.factors.shape or queries.ndim > 2:
            raise self.index.misshapen(queries)
        if not (isinstance(k, int | np.integer) and 1 <= k <= MOST_ANSWERS):
            raise MotiondbError(f"k is {k!r}. Give a whole number from 1 to {MOST_ANSWERS}.")
        shape = k if queries.ndim == 1 else (len(queries), k)
        return queries.copy(), np.empty(shape, np.int64), np.empty(shape)

    def _share(
        self, queries: Floats, skip: Ints, frames: Ints, costs: Floats, start: int, stop: int
    ) -> None:
        own, scratch = slice(start, stop), self.index.scratch()
        given = self._tree, self._penalties, self.factors, scratch
        _search_rows(*given, queries[own], skip[own], frames[own], costs[own])


def _fitting(db: Database, tags: Tags) -> Bools:
    if tags is None or isinstance(tags, str):
        return frames_tagged(db, tags) if tags and tags.strip() else np.ones(len(db), bool)
    if not (isinstance(tags, np.ndarray) and tags.dtype == bool and tags.shape == (len(db),)):
        remedy = f'Give text like "walk or run", or an array of {len(db)} booleans.'
        raise MotiondbError(
            f"the tags are neither an expression nor a mask of the frames. {remedy}"
        )
    return tags


def ranges(name: str, given: Any) -> Ints:
    """(n, 2) from one pair of whole numbers or many."""
    try:
        pairs = np.asarray(given)
    except ValueError:
        pairs = np.zeros(1)
    if pairs.size and not (pairs.dtype.kind in "iu" and pairs.shape[-1:] == (2,)):
        raise MotiondbError(f"{name} holds no ranges. Give whole frames, like (120, 150).")
    return pairs.astype(np.int64, order="C").reshape(-1, 2)


def skips(skip: Any, queries: int) -> Ints:
    pairs = ranges("`skip`", (0, 0) if skip is None else skip)
    if len(pairs) not in (1, queries):
        cause = f"`skip` holds {len(pairs)} ranges for {queries} queries."
        raise MotiondbError(f"{cause} Give one for all, or one for each.")
    return pairs if len(pairs) == queries else pairs.repeat(queries, axis=0)


def _one_range(skip: Any) -> Sequence[int]:
    plain = type(skip) is tuple and len(skip) == 2 and type(skip[0]) is type(skip[1]) is int
    return skip if plain and abs(skip[0]) + abs(skip[1]) < 2**62 else skips(skip, 1)[0].tolist()


def unfit() -> MotiondbError:
    remedy = "Give finite features, and a weight of 0 to leave a group out."
    return MotiondbError(f"a query holds a value that is no number or is too large. {remedy}")


@lean_kernel
def search_row(
    tree: Tree,
    penalties: Floats,
    factors: Floats,
    query: Floats,
    start: int,
    stop: int,
    scratch: Floats,
    frames: Ints,
    costs: Floats,
) -> bool:
    for value in query:
        if not abs(value) < MOST_FEATURE:
            return False
    count = search_one(tree, penalties, factors, query, start, stop, np.inf, scratch, frames, costs)
    for at in range(count, len(frames)):
        frames[at], costs[at] = -1, np.inf
    return True


@lean_kernel
def _search_rows(
    tree: Tree,
    penalties: Floats,
    factors: Floats,
    scratch: Floats,
    queries: Floats,
    skip: Ints,
    frames: Ints,
    costs: Floats,
) -> None:
    for row in range(len(queries)):
        start, stop = skip[row, 0], skip[row, 1]
        search_row(
            tree, penalties, factors, queries[row], start, stop, scratch, frames[row], costs[row]
        )
