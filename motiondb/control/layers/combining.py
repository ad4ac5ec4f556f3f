"""Kernels that lay one source over what is there: its pose, its trajectories and its travel."""

from __future__ import annotations

import math

from motiondb.control.layers.body import (
    ADD,
    ANKLES,
    BLEND,
    KEY_PARENTS,
    KEY_REGIONS,
    KIND,
    LIMB,
    PARENT,
    REGION,
    REGIONS,
    ROOT,
    SPINE,
    Body,
    Feed,
)
from motiondb.control.layers.placing import lift
from motiondb.control.layers.transforms import (
    change,
    follow,
    mixed,
    part_of,
    place_at,
    put_place,
    put_vector,
    signed,
    times,
)
from motiondb.control.trajectories import CHEST, KEYS, LEGS, NOW, PELVIS
from motiondb.joins.live.springs import agreement, clamped, put, undone
from motiondb.kernels import Floats, lean, lean_kernel
from motiondb.motion.quat import Quat, minus, plus, product, quat_at, rotated, vector_at

SHARE = 4  # the column of a layer's `memo` after each joint's last turn
LONG_WAY = -0.4  # a turn keeps its way round until its w is this, so that it does not flip at 180


@lean_kernel
def lay(
    body: Body,
    feed: Feed,
    reference: Feed,
    mode: int,
    weight: float,
    mask: Floats,
    memo: Floats,
    work: Feed,
    totals: Floats,
    count: int,
) -> None:
    """`memo` (joints + 2, 5) is the layer's own: each joint's last turn, and its share now."""
    fresh, own, facts = not feed.facts[0].known, feed.facts[0], work.facts[0]
    for joint in range(len(mask)):
        share = weight * mask[joint]
        if mode == BLEND:
            totals[joint] += share
            share /= totals[joint]
        elif mode != ADD:
            share = min(share, 1.0)
            totals[joint] += share * (1 - totals[joint])
        memo[joint, SHARE] = share
    if own.posed:
        lift(body, feed, count)
        if mode == ADD:
            lift(body, reference, count)
        for key in range(KEYS):  # what was asked beyond the pose
            at = minus(vector_at(work.keys[NOW], key), place_at(work.world, body.keys[key]))
            put_vector(feed.keys[-1], key, at)
        chest = quat_at(work.world, body.keys[CHEST])
        _lay_pose(body, feed, reference, mode == ADD, fresh, memo, work)
        _lay_keys(body, feed, reference, mode == ADD, chest, memo, work, count)
        _lay_feet(body, feed, reference, mode == ADD, fresh, memo, work)
    else:
        _lay_given(body, feed, mode == ADD, memo, work, count)
        own.known = True
    share = min(memo[body.keys[ANKLES[0]], SHARE], memo[body.keys[ANKLES[1]], SHARE]) * own.rooted
    facts.led = max(facts.led, min(share, 1.0))
    other = reference if mode == ADD else work
    facts.move += share * (own.move - other.facts[0].move)
    facts.turn += share * (own.turn - other.facts[0].turn)
    for sample in range(count if share else 0):
        for axis in range(3):
            more = feed.keys[sample, ROOT, axis] - other.keys[sample, ROOT, axis]
            work.keys[sample, ROOT, axis] += share * more


@lean
def _toward(start: Quat, end: Quat, share: float, fresh: bool, memo: Floats, row: int) -> Quat:
    """That share of the turn from one to the other, the same way round as in the last step."""
    turn = change(start, end)
    if not fresh and share % 1 and agreement(turn, quat_at(memo, row)) < 0 and -turn[3] > LONG_WAY:
        turn = signed(turn, -1.0)
    put(memo, row, turn)
    return part_of(turn, share)


@lean
def _lay_pose(
    body: Body, feed: Feed, reference: Feed, adding: bool, fresh: bool, memo: Floats, work: Feed
) -> None:
    """The spine is mixed as the root sees it, so that a gesture does not sway with the hips."""
    facts, local, world = work.facts[0], work.local, work.world
    for region in range(REGIONS):
        most = 0.0
        for joint in range(len(body.links)):
            if body.links[joint, REGION] == region and body.links[joint, KIND] >= SPINE:
                most = max(most, memo[joint, SHARE])
        novel = min(2 * most, 1.0) if adding else 4 * most * (1 - most)
        facts.novel[region] = max(facts.novel[region] * (1.0 if adding else 1 - most), novel)
    for joint in range(len(body.links)):
        kind, share, top = body.links[joint, KIND], memo[joint, SHARE], joint == body.top
        if kind < SPINE:
            continue
        parent = -1 if top else body.links[joint, PARENT]
        end = feed.world if top else feed.local
        start = (reference.world if top else reference.local) if adding else local
        more = times(minus(place_at(end, joint), place_at(start, joint)), share)
        put_place(local, joint, plus(place_at(local, joint), more))
        if adding or top or kind == LIMB:
            if share:
                turn = _toward(
                    quat_at(start, joint), quat_at(end, joint), share, fresh, memo, joint
                )
                put(local, joint, product(quat_at(local, joint), turn))
        else:
            own = quat_at(world, joint)
            own = product(own, _toward(own, quat_at(feed.world, joint), share, fresh, memo, joint))
            put(local, joint, product(undone(quat_at(world, parent)), own))
        follow(parent, joint, local, world)


