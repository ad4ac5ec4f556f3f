"""For each frame, the frames elsewhere that are most like it."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from motiondb.kernels import Bools, Floats, Ints, dense, inline, kernel, summing

NEIGHBOURS = 24
OWN_SECONDS = 0.5  # a frame's own clip is no neighbour within this time, so no loop is shorter
APART_SECONDS = 0.15  # two neighbours in one clip are at least this far apart

# faiss compares a thinned, compressed copy. Each candidate then slides to an exact local minimum.
KEYS_PER_SECOND = 20
DIMENSIONS = 24
CANDIDATES = 160
STILL_METRES = 0.01  # keys this alike would fill a search with one long pause
FLAT_KEYS = 20_000  # above this an inverted file is quicker than comparing all pairs


class Earlier(NamedTuple):
    """The frames that an earlier build had, and their jumps. A target that is gone is -1."""

    frames: Ints
    rows: Ints
    targets: Ints
    distances: Floats


def find_neighbours(
    states: Floats, clips: Ints, enterable: Bools, fps: float, earlier: Earlier | None = None
) -> tuple[Ints, Floats]:
    """Targets and distances, (frames, NEIGHBOURS), nearest first and padded with -1.

    A frame that an `earlier` build had, and whose neighbours are all still there, is compared only
    with the frames that are new.
    """
    states, clips = dense(states, np.float32), dense(clips, np.int64)
    frames = np.arange(len(states))
    stride, own, apart = (
        max(1, round(fps * s)) for s in (1 / KEYS_PER_SECOND, OWN_SECONDS, APART_SECONDS)
    )
    asking = frames[(frames - np.searchsorted(clips, clips)) % stride == 0]
    stops = np.append(asking[1:], len(frames))
    keys = _thinned(states, clips, enterable, stride, own)
    targets = np.full((len(states), NEIGHBOURS), -1, np.int32)
    distances = np.full(targets.shape, np.inf, np.float32)
    new, stale = np.ones((2, len(frames)), bool)
    if earlier is not None:
        new[earlier.frames] = stale[earlier.frames] = False
        stale[earlier.rows[earlier.targets < 0]] = True
        known = (earlier.targets >= 0) & ~stale[earlier.rows]
        jumps = earlier.rows[known], earlier.targets[known], earlier.distances[known] ** 2
        _recall(*jumps, clips, apart, targets, distances)
    whole = np.logical_or.reduceat(stale, asking)
    for group, among in ((whole, keys), (~whole, keys[new[keys]])):
        if group.any() and len(among):
            wanted = max(NEIGHBOURS, min(CANDIDATES, 4 * CANDIDATES * len(among) // len(keys)))
            candidates = among[_search(states, among, asking[group], wanted)]
            spans = asking[group], stops[group]
            _refine(states, clips, enterable, *spans, candidates, own, apart, targets, distances)
    return targets, np.sqrt(distances)


def _search(states: Floats, keys: Ints, asking: Ints, wanted: int) -> Ints:
    import faiss

    sample = states[keys[:: -(-len(keys) // 20_000)]].astype(float)
    centre = sample.mean(axis=0)
    axes = np.linalg.eigh((sample - centre).T @ (sample - centre))[1][:, -DIMENSIONS:]
    known, asked = (((states[rows] - centre) @ axes).astype(np.float32) for rows in (keys, asking))
    index: Any = faiss.IndexFlatL2(axes.shape[1])
    if len(keys) > FLAT_KEYS:
        index = faiss.IndexIVFFlat(index, axes.shape[1], round(2 * len(keys) ** 0.5))
        index.train(known)
        index.nprobe = 16
    index.add(known)
    found = index.search(asked, min(wanted, len(keys)))[1]
    return np.maximum(found, 0)  # an inverted file pads with -1


@summing
def _squared(states: Floats, a: int, b: int) -> Any:
    one, other = states[a], states[b]
    total = np.float32(0)
    for index in range(len(one)):
        total += (one[index] - other[index]) * (one[index] - other[index])
    return total


@kernel
def _thinned(states: Floats, clips: Ints, enterable: Bools, least: int, most: int) -> Ints:
    keys, count = np.empty(len(states), np.int64), 0
    for frame in range(len(states)):
        last = keys[count - 1] if count else -1
        if enterable[frame] and (
            last < 0
            or clips[last] != clips[frame]
            or frame - last >= most
            or (frame - last >= least and _squared(states, frame, last) > STILL_METRES**2)
        ):
            keys[count] = frame
            count += 1
    return keys[:count]


@kernel
def _refine(
    states: Floats,
    clips: Ints,
    enterable: Bools,
    asking: Ints,
    stops: Ints,
    candidates: Ints,
    own: int,
    apart: int,
    targets: Ints,
    distances: Floats,
) -> None:
    frames = len(states)
    seen = np.full(frames, -1, np.int64)  # the last frame whose search passed here
    for key in range(len(asking)):
        for frame in range(asking[key], stops[key]):
            for candidate in candidates[key]:
                at = min(candidate + frame - asking[key], frames - 1)
                at = at if enterable[at] and clips[at] == clips[candidate] else candidate
                if seen[at] == frame:
                    continue
                at, distance = _descend(states, clips, enterable, seen, frame, at)
                seen[max(at - apart // 2, 0) : at + apart // 2 + 1] = frame
                if clips[at] != clips[frame] or abs(at - frame) >= own:
                    _insert(targets[frame], distances[frame], clips, at, distance, apart)


@kernel
def _recall(
    rows: Ints,
    known: Ints,
    squares: Floats,
    clips: Ints,
    apart: int,
    targets: Ints,
    distances: Floats,
) -> None:
    for jump in range(len(rows)):
        _insert(
            targets[rows[jump]], distances[rows[jump]], clips, known[jump], squares[jump], apart
        )


@inline
def _descend(
    states: Floats, clips: Ints, enterable: Bools, seen: Ints, frame: int, at: int
) -> tuple[int, float]:
    """Slide along a clip to where it is most like `frame`."""
    start, best = at, _squared(states, frame, at)
    for step in (1, -1):
        while (
            0 <= at + step < len(states) and enterable[at + step] and clips[at + step] == clips[at]
        ):
            distance = _squared(states, frame, at + step)
            if distance >= best:
                break
            at, best = at + step, distance
            seen[at] = frame
        if at != start:
            break
    return at, best


@inline
def _insert(
    targets: Ints, distances: Floats, clips: Ints, at: int, distance: float, apart: int
) -> None:
    """Keep the row sorted, with only the nearer of two targets that are close in time."""
    hole = len(targets) - 1
    for slot in range(len(targets)):
        if (
            targets[slot] >= 0
            and abs(targets[slot] - at) < apart
            and clips[targets[slot]] == clips[at]
        ):
            hole = slot
            break
    if distance >= distances[hole]:
        return
    while hole and distances[hole - 1] > distance:
        targets[hole], distances[hole] = targets[hole - 1], distances[hole - 1]
        hole -= 1
    targets[hole], distances[hole] = at, distance
