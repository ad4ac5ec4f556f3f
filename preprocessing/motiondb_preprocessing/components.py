"""The graph's strongly connected components, and its dead ends."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Bools, Ints, dense, lean_kernel


def connections(
    starts: Ints, targets: Ints, distances: Ints, plausible: Ints, plays_on: Bools, segment: int
) -> tuple[Ints, Bools]:
    """Each frame's component, the largest first and -1 on no cycle, and whether it reaches none.

    A frame leads to the next if it `plays_on`, and to the end of the segment of each jump that is
    no longer than its `plausible`. A row's jumps must be the shortest first.
    """
    count = len(plays_on)
    graph = (
        *(dense(starts, np.int64), dense(targets, np.int32), dense(distances, np.uint16)),
        *(dense(plausible, np.int32), segment),
    )
    labels, alive, entered = np.full(count, -1, np.int32), *np.zeros((2, count), bool)
    _tarjan(*graph, dense(plays_on, bool), np.zeros((5, count), np.int32), labels, alive)
    sizes = np.bincount(labels)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    components = np.where(sizes > 1, ranks, -1).astype(np.int32)[labels]

    # A jump within a component also plays the frames that its segment passes over.
    _mark_entered(*graph, components, entered)
    entries, lone = np.flatnonzero(entered), np.flatnonzero(components < 0)
    for offset in range(segment if len(entries) else 0):
        lone = lone[components[lone] < 0]
        passed = lone[(lone >= offset) & entered[np.maximum(lone - offset, 0)]]
        components[passed] = components[passed - offset + segment]
    return components, ~alive


@lean_kernel
def _tarjan(
    starts: Ints,
    targets: Ints,
    distances: Ints,
    plausible: Ints,
    segment: int,
    plays_on: Bools,
    room: Ints,
    labels: Ints,
    alive: Bools,
) -> None:
    """On the rows as they are. scipy would need copies of them that are five times their size."""
    visits, lowest, tried, path, waiting = room[0], room[1], room[2], room[3], room[4]
    clock, depth, height, count = 0, 0, 0, 0
    for root in range(len(labels)):
        onward = -1 if visits[root] else root
        while onward >= 0 or depth:
            if onward >= 0:
                clock += 1
                visits[onward] = lowest[onward] = clock
                path[depth] = waiting[height] = onward
                depth, height = depth + 1, height + 1
            frame, onward = path[depth - 1], -1
            # The step before a row's first is playing on. A step is tried again once it is done.
            for edge in range(starts[frame] - 1 + tried[frame], starts[frame + 1]):
                if edge < starts[frame]:
                    other = frame + 1 if plays_on[frame] else -1
                elif distances[edge] > plausible[frame]:
                    break
                else:
                    other = targets[edge] + segment if targets[edge] != frame else -1
                if other < 0:
                    continue
                if not visits[other]:
                    onward, tried[frame] = other, edge - starts[frame] + 1
                    break
                alive[frame] |= alive[other]
                if labels[other] < 0:
                    lowest[frame] = min(lowest[frame], lowest[other])
            if onward >= 0:
                continue
            depth -= 1
            if lowest[frame] == visits[frame]:
                cyclic = waiting[height - 1] != frame
                while labels[frame] < 0:
                    height -= 1
                    labels[waiting[height]] = count
                    alive[waiting[height]] |= cyclic
                count += 1


@lean_kernel
def _mark_entered(
    starts: Ints,
    targets: Ints,
    distances: Ints,
    plausible: Ints,
    segment: int,
    components: Ints,
    entered: Bools,
) -> None:
    for frame in range(len(components)):
        for edge in range(starts[frame], starts[frame + 1] if components[frame] >= 0 else 0):
            if distances[edge] > plausible[frame]:
                break
            at = targets[edge]
            entered[at] |= at != frame and components[at + segment] == components[frame]
