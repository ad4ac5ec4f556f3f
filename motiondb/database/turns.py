"""Joint rotations in 64 bits each, of which a mirror image keeps almost none of its own.

A packed rotation leaves out its largest part. Bits 0 to 59 are the three parts after that one, as
signed numbers of 20 bits. Bits 60 and 61 tell which it is, and bit 62 that it is negative.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from motiondb.database.lazy import MISFIT, Unpacking, require
from motiondb.errors import MotiondbError
from motiondb.kernels import Floats, Ints, dense, inline, kernel

BITS = 20
SCALE = (2 ** (BITS - 1) - 1) * math.sqrt(2)  # no part but the largest is over 1 / √2


class Layout(NamedTuple):
    """Where each joint's rotation is kept."""

    own: Ints  # the joints that place the body, which every frame keeps
    shared: Ints  # those that a frame and its mirror image keep once
    still: Ints  # (joints,) the packed rotation of any other
    partners: Ints  # (joints,) whose rotation a joint has in a mirror image,
    reflections: Floats  # (joints, 4, 4) after this matrix


class Turns(Unpacking):
    """(frames, joints, 4). `rows` is each frame's row of `shared`, or ~row in a mirror image."""

    def __init__(self, layout: Layout, own: Any, shared: Any, rows: Any) -> None:
        self.layout = Layout._make(map(dense, layout, (*[np.int64] * 4, np.float64)))
        self.own, self.shared, self.rows = own, shared, rows
        layout, joints = self.layout, len(layout.still)
        named = np.concatenate([layout.own, layout.shared, layout.partners])
        if not (
            (own.shape, shared.shape[1:]) == ((*rows.shape, len(layout.own)), layout.shared.shape)
            and (layout.still.shape, layout.partners.shape) == ((joints,), (joints,))
            and layout.reflections.shape == (joints, 4, 4)
            and np.isfinite(layout.reflections).all()
            and ((named >= 0) & (named < joints)).all()
        ):
            raise MotiondbError(MISFIT)
        fault = "a frame has no rotations."
        require(rows, lambda rows: -len(shared) <= rows.min() and rows.max() < len(shared), fault)
        self.shape = len(rows), joints, 4

    def __getitem__(self, frames: Any) -> Floats:
        rows = np.asarray(self.rows[frames])
        flat, own = rows.ravel(), self.own[frames].reshape(rows.size, len(self.layout.own))
        shared = self.shared[np.maximum(flat, ~flat)]
        out = np.empty((rows.size, *self.shape[1:]), np.float32)
        _unpack(*self.layout, dense(own, np.int64), dense(shared, np.int64), flat < 0, out)
        return out.reshape(*rows.shape, *self.shape[1:])

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__init__(*(state[name] for name in ("layout", "own", "shared", "rows")))  # type: ignore[misc]


def pack_turns(rotations: Floats) -> Ints:
    """Unit quaternions (..., 4) as (...)."""
    out = np.empty(rotations.shape[:-1], np.int64)
    _pack(dense(rotations, np.float32).reshape(out.size, 4), out.reshape(-1))
    return out


@kernel
def _pack(rotations: Floats, out: Ints) -> None:
    for row in range(len(out)):
        largest = 0
        for part in range(1, 4):
            if abs(rotations[row, part]) > abs(rotations[row, largest]):
                largest = part
        bits = (largest | (rotations[row, largest] < 0) << 2) << 3 * BITS
        for place in range(3):
            value = int(np.rint(rotations[row, (largest + 1 + place) & 3] * SCALE))
            bits |= (value & (2**BITS - 1)) << place * BITS
        out[row] = bits


@inline
def _unpacked(bits: int, out: Floats, joint: int) -> None:
    largest, rest = bits >> 3 * BITS & 3, 1.0
    for place in range(3):
        value = (bits << 64 - (place + 1) * BITS >> 64 - BITS) * (1 / SCALE)
        out[joint, (largest + 1 + place) & 3] = value
        rest -= value * value
    out[joint, largest] = math.sqrt(max(rest, 0.0)) * (1 - 2 * (bits >> 3 * BITS + 2 & 1))


@kernel
def _unpack(
    own_joints: Ints,
    shared_joints: Ints,
    still: Ints,
    partners: Ints,
    reflections: Floats,
    own: Ints,
    shared: Ints,
    mirrored: Any,
    out: Floats,
) -> None:
    pose = np.empty((len(still), 4), np.float32)
    for joint in range(len(still)):
        _unpacked(still[joint], pose, joint)
    for frame in range(len(out)):
        result = out[frame]
        for column in range(len(shared_joints)):
            _unpacked(shared[frame, column], pose, shared_joints[column])
        for joint in range(len(still)):
            for part in range(4):
                value = float(pose[joint, part])
                if mirrored[frame]:
                    value = 0.0
                    for other in range(4):
                        value += reflections[joint, part, other] * pose[partners[joint], other]
                result[joint, part] = value
        for column in range(len(own_joints)):
            _unpacked(own[frame, column], result, own_joints[column])
