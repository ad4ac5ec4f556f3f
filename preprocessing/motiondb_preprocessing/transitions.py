"""Estimating the Markov model from how alike frames are."""

from __future__ import annotations

import numpy as np

from motiondb import progress
from motiondb.database.graph import PLAUSIBLE_SIGMAS, Graph, Likelihoods, Stepped
from motiondb.database.lazy import in_chunks
from motiondb.kernels import Bools, Floats, Ints, dense, lean_kernel
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb_preprocessing.components import connections
from motiondb_preprocessing.hubs import hub_jumps
from motiondb_preprocessing.neighbours import NEIGHBOURS, Found, find_neighbours
from motiondb_preprocessing.recalling import Earlier
from motiondb_preprocessing.sliding import NONE, Lists, crowded
from motiondb_preprocessing.stepped_states import States
from motiondb_preprocessing.workers import Workers

SEGMENT_SECONDS = 0.2
SIGMA_RANGE = (0.04, 0.08)  # metres, for an adult
# The weight of a perfect jump beside playing on. It is small so that well-connected frames are
# about as likely to play on as rare ones, and a decoder has no reason to seek out the rare.
JUMP_WEIGHT = 0.5 / NEIGHBOURS
FARTHEST_SIGMAS = 5.0  # a longer jump is kept only where there is no other way on
RETURNED, MOST_RETURNED = 8, 8  # a frame's nearest few also lead back to it
_ROWS = 2**18  # in one call of a kernel, which Ctrl-C waits for


def segment_frames(fps: float) -> int:
    return max(1, round(SEGMENT_SECONDS * fps))


def estimate_graph(
    states: States,
    clips: Ints,
    sound: Bools,
    fps: float,
    size: float,
    *,
    anchored: Bools | None = None,
    earlier: Earlier | None = None,
    twins: Ints | None = None,
    workers: Workers | None = None,
) -> Graph:
    """`clips` is each frame's clip, and `size` is the body's.

    No jump enters or leaves an `anchored` frame, unless there is no other way on.
    """
    segment = segment_frames(fps)
    plays_on = np.append(sound[:-1] & sound[1:] & (clips[:-1] == clips[1:]), False)
    limits = signals.next_true(~plays_on).astype(np.int32)
    playable = limits - np.arange(len(clips)) >= segment
    free = playable if anchored is None or anchored[playable].all() else playable & ~anchored
    near, step = find_neighbours(
        states, clips, free, fps, size, twins=twins, earlier=earlier, workers=workers
    )

    def among(frames: Ints, twins: Ints | None) -> Found:
        own = states.of_frames(frames), clips[frames], free[frames]
        return find_neighbours(*own, fps, size, twins=twins, workers=workers)

    farther = list(hub_jumps(near.targets, clips, twins, fps, among))
    progress.tell("Joining the graph", 0, 2)
    usual = step * _usual(near.distances[sound & (free | ~playable), :4], cut=earlier is not None)
    sigma = float(np.clip(usual, *np.multiply(SIGMA_RANGE, size)))
    stuck = np.flatnonzero(~playable & (near.targets[:, 0] < 0))
    near.targets[stuck, 0], metres = _escapes(states, stuck, free)
    near.distances[stuck, 0] = np.minimum(np.rint(metres / step), NONE - 1)

    farthest = np.where(playable, free * min(int(FARTHEST_SIGMAS * sigma / step), NONE), NONE)
    starts, targets, steps = _rows(near, dense(farthest, np.uint16), playable, free)
    del near
    for _, rows, more, metres in farther:
        # One that is no longer than its row's last jump is as good as there already.
        own = np.rint(metres / step)
        kept = (own > steps[starts[rows + 1] - 1] + 1) & (own < farthest[rows])
        ends = starts[rows[kept] + 1]
        targets, steps = np.insert(targets, ends, more[kept]), np.insert(steps, ends, own[kept])
        starts[1:] += np.bincount(rows[kept], minlength=len(clips)).cumsum()
    progress.tell("Joining the graph", 1, 2)
    plausible = np.where(sound, min(int(PLAUSIBLE_SIGMAS * sigma / step), NONE), -1)
    components, dead_ends = connections(starts, targets, steps, plausible, plays_on, segment)
    progress.tell("Joining the graph", 2, 2)
    distances = Stepped(steps, step)
    chances = Likelihoods(starts, targets, distances, sigma, JUMP_WEIGHT)
    hubs = np.isin(np.arange(len(clips)), farther[0].frames) if farther else None
    parts = starts, targets, chances, distances, limits, components, dead_ends
    return Graph(*parts, segment, sigma, hubs)


