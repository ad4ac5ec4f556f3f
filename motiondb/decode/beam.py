"""The forward pass: a beam of hypotheses, ranked by their cost so far plus their outlook.

One wide with the exact outlook it is Viterbi decoding, and one wide with none it is greedy.
"""

from __future__ import annotations

import math

import numpy as np

from motiondb.decode import viterbi
from motiondb.decode.problem import Decoded, Lattice, Tracking, tracking_cost
from motiondb.decode.viterbi import Outlook
from motiondb.decode.walking import Course, aim, lag_to_come, steering, walk
from motiondb.kernels import Floats, Ints, inline, kernel

# A request with more steps times frames than this is decoded in blocks, in bounded memory.
MOST_CELLS = 60_000_000
OVERLAP_STEPS = 40  # how far past a block its outlook sees
# Hypotheses at one frame that are this alike are merged.
MERGE_METRES = 0.15
MERGE_RADIANS = 0.15
WEAR_COST, WEAR_STEPS = 12.0, 200  # of playing frames again at once, and how that fades
TEMPO_CHANGE = 0.09  # the most in one step along a route

# Columns of a hypothesis.
_RANK, _COST, _X, _Z, _FACING_X, _FACING_Z, _ALONG, _STEER, _FRAME, _CHOICE, _PARENT, _KEY = range(
    12
)


