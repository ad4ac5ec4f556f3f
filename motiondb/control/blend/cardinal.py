"""Cardinal basis functions: a linear fit, plus radial basis functions of what it leaves.

The method is that of Rose, Cohen and Bodenheimer, "Verbs and Adverbs" (1998), in the cardinal form
of Sloan, Rose and Cohen, "Shape by Example" (2001).
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from motiondb.kernels import Floats, dense, lean
from motiondb.motion import rotations as rot

# In spacings of the examples. A wider function bridges a gap more evenly, and overshoots more.
WIDTH = 2.0
RIDGE = 0.3  # keeps the fit level across a direction in which the examples hardly differ


class Basis(NamedTuple):
    centres: Floats  # (examples, coordinates)
    linear: Floats  # (coordinates + 1, examples), with the constant last
    radial: Floats  # (examples, examples)


def fit_basis(centres: Floats) -> Basis:
    """Each example's weight is 1 at its own centre and 0 at the others, and they sum to 1."""
    count, middle = len(centres), centres.mean(axis=0)
    own = centres - middle
    slopes = np.linalg.solve(own.T @ own + RIDGE * np.eye(own.shape[1]), own.T)
    constant = 1 / count - middle @ slopes
    far = rot.length(centres[:, None] - centres) / WIDTH
    left = np.eye(count) - centres @ slopes - constant
    radial = np.linalg.solve((1 + far) * np.exp(-far), left)
    return Basis(dense(centres), dense(np.vstack([slopes, constant])), dense(radial))


@lean
def weigh(basis: Basis, place: Floats, weights: Floats) -> None:
    count, size = basis.centres.shape
    for example in range(count):
        weights[example] = basis.linear[size, example]
    for axis in range(size):
        for example in range(count):
            weights[example] += place[axis] * basis.linear[axis, example]
    for centre in range(count):
        square = 0.0
        for axis in range(size):
            square += (place[axis] - basis.centres[centre, axis]) ** 2
        far = math.sqrt(square) / WIDTH
        height = (1 + far) * math.exp(-far)  # Matérn 3/2, which can be fitted to any centres
        for example in range(count):
            weights[example] += height * basis.radial[centre, example]
