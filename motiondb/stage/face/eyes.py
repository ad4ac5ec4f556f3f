"""Eyes: gaze and blinks, as the weights of the eyes' morphs.

What they do unbidden is drawn from the seed as events in time, so it is the same at any step.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from random import Random

from motiondb.control.layers.timed import ease
from motiondb.kernels import Floats
from motiondb.stage.face.landmarks import EYEBALL
from motiondb.stage.face.names import LOOK_DEGREES

# An angle is a complex number of degrees: to the character's left, and up.
SACCADE_SECONDS, SACCADE_SECONDS_A_DEGREE = 0.021, 0.0022  # the main sequence
PURSUIT_DEGREES_A_SECOND = 150.0  # a target that is slower, as when the head turns, is held
FIXATION_SECONDS, FIXATION_DEGREES = (0.35, 1.5), 0.7
GLANCE_EVERY, GLANCE_SECONDS, GLANCE_DEGREES = (2.0, 5.0), (0.5, 1.1), (7.0, 13.0)
PITCH_DEGREES = 22.0  # any further up or down, and the lids would hide the pupils
NEAREST_METRES = 0.12  # the eyes converge on nothing nearer
CLOSING_SECONDS, OPENING_SECONDS = 0.07, 0.16
CLOSED_SECONDS = 0.045  # over a frame at 24 fps, so that a film shows every blink closed
BLINK_EVERY, DOUBLE_BLINKS = (2.0, 6.0), 0.1
SHIFT_BLINKS_FROM_DEGREES, SHIFT_BLINKS = 20.0, 0.7
_BLINK_SECONDS = CLOSING_SECONDS + CLOSED_SECONDS + OPENING_SECONDS
_SINE, _COSINE = math.sin(math.radians(LOOK_DEGREES)), math.cos(math.radians(LOOK_DEGREES))
_APART, _, _BEHIND = EYEBALL.tolist()


@dataclass(frozen=True)
class _Saccade:
    start: float = 0.0
    origin: complex = 0j
    goal: complex = 0j

    def at(self, time: float) -> complex:
        seconds = SACCADE_SECONDS + SACCADE_SECONDS_A_DEGREE * abs(self.goal - self.origin)
        return self.origin + ease(time - self.start, seconds) * (self.goal - self.origin)

    def then(self, time: float, goal: complex) -> _Saccade:
        return _Saccade(time, self.at(time), goal)


class Eyes:
    def __init__(self, seed: int = 0) -> None:
        self._fixations, self._glances, self._blinks, self._shifts = (
            Random(f"{seed} {stream}") for stream in ("fixations", "glances", "blinks", "shifts")
        )
        self._time = 0.0
        self._aim: complex | None = None
        self._lag = self._wander = self._glance = _Saccade()
        self._next_fixation = self._fixations.uniform(*FIXATION_SECONDS)
        self._next_glance = self._glances.uniform(*GLANCE_EVERY) / 2
        self._blink, self._next_blink = -math.inf, self._blinks.uniform(*BLINK_EVERY) / 2

    def step(
        self, dt: float, target: Floats | None = None, speaking: bool = False
    ) -> dict[str, float]:
        """The weights of `EYE_MORPHS`. `target` is in head space; with none, they look ahead."""
        left, right = (0j, 0j) if target is None else _aims(*map(float, target))
        self._follow((left + right) / 2, dt)
        now = self._time = self._time + dt
        self._roam(now, speaking)
        aside = self._lag.at(now) + self._wander.at(now) + self._glance.at(now)
        blink, weights = self._lids(now), {}
        for side, angle, outwards in (("Left", left, 1), ("Right", right, -1)):
            across, up = _looks(angle + aside)
            weights[f"eyeBlink{side}"] = blink
            weights[f"eyeLookUp{side}"] = max(0.0, up)
            weights[f"eyeLookDown{side}"] = max(0.0, -up)
            weights[f"eyeLookIn{side}"] = max(0.0, -outwards * across)
            weights[f"eyeLookOut{side}"] = max(0.0, outwards * across)
        return weights

    def _follow(self, aim: complex, dt: float) -> None:
        """When the aim jumps, the eyes are left behind, and a saccade makes that up."""
        jump = 0j if self._aim is None else aim - self._aim
        self._aim, now = aim, self._time
        if abs(jump) > min(PURSUIT_DEGREES_A_SECOND * dt, SHIFT_BLINKS_FROM_DEGREES):
            self._lag = _Saccade(now, self._lag.at(now) - jump)
            if abs(jump) > SHIFT_BLINKS_FROM_DEGREES and self._shifts.random() < SHIFT_BLINKS:
                self._begin_blink(now)

    def _roam(self, now: float, speaking: bool) -> None:
        while self._next_fixation <= now:
            random = self._fixations
            goal = FIXATION_DEGREES * complex(random.uniform(-1, 1), random.uniform(-0.6, 0.6))
            self._wander = self._wander.then(self._next_fixation, goal)
            self._next_fixation += random.uniform(*FIXATION_SECONDS)
        while self._next_glance <= now:
            random, goal = self._glances, 0j
            if speaking and not self._glance.goal:
                way = complex(random.choice((-1, 1)), random.uniform(-0.5, 0.35))
                goal = random.uniform(*GLANCE_DEGREES) * way
            self._glance = self._glance.then(self._next_glance, goal)
            self._next_glance += random.uniform(*(GLANCE_SECONDS if goal else GLANCE_EVERY))

    def _lids(self, now: float) -> float:
        while self._next_blink <= now:
            self._begin_blink(self._next_blink)
            again = self._blinks.random() < DOUBLE_BLINKS
            self._next_blink += (
                1.3 * _BLINK_SECONDS if again else self._blinks.uniform(*BLINK_EVERY)
            )
        since = now - self._blink
        opening = since - CLOSING_SECONDS - CLOSED_SECONDS
        return ease(since, CLOSING_SECONDS) - ease(opening, OPENING_SECONDS)

    def _begin_blink(self, time: float) -> None:
        if time > self._blink + _BLINK_SECONDS:
            self._blink = time


def _aims(x: float, y: float, z: float) -> tuple[complex, complex]:
    """Of the left eye and the right, within their reach, as seen from above and from the side."""
    ahead = max(z - _BEHIND, NEAREST_METRES)
    wide, high = ahead * _SINE / _COSINE + _APART, ahead * math.tan(math.radians(PITCH_DEGREES))
    x, y = min(max(x, -wide), wide), min(max(y, -high), high)
    left, right = (
        complex(math.degrees(math.atan2(x - own, ahead)), math.degrees(math.atan2(y, ahead)))
        for own in (_APART, -_APART)
    )
    return left, right


def _looks(angle: complex) -> tuple[float, float]:
    """Signed weights. A morph moves the pupil along a chord, not an arc, and this allows for it."""
    across, up = (
        math.tan(math.radians(min(max(own, -LOOK_DEGREES), LOOK_DEGREES)))
        for own in (angle.real, angle.imag)
    )
    scale = _SINE + (abs(across) + abs(up)) * (1 - _COSINE)
    scale = max(scale, abs(across), abs(up))
    return across / scale, up / scale
