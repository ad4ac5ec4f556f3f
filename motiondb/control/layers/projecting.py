"""From the combined trajectories to a whole pose: nearest captured windows, and then IK."""

from __future__ import annotations

import math

from motiondb.control.layers.body import (
    ANKLES,
    KEY_REGIONS,
    KIND,
    LOWER,
    REGION,
    REGIONS,
    SPINE,
    Body,
    Feed,
    place_joints,
)
from motiondb.control.layers.solver import Solver, pull, solve, twist
from motiondb.control.layers.transforms import (
    change,
    copy_rows,
    mixed,
    part_of,
    place_at,
    put_place,
)
from motiondb.control.layers.windows import (
    FOLLOWED,
    GAP,
    HEED,
    MOVE,
    TRUST,
    Following,
    Windows,
    follow_nearest,
    origin_of,
)
from motiondb.control.trajectories import ARMS, KEYS, LEGS, NOW, SAMPLES
from motiondb.joins.live.cast import Records
from motiondb.joins.live.springs import put, softly, unit
from motiondb.kernels import Floats, Ints, lean, lean_kernel
from motiondb.motion.quat import minus, product, quat_at, size_of, vector_at

# For an adult, in metres and radians.
FIRM, PLANTED, FLAT = 0.003, 0.0002, 0.002  # how far a key, a foot and its sole may miss
HELD = 0.006  # and the pelvis
YIELDING = 0.012  # less makes the body strain harder for a key that is out of reach
INERTIA_SECONDS = 0.02
CONTENT = 0.6  # of the leeway
# Noisy trajectories are taken to differ from the nearest capture by this much at least, and mostly
# in the ways that the capture varies. Larger values follow more of the noise.
LEAST_UNLIKE, USUAL_WAYS, ANY_WAY = 0.03, 2.0, 0.4
DOUBT = 2.0  # times the noise, that a key may miss where the capture is near
ROUNDS, FIRST_ROUNDS = 4, 30


