"""Changing a motion's frame rate."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from motiondb.errors import MotiondbError, require_between
from motiondb.kernels import Floats
from motiondb.motion import faults, signals
from motiondb.motion import rotations as rot
from motiondb.motion.motion import MAX_POSES, Motion, require_motion

FPS_LIMITS = (1, 10_000)  # that may be asked for. A file may have any rate in FPS_RANGE.


def require_room(frames: float, joints: int) -> None:
    if frames * joints > MAX_POSES:
        raise MotiondbError(
            f"the result would have {frames:,.0f} frames, and the limit with {joints} joints is "
            f"{MAX_POSES // joints:,}. Ask for less time or a lower rate."
        )


def resample(motion: Motion, fps: float) -> Motion:
    """The motion at `fps` frames a second, from the same instant. Going down, it is low-passed."""
    require_motion(motion)
    require_between("the frame rate", fps, *FPS_LIMITS, "frames/s")
    if math.isclose(fps, motion.fps, rel_tol=1e-9):
        return motion
    share = fps / motion.fps
    count = math.floor((len(motion) - 1) * share + 0.499) + 1
    require_room(count, len(motion.skeleton))
    frames = np.arange(count) / share

    def at_new_rate(values: Floats) -> Floats:
        moving, slower = signals.varying(values), share if share < 0.99 else None
        if moving.mean() > 0.5:  # then picking them out costs more than filtering the others
            out = signals.interpolate(values, frames, share=slower)
            out[:, ~moving] = values[0, ~moving]
            return out
        out = np.repeat(values[:1], count, axis=0)
        if moving.any():
            out[:, moving] = signals.interpolate(values[:, moving], frames, share=slower)
        return out

    rotations = rot.normalized(at_new_rate(rot.continuous(motion.rotations)))
    resampled = Motion(motion.skeleton, rotations, at_new_rate(motion.translations), fps)
    return resampled.with_labels(motion.labels and motion.labels.at(frames))


def resample_performance(motion: Motion, fps: float) -> Motion:
    """As `resample`, but a calibration pose at either end is not blurred into the motion."""
    performed, frames = faults.performed(motion), len(motion)
    if performed == slice(0, frames):
        return resample(motion, fps)
    own, margins = motion[performed], (performed.start, frames - performed.stop)
    rotations = rot.normalized(signals.extended(rot.continuous(own.rotations), *margins))
    carried_on = replace(
        motion, rotations=rotations, translations=signals.extended(own.translations, *margins)
    )
    resampled = resample(carried_on.with_labels(motion.labels), fps)
    nearest = np.rint(np.arange(len(resampled)) * motion.fps / fps).astype(int).clip(0, frames - 1)
    calibrating = ((nearest < performed.start) | (nearest >= performed.stop))[:, None, None]
    rotations, translations = (
        np.where(calibrating, getattr(motion, name)[nearest], getattr(resampled, name))
        for name in ("rotations", "translations")
    )
    return Motion(motion.skeleton, rotations, translations, fps).with_labels(resampled.labels)