@lean
def _lay_keys(
    body: Body,
    feed: Feed,
    reference: Feed,
    adding: bool,
    chest: Quat,
    memo: Floats,
    work: Feed,
    count: int,
) -> None:
    """The chest is taken from the pelvis, and the head and arms from the chest and as it turns."""
    facts, joint, other = work.facts[0], body.keys[CHEST], reference if adding else work
    now = quat_at(work.world, joint)
    ours, theirs = product(now, undone(chest)), product(now, undone(quat_at(feed.world, joint)))
    less = product(now, undone(quat_at(reference.world, joint))) if adding else ours
    for sample in range(count):
        rows, ends, starts = work.keys[sample], feed.keys[sample], other.keys[sample]
        for key in range(KEYS - 1, -1, -1):  # as seen from where each is taken from
            own, end, start = vector_at(rows, key), vector_at(ends, key), vector_at(starts, key)
            if PELVIS < key < LEGS:
                origin = min(key - 1, CHEST)
                own, end = minus(own, vector_at(rows, origin)), minus(end, vector_at(ends, origin))
                start = minus(start, vector_at(starts, origin))
                if key > CHEST:
                    own, end, start = rotated(ours, own), rotated(theirs, end), rotated(less, start)
            put_vector(rows, key, plus(own, times(minus(end, start), memo[body.keys[key], SHARE])))
        for key in range(CHEST, LEGS):
            put_vector(rows, key, plus(vector_at(rows, key), vector_at(rows, min(key - 1, CHEST))))
    # A mix of places cuts the arc that a limb swings through, so all are moved back onto it.
    for key in range(KEYS):
        share = 0.0 if adding else memo[body.keys[key], SHARE]
        facts.given[key] *= 1 - share
        if key != ANKLES[0] and key != ANKLES[1]:
            asked = times(vector_at(feed.keys[-1], key), 1 - share)
            more = minus(
                plus(place_at(work.world, body.keys[key]), asked), vector_at(work.keys[NOW], key)
            )
            for sample in range(count):
                put_vector(work.keys[sample], key, plus(vector_at(work.keys[sample], key), more))


@lean
def _lay_feet(
    body: Body, feed: Feed, reference: Feed, adding: bool, fresh: bool, memo: Floats, work: Feed
) -> None:
    facts, own, less = work.facts[0], feed.facts[0], reference.facts[0]
    for leg in range(2):
        ankle = body.keys[ANKLES[leg]]
        share, sole = memo[ankle, SHARE], quat_at(facts.soles, leg)
        start = quat_at(reference.world, ankle) if adding else sole
        turn = _toward(start, quat_at(feed.world, ankle), share, fresh, memo, len(memo) - 1 - leg)
        put(facts.soles, leg, product(sole, turn))
        contact, lowest = facts.contacts[leg], facts.lowest[leg]
        lowest[0] = min(lowest[0], feed.world[ankle, 5])
        lowest[1] = min(lowest[1], feed.world[body.toes[leg], 5])
        if adding:
            facts.treads[leg] += share * (own.treads[leg] - less.treads[leg])
            contact += share * (own.contacts[leg] - less.contacts[leg])
        else:  # the one whose foot rests has the say
            theirs = share * (own.contacts[leg] + 0.01)
            theirs /= theirs + (1 - share) * (contact + 0.01)
            facts.treads[leg] += theirs * (own.treads[leg] - facts.treads[leg])
            contact += share * (own.contacts[leg] - contact)
        facts.contacts[leg] = clamped(contact, 0.0, 1.0)


@lean
def _lay_given(body: Body, feed: Feed, adding: bool, memo: Floats, work: Feed, count: int) -> None:
    """Trajectories with no pose. A key that they leave out goes along with the one above it."""
    facts, shifts = work.facts[0], feed.keys[-1]
    for sample in range(count):
        rows, ends = work.keys[sample], feed.keys[sample]
        for key in range(KEYS):
            parent = KEY_PARENTS[key]
            shift = vector_at(shifts, parent) if parent >= 0 else (0.0, 0.0, 0.0)
            own, end = plus(vector_at(rows, key), shift), vector_at(ends, key)
            known = not math.isnan(end[0] + end[1] + end[2])
            share = memo[body.keys[key], SHARE] * known
            if known:
                own = plus(own, times(end, share)) if adding else mixed(own, end, share)
            put_vector(shifts, key, minus(own, vector_at(rows, key)))
            put_vector(rows, key, own)
            if sample == NOW:
                share, region = min(share, 1.0), KEY_REGIONS[key]
                facts.given[key] += share * (1 - facts.given[key])
                facts.novel[region] = max(facts.novel[region], share)
