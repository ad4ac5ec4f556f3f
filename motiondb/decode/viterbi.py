"""The most probable whole sequence, exactly, for requests that name no place."""

from __future__ import annotations

import numpy as np

from motiondb.decode.problem import Decoded, Lattice, Tracking
from motiondb.kernels import Floats, Ints, dense, inline, kernel

MOST_CELLS = 200_000_000  # steps times frames, at five bytes each


def viterbi(lattice: Lattice, tracking: Tracking) -> Decoded:
    steps = len(tracking.wanted)
    frames, choices = np.empty(steps, np.int64), np.empty(steps, np.int64)
    cost = _viterbi(lattice, tracking, dense(tracking.values.T, np.float32), frames, choices)
    return Decoded(frames, lattice.advances[choices], cost)


@kernel
def _viterbi(
    lattice: Lattice, tracking: Tracking, columns: Floats, frames: Ints, choices: Ints
) -> float:
    count, steps = len(lattice.limits), len(frames)
    came_from = np.empty((steps, count), np.int32)  # for a segment's first frame, the row before
    chosen = np.empty((steps, count), np.uint8)  # for a row, the advance that led to it
    entering, ending, trial = np.zeros(count), np.empty(count), np.empty(count)
    misses = np.empty((tracking.offsets.shape[1], 3, count))
    for step in range(steps):
        if step:
            _transitions(lattice, ending, entering, came_from[step])
        for frame in range(count):
            entering[frame] += lattice.priors[frame]
            ending[frame] = np.inf
        _misses(tracking, columns, step, misses)
        for choice in range(len(lattice.advances)):
            advance, tempo = lattice.advances[choice], lattice.tempos[choice]
            room = max(count - advance, 0)
            for frame in range(room):
                trial[frame] = entering[frame] + lattice.tempo_costs[choice]
            for sample in range(len(misses) if len(columns) else 0):
                for power in range(3 if tracking.rates else 1):
                    part, factor = (
                        misses[sample, power, tracking.offsets[choice, sample] :],
                        tempo**power,
                    )
                    for frame in range(room):
                        trial[frame] += factor * part[frame]
            best, picks = ending[advance:], chosen[step, advance:]
            for frame in range(room):
                better = (trial[frame] < best[frame]) & (frame + advance <= lattice.limits[frame])
                best[frame] = trial[frame] if better else best[frame]
                picks[frame] = choice if better else picks[frame]

    row = np.argmin(ending)
    cost = ending[row]
    for step in range(steps - 1, -1, -1):
        choices[step] = chosen[step, row]
        frames[step] = row - lattice.advances[choices[step]]
        row = came_from[step, frames[step]]
    return cost


@inline
def _transitions(lattice: Lattice, ending: Floats, entering: Floats, came_from: Ints) -> None:
    for frame in range(len(entering)):
        entering[frame] = np.inf
    for row in range(len(ending)):
        for edge in range(np.uint64(lattice.starts[row]), np.uint64(lattice.starts[row + 1])):
            target, cost = np.uint32(lattice.targets[edge]), ending[row] + lattice.costs[edge]
            if cost < entering[target]:
                entering[target], came_from[target] = cost, row


@inline
def _misses(tracking: Tracking, columns: Floats, step: int, out: Floats) -> None:
    """Every frame's cost at each sample of this step, as a polynomial in the tempo."""
    for sample in range(len(out) if len(columns) else 0):
        constant, linear, square = out[sample, 0], out[sample, 1], out[sample, 2]
        for frame in range(len(constant)):
            constant[frame] = linear[frame] = square[frame] = 0.0
        for column in range(len(columns)):
            values, wanted = columns[column], np.float64(tracking.wanted[step, sample, column])
            weight = np.float64(tracking.weights[step, sample, column])
            if weight and column < len(columns) - tracking.rates:
                for frame in range(len(values)):
                    constant[frame] += weight * (values[frame] - wanted) ** 2
            elif weight:
                for frame in range(len(values)):
                    constant[frame] += weight * wanted * wanted
                    linear[frame] -= 2 * weight * wanted * values[frame]
                    square[frame] += weight * values[frame] * values[frame]
