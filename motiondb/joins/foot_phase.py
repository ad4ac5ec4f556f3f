"""Foot phase: how far each foot is through its stance or its swing.

A phase is in cycles: 0 at landing, 0.5 at lift-off. Stance and swing each take half, however long
they last, so that a walk compares with a run and one performer with another.
"""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Bools, Floats
from motiondb.motion import signals
from motiondb.motion.contacts import feet
from motiondb.motion.labelling import FLICKER_SECONDS
from motiondb.motion.take import Take

# A foot that is further than this from landing and from lifting is standing, which counts as
# mid-stance. Shorter flattens the phase of a slow walk, and longer gives a phase to standing.
STEP_SECONDS = 0.8


def foot_phases(take: Take) -> Floats:
    """(frames, feet), from 0 to 1."""
    fps, count = take.poses.fps, len(feet(take.poses.skeleton))
    weights = take.contacts[:, : 2 * count].reshape(len(take), count, 2).max(axis=2)
    least = FLICKER_SECONDS * fps
    resting = [steady(own > 0.5, least, least) for own in weights.T]
    phases = np.zeros(weights.shape)
    for begins, flags in ((0.0, resting), (0.5, [~own for own in resting])):
        runs = [(foot, *run) for foot, own in enumerate(flags) for run in signals.runs(own)]
        whole = [stop - start for _, start, stop in runs if start and stop < len(take)]
        usual = float(np.median(whole)) if whole else 0.0
        for foot, start, stop in runs:
            shares = _shares(start, stop, len(take), usual, STEP_SECONDS * fps)
            phases[start:stop, foot] = begins + shares / 2
    return phases


def phases_at(take: Take, frames: Floats) -> Floats:
    """At the nearest whole frames."""
    return foot_phases(take).take(np.rint(frames).astype(int), axis=0, mode="clip")


def phase_gaps(first: Floats, second: Floats) -> Floats:
    """Between phases (..., feet): the mean over the feet, from 0 to 0.5 for the other foot."""
    gaps = np.abs((first - second + 0.5) % 1 - 0.5)
    return gaps.sum(axis=-1) / max(gaps.shape[-1], 1)


def steady(resting: Bools, shortest_swing: float, shortest_stance: float) -> Bools:
    """Without those of fewer frames. A stretch at either end may go on beyond it, so it stays."""
    resting = resting.copy()
    for state, least in ((False, shortest_swing), (True, shortest_stance)):
        for start, stop in signals.runs(resting == state):
            if start and stop < len(resting) and stop - start < least:
                resting[start:stop] = not state
    return resting


def _shares(start: int, stop: int, frames: int, usual: float, longest: float) -> Floats:
    """How far each frame is through a stance or swing. One that is cut off lasts as `usual`."""
    since = np.arange(stop - start) + 0.5
    unseen = longest if stop - start > longest else max(usual - (stop - start), 0)
    before = np.minimum(since + unseen * (start == 0), longest)
    after = np.minimum(since[::-1] + unseen * (stop == frames), longest)
    return before / (before + after)
