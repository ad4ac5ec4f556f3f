"""How unlike each key frame is to each example, seen from each side."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from motiondb.decode.video.figure import Figure
from motiondb.decode.video.marks import Marks, centred
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.plan.view import View

HEADINGS = 24
TURN = 2 * np.pi / HEADINGS
# For an adult: how far a joint is from its like in the nearest example, within a part of the body
# and within the whole. Beyond a few times that, a part's cost hardly grows.
PART_METRES, WHOLE_METRES = 0.035, 0.05
TAILS = 3.0  # higher lets one limb count for more
ARM_SHARE, ARMS_IN_WHOLE = 0.5, 0.15  # how much an arm counts as a part, and in the whole
BLOCK_FRAMES = 8


def turned(places: Floats, headings: Floats | float) -> Floats:
    """(..., joints, 3) turned to the left about the up axis, by radians (...)."""
    return rot.rotate(rot.yaw(headings)[..., None, :], places)


class Comparer:
    """At the heading 0 a body faces the camera. `seen` is (headings, examples, joints, 3) in the
    camera's axes. A cost is a negative log-likelihood."""

    def __init__(self, figure: Figure, places: Floats, size: float, pitch: float) -> None:
        self._trust, self._arms, self._size = figure.trust, figure.arms, size
        axes = View(pitch=pitch).axes
        turns = turned(np.eye(3), TURN * np.arange(HEADINGS)) @ axes.T
        flat = places.reshape(-1, 3).astype(np.float32) @ turns.astype(np.float32)
        self.seen = flat.reshape(HEADINGS, *places.shape)
        own = [*figure.groups, np.arange(len(figure))]
        twins = figure.pairs([name.partition("_")[2] for name in figure.names])
        marked = np.union1d(figure.marked, twins[np.isin(twins, figure.marked).any(axis=1)])
        self._groups = [np.intersect1d(group, marked) for group in own]
        self._terms = [self._terms_of(group) for group in self._groups]

    def _terms_of(self, group: Ints) -> Floats:
        """A weighted sum of squares about the mean is linear in these, so it is one product."""
        u, v = (self.seen[:, :, group, axis].transpose(2, 0, 1) / self._size for axis in range(2))
        terms = np.empty((len(group) * (len(group) + 3) // 2, *u.shape[1:]), np.float32)
        terms[: len(group)], terms[len(group) : 2 * len(group)] = u, v
        pairs = zip(*np.triu_indices(len(group), 1), strict=True)
        for row, (a, b) in enumerate(pairs, 2 * len(group)):
            terms[row] = (u[a] - u[b]) ** 2 + (v[a] - v[b]) ** 2
        return terms

    def costs(self, marks: Marks, headings: Ints | None = None) -> Floats:
        """(groups and the whole, frames, headings, examples), for `marks` in metres."""
        count = len(marks)
        out: list[Floats] = []
        for number, (group, terms) in enumerate(zip(self._groups, self._terms, strict=True), 1):
            terms = terms if headings is None else terms[:, headings]
            if not len(group):
                out.append(np.zeros((count, *terms.shape[1:]), np.float32))
                continue
            whole, arms = number == len(self._groups), self._arms[group]
            weights = (marks.confidence * self._trust)[:, group]
            weights *= np.where(arms & whole, ARMS_IN_WHOLE, 1)
            points = centred(marks.points[:, group], weights) / self._size
            total = np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
            a, b = np.triu_indices(len(group), 1)
            pulls = -2 * weights[..., None] * points
            factors = np.hstack([*pulls.transpose(2, 0, 1), weights[:, a] * weights[:, b] / total])
            squares = factors.astype(np.float32) @ terms.reshape(len(terms), -1)
            squares += (weights[..., None] * points**2).sum(axis=(1, 2))[:, None]
            freedom = np.maximum(total - (weights**2).sum(axis=1, keepdims=True) / total, 1e-3)
            metres = WHOLE_METRES if whole else PART_METRES
            squares *= 1 / (2 * TAILS * metres**2 * freedom)
            np.log1p(np.maximum(squares, 0, out=squares), out=squares)
            squares *= TAILS * np.sqrt(freedom) * (ARM_SHARE if arms.any() and not whole else 1)
            out.append(squares.reshape(count, *terms.shape[1:]))
        return np.array(out)

    def totals(self, marks: Marks) -> Iterator[Floats]:
        """(headings, examples) for each frame in turn."""
        for first in range(0, len(marks), BLOCK_FRAMES):
            yield from self.costs(marks[first : first + BLOCK_FRAMES]).sum(axis=0)


def softest(costs: Floats, axis: int | tuple[int, ...] = -1) -> Floats:
    """The cost of any one of them being so. SciPy's `logsumexp` is slower, as is its `softmax`."""
    least = costs.min(axis=axis, keepdims=True)
    return np.squeeze(least, axis) - np.log(np.exp(np.maximum(least - costs, -60)).sum(axis=axis))


def chances_of(costs: Floats, axis: int | tuple[int, ...] = -1) -> Floats:
    chances = np.exp(np.maximum(costs.min(axis=axis, keepdims=True) - costs, -60))
    return chances / chances.sum(axis=axis, keepdims=True)
