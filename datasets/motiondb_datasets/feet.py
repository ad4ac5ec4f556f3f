"""One foot over time: it rolls over each footprint, and swings to the next."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.interpolate import make_interp_spline

from motiondb.kernels import Bools, Floats
from motiondb_datasets import body
from motiondb_datasets.curves import Curve, ease

# The shares of a swing at which its shape is given.
WAYPOINTS = (0.25, 0.5, 0.75)
# The share of a swing in which the toes straighten. Sooner would drive their tips into the floor.
TOE_RELEASE = 0.45
# At 0 a heel speeds up ever more until the foot lifts, and at 1 it has stopped speeding up.
PUSH_EASE = 0.6
# Of the foot's pitch, in rad/s². More would point the toes at the floor just before a landing.
HEEL_STRIKE_ACCELERATION = 130.0
# Longer than any clip: when a foot that stands from the start landed, or one that stays will lift.
FOREVER = 1e6

STANCE_HALF_WIDTH = 0.105
TOE_OUT = np.radians(6)

# Seconds between the samples that measure a stance's velocity and acceleration.
_NUDGE = 1e-4


@dataclass(frozen=True)
class Swing:
    """The way to a footprint, at each of WAYPOINTS.

    `progress` is the ankle's share of the distance, `rise` its metres above a flat foot's, and
    `pitch` the foot's radians, toes down.
    """

    progress: Floats
    rise: Floats
    pitch: Floats


@dataclass(frozen=True)
class Footprint:
    """`place` is the (x, z) of the flat foot's ankle.

    The foot touches down at time `land` with pitch `strike`, is flat from `flat` to `heel_off`,
    and leaves at `lift` with pitch `push`. A negative pitch rests on the heel.
    """

    place: Floats
    yaw: float
    land: float = -FOREVER
    flat: float = 1 - FOREVER
    heel_off: float = FOREVER - 1
    lift: float = FOREVER
    strike: float = 0.0
    push: float = 0.0
    arrival: Swing | None = None

    def pose(self, times: Floats) -> Floats:
        """(times, 5): the ankle's position, and the foot's yaw and pitch."""
        falling = np.maximum((self.flat - times) / (self.flat - self.land), 0)
        rising = np.maximum((times - self.heel_off) / (self.lift - self.heel_off), 0)
        pitch = self._landing_pitch(falling) + self.push * _heel_rise(rising)
        _, y, z = np.where(pitch[:, None] < 0, body.HEEL, body.BALL).T
        height = body.ANKLE_HEIGHT + y - y * np.cos(pitch) + z * np.sin(pitch)
        ahead = z - z * np.cos(pitch) - y * np.sin(pitch)
        x, z = self.place[0] + ahead * np.sin(self.yaw), self.place[1] + ahead * np.cos(self.yaw)
        return np.column_stack([x, height, z, np.full_like(x, self.yaw), pitch])

    def _landing_pitch(self, falling: Floats) -> Floats:
        """`falling` goes from 1 at touchdown to 0 when the foot is flat."""
        if self.strike >= 0:
            return self.strike * _heel_rise(falling)
        # A heel lands just as the foot stops tipping up and starts to tip down.
        tipping = min(HEEL_STRIKE_ACCELERATION * (self.flat - self.land) ** 2 / 2, -6 * self.strike)
        eased = falling**3 * (10 - 15 * falling + 6 * falling**2)
        return self.strike * eased + tipping * falling**3 * (1 - falling) ** 2


@dataclass(frozen=True)
class FootPoses:
    """Arrays over time. `resting` is (times, 2), for the ankle and the toe joint."""

    ankle: Floats
    yaw: Floats
    pitch: Floats
    toe_bend: Floats
    resting: Bools
    grounded: Bools


class Foot:
    def __init__(self, prints: Sequence[Footprint]) -> None:
        self.prints = prints
        self.swings = [_swing(before, after) for before, after in pairwise(prints)]

    def at(self, times: Floats) -> FootPoses:
        """The foot at ascending times."""
        poses, on_ball = np.empty((len(times), 5)), np.empty(len(times))
        resting, grounded = np.zeros((len(times), 2), bool), np.zeros(len(times), bool)
        for step in self.prints:
            span = slice(*np.searchsorted(times, [step.land, step.lift]))
            now = times[span]
            poses[span] = step.pose(now)
            on_ball[span] = poses[span, 4] > 0
            resting[span, 0] = (now >= step.flat) & (now <= step.heel_off)
            resting[span, 1] = (now >= step.flat) | (step.strike > 0)
            grounded[span] = True
        for (before, after), swing in zip(pairwise(self.prints), self.swings, strict=True):
            span = slice(*np.searchsorted(times, [before.lift, after.land]))
            poses[span] = swing(times[span])
            share = (times[span] - before.lift) / (after.land - before.lift)
            on_ball[span] = ease(1 - share / TOE_RELEASE)
            if after.strike > 0:
                on_ball[span] += ease(1 - (1 - share) / TOE_RELEASE)
        yaw, pitch = poses[:, 3], poses[:, 4]
        return FootPoses(poses[:, :3], yaw, pitch, -pitch * on_ball, resting, grounded)


def standing(sign: float) -> Footprint:
    """The footprint of the idle stance at the origin, on the side with this sign of X."""
    return Footprint(np.array([sign * STANCE_HALF_WIDTH, -0.03]), sign * TOE_OUT)


def _heel_rise(share: Floats) -> Floats:
    """From rest at 0, through 1 at its fastest."""
    return share**3 * (1 + PUSH_EASE * (1 - share))


def _swing(before: Footprint, after: Footprint) -> Curve:
    """A spline through the waypoints that meets both stances in velocity and acceleration."""
    shape = after.arrival
    assert shape is not None, "every footprint but the first needs a swing to it"
    start, start_rates = _edge(before, before.lift)
    end, end_rates = _edge(after, after.land)
    chord = end - start
    points = start + shape.progress[:, None] * chord
    # In a turn the foot follows the arc: the chord would cut through the other leg.
    bow = shape.progress * (1 - shape.progress) * chord[3] / 2
    points[:, 0] -= bow * chord[2]
    points[:, 2] += bow * chord[0]
    points[:, 1] = body.ANKLE_HEIGHT + shape.rise
    points[:, 4] = shape.pitch
    times = before.lift + np.array([0, *WAYPOINTS, 1]) * (after.land - before.lift)
    return make_interp_spline(times, [start, *points, end], k=5, bc_type=(start_rates, end_rates))


def _edge(step: Footprint, time: float) -> tuple[Floats, list[tuple[int, Floats]]]:
    early, now, late = step.pose(time + _NUDGE * np.array([-1, 0, 1]))
    return now, [(1, (late - early) / (2 * _NUDGE)), (2, (late - 2 * now + early) / _NUDGE**2)]
