"""Sliding guesses along their clips to where they are most like a frame, and keeping the best."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from motiondb.database.lanes import LANES, load_pairs, no_sums, plus_gaps, total_of
from motiondb.kernels import Bools, Ints, dense, inline, lean_kernel

NONE = 2**16 - 1  # the distance of an empty slot
_REMEMBERED = 2**12  # frames that a frame's guesses have passed, so that none is tried twice


class Frames(NamedTuple):
    """What is known of each frame. No two states are more than 32,767 apart."""

    states: Ints  # (frames, a multiple of 2 * LANES) int16
    clips: Ints  # int32
    stretches: Ints  # int32: the same along frames that may be entered, and -1 on any other
    spans: Ints  # in frames: no neighbour is this near its own frame; nor two this near each other


class Lists(NamedTuple):
    """For some frames, their neighbours and how far those are, the nearest first."""

    targets: Ints  # (rows, width) int32, padded with -1
    distances: Ints  # likewise uint16, padded with NONE

    @classmethod
    def empty(cls, rows: int, width: int) -> Lists:
        return cls(np.full((rows, width), -1, np.int32), np.full((rows, width), NONE, np.uint16))

    def of(self, rows: Ints) -> Lists:
        return Lists(self.targets.take(rows, axis=0), self.distances.take(rows, axis=0))


def improve(
    lists: Lists, known: Frames, frames: Ints, asked: Bools, guesses: Ints, followed: Bools
) -> None:
    """The `lists` of `frames` gain from the `guesses` of those that were `asked`, padded with -1.

    A neighbour that is to be `followed` is then tried for the frames after and before too, as its
    clip plays on. That finds most of them, and a search is needed only now and then.
    """
    if not (
        len(lists.targets) == len(frames) == len(asked)
        and len(followed) == len(known.states)
        and len(guesses) == asked.sum()
        and max(frames.max(initial=0), guesses.max(initial=0)) < len(known.states)
    ):
        raise ValueError("the frames, their lists and their guesses do not fit together")
    rows = dense(np.where(asked, np.cumsum(asked) - 1, -1), np.int64)
    seen, mask = np.full(_REMEMBERED, -1), dense(followed, bool)
    for way in (1, -1):
        own = dense(guesses if way > 0 else guesses[:, :0], np.int32)
        _improve(*lists, *known, dense(frames, np.int64), rows, own, mask, way, seen)


@inline
def squared(states: Ints, a: int, b: int) -> int:
    sums, width = no_sums(), states.shape[1]
    for at in range(0, width, 2 * LANES):
        sums = plus_gaps(
            sums, load_pairs(states, a * width + at), load_pairs(states, b * width + at)
        )
    return total_of(sums)


@lean_kernel
def _improve(
    targets: Ints,
    distances: Ints,
    states: Ints,
    clips: Ints,
    stretches: Ints,
    spans: Ints,
    frames: Ints,
    rows: Ints,
    guesses: Ints,
    followed: Bools,
    way: int,
    seen: Ints,
) -> None:
    for step in range(len(frames)):
        row = step if way > 0 else len(frames) - 1 - step
        frame, mine = frames[row], targets[row]
        follows = step > 0 and frames[row - way] == frame - way
        inherited = targets.shape[1] if follows and clips[frame - way] == clips[frame] else 0
        if way < 0 and inherited:
            for at in mine:
                if at >= 0 and followed[at]:
                    for near in range(at - 1, at + 2):
                        seen[near % _REMEMBERED] = frame << 32 | near
        for slot in range(inherited + (guesses.shape[1] if rows[row] >= 0 else 0)):
            if slot >= inherited:
                at = guesses[rows[row], slot - inherited] + 0
                if at < 0:
                    break
            else:
                at = targets[row - way, slot] + 0
                if at < 0 or not followed[at]:
                    continue
                if 0 <= at + way < len(states) and stretches[at + way] == stretches[at]:
                    at += way
            if stretches[at] < 0 or seen[at % _REMEMBERED] == frame << 32 | at:
                continue
            at, square = _slide(states, stretches, seen, frame, at)
            if square >= 0 and (clips[at] != clips[frame] or abs(at - frame) >= spans[0]):
                insert(mine, distances[row], clips, spans[1], at, int(math.sqrt(square) + 0.5))


@inline
def _slide(states: Ints, stretches: Ints, seen: Ints, frame: int, at: int) -> tuple[int, int]:
    """Downhill to a local minimum. Its squared distance is -1 if it was found before."""
    start, best = at, squared(states, frame, at)
    seen[at % _REMEMBERED] = frame << 32 | at
    for way in range(1, -2, -2):
        while 0 <= at + way < len(states) and stretches[at + way] == stretches[at]:
            square = squared(states, frame, at + way)
            if square >= best:
                break
            at, best = at + way, square
            if seen[at % _REMEMBERED] == frame << 32 | at:
                return at, -1
            seen[at % _REMEMBERED] = frame << 32 | at
        if at != start:
            break
    return at, best


@inline
def insert(targets: Ints, distances: Ints, clips: Ints, apart: int, at: int, distance: int) -> None:
    """Keep the row sorted, with only the nearer of two targets that are close in time."""
    hole = len(targets) - 1
    if distance >= distances[hole]:
        return
    if crowded(targets, at, apart):
        for slot in range(len(targets) - 1, -1, -1):
            other = targets[slot]
            if other >= 0 and abs(other - at) < apart and clips[other] == clips[at]:
                hole = slot
        if distance >= distances[hole]:
            return
    filled = 0
    for slot in range(len(distances)):  # this runs on vectors, and spares moving the empty slots
        filled += distances[slot] != NONE
    hole = min(hole, filled)
    while hole and distances[hole - 1] > distance:
        targets[hole], distances[hole] = targets[hole - 1], distances[hole - 1]
        hole -= 1
    targets[hole], distances[hole] = at, distance


@inline
def crowded(targets: Ints, at: int, apart: int) -> bool:
    """Whether any target is less than `apart` from `at`. With no branch, this runs on vectors."""
    low, found = np.int32(at - apart + 1), False
    for slot in range(len(targets)):
        found |= bool(np.uint32(targets[slot] - low) < np.uint32(2 * apart - 1))
    return found
