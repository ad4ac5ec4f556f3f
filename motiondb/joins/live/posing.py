"""From a character's signals to its pose in the world: feet locked, on the ground, by IK."""

from __future__ import annotations

import math

from motiondb.joins.live.cast import (
    BODY,
    CAPTURED,
    OFFSET,
    STILL,
    Posed,
    Record,
    Records,
    Stock,
)
from motiondb.joins.live.locking import lock
from motiondb.joins.live.springs import (
    between,
    clamped,
    cross,
    dot,
    eased,
    length,
    minus,
    plus,
    share_in,
    softly,
    sprung,
    toward,
    undone,
    unit,
    yaw,
)
from motiondb.kernels import Floats, Ints, inline, lean
from motiondb.motion.ik import STRAIGHTEST
from motiondb.motion.rotations import Quat, Vector, product, quat_at, rotated, vector_at

# For an adult, in metres and seconds.
DIP_METRES = 0.06  # the most that the pelvis gives way on level ground, for a leg that is too short
DIP_RATE, DIP_SECONDS, SLOPE_DIP_SECONDS = 22.0, 0.15, 0.7  # to sink, and to rise again
# A nearly straight knee flicks for a small change of span, so that is blurred between these bends.
BEND_SECONDS, FLICKING = 0.025, (0.8, 0.25)
BODY_LEDGE_SECONDS, FOOT_LEDGE_SECONDS = 0.15, 0.03  # in which a ledge in the ground is taken


@lean
def pose(
    stock: Stock,
    root: Record,
    feet: Records,
    signals: Floats,
    planes: Records,
    seconds: float,
    posed: Posed,
    row: int,
) -> None:
    """Fill a row of `posed`. `planes` are the ground at the root and at each foot, or are none."""
    rotations, translations = posed.rotations[row], posed.translations[row]
    turns, places = posed.world_rotations[row], posed.world_positions[row]
    _unpack(stock, signals, rotations, translations)
    for joint in stock.needed:
        _follow(stock.parents[joint], joint, rotations, translations, turns, places)
    lock(stock, root, feet, signals, turns, places, seconds)
    if len(planes):
        _meet_ground(root, feet, planes, seconds)

    back, short, lowest = toward(-root.heading), 0.0, 0.0
    for number in range(len(feet)):
        foot, leg = feet[number], stock.legs[number]
        hip, knee = vector_at(places, leg.hip), vector_at(places, leg.knee)
        ankle = vector_at(places, leg.ankle)
        goal = minus(plus(ankle, _move(root, foot, back, ankle[1])[0]), hip)
        straight = _size(minus(knee, hip)) + _size(minus(ankle, knee))
        easy = (_size(minus(ankle, hip)) + straight) / 2
        short, lowest = max(short, _size(goal) - easy), min(lowest, foot.rise - root.lift)
    wanted = short * softly(short, DIP_METRES * stock.size - lowest)
    # On a slope the pelvis stays low, or it would bob with every step.
    slope = length(planes[0].slope) if len(planes) else 0.0
    kept = 1 - share_in(seconds, DIP_SECONDS + SLOPE_DIP_SECONDS * eased(slope, 0.0, 0.15))
    root.dip_goal = max(wanted, kept * root.dip_goal * (root.dip_goal > 1e-9))
    error, root.dip_rate = sprung(root.dip - root.dip_goal, root.dip_rate, DIP_RATE, seconds)
    root.dip = root.dip_goal + error * (root.age > 0)
    for number in range(len(feet)):
        foot = feet[number]
        shift, tilt = _move(root, foot, back, places[stock.legs[number].ankle, 1])
        shift = plus(shift, (0.0, root.dip, 0.0))
        blur = seconds if root.age > 0 else math.inf
        _reach(stock.legs[number], foot, shift, tilt, blur, stock.parents, rotations, turns, places)

    heading = yaw(root.heading)
    for joint in range(len(stock.parents)):
        parent = stock.parents[joint]
        if stock.kinds[joint] != STILL:
            height = stock.floor + root.lift - root.dip * (stock.kinds[joint] == BODY)
            turn = product(heading, quat_at(turns, joint))
            place = rotated(heading, vector_at(places, joint))
            place = plus(place, (root.place.imag, height, root.place.real))
            if parent >= 0:
                undo = undone(quat_at(turns, parent))
                turn, place = (
                    product(undo, turn),
                    rotated(undo, minus(place, vector_at(places, parent))),
                )
            _set(rotations, joint, turn)
            translations[joint, 0], translations[joint, 1], translations[joint, 2] = place
        _follow(parent, joint, rotations, translations, turns, places)


@lean
def _move(root: Record, foot: Record, back: complex, height: float) -> tuple[Vector, Quat]:
    """The ankle's shift and tilt. It tilts about the ground below, or a rolling toe would slide."""
    offset, slope = foot.offset * back, foot.slope * back
    tilt = between((0.0, 1.0, 0.0), (-slope.imag, 1.0, -slope.real))
    shift = offset.imag, foot.up + foot.rise - root.lift - height, offset.real
    return plus(shift, rotated(tilt, (0.0, height, 0.0))), tilt


