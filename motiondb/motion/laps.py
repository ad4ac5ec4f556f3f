"""A finished loop, played several times, at another rate or on another body.

A loop's last frame repeats its first, and its labels' trajectory holds one lap's travel.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from motiondb.errors import MotiondbError, require_between
from motiondb.motion import cycles, ground, signals
from motiondb.motion.labelling import labelled
from motiondb.motion.lap_travel import even_trajectory, repeated_track
from motiondb.motion.motion import Motion
from motiondb.motion.resample import FPS_LIMITS, require_room, resample
from motiondb.motion.rig import body_size

SETTLING_SECONDS = 2.0  # played on each side of a lap, for the feet to forget where they began
_FILTER_FRAMES = 12  # at the lower of two rates: further than resampling looks
_STRAIGHT_RADIANS = 1e-4  # less turn in a lap is the rounding of a file's numbers
LEAST_FRAMES = 3  # in a lap


def repeated(loop: Motion, before: int, after: int) -> Motion:
    """With more laps before and after it. The result is a loop again."""
    if loop.labels is None or (lap := loop.labels.trajectory) is None:
        raise MotiondbError("the motion has no trajectory, so it is no loop. Stitch it as one.")
    period, carried = len(loop) - 1, ground.carried_joints(loop)
    track = repeated_track(lap, before, after)
    require_room(len(track), len(loop.skeleton))
    frames = np.arange(len(track)) % period
    motion = ground.placed(ground.in_place(loop, lap, 0, carried).at(frames), track, 0, carried)
    return motion.with_labels(replace(loop.labels[frames], trajectory=track))


def as_loop(motion: Motion) -> Motion:
    """Labelled as a loop if it ends on its first pose, which a file does not say. Else as it is."""
    period, own = len(motion) - 1, motion.labels
    if (own and (own.loop or own.in_place)) or cycles.cycle_frames(motion) != period:
        return motion
    places, headings = ground.stance(motion)
    track = ground.track_of(places, signals.unwrapped(headings))
    if abs(track[-1, 2] - track[0, 2]) < _STRAIGHT_RADIANS:
        track[-1, 2] = track[0, 2]
    loop = motion.with_labels(replace(labelled(motion), trajectory=track))
    gap = np.abs(repeated(loop, 0, 0).world_positions[-1] - motion.world_positions[-1]).max()
    if gap > cycles.CLOSED_METRES * body_size(motion.skeleton, motion):  # as if it has toppled
        return motion
    loop = retarget_loop(loop, lambda laps: laps)  # gives it an even root
    return loop.with_labels(loop.labels and replace(loop.labels, loop=True))


def resample_loop(loop: Motion, fps: float) -> Motion:
    """At another rate, and still closed. The lap is retimed by up to half a frame to fit."""
    require_between("the frame rate", fps, *FPS_LIMITS, "frames/s")
    period = len(loop) - 1
    frames = round(period * fps / loop.fps)
    if frames < LEAST_FRAMES:
        cause = f"a lap of {period / loop.fps:.2f} s has too few frames at {fps:g} frames/s."
        raise MotiondbError(f"{cause} Ask for a higher rate.")
    more = -(-_FILTER_FRAMES // min(period, frames))
    laps = repeated(loop, more, more)
    retimed = replace(laps, fps=fps * period / frames).with_labels(laps.labels)
    return resample(retimed, fps)[more * frames : (more + 1) * frames + 1]


def retarget_loop(loop: Motion, performing: Callable[[Motion], Motion]) -> Motion:
    """On the body that `performing` puts a motion on, and still closed."""
    period = len(loop) - 1
    more = int(SETTLING_SECONDS * loop.fps) // period + 1
    laps, middle = performing(repeated(loop, more, more)), slice(more * period, -more * period)
    lap, track = laps[middle], ground.find_track(laps)[middle]
    assert lap.labels is not None
    trajectory = even_trajectory(track, lap.fps, body_size(lap.skeleton, lap))
    return repeated(lap.with_labels(replace(lap.labels, trajectory=trajectory)), 0, 0)
