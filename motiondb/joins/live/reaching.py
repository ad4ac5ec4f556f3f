"""Bringing one foot to its offset and onto the ground. All is as the root sees it."""

from __future__ import annotations

import math

from motiondb.joins.live.cast import Record
from motiondb.joins.live.springs import (
    about,
    between,
    clamped,
    eased,
    length,
    put,
    share_in,
    softly,
    toward,
    undone,
    yaw,
)
from motiondb.kernels import Floats, Ints, lean
from motiondb.motion.ik import STRAIGHTEST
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

# A nearly straight knee flicks for a small change of span, so that is blurred between these bends.
BEND_SECONDS, FLICKING = 0.025, (0.8, 0.25)
MOST_HEEL_LIFT = 0.5  # radians
WALKING_SPEED = 0.4
HEEL_SHARE = 0.6  # of what lifting the heel could give, before the pelvis sinks as well


@lean
def shortfall(leg: Record, root: Record, foot: Record, places: Floats) -> float:
    """How far the pelvis should sink for this leg to reach with ease."""
    shift, turn = _move(root, foot, places[leg.ankle, 1], 0.0)
    short, _, _, lever = _stretched(leg, places, shift, turn)
    # One who stands keeps the heels down.
    walking = eased(length(root.velocity), 0.0, WALKING_SPEED)
    return short - HEEL_SHARE * MOST_HEEL_LIFT * lever * walking


@lean
def reach(
    leg: Record,
    root: Record,
    foot: Record,
    seconds: float,
    parents: Ints,
    rotations: Floats,
    turns: Floats,
    places: Floats,
) -> None:
    """Two-bone IK about the knee's own hinge, which eases off before the leg is straight.

    A trailing leg that is too short first lifts its heel, as a long stride does.
    """
    shift, flat = _move(root, foot, places[leg.ankle, 1], root.dip)
    short, heel, axis, lever = _stretched(leg, places, shift, flat)
    angle = max(short, 0.0) ** 2 / ((abs(short) + 0.1 * size_of(heel)) * size_of(heel) + 1e-12)
    angle *= softly(angle, MOST_HEEL_LIFT) * eased(lever, 0.0, 0.5 * size_of(heel) + 1e-9)
    lifted = about(axis, angle)
    shift = plus(shift, minus(rotated(lifted, heel), heel))

    hip, knee = vector_at(places, leg.hip), vector_at(places, leg.knee)
    upper, lower = minus(knee, hip), minus(vector_at(places, leg.ankle), knee)
    hinge = rotated(quat_at(turns, leg.hip), (leg.hinge[0], leg.hinge[1], leg.hinge[2]))
    # The squared span is `level + swing * cos(bend)`, also if the hinge is askew.
    along = dot(upper, hinge) * dot(lower, hinge)
    cosine, sine = dot(upper, lower) - along, dot(cross(upper, lower), hinge)
    swing = max(2 * math.sqrt(sine * sine + cosine * cosine), 1e-12)
    level, bend = dot(upper, upper) + dot(lower, lower) + 2 * along, abs(math.atan2(sine, cosine))
    goal, span = plus(plus(upper, lower), shift), size_of(plus(upper, lower))
    stretch = size_of(goal) - span
    span += stretch * softly(stretch, math.sqrt(level + swing * math.cos(STRAIGHTEST)) - span)
    wanted = math.acos(clamped((span * span - level) / swing, -1.0, 1.0))
    blur = BEND_SECONDS * eased(wanted, FLICKING[0], FLICKING[1]) + 1e-9
    foot.bend += (share_in(seconds, blur) if root.age > 0 else 1.0) * (wanted - bend - foot.bend)
    bending = about(hinge, foot.bend * softly(-foot.bend, bend - STRAIGHTEST / 2))
    # The knee turns with the foot, so that the twist falls to the hip and not the ankle.
    twist = yaw(foot.twist)
    thigh = product(between(rotated(twist, plus(upper, rotated(bending, lower))), goal), twist)
    shin, sole = product(thigh, bending), product(lifted, flat)
    changes = (
        (leg.toe, sole, flat),  # first, as the ankle may be its own toe
        (leg.ankle, shin, sole),
        (leg.knee, thigh, shin),
        (leg.hip, (0.0, 0.0, 0.0, 1.0), thigh),
    )
    for joint, above, own in changes:
        parent = product(above, quat_at(turns, parents[joint]))
        put(rotations, joint, product(undone(parent), product(own, quat_at(turns, joint))))


@lean
def _move(root: Record, foot: Record, height: float, dip: float) -> tuple[Vector, Quat]:
    """The ankle's shift and turn. It tilts about the ground below, or a rolling toe would slide."""
    back = toward(-root.heading)
    offset, slope = foot.offset * back, foot.slope * back
    tilt = between((0.0, 1.0, 0.0), (-slope.imag, 1.0, -slope.real))
    shift = offset.imag, foot.up + foot.rise - root.lift + dip - height, offset.real
    return plus(shift, rotated(tilt, (0.0, height, 0.0))), product(tilt, yaw(foot.twist))


@lean
def _stretched(
    leg: Record, places: Floats, shift: Vector, turn: Quat
) -> tuple[float, Vector, Vector, float]:
    """How far the ankle is beyond an easy reach, the line from toe to ankle, the axis about which
    the heel lifts, and how much nearer to the hip a radian of that brings a trailing ankle."""
    hip, knee = vector_at(places, leg.hip), vector_at(places, leg.knee)
    ankle = vector_at(places, leg.ankle)
    easy = (
        size_of(minus(ankle, hip)) + size_of(minus(knee, hip)) + size_of(minus(ankle, knee))
    ) / 2
    heel, up = (
        rotated(turn, minus(ankle, vector_at(places, leg.toe))),
        minus(hip, plus(ankle, shift)),
    )
    span, flat = size_of(up) + 1e-12, math.hypot(heel[0], heel[2]) + 1e-12
    axis = -heel[2] / flat, 0.0, heel[0] / flat
    trailing = eased(-(heel[0] * up[0] + heel[2] * up[2]) / (flat * span), 0.0, 0.2)
    upright = eased(flat, 0.1 * size_of(heel), 0.8 * size_of(heel) + 1e-9)
    return span - easy, heel, axis, trailing * upright * max(dot(cross(axis, heel), up), 0.0) / span
