"""What frames are compared by, as 16-bit numbers of steps."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from motiondb.database.features import states
from motiondb.database.lanes import LANES
from motiondb.database.lazy import in_chunks, whole_of
from motiondb.database.scaled import Scaled
from motiondb.database.tree import aligned
from motiondb.kernels import Floats, Ints, dense, lean_kernel
from motiondb.motion.skeleton import Skeleton

LONGEST = 16_000  # steps, so that the square of any distance fits 32 bits


class States:
    """The columns of packed arrays side by side, each times its factor. They are in metres."""

    def __init__(self, *parts: tuple[Scaled, Floats]) -> None:
        self.parts = [(dense(whole_of(one.packed), np.int16), dense(own)) for one, own in parts]
        if any(rows.shape != (len(self), len(own) + 1) for rows, own in self.parts):
            raise ValueError("the parts must have the same frames, and a factor for each column")

    @classmethod
    def of(cls, skeleton: Skeleton, positions: Scaled, velocities: Scaled) -> States:
        """As far apart as those of `features.states`."""
        ones = np.ones((1, *positions.shape[1:]))
        factors = states(skeleton, ones, ones).reshape(-1, 2, 3)
        return cls((positions, factors[:, 0].ravel()), (velocities, factors[:, 1].ravel()))

    def of_frames(self, frames: Ints) -> States:
        return States(*((Scaled(rows[frames], own.shape), own) for rows, own in self.parts))

    def __len__(self) -> int:
        return len(self.parts[0][0])

    def __getitem__(self, frames: Any) -> Floats:
        return np.hstack([Scaled(rows, own.shape)[frames] * own for rows, own in self.parts])

    def in_steps(self, step: float) -> tuple[Ints, float]:
        """Padded to whole vectors, and with a longer step if this one would not do."""
        width, squares = sum(len(own) for _, own in self.parts), np.zeros(len(self), np.float32)
        out = aligned((len(self), width + -width % (2 * LANES)))

        def fill(frames: slice) -> None:
            column, squares[frames] = 0, 0
            for rows, own in self.parts:
                factors = dense(own / step, np.float32)
                _fill(rows[frames], factors, column, out[frames], squares[frames])
                column += len(own)

        in_chunks(fill, len(self))
        if (longest := float(squares.max()) ** 0.5) > LONGEST:
            step *= 1.001 * longest / LONGEST
            in_chunks(fill, len(self))
        return dense(out, np.int16), step


@lean_kernel
def _fill(packed: Ints, factors: Floats, first: int, out: Ints, squares: Floats) -> None:
    for frame in range(len(packed)):
        row, result, total = packed[frame], out[frame, first:], 0
        scale = np.float32(math.ldexp(1.0, row[-1]))
        for column in range(len(factors)):
            value = np.rint(np.float32(row[column]) * scale * factors[column])
            whole = np.int32(min(max(value, np.float32(-(2**27))), np.float32(2**27)))
            result[column] = whole
            total += int(whole * whole)
        squares[frame] += total
