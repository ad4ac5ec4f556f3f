"""Dropouts: numbers that a file gives as NaN."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from motiondb.errors import MotiondbError, first_few, warn
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import signals
from motiondb.motion.rotations import IDENTITY, slerp
from motiondb.motion.skeleton import Skeleton, lineage

LISTED_GAPS = 8  # keeps the warning to a line


def fill_gaps(rotations: Floats, positions: Floats, slots: Ints, skeleton: Skeleton) -> Bools:
    """Interpolate over each NaN in place, and tell which joints had one, (frames, joints).

    `slots` gives 3 * joint + axis for each column of `positions`. What is never there is at rest.
    """
    lost = np.isnan(rotations[..., 3])
    tracks = [(rotations[:, j], lost[:, j].copy(), j, IDENTITY) for j in range(len(skeleton))]
    for values, slot in zip(positions.T, slots.tolist(), strict=True):
        tracks.append((values, np.isnan(values), slot // 3, skeleton.offsets.flat[slot]))
    for values, gaps, joint, rest in tracks:
        lost[:, joint] |= gaps
        if gaps.all():
            values[:] = rest
        elif gaps.any():
            _interpolate(values, np.flatnonzero(gaps), np.flatnonzero(~gaps))
    return lost


def report_gaps(
    lost: Bools, skeleton: Skeleton, path: Path, line: int
) -> tuple[tuple[int, int], ...]:
    """Warn of all gaps, and give the frames where the body itself, not just a finger, is lost."""
    ends = [*skeleton.roles.values(), *skeleton.feet] or range(len(skeleton))
    body = sorted({joint for end in ends for joint in lineage(skeleton.parents, end)})
    for joint in (joint for joint in body if lost[:, joint].all()):
        cause = f"the motion of {skeleton.names[joint][:40]!r} is missing in every row."
        remedy = "Give it numbers in one row at least, or export the file without that joint."
        raise MotiondbError(f"{cause} {remedy}", path, line)
    if ranges := signals.runs(lost.sum(axis=1) > 0):
        texts = [f"{a}-{b - 1}" if b > a + 1 else f"{a}" for a, b in ranges]
        where = f"frames {first_few(texts, LISTED_GAPS)} (counted from 0)"
        warn(f"numbers are missing in {where}, and are filled in from the frames around.", path)
    return tuple(signals.runs(lost[:, body].sum(axis=1) > 0))


def _interpolate(values: Floats, lost: Ints, good: Ints) -> None:
    """Fill the `lost` frames of numbers or quaternions at an even pace, and hold the ends."""
    if values.ndim == 1:
        values[lost] = np.interp(lost, good, values[good])
        return
    share, before = np.modf(np.interp(lost, good, np.arange(len(good))))
    a, b = (values[good.take(before.astype(int) + step, mode="clip")] for step in (0, 1))
    values[lost] = slerp(a, b, share)
