"""From the stick to the springs: the steered position and heading, and where they will go."""

from __future__ import annotations

import math

from motiondb.control.choices import LEAST_SPEED, NONE, SPEED_STEP, SPEEDS, WAYS, Choices
from motiondb.control.mind import Rules
from motiondb.joins.live.cast import Record, Stock
from motiondb.joins.live.springs import clamped, length, share_in, sprung, sprung_on_ground, wrapped
from motiondb.kernels import lean

# For an adult, in metres, seconds and radians. A stick under SURELY is taken by its recent mean,
# and must pass PUSHED and then fall below RELEASED, so that its noise starts and stops nothing.
SURELY, PUSHED, RELEASED, LATELY_SECONDS = 0.25, 0.12, 0.08, 0.3
STOPPED = 0.45  # a slower body is stopping
SWING = math.radians(20)  # how far a stride is swung from a captured direction, for a facing
HOPELESS = math.radians(45)  # a facing that would be missed by more is given up
STRETCH = 1.5  # a direction is used for speeds up to this times its captured ones
LOYALTY = 1.15  # the last two are this much wider for the direction that is in use


@lean
def follow_stick(
    stock: Stock, rules: Rules, choices: Choices, mind: Record, root: Record, seconds: float
) -> None:
    """Move the steered position and heading on."""
    _tilt(mind, stock.size, seconds)
    speed, free = length(mind.lately), math.isnan(mind.facing)
    if mind.pending != NONE:  # it slows to the action's pace
        speed = min(speed, choices.entries[mind.pending])
    if mind.tilted and speed > 0:
        mind.goal = mind.lately * (speed / length(mind.lately))
        course, row = math.atan2(mind.goal.imag, mind.goal.real), mind.tags + 1
        asked, loyalty = 0.0 if free else wrapped(course - mind.facing), mind.loyalty
        mind.way, quickest = _way(choices, row, asked, speed / loyalty, free)
        mind.loyalty = LOYALTY if abs(mind.way) > HOPELESS else 1.0
        if abs(wrapped(asked - mind.way)) > HOPELESS * loyalty:
            mind.way, quickest = _way(choices, row, 0.0, speed, True)
            mind.loyalty = 1 / LOYALTY
        step = math.log(speed / (LEAST_SPEED * stock.size)) / math.log(SPEED_STEP)
        known = choices.speeds[row, int(clamped(step + 0.5, 0, SPEEDS - 1))]
        mind.stretch = min(known if known else speed, quickest if quickest else math.inf) / speed
        wanted = course - mind.way
    else:
        mind.goal, mind.stretch, wanted = 0j, 1.0, mind.facing
        if free:  # it stops the way that it was going, and then faces as the capture leaves it
            going = length(root.velocity) > STOPPED * stock.size
            wanted = mind.goal_heading if going else root.heading
    mind.goal_heading = mind.heading + wrapped(wanted - mind.heading)
    error, mind.turn_rate = sprung(
        mind.heading - mind.goal_heading, mind.turn_rate, rules.rate, seconds
    )
    mind.heading = mind.goal_heading + error
    mind.place += travel_in(mind, rules.rate, seconds)
    away = mind.velocity - mind.goal
    away, mind.acceleration = sprung_on_ground(away, mind.acceleration, rules.rate, seconds)
    mind.velocity = mind.goal + away


@lean
def travel_in(mind: Record, rate: float, seconds: float) -> complex:
    """How far the steered position will go, if the stick stays as it is."""
    away, fade = mind.velocity - mind.goal, math.exp(-rate * seconds)
    lead = mind.acceleration * (1 / rate) + away
    return mind.goal * seconds + (away + lead) * ((1 - fade) / rate) - lead * (seconds * fade)


@lean
def heading_in(mind: Record, rate: float, seconds: float) -> float:
    error, _ = sprung(mind.heading - mind.goal_heading, mind.turn_rate, rate, seconds)
    return mind.goal_heading + error


@lean
def leash(rules: Rules, mind: Record, root: Record) -> None:
    """Keep the springs near the body, so that it never runs up a debt."""
    away = mind.place - root.place
    if length(away) > rules.leash:
        mind.place = root.place + away * (rules.leash / length(away))
    if abs(mind.heading - root.heading) > 1.25 * math.pi:
        laps = mind.heading - root.heading - wrapped(mind.heading - root.heading)
        mind.heading -= laps
        mind.goal_heading -= laps
        mind.sought_heading -= laps


@lean
def _tilt(mind: Record, size: float, seconds: float) -> None:
    """Decide whether the stick is pushed, and where to."""
    speed, before = length(mind.stick) / size, length(mind.lately) / size
    if speed > SURELY or speed == 0 or before > SURELY:
        mind.lately = mind.stick
    else:
        mind.lately += share_in(seconds, LATELY_SECONDS) * (mind.stick - mind.lately)
    mind.tilted = length(mind.lately) / size > (RELEASED if mind.tilted else PUSHED)


@lean
def _way(choices: Choices, row: int, asked: float, speed: float, free: bool) -> tuple[float, float]:
    """The captured direction of travel nearest to the one asked, and its highest speed."""
    enough = 0.0
    for way in range(WAYS):
        enough = max(enough, choices.ways[row, way])
    enough, nearest, quickest = min(speed / STRETCH, 0.9 * enough), math.pi, 0.0
    for way in range(WAYS):
        if choices.ways[row, way] >= enough:
            apart = wrapped(asked - way * (2 * math.pi / WAYS))
            if abs(apart) <= abs(nearest):
                nearest, quickest = apart, choices.ways[row, way]
    swing = math.pi / WAYS if free else SWING
    return asked - nearest + clamped(nearest, -swing, swing), quickest
