"""Finding the stretch of a clip that makes the best lap of a loop.

A lap is good if it comes back near to where it began, having been far from there. Half a stride
and a few frames do not come back, and standing still does not go away.
"""

from __future__ import annotations

import numpy as np

from motiondb.database import features
from motiondb.joins.foot_phase import foot_phases, phase_gaps
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.pose_features import pose_features
from motiondb.motion.rig import body_size
from motiondb.motion.take import Take

# Distances are between states, in metres, for an adult.
SEARCH_FPS = 30  # the ends are found to a fraction of a frame afterwards
SHORTEST_SECONDS = 0.45  # less than a sprinter's stride, and more than a runner's step
LONGEST_SECONDS = 12.0  # the search takes time in proportion
RETURN_SHARE = 0.6  # of how far a lap went: ends that are further apart have not come back
CLOSE_METRES = 0.02  # ends this near have come back in any case
FULL_METRES = 0.2  # a lap that goes this far is a whole movement, and further is no better
IDLE_METRES, IDLE_SECONDS = 0.1, 2.5  # so small a movement, repeated sooner, looks like a twitch
GLITCH_SECONDS = 0.1  # a join would pick up a glitch this near to an end

# What is worth a metre between the ends. Each trades a close wrap for a more typical lap.
ANY_LAP_COST = 0.02  # keeps a perfect wrap of next to no movement from winning
REPEAT_COST = 0.5  # for each metre between what surrounds the two ends: a true period has none
UNSEEN_METRES = 0.08  # stands in for that beyond the clip, or all of a clip would seem a period
PHASE_COST = 0.2  # for each cycle between the feet's phases
TURN_COST = 0.1  # for each radian
UNSTEADY_COST = 0.05  # for each m/s or rad/s by which the travel varies
LENGTH_COST = 0.006  # for each second: one repetition sooner than several exercises
JOLT_COST = 0.001  # for each m/s² at the ends: a join hides worst in an impact
RETIMING_COST = 0.001  # between frames, detail is a little duller
GLITCH_FACTOR = 10.0  # a lap with a glitch is only for a clip that has no other
_FRACTIONS = 8  # of a frame


def best_lap(
    take: Take, sound: Bools, *, open_start: bool, open_stop: bool
) -> tuple[float, float] | None:
    """The frame where the lap starts, and the one that is like it again. None if there is no lap.

    An end that is not open is the take's first or last frame. One open end may be fractional.
    """
    fps, size = take.poses.fps, body_size(take.poses.skeleton, take.poses)
    states = features.states(take.poses.skeleton, *pose_features(take)) / size
    step = max(1, round(fps / SEARCH_FPS))
    frames = np.arange(0 if open_stop else (len(take) - 1) % step, len(take), step)
    costs = _LapCosts(take, states, sound, frames, step)
    best = np.inf, 0, 0
    for lag in range(1, min(len(frames), round(LONGEST_SECONDS * fps / step) + 1)):
        own = costs.of(lag)
        start = 0 if not open_start else int(own.argmin()) if open_stop else len(own) - 1
        best = min(best, (float(own[start]), start, start + lag))
    if best[0] == np.inf:
        return None
    start, stop = int(frames[best[1]]), int(frames[best[2]])
    if open_stop:
        return start, _likest(states, start, stop, step)
    return _likest(states, stop, start, step), stop


class _LapCosts:
    """The cost of a lap from each frame. Ask for each length in turn, from 1."""

    def __init__(self, take: Take, states: Floats, sound: Bools, frames: Ints, step: int) -> None:
        fps, size = take.poses.fps, body_size(take.poses.skeleton, take.poses)
        self.fps, self.shortest = fps / step, SHORTEST_SECONDS * np.sqrt(size)
        self.states, self.headings = states[frames], take.track[frames, 2]
        self.phases = foot_phases(take)[frames]
        glitches = signals.widened(~sound, round(GLITCH_SECONDS * fps))
        self.faults = np.cumsum(glitches, dtype=int)[frames]
        travel = ground.velocities(take.track, fps)[frames] / np.array([size, size, 1.0])
        self.travel = _sums(travel), _sums(travel**2)
        self.changes = signals.rate(self.states, 1)
        self.jolts = rot.length(self.changes) * self.fps / features.VELOCITY_SECONDS
        self.farthest = np.zeros(len(frames))

    def of(self, lag: int) -> Floats:
        # The stop may yet move by half a frame. Without that, two strides often beat one.
        gaps, changes = self.states[lag:] - self.states[:-lag], self.changes[lag:]
        shift = np.clip(rot.dot(gaps, changes) / (rot.dot(changes, changes) + 1e-12), -0.5, 0.5)
        apart, seconds = rot.length(gaps - shift[:, None] * changes), lag / self.fps
        self.farthest = went = np.maximum(self.farthest[: len(apart)], apart)
        if seconds < self.shortest:
            return np.full(len(apart), np.inf)
        mean, square = ((sums[lag:-1] - sums[: -lag - 1]) / lag for sums in self.travel)
        costs = (
            ANY_LAP_COST
            + apart
            + REPEAT_COST * _nearby_mean(apart, lag // 2)
            + PHASE_COST * phase_gaps(self.phases[lag:], self.phases[:-lag])
            + TURN_COST * np.abs(self.headings[lag:] - self.headings[:-lag])
            + UNSTEADY_COST * np.sqrt(np.maximum(square - mean**2, 0).sum(axis=1))
            + LENGTH_COST * seconds
            + JOLT_COST * np.maximum(self.jolts[lag:], self.jolts[:-lag])
        ) / np.clip(went, 1e-4, FULL_METRES)
        costs *= 1 + GLITCH_FACTOR * (self.faults[lag:] > self.faults[:-lag])
        least = min(IDLE_SECONDS, 2 / 3 * len(self.states) / self.fps)
        whole = apart < np.maximum(RETURN_SHARE * went, CLOSE_METRES)
        return np.where(whole & ((went > IDLE_METRES) | (seconds >= least)), costs, np.inf)


def _likest(states: Floats, other: int, near: int, reach: int) -> float:
    """The frame within `reach` of `near` that is most like the frame `other`."""
    frames = near + np.arange(-reach * _FRACTIONS, reach * _FRACTIONS + 1) / _FRACTIONS
    frames = frames[(frames >= 0) & (frames <= len(states) - 1)]
    apart = rot.length(signals.interpolate(states, frames) - states[other])
    return float(frames[np.argmin(apart + RETIMING_COST * (frames % 1 > 0))])


def _sums(values: Floats) -> Floats:
    return np.insert(np.cumsum(values, axis=0), 0, 0, axis=0)


def _nearby_mean(values: Floats, reach: int) -> Floats:
    sums, index = _sums(values), np.arange(len(values))
    low, high = np.maximum(index - reach, 0), np.minimum(index + reach + 1, len(values))
    return UNSEEN_METRES + (sums[high] - sums[low] - UNSEEN_METRES * (high - low)) / (2 * reach + 1)
