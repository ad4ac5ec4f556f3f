"""A Matcher or a BlendSpace behind one stick, with the overlay that explains it."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from motiondb.control.blend.space import BlendSpace
from motiondb.control.blended_pose import BlendedPose
from motiondb.control.handling import Intent
from motiondb.control.matcher import Matcher
from motiondb.control.poses import Pose
from motiondb.database.database import Database
from motiondb.database.nearest import Match
from motiondb.files import clip_stem
from motiondb.kernels import Floats
from motiondb.motion import floor_places, ground
from motiondb.stage.figures import strokes
from motiondb.stage.overlays import PATH, SIDE_COLOURS

MATCHED = (0.45, 0.95, 0.7)  # sRGB
STEERING = 2.5  # of a blend's error in heading, that it turns by each second
WIDEST_DIRECTION = 30.0  # degrees: a blend space with less cannot strafe
_REASONS = {"search": "due", "end": "the clip ended"}


class Driver(Protocol):
    """Velocities and places are planar numbers in the world, and headings are radians."""

    database: Database

    def step(self, velocity: complex, facing: float | None, dt: float) -> Pose | BlendedPose: ...

    def act(self, number: int) -> None: ...

    def explain(self, size: float) -> tuple[Floats, list[str]]:
        """Strokes on the floor, and lines of text."""


def root_of(pose: Pose | BlendedPose) -> tuple[complex, float]:
    place = pose.place @ pose.skeleton.space.ground_matrix
    return complex(ground.planar(place)), math.radians(float(pose.facing))


class MatchDriver:
    def __init__(self, matcher: Matcher, tags: str | None, actions: Sequence[str]) -> None:
        self.database, self._matcher, self._tags = matcher.database, matcher, tags
        self._actions, self._waiting = actions, list[str]()
        before = matcher.save_state()
        for action in actions:  # so that a bad one is refused now, and a good one causes no hitch
            matcher.step(Intent(tags=tags, action=action), 0)
        matcher.restore_state(before)
        self._pose = matcher.step(Intent(tags=tags), 0)

    def act(self, number: int) -> None:
        self._waiting += self._actions[number : number + 1]

    def step(self, velocity: complex, facing: float | None, dt: float) -> Pose:
        own = floor_places.outside(self.database.skeleton.space, velocity)
        degrees = None if facing is None else math.degrees(facing)
        action = self._waiting.pop(0) if self._waiting else None
        self._pose = self._matcher.step(Intent(own, degrees, self._tags, action), dt)
        return self._pose

    def explain(self, size: float) -> tuple[Floats, list[str]]:
        db, pose, decision = self.database, self._pose, self._matcher.explain(1)
        marks, lines = [self._future(decision.query, PATH, size)], ["rest pose"]
        if (frame := round(float(pose.frame))) >= 0:
            marks.append(self._future(db.matching[frame], MATCHED, 0.6 * size))
            now = Match.at(db, frame, 0.0, {})
            lines = [f"{now.clip}{' mirrored' * now.mirrored}  {now.seconds:.2f} s"]
        cost = "".join(f"  best cost {one.cost:.1f}" for one in decision.candidates)
        lines.append(
            f"{np.hypot(*pose.velocity):.1f} m/s  tempo {pose.tempo:.2f}  jumps {pose.jumps}"
        )
        lines.append(f"last search: {_REASONS.get(decision.reason, decision.reason)}{cost}")
        lines += ["  ".join(f"{n}: {a}" for n, a in enumerate(self._actions, 1))] * bool(
            self._actions
        )
        return np.vstack([_resting(pose, size), *marks]), lines

    def _future(self, features: Floats, colour: Sequence[float], size: float) -> Floats:
        groups, (place, heading) = self.database.features.groups, root_of(self._pose)
        places, facings = (
            cmath.rect(1, heading) * ground.planar(features[groups[name]].reshape(-1, 2))
            for name in ("path", "facing")
        )
        points = _floor_points(place + np.append(0, places))
        tips, ink = _floor_points(place + places + 0.2 * size * facings), (*colour, 1)
        line = strokes(points[:-1], points[1:], 0.012 * size, ink)
        return np.vstack([line, strokes(points[1:], tips, (0.05 * size, 0.004 * size), ink)])


class BlendDriver:
    """A blend space cannot stand, so with the stick released it goes straight on at its slowest."""

    def __init__(self, space: BlendSpace) -> None:
        self.database, self._space, self._ranges = space.database, space, space.ranges
        self._pose = space.step({"speed": self._ranges["speed"][0]}, 0)

    def act(self, number: int) -> None:
        """It has no actions."""

    def step(self, velocity: complex, facing: float | None, dt: float) -> BlendedPose:
        heading, ranges = root_of(self._pose)[1], self._ranges
        way = cmath.phase(velocity) if velocity else heading
        if np.ptp(ranges.get("direction", 0)) < WIDEST_DIRECTION:
            facing = None
        error = math.degrees(ground.wrapped((way if facing is None else facing) - heading))
        # The turn that is under way will go on for a while, so it counts as done.
        turn = 2 * STEERING * error - self._space.parameters.get("turn_rate", 0)
        direction = 0.0 if facing is None else math.degrees(ground.wrapped(way - heading))
        asked = {"speed": abs(velocity), "turn_rate": turn, "direction": direction}
        within = {
            name: float(np.clip(asked[name], *ranges[name])) for name in asked if name in ranges
        }
        self._pose = self._space.step(within, dt)
        return self._pose

    def explain(self, size: float) -> tuple[Floats, list[str]]:
        space, (place, heading) = self._space, root_of(self._pose)
        now, weights = space.parameters, space.weights()
        turns = np.radians(now.get("direction", 0) + now.get("turn_rate", 0) * np.arange(10) / 10)
        points = _floor_points(
            place + np.cumsum([0, *now["speed"] / 10 * np.exp(1j * (heading + turns))])
        )
        shares: dict[str, float] = {}
        for example, weight in zip(space.examples, weights.tolist(), strict=True):
            name = clip_stem(example.source) + " mirrored" * example.mirrored
            shares[name] = shares.get(name, 0) + weight
        lines = [f"{now['speed']:.1f} m/s  turning {now.get('turn_rate', 0):z.0f}°/s"]
        lines += [
            f"{n}  weight {shares[n]:.2f}" for n in sorted(shares, key=lambda n: -shares[n])[:3]
        ]
        arc = strokes(points[:-1], points[1:], 0.015 * size, (*PATH, 1))
        return np.vstack([_resting(self._pose, size), arc]), lines


def _resting(pose: Pose | BlendedPose, size: float) -> Floats:
    """A disc under each foot, as firm as it is held."""
    ankles = pose.skeleton.having("left_ankle", "right_ankle")
    points = pose.world_positions[ankles] * [1, 0, 1]
    inks = np.column_stack([SIDE_COLOURS, 0.7 * np.resize(pose.contacts, 2)])[: len(ankles)]
    return strokes(points, points, 0.11 * size, inks)


def _floor_points(places: ground.Planar) -> Floats:
    return ground.on_floor(ground.points_of(places))
