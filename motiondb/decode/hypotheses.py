"""One step of the beam: extending its hypotheses, merging those that are alike, and cutting."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from motiondb.decode.problem import Lattice, Tracking, tracking_cost
from motiondb.decode.viterbi import Outlook
from motiondb.decode.walking import Course, aim, lag_to_come, steering, walk
from motiondb.kernels import Floats, Ints, inline, kernel, lean

CYCLE_TOLL = 1e4
WEAR_COST, WEAR_STEPS = 12.0, 200  # of playing frames again at once, and how that fades
WEAR_LAG = 4  # steps after which the hypotheses of a wide beam mostly agree on what has played
TEMPO_CHANGE = 0.09  # the most in one step along a route
STEEPEST = 3.0  # the most that a frame's outlook is taken to be beyond its better node's

# Columns of a hypothesis.
RANK, COST, X, Z, FACING_X, FACING_Z, ALONG, STEER, FRAME, CHOICE, PARENT, KEY = range(12)


class Beam(NamedTuple):
    """The hypotheses, the best first, and for each step how they came about."""

    alive: Floats  # (width, columns)
    links: Ints  # (steps, width, 3): the frame, the choice of advance and the parent
    figures: Floats  # (steps, width, 2): the steering and the metres along
    recall: int  # steps within which playing frames again has a toll
    # Hypotheses at one frame that are this alike are merged.
    merge_metres: float
    merge_radians: float


class _Pool(NamedTuple):
    rows: Floats
    table: Ints  # a hash table of them


@kernel
def advance(
    lattice: Lattice,
    tracking: Tracking,
    course: Course,
    outlook: Outlook,
    beam: Beam,
    step: int,
    survivors: int,
) -> int:
    """Take the beam through this step, whose row of the outlook is given. Gives its new size."""
    width = len(beam.alive)
    rows = np.empty((2 * width + len(lattice.advances), KEY + 1))
    pool = _Pool(rows, np.full(1 << int(math.log2(len(rows)) + 2), -1, np.int32))
    turn = edge = count = step - step  # a literal 0 would have the helpers compiled twice
    bound = np.inf
    while turn >= 0:
        turn, edge, count = _extend(
            lattice,
            tracking,
            course,
            outlook,
            beam,
            pool,
            step,
            survivors,
            turn,
            edge,
            count,
            bound,
        )
        order = np.argsort(rows[:count, RANK].copy())[:width]
        count, bound = _keep(pool, order, np.empty((width, KEY + 1)))
    _record(lattice, beam, rows, step, count)
    return count


@lean
def _extend(
    lattice: Lattice,
    tracking: Tracking,
    course: Course,
    outlook: Outlook,
    beam: Beam,
    pool: _Pool,
    step: int,
    survivors: int,
    first_turn: int,
    first_edge: int,
    count: int,
    bound: float,
) -> tuple[int, int, int]:
    """Fill the pool. Gives the turn and edge to go on from, or -1 at the end, and its size."""
    routed, (entering, leaving, shift), (rows, table) = len(course.guide) > 0, outlook, pool
    leeway = max(1, round(TEMPO_CHANGE * lattice.advances[lattice.usual]))
    # Each has two turns. The likeliest transitions go first, and set a bound that most others miss.
    for turn in range(first_turn, 2 * survivors if step else 1):
        parent = turn - survivors * (turn >= survivors)
        state = beam.alive[parent]
        place, along, before = complex(state[Z], state[X]), state[ALONG], int(state[CHOICE])
        row = int(state[FRAME]) + lattice.advances[before]
        first, last = 0, len(lattice.limits)
        if step:
            first = lattice.starts[row] + (turn >= survivors)
            last = lattice.starts[row + 1] if turn >= survivors else first + 1
        for edge in range(max(first, first_edge * (turn == first_turn)), last):
            frame = int(lattice.targets[edge]) if step else edge
            spent = state[COST]
            if step:
                spent += lattice.costs[edge] + (lattice.tolls[step] if frame != row else 0.0)
            if len(lattice.luck) > 1:
                spent -= lattice.luck[(edge + step * 7919) % len(lattice.luck)]
            if len(lattice.played) > 1:
                spent += WEAR_COST * math.exp((lattice.played[frame + 1] - step) / WEAR_STEPS)
            below, above = frame >> shift, (frame + (1 << shift) - 1) >> shift
            if spent + min(entering[below], entering[above]) >= bound:
                continue
            if (spent := spent + lattice.priors[frame]) == np.inf:
                continue
            limit, steer = lattice.limits[frame], 0.0
            facing, half = complex(state[FACING_Z], state[FACING_X]), complex(1, 0)
            low, high = 0, min(len(lattice.advances), limit - frame - lattice.advances[0] + 1)
            if routed:
                steer = aim(course, step, frame, limit, place, facing, along)
            if routed and (step or course.anchored):
                steer, cost = steering(course, steer, along, frame)
                spent, half = spent + cost, complex(math.cos(steer / 2), math.sin(steer / 2))
                reach = (leeway if frame == row else 2 * leeway) if step else high
                low, high = min(max(low, before - reach), high - 1), min(high, before + reach + 1)
            elif routed:  # the first segment may be turned for nothing
                facing *= complex(math.cos(steer), math.sin(steer))
            for choice in range(low, high):
                total, played = spent + lattice.tempo_costs[choice], lattice.advances[choice]
                there, turned, further = place, facing, along
                ahead = _between(leaving, shift, frame + played, limit)
                if routed and total + ahead < bound:
                    there, turned, further, cost = walk(
                        course, step, frame, played, place, facing, along, half
                    )
                    total, ahead = total + cost, ahead + lag_to_come(course, step, further, turned)
                if total + ahead < bound:
                    tempo, most = lattice.tempos[choice], bound - total - ahead
                    total += tracking_cost(tracking, step, frame, choice, tempo, most)
                if total + ahead >= bound:
                    continue
                total += CYCLE_TOLL * _replays(lattice, beam, step, parent, frame, played)
                key = _key(beam, frame + played, further, turned)
                slot = _slot(pool, key)
                if table[slot] < 0:
                    table[slot], count = count, count + 1
                elif rows[table[slot], RANK] <= total + ahead:
                    continue
                new = rows[table[slot]]
                new[RANK], new[COST], new[KEY] = total + ahead, total, key
                new[X], new[Z], new[ALONG], new[STEER] = there.imag, there.real, further, steer
                new[FACING_X], new[FACING_Z] = turned.imag, turned.real
                new[FRAME], new[CHOICE], new[PARENT] = frame, choice, parent
            if count >= 2 * len(beam.alive):
                return turn, edge + 1, count
    return -1, 0, count


@inline
def _between(costs: Floats, shift: int, frame: int, limit: int) -> float:
    """At a frame, from the costs at the nodes to each side."""
    node = frame >> shift
    past = frame - (node << shift)
    if not past or (node + 1) << shift > limit:
        return costs[node]
    below, above = costs[node], costs[node + 1]
    return min(below + (above - below) * past / (1 << shift), min(below, above) + STEEPEST)


@inline
def _replays(lattice: Lattice, beam: Beam, step: int, slot: int, frame: int, played: int) -> bool:
    for earlier in range(step - 1, max(step - beam.recall, 0) - 1, -1):
        start, choice = beam.links[earlier, slot, 0], beam.links[earlier, slot, 1]
        if start < frame + played and frame < start + lattice.advances[choice]:
            return True
        slot = beam.links[earlier, slot, 2]
    return False


@inline
def _key(beam: Beam, row: int, along: float, facing: complex) -> int:
    """Equal for hypotheses that are merged."""
    way = int((facing.real + 1) / beam.merge_radians) * 32 + int(
        (facing.imag + 1) / beam.merge_radians
    )
    return (row * 1024 + (int(along / beam.merge_metres) & 1023)) * 1024 + way


@inline
def _slot(pool: _Pool, key: int) -> int:
    """Where `key` is in the hash table, or where it would go."""
    rows, table = pool
    slot = (key * 0x2545F4914F6CDD1D >> 40) & (len(table) - 1)
    while table[slot] >= 0 and rows[table[slot], KEY] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@lean
def _keep(pool: _Pool, order: Ints, spare: Floats) -> tuple[int, float]:
    """Cut the pool to these rows. Gives its size, and the rank for a newcomer to beat."""
    rows, table = pool
    for slot in range(len(table)):
        table[slot] = -1
    for rank in range(len(order)):
        for column in range(KEY + 1):
            spare[rank, column] = rows[order[rank], column]
    for rank in range(len(order)):
        for column in range(KEY + 1):
            rows[rank, column] = spare[rank, column]
        table[_slot(pool, int(rows[rank, KEY]))] = rank
    return len(order), rows[len(spare) - 1, RANK] if len(order) == len(spare) else np.inf


@lean
def _record(lattice: Lattice, beam: Beam, rows: Floats, step: int, count: int) -> None:
    alive, links, figures = beam.alive, beam.links, beam.figures
    for slot in range(count):
        for column in range(KEY + 1):
            alive[slot, column] = rows[slot, column]
        for column in range(3):
            links[step, slot, column] = rows[slot, FRAME + column]
        figures[step, slot, 0], figures[step, slot, 1] = rows[slot, STEER], rows[slot, ALONG]
    worn, slot = step - WEAR_LAG * (len(alive) > 1), 0
    if len(lattice.played) > 1 and worn >= 0:
        for later in range(step, worn, -1):
            slot = links[later, slot, 2]
        start, choice = links[worn, slot, 0], links[worn, slot, 1]
        for frame in range(start, start + lattice.advances[choice] + 1):
            lattice.played[frame] = worn
