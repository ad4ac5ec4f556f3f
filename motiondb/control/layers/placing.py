"""Kernels that take poses out of the world to be layered, and put the result back."""

from __future__ import annotations

from motiondb.control.layers.body import (
    ANKLES,
    KIND,
    PARENT,
    REGIONS,
    SPINE,
    STILL,
    Body,
    Feed,
)
from motiondb.control.layers.transforms import (
    copy_rows,
    flat,
    follow,
    place_at,
    put_place,
    put_vector,
)
from motiondb.control.trajectories import KEYS, NOW
from motiondb.joins.live.springs import hung_from, put, seen_from, toward, yaw
from motiondb.kernels import Floats, lean, lean_kernel
from motiondb.motion.quat import minus, plus, quat_at, vector_at


@lean_kernel
def begin(body: Body, base: Feed, work: Feed, totals: Floats, count: int) -> None:
    """Start from the base alone. `totals` are the weights that each joint holds so far."""
    lift(body, base, count)
    own, facts = base.facts[0], work.facts[0]
    copy_rows(base.local, work.local)
    copy_rows(base.world, work.world)
    put(work.local, body.top, quat_at(base.world, body.top))
    put_place(work.local, body.top, place_at(base.world, body.top))
    for sample in range(count):
        copy_rows(base.keys[sample], work.keys[sample])
    if not facts.known:
        facts.place, facts.heading = own.place, own.heading
        facts.heading -= own.turn
        facts.place -= own.move * toward(facts.heading)
    facts.move, facts.turn, facts.floor, facts.phase = own.move, own.turn, own.floor, own.phase
    for leg in range(2):
        facts.contacts[leg], facts.treads[leg] = own.contacts[leg], own.treads[leg]
        put(facts.soles, leg, quat_at(base.world, body.keys[ANKLES[leg]]))
        facts.lowest[leg, 0] = base.world[body.keys[ANKLES[leg]], 5]
        facts.lowest[leg, 1], facts.led = base.world[body.toes[leg], 5], 0.0
    for key in range(KEYS):
        facts.given[key] = 0.0
    for region in range(REGIONS):
        facts.novel[region] = 0.0
    for joint in range(len(totals)):
        totals[joint] = 1.0


@lean_kernel
def finish(body: Body, work: Feed, local: Floats, world: Floats) -> None:
    """The result as it stands in the world."""
    facts = work.facts[0]
    heading, origin = yaw(facts.heading), (facts.place.imag, facts.floor, facts.place.real)
    copy_rows(work.local, local)
    for joint in range(len(body.links)):
        parent, kind = body.links[joint, PARENT], body.links[joint, KIND]
        if joint == body.top or STILL < kind < SPINE:
            turn, place = quat_at(work.world, joint), place_at(work.world, joint)
            turn, place = hung_from(heading, origin, turn, place)
            if parent >= 0:
                turn, place = seen_from(
                    quat_at(world, parent), place_at(world, parent), turn, place
                )
            put(local, joint, turn)
            put_place(local, joint, place)
        follow(parent, joint, local, world)


@lean
def lift(body: Body, feed: Feed, count: int) -> None:
    """Work out the pose as its root sees it, and how its ankles have moved."""
    facts = feed.facts[0]
    for joint in range(len(body.links)):
        follow(body.links[joint, PARENT], joint, feed.local, feed.world)
    heading, origin = yaw(facts.heading), (facts.place.imag, facts.floor, facts.place.real)
    for joint in range(len(body.links)):
        turn, place = quat_at(feed.world, joint), place_at(feed.world, joint)
        turn, place = seen_from(heading, origin, turn, place)
        put(feed.world, joint, turn)
        put_place(feed.world, joint, place)
    for key in range(KEYS):  # the trajectories go through the pose as it is
        more = minus(place_at(feed.world, body.keys[key]), vector_at(feed.keys[NOW], key))
        for sample in range(count):
            put_vector(feed.keys[sample], key, plus(vector_at(feed.keys[sample], key), more))
    for leg in range(2):
        ankle = flat(place_at(feed.world, body.keys[ANKLES[leg]]))
        tread = facts.move + toward(facts.turn) * ankle - facts.ankles[leg]
        facts.treads[leg], facts.ankles[leg] = tread * facts.known, ankle
    facts.known = True
