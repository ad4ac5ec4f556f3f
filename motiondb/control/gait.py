"""Gait cycles and their phase, from a biped's foot contacts.

The phase is 0 when the right foot lands and a half when the left one does.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from motiondb.joins.foot_phase import steady
from motiondb.kernels import Floats
from motiondb.motion import signals
from motiondb.motion.labelling import FLICKER_SECONDS

# The columns of `cycles`: a foot lands, the other lands, the first lands again; each lifts; and
# the phase at the start.
START, MIDDLE, STOP, OTHER_UP, FIRST_UP, PHASE = range(6)
SHORTEST_SWING_SECONDS = 0.15  # a shorter lift is the roll from heel to toe
STEP_SECONDS = (0.15, 1.3)  # from one foot's landing to the other's


def cycles(contacts: Floats, fps: float) -> Floats:
    """(cycles, 6): the fractional frames of the events between two landings of one foot.

    `contacts` has the left heel and toe, and then the right ones. A walker's other foot lifts
    before it lands, and a runner's after.
    """
    (left, right), found = _events(contacts, fps), []
    for phase, (downs, ups), other in ((0.0, right, left), (0.5, left, right)):
        for start, stop in pairwise(downs):
            own = [at[(at > start) & (at < stop)] for at in (*other, ups)]
            if all(len(at) == 1 for at in own):
                middle, other_up, up = (at[0] for at in own)
                if _is_step((middle - start) / fps) and _is_step((stop - middle) / fps):
                    found.append((start, middle, stop, other_up, up, phase))
    return np.reshape(found, (-1, 6))


def phases(contacts: Floats, fps: float) -> Floats:
    """(frames,): the cycles since the first step, not wrapped, and NaN where the feet do not take
    turns. It is carried on for a step before and after each run of steps."""
    (left, _), (right, _) = _events(contacts, fps)
    landings = sorted([*((at, 0.5) for at in left), *((at, 0.0) for at in right)])
    frames, out = np.arange(len(contacts)), np.full(len(contacts), np.nan)
    steps = [a[1] != b[1] and _is_step((b[0] - a[0]) / fps) for a, b in pairwise(landings)]
    for first, last in signals.runs(signals.lasting(np.array(steps, bool), 2)):
        times = signals.extended(np.array([at for at, _ in landings[first : last + 1]]), 2, 2)
        values = first + landings[first][1] + np.arange(-2, len(times) - 2) / 2
        # A landing at the very end of a clip is not seen, so there it is carried on for two.
        own = (frames >= times[int(times[0] > 0)]) & (
            frames <= times[-1 - int(times[-1] < frames[-1])]
        )
        out[own] = np.interp(frames[own], times, values)
    return out


def _is_step(seconds: float) -> bool:
    return STEP_SECONDS[0] <= seconds <= STEP_SECONDS[1]


def _events(contacts: Floats, fps: float) -> list[tuple[Floats, Floats]]:
    """When each foot lands, and when it lifts."""
    events = []
    for weights in np.maximum(contacts[:, 0:4:2], contacts[:, 1:4:2]).T.astype(float):
        resting = steady(weights > 0.5, SHORTEST_SWING_SECONDS * fps, FLICKER_SECONDS * fps)
        before = np.flatnonzero(resting[1:] != resting[:-1])
        crossings = before + (0.5 - weights[before]) / (weights[before + 1] - weights[before])
        events.append((crossings[~resting[before]], crossings[resting[before]]))
    return events
