"""Index: the matching features with their scales and weights, and the tree that searches them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from motiondb.database.clip import no_such_clip
from motiondb.database.feature_set import DEFAULT_WEIGHTS, GROUPS, Features, checked_weights
from motiondb.database.tree import CHUNK, Tree, leaf_order, make_tree, tree_penalties
from motiondb.errors import MotiondbError
from motiondb.kernels import Floats, Ints
from motiondb.motion.arrays import numbers

if TYPE_CHECKING:
    from motiondb.database.database import Database

# In m, m/s and sines. Without these, a library that never turns would magnify its own noise.
LEAST_SCALES = {"positions": 0.02, "velocities": 0.1, "pelvis": 0.1, "path": 0.1, "facing": 0.1}
MOST_BIAS = 1e30

Weights = Mapping[str, float] | None


class Index:
    """A frame costs its bias plus the sum over columns of (factor * (feature - query))²."""

    def __init__(self, rows: Floats, features: Features, order: Ints | None = None) -> None:
        self.rows, self.features, self.groups, self._order = rows, features, features.groups, order
        self.weights = DEFAULT_WEIGHTS | dict(features.weights)
        parts = np.array_split(rows, len(rows) // CHUNK + 1)
        if not all(np.isfinite(part).all() for part in parts):
            raise MotiondbError(
                "the matching features are not all numbers. Build the database again."
            )
        mean = sum(part.sum(axis=0, dtype=float) for part in parts) / len(rows)
        variances = np.sum(
            [((part - mean) ** 2).mean(axis=0) * len(part) for part in parts], 0
        ) / len(rows)
        self.scales = {
            name: max(float(np.sqrt(variances[group].mean())), LEAST_SCALES[name])
            for name, group in self.groups.items()
        }
        self._sizes = [group.stop - group.start for group in self.groups.values()]

    def __repr__(self) -> str:
        return f"<Index: {len(self.rows)} frames, {self.rows.shape[1]} features>"

    @cached_property
    def order(self) -> Ints:
        """The frames as the leaves hold them. It is all of the tree that a file need keep."""
        if self._order is not None:
            return self._order
        return leaf_order(self.rows, self.groups.values(), self.factors())

    @cached_property
    def tree(self) -> Tree:
        return make_tree(self.rows, self.groups.values(), self.factors(), self.order)

    def factors(self, weights: Weights = None) -> Floats:
        """(columns,): each group's weight over its scale. `weights` replace the stored ones."""
        chosen = self.weights | checked_weights(weights)
        return np.repeat([chosen[name] / self.scales[name] for name in GROUPS], self._sizes)

    def penalties(self, bias: Floats) -> Floats:
        """A bias for each frame, +inf where it is not allowed, as the search wants it: float32."""
        bias = numbers("the bias", bias)
        if bias.shape != (len(self.rows),):
            cause = f"the bias has the shape {bias.shape}."
            raise MotiondbError(f"{cause} Give one value for each of the {len(self.rows)} frames.")
        if not ((np.abs(bias) <= MOST_BIAS) | (bias == np.inf)).all():
            remedy = f"Give values within {MOST_BIAS:g} of 0, or inf to leave a frame out."
            raise MotiondbError(f"a bias is no number or is too large. {remedy}")
        return tree_penalties(self.tree, bias)

    def scratch(self) -> Floats:
        """Working memory for the searches of one thread."""
        from motiondb.database.tree_search import scratch_size

        return np.zeros(scratch_size(self.rows.shape[1]), np.float32)

    def group_costs(self, query: Floats, frames: Ints, weights: Weights = None) -> Floats:
        """(frames, 5): what each of the GROUPS adds to the cost of these frames."""
        query, frames = numbers("the query", query), np.asarray(frames, int).reshape(-1)
        if query.shape != self.rows.shape[1:]:
            raise self.misshapen(query)
        if ((frames < 0) | (frames >= len(self.rows))).any():
            raise MotiondbError(f"there is no such frame. Give frames below {len(self.rows)}.")
        squares = (self.factors(weights) * (self.rows[frames] - query)) ** 2
        return np.add.reduceat(squares, [group.start for group in self.groups.values()], axis=1)

    def misshapen(self, query: Floats) -> MotiondbError:
        remedy = f"Give {self.rows.shape[1]} features, as in a row of `db.matching`."
        return MotiondbError(f"the query has the shape {query.shape}. {remedy}")


def index_order(rows: Floats, features: Features) -> Ints:
    return Index(rows, features).order


def clip_bias(db: Database, biases: Mapping[str, float] | None) -> Floats:
    """(frames,): a cost for each clip by name, which its mirror image has too."""
    if not isinstance(biases, Mapping | None):
        raise MotiondbError("the bias names no clips. Give it like {'walk': -0.5}.")
    bias = np.zeros(len(db))
    for name, value in (biases or {}).items():
        if not (isinstance(value, Real) and (abs(float(value)) <= MOST_BIAS or value == np.inf)):
            remedy = "Give a number, or inf to leave the clip out."
            raise MotiondbError(f"the bias of '{name}' is {value!r}. {remedy}")
        clips = db.clips_by_name.get(name)
        if not clips:
            raise no_such_clip(str(name), db.clips)
        for clip in clips:
            bias[clip.start : clip.stop] = float(value)
    return bias


def sample_queries(index: Index, count: int, *, seed: int = 0) -> Floats:
    """Each has the pose of one frame and the future of another, as when the stick is moved."""
    poses, futures = np.random.default_rng(seed).integers(len(index.rows), size=(2, count))
    split = index.groups["path"].start
    return np.hstack([index.rows[poses, :split], index.rows[futures, split:]], dtype=float)
