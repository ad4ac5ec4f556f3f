"""Moving the root of what the layers came to, and keeping its feet planted and above the floor.

Each source has planted its own feet already, as `joins.live.locking` does for a live one. This
takes out only what mixing them adds, and moves the keys that the solver is then held to.
"""

from __future__ import annotations

import math

from motiondb.control.layers.body import ANKLES, Body, Feed
from motiondb.control.layers.transforms import flat, place_at, put_vector, times
from motiondb.control.trajectories import NOW
from motiondb.joins.live.cast import Record
from motiondb.joins.live.springs import (
    eased,
    length,
    share_in,
    softly,
    sprung_on_ground,
    toward,
    undone,
)
from motiondb.kernels import lean, lean_kernel
from motiondb.motion.quat import minus, plus, product, quat_at, rotated, size_of, vector_at

# For an adult, in metres and seconds.
RELEASE_RATE = 18.0  # per second, at which a lifted foot gives up its offset
TORN = (0.2, 0.1)  # an offset at which a planted foot has let go, and at which it begins to
FOLLOWING_SECONDS = 0.2  # in which a root that a layer leads goes to where its feet are
AWKWARD, STEP_SECONDS, STEP_HEIGHT = 0.05, 0.35, 0.04  # a standing foot this far off takes a step
STRETCH = 0.8  # of what a leg lacks of being straight, that it may be stretched by
EASING = 0.005  # the depth over which the floor takes hold


@lean_kernel
def travel(body: Body, work: Feed, seconds: float, planting: bool) -> None:
    """An offset takes out of each resting foot's key what the layers added to its step."""
    facts = work.facts[0]
    before, facts.seconds = toward(facts.heading), seconds
    facts.place += facts.move * before
    facts.heading += facts.turn
    if body.legged and planting:
        _step_on_the_spot(facts, body.size, seconds)
        shift, total = 0j, 0.0
        for leg in range(2):
            hold = _hold(body, work, leg, before)
            shift, total = shift + hold * facts.offsets[leg], total + hold
        shift *= facts.led * share_in(seconds, FOLLOWING_SECONDS) / max(total, 1.0)
        facts.place += shift
        for leg in range(2):
            facts.ankles[leg] += shift
            facts.offsets[leg] -= shift
            offset, key = facts.offsets[leg] * toward(-facts.heading), work.keys[NOW, ANKLES[leg]]
            key[0], key[2] = key[0] + offset.imag, key[2] + offset.real
            key[1] += _rise(body, work, leg) * (1 - facts.given[ANKLES[leg]])
            _within_reach(body, work, leg)
    facts.known = True


@lean
def _hold(body: Body, work: Feed, leg: int, before: complex) -> float:
    """Bring a foot's offset up to date. Gives how firmly it is held."""
    facts, key = work.facts[0], ANKLES[leg]
    offset, drift, seconds = facts.offsets[leg], facts.drifts[leg], facts.seconds
    ankle = facts.place + toward(facts.heading) * flat(vector_at(work.keys[NOW], key))
    hold = eased(facts.contacts[leg], 0.2, 0.7) * (1 - facts.given[key])
    hold *= 1 - eased(facts.stepping[leg], 0.0, 0.15) * eased(facts.stepping[leg], 1.0, 0.85)
    if facts.known and seconds:
        added = ankle - facts.ankles[leg] - facts.treads[leg] * before
        if (added * offset.conjugate()).real < 0:
            added *= eased(length(offset) / body.size, TORN[0], TORN[1])
        released, drift = sprung_on_ground(offset, drift, RELEASE_RATE * (1 - hold), seconds)
        offset += (1 - hold) * (released - offset) - hold * added
        drift *= hold < 0.999
    moved = length(offset) > 1e-9
    facts.ankles[leg], facts.offsets[leg], facts.drifts[leg] = ankle, offset * moved, drift * moved
    return hold


@lean
def _within_reach(body: Body, work: Feed, leg: int) -> None:
    """A foot that the layers have moved gives way, or its leg would drag the pelvis after it."""
    facts, key, hip = work.facts[0], ANKLES[leg], place_at(work.world, body.hips[leg])
    knee, ankle = place_at(work.world, body.keys[key - 1]), place_at(work.world, body.keys[key])
    own, bones = size_of(minus(ankle, hip)), size_of(minus(knee, hip)) + size_of(minus(ankle, knee))
    out = minus(vector_at(work.keys[NOW], key), hip)
    more = max(size_of(out) - own, 0.0)
    more *= 1 - softly(more, STRETCH * (bones - own))
    moved = min(10 * facts.led + length(facts.offsets[leg]) / (AWKWARD * body.size), 1.0)
    put_vector(
        work.keys[NOW], key, plus(hip, times(out, 1 - moved * more / max(size_of(out), 1e-9)))
    )


@lean
def _step_on_the_spot(facts: Record, size: float, seconds: float) -> None:
    standing = True
    for leg in range(2):
        if facts.stepping[leg]:
            facts.stepping[leg] += seconds / STEP_SECONDS
            facts.stepping[leg] *= facts.stepping[leg] < 1
        standing = standing and facts.contacts[leg] > 0.9 and not facts.stepping[leg]
    worst = int(length(facts.offsets[1]) > length(facts.offsets[0]))
    if standing and facts.led > 0.99 and length(facts.offsets[worst]) > AWKWARD * size:
        facts.stepping[worst] = seconds / STEP_SECONDS


@lean
def _rise(body: Body, work: Feed, leg: int) -> float:
    """No lower than its lowest source has it, and up for a step."""
    facts, ankle = work.facts[0], body.keys[ANKLES[leg]]
    turn = product(quat_at(facts.soles, leg), undone(quat_at(work.world, ankle)))
    foot = rotated(turn, minus(place_at(work.world, body.toes[leg]), place_at(work.world, ankle)))
    under = (
        max(facts.lowest[leg, 0], facts.lowest[leg, 1] - foot[1]) - work.keys[NOW, ANKLES[leg], 1]
    )
    under = max(under, 0.0) ** 2 / (abs(under) + EASING * body.size)
    return under + STEP_HEIGHT * body.size * math.sin(math.pi * facts.stepping[leg]) ** 2
