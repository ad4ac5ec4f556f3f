"""The kernel that meets a step's goals, with the feet held where they are."""

from __future__ import annotations

import math

from motiondb.control.layers.body import ANKLES, ROOT, Body, Feed
from motiondb.control.layers.projecting import FLAT, PLANTED
from motiondb.control.layers.solver import MOST_PULLS, Solver, hangs, pull, solve, twist
from motiondb.control.layers.transforms import flat, mixed, place_at, put_vector, times
from motiondb.control.trajectories import ARMS, CHEST, LEGS, NOW, PELVIS, SAMPLES
from motiondb.joins.live.cast import Records
from motiondb.joins.live.springs import about, eased, length, softly, toward, wrapped, yaw
from motiondb.kernels import Floats, lean, lean_kernel
from motiondb.motion.quat import (
    Quat,
    Vector,
    dot,
    minus,
    plus,
    product,
    quat_at,
    rotated,
    size_of,
    vector_at,
)

REACH, LOOK, AIM, LEAN, PUSH, LAG = range(6)  # a lean follows the aim that it is for
# A goal's row. Its EXTRA is a look's forward axis, or an aim's change as the root sees it.
KIND, JOINT, WEIGHT, KEY, PROBE, TARGET, EXTRA, COLUMNS = 0, 1, 2, 3, 4, 5, 8, 11
MOST_GOALS = MOST_PULLS - 4

# For an adult, in metres and radians.
EXACT, FADING, LAGGING = 0.0005, 0.05, 0.08  # how far a goal, a half-faded one and a lag may miss
# Less makes the body strain harder for a target that is out of reach.
YIELDING, STRIKE_YIELDING = 0.012, 0.002
LEANING = 0.02
INERTIA_SECONDS = 0.06  # steadies what a goal leaves free, such as an elbow, and makes it lag
FARTHEST = 1.3  # from the pelvis; a target beyond is reached toward
MOST_YAW, MOST_PITCH, BEHIND = 1.9, 1.2, (math.pi, 2.3)
NEAR = (0.1, 0.8)  # from the head: a look does not turn to a target, and turns to it fully
ROUNDS, FIRST_ROUNDS = 12, 40


@lean_kernel
def meet(
    body: Body, slots: Records, solver: Solver, goals: Floats, work: Feed, fresh: bool
) -> None:
    """Targets are in the world, on the inside axes."""
    facts, world, count, goals_weight = work.facts[0], work.world, 0, 0.0
    back, origin = yaw(-facts.heading), (facts.place.imag, facts.floor, facts.place.real)
    for number in range(len(goals)):
        row = goals[number]
        kind, joint, weight = row[KIND], int(row[JOINT]), row[WEIGHT]
        here, given = place_at(world, joint), vector_at(goals[:, TARGET:], number)
        target, goals_weight = rotated(back, minus(given, origin)), max(goals_weight, weight)
        # A goal that has only begun must not hold its joint against the others.
        soft = (EXACT**2 + (FADING * (1 - weight) / weight) ** 2) * body.size**2
        if kind == LOOK:
            turn = _looking(
                quat_at(world, joint),
                vector_at(goals[:, EXTRA:], number),
                minus(target, here),
                weight,
            )
            count = twist(solver, count, joint, turn, soft + FLAT**2, 4 * YIELDING)
            continue
        yielding = YIELDING
        if kind == REACH:
            goal = mixed(here, _within(body, work, target), weight)
        elif kind == AIM:
            goal, yielding = (
                plus(here, times(_aimed(body, work, goals, number, target), weight)),
                STRIKE_YIELDING,
            )
        elif kind == LEAN:
            goal = plus(here, times(vector_at(goals[:, EXTRA:], number), weight))
            soft += (LEANING * body.size) ** 2
        else:
            goal = plus(here, rotated(back, given))
            yielding = STRIKE_YIELDING if kind == PUSH else YIELDING
            soft += (LAGGING * body.size) ** 2 * (kind == LAG)
        count = pull(solver, count, joint, goal, soft, yielding * body.size)
    for leg in range(2 if body.legged else 0):
        ankle, moved = body.keys[ANKLES[leg]], 0.0
        for number in range(len(goals)):
            joint = int(goals[number, JOINT])
            top = ankle if goals[number, KIND] >= PUSH else body.keys[ANKLES[leg] - 1]
            if hangs(body, joint, top):
                moved = max(moved, goals[number, WEIGHT])
        loose = (FADING * moved / (1.001 - moved)) ** 2
        count = pull(
            solver, count, ankle, place_at(world, ankle), (PLANTED**2 + loose) * body.size**2, 0.0
        )
        count = twist(solver, count, ankle, quat_at(world, ankle), FLAT**2 + 16 * loose, 0.002)
    lag = INERTIA_SECONDS * eased(goals_weight, 0.0, 0.6) * (not fresh)
    inertia = lag / (lag + facts.seconds) if facts.seconds else 0.0
    solve(body, slots, solver, count, work, False, inertia, FIRST_ROUNDS if fresh else ROUNDS)


