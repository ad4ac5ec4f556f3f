"""From the stick to springs, and from those to the tempo, push and steering that follow them."""

from __future__ import annotations

import math

from motiondb.control.mind import NONE, RELEASED, WAYS, Choices, Rules
from motiondb.joins.live.cast import RESTING, Record, Stock
from motiondb.joins.live.inertia import played_pace
from motiondb.joins.live.springs import (
    clamped,
    eased,
    length,
    share_in,
    sprung,
    toward,
    wrapped,
)
from motiondb.kernels import Floats, lean

# For an adult, in metres, seconds and radians. Shorter times follow the stick more tightly, and
# leave less of the capture's own rhythm.
CATCH_UP_SECONDS = 0.8
TURN_SECONDS = 0.2
TEMPO_SECONDS, PUSH_SECONDS, STEER_SECONDS = 0.2, 0.1, 0.06
# People go faster mostly by cadence, and slower as much by shorter steps.
QUICKER_SHARE, SLOWER_SHARE = 0.7, 0.5
SIDEWAYS = 0.25  # of the speed: how far a stride may be swung across
BRAKING_STRIDE = 0.7  # a stop's steps are not shortened more than this
MOST_PULL = 7.0  # m/s² into a turn that is not in the capture
ON_THE_SPOT = 1.0  # per second, by steps that are not in the capture either
SWING = math.radians(20)  # from a captured direction of travel
STRETCH = 1.6  # a direction is used for speeds up to this times its captured ones


@lean
def is_pushed(stock: Stock, mind: Record) -> bool:
    return length(mind.goal) > RELEASED * stock.size


@lean
def follow_stick(
    stock: Stock, rules: Rules, choices: Choices, mind: Record, root: Record, seconds: float
) -> None:
    """Move the steered position and heading on."""
    speed = length(mind.stick)
    mind.goal = mind.stick * (speed > RELEASED * stock.size)
    if mind.pending != NONE and speed > choices.slowest[mind.pending]:
        mind.goal *= choices.slowest[mind.pending] / speed
    free = math.isnan(mind.facing)
    if is_pushed(stock, mind):
        course = math.atan2(mind.goal.imag, mind.goal.real)
        asked = 0.0 if free else wrapped(course - mind.facing)
        wanted = course - _way(choices, mind.tags + 1, asked, speed, free)
    else:
        mind.goal, wanted = 0j, root.heading if free else mind.facing
    mind.goal_heading = mind.heading + wrapped(wanted - mind.heading)
    error, mind.turn_rate = sprung(
        mind.heading - mind.goal_heading, mind.turn_rate, rules.rate, seconds
    )
    mind.heading = mind.goal_heading + error
    mind.place += travel_in(mind, rules.rate, seconds)
    away = mind.velocity - mind.goal
    z, z_rate = sprung(away.real, mind.acceleration.real, rules.rate, seconds)
    x, x_rate = sprung(away.imag, mind.acceleration.imag, rules.rate, seconds)
    mind.velocity, mind.acceleration = mind.goal + complex(z, x), complex(z_rate, x_rate)


@lean
def travel_in(mind: Record, rate: float, seconds: float) -> complex:
    """How far the steered position will go, if the stick stays as it is."""
    away, fade = mind.velocity - mind.goal, math.exp(-rate * seconds)
    lead = (mind.acceleration + rate * away) / rate
    return mind.goal * seconds + (away + lead) * ((1 - fade) / rate) - lead * (seconds * fade)


@lean
def _way(choices: Choices, row: int, asked: float, speed: float, free: bool) -> float:
    """The direction of travel nearest to the one asked, of those that the capture has."""
    enough = 0.0
    for way in range(WAYS):
        enough = max(enough, choices.ways[row, way])
    enough, nearest = min(speed / STRETCH, 0.9 * enough), math.pi
    for way in range(WAYS):
        apart = wrapped(asked - way * 2 * math.pi / WAYS)
        if choices.ways[row, way] >= enough and abs(apart) <= abs(nearest):
            nearest = apart
    swing = math.pi / WAYS if free else SWING
    return asked - nearest + clamped(nearest, -swing, swing)


