"""Foot locking that looks at nothing ahead.

Each foot has one offset from the pose. While the foot rests, the offset cancels what steering and
transitions add to its velocity. In the swing it springs to where the next stance should begin. The
contact's own weight goes from the one to the other, so no threshold pops, and the roll is kept.
"""

from __future__ import annotations

import math

from motiondb.joins.live.cast import (
    CAPTURED,
    CONTACT,
    HEIGHT,
    OFFSET,
    PACE,
    SOLE,
    VELOCITY,
    Record,
    Records,
    Stock,
)
from motiondb.joins.live.springs import (
    clamped,
    eased,
    length,
    softly,
    sprung,
    sprung_on_ground,
    toward,
    undone,
    yaw,
)
from motiondb.kernels import Floats, lean
from motiondb.motion.quat import product, quat_at

# For an adult, in metres, seconds and radians.
GRIP_SECONDS = 0.004  # longer lets a landing foot skid, and shorter stops it harder
LANDING_SECONDS = 0.04  # the least time in which a hold comes or goes
HOVERING = (0.08, 0.03)  # above its captured height, a foot has not landed, and has
SKIDDING = (3.0, 1.4)  # m/s: a foot is too fast to be caught, and is slow enough
RELEASE_RATE = 15.0  # per second; more brings a swinging foot back to the pose more abruptly
HEIGHT_RATE = 45.0
HALF_STANCE = 0.3  # the body's travel over a foot, from its landing to mid-stance
TORN = (0.4, 0.28)  # an offset at which the hold has let go, and at which it begins to
TWISTED = (1.0, 0.6)
CLEARANCE = 0.01  # a swinging foot is kept this far above where it rests, if it was in the capture
# A foot that stands this far from the pose, or this twisted, takes a step on the spot.
AWKWARD_METRES, AWKWARD_TWIST = 0.13, 0.3
STEP_SECONDS, STEP_HEIGHT, STANDING_SPEED = 0.4, 0.05, 0.3
STEP_RATE = 20.0


@lean
def lock(
    stock: Stock,
    root: Record,
    feet: Records,
    signals: Floats,
    turns: Floats,
    places: Floats,
    seconds: float,
) -> None:
    """Bring each foot's offset up to date. `turns` and `places` are as the root sees them."""
    ahead, pace = toward(root.heading), signals.shape[1] - stock.soles.shape[1]
    steered = root.steer + signals[OFFSET, pace + 2] * root.tempo
    speed = length(root.velocity - root.push * ahead)
    # Landing this far out, a foot is back on the pose in mid-stance.
    early = HALF_STANCE * stock.size / max(speed, 0.6 * stock.size)
    _step_on_the_spot(stock, feet, speed, seconds)
    for number in range(len(feet)):
        foot, leg, sole = feet[number], stock.legs[number], pace + PACE + SOLE * number
        ankle = root.place + ahead * complex(places[leg.ankle, 2], places[leg.ankle, 0])
        toe = root.place + ahead * complex(places[leg.toe, 2], places[leg.toe, 0])
        turn = product(yaw(root.heading), quat_at(turns, leg.ankle))
        heel = clamped(signals[CAPTURED, sole + CONTACT], 0.0, 1.0)
        ball = clamped(signals[CAPTURED, sole + CONTACT + 1], 0.0, 1.0)
        of_ankle = complex(
            signals[CAPTURED, sole + VELOCITY + 1], signals[CAPTURED, sole + VELOCITY]
        )
        of_toe = complex(
            signals[CAPTURED, sole + VELOCITY + 3], signals[CAPTURED, sole + VELOCITY + 2]
        )
        on_heel = (heel + 0.02) / (length(of_ankle) + 0.03 * stock.size) ** 3
        on_heel /= on_heel + (ball + 0.02) / (length(of_toe) + 0.03 * stock.size) ** 3
        ankle_height, toe_height = (
            signals[CAPTURED, sole + HEIGHT],
            signals[CAPTURED, sole + HEIGHT + 1],
        )
        sink = on_heel * (ankle_height - places[leg.ankle, 1])
        sink += (1 - on_heel) * (toe_height - places[leg.toe, 1])
        contact = max(heel, ball)
        hold = contact * eased(-(sink - foot.up) / stock.size, HOVERING[0], HOVERING[1])
        if (
            root.since_jump == 0
            and contact > 0.9
            and foot.hold < 0.5
            and _stands(stock, signals, pace)
        ):
            foot.stepping = max(foot.stepping, 1e-9)  # it is in mid-swing, and must still get there
        hold *= 1 - eased(foot.stepping, 0.0, 0.15) * eased(foot.stepping, 1.0, 0.8)
        if root.age == 0:
            foot.hold = hold
        elif seconds > 0:
            kept = (1 - stock.planting * contact**2) * root.tempo * ahead
            kept *= of_toe + on_heel * (of_ankle - of_toe)
            moved = ankle - foot.ankle + (1 - on_heel) * (toe - ankle - foot.toe + foot.ankle)
            skid = length(moved / seconds + foot.drift - kept) / stock.size
            hold *= max(foot.hold, eased(skid, SKIDDING[0], SKIDDING[1]))
            most = seconds / LANDING_SECONDS
            foot.hold += clamped(hold - foot.hold, -most, most)
            held = foot.hold * stock.locking
            change = product(turn, undone((foot.turn[0], foot.turn[1], foot.turn[2], foot.turn[3])))
            turned = 2 * math.atan2(change[1] * math.copysign(1.0, change[3]), abs(change[3]))
            # A foot that is flat keeps its direction. On its heel or ball it pivots as captured.
            unwanted = steered + heel * ball * (turned / seconds - steered)
            before = foot.ankle + (1 - on_heel) * toward(foot.twist) * (foot.toe - foot.ankle)
            _twist(foot, held, -unwanted, 0.7 * early * root.steer * stock.locking, seconds)
            now = ankle + (1 - on_heel) * toward(foot.twist) * (toe - ankle)
            added = (now - before) / seconds - kept
            lead = early * root.push * ahead * stock.locking
            _shift(foot, held, -added, lead, stock.size, seconds)

            least = max(
                min(ankle_height, leg.clear[0] + CLEARANCE * stock.size) - places[leg.ankle, 1],
                min(toe_height, leg.clear[1] + CLEARANCE * stock.size) - places[leg.toe, 1],
            )
            wanted = max(contact * contact * sink, least) * stock.locking
            wanted += STEP_HEIGHT * stock.size * math.sin(math.pi * min(foot.stepping / 0.8, 1.0))
            error, foot.up_rate = sprung(foot.up - wanted, foot.up_rate, HEIGHT_RATE, seconds)
            foot.up = wanted + error
        foot.ankle, foot.toe = ankle, toe
        foot.turn[0], foot.turn[1], foot.turn[2], foot.turn[3] = turn


