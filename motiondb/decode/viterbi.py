"""The Viterbi recursion, run backwards: the least cost from every frame to the end of a request.

Following it forwards gives the most probable whole sequence. Where the state includes a place,
it is run without the place and tells the beam which hypotheses have a future.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from motiondb.decode.problem import Lattice, Tracking
from motiondb.kernels import Floats, dense, inline, kernel


class Outlook(NamedTuple):
    """Costs to go, (steps, frames), each step's less a constant. One row serves every step."""

    entering: Floats  # from starting this step's segment at a frame
    leaving: Floats  # from having ended this step's segment before a frame
    shift: int = 0  # they are of every `1 << shift`th frame


def no_outlook(lattice: Lattice) -> Outlook:
    return Outlook(lattice.priors[None].copy(), np.zeros((1, len(lattice.limits)), np.float32))


def outlook(lattice: Lattice, tracking: Tracking, first: int, stop: int) -> Outlook:
    """For the steps `first` to `stop`, as if the request ended there."""
    if not 0 <= first < stop <= len(tracking.wanted) == len(lattice.tolls):
        raise ValueError(f"steps {first} to {stop} are not within the request")
    result = Outlook(*np.empty((2, stop - first, len(lattice.limits)), np.float32))
    _backwards(lattice, tracking, dense(tracking.values.T, np.float32), first, result)
    return result


@kernel
def _backwards(
    lattice: Lattice, tracking: Tracking, columns: Floats, first: int, result: Outlook
) -> None:
    steps, count = result.entering.shape
    trial = np.empty(count, np.float32)
    misses = np.zeros((tracking.offsets.shape[1], 3, count), np.float32)
    for step in range(steps - 1, -1, -1):
        entering, leaving = result.entering[step], result.leaving[step]
        for row in range(count):
            entering[row], leaving[row] = np.inf, 0
        if step + 1 < steps:
            toll = lattice.tolls[first + step + 1]
            _best_transitions(lattice, toll, result.entering[step + 1], leaving)
        _misses(tracking, columns, first + step, misses)
        for choice in range(len(lattice.advances)):
            advance, tempo = lattice.advances[choice], np.float32(lattice.tempos[choice])
            room, after = max(count - advance, 0), leaving[advance:]
            own = np.float32(lattice.tempo_costs[choice])
            for frame in range(room):
                trial[frame] = after[frame] + own + lattice.priors[frame]
            for sample in range(len(misses) if len(columns) else 0):
                offset = tracking.offsets[choice, sample]
                constant, linear = misses[sample, 0, offset:], misses[sample, 1, offset:]
                square = misses[sample, 2, offset:]
                for frame in range(room):
                    trial[frame] += constant[frame] + tempo * (
                        linear[frame] + tempo * square[frame]
                    )
            for frame in range(room):
                better = (trial[frame] < entering[frame]) & (
                    frame + advance <= lattice.limits[frame]
                )
                entering[frame] = trial[frame] if better else entering[frame]


@inline
def _best_transitions(lattice: Lattice, toll: float, entering: Floats, leaving: Floats) -> None:
    """The least is taken off, so that single precision lasts for any length."""
    least = np.float32(np.inf)
    for row in range(len(leaving)):
        best = np.float32(np.inf)
        for edge in range(np.uint64(lattice.starts[row]), np.uint64(lattice.starts[row + 1])):
            best = min(best, lattice.costs[edge] + entering[np.uint32(lattice.targets[edge])])
        best += toll
        likeliest = lattice.starts[row]
        if lattice.targets[likeliest] == row:  # playing on pays no toll
            best = min(best, lattice.costs[likeliest] + entering[row])
        leaving[row], least = best, min(least, best)
    for row in range(len(leaving)):
        leaving[row] -= least


@inline
def _misses(tracking: Tracking, columns: Floats, step: int, out: Floats) -> None:
    """Every frame's cost at each sample of this step, as a polynomial in the tempo."""
    for sample in range(len(out) if len(columns) else 0):
        constant, linear, square = out[sample, 0], out[sample, 1], out[sample, 2]
        for frame in range(len(constant)):
            constant[frame] = linear[frame] = square[frame] = 0
        for column in range(len(columns)):
            values, wanted = columns[column], tracking.wanted[step, sample, column]
            weight = tracking.weights[step, sample, column]
            if weight and column < len(columns) - tracking.rates:
                for frame in range(len(values)):
                    constant[frame] += weight * (values[frame] - wanted) * (values[frame] - wanted)
            elif weight:
                for frame in range(len(values)):
                    constant[frame] += weight * wanted * wanted
                    linear[frame] -= weight * (wanted + wanted) * values[frame]
                    square[frame] += weight * values[frame] * values[frame]