@lean
def _within(body: Body, work: Feed, target: Vector) -> Vector:
    pelvis = place_at(work.world, body.keys[0])
    away = minus(target, pelvis)
    beyond = max(size_of(away) - FARTHEST * body.size, 0.0)
    less = beyond * (1 - softly(beyond, 0.1 * body.size))
    return minus(target, times(away, less / max(size_of(away), 1e-9)))


@lean
def _limb(work: Feed, key: int, sample: int) -> Vector:
    origin = CHEST if ARMS <= key < LEGS else PELVIS
    return minus(vector_at(work.keys[sample], key), vector_at(work.keys[sample], origin))


@lean
def _aimed(body: Body, work: Feed, goals: Floats, number: int, target: Vector) -> Vector:
    """The change to a striking joint. The body leans for as much as the target is further out.

    The rest grows as the limb stretches, as it would if the limb were turned.
    """
    key, extras, least = int(goals[number, KEY]), goals[:, EXTRA:], (0.3 * body.size) ** 2
    leans = number + 1 < len(goals) and goals[number + 1, KIND] == LEAN
    if goals[number, PROBE] >= 0:  # from where it will land, as the root will see it then
        sample = SAMPLES + int(goals[number, PROBE])
        root, limb = vector_at(work.keys[sample], ROOT), _limb(work, key, sample)
        seen = (flat(target) - complex(root[1], root[0])) * toward(-root[2])
        off = minus(place_at(work.world, body.keys[key]), vector_at(work.keys[NOW], key))
        more = _within(body, work, (seen.imag, target[1], seen.real))
        more = minus(more, plus(vector_at(work.keys[sample], key), off))
        if leans:
            out = plus(limb, more)
            leaning = times(out, max(1 - size_of(limb) / max(size_of(out), 1e-9), 0.0))
            put_vector(extras, number + 1, leaning)
            more = minus(more, leaning)
        put_vector(extras, number, times(more, 1 / math.sqrt(dot(limb, limb) + least)))
    limb = _limb(work, key, NOW)
    more = times(vector_at(extras, number), math.sqrt(dot(limb, limb) + least))
    return plus(more, vector_at(extras, number + 1)) if leans else more


@lean
def _looking(head: Quat, forward: Vector, to: Vector, weight: float) -> Quat:
    """First up or down, and then about the up axis, so that the head does not roll."""
    gaze = rotated(head, forward)
    faced, wanted = math.atan2(gaze[0], gaze[2]), math.atan2(to[0], to[2])
    # Over or under a target, its bearing flips at once. So there the nod is let go by distance.
    level, size = length(flat(to)), size_of(to)
    turning = eased(abs(wanted), BEHIND[0], BEHIND[1]) * eased(level, NEAR[0], NEAR[1])
    nodding = max(turning, eased(to[2], -NEAR[1], 0.0)) * eased(size, NEAR[0], NEAR[1] / 2)
    turn = wrapped(wanted * softly(abs(wanted) - MOST_YAW / 2, MOST_YAW) - faced)
    rise = math.atan2(to[1], math.hypot(level, NEAR[0]))
    rise = rise * softly(abs(rise), MOST_PITCH) - math.atan2(gaze[1], length(flat(gaze)))
    nod = about((-math.cos(faced), 0.0, math.sin(faced)), weight * nodding * rise)
    return product(yaw(weight * turning * turn), product(nod, head))
