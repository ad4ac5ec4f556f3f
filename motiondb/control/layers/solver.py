"""Whole-body IK within joint limits.

It finds the pose nearest to the one that it is given which meets some pulls, each as firmly as it
asks: Gauss-Newton in the pulls' own space, which is the smaller, with the limits as an active set.
It starts from the last step's answer, so that a few rounds are enough.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from motiondb.control.layers.body import PARENT, REGION, Body, Feed, place_joints
from motiondb.control.layers.limits import SHIFT, TOP
from motiondb.control.layers.transforms import (
    exponential,
    logarithm,
    place_at,
    put_place,
    signed,
    times,
)
from motiondb.joins.live.cast import Record, Records
from motiondb.joins.live.springs import clamped, put, undone
from motiondb.kernels import Floats, lean
from motiondb.motion.quat import (
    Quat,
    Vector,
    cross,
    dot,
    minus,
    plus,
    product,
    quat_at,
    rotated,
    size_of,
    vector_at,
)

MOST_PULLS = 32
MET, CONVERGED, LONGEST_STEP = 1e-7, 1e-3, 0.35  # metres or radians
# A state has three columns for each of these: the pose that was given, where it is, its limits,
# its last change, and where and how loosely it would rest; and those of one round: the step, the
# give, whether it is off its limits, and the curvature that the pulls add.
GIVEN, NOW, LOW, HIGH, LAST, EASY, SLACK, STEP, GIVE, FREE, CURVE, COLUMNS = range(0, 36, 3)

PULL = np.dtype(
    [
        ("joint", "i8"),
        ("turning", "?"),  # whether it asks for a rotation, and not a place
        ("goal", "f8", 4),
        ("soft", "f8"),  # the variance of its miss
        ("yielding", "f8"),  # more variance for each metre of miss, which caps its force
    ]
)


class Solver(NamedTuple):
    pulls: Records
    state: Floats  # (slots, COLUMNS)
    rates: Floats  # (3 * slots + 2, 3 * MOST_PULLS): the Jacobian, the misses, and the last forces
    system: Floats

    @classmethod
    def room_for(cls, slots: int) -> Solver:
        rows = 3 * MOST_PULLS
        state, rates = np.zeros((slots, COLUMNS)), np.zeros((3 * slots + 2, rows))
        return cls(np.zeros(MOST_PULLS, PULL), state, rates, np.zeros((rows, rows)))


@lean
def pull(solver: Solver, count: int, joint: int, goal: Vector, soft: float, yielding: float) -> int:
    own = solver.pulls[count]
    own.joint, own.turning, own.soft, own.yielding = joint, False, soft, yielding
    own.goal[0], own.goal[1], own.goal[2] = goal
    return count + 1


@lean
def twist(solver: Solver, count: int, joint: int, goal: Quat, soft: float, yielding: float) -> int:
    own = solver.pulls[count]
    own.joint, own.turning, own.soft, own.yielding = joint, True, soft, yielding
    own.goal[0], own.goal[1], own.goal[2], own.goal[3] = goal
    return count + 1


@lean
def solve(
    body: Body,
    slots: Records,
    solver: Solver,
    count: int,
    work: Feed,
    strict: bool,
    inertia: float,
    rounds: int,
) -> None:
    """A joint that is given outside its limits goes no further out.

    If `strict`, it is brought in as far as its region is novel. With `inertia`, from 0 to 1, the
    change stays nearer to the last one.
    """
    state, facts, start = solver.state, work.facts[0], quat_at(work.local, body.top)
    busy = False
    for number in range(count):
        busy = busy or size_of(_miss(solver.pulls[number], work.world)) > MET
    for number in range(len(slots)):
        novel = facts.novel[body.links[slots[number].joint, REGION]] * strict
        if novel and not busy:
            busy = _take(slots[number], number, novel, inertia, work.local, state[number])
    for number in range(len(slots)):
        if busy:
            novel = facts.novel[body.links[slots[number].joint, REGION]] * strict
            _take(slots[number], number, novel, inertia, work.local, state[number])
        else:
            for axis in range(3):
                state[number, LAST + axis] = 0.0
    if not busy:
        return
    for _ in range(rounds):
        _pose(body, slots, state, start, work)
        if _improve(body, slots, solver, count, start, work.world) < CONVERGED:
            break
    _pose(body, slots, state, start, work)
    for number in range(len(slots)):
        for axis in range(3):
            state[number, LAST + axis] = state[number, NOW + axis] - state[number, GIVEN + axis]


@lean
def _quat(values: Floats) -> Quat:
    return values[0], values[1], values[2], values[3]


@lean
def _miss(own: Record, world: Floats) -> Vector:
    if not own.turning:
        return minus((own.goal[0], own.goal[1], own.goal[2]), place_at(world, own.joint))
    turn = product(_quat(own.goal), undone(quat_at(world, own.joint)))
    return logarithm(signed(turn, turn[3]))


@lean
def _take(
    slot: Record, number: int, novel: float, inertia: float, local: Floats, own: Floats
) -> bool:
    """Read a joint of the given pose into its state. Tells whether it had to be brought in."""
    given, origin, brought = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0), False
    if number == SHIFT:
        given = origin = place_at(local, slot.joint)
    elif number > TOP:
        turn = product(undone(_quat(slot.left)), quat_at(local, slot.joint))
        turn = product(turn, undone(_quat(slot.right)))
        given = logarithm(signed(turn, turn[3]))
    for axis in range(3):
        low, high = origin[axis] + slot.low[axis], origin[axis] + slot.high[axis]
        value = given[axis] + novel * (clamped(given[axis], low, high) - given[axis])
        low, high = min(low, value), max(high, value)
        own[GIVEN + axis], own[LOW + axis], own[HIGH + axis] = value, low, high
        own[EASY + axis] = value + inertia * own[LAST + axis]
        own[SLACK + axis] = (1 - inertia) * slot.give[axis] ** 2
        own[NOW + axis] = clamped(value + own[LAST + axis], low, high)
        own[FREE + axis] = low < own[NOW + axis] < high or not own[LAST + axis]
        brought = brought or abs(value - given[axis]) > MET
    return brought


@lean
def _pose(body: Body, slots: Records, state: Floats, start: Quat, work: Feed) -> None:
    put_place(work.local, body.top, vector_at(state[:, NOW:], SHIFT))
    for number in range(TOP, len(slots)):
        slot, turn = slots[number], exponential(vector_at(state[:, NOW:], number))
        left = start if number == TOP else _quat(slot.left)
        put(work.local, slot.joint, product(product(left, turn), _quat(slot.right)))
    place_joints(body, work)


@lean
def hangs(body: Body, joint: int, top: int) -> bool:
    while joint > top:
        joint = body.links[joint, PARENT]
    return joint == top


@lean
def _differentiate(
    body: Body, slots: Records, solver: Solver, count: int, start: Quat, world: Floats
) -> None:
    rates, state, forces = solver.rates, solver.state, solver.rates[-1]
    for number in range(len(slots)):
        slot, own, now = slots[number], state[number], vector_at(state[:, NOW:], number)
        frame = start
        if number > TOP:
            frame = product(quat_at(world, body.links[slot.joint, PARENT]), _quat(slot.left))
        square = dot(now, now) + 1e-8
        angle = math.sqrt(square)
        first, second = (1 - math.cos(angle)) / square, (1 - math.sin(angle) / angle) / square
        for axis in range(3):
            row, unit = (
                rates[3 * number + axis],
                (1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2)),
            )
            across = cross(now, unit)
            about = plus(unit, plus(times(across, first), times(cross(now, across), second)))
            about, curve = rotated(frame, about), 0.0
            for at in range(count):
                one, rate = solver.pulls[at], (0.0, 0.0, 0.0)
                if slot.give[axis] and hangs(body, one.joint, slot.joint):
                    if number == SHIFT:
                        rate = times(unit, 1.0 - one.turning)
                    elif one.turning:
                        rate = about
                    else:
                        arm = minus(place_at(world, one.joint), place_at(world, slot.joint))
                        rate = cross(about, arm)
                        force = forces[3 * at], forces[3 * at + 1], forces[3 * at + 2]
                        curve += abs(dot(force, cross(about, rate)))
                row[3 * at], row[3 * at + 1], row[3 * at + 2] = rate
            own[CURVE + axis] = curve


@lean
def _improve(
    body: Body, slots: Records, solver: Solver, count: int, start: Quat, world: Floats
) -> float:
    """One round. Gives the most that anything changed."""
    _differentiate(body, slots, solver, count, start, world)
    rates, state, system, rows = solver.rates, solver.state, solver.system, 3 * count
    misses, forces = rates[-2], rates[-1]
    for at in range(count):
        one = solver.pulls[at]
        miss = _miss(one, world)
        for row in range(3 * at, 3 * at + 3):
            misses[row] = miss[row - 3 * at]
            for column in range(row):
                system[row, column] = 0.0
            system[row, row] = one.soft + one.yielding * size_of(miss)
    for number in range(len(slots)):
        own = state[number]
        for axis in range(3):
            # A hard pull on a straight limb would make it swing to and fro, without this damping.
            square, rate = own[SLACK + axis], rates[3 * number + axis]
            give = own[GIVE + axis] = square / (1 + square * own[CURVE + axis])
            back = (own[EASY + axis] - own[NOW + axis]) / (1 + square * own[CURVE + axis])
            own[STEP + axis] = back
            for row in range(rows if give and own[FREE + axis] else 0):
                if rate[row]:
                    misses[row] -= rate[row] * back
                    factor, line = give * rate[row], system[row]
                    for column in range(row + 1):
                        line[column] += factor * rate[column]
    _cholesky(system, misses, forces, rows)
    longest = 0.0
    for number in range(len(slots)):
        own = state[number]
        for axis in range(3):
            rate, torque = rates[3 * number + axis], 0.0
            for row in range(rows):
                torque += rate[row] * forces[row]
            own[STEP + axis] += own[GIVE + axis] * torque
            longest = max(longest, abs(own[STEP + axis]) * own[FREE + axis])
    share, most = min(LONGEST_STEP / max(longest, 1e-12), 1.0), 0.0
    for number in range(len(slots)):
        own = state[number]
        for axis in range(3):
            wanted = own[NOW + axis] + share * own[STEP + axis]
            value = clamped(wanted, own[LOW + axis], own[HIGH + axis])
            most = max(most, abs(value - own[NOW + axis]))
            if own[FREE + axis]:  # one that is set free moves in the next round, with the others
                own[NOW + axis] = value
                most = max(most, abs(wanted - value))
            own[FREE + axis] = value == wanted
    return most


@lean
def _cholesky(system: Floats, sides: Floats, out: Floats, size: int) -> None:
    """Solve with the lower half of `system`, which is used up."""
    for row in range(size):
        line, side = system[row], sides[row]
        for column in range(row + 1):
            other, total = system[column], line[column]
            for at in range(column):
                total -= line[at] * other[at]
            if column < row:
                line[column] = total * other[column]
                side -= line[column] * out[column]
            else:
                line[row] = 1 / math.sqrt(max(total, 1e-18))
        out[row] = side * line[row]
    for row in range(size - 1, -1, -1):
        out[row] *= system[row, row]
        for column in range(row):
            out[column] -= system[row, column] * out[row]
