"""The tempo, push and steering that bring the body after its springs."""

from __future__ import annotations

import math

from motiondb.control.aiming import STOPPED, SWING, heading_in, travel_in
from motiondb.control.choices import NONE
from motiondb.control.mind import Rules
from motiondb.joins.live.cast import RESTING, Record, Records, Stock
from motiondb.joins.live.inertia import played_pace
from motiondb.joins.live.springs import (
    clamped,
    eased,
    length,
    share_in,
    softly,
    toward,
)
from motiondb.kernels import Floats, lean

# For an adult, in metres, seconds and radians. Shorter times follow the stick more tightly, and
# leave less of the capture's own rhythm.
CATCH_UP_SECONDS, CATCH_UP = 0.8, 0.1  # to the steered position, by at most this share of the speed
EAGERNESS = 1.35  # a turn that the capture lacks is made up early; more twists the legs more
TEMPO_SECONDS, PUSH_SECONDS, STEER_SECONDS = 0.2, 0.1, 0.06
BALANCE_SECONDS, SLIP_SECONDS, CALMING_SECONDS = 0.35, 0.6, 0.06
# Of a change in speed, the share that is cadence. Walkers hurry by it, and runners by their stride.
QUICKER_SHARE, RUNNING_SHARE, SLOWER_SHARE, RUNNING = 0.7, 0.4, 0.5, (1.7, 2.3)
WRONG_SPEED, WRONG_WAY = 0.25, 0.6  # of a gait: the log of a ratio, and the cosine of an angle
SIDEWAYS, AIMED_SIDEWAYS = 0.25, 0.45  # of the speed: the most swing of a stride; for a facing
BRAKING_STRIDE = 0.7  # steps are not shortened more than this for a stop or a sharp turn
MOST_ACCELERATION = 8.0  # into a turn that is not in the capture
ON_THE_SPOT = 1.0  # per second, by steps that are not in the capture either
SOONEST_SECONDS = 0.25  # in which a missing turn is made up
MOST_STRAIN_SECONDS, RELIEF = 1.2, 3.0  # a right gait takes strain off this many times as fast


@lean
def correct(
    stock: Stock,
    rules: Rules,
    features: Floats,
    mind: Record,
    root: Record,
    feet: Records,
    signals: Floats,
    seconds: float,
) -> None:
    """Set the root's tempo, push and steer, to bring it to the steered position and heading."""
    pace, _ = played_pace(stock, signals)
    speed, pushed = length(pace), mind.goal != 0
    behind = mind.place - root.place - mind.velocity * seconds
    tempo, push, steer, slip, strained = 1.0, 0j, 0.0, 0.0, False
    if mind.acting == NONE:
        if root.frame != RESTING:
            ratio, ending = _paces_ahead(stock, rules, features, mind, int(root.frame))
            strained = ending > STOPPED * stock.size
            if pushed:
                running = eased(speed / stock.size, RUNNING[0], RUNNING[1])
                quicker = QUICKER_SHARE + running * (RUNNING_SHARE - QUICKER_SHARE)
                tempo = ratio ** (quicker if ratio > 1 else SLOWER_SHARE)
                tempo = clamped(tempo * mind.cadence, rules.slowest, rules.quickest)
                strained = abs(math.log(ratio * mind.stretch)) > WRONG_SPEED
                off = pace * toward(-mind.way)
                if off.real < WRONG_WAY * speed:
                    strained = True
                elif speed > STOPPED * stock.size:
                    slip = math.atan2(off.imag, off.real)
        closing = behind / CATCH_UP_SECONDS
        closing *= softly(length(closing), CATCH_UP * length(mind.velocity))
        wanted = (mind.velocity + closing) * toward(-root.heading)
        if speed > 1e-6:
            # As a share of the played velocity, so that a body that stands is not dragged.
            share = wanted * pace.conjugate() / (mind.tempo * speed * speed)
            needed = min(length(mind.goal) / (mind.tempo * speed), 1.0) if pushed else 1.0
            shortest = max(rules.shortest, BRAKING_STRIDE * needed)
            along = clamped(share.real, shortest, rules.longest if pushed else 1.0)
            across = along * (SIDEWAYS if math.isnan(mind.facing) else AIMED_SIDEWAYS)
            share = complex(along - 1, clamped(share.imag, -across, across))
            push = share * pace * mind.tempo * eased(speed / stock.size, 0.15, 0.4)
        stepping = eased(speed / stock.size, 0.1, 0.6)
        steer = _missing_turn(rules, features, mind, root)
        if not pushed:  # a body that stands is left its sway
            turning = 0.0 if math.isnan(mind.facing) else abs(mind.heading - root.heading)
            steer *= max(
                eased(speed / stock.size, STOPPED, 2 * STOPPED), eased(turning, 0.03, 0.15)
            )
        most = min(rules.steer, MOST_ACCELERATION / max(speed * mind.tempo, 1e-6))
        most = min(most, ON_THE_SPOT + stepping * most)
        steer = clamped(steer, -most, most)
    if mind.acting != NONE or not pushed:
        away, twist = _balance(feet)
        push += away * toward(-root.heading) / BALANCE_SECONDS
        steer += twist / BALANCE_SECONDS * (math.isnan(mind.facing) or mind.acting != NONE)
    mind.slip += share_in(seconds, SLIP_SECONDS) * (slip - mind.slip)
    mind.straining += seconds if strained else -RELIEF * seconds
    mind.straining = clamped(mind.straining, 0.0, MOST_STRAIN_SECONDS)
    # The hurry of a walk must not last into the run that follows it.
    easing = CALMING_SECONDS if tempo < mind.tempo > 1 else TEMPO_SECONDS
    mind.tempo += share_in(seconds, easing) * (tempo - mind.tempo)
    mind.push += share_in(seconds, PUSH_SECONDS) * (push - mind.push)
    mind.steer += share_in(seconds, STEER_SECONDS) * (steer - mind.steer)
    # Rounded as a plan writes them, so that it plays the very same run.
    root.tempo = clamped(_rounded(mind.tempo, 1e4), 0.1, 10.0)
    root.push = complex(_rounded(mind.push.real, 1e3), _rounded(mind.push.imag, 1e3))
    root.steer = math.radians(_rounded(math.degrees(mind.steer), 1e2))


