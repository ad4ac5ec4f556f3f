"""CameraTrack: the camera at every moment of a film."""

from __future__ import annotations

import math
from bisect import bisect_right
from dataclasses import dataclass, fields

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import signals
from motiondb.stage.camera import Camera


@dataclass(frozen=True, eq=False)
class Move:
    """A camera at even samples of time. `pivot` is the calm point that it is placed around.

    `yaw` is unwrapped. `lens` is the tangent of half the vertical field of view.
    """

    place: Floats
    yaw: Floats
    pitch: Floats
    lens: Floats
    focus: Floats
    pivot: Floats

    def __getitem__(self, samples: slice) -> Move:
        return Move(*(getattr(self, field.name)[samples] for field in fields(self)))


class CameraTrack:
    """`cuts` are the times at which the picture jumps. Such a time belongs to the later shot."""

    def __init__(
        self, moves: list[tuple[float, Move]], rate: float, cuts: tuple[float, ...]
    ) -> None:
        """Each move has a start in seconds, and begins with the last sample at or before it."""
        self.cuts, self._rate = cuts, rate
        self._starts = [start for start, _ in moves]
        self._lowest = min(float(move.place[:, 1].min()) for _, move in moves)
        self._rows = [
            signals.extended(
                np.column_stack([m.place, m.yaw, m.pitch, np.log(m.lens), np.log(m.focus)]), 1, 2
            )
            for _, m in moves
        ]

    def at(self, time: float) -> Camera:
        """Before the film and after it, the camera stands still."""
        shot = max(bisect_right(self._starts, time) - 1, 0)
        rows, first = self._rows[shot], math.floor(self._starts[shot] * self._rate)
        sample, t = divmod(min(max(time * self._rate - first, 0), len(rows) - 4), 1)
        s = 1 - t  # a Catmull-Rom spline, so that speed has no jumps
        weights = -t * s * s, s * (2 + 2 * t - 3 * t * t), t * (2 + 2 * s - 3 * s * s), -s * t * t
        row = np.dot(weights, rows[int(sample) : int(sample) + 4]) / 2
        row[1] = max(row[1], self._lowest)  # a spline may overshoot towards the floor
        yaw, pitch, lens, focus = row[3:].tolist()
        return Camera.aimed(row[:3], yaw, pitch, 2 * math.atan(math.exp(lens)), math.exp(focus))
