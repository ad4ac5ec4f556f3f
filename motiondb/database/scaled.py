"""Rows of numbers in 16 bits each."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from motiondb.database.lazy import MISFIT, Unpacking
from motiondb.errors import MotiondbError
from motiondb.kernels import Floats, Ints

MOST = 2**15 - 1
EXPONENTS = (-40, 40)  # far beyond any body, and well within float32


class Scaled(Unpacking):
    """A row of `packed` is whole numbers, and last the power of two that they are multiplied by.

    So a number is within 1 / 32,767 of its row's largest, however far a clip strays.
    """

    def __init__(self, packed: Any, row_shape: tuple[int, ...]) -> None:
        if packed.shape[1:] != (math.prod(row_shape) + 1,):
            raise MotiondbError(MISFIT)
        self.packed, self.shape = packed, (len(packed), *row_shape)

    def __getitem__(self, rows: Any) -> Floats:
        values = self.columns(rows, slice(0, -1))
        return values.reshape(*values.shape[:-1], *self.shape[1:])

    def columns(self, rows: Any, columns: slice) -> Floats:
        """Of the flattened rows."""
        packed = self.packed[rows]
        return packed[..., columns] * np.ldexp(np.float32(1), packed[..., -1:].clip(*EXPONENTS))


def pack_scaled(values: Floats) -> Ints:
    rows = values.reshape(len(values), -1)
    exponents = np.frexp(np.abs(rows).max(axis=1, keepdims=True) / MOST)[1].clip(*EXPONENTS)
    packed = np.empty((len(rows), rows.shape[1] + 1), np.int16)
    packed[:, -1:] = exponents
    packed[:, :-1] = np.rint(rows * np.ldexp(np.float32(1), -exponents)).clip(-MOST, MOST)
    return packed
