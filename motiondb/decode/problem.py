"""A request as plain arrays: what the compiled decoders read, and what they give back.

Time moves in steps of one segment. In each step the decoder picks a transition, and then how many
frames of the source to play in that step, which sets the tempo. A sequence costs the negative
log-probability of its transitions, plus what it misses.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from motiondb.kernels import Floats, Ints, inline


class Moment(NamedTuple):
    """What it costs for each frame of the database to be this frame of the result."""

    frame: int
    costs: Floats


class Lattice(NamedTuple):
    """Where a sequence may go, and at what cost."""

    starts: Ints
    targets: Ints
    costs: Floats  # for each transition
    tolls: Floats  # for each step, added to every transition but playing on
    limits: Ints
    priors: Floats  # for each frame, of a segment that starts there
    advances: Ints  # the source frames that a step may play, rising by one
    tempos: Floats
    tempo_costs: Floats
    usual: int  # the index of the advance that keeps the captured tempo
    luck: Floats  # random amounts to take off the forward pass's costs, or a lone 0
    played: Floats  # for each frame, the last step that played it; a lone value if none wears


class Tracking(NamedTuple):
    """Numbers to follow, already divided by their scales. Those that are rates come last."""

    values: Floats  # (frames, columns)
    wanted: Floats  # (steps, samples, columns)
    weights: Floats  # likewise
    offsets: Ints  # (advances, samples): how far into the segment each sample falls
    rates: int  # how many of the columns grow with the tempo


@dataclass(frozen=True, eq=False)
class Decoded:
    """For each step: its first frame, how many it plays, and on a route its steering."""

    frames: Ints
    advances: Ints
    cost: float
    steers: Floats | None = None  # radians
    along: Floats | None = None  # metres at the end of each step
    heading: float = 0.0  # at the start

    @property
    def jumps(self) -> Ints:
        """The steps that do not play on from the one before."""
        return 1 + np.flatnonzero(self.frames[1:] != (self.frames + self.advances)[:-1])


@inline
def tracking_cost(
    tracking: Tracking, step: int, frame: int, choice: int, tempo: float, most: float = np.inf
) -> float:
    """Of playing the segment at `frame` with this choice of advance, summed until over `most`."""
    total, columns = 0.0, tracking.values.shape[1]
    for sample in range(tracking.offsets.shape[1]):
        values = tracking.values[frame + tracking.offsets[choice, sample]]
        wanted, weights = tracking.wanted[step, sample], tracking.weights[step, sample]
        for column in range(np.uint64(columns)):
            factor = tempo if column >= np.uint64(columns - tracking.rates) else 1.0
            miss = factor * values[column] - wanted[column]
            total += weights[column] * miss * miss
        if total > most:
            break
    return total
