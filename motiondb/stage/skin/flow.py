"""The kernel that moves droplets. Each is a place in a triangle, so it cannot leave the skin.

A droplet is held by its rim, against a weight that grows with its volume. Past that it creeps at a
speed in proportion to what is left of the pull, as drops on a window do.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from motiondb.kernels import Floats, Ints, inline, lean, lean_kernel
from motiondb.motion.quat import Vector, cross, dot, minus, plus_times, size_of

# `inflow` is the volume a second that it gains for `feeding` seconds, and it cannot run for `held`.
# `place` and `normal` are on the morphed skin, and `rest` is the place with no morph.
# `streak` is the piece of trail that it is drawing, or -1. It falls when `hanging` reaches 1.
BEAD = np.dtype(
    [
        *((name, "i8") for name in ("triangle", "streak")),
        *((name, "f8") for name in ("second", "third", "volume", "inflow", "feeding", "held")),
        *((name, "f8") for name in ("radius", "speed", "hanging")),
        *((name, "f8", 3) for name in ("place", "normal", "rest", "way")),
    ]
)
TRACE = np.dtype(
    [*((name, "f8", 3) for name in ("start", "end", "normal")), ("radius", "f8"), ("time", "f8")]
)

DOME = 2 * math.pi / 3  # a droplet's volume over its radius cubed
RUNS_FROM = 0.0015  # the radius at which one starts down an upright, dry skin
DRIPS_FROM, DRIP_SECONDS = 0.0022, 0.45  # the radius at which one leaves an overhang, and how soon
OVERHANG = 0.85  # the cosine from the normal to straight down, past which a droplet hangs
CREEP, FASTEST = 0.017, 0.07  # metres a second, for a pull of twice the hold, and at most
QUICKENING_SECONDS = 0.1
WET_HOLD = 0.55  # of dry skin's
ROUGHNESS, WANDER = 0.45, 0.2  # how the hold varies over the skin, and the way, in radians
FILM_METRES = 1.3e-5  # the depth of what is left behind on dry skin
DRYING_SECONDS = 9.0  # of a trail
SHRINKING, SMALLEST = 6e-5, 2e-4  # metres of radius a second, and the radius at which one is gone
TOUCHING = 0.85  # of the sum of two radii
STREAK_METRES, STREAK_WIDTH = 0.004, 0.82  # a piece's length, and its share of the droplet's width
MOST_CROSSINGS = 8  # of edges, in one substep


@inline
def _vector(own: Any) -> Vector:
    return own[0], own[1], own[2]


@inline
def _put(own: Any, a: Vector) -> None:
    own[0], own[1], own[2] = a


@inline
def _unit(a: Vector) -> Vector:
    return plus_times((0.0, 0.0, 0.0), 1 / (size_of(a) + 1e-15), a)


@lean
def _mixed(shapes: Floats, mixture: Floats) -> Vector:
    """One vertex's place or normal, from its `shapes` (1 + morphs, 3)."""
    total = 0.0, 0.0, 0.0
    for at in range(len(mixture)):
        total = plus_times(total, mixture[at, 1], _vector(shapes[int(mixture[at, 0])]))
    return total


@lean
def _locate(bead: Any, triangles: Ints, shapes: Floats, mixture: Floats) -> None:
    place = normal = rest = (0.0, 0.0, 0.0)
    shares = 1 - bead.second - bead.third, bead.second, bead.third
    for corner in range(3):
        vertex, share = triangles[bead.triangle, corner], shares[corner]
        place = plus_times(place, share, _mixed(shapes[vertex, :, :3], mixture))
        normal = plus_times(normal, share, _mixed(shapes[vertex, :, 3:], mixture))
        rest = plus_times(rest, share, _vector(shapes[vertex, 0]))
    _put(bead.place, place)
    _put(bead.normal, _unit(normal))
    _put(bead.rest, rest)


@lean
def _walk(
    bead: Any, move: Vector, skin: tuple[Ints, Ints, Floats], mixture: Floats, wet: Any, now: float
) -> bool:
    """Whether it is still on the skin. Seen along one normal, all triangles agree on the way."""
    (triangles, across, shapes), normal, left = skin, _vector(bead.normal), 1.0
    for _ in range(MOST_CROSSINGS):
        at = bead.triangle
        first = _mixed(shapes[triangles[at, 0], :, :3], mixture)
        a = minus(_mixed(shapes[triangles[at, 1], :, :3], mixture), first)
        b = minus(_mixed(shapes[triangles[at, 2], :, :3], mixture), first)
        area = dot(cross(a, b), normal)
        if not area > 1e-14:  # a fold, as between the lips, draws it in
            return False
        second, third = dot(cross(move, b), normal) / area, dot(cross(a, move), normal) / area
        shares = 1 - bead.second - bead.third, bead.second, bead.third
        changes, gone, out = (-second - third, second, third), left, -1
        for corner in range(3):
            if changes[corner] < 0 and shares[corner] + gone * changes[corner] < 0:
                gone, out = max(-shares[corner] / changes[corner], 0.0), corner
        bead.second += gone * second
        bead.third += gone * third
        if out < 0:
            break
        if across[at, out] < 0:
            return False
        wet[at], left, bead.triangle = now, left - gone, across[at, out]
        bead.second = bead.third = 0.0
        for corner in range(3):
            share = shares[corner] + gone * changes[corner]
            bead.second += share * (triangles[at, corner] == triangles[bead.triangle, 1])
            bead.third += share * (triangles[at, corner] == triangles[bead.triangle, 2])
    return True