def decode(
    lattice: Lattice, tracking: Tracking, course: Course, width: int, foresight: Tracking | None
) -> Decoded:
    """`foresight` is what the outlook is worked out from. With none there is no outlook."""
    steps = len(tracking.wanted)
    lattice.played[:] = -np.inf
    if (len(course.timetable), len(lattice.tolls)) != (steps + 1, steps) or width < 1:
        raise ValueError("the parts of the problem must have the same steps, and the beam a width")
    links, figures = np.empty((steps, width, 3), np.int32), np.empty((steps, width, 2), np.float32)
    alive, survivors = np.zeros((width, _KEY + 1)), 1
    if len(course.guide):
        place, facing = course.guide[0], course.aims[0] or course.directions[0]
        alive[0, _X : _FACING_Z + 1] = place.imag, place.real, facing.imag, facing.real
    block = max(MOST_CELLS // len(lattice.limits), 2 * OVERLAP_STEPS)
    block = steps if steps <= block else block - OVERLAP_STEPS
    for first in range(0, steps, block):
        stop = min(first + block, steps)
        outlook = viterbi.no_outlook(lattice)
        if foresight is not None:
            outlook = viterbi.outlook(lattice, foresight, first, min(stop + OVERLAP_STEPS, steps))
        survivors = _advance(
            lattice, tracking, course, outlook, first, stop, alive, survivors, links, figures
        )

    slots, cost = np.zeros(steps, int), float(alive[0, _COST])
    for step in range(steps - 1, 0, -1):
        slots[step - 1] = links[step, slots[step], 2]
    frames, choices, _ = links[np.arange(steps), slots].T.astype(np.int64)
    if not len(course.guide):
        return Decoded(frames, lattice.advances[choices], cost)
    steers, along = figures[np.arange(steps), slots].T.astype(float)
    heading = float(np.angle(course.aims[0] or course.directions[0]))
    if not course.anchored:
        heading, steers[0] = heading + steers[0], 0
    return Decoded(frames, lattice.advances[choices], cost, steers, along, heading)


@kernel
def _advance(
    lattice: Lattice,
    tracking: Tracking,
    course: Course,
    outlook: Outlook,
    first_step: int,
    stop_step: int,
    alive: Floats,
    survivors: int,
    links: Ints,
    figures: Floats,
) -> int:
    """Take `alive` through these steps, and record each step's survivors, the best first."""
    width, routed = len(alive), len(course.guide) > 0
    leeway = max(1, round(TEMPO_CHANGE * lattice.advances[lattice.usual]))
    pool = np.empty((2 * width + len(lattice.advances), _KEY + 1))
    table = np.empty(1 << int(math.log2(len(pool)) + 3), np.int32)
    for step in range(first_step, stop_step):
        view = min(step - first_step, len(outlook.entering) - 1)
        entering, leaving = outlook.entering[view], outlook.leaving[view]
        count, bound = 0, np.inf
        table.fill(-1)
        for parent in range(survivors):
            state = alive[parent]
            place, along, before = complex(state[_Z], state[_X]), state[_ALONG], int(state[_CHOICE])
            row = int(state[_FRAME]) + lattice.advances[before]
            first, last = (
                (lattice.starts[row], lattice.starts[row + 1]) if step else (0, len(entering))
            )
            for edge in range(first, last):
                frame = int(lattice.targets[edge]) if step else edge
                spent = state[_COST]
                if step:
                    spent += lattice.costs[edge] + (lattice.tolls[step] if frame != row else 0.0)
                if len(lattice.luck) > 1:
                    spent -= lattice.luck[(edge + step * 7919) % len(lattice.luck)]
                if len(lattice.played) > 1:
                    spent += WEAR_COST * math.exp((lattice.played[frame + 1] - step) / WEAR_STEPS)
                if spent + entering[frame] >= bound:
                    continue
                spent += lattice.priors[frame]
                limit, steer = lattice.limits[frame], 0.0
                facing, half = complex(state[_FACING_Z], state[_FACING_X]), complex(1, 0)
                low, high = 0, min(len(lattice.advances), limit - frame - lattice.advances[0] + 1)
                if routed:
                    steer = aim(course, step, frame, limit, place, facing, along)
                if routed and (step or course.anchored):
                    steer, cost = steering(course, steer, along, frame)
                    spent, half = spent + cost, complex(math.cos(steer / 2), math.sin(steer / 2))
                    reach = (leeway if frame == row else 2 * leeway) if step else high
                    low, high = (
                        min(max(low, before - reach), high - 1),
                        min(high, before + reach + 1),
                    )
                elif routed:  # the first segment may be turned for nothing
                    facing *= complex(math.cos(steer), math.sin(steer))
                for choice in range(low, high):
                    total, advance = spent + lattice.tempo_costs[choice], lattice.advances[choice]
                    there, turned, further, ahead = place, facing, along, leaving[frame + advance]
                    if routed and total + ahead < bound:
                        there, turned, further, cost = walk(
                            course, step, frame, advance, place, facing, along, half
                        )
                        total, ahead = (
                            total + cost,
                            ahead + lag_to_come(course, step, further, turned),
                        )
                    if total + ahead < bound:
                        total += tracking_cost(
                            tracking, step, frame, choice, lattice.tempos[choice]
                        )
                    if total + ahead >= bound:
                        continue
                    key = _key(frame + advance, further, turned)
                    slot = _slot(pool, table, key)
                    if table[slot] < 0:
                        table[slot], count = count, count + 1
                    elif pool[table[slot], _RANK] <= total + ahead:
                        continue
                    new = pool[table[slot]]
                    new[_RANK], new[_COST], new[_KEY] = total + ahead, total, key
                    new[_X], new[_Z], new[_ALONG], new[_STEER] = (
                        there.imag,
                        there.real,
                        further,
                        steer,
                    )
                    new[_FACING_X], new[_FACING_Z] = turned.imag, turned.real
                    new[_FRAME], new[_CHOICE], new[_PARENT] = frame, choice, parent
                if count >= 2 * width:
                    count, bound = _keep_best(pool, count, width, table)
        survivors, _ = _keep_best(pool, count, width, table)
        for slot in range(survivors):
            for column in range(_KEY + 1):
                alive[slot, column] = pool[slot, column]
            for column in range(3):
                links[step, slot, column] = pool[slot, _FRAME + column]
            figures[step, slot, 0], figures[step, slot, 1] = pool[slot, _STEER], pool[slot, _ALONG]
        if len(lattice.played) > 1:
            frame = int(pool[0, _FRAME])
            lattice.played[frame : frame + lattice.advances[int(pool[0, _CHOICE])] + 1] = step
    return survivors


@inline
def _key(row: int, along: float, facing: complex) -> int:
    """Equal for hypotheses that are merged."""
    heading = int((facing.real + 1) / MERGE_RADIANS) * 32 + int((facing.imag + 1) / MERGE_RADIANS)
    return (row * 1024 + (int(along / MERGE_METRES) & 1023)) * 1024 + heading


@inline
def _slot(pool: Floats, table: Ints, key: int) -> int:
    """Where `key` is in the hash table, or where it would go."""
    slot = (key * 0x2545F4914F6CDD1D >> 40) & (len(table) - 1)
    while table[slot] >= 0 and pool[table[slot], _KEY] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def _keep_best(pool: Floats, count: int, width: int, table: Ints) -> tuple[int, float]:
    """Sort the pool and cut it to `width`. Gives its size, and the rank for a newcomer to beat."""
    order, old = np.argsort(pool[:count, _RANK].copy()), pool[:count].copy()
    for slot in range(len(table)):
        table[slot] = -1
    for rank in range(min(count, width)):
        for column in range(pool.shape[1]):
            pool[rank, column] = old[order[rank], column]
        table[_slot(pool, table, int(pool[rank, _KEY]))] = rank
    return min(count, width), pool[width - 1, _RANK] if count >= width else np.inf
