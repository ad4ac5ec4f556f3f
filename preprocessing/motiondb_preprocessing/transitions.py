"""Estimating the Markov model from how alike frames are, and finding its components."""

from __future__ import annotations

import numpy as np

from motiondb.database.graph import PLAUSIBLE_SIGMAS, Graph
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb_preprocessing.neighbours import NEIGHBOURS, Earlier, find_neighbours

SEGMENT_SECONDS = 0.2
SIGMA_RANGE = (0.04, 0.08)  # metres, for an adult
# The weight of a perfect jump beside playing on. It is small so that well-connected frames are
# about as likely to play on as rare ones, and a decoder has no reason to seek out the rare.
JUMP_WEIGHT = 0.5 / NEIGHBOURS
FARTHEST_SIGMAS = 5.0  # a longer jump is kept only where there is no other way on
RETURNED, MOST_RETURNED = 8, 8  # a frame's nearest few also lead back to it


def segment_frames(fps: float) -> int:
    return max(1, round(SEGMENT_SECONDS * fps))


def estimate_graph(
    states: Floats,
    clips: Ints,
    sound: Bools,
    fps: float,
    size: float,
    *,
    anchored: Bools | None = None,
    earlier: Earlier | None = None,
) -> Graph:
    """`states` are (frames, values), `clips` is each frame's clip, and `size` the body's.

    No jump enters or leaves an `anchored` frame, unless there is no other way on.
    """
    frames, segment = np.arange(len(states)), segment_frames(fps)
    plays_on = sound[:-1] & sound[1:] & (clips[:-1] == clips[1:])
    ends = np.flatnonzero(np.append(~plays_on, True))
    limits = ends[np.searchsorted(ends, frames)]
    playable = limits - frames >= segment

    free = playable if anchored is None or anchored[playable].all() else playable & ~anchored
    near, apart = find_neighbours(states, clips, free, fps, earlier)
    typical = apart[sound, :4][near[sound, :4] >= 0]
    sigma = float(
        np.clip(np.median(typical) if len(typical) else 0, *np.multiply(SIGMA_RANGE, size))
    )
    keep = (near >= 0) & ((apart < FARTHEST_SIGMAS * sigma) & free[:, None] | ~playable[:, None])
    jumps = _with_returns(near, apart, keep, free)
    stuck = np.flatnonzero(~playable & ~keep.any(axis=1))
    escapes = _escapes(states, stuck, free)
    own = frames[playable], frames[playable], np.zeros(playable.sum())
    rows, targets = (np.concatenate([own[i], jumps[i], escapes[i]]).astype(int) for i in (0, 1))
    distances = np.concatenate([own[2], jumps[2], escapes[2]])

    weights = np.where(rows == targets, 0, np.log(JUMP_WEIGHT) - (distances / sigma) ** 2)
    order = np.lexsort((targets, -weights, rows))
    rows, targets = rows[order], targets[order]
    distances, weights = distances[order], weights[order]
    starts = np.searchsorted(rows, np.arange(len(frames) + 1))
    weights -= weights[starts[:-1]][rows]
    weights -= np.log(np.add.reduceat(np.exp(weights), starts[:-1]))[rows]

    plausible = (distances <= PLAUSIBLE_SIGMAS * sigma) & (rows != targets) & sound[rows]
    onward = np.flatnonzero(plays_on)
    components, dead_ends = _connections(
        np.concatenate([onward, rows[plausible]]),
        np.concatenate([onward + 1, targets[plausible] + segment]),
        len(frames),
    )
    # A jump within a component also plays the frames that its segment passes over.
    inside = (
        plausible & (components[rows] >= 0) & (components[rows] == components[targets + segment])
    )
    entries = np.unique(targets[inside])
    for passed in (entries + offset for offset in range(segment)):
        own_component = components[passed]
        components[passed] = np.where(
            own_component < 0, components[entries + segment], own_component
        )
    return Graph(
        starts,
        targets.astype(np.int32),
        weights.astype(np.float32),
        distances.astype(np.float32),
        limits.astype(np.int32),
        components.astype(np.int32),
        dead_ends,
        segment,
        sigma,
    )


def _with_returns(
    near: Ints, apart: Floats, keep: Bools, playable: Bools
) -> tuple[Ints, Ints, Floats]:
    """The kept jumps, and the nearest of them reversed, so that a rare clip can be entered."""
    rows, slots = np.nonzero(keep)
    targets, distances = near[rows, slots], apart[rows, slots]
    back = np.flatnonzero((slots < RETURNED) & playable[rows])
    back = back[np.lexsort((distances[back], targets[back]))]
    back = back[(np.abs(near[targets[back]] - rows[back, None]) > 2).all(axis=1)]
    rank = np.arange(len(back)) - np.searchsorted(targets[back], targets[back])
    back = back[rank < MOST_RETURNED]
    return (
        np.append(rows, targets[back]),
        np.append(targets, rows[back]),
        np.append(distances, distances[back]),
    )


def _escapes(states: Floats, stuck: Ints, playable: Bools) -> tuple[Ints, Ints, Floats]:
    """For frames that have no way on: the start of the most similar stretch of motion."""
    firsts = np.array([start for start, _ in signals.runs(playable)])
    targets = np.array(
        [firsts[rot.length(states[firsts] - states[f]).argmin()] for f in stuck], int
    )
    return stuck, targets, rot.length(states[stuck] - states[targets])


def _connections(rows: Ints, columns: Ints, frames: int) -> tuple[Ints, Bools]:
    """Each frame's strongly connected component, and whether it can reach none."""
    from scipy.sparse import csgraph, csr_array

    links = csr_array((np.ones(len(rows), bool), (rows, columns)), (frames, frames))
    _, labels = csgraph.connected_components(links, connection="strong")
    sizes = np.bincount(labels)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    components = np.where(sizes[labels] > 1, ranks[labels], -1)
    cyclic = np.flatnonzero(components >= 0)
    if not len(cyclic):
        return components, np.ones(frames, bool)
    hops = csgraph.dijkstra(links.T, indices=cyclic, unweighted=True, min_only=True)
    return components, np.isinf(hops)