@inline
def _size(vector: Vector) -> float:
    return math.sqrt(dot(vector, vector))


@inline
def _set(rows: Floats, row: int, turn: Quat) -> None:
    rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3] = turn


@inline
def _follow(
    parent: int, joint: int, rotations: Floats, translations: Floats, turns: Floats, places: Floats
) -> None:
    turn, place = quat_at(rotations, joint), vector_at(translations, joint)
    if parent >= 0:
        above = quat_at(turns, parent)
        turn, place = product(above, turn), plus(rotated(above, place), vector_at(places, parent))
    _set(turns, joint, turn)
    places[joint, 0], places[joint, 1], places[joint, 2] = place


@lean
def _unpack(stock: Stock, signals: Floats, rotations: Floats, translations: Floats) -> None:
    for joint in range(len(rotations)):
        for part in range(4):
            column = 4 * joint + part
            rotations[joint, part] = signals[CAPTURED, column] + signals[OFFSET, column]
        _set(rotations, joint, unit(quat_at(rotations, joint)))
        for axis in range(3):
            translations[joint, axis] = stock.bones[joint, axis]
    for number in range(len(stock.moving)):
        for axis in range(3):
            column = 4 * len(rotations) + 3 * number + axis
            translations[stock.moving[number], axis] = (
                signals[CAPTURED, column] + signals[OFFSET, column]
            )


@lean
def _height(plane: Record, place: complex) -> float:
    return plane.height + (plane.slope.conjugate() * (place - plane.place)).real


@lean
def _meet_ground(root: Record, feet: Records, planes: Records, seconds: float) -> None:
    """Heights go along a slope with no lag, and only what is left, as at a ledge, is blurred."""
    share = share_in(seconds, BODY_LEDGE_SECONDS) if root.age > 0 else 1.0
    root.lift += (planes[0].slope.conjugate() * root.velocity).real * seconds
    root.lift += share * (_height(planes[0], root.place) - root.lift)
    share = share_in(seconds, FOOT_LEDGE_SECONDS) if root.age > 0 else 1.0
    for number in range(len(feet)):
        foot, plane = feet[number], planes[number + 1]
        height = _height(plane, foot.ankle + foot.offset)
        foot.rise += height - plane.height
        foot.rise += share * (height - foot.rise)
        foot.slope += share * (plane.slope - foot.slope)


@lean
def _reach(
    leg: Record,
    foot: Record,
    shift: Vector,
    tilt: Quat,
    seconds: float,
    parents: Ints,
    rotations: Floats,
    turns: Floats,
    places: Floats,
) -> None:
    """Two-bone IK about the knee's own hinge, which eases off before the leg is straight."""
    hip, knee = vector_at(places, leg.hip), vector_at(places, leg.knee)
    upper, lower = minus(knee, hip), minus(vector_at(places, leg.ankle), knee)
    hinge = rotated(quat_at(turns, leg.hip), (leg.hinge[0], leg.hinge[1], leg.hinge[2]))
    # The squared span is `level + swing * cos(bend)`, also if the hinge is askew.
    along = dot(upper, hinge) * dot(lower, hinge)
    cosine, sine = dot(upper, lower) - along, dot(cross(upper, lower), hinge)
    swing = max(2 * math.sqrt(sine * sine + cosine * cosine), 1e-12)
    level, bend = dot(upper, upper) + dot(lower, lower) + 2 * along, abs(math.atan2(sine, cosine))
    goal, span = plus(plus(upper, lower), shift), _size(plus(upper, lower))
    stretch = _size(goal) - span
    span += stretch * softly(stretch, math.sqrt(level + swing * math.cos(STRAIGHTEST)) - span)
    wanted = math.acos(clamped((span * span - level) / swing, -1, 1))
    blur = BEND_SECONDS * eased(wanted, FLICKING[0], FLICKING[1]) + 1e-9
    foot.bend += share_in(seconds, blur) * (wanted - bend - foot.bend)
    half = foot.bend * softly(-foot.bend, bend - STRAIGHTEST / 2) / 2
    bending = (
        hinge[0] * math.sin(half),
        hinge[1] * math.sin(half),
        hinge[2] * math.sin(half),
        math.cos(half),
    )
    # The knee turns with the foot, so that the twist falls to the hip and not the ankle.
    twist = yaw(foot.twist)
    thigh = product(between(rotated(twist, plus(upper, rotated(bending, lower))), goal), twist)
    shin, same = product(thigh, bending), (0.0, 0.0, 0.0, 1.0)
    changes = (
        (leg.hip, same, thigh),
        (leg.knee, thigh, shin),
        (leg.ankle, shin, product(tilt, twist)),
    )
    for joint, above, own in changes:
        parent = product(above, quat_at(turns, parents[joint]))
        _set(rotations, joint, product(undone(parent), product(own, quat_at(turns, joint))))
