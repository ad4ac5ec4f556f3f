"""From one source file to the clips that a database keeps of it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from motiondb.database import features
from motiondb.errors import MotiondbError
from motiondb.kernels import Bools, Floats
from motiondb.motion import faults, signals
from motiondb.motion.mirror import Symmetry
from motiondb.motion.motion import Motion
from motiondb.motion.resample import resample
from motiondb.motion.retarget import retarget
from motiondb.motion.take import Take
from motiondb_preprocessing.sources import Source

GLITCH_MARGIN_SECONDS = 0.03  # resampling spreads a glitch about this far


@dataclass(frozen=True)
class Prepared:
    source: Source
    mirrored: bool
    first_frame: int  # in the source
    take: Take
    sound: Bools
    positions: Floats
    velocities: Floats
    matching: Floats


def prepare(
    source: Source, body: Motion, fps: float, symmetry: Symmetry | None, least_frames: int
) -> list[Prepared]:
    """The source cleaned, at `fps`, on the skeleton of `body`; and its mirror image if asked."""
    motion = faults.mended(source.motion)
    sound = faults.sound_frames(motion)
    stretches = signals.runs(sound)
    first, stop = (stretches[0][0], stretches[-1][1]) if stretches else (0, 1)
    motion = resample(motion[first:stop], fps)
    margin = round(max(GLITCH_MARGIN_SECONDS, 1 / fps) * source.motion.fps)
    nearest = np.rint(np.arange(len(motion)) * source.motion.fps / fps).astype(int)
    sound = ~signals.widened(~sound[first:stop], margin).take(nearest, mode="clip")
    if not any(end - start >= least_frames for start, end in signals.runs(sound)):
        cause = f"it has less than {least_frames / fps:.2f} s of sound motion in one stretch."
        raise MotiondbError(f"{cause} Give a longer clip.", source.path)
    try:
        motion = retarget(motion, body)
    except MotiondbError as error:
        raise MotiondbError(str(error), source.path) from None

    def prepared(motion: Motion, mirrored: bool) -> Prepared:
        take = Take.of(motion)
        poses = features.pose_features(take)
        matching = features.matching_features(take, *poses)
        lean = replace(take, poses=take.poses[:])  # lets the cached world transforms go
        return Prepared(source, mirrored, first, lean, sound, *poses, matching)

    images = [prepared(symmetry.apply(motion), True)] if symmetry else []
    return [prepared(motion, False), *images]
