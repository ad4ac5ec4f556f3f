"""An estimate of the cost to go, for databases on which the exact recursion takes too long.

It is the same recursion over the nodes alone. Every node plays on in every step, but jumps are
followed only into the nodes with the best future. A beam then makes up for its errors.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from motiondb.decode.nodes import Nodes, Share
from motiondb.decode.problem import Lattice, Tracking
from motiondb.decode.viterbi import Outlook
from motiondb.kernels import Bools, Floats, Ints, dense, inline, kernel
from motiondb.threads import in_shares

SAMPLES = 3  # instants in a step at which values are compared; the kernels are written for three
ENTERED_SHARE = 0.08  # of the nodes, which jumps are followed into; more finds rarer ways
TURNS = 32  # and every other node has its turn once in this many steps
POLLED = 2000  # nodes that tell where that share ends
HOPELESS = 1e6  # stands for no way on, as the frames between the nodes may still have one
TILE = 1024  # nodes whose misses stay in the processor's first cache
_EIGHT = np.ones(8, bool).view(np.int64)[0]


class _Problem(NamedTuple):
    """A request in terms of nodes."""

    columns: Floats  # (columns, nodes)
    priors: Floats
    room: Floats
    wanted: Floats  # (steps, columns, samples)
    weights: Floats  # likewise
    rates: int
    advances: Ints  # (rounds, choices), where the steps take the rounds in turn
    offsets: Ints  # (rounds, choices, samples)
    tempos: Floats
    tempo_costs: Floats


class Estimator:
    """Gives outlooks like `viterbi.outlook`."""

    def __init__(self, nodes: Nodes, lattice: Lattice, tracking: Tracking) -> None:
        self._nodes, self._tolls = nodes, lattice.tolls
        self._problem = _problem(nodes, lattice, tracking)

    def outlook(self, first: int, stop: int) -> Outlook:
        nodes, count = self._nodes, len(self._nodes.room)
        entering, leaving = np.empty((2, stop - first, count + 1), np.float32)
        later = np.zeros(count + 1, np.float32)
        entered: Ints = np.zeros(0, np.int64)
        for step in reversed(range(first, stop)):
            now = entering[step - first], leaving[step - first]
            toll = float(self._tolls[step + 1]) if step + 1 < stop else np.nan
            work = partial(self._work, step, toll, later, later.min(), entered, *now)
            in_shares(work, len(nodes.shares), least=1)
            later = now[0]
            later[-1] = now[1][-1] = HOPELESS
            entered = _entered(later[:-1], nodes.effort, step)
        return Outlook(entering, leaving, nodes.shift)

    def _work(
        self,
        step: int,
        toll: float,
        later: Floats,
        least: float,
        entered: Ints,
        entering: Floats,
        leaving: Floats,
        first: int,
        stop: int,
    ) -> None:
        for share in self._nodes.shares[first:stop]:
            if np.isnan(toll):  # the last step
                leaving[share.first : share.stop] = 0
            else:
                _leave(share, self._nodes.playing_on, later, least, toll, entered, leaving)
            _enter(self._problem, step, share.first, share.stop, leaving, entering)


def _problem(nodes: Nodes, lattice: Lattice, tracking: Tracking) -> _Problem:
    stride, shares = 1 << nodes.shift, (np.arange(SAMPLES) + 0.5) / SAMPLES
    # A node's values are those of the middle of the frames that it stands for.
    middles = np.arange(0, len(lattice.limits), stride)
    middles = np.minimum(middles + stride // 2, lattice.limits[middles])
    # What is wanted is resampled, and the weight of each fine sample is shared out whole.
    fine, coarse = tracking.offsets[lattice.usual], shares * lattice.advances[lattice.usual]
    mixing = np.array([np.interp(coarse, fine, one) for one in np.eye(len(fine))])
    mixing[np.arange(len(fine)), np.abs(fine[:, None] - coarse).argmin(axis=1)] += 1e-6
    wanted, weights = (own.transpose(0, 2, 1) for own in (tracking.wanted, tracking.weights))
    spacing = -(-stride // 2)  # tempos that are fewer frames apart tell little more
    some = slice(lattice.usual % spacing, None, spacing)
    # Rounding up in some steps and down in others keeps a tempo that falls between nodes.
    leads = [int(f"{lead:0{nodes.shift}b}"[::-1], 2) for lead in range(stride)]
    advances = np.add.outer(leads, lattice.advances[some]) // stride
    offsets = np.outer(lattice.advances[some], shares) // stride
    return _Problem(
        dense(tracking.values[middles].T, np.float32),
        dense(lattice.priors[::stride], np.float32),
        nodes.room,
        dense((weights * wanted) @ mixing / np.maximum(weights @ mixing, 1e-30), np.float32),
        dense(weights @ (mixing / mixing.sum(axis=1, keepdims=True)), np.float32),
        tracking.rates,
        dense(advances, np.int64),
        dense(np.minimum(offsets, advances[..., None]), np.int64),
        dense(lattice.tempos[some], np.float32),
        dense(lattice.tempo_costs[some], np.float32),
    )


def _entered(costs: Floats, effort: float, step: int) -> Ints:
    """The nodes that jumps are followed into."""
    some = costs[:: len(costs) // POLLED | 1]
    rank = min(int(ENTERED_SHARE * effort * len(some)), len(some) - 1)
    bar, turns = min(np.partition(some, rank)[rank], HOPELESS / 2), max(round(TURNS / effort), 1)
    chosen = np.zeros(len(costs) + -len(costs) % 8, bool)
    np.less_equal(costs, bar, out=chosen[: len(costs)])
    # A few that lie together take their turn together, as their jumps do in memory.
    chosen.view(np.int64)[step % turns : len(costs) // (8 * turns) * turns : turns] = _EIGHT
    return _numbers(chosen, chosen.view(np.int64))


@kernel
def _numbers(flags: Bools, eights: Ints) -> Ints:
    """As `np.flatnonzero`, which is slow where a tenth are set. `eights` are the same bytes."""
    found, count = np.empty(len(flags) + 1, np.int64), np.uint64(0)
    for group in range(len(eights)):
        if eights[group]:
            for node in range(np.uint64(8 * group), np.uint64(8 * group + 8)):
                found[count] = node
                count += np.uint64(flags[node])
    return found[:count]


@kernel
def _leave(
    share: Share,
    playing_on: Floats,
    later: Floats,
    least: float,
    toll: float,
    entered: Ints,
    out: Floats,
) -> None:
    """The `least` is taken off, so that single precision lasts for any length."""
    first, stop, starts, sources, costs = share
    own, coming, result = playing_on[first:], later[first:], out[first:]
    for node in range(stop - first):
        result[node] = min(own[node] + coming[node] - least, np.float32(HOPELESS))
    for node in entered:
        ahead = later[node] - least + np.float32(toll)
        for edge in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            out[sources[edge]] = min(out[sources[edge]], costs[edge] + ahead)


@kernel
def _enter(
    problem: _Problem, step: int, start: int, stop: int, leaving: Floats, out: Floats
) -> None:
    advances, offsets = (
        problem.advances[step % len(problem.advances)],
        problem.offsets[step % len(problem.advances)],
    )
    misses = np.zeros((SAMPLES + 3, TILE + advances[-1]), np.float32)
    linear, square, after = misses[SAMPLES], misses[SAMPLES + 1], misses[SAMPLES + 2]
    for first in range(start, stop, TILE):
        size, seen = min(TILE, stop - first), min(len(after), stop - first)
        _misses(problem, step, first, seen, misses)
        coming, best, room = leaving[first:], out[first:], problem.room[first:]
        for node in range(seen):
            after[node] = coming[node]
        for node in range(size):
            best[node] = HOPELESS
        for choice in range(len(advances)):
            tempo, own, at = problem.tempos[choice], problem.tempo_costs[choice], offsets[choice]
            early, middle, late = misses[0, at[0] :], misses[1, at[1] :], misses[2, at[2] :]
            slope, curve, then = linear[at[1] :], square[at[1] :], after[advances[choice] :]
            needed = np.float32(advances[choice])
            for node in range(size):
                total = then[node] + own + early[node] + middle[node] + late[node]
                total += tempo * (slope[node] + tempo * curve[node])
                best[node] = min(
                    best[node], total if room[node] >= needed else np.float32(HOPELESS)
                )
        priors = problem.priors[first:]
        for node in range(size):
            best[node] = min(best[node] + priors[node], np.float32(HOPELESS))


@inline
def _misses(problem: _Problem, step: int, first: int, size: int, out: Floats) -> None:
    """A row for each sample, and two for the rates as a polynomial in the tempo."""
    early, middle, late, linear, square = out[0], out[1], out[2], out[3], out[4]
    for node in range(size):
        early[node] = middle[node] = late[node] = linear[node] = square[node] = 0
    for column in range(len(problem.columns)):
        values = problem.columns[column, first:]
        wanted, weights = problem.wanted[step, column], problem.weights[step, column]
        a, b, c, u, v, w = wanted[0], wanted[1], wanted[2], weights[0], weights[1], weights[2]
        if u + v + w and column < len(problem.columns) - problem.rates:
            for node in range(size):
                value = values[node]
                early[node] += u * (value - a) * (value - a)
                middle[node] += v * (value - b) * (value - b)
                late[node] += w * (value - c) * (value - c)
        elif u + v + w:  # a rate changes slowly, so one sample serves
            constant, slope = u * a * a + v * b * b + w * c * c, u * a + v * b + w * c
            for node in range(size):
                value = values[node]
                middle[node] += constant
                linear[node] -= (slope + slope) * value
                square[node] += (u + v + w) * value * value