@lean
def _pull(bead: Any, down: Vector, dryness: float, dt: float) -> None:
    """Set its way, its speed and how far it hangs."""
    normal, (x, y, z) = _vector(bead.normal), _vector(bead.rest)
    under = dot(down, normal)
    slope = plus_times(down, -under, normal)
    # The skin's grain belongs to the place, so it is the same at any frame rate.
    grain = math.sin(410 * y + 230 * x + 1) * math.cos(170 * y - 310 * z)
    aside = WANDER * (math.sin(290 * y + 170 * x) + 0.6 * math.sin(610 * y - 260 * x + 190 * z))
    _put(bead.way, _unit(plus_times(slope, aside, cross(normal, slope))))
    hold = (1 + ROUGHNESS * grain) * (WET_HOLD + (1 - WET_HOLD) * dryness)
    hold *= 1 - 0.9 * max(under, 0.0) ** 2  # a hanging droplet has little rim
    pull = size_of(slope) * (bead.radius / RUNS_FROM) ** 2
    wanted = min(max(CREEP * (pull - hold), 0.0), FASTEST) * (bead.held <= 0)
    bead.speed += (wanted - bead.speed) * (1 - math.exp(-dt / QUICKENING_SECONDS))
    heavy = under > OVERHANG and bead.radius > DRIPS_FROM and bead.speed < 0.5 * CREEP
    bead.hanging = max(bead.hanging + (dt if heavy else -dt) / DRIP_SECONDS, 0.0)


@lean
def _trail(bead: Any, before: Vector, traces: Any, drawn: int, now: float) -> int:
    if bead.streak < 0 or drawn - bead.streak > len(traces):
        bead.streak, drawn = drawn, drawn + 1
        _put(traces[bead.streak % len(traces)].start, before)
    trace = traces[bead.streak % len(traces)]
    _put(trace.end, _vector(bead.rest))
    _put(trace.normal, _vector(bead.normal))
    trace.radius, trace.time = STREAK_WIDTH * bead.radius, now
    span = minus(_vector(trace.end), _vector(trace.start))
    if dot(span, span) > STREAK_METRES**2:
        bead.streak = -1
    return drawn


@lean
def _merge(beads: Any) -> None:
    for at in range(len(beads)):
        one = beads[at]
        for later in range(at + 1, len(beads)):
            other = beads[later]
            gap = minus(_vector(one.place), _vector(other.place))
            touching = dot(gap, gap) < (TOUCHING * (one.radius + other.radius)) ** 2
            if touching and one.volume > 0 and other.volume > 0:
                large, small = (one, other) if one.volume >= other.volume else (other, one)
                large.volume += small.volume + small.inflow * max(small.feeding, 0.0)
                large.radius, small.volume = (large.volume / DOME) ** (1 / 3), 0.0


@lean_kernel
def advance(
    beads: Any,
    traces: Any,
    drawn: int,
    wet: Floats,
    skin: tuple[Ints, Ints, Floats],
    mixture: Floats,
    down: Vector,
    now: float,
    dt: float,
    substeps: int,
) -> int:
    """Gives how many `traces` have been drawn, in a ring. A bead that is gone has no volume.

    `wet` has the time at which a droplet last left each triangle, and `skin` is a Terrain's arrays.
    """
    for _ in range(substeps):
        now += dt
        for at in range(len(beads)):
            bead = beads[at]
            if bead.volume <= 0 or bead.hanging >= 1:
                continue
            bead.volume += bead.inflow * min(max(bead.feeding, 0.0), dt)
            bead.feeding, bead.held = bead.feeding - dt, bead.held - dt
            bead.radius = (bead.volume / DOME) ** (1 / 3) - SHRINKING * dt * (bead.feeding <= 0)
            bead.volume = DOME * bead.radius**3 * (bead.radius > SMALLEST or bead.feeding > 0)
            _locate(bead, skin[0], skin[2], mixture)
            dryness = min((now - wet[bead.triangle]) / DRYING_SECONDS, 1.0)
            _pull(bead, down, dryness, dt)
            if bead.speed > 1e-4:
                before, metres = _vector(bead.rest), bead.speed * dt
                bead.volume -= 2 * bead.radius * metres * FILM_METRES * dryness
                move = plus_times((0.0, 0.0, 0.0), metres, _vector(bead.way))
                bead.volume *= _walk(bead, move, skin, mixture, wet, now)
                _locate(bead, skin[0], skin[2], mixture)
                drawn = _trail(bead, before, traces, drawn, now)
        _merge(beads)
    return drawn
