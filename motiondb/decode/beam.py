"""Beam search, for requests whose state includes a place. One wide, it is greedy decoding."""

from __future__ import annotations

import math

import numpy as np

from motiondb.decode.problem import Decoded, Lattice, Tracking, tracking_cost
from motiondb.decode.walking import Course, aim, steering, walk
from motiondb.kernels import Floats, Ints, inline, kernel

WIDTH = 1200
MOST_CELLS = 20_000_000  # steps times width; a longer request gets a narrower beam
# Hypotheses at one frame that are this alike are merged.
MERGE_METRES = 0.15
MERGE_RADIANS = 0.15
MERGE_SECONDS = 0.03
TEMPO_CHANGE = 0.09  # the most in one step

# Columns of a hypothesis.
_COST, _X, _Z, _FACING_X, _FACING_Z, _ALONG, _STEER, _FRAME, _CHOICE, _PARENT, _KEY = range(11)


def beam_search(
    lattice: Lattice, tracking: Tracking, course: Course, width: int = WIDTH
) -> Decoded:
    steps = len(tracking.wanted)
    if len(course.timetable) != steps + 1:
        raise ValueError("the timetable and the tracked values must have the same steps")
    width = max(1, min(width, MOST_CELLS // steps))
    links, figures = np.empty((steps, width, 3), np.int32), np.empty((steps, width, 2), np.float32)
    cost = _search(lattice, tracking, course, links, figures)
    slots = np.zeros(steps, int)
    for step in range(steps - 1, 0, -1):
        slots[step - 1] = links[step, slots[step], 2]
    frames, choices, _ = links[np.arange(steps), slots].T.astype(np.int64)
    if not len(course.guide):
        return Decoded(frames, lattice.advances[choices], cost)
    steers, along = figures[np.arange(steps), slots].T.astype(float)
    heading = float(np.angle(course.directions[0]) + steers[0])
    return Decoded(
        frames, lattice.advances[choices], cost, np.append(0, steers[1:]), along, heading
    )


@kernel
def _search(
    lattice: Lattice, tracking: Tracking, course: Course, links: Ints, figures: Floats
) -> float:
    """Fill each step's survivors, the best first, and give the cost of the best at the end."""
    steps, width = links.shape[0], links.shape[1]
    routed, segment = len(course.guide) > 0, lattice.advances[lattice.usual]
    leeway = max(1, round(TEMPO_CHANGE * segment))
    grain = max(1, round(MERGE_SECONDS * segment / course.seconds)) if routed else 1
    alive, pool = np.zeros((width, 11)), np.empty((2 * width + len(lattice.advances), 11))
    table = np.empty(1 << int(math.log2(len(pool)) + 3), np.int32)
    if routed:
        alive[0, _X], alive[0, _Z] = course.guide[0].imag, course.guide[0].real
        alive[0, _FACING_X], alive[0, _FACING_Z] = (
            course.directions[0].imag,
            course.directions[0].real,
        )
    survivors = 1
    for step in range(steps):
        count, bound = _keep_best(pool, 0, width, table)
        for parent in range(survivors):
            state = alive[parent]
            place, along = complex(state[_Z], state[_X]), state[_ALONG]
            before = int(state[_CHOICE])
            row = int(state[_FRAME]) + lattice.advances[before]
            first, last = (
                (lattice.starts[row], lattice.starts[row + 1]) if step else (0, len(lattice.limits))
            )
            for edge in range(first, last):
                frame = np.int64(lattice.targets[edge]) if step else edge
                entering = state[_COST] + (lattice.costs[edge] if step else 0.0)
                if entering >= bound:
                    break
                entering += lattice.priors[frame]
                if entering >= bound:
                    continue
                limit, steer = lattice.limits[frame], 0.0
                facing, half = complex(state[_FACING_Z], state[_FACING_X]), complex(1, 0)
                if routed:
                    steer = aim(course, frame, limit, place, facing, along)
                    if step:
                        steer, cost = steering(course, steer)
                        entering += cost
                        if entering >= bound:
                            continue
                        half = complex(math.cos(steer / 2), math.sin(steer / 2))
                    else:  # the first segment may be turned for nothing
                        facing *= complex(math.cos(steer), math.sin(steer))
                low, high = 0, min(len(lattice.advances), limit - frame - lattice.advances[0] + 1)
                if step and routed:
                    reach = leeway if frame == row else 2 * leeway
                    low, high = (
                        min(max(low, before - reach), high - 1),
                        min(high, before + reach + 1),
                    )
                for choice in range(low, high):
                    total, advance = (
                        entering + lattice.tempo_costs[choice],
                        lattice.advances[choice],
                    )
                    there, turned, further = place, facing, along
                    if routed and total < bound:
                        there, turned, further, cost = walk(
                            course, step, frame, advance, place, facing, along, half
                        )
                        total += cost
                    if total < bound:
                        total += tracking_cost(
                            tracking, step, frame, choice, lattice.tempos[choice]
                        )
                    if total >= bound:
                        continue
                    key = (frame + advance) // grain
                    key = key * 1024 + (int(further / MERGE_METRES) & 1023)
                    key = key * 1024 + int((turned.real + 1) / MERGE_RADIANS) * 32
                    key += int((turned.imag + 1) / MERGE_RADIANS)
                    slot = _slot(pool, table, key)
                    if table[slot] < 0:
                        table[slot], count = count, count + 1
                    elif pool[table[slot], _COST] <= total:
                        continue
                    new = pool[table[slot]]
                    new[_COST], new[_X], new[_Z] = total, there.imag, there.real
                    new[_FACING_X], new[_FACING_Z] = turned.imag, turned.real
                    new[_ALONG], new[_STEER], new[_KEY] = further, steer, key
                    new[_FRAME], new[_CHOICE], new[_PARENT] = frame, choice, parent
                if count >= 2 * width:
                    count, bound = _keep_best(pool, count, width, table)
        survivors, _ = _keep_best(pool, count, width, table)
        for slot in range(survivors):
            for column in range(11):
                alive[slot, column] = pool[slot, column]
            for column in range(3):
                links[step, slot, column] = pool[slot, _FRAME + column]
            figures[step, slot, 0], figures[step, slot, 1] = pool[slot, _STEER], pool[slot, _ALONG]
    return alive[0, _COST]


@inline
def _slot(pool: Floats, table: Ints, key: int) -> int:
    """Where `key` is in the hash table, or where it would go."""
    slot = (key * 0x2545F4914F6CDD1D >> 40) & (len(table) - 1)
    while table[slot] >= 0 and pool[table[slot], _KEY] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def _keep_best(pool: Floats, count: int, width: int, table: Ints) -> tuple[int, float]:
    """Sort the pool and cut it to `width`. Gives its size, and the cost that a newcomer must beat."""
    order, old = np.argsort(pool[:count, _COST].copy()), pool[:count].copy()
    for slot in range(len(table)):
        table[slot] = -1
    for rank in range(min(count, width)):
        for column in range(pool.shape[1]):
            pool[rank, column] = old[order[rank], column]
        table[_slot(pool, table, np.int64(pool[rank, _KEY]))] = rank
    return min(count, width), pool[width - 1, _COST] if count >= width else np.inf
