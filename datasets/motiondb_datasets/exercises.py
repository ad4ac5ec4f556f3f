"""Movements on the spot. Each begins and ends in the idle stance."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from motiondb.kernels import Floats
from motiondb_datasets import body, feet
from motiondb_datasets.curves import blurred, keyed
from motiondb_datasets.feet import Foot, Footprint, Swing
from motiondb_datasets.performance import PITCH, ROLL, YAW, Movement, Posture

# Seconds of standing before and after an exercise, where other clips can join it.
REST = 0.7

HOP_SECONDS = 0.52
# A hop's seconds in the air, and those that a heel takes to come down or to rise.
HOP_FLIGHT, HOP_ROLL = 0.2, 0.13
HOP_PITCH = np.radians(29)
HOP_SWING = Swing(
    progress=np.array([0.12, 0.5, 0.88]),
    rise=np.array([0.092, 0.104, 0.092]),
    pitch=np.radians([38, 39, 38]),
)
# The pelvis's metres above standing at the top of a hop, and below it at the bottom.
HOP_RISE, HOP_SINK = 0.087, 0.075
# With the feet apart: metres from the middle to each, and those that the pelvis loses by it.
JACK_HALF_WIDTH, JACK_DROP = 0.31, 0.025


def idle() -> Movement:
    """Shift the weight from foot to foot, and look about."""
    posture = Posture(8.0)
    times = posture.times
    shift = keyed(times, [(1.0, 0), (2.4, 1), (3.4, 1), (5.2, -0.8), (5.8, -0.8), (7.2, 0)])
    look = keyed(times, [(1.6, 0), (2.5, 1), (3.3, 1), (4.6, -0.7), (5.4, -0.7), (6.5, 0)])
    posture.pelvis[:, 0] += 0.03 * shift
    posture.pelvis[:, 1] -= 0.002 * shift**2
    bend(posture, ROLL, shift, hips=1.2, chest=-1, head=0)
    bend(posture, YAW, look, hips=1, chest=3, head=18)
    return standing(posture)


def squats() -> Movement:
    posture, depth = _repeats([1, 0.85, 1], 2.4)
    # The hips go back as the chest and arms go forward, to keep the weight over the feet.
    posture.pelvis += np.outer(depth, [0, -0.37, -0.17])
    bend(posture, PITCH, depth, hips=28, chest=38, head=10)
    move_arms(posture, blurred(depth, 0.1), (118, -2, 35, -6))
    return standing(posture)


def side_bends() -> Movement:
    posture, left = _repeats([1, -1], 3.0)
    posture.pelvis[:, 0] -= 0.05 * left
    posture.pelvis[:, 1] -= 0.006 * left**2
    bend(posture, ROLL, left, hips=-3, chest=-32, head=-36)
    for side, sign in enumerate(body.SIGNS):
        # One arm arches overhead, and the other hangs.
        move_arms(posture, np.maximum(-sign * left, 0), (8, 150, -85, 30), side)
        move_arms(posture, np.maximum(sign * left, 0), (0, 24, 0, 0), side)
    return standing(posture)


def twists() -> Movement:
    posture = Posture(7.0)
    times = posture.times
    left = keyed(times, [(1.1, 0), (2.0, 1), (3.1, -1), (4.2, 1), (5.3, -1), (6.2, 0)])
    ready = keyed(times, [(REST, 0), (1.6, 1), (5.4, 1), (posture.seconds - REST, 0)])
    posture.pelvis[:, 1] -= 0.012 * ready
    bend(posture, YAW, left, hips=18, chest=55, head=72)
    move_arms(posture, ready, (8, 62, -8, 80))
    return standing(posture)


def arm_raises() -> Movement:
    """Raise both arms forward to overhead, then sideways to the shoulders."""
    posture, raised = _repeats([1, -1], 2.8)
    forward, sideways = np.maximum(raised, 0), np.maximum(-raised, 0)
    posture.pelvis[:, 2] += 0.015 * forward
    bend(posture, PITCH, forward, hips=0, chest=-6, head=-14)
    move_arms(posture, forward, (162, 2, 10, -6))
    move_arms(posture, sideways, (3, 84, -12, -8))
    return standing(posture)


def jumping_jacks() -> Movement:
    hops = 10
    tops = REST + HOP_SECONDS * (1 + np.arange(hops))
    posture = Posture(tops[-1] + HOP_SECONDS + REST)
    times = posture.times
    first, last = tops[0] - HOP_SECONDS / 2, tops[-1] + HOP_SECONDS / 2
    # The bounce grows from a first dip, and dies away after the last landing.
    hopping = keyed(times, [(first - 0.3, 0), (first + 0.1, 1), (last - 0.1, 1), (last + 0.3, 0)])
    up = np.cos(np.pi * (times - tops[0]) / HOP_SECONDS) ** 2
    low = hopping * (1 - up)
    flying = keyed(times, [(first - 0.05, 0), (first + 0.1, 1), (last - 0.1, 1), (last + 0.05, 0)])
    beats = [(first + hop * HOP_SECONDS, hop % 2) for hop in range(hops + 1)]
    apart = blurred(keyed(times, beats), 0.07)
    posture.pelvis[:, 1] += HOP_RISE * flying * up - HOP_SINK * low - JACK_DROP * apart
    posture.pelvis[:, 2] += 0.03 * hopping - 0.02 * low
    bend(posture, PITCH, low, hips=7, chest=6, head=2)
    move_arms(posture, apart, (6, 155, -90, 16))
    return Movement(posture, [_hopping_foot(sign, tops) for sign in body.SIGNS])


def _hopping_foot(sign: float, tops: Floats) -> Foot:
    together = feet.standing(sign)
    apart = Footprint(np.array([sign * JACK_HALF_WIDTH, together.place[1]]), 2.5 * together.yaw)
    prints = [together]
    for hop, top in enumerate(tops):
        lift, land = top - HOP_FLIGHT / 2, top + HOP_FLIGHT / 2
        prints[-1] = replace(prints[-1], heel_off=lift - HOP_ROLL, lift=lift, push=HOP_PITCH)
        step = together if hop % 2 else apart
        prints.append(
            replace(step, land=land, flat=land + HOP_ROLL, strike=HOP_PITCH, arrival=HOP_SWING)
        )
    return Foot(prints)


def _repeats(peaks: Sequence[float], seconds_each: float) -> tuple[Posture, Floats]:
    """A posture that lasts long enough, and a signal that goes to each peak and back to 0."""
    posture = Posture(2 * REST + len(peaks) * seconds_each)
    values = [0.0, *(value for peak in peaks for value in (peak, 0.0))]
    keys = [(REST + half * seconds_each / 2, value) for half, value in enumerate(values)]
    return posture, keyed(posture.times, keys)


def bend(
    posture: Posture, axis: int, amount: Floats, *, hips: float, chest: float, head: float
) -> None:
    """Turn the trunk's parts by `amount` times these degrees."""
    for part, degrees in ((posture.hips, hips), (posture.chest, chest), (posture.head, head)):
        part[:, axis] += np.radians(degrees) * amount


def move_arms(
    posture: Posture, amount: Floats, degrees: Sequence[float], side: int | None = None
) -> None:
    """Add `amount` times these degrees of swing, raise, twist and elbow, to one arm or both."""
    for arm in (0, 1) if side is None else (side,):
        posture.arms[:, arm] += np.outer(amount, np.radians(degrees))


def standing(posture: Posture) -> Movement:
    return Movement(posture, [Foot([feet.standing(sign)]) for sign in body.SIGNS])
