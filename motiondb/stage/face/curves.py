"""The smooth functions that the head is modelled and painted with."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from motiondb.kernels import Floats
from motiondb.motion.signals import ease

MIRROR = np.array([-1.0, 1.0, 1.0])


def by_build(build: float, slight: float, broad: float) -> float:
    return slight + build * (broad - slight)


def ramp(values: ArrayLike, start: ArrayLike, stop: ArrayLike) -> Floats:
    """From 0 at `start` to 1 at `stop`, which may be the lower, with level ends."""
    return ease(np.subtract(values, start) / np.subtract(stop, start))


def bell(places: Floats, centre: tuple[float, ...], radii: tuple[float, ...]) -> Floats:
    """1 at the centre and 1/e at the radii, over as many axes as are given."""
    square = sum(((places[..., axis] - at) / radii[axis]) ** 2 for axis, at in enumerate(centre))
    return np.asarray(np.exp(-np.minimum(square, 40)))


def vectors(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Floats:
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1).astype(float)


def folded(places: Floats) -> Floats:
    """Those on the right, mirrored to the left."""
    return vectors(np.abs(places[..., 0]), places[..., 1], places[..., 2])