@lean
def _balance(feet: Records) -> tuple[complex, float]:
    """How far the body must move and turn, to stand over its feet as the pose has it."""
    away, twist, weight = 0j, 0.0, 0.2
    for number in range(len(feet)):
        foot = feet[number]
        away, twist = away + foot.hold * foot.offset, twist + foot.hold * foot.twist
        weight += foot.hold
    return away / weight, twist / weight


@lean
def _missing_turn(rules: Rules, features: Floats, mind: Record, root: Record) -> float:
    """The turn rate to add to what the capture is about to do, to face as the spring will.

    The soonest times count most. The later ones keep the sway of a step from being steered out.
    """
    missing = weight = 0.0
    swing = SIDEWAYS if math.isnan(mind.facing) else SWING
    unswung = mind.slip - clamped(mind.slip, -swing, swing)  # the velocity comes before the facing
    for point in range(len(rules.times)):
        seconds = rules.times[point] / mind.tempo
        column = rules.path + 2 * (len(rules.times) + point)
        apart = heading_in(mind, rules.rate, seconds) - root.heading - unswung
        if root.frame != RESTING:
            frame = int(root.frame)
            apart -= math.atan2(features[frame, column], features[frame, column + 1])
        seconds = max(seconds, SOONEST_SECONDS)
        missing, weight = missing + apart / seconds**5, weight + 1 / seconds**4
    return EAGERNESS * missing / weight


@lean
def _rounded(value: float, parts: float) -> float:
    return math.floor(value * parts + 0.5) / parts


@lean
def _paces_ahead(
    stock: Stock, rules: Rules, features: Floats, mind: Record, frame: int
) -> tuple[float, float]:
    """The steered trajectory's length over this frame's, and the speed at which that ends."""
    ending = before = 0.0
    asked = captured = 0.1 * stock.size * rules.times[-1]
    own = steered = 0j
    for point in range(len(rules.times)):
        column = rules.path + 2 * point
        after = complex(features[frame, column + 1], features[frame, column])
        later = travel_in(mind, rules.rate, rules.times[point])
        asked, captured = asked + length(later - steered), captured + length(after - own)
        ending, before = length(after - own) / (rules.times[point] - before), rules.times[point]
        own, steered = after, later
    return asked / captured, ending
