"""Sampling what is asked for, and weighing it by how near the capture can come."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motiondb.decode.columns import BLOCK_FRAMES, EVERY, Frames, thinned
from motiondb.decode.constraint import Tracked
from motiondb.decode.problem import Lattice, Moment, Tracking
from motiondb.kernels import Floats, dense

# Where even the best frame costs more than this, misses count for less. Otherwise a request that
# the capture lacks is chased with one jump after another.
LENIENCE = 2.0
POLLED_FRAMES = 4000  # among which that best one is looked for
# Where poses cost this much more at a path's pace than at any other, the path comes first.
CLASH_COST, FIRST_FIRMNESS = 6.0, 4.0
SAMPLES = 4  # instants in a step at which tracked values are compared


def tracking_of(
    tracked: Sequence[Tracked],
    lattice: Lattice,
    frames: int,
    fps: float,
    moments: Sequence[Moment] = (),
    first: Sequence[Tracked] = (),
    among: Frames = EVERY,
    size: int | None = None,
) -> Tracking:
    """For a result of `frames` frames. Poses count for less where they cannot go with `first`.

    The lattice is of the frames `among` the database's `size`.
    """
    segment = int(lattice.advances[lattice.usual])
    steps, samples = -(-frames // segment), min(SAMPLES, segment)
    shares = (np.arange(samples) + 0.5) / samples - 0.5 / segment
    times = (np.arange(steps)[:, None] + shares) * segment / fps
    tracked = sorted(tracked, key=lambda one: one.is_rate)
    count = len(lattice.limits)
    values, wanted, weights = sampled(tracked, times, among, count)
    # It is of the whole database, so that narrowing does not change what a sequence costs.
    polled = thinned(size or count, POLLED_FRAMES)
    polled_count = len(range(size or count)[polled])

    def least_misses(part: Sequence[Tracked]) -> Floats:
        return _least_misses(*sampled(part, times, polled, polled_count))

    if first and any(poses := [one.is_pose and not one.is_rate for one in tracked]):
        own = [one for one, is_pose in zip(tracked, poses, strict=True) if is_pose]
        firm = [replace(one, scale=one.scale / FIRST_FIRMNESS) for one in first]
        both, *each = map(least_misses, ([*own, *firm], own, firm))
        weights[..., poses] /= (
            1 + np.maximum(both - sum(each) - CLASH_COST, 0)[..., None] / CLASH_COST
        )
    least = least_misses(tracked)[..., None]
    weights /= samples * np.sqrt(1 + least / LENIENCE)
    # A moment is a column that counts at one sample, shifted by how far off that sample is.
    columns = np.empty((count, len(moments)), np.float32)
    counts = np.zeros((steps, samples, len(moments)), np.float32)
    for column, (frame, costs) in enumerate(moments):
        step = min(frame // segment, steps - 1)
        offsets = frame - step * segment - np.rint(shares * segment).astype(int)
        sample = int(np.abs(offsets).argmin())
        rows = np.clip(np.arange(count) + offsets[sample], 0, lattice.limits)
        columns[:, column] = np.sqrt(costs[among][rows])
        counts[step, sample, column] = 1
    values = np.hstack([columns, values]) if moments else values
    wanted, weights = np.dstack([0 * counts, wanted]), np.dstack([counts, weights])
    return Tracking(
        dense(values, np.float32),
        dense(wanted, np.float32),
        dense(weights, np.float32),
        dense(np.rint(np.outer(lattice.advances, shares)), np.int64),
        sum(one.is_rate for one in tracked),
    )


def sampled(
    tracked: Sequence[Tracked], times: Floats, among: Frames, count: int
) -> tuple[Floats, Floats, Floats]:
    """The values at `count` frames, what is wanted at `times`, and how much that counts."""
    values = np.empty((count, len(tracked)), np.float32)
    wanted = np.empty((*times.shape, len(tracked)), np.float32)
    columns = [one.values[among] for one in tracked]
    for first in range(0, count, BLOCK_FRAMES):  # the rows are filled while they are in the cache
        block = slice(first, first + BLOCK_FRAMES)
        for column, one in enumerate(tracked):
            values[block, column] = columns[column][block] / one.scale
    for column, one in enumerate(tracked):
        wanted[..., column] = one.wanted(times.ravel()).reshape(times.shape) / one.scale
    weights = np.isfinite(wanted).astype(np.float32)
    for column, one in enumerate(tracked):
        if one.weight is not None:
            weights[..., column] *= one.weight(times.ravel()).reshape(times.shape)
    return values, np.nan_to_num(wanted), weights


def _least_misses(values: Floats, wanted: Floats, weights: Floats) -> Floats:
    """(steps, samples): about the cost that even the best frame would have."""
    some = values.astype(float)
    terms = np.hstack([some**2, -2 * some]).T
    middle = wanted.shape[1] // 2
    aims, counts = wanted[:, middle].astype(float), weights[:, middle]
    factors = np.hstack([counts, counts * aims])
    least = [(block @ terms).min(axis=1) for block in np.array_split(factors, len(aims) // 500 + 1)]
    return np.maximum(np.concatenate(least) + (counts * aims**2).sum(axis=1), 0)[:, None]
