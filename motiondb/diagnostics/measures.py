"""Physical measures of motion and of its seams."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.contacts import foot_joints
from motiondb.motion.motion import Motion
from motiondb.motion.pose_features import feature_joints
from motiondb.motion.rig import body_size

SPAN_SECONDS = 1 / 30  # differences are taken over this long, so that frame rates compare
SEAM_SECONDS = 0.3  # to each side of a seam

# For an adult. Looser limits take in more of each landing and push-off, which are not slides.
TOUCHING_METRES = 0.025
TOUCHING_RISE = 0.25  # m/s
LOW_METRES = 0.08
_NEARBY_SECONDS = 0.6  # to each side: longer than any flight


@dataclass(frozen=True)
class SeamQuality:
    """The motion within SEAM_SECONDS of the seam before `frame`.

    The peaks are of `acceleration`, in m/s², in the result and in the plain cut. They leave out
    frames that are nearer to another seam. `slide_cm` includes the capture's own slide.
    `distance_cm` is how unlike the two pieces are.
    """

    frame: int
    seconds: float
    peak_acceleration: float
    cut_peak_acceleration: float
    slide_cm: float
    distance_cm: float


def foot_slide(motion: Motion) -> Floats:
    """(frames,): the resting foot's speed over the floor in m/s, and 0 in flight or with no feet.

    Resting is judged by height alone, as a test of speed would excuse the worst slides.
    """
    feet = foot_joints(motion.skeleton)
    if not feet:
        return np.zeros(len(motion))
    size, places = body_size(motion.skeleton, motion), motion.places_of(feet)
    velocities = _velocities(places, motion.fps)
    heights = places[..., 1] / size
    # Rigs differ in how high an ankle and a toe stand, and captured floors tilt.
    lowest = heights.reshape(len(motion), -1, 2).min(axis=1)
    heights = heights - np.tile(np.percentile(lowest, 10, axis=0), len(feet) // 2)
    heights -= _local_floor(heights.min(axis=1), motion.fps)[:, None]
    touching = (heights < TOUCHING_METRES) & (np.abs(velocities[..., 1]) < TOUCHING_RISE * size)
    # The stillest low joint bears the weight: the others roll over it or swing past.
    speeds = np.where(heights < LOW_METRES, rot.length(velocities[..., ::2]), np.inf)
    # A speed that is taken partly in the air belongs to the landing or the push-off.
    flying = signals.widened(~touching.any(axis=1), (_lag(motion.fps) + 1) // 2)
    return np.where(flying, 0.0, speeds.min(axis=1))


def joint_speed(motion: Motion) -> Floats:
    """(frames,): the speed in the world in m/s, as an RMS over the body's joints."""
    return _rms(_velocities(body_places(motion), motion.fps))


def acceleration(motion: Motion) -> Floats:
    """(frames,): the acceleration in the world in m/s², as an RMS over the body's joints."""
    return _acceleration(body_places(motion), motion.fps)


def _acceleration(places: Floats, fps: float) -> Floats:
    lag = min(_lag(fps), (len(places) - 1) // 2)
    if not lag:
        return np.zeros(len(places))
    bends = -2 * places[lag:-lag]
    bends += places[2 * lag :]
    bends += places[: -2 * lag]
    return np.pad(_rms(bends) * (fps / lag) ** 2, lag, "edge")


def seam_quality(result: Stitched, *, slide: Floats | None = None) -> list[SeamQuality]:
    """How each seam came out, in order of time. `slide` is its `foot_slide`, if that is known."""
    if not result.seams:
        return []
    motion, seams = result.motion, result.seams
    joined, slide = acceleration(motion), foot_slide(motion) if slide is None else slide
    cut = _acceleration(result.cut_places(feature_joints(motion.skeleton)), motion.fps)
    reach = max(1, round(SEAM_SECONDS * motion.fps))
    borders = [0, *((a + b) // 2 for a, b in pairwise(seams)), len(motion)]
    qualities = []
    for seam, apart, low, high in zip(
        seams, result.seam_distances, borders, borders[1:], strict=False
    ):
        start, stop = max(seam - reach, 0), seam + reach
        own = slice(max(start, low), max(min(stop, high), seam + 1))
        peaks = float(joined[own].max()), float(cut[own].max())
        slid = 100 * float(slide[start:stop].sum()) / motion.fps
        qualities.append(
            SeamQuality(
                int(seam), float(seam / motion.fps), *peaks, float(slid), 100 * float(apart)
            )
        )
    return qualities


def body_places(motion: Motion) -> Floats:
    """(frames, joints, 3), of the main joints only, so that fingers do not outvote the legs."""
    return motion.places_of(feature_joints(motion.skeleton))


def _local_floor(lowest: Floats, fps: float) -> Floats:
    """A low percentile of the nearby heights, as one glitch would drag down their minimum."""
    lag = _lag(fps)
    samples = lowest[::lag]
    reach = min(round(_NEARBY_SECONDS * fps / lag), (len(samples) - 1) // 2)
    windows = np.lib.stride_tricks.sliding_window_view(samples, 2 * reach + 1)
    floor = np.pad(np.sort(windows, axis=1)[:, reach // 3], reach, "edge")
    return np.repeat(floor, lag)[: len(lowest)]


def _lag(fps: float) -> int:
    return max(1, round(SPAN_SECONDS * fps))


def _velocities(places: Floats, fps: float) -> Floats:
    lag = min(_lag(fps), len(places) - 1)
    if not lag:
        return np.zeros(places.shape)
    moves = (places[lag:] - places[:-lag]) * (fps / lag)
    return np.pad(moves, [(lag - lag // 2, lag // 2), (0, 0), (0, 0)], "edge")


def _rms(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("fjk,fjk->f", vectors, vectors) / vectors.shape[1])
