"""Follower: a third-person camera for a live window, which knows only the past."""

from __future__ import annotations

import math

import numpy as np

from motiondb.errors import require_between
from motiondb.joins.live.springs import HALF_WAY
from motiondb.kernels import Floats
from motiondb.stage.camera import Camera, fov_of

# Half-lives in seconds. Shorter ones keep up better, and let more of the steps through.
_GROUND, _PACE, _HEIGHT = 0.4, 0.45, 0.5
_LEAD = 0.9  # the share of the lag in steady travel that is made up
_DISTANCE, _RAISE = 4.2, 0.1  # metres for an adult: from the pivot, and that above the pelvis
_LEASH = (0.3, 0.12)  # of the distance: how far the pelvis may be from the pivot, and how high
_ZOOMS = (0.3, 8.0)
_PITCH, _FOV = math.radians(14), fov_of(30)


class _Spring:
    """Critically damped, and exact for a goal that moves evenly within each step.

    `springs` has the like for kernels, but Python cannot call those.
    """

    def __init__(self, value: Floats, speed: Floats | float, half_life: float) -> None:
        self.rate = HALF_WAY / half_life
        self.goal, self.speed = value, speed
        self.value = value - 2 * speed / self.rate

    def step(self, goal: Floats, dt: float) -> Floats:
        if dt > 1e-9:
            slope = (goal - self.goal) / dt
            lag = 2 * slope / self.rate
            error, speed = self.value - self.goal + lag, self.speed - slope
            lead, fade = speed + self.rate * error, math.exp(-self.rate * dt)
            self.value = goal - lag + (error + lead * dt) * fade
            self.speed = slope + (speed - self.rate * lead * dt) * fade
        self.goal = goal
        return self.value


class Follower:
    """`size` has an adult as 1. It begins behind a character who faces `heading` radians.

    `yaw` is the heading that it looks along. Only the user turns it, so a stick that is read
    against it and held to one side walks a straight line.
    """

    def __init__(self, size: float, heading: float) -> None:
        require_between("the character's size", size, 1e-6, 1e6)
        self.yaw, self._size, self._zoom = float(heading), size, 1.0
        self._springs: list[_Spring] = []

    def step(
        self, place: Floats, velocity: Floats, dt: float, turn: float = 0.0, zoom: float = 1.0
    ) -> Camera:
        """The camera `dt` seconds on, for a pelvis at `place` (3,) that moves at `velocity`.

        `turn` radians are added to the yaw. The distance is multiplied by `zoom`.
        """
        require_between("the time step", dt, 0, math.inf, "seconds")
        place, velocity = np.array(place, float), np.array(velocity, float)
        self.yaw += turn
        self._zoom = min(max(self._zoom * zoom, _ZOOMS[0]), _ZOOMS[1])
        distance = _DISTANCE * self._size * self._zoom
        offset = self._drift(place, velocity[::2], dt) - place
        # However it dashes or leaps, the character stays in the picture.
        offset[::2] *= _held(math.hypot(*offset[::2]), _LEASH[0] * distance)
        offset[1] *= _held(abs(offset[1]), _LEASH[1] * _DISTANCE * self._size)
        pivot = place + offset + [0, _RAISE * self._size, 0]
        back = Camera.aimed(pivot, self.yaw, _PITCH, _FOV, distance).axes[2]
        eye = pivot + distance * back
        eye[1] = max(eye[1], _RAISE * self._size)
        return Camera.aimed(eye, self.yaw, _PITCH, _FOV, max(float((eye - place) @ back), 1e-3))

    def _drift(self, place: Floats, velocity: Floats, dt: float) -> Floats:
        """The pelvis without its steps."""
        lead = _LEAD * 2 * _GROUND / HALF_WAY
        if not self._springs:
            self._springs = [
                _Spring(velocity, 0, _PACE),
                _Spring(place[::2] + lead * velocity, velocity, _GROUND),
                *(_Spring(place[1:2], 0, _HEIGHT) for _ in range(2)),
            ]
            dt = 0
        pace, travel, rough, fine = self._springs
        x, z = travel.step(place[::2] + lead * pace.step(velocity, dt), dt)
        return np.array([x, fine.step(rough.step(place[1:2], dt), dt)[0], z])


def _held(length: float, room: float) -> float:
    """The factor that holds `length` within `room`, and leaves a small one as it is."""
    return (1 + (length / room) ** 4) ** -0.25
