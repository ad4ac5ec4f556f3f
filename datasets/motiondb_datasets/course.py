"""A way over the ground, and the footprints that cover it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.kernels import Floats
from motiondb_datasets import feet
from motiondb_datasets.curves import PLAN_RATE, Keys, blurred, integral, keyed
from motiondb_datasets.feet import Foot, Footprint, Swing
from motiondb_datasets.styles import style_at

GRAVITY = 9.81
# Metres that a foot lands to the right and behind, for each radian of lean to the left and ahead.
BRACING = np.array([0.65, 0.2])
# A footprint this near to where the body stands is taken there, since nobody steps so little.
LEAST_STEP = 0.1
# The rise in cadence for each rad/s of turning, which keeps the outer foot's step in reach.
TURN_HASTE = 0.1
# The body takes about this long to change its lean or its gait, however fast the speed changes.
ADAPTING_SECONDS = 0.1


class Course:
    """Arrays over `times`, from keys of speed and turn rate. At time 0 it leaves the origin.

    `phase` counts gait cycles, and the left foot lands where it is whole. `lean` is (times, 2):
    the radians to the left and ahead that balance the acceleration.
    """

    def __init__(self, times: Floats, speeds: Keys, turn_rates: Keys, phase: float) -> None:
        self.times = times
        self.speed = keyed(times, speeds)
        turn_rate = keyed(times, turn_rates)
        self.heading = integral(turn_rate)
        self.ahead = np.column_stack([np.sin(self.heading), np.cos(self.heading)])
        self.left = self.ahead[:, ::-1] * np.array([1, -1])
        self.place = integral(self.speed[:, None] * self.ahead)
        self.distance = integral(self.speed)
        acceleration = np.column_stack(
            [self.speed * turn_rate, np.gradient(self.speed) * PLAN_RATE]
        )
        self.lean = blurred(np.arctan(acceleration / GRAVITY), ADAPTING_SECONDS)
        self.style = style_at(blurred(self.speed, ADAPTING_SECONDS))
        haste = 1 + TURN_HASTE * blurred(np.abs(turn_rate), 3 * ADAPTING_SECONDS)
        self.phase = phase + integral(haste / self.style["cycle"])

    def foot(self, sign: float) -> Foot:
        """The foot on the side with this sign of X."""
        offset = 0.0 if sign > 0 else 0.5
        first, last = self.phase[0], self.phase[-1] - self.style["lift"][-1]
        prints: list[Footprint] = []
        for cycle in np.arange(np.ceil(first - offset) + offset, last):
            step = self._footprint(cycle, sign)
            if not prints:
                prints.append(replace(step, land=-feet.FOREVER, flat=1 - feet.FOREVER))
            elif np.array_equal(step.place, prints[-1].place):
                stayed = prints[-1]
                prints[-1] = replace(stayed, heel_off=step.heel_off, lift=step.lift, push=step.push)
            else:
                prints.append(replace(step, arrival=self._swing(prints[-1], step)))
        prints[-1] = replace(prints[-1], heel_off=feet.FOREVER - 1, lift=feet.FOREVER)
        return Foot(prints)

    def _footprint(self, cycle: float, sign: float) -> Footprint:
        def when(event: str) -> float:
            # While the gait changes, a stance keeps to the quicker of its first and last style.
            share = np.minimum(self.style[event], self._at(land, self.style[event]))
            return float(np.interp(cycle, self.phase - share, self.times))

        land = float(np.interp(cycle, self.phase, self.times))
        lift = when("lift")
        over = self._or_standstill(when("over"))
        left, ahead = self._at(over, self.left), self._at(over, self.ahead)
        stand = feet.standing(sign)
        width = sign * self._at(over, self.style["half_width"])
        aside, along = np.array([width, stand.place[1]]) - BRACING * self._at(over, self.lean)
        return Footprint(
            place=self._at(over, self.place) + aside * left + along * ahead,
            yaw=float(self._at(over, self.heading)) + stand.yaw,
            land=land,
            flat=when("flat"),
            heel_off=when("heel_off"),
            lift=lift,
            strike=float(self._at(land, self.style["strike"])),
            push=float(self._at(lift, self.style["push"])),
        )

    def _or_standstill(self, time: float) -> float:
        distance = self._at(time, self.distance)
        for end in (0, -1):
            if np.isclose(self.speed[end], 0) and abs(distance - self.distance[end]) < LEAST_STEP:
                return float(self.times[end])
        return time

    def _swing(self, before: Footprint, after: Footprint) -> Swing:
        times = before.lift + np.array(feet.WAYPOINTS) * (after.land - before.lift)

        def waypoints(name: str) -> Floats:
            rows = (self.style[f"{name}_{number}"] for number in (1, 2, 3))
            return np.array([self._at(time, row) for time, row in zip(times, rows, strict=True)])

        return Swing(waypoints("progress"), waypoints("rise"), waypoints("pitch"))

    def _at(self, time: float, values: Floats) -> Floats:
        position = (time - self.times[0]) * PLAN_RATE
        row = min(int(position), len(values) - 2)
        return values[row] + (position - row) * (values[row + 1] - values[row])
