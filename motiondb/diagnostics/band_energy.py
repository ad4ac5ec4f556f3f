"""How much of the joints' movement lies in each of the stitcher's wavelet bands."""

from __future__ import annotations

import numpy as np

from motiondb.diagnostics.measures import SEAM_SECONDS, body_places
from motiondb.joins import bands
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion.motion import Motion

MOST_SEAMS = 60  # an even sample of this many gives the mean, and each costs a transform
_CONTEXT_SECONDS = 1.0  # longer than the coarsest band's wavelet


def band_levels(poses: Motion) -> Floats:
    """(bands,): the RMS joint speed in m/s in each band, the base first."""
    return np.sqrt(_energy(_velocities(poses), poses.fps).mean(axis=1))


def seam_band_levels(result: Stitched) -> tuple[Floats, Floats, Floats]:
    """`band_levels` near the seams, as the ground root sees them: sources, plain cut, result.

    The sources are the same frames as the cut, with each piece analysed on its own.
    """
    spliced, fps = result.spliced, result.motion.fps
    captured = (body_places(spliced.following) - body_places(spliced.cut)) * fps
    poses = ground.in_place(result.motion, result.track, result.floor, result.carried)
    cut, joined = (_energy(_velocities(motion), fps) for motion in (spliced.cut, poses))
    at_seam = np.isin(np.arange(len(poses)), result.seams[:: len(result.seams) // MOST_SEAMS + 1])
    near = signals.widened(at_seam, max(1, round(SEAM_SECONDS * fps)))
    pieces = zip(np.split(captured, result.seams), np.split(near, result.seams), strict=True)
    sources = np.hstack([_energy(piece, fps)[:, own] for piece, own in pieces if own.any()])
    plain, after = (np.sqrt(each[:, near].mean(axis=1)) for each in (cut, joined))
    return np.sqrt(sources.mean(axis=1)), plain, after


def _velocities(poses: Motion) -> Floats:
    return np.diff(signals.extended(body_places(poses), 0, 1), axis=0) * poses.fps


def _energy(velocities: Floats, fps: float) -> Floats:
    """(bands, frames), in (m/s)²."""
    # Mirrored ends keep each band's energy, where point reflection would pinch it to nothing.
    reach = max(1, round(_CONTEXT_SECONDS * fps))
    padded = np.pad(velocities, [(reach, reach), (0, 0), (0, 0)], "symmetric")
    return (bands.split(padded, fps)[:, reach:-reach] ** 2).sum(axis=-1).mean(axis=-1)
