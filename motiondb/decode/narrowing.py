"""Choosing the stretches of a very large database that a request is decoded on."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.database.graph import Graph
from motiondb.database.lazy import in_chunks
from motiondb.decode.constraint import Tracked
from motiondb.decode.problem import Moment
from motiondb.decode.tracking import sampled
from motiondb.kernels import Bools, Floats, Ints

STRETCH_STEPS = 10  # a stretch is this many segments long, and is looked at once in each
WINDOW_STEPS = 5  # of the request, which a stretch is matched with as a whole
MOST_WINDOWS = 400  # of a longer request, an even choice speaks for the rest
RATE_LENIENCE = 0.5  # the tempo can make up for some of a rate's miss
PLAIN_RANKS = (
    32.0  # any stretch ranks this many times lower than among the hubs, which lead farther
)
BESIDE_RANKS = 4  # what leads into and out of a good stretch ranks this many times lower


def narrowed(
    graph: Graph,
    priors: Floats,
    tracked: Sequence[Tracked],
    moments: Sequence[Moment],
    times: Floats,
    most: int,
) -> Ints:
    """About `most` frames, in order, which no sequence has to leave. `times` are of the steps.

    `priors` are for every segment's worth of frames. Each part of the request gets as many
    stretches as any other, so that a rare movement is not crowded out by a common one.
    """
    segment = graph.segment_frames
    size = STRETCH_STEPS * segment
    count = -(-len(graph) // size)
    wanted_count = min(-(-most // size), count)
    values, wanted, weights = sampled(tracked, times, slice(None, None, segment), len(priors))
    weights[:, [one.is_rate for one in tracked]] *= RATE_LENIENCE
    factors = np.column_stack([weights, -2 * weights * wanted, np.ones(len(times))])
    barred, windows = np.where(graph.playable[::segment], priors, 1e6), _windows(weights)
    steps = [np.arange(first, min(first + WINDOW_STEPS, len(times))) for first in windows]
    steps += [np.array([min(frame // segment, len(times) - 1)]) for frame, _ in moments]
    misses = _misses(values, barred, factors, steps, count)
    ranks, pools = np.full(count, np.inf), [(np.arange(count), 1.0)]
    if graph.hubs is not None and len(hubs := np.flatnonzero(graph.hubs[::size])):
        pools = [(np.arange(count), PLAIN_RANKS), (hubs, 1.0)]

    def rank(costs: Floats) -> None:
        costs = costs + np.linspace(0, 1e-4, count)  # a tie goes to stretches that lie together
        for pool, lower in pools:
            best = pool[
                np.argpartition(costs[pool], min(wanted_count, len(pool)) - 1)[:wanted_count]
            ]
            best = best[np.argsort(costs[best])]
            ranks[best] = np.minimum(ranks[best], lower * np.arange(1, len(best) + 1))

    for own in misses[: len(windows)]:
        rank(own)
    for (_, costs), own in zip(moments, misses[len(windows) :], strict=True):
        rank(np.minimum.reduceat(costs, np.arange(0, len(graph), size)) + own)
    beside = np.pad(ranks, 1, constant_values=np.inf)
    ranks = np.minimum(ranks, BESIDE_RANKS * np.minimum(beside[:-2], beside[2:]))
    chosen = np.zeros(count + 1, bool)
    chosen[np.argsort(ranks, kind="stable")[:wanted_count]] = True
    _close(graph, chosen, size)
    return _frames(graph, np.flatnonzero(chosen), size)


def _misses(
    values: Floats, priors: Floats, factors: Floats, groups: Sequence[Ints], count: int
) -> Floats:
    """(groups, stretches): a stretch's least cost in a step, as the mean of each group."""
    used = factors[np.concatenate(groups)].astype(np.float32)
    sizes = np.array([len(group) for group in groups])
    out = np.empty((len(groups), count), np.float32)

    def fill(some: slice) -> None:
        # As (place in the stretch, stretch), so that the least over a stretch runs on vector units.
        looked = np.arange(some.start * STRETCH_STEPS, some.stop * STRETCH_STEPS)
        looked = np.minimum(looked, len(priors) - 1).reshape(-1, STRETCH_STEPS).T.ravel()
        own = values[looked].T
        costs = used @ np.vstack([own**2, own, priors[looked]], dtype=np.float32)
        least = costs.reshape(len(used), STRETCH_STEPS, -1).min(axis=1)
        out[:, some] = np.add.reduceat(least, sizes.cumsum() - sizes) / sizes[:, None]

    in_chunks(fill, count, 256)
    return out


def _windows(weights: Floats) -> list[int]:
    """Their first steps. Wherever other things begin to be asked for, one is sure to start."""
    firsts = np.arange(0, len(weights), WINDOW_STEPS)
    kinds = np.unique(weights > 0, axis=0, return_index=True)[1]
    return sorted(
        {*firsts[:: -(-len(firsts) // MOST_WINDOWS)].tolist(), *kinds[:MOST_WINDOWS].tolist()}
    )


def _frames(graph: Graph, stretches: Ints, size: int) -> Ints:
    frames = (stretches[:, None] * size + np.arange(size)).ravel()
    return frames[frames < len(graph)]


def _close(graph: Graph, chosen: Bools, size: int) -> None:
    """Add stretches until every frame in them has a transition whose segment is in them too."""

    def held(frames: Ints) -> Bools:
        return chosen[frames // size] & chosen[(frames + graph.segment_frames) // size]

    rows = _frames(graph, np.flatnonzero(chosen), size)
    while len(rows := rows[~(graph.playable[rows] & held(rows))]):
        starts, targets, _, _ = graph.part(rows)
        stuck = ~np.logical_or.reduceat(held(targets), starts[:-1])
        rows, likeliest = rows[stuck], targets[starts[:-1][stuck]]
        # One for each stretch at a time, as it mostly serves the frames beside that one too.
        likeliest = likeliest[np.unique(rows // size, return_index=True)[1]]
        needed = np.unique(np.append(likeliest, likeliest + graph.segment_frames) // size)
        added = needed[~chosen[needed]]
        chosen[added] = True
        rows = np.append(rows, _frames(graph, added, size))
