"""The neighbours that an earlier build found, for the frames that are still there."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from motiondb.database.lazy import in_chunks
from motiondb.kernels import Bools, Ints, dense, lean_kernel
from motiondb_preprocessing.sliding import NONE, Frames, Lists, insert


class Earlier(NamedTuple):
    """A checked graph with its distances in steps, and where each of its frames is now, or -1."""

    starts: Ints
    targets: Ints
    distances: Ints
    step: float
    now: Ints
    reach: float  # metres; a farther neighbour was not kept


def recalled(earlier: Earlier, step: float, known: Frames, lists: Lists) -> tuple[Bools, Bools]:
    """Fills the lists. Tells which frames are new, and which of all must search afresh."""
    starts, now = dense(earlier.starts, np.int64), dense(earlier.now, np.int64)
    if len(now) != len(starts) - 1 or now.max() >= len(lists.targets):
        raise ValueError("the earlier frames do not fit the present ones")
    graph = dense(earlier.targets, np.int32), dense(earlier.distances, np.uint16), now
    new = np.ones(len(lists.targets), bool)
    new[now[now >= 0]] = False
    stale, ratio = new.copy(), earlier.step / step

    def fill(rows: slice) -> None:
        frames = known.clips, known.stretches, known.spans[1]
        _recall(rows.start, rows.stop, starts, *graph, ratio, *frames, *lists, stale)

    in_chunks(fill, len(now))
    return new, stale


@lean_kernel
def _recall(
    first: int,
    stop: int,
    starts: Ints,
    earlier: Ints,
    lengths: Ints,
    now: Ints,
    ratio: float,
    clips: Ints,
    stretches: Ints,
    apart: int,
    targets: Ints,
    distances: Ints,
    stale: Bools,
) -> None:
    for row in range(first, stop):
        frame, room = now[row], 0
        for edge in range(starts[row], starts[row + 1] if frame >= 0 else 0):
            at = now[earlier[edge]]
            if at < 0 or (at != frame and stretches[at] < 0):
                stale[frame] = True
            elif at != frame:
                distance = min(int(lengths[edge] * ratio + 0.5), NONE - 1)
                room += 1  # they come in order, so the slots after this are still empty
                insert(targets[frame, :room], distances[frame, :room], clips, apart, at, distance)
