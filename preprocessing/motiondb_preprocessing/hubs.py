"""Jumps between kinds of motion, in a library so large that a frame's neighbours are all one kind.

With dozens of takes of each movement, the graph would fall apart into those movements. So a few
clips are chosen that are a jump away from all the rest, and are linked among themselves as well.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from motiondb.kernels import Bools, Floats, Ints
from motiondb_preprocessing.neighbours import Found

MOST_SECONDS = 5400.0  # of capture, without mirror images. The hubs of more have hubs in turn.
COVERED = 0.8  # a clip is no hub if this share of its frames has a neighbour in one
MOST_SHARE = 0.5  # of the frames; more hubs than this would only repeat the jumps that there are
_LOOKED_AT = 16  # frames of each clip


class Jumps(NamedTuple):
    """Among the `frames` of some hubs: by row, the shortest first."""

    frames: Ints
    rows: Ints
    targets: Ints
    metres: Floats


def hub_jumps(
    near: Ints,
    clips: Ints,
    twins: Ints | None,
    fps: float,
    search: Callable[[Ints, Ints | None], Found],
) -> Iterator[Jumps]:
    """`near` is each frame's neighbours. `search` finds those among some of the frames."""
    frames: Ints = np.arange(len(clips))
    while len(frames) > MOST_SECONDS * fps * (1 if twins is None else 2):
        chosen = _hubs(near, clips[frames], twins)
        if chosen.mean() > MOST_SHARE:
            return
        frames = frames[chosen]
        twins = None if twins is None else (np.cumsum(chosen) - 1)[twins[chosen]]
        (near, distances), step = search(frames, twins)
        rows = np.repeat(frames.astype(np.int32), (found := near >= 0).sum(axis=1))
        yield Jumps(
            frames, rows, frames[near[found]].astype(np.int32), distances[found] * np.float32(step)
        )


def _hubs(near: Ints, clips: Ints, twins: Ints | None) -> Bools:
    chosen = np.zeros(len(clips) + 1, bool)  # the last is for a neighbour that is not there
    edges = np.flatnonzero(np.diff(clips, prepend=-1, append=-1)).tolist()
    for start, stop in pairwise(edges):
        if twins is not None and twins[start] < start:
            continue
        some = near[start : stop : max((stop - start) // _LOOKED_AT, 1)]
        if chosen[some].any(axis=1).mean() < COVERED:
            chosen[start:stop] = True
            if twins is not None:
                chosen[twins[start:stop]] = True
    return chosen[:-1]