@lean
def correct(
    stock: Stock,
    rules: Rules,
    features: Floats,
    mind: Record,
    root: Record,
    signals: Floats,
    seconds: float,
) -> None:
    """Set the root's tempo, push and steer, to bring it to the steered position and heading."""
    pace, turning = played_pace(stock, signals)
    speed, pushed = length(pace), is_pushed(stock, mind)
    behind = mind.place - root.place - mind.velocity * seconds
    tempo, push, steer = 1.0, 0j, 0.0
    if mind.acting == NONE:
        if pushed and root.frame != RESTING:
            ratio = _asked_over_captured(stock, rules, features, mind, int(root.frame))
            tempo = ratio ** (QUICKER_SHARE if ratio > 1 else SLOWER_SHARE)
            tempo = clamped(tempo, rules.slowest, rules.quickest)
        wanted = (mind.velocity + behind / CATCH_UP_SECONDS) * toward(-root.heading)
        if speed > 1e-6:
            # As a share of the played velocity, so that a body that stands is not dragged.
            share = wanted * pace.conjugate() / (mind.tempo * speed * speed)
            shortest = rules.shortest if pushed else max(rules.shortest, BRAKING_STRIDE)
            along = clamped(share.real, shortest, rules.longest if pushed else 1.0)
            share = complex(along - 1, clamped(share.imag, -SIDEWAYS * along, SIDEWAYS * along))
            push = share * pace * mind.tempo * eased(speed / stock.size, 0.15, 0.4)
        stepping = eased(speed / stock.size, 0.1, 0.6)
        if pushed or not math.isnan(mind.facing):
            steer = mind.turn_rate + (mind.heading - root.heading) / TURN_SECONDS
            steer -= turning * mind.tempo * stepping
            if not pushed:  # a body that stands is left its sway
                steer *= max(stepping, eased(abs(mind.heading - root.heading), 0.03, 0.15))
        most = min(rules.steer, MOST_PULL / max(speed * mind.tempo, 1e-6))
        most = min(most, ON_THE_SPOT + stepping * most)
        steer = clamped(steer, -most, most)
    mind.tempo += share_in(seconds, TEMPO_SECONDS) * (tempo - mind.tempo)
    mind.push += share_in(seconds, PUSH_SECONDS) * (push - mind.push)
    mind.steer += share_in(seconds, STEER_SECONDS) * (steer - mind.steer)
    # Rounded as a plan writes them, so that it plays the very same run.
    root.tempo = clamped(_rounded(mind.tempo, 1e4), 0.1, 10.0)
    root.push = complex(_rounded(mind.push.real, 1e3), _rounded(mind.push.imag, 1e3))
    root.steer = math.radians(_rounded(math.degrees(mind.steer), 1e2))


@lean
def leash(rules: Rules, mind: Record, root: Record) -> None:
    """Keep the springs near the body, so that it never runs up a debt."""
    away = mind.place - root.place
    if length(away) > rules.leash:
        mind.place = root.place + away * (rules.leash / length(away))
    laps = mind.heading - root.heading - wrapped(mind.heading - root.heading)
    if abs(mind.heading - root.heading) > 1.25 * math.pi:
        mind.heading -= laps
        mind.goal_heading -= laps
        mind.sought_heading -= laps


@lean
def _rounded(value: float, parts: float) -> float:
    return math.floor(value * parts + 0.5) / parts


@lean
def _asked_over_captured(
    stock: Stock, rules: Rules, features: Floats, mind: Record, frame: int
) -> float:
    """The ratio of the lengths of the steered trajectory and of this frame's."""
    asked = captured = 0.1 * stock.size * rules.times[-1]
    own = steered = 0j
    for point in range(len(rules.times)):
        column = rules.path + 2 * point
        after = complex(features[frame, column + 1], features[frame, column])
        later = travel_in(mind, rules.rate, rules.times[point])
        asked, captured = asked + length(later - steered), captured + length(after - own)
        own, steered = after, later
    return asked / captured