@lean_kernel
def project(
    body: Body,
    slots: Records,
    windows: Windows,
    following: Following,
    solver: Solver,
    work: Feed,
    leeway: float,
    planting: bool,
    fresh: bool,
) -> None:
    """With a `leeway` below 0, no capture is looked at, and this is plain IK."""
    facts, keys, doubt, busy = work.facts[0], work.keys[-1], 0.0, False
    copy_rows(work.keys[NOW], keys)
    for region in range(REGIONS):
        busy = busy or facts.novel[region] > 0
        if not facts.novel[region]:
            following.waits[region] = math.nan
    if busy and leeway >= 0:
        noise = _noise(body, work)
        _ask(work, following.asked)
        for region in range(REGIONS):
            if facts.novel[region]:
                follow_nearest(windows, following, region, facts.seconds)
                _draw(body, windows, following, region, leeway * body.size + 2 * noise, work)
        doubt = _mend(windows, following.asked, noise, body.size, work)
        place_joints(body, work)

    count, soft = 0, (FIRM * body.size) ** 2 + doubt
    for key in range(KEYS):
        joint, given, goal = body.keys[key], facts.given[key], vector_at(keys, key)
        if key and joint == body.keys[0]:
            continue  # the skeleton lacks it
        if key == ANKLES[0] or key == ANKLES[1]:
            if planting or given:
                own = (PLANTED * body.size) ** 2 + given * soft
                count = pull(solver, count, joint, goal, own, YIELDING * given)
            if planting and given < 1:
                sole = quat_at(facts.soles, (key - LEGS) // 2)
                count = twist(solver, count, joint, sole, FLAT**2 + given / (1 - given), FLAT)
        elif given:
            count = pull(solver, count, joint, goal, soft / given**2, YIELDING)
    free = most = 0.0
    for key in range(KEYS):
        most = max(most, facts.given[key])
        free = max(free, facts.given[key] * (KEY_REGIONS[key] == LOWER))
    if free < 1:  # or it would give way sooner than a nearly straight knee
        loose, top = (HELD * body.size) ** 2 + free / (1 - free), body.top
        count = pull(solver, count, top, place_at(work.world, top), loose, 0.0)
        count = twist(solver, count, top, quat_at(work.world, top), 4 * loose, 0.0)
    lag = INERTIA_SECONDS * most * (not fresh)
    inertia = lag / (lag + facts.seconds) if facts.seconds else 0.0
    solve(body, slots, solver, count, work, leeway >= 0, inertia, FIRST_ROUNDS if fresh else ROUNDS)


@lean
def _noise(body: Body, work: Feed) -> float:
    """How far each given coordinate is off, by how much the forearms and shins change length."""
    total, count, given = 0.0, 1e-9, work.facts[0].given
    for key in range(ARMS, KEYS, 2):
        bone = minus(place_at(work.world, body.keys[key + 1]), place_at(work.world, body.keys[key]))
        weight = given[key] * given[key + 1]
        for sample in range(SAMPLES if weight else 0):
            own = minus(vector_at(work.keys[sample], key + 1), vector_at(work.keys[sample], key))
            total += weight * (size_of(own) - size_of(bone)) ** 2
        count = count + SAMPLES * weight
    return math.sqrt(total / (2 * max(count, SAMPLES)))


@lean
def _ask(work: Feed, asked: Floats) -> None:
    """A key beside one that was given alone is only where it used to be, and is not trusted."""
    given = work.facts[0].given
    for key in range(KEYS):
        most, origin = 0.0, origin_of(key)
        for other in range(KEYS):
            most = max(most, given[other] * (KEY_REGIONS[other] == KEY_REGIONS[key]))
        for axis in range(3):
            asked[TRUST, 3 * key + axis] = 1 - most + given[key]
            asked[GAP, 3 * key + axis] = asked[MOVE, 3 * key + axis] = 0.0
            for sample in range(SAMPLES):
                start = work.keys[sample, origin, axis] if origin >= 0 else 0.0
                asked[sample, 3 * key + axis] = work.keys[sample, key, axis] - start


@lean
def _blended(table: Floats, cursors: Records, ends: Ints, first: int, out: Floats) -> None:
    """Some columns of the followed frames, by weight."""
    total = 0.0
    for column in range(len(out)):
        out[column] = 0.0
    for number in range(FOLLOWED):
        own = cursors[number]
        if own.weight > 0:
            frame, later = int(own.frame), own.weight * (own.frame % 1)
            a, b = table[frame, first:], table[min(frame + 1, ends[frame, 1]), first:]
            for column in range(len(out)):
                out[column] += (own.weight - later) * a[column] + later * b[column]
            total += own.weight
    for column in range(len(out)):
        out[column] /= total


@lean
def _draw(
    body: Body, windows: Windows, following: Following, region: int, leeway: float, work: Feed
) -> None:
    """Bring a region's joints toward the capture, and tell how far that is from its keys.

    They are to move so as to lie within about `leeway` of it.
    """
    facts, asked = work.facts[0], following.asked
    cursors, near = following.cursors[region], asked[HEED]
    _blended(windows.keys, cursors, windows.ends, 0, near)
    far = given = 0.0
    for key in range(KEYS):
        if KEY_REGIONS[key] == region:
            square = 0.0
            for column in range(3 * key, 3 * key + 3):
                asked[GAP, column] = near[column] - asked[NOW, column]
                square += asked[GAP, column] ** 2
            far = max(far, asked[TRUST, 3 * key] * math.sqrt(square))
            given = max(given, facts.given[key])
    following.content[region] = not given and far < CONTENT * leeway
    excess = max(far - leeway, 0.0)
    drawn = facts.novel[region] * excess * (1 - softly(excess, leeway / 2)) / max(far, 1e-9)
    for column in range(3 * KEYS):
        if KEY_REGIONS[column // 3] == region:
            asked[MOVE, column] = drawn * asked[GAP, column]
    share, turn = drawn + given * (1 - drawn), near[:4]
    for joint in range(len(body.links) if share else 0):
        if body.links[joint, REGION] == region and body.links[joint, KIND] >= SPINE:
            _blended(windows.poses, cursors, windows.ends, 4 * joint, turn)
            own, theirs = quat_at(work.local, joint), unit((turn[0], turn[1], turn[2], turn[3]))
            put(work.local, joint, product(own, part_of(change(own, theirs), share)))
    if region == LOWER and share:
        _blended(windows.poses, cursors, windows.ends, 4 * len(body.links), turn)
        place = mixed(place_at(work.local, body.top), (turn[0], turn[1], turn[2]), share)
        put_place(work.local, body.top, place)


@lean
def _mend(windows: Windows, asked: Floats, noise: float, size: float, work: Feed) -> float:
    """Move the keys, and take the `noise` out of them. Gives the variance of what is left of it.

    What parts them from the capture is noise, unless it lies along a way in which bodies vary.
    """
    given, gaps, moves, square, count = work.facts[0].given, asked[GAP], asked[MOVE], 0.0, 1e-9
    for column in range(3 * KEYS):
        origin = origin_of(column // 3)
        if origin >= 0:
            gaps[column] += gaps[3 * origin + column % 3]
            moves[column] += moves[3 * origin + column % 3]
    for column in range(3 * KEYS):
        gaps[column] = (gaps[column] - moves[column]) * given[column // 3]
        square, count = square + gaps[column] ** 2, count + given[column // 3]
    unlike = max(square / count - noise**2, 0.0) + (LEAST_UNLIKE * size) ** 2
    for axis in range(3 * KEYS if noise else 0):
        way, along = windows.spread[axis], 0.0
        for column in range(3 * KEYS):
            along += way[column] * gaps[column]
        along *= noise**2 / (noise**2 + unlike * (USUAL_WAYS * way[3 * KEYS] + ANY_WAY))
        for column in range(3 * KEYS):
            moves[column] += along * way[column] * given[column // 3]
    for column in range(3 * KEYS):
        key = column // 3
        work.keys[-1, key, column % 3] += moves[column] * (given[key] if key in ANKLES else 1.0)
    return (DOUBT * noise * LEAST_UNLIKE * size) ** 2 / unlike
