"""Marks: keypoints on a figure's joints."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from motiondb.decode.video.figure import Figure
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion.keypoints import Keypoints


@dataclass(frozen=True, eq=False)
class Marks:
    """`points` (frames, joints, 2) go right and up, and are 0 where `confidence` is."""

    times: Floats
    points: Floats
    confidence: Floats
    nearer: Floats

    @classmethod
    def of(cls, keypoints: Keypoints, figure: Figure) -> Marks:
        def spread(values: Floats) -> Floats:
            own = np.zeros((len(values), len(figure), *values.shape[2:]))
            own[:, figure.marked] = np.nan_to_num(values)
            return own

        points = spread(keypoints.points * [1, -1])
        return cls(keypoints.times, points, spread(keypoints.confidence), spread(keypoints.nearer))

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, frames: Ints | Bools | slice) -> Marks:
        return Marks(
            *(one[frames] for one in (self.times, self.points, self.confidence, self.nearer))
        )

    def over(self, scales: Floats | float) -> Marks:
        """In metres, given the pixels in one, for all frames or for each."""
        return replace(self, points=self.points / np.reshape(scales, (-1, 1, 1)))

    def exchanged(self, pairs: Ints, frames: Bools) -> Marks:
        """With these pairs of joints the other way round in these frames."""
        order = np.tile(np.arange(self.points.shape[1]), (len(self), 1))
        order[np.ix_(frames, pairs.ravel())] = pairs[:, ::-1].ravel()
        at = np.arange(len(self))[:, None], order
        return Marks(self.times, self.points[at], self.confidence[at], self.nearer[at])


def centred(points: Floats, weights: Floats) -> Floats:
    """(..., joints, axes) less their weighted mean."""
    return points - middle(points, weights)[..., None, :]


def middle(points: Floats, weights: Floats) -> Floats:
    total = np.maximum(weights.sum(axis=-1, keepdims=True), 1e-12)
    return (weights[..., None] * points).sum(axis=-2) / total