@lean
def _stands(stock: Stock, signals: Floats, pace: int) -> bool:
    return (
        math.hypot(signals[CAPTURED, pace], signals[CAPTURED, pace + 1])
        < STANDING_SPEED * stock.size
    )


@lean
def _shares(hold: float, stepping: float, seconds: float) -> tuple[float, float]:
    """How much of the offset's velocity the grip decides, and the rate of its free spring."""
    grip = hold * hold * seconds / (GRIP_SECONDS * (1.001 - hold))
    rate = STEP_RATE if stepping > 0 else RELEASE_RATE
    return grip / (1 + grip), rate * (1 - hold)


@lean
def _twist(foot: Record, hold: float, cancelling: float, lead: float, seconds: float) -> None:
    share, rate = _shares(hold, foot.stepping, seconds)
    error, speed = sprung(foot.twist - lead, foot.twist_rate, rate, seconds)
    if cancelling * foot.twist > 0:
        cancelling *= eased(abs(foot.twist), TWISTED[0], TWISTED[1])
    foot.twist += share * cancelling * seconds + (1 - share) * (lead + error - foot.twist)
    foot.twist_rate = share * cancelling + (1 - share) * speed * softly(abs(speed), 6.0)


@lean
def _shift(
    foot: Record, hold: float, cancelling: complex, lead: complex, size: float, seconds: float
) -> None:
    share, rate = _shares(hold, foot.stepping, seconds)
    away, far = foot.offset - lead, length(foot.offset)
    later, drift = sprung_on_ground(away, foot.drift, rate, seconds)
    outward = (cancelling * foot.offset.conjugate()).real
    if outward > 0:
        cancelling -= foot.offset * (outward / far**2 * eased(far / size, TORN[1], TORN[0]))
    foot.offset += share * cancelling * seconds + (1 - share) * (later - away)
    foot.drift = share * cancelling + (1 - share) * drift


@lean
def _step_on_the_spot(stock: Stock, feet: Records, speed: float, seconds: float) -> None:
    """While all feet stand, the one that is most out of place is lifted and put right."""
    worst, most, standing = 0, 0.0, speed < STANDING_SPEED * stock.size
    for number in range(len(feet)):
        foot = feet[number]
        if foot.stepping > 0:
            foot.stepping += seconds / STEP_SECONDS
            foot.stepping *= foot.stepping < 1
        standing = standing and foot.hold > 0.9 and foot.stepping == 0
        awkward = (length(foot.offset) / (AWKWARD_METRES * stock.size)) ** 2
        awkward += (foot.twist / AWKWARD_TWIST) ** 2
        if awkward > most:
            worst, most = number, awkward
    if standing and most > 1 and len(feet) > 1:
        feet[worst].stepping = seconds / STEP_SECONDS
