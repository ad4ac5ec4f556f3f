"""From a character's signals to its pose in the world: feet locked, on the ground, by IK."""

from __future__ import annotations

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
from motiondb.joins.live.reaching import reach, shortfall
from motiondb.joins.live.springs import (
    eased,
    four,
    hung_from,
    length,
    put,
    seen_from,
    share_in,
    softly,
    sprung,
    unit,
    yaw,
)
from motiondb.kernels import Floats, inline, lean
from motiondb.motion.quat import quat_at, vector_at

# For an adult, in metres and seconds.
DIP_METRES = 0.06  # the most that the pelvis gives way on level ground, for a leg that is too short
DIP_RATE, DIP_SECONDS, SLOPE_DIP_SECONDS = 22.0, 0.15, 0.7  # to sink, and to rise again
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

    short = lowest = 0.0
    for number in range(len(feet)):
        short = max(short, shortfall(stock.legs[number], root, feet[number], places))
        lowest = min(lowest, feet[number].rise - root.lift)
    wanted = short * softly(short, DIP_METRES * stock.size - lowest)
    # On a slope the pelvis stays low, or it would bob with every step.
    slope = length(planes[0].slope) if len(planes) else 0.0
    kept = 1 - share_in(seconds, DIP_SECONDS + SLOPE_DIP_SECONDS * eased(slope, 0.0, 0.15))
    root.dip_goal = max(wanted, kept * root.dip_goal * (root.dip_goal > 1e-9))
    error, root.dip_rate = sprung(root.dip - root.dip_goal, root.dip_rate, DIP_RATE, seconds)
    root.dip = root.dip_goal + error * (root.age > 0)
    for number in range(len(feet)):
        reach(
            stock.legs[number], root, feet[number], seconds, stock.parents, rotations, turns, places
        )

    heading = yaw(root.heading)
    for joint in range(len(stock.parents)):
        parent = stock.parents[joint]
        if stock.kinds[joint] != STILL:
            height = stock.floor + root.lift - root.dip * (stock.kinds[joint] == BODY)
            origin = root.place.imag, height, root.place.real
            turn, place = hung_from(
                heading, origin, quat_at(turns, joint), vector_at(places, joint)
            )
            if parent >= 0:
                turn, place = seen_from(
                    quat_at(turns, parent), vector_at(places, parent), turn, place
                )
            put(rotations, joint, turn)
            translations[joint, 0], translations[joint, 1], translations[joint, 2] = place
        _follow(parent, joint, rotations, translations, turns, places)


@inline
def _follow(
    parent: int, joint: int, rotations: Floats, translations: Floats, turns: Floats, places: Floats
) -> None:
    turn, place = quat_at(rotations, joint), vector_at(translations, joint)
    if parent >= 0:
        turn, place = hung_from(quat_at(turns, parent), vector_at(places, parent), turn, place)
    put(turns, joint, turn)
    places[joint, 0], places[joint, 1], places[joint, 2] = place


@lean
def _unpack(stock: Stock, signals: Floats, rotations: Floats, translations: Floats) -> None:
    captured, offset = signals[CAPTURED], signals[OFFSET]
    for joint in range(len(rotations)):
        a, b = four(captured, joint), four(offset, joint)
        put(rotations, joint, unit((a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3])))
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