def _usual(distances: Ints, *, cut: bool) -> int:
    """The median. If the lists were `cut` to an earlier graph's jumps, a gap was a far one."""
    counts = np.bincount(distances[:, (distances != NONE).any(axis=0)].ravel(), minlength=NONE + 1)
    counts[NONE] *= cut
    return int(np.searchsorted(counts.cumsum(), counts.sum() / 2))


def _rows(near: Lists, farthest: Ints, playable: Bools, free: Bools) -> tuple[Ints, Ints, Ints]:
    """As CSR: playing on, the jumps under `farthest`, and the nearest of all those reversed.

    The reversed ones let a rare clip be entered.
    """
    count, back = len(farthest), Lists.empty(len(farthest), MOST_RETURNED)
    sizes = playable.astype(np.int64)
    for at in range(0, count, _ROWS):
        _count(at, min(at + _ROWS, count), *near, farthest, dense(free, bool), *back, sizes)
    starts = np.append(0, np.cumsum(sizes))
    out = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.uint16)
    given = *near, farthest, dense(playable, bool), *back, starts, *out
    in_chunks(lambda rows: _merge(rows.start, rows.stop, *given), count)
    return starts, *out


@lean_kernel
def _count(
    first: int,
    stop: int,
    targets: Ints,
    distances: Ints,
    farthest: Ints,
    free: Bools,
    back_targets: Ints,
    back_distances: Ints,
    sizes: Ints,
) -> None:
    for row in range(first, stop):
        for slot in range(targets.shape[1]):
            at, distance = targets[row, slot], distances[row, slot]
            if distance >= farthest[row]:
                break
            sizes[row] += 1
            if slot >= RETURNED or not free[row] or crowded(targets[at], row, 3):
                continue
            own, lengths, hole = back_targets[at], back_distances[at], MOST_RETURNED - 1
            if distance < lengths[hole]:
                sizes[at] += lengths[hole] == NONE
                while hole and lengths[hole - 1] > distance:
                    own[hole], lengths[hole] = own[hole - 1], lengths[hole - 1]
                    hole -= 1
                own[hole], lengths[hole] = row, distance


@lean_kernel
def _merge(
    first: int,
    stop: int,
    targets: Ints,
    distances: Ints,
    farthest: Ints,
    playable: Bools,
    back_targets: Ints,
    back_distances: Ints,
    starts: Ints,
    out_targets: Ints,
    out_distances: Ints,
) -> None:
    for row in range(first, stop):
        slot, other = 0, 0
        if playable[row]:
            out_targets[starts[row]], out_distances[starts[row]] = row, 0
        for edge in range(starts[row] + playable[row], starts[row + 1]):
            own = distances[row, slot] if slot < targets.shape[1] else NONE
            back = back_distances[row, other] if other < MOST_RETURNED else NONE
            if own < farthest[row] and own <= back:
                out_targets[edge], out_distances[edge] = targets[row, slot], own
                slot += 1
            else:
                out_targets[edge], out_distances[edge] = back_targets[row, other], back
                other += 1


def _escapes(states: States, stuck: Ints, playable: Bools) -> tuple[Ints, Floats]:
    """For frames that have no way on: the start of the most similar stretch of motion."""
    if not len(stuck):
        return stuck, np.zeros(0)
    firsts = np.array([start for start, _ in signals.runs(playable)])
    entries, own = states[firsts], states[stuck]
    nearest = np.array([rot.length(entries - state).argmin() for state in own], int)
    return firsts[nearest], rot.length(own - entries[nearest])
