"""Where a head and a pointing hand go, given targets that may jump or lie behind the body."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from motiondb.control.blended_pose import BlendedPose
from motiondb.control.layers.timed import ease
from motiondb.kernels import Floats
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.skeleton import ARM
from motiondb.stage.ways import heading_of

Target = Callable[[], Floats]

# Radians from straight ahead: the farthest look, where a walker gives up and takes it up again, and
# from where a target is so far behind that the head stays over the shoulder that it is at.
MOST_BEARING, GIVEN_UP, TAKEN_UP, EITHER_SIDE = 1.9, 2.1, 1.6, 2.6
TURN_RATE, LAG_SECONDS = 2.5, 0.06  # radians a second at most, and the time constant of the easing
NEAR_METRES = 0.8  # a nearer target is looked at as if it were here, in the same direction
POINTING = 0.95  # of the arm's length
POINT_SECONDS = 0.55  # in which the arm rises, or moves on


class Gaze:
    """A standing body looks over its shoulder at what is behind it, and a walking one lets go."""

    def __init__(self, target: Target, pose: BlendedPose) -> None:
        self._target, self._given_up, self._bearing = target, False, 0.0
        self._leading = self._bearing = self._wanted(pose, walking=False)
        self.step(pose, 0.0, walking=False)

    def step(self, pose: BlendedPose, dt: float, *, walking: bool) -> None:
        """Sets the `point` for the head, and the one that is `seen` by the eyes."""
        change = self._wanted(pose, walking=walking) - self._leading
        self._leading += min(max(change, -TURN_RATE * dt), TURN_RATE * dt)
        self._bearing += (self._leading - self._bearing) * -math.expm1(-dt / LAG_SECONDS)
        level, heading = math.hypot(*self._way[::2]), pose.root[2] + self._bearing
        way = np.array([level * math.sin(heading), self._way[1], level * math.cos(heading)])
        self.point: Floats = self._head + way * max(NEAR_METRES / max(level, 0.05), 1)
        self.seen: Floats = self.point if self._given_up else self._head + self._way

    def _wanted(self, pose: BlendedPose, *, walking: bool) -> float:
        self._head = pose.world_positions[pose.skeleton.joint("head")]
        self._way = self._target() - self._head
        bearing = float(ground.wrapped(heading_of(self._way) - pose.root[2]))
        self._given_up = walking and abs(bearing) > (TAKEN_UP if self._given_up else GIVEN_UP)
        side = self._bearing if abs(bearing) > EITHER_SIDE and abs(self._bearing) > 1 else bearing
        return 0.0 if self._given_up else math.copysign(min(abs(bearing), MOST_BEARING), side)


class Pointer:
    """One arm. It swings from each target to the next."""

    def __init__(self, side: str, pose: BlendedPose) -> None:
        places = pose.world_positions[[pose.skeleton.joint(f"{side}_{part}") for part in ARM]]
        self._length = POINTING * float(rot.length(np.diff(places, axis=0)).sum())
        # From the pelvis, or the arm would chase a shoulder that its own reach has moved.
        self._pelvis = pose.skeleton.joint("pelvis")
        rise = places[0] - pose.world_positions[self._pelvis]
        self._rise = rot.rotate(rot.yaw(-pose.root[2]), rise)
        self._targets: list[tuple[Target, float]] = []
        self.aims = 0

    def aim(self, target: Target, now: float) -> int:
        """Gives the count of its `aims`, with this one."""
        self.aims += 1
        reached = [at for at, (_, own) in enumerate(self._targets) if now > own + POINT_SECONDS]
        self._targets = [*self._targets[max(reached, default=0) :], (target, now)]
        return self.aims

    def hand(self, pose: BlendedPose, now: float) -> Floats:
        start = pose.world_positions[self._pelvis] + rot.rotate(rot.yaw(pose.root[2]), self._rise)
        ahead, reach = rot.rotate(rot.yaw(pose.root[2]), np.array([0, 0, 1.0])), np.zeros(3)
        for at, (target, since) in enumerate(self._targets):
            way = target() - start
            way = way * min(self._length / max(float(rot.length(way)), 1e-6), 0.8)
            if at == 0:
                reach = way
                continue
            # In front of the body, as the straight way may lead through the shoulder.
            share = ease(now - since, POINT_SECONDS)
            metres = (1 - share) * rot.length(reach) + share * rot.length(way)
            bow = share * (1 - share) * rot.length(way - reach) * ahead
            reach = metres * rot.normalized(reach + share * (way - reach) + bow + 1e-9)
        return np.asarray(start + reach)
