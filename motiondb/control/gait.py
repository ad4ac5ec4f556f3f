"""Gait cycles and their phase, from a biped's foot contacts.

The phase is 0 when the right foot lands and a half when the left one does.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import signals
from motiondb.motion.labelling import FLICKER_SECONDS

START, LEFT_DOWN, STOP, LEFT_UP, RIGHT_UP = range(5)  # the columns of `cycles`
SHORTEST_SWING_SECONDS = 0.15  # a shorter lift is the roll from heel to toe
STEP_SECONDS = (0.15, 1.3)  # from one foot's landing to the other's


def cycles(contacts: Floats, fps: float) -> Floats:
    """(cycles, 5): the fractional frames of the events between two landings of the right foot.

    `contacts` has the left heel and toe, and then the right ones. A walker's left foot lifts
    before it lands, and a runner's after.
    """
    (left_downs, left_ups), (right_downs, right_ups) = _events(contacts, fps)
    found = []
    for start, stop in pairwise(right_downs):
        own = [at[(at > start) & (at < stop)] for at in (left_downs, left_ups, right_ups)]
        if all(len(at) == 1 for at in own):
            down, left_up, right_up = (at[0] for at in own)
            if _is_step((down - start) / fps) and _is_step((stop - down) / fps):
                found.append((start, down, stop, left_up, right_up))
    return np.reshape(found, (-1, 5))


def phases(contacts: Floats, fps: float) -> Floats:
    """(frames,): the cycles since the first step, not wrapped, and NaN where the feet do not take
    turns. It is carried on for a step before and after each run of steps."""
    (left, _), (right, _) = _events(contacts, fps)
    landings = sorted([*((at, 0.5) for at in left), *((at, 0.0) for at in right)])
    frames, out = np.arange(len(contacts)), np.full(len(contacts), np.nan)
    steps = [a[1] != b[1] and _is_step((b[0] - a[0]) / fps) for a, b in pairwise(landings)]
    for first, last in signals.runs(signals.lasting(np.array(steps, bool), 2)):
        times = signals.extended(np.array([at for at, _ in landings[first : last + 1]]), 1, 1)
        values = first + landings[first][1] + np.arange(-1, len(times) - 1) / 2
        own = (frames >= times[0]) & (frames <= times[-1])
        out[own] = np.interp(frames[own], times, values)
    return out


def _is_step(seconds: float) -> bool:
    return STEP_SECONDS[0] <= seconds <= STEP_SECONDS[1]


def _events(contacts: Floats, fps: float) -> list[tuple[Floats, Floats]]:
    """When each foot lands, and when it lifts."""
    events = []
    for weights in np.maximum(contacts[:, 0:4:2], contacts[:, 1:4:2]).T.astype(float):
        resting = weights > 0.5
        for state, seconds in ((False, SHORTEST_SWING_SECONDS), (True, FLICKER_SECONDS)):
            for start, stop in signals.runs(resting == state):
                if start and stop < len(resting) and stop - start < seconds * fps:
                    resting[start:stop] = not state
        before = np.flatnonzero(resting[1:] != resting[:-1])
        crossings = before + (0.5 - weights[before]) / (weights[before + 1] - weights[before])
        events.append((crossings[~resting[before]], crossings[resting[before]]))
    return events
