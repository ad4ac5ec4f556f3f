"""Approximate search with a faiss HNSW graph, and how often it is right."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from motiondb.database.index import sample_queries
from motiondb.database.selection import Selection, skips, unfit
from motiondb.errors import MotiondbError, require_between
from motiondb.kernels import Floats, Ints

SAMPLE_QUERIES = 500
MOST_SCALED = 1e15  # faiss sums squares in float32


class Approximate:
    """A faster search that may miss the best frame. `Selection.approximate` makes it.

    The selection's frames, biases and weights are built into its graph.
    """

    def __init__(self, selection: Selection, *, links: int, effort: int) -> None:
        import faiss

        require_between("the number of links", links, 4, 256)
        require_between("the effort", effort, 1, 100_000)
        self.selection, self.effort = selection, int(effort)
        self._frames = np.flatnonzero(selection.allowed)
        if not len(self._frames):
            raise MotiondbError("the selection holds no frame. Allow some.")
        # As one more coordinate, which is 0 in a query, a bias adds to the squared distance.
        bias = selection.bias[self._frames]
        points = self._points(selection.index.rows[self._frames])
        points[:, -1] = np.sqrt(bias - bias.min())
        self._graph = faiss.IndexHNSWFlat(points.shape[1], int(links))
        self._graph.add(points)

    def __repr__(self) -> str:
        return f"<Approximate: {len(self._frames)} frames, recall {self.recall:.1%}>"

    @cached_property
    def recall(self) -> float:
        """The share of sample queries for which it finds a frame as good as the exact search's."""
        return self.recall_on(sample_queries(self.selection.index, SAMPLE_QUERIES))

    def recall_on(self, queries: Floats, k: int = 1) -> float:
        """The share of the `k` best that it finds for these queries. A tie counts as found."""
        k = min(k, len(self._frames))
        worst = self.selection.search(queries, k)[1][..., -1:]
        return float(np.mean(self.search(queries, k)[1] <= worst))

    def search(self, queries: Floats, k: int = 1, *, skip: Any = None) -> tuple[Ints, Floats]:
        """As `Selection.search`. The frames may not be the best, but their costs are exact."""
        import faiss

        queries, frames, costs = self.selection.prepared(queries, k)
        rows = np.atleast_2d(queries)
        points, found = self._points(rows), np.empty((len(rows), k), int)
        options = faiss.SearchParametersHNSW()
        options.efSearch = max(self.effort, int(k))
        if skip is None:
            found[:] = self._graph.search(points, int(k), params=options)[1]
        else:
            for row, ends in enumerate(np.searchsorted(self._frames, skips(skip, len(rows)))):
                within = faiss.IDSelectorRange(*ends.tolist())
                outside = faiss.IDSelectorNot(within)  # named, as `options` only points to it
                options.sel = outside
                found[row] = self._graph.search(points[row : row + 1], int(k), params=options)[1]
        chosen = self._frames[found]
        gaps = self.selection.factors * (self.selection.index.rows[chosen] - rows[:, None])
        exact = np.cumsum(gaps**2, axis=-1)[..., -1] + self.selection.bias[chosen]
        chosen[found < 0], exact[found < 0] = -1, np.inf
        order = np.arange(len(rows))[:, None], np.lexsort((chosen, exact))
        return chosen[order].reshape(frames.shape), exact[order].reshape(costs.shape)

    def _points(self, rows: Floats) -> Floats:
        if not (np.abs(rows) < MOST_SCALED / max(self.selection.factors.max(), 1)).all():
            raise unfit()
        points = np.zeros((len(rows), rows.shape[1] + 1), np.float32)
        points[:, :-1] = rows * self.selection.factors
        return points
