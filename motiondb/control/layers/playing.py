"""Layers and goals as one character plays them: where each has got to, and what it asks now."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from motiondb.control.layers import goal_solving as rows
from motiondb.control.layers.body import KIND, SPINE, Body, Feed
from motiondb.control.layers.goals import Aim, Hit, LookAt, Reach, point_at
from motiondb.control.layers.layer import MODES, Layer
from motiondb.control.layers.masks import SHARED_BY_CHEST, mask_weights
from motiondb.control.layers.modules import ClipModule
from motiondb.control.layers.timed import Timed, ease
from motiondb.control.trajectories import ARMS, CHEST, KEY_ROLES, LEGS, PELVIS
from motiondb.errors import MotiondbError, require_type, suggestion
from motiondb.kernels import Floats
from motiondb.motion import posture
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import known_limbs

LAG_SECONDS = 0.07  # by which the head and hands follow a hit
LAGS = {"head": 1.5, "left_wrist": 0.8, "right_wrist": 0.8}  # and how far, beside the joint hit

Goal = Reach | LookAt | Aim | Hit
Row = list[float]


class Anatomy:
    """The body that they all play on."""

    def __init__(self, sample: Motion, body: Body) -> None:
        self.sample, self.body, self.skeleton = sample, body, sample.skeleton
        self._axes = rot.to_matrix(self.skeleton.space.turn).round().tolist()

    def inside(self, point: Sequence[float]) -> list[float]:
        return [x * point[0] + y * point[1] + z * point[2] for x, y, z in self._axes]

    def joint(self, name: str) -> int:
        require_type(name, str, "Name a joint or a role, like 'right_wrist'.")
        if self.body.links[joint := self.skeleton.joint(name), KIND] < SPINE:
            raise MotiondbError(f"'{name}' does not hang from the body. Name a joint that does.")
        return joint

    @cached_property
    def gaze(self) -> list[float]:
        """The way that the face points, in the head's own frame."""
        head = posture.t_pose(self.sample).world_rotations[0, self.joint("head")]
        return rot.rotate(rot.inverse(head), posture.AHEAD).tolist()


class Playing:
    """`added` is when, in the seconds of the Layers.

    What is there from the very start, or up to the very `end` of a whole run, does not fade there.
    """

    def __init__(self, item: Layer | Goal, added: float, *, first: bool) -> None:
        self.item, self.added, self._first = item, added, first
        self.end, self._gone, self._back = math.inf, math.inf, -math.inf
        self.length, self.leaving = math.inf, math.inf
        self.leaving_seconds = item.fade_seconds if isinstance(item, Timed) else 0.2

    def start(self) -> float:
        assert isinstance(self.item, Timed)
        return self.item.start

    def stop(self) -> float:
        """When it is over, in its own seconds."""
        item = self.item
        assert isinstance(item, Timed)
        stop = item.start + self.length
        return stop if item.stop is None or stop < item.stop else item.stop

    def is_over(self, now: float) -> bool:
        return now > self.leaving + self.leaving_seconds or now - self.added > self.stop() + 1e-9

    def weight(self, now: float) -> float:
        item, own, stop = self.item, now - self.added, self.stop()
        assert isinstance(item, Timed)
        fade = item.fade_seconds
        if item.start + fade <= own <= stop - fade and self._back + fade < now < self.leaving:
            return item.weight_at(own)
        if own < item.start - 1e-9 or (own >= stop and self.added + stop < self.end - 1e-6):
            return 0.0
        fade = min(fade, (stop - item.start) / 2)
        weight = item.weight_at(own) * self._left(now)
        if item.start or not self._first:
            weight *= ease(own - item.start + 1e-12, fade)
        if self.added + stop < self.end - 1e-6:
            weight *= ease(stop - own, fade)
        return weight

    def come_back(self, now: float) -> None:
        """Fade in again, over what is left of its fading out."""
        self._gone, self._back, self.leaving = self.leaving, now, math.inf

    def shared(self) -> list[object]:
        """What a copy need not have of its own."""
        return [self.item]

    def _left(self, now: float) -> float:
        gone, again = (ease(now - time, self.leaving_seconds) for time in (self._gone, self._back))
        back = 1 - gone * (1 - again)
        return (
            back * (1 - ease(now - self.leaving, self.leaving_seconds))
            if now >= self.leaving
            else back
        )


class PlayingLayer(Playing):
    def __init__(
        self, layer: Layer, anatomy: Anatomy, added: float, *, first: bool, base: bool = False
    ) -> None:
        super().__init__(layer, added, first=first)
        self.layer, self.mode = layer, MODES.index(layer.mode)
        self.mask = mask_weights(anatomy.skeleton, layer.mask, feather=layer.feather)
        self.module, self.reference = layer._modules(anatomy.sample, base=base)
        self.length, self.memo = self.module.seconds, np.zeros((len(self.mask) + 2, 5))
        self.end = self.length if base else math.inf
        self.nothing = Feed.room_for(len(self.mask))  # the reference, if it has none
        self.resting = True  # whether its last step was left out

    def shared(self) -> list[object]:
        parts = ("recording", "function", "db")
        modules = self.module, self.reference
        return [
            self.item,
            self.mask,
            *(getattr(own, name, None) for own in modules for name in parts),
        ]

    def farthest(self, key: int, now: float, until: float) -> float | None:
        """When its clip next has this key furthest out, in the seconds of the Layers."""
        if not isinstance(module := self.module, ClipModule) or module.recording.phases is not None:
            return None
        reel, start = module.recording.reel, self.added + self.layer.start
        times = start + np.arange(len(reel.keys)) / (reel.fps * module.tempo)
        if reel.looping:
            lap = times[-1] - start
            times += lap * np.maximum(np.ceil((now - times) / lap), 0)
        away = reel.keys[:, key] - reel.keys[:, CHEST if ARMS <= key < LEGS else PELVIS]
        weights = np.array([self.weight(time) * (now <= time <= until) for time in times.tolist()])
        reach = np.where(weights > weights.max() / 2, np.hypot(away[:, 0], away[:, 2]), -1)
        return float(times[reach.argmax()]) if weights.max() > 1e-3 else None


class PlayingGoal(Playing):
    def __init__(
        self,
        goal: Goal,
        anatomy: Anatomy,
        layers: Sequence[PlayingLayer],
        added: float,
        *,
        first: bool,
    ) -> None:
        super().__init__(goal, added, first=first)
        self.anatomy, self.key, self.time = anatomy, 0, 0.0
        self.joint = anatomy.joint("head" if isinstance(goal, LookAt) else goal.joint)
        self.extras: list[Row] = [anatomy.gaze] if isinstance(goal, LookAt) else []  # for each row
        self.leaning: list[int] = []
        if isinstance(goal, Hit):
            self.time = goal.time
        elif isinstance(goal, Aim):
            if self.joint not in (keys := anatomy.body.keys.tolist()):
                remedy = suggestion(goal.joint, KEY_ROLES)
                raise MotiondbError(f"'{goal.joint}' is no key joint, so it cannot aim. {remedy}")
            limbs = known_limbs(anatomy.skeleton)
            self.key = keys.index(self.joint)
            self.leaning = [limb[0] for limb in limbs if self.joint in limb[2:]]
            self.time = self._landing(layers) - added if goal.time is None else goal.time

    def _landing(self, layers: Sequence[PlayingLayer]) -> float:
        until = layers[0].length if layers[0].length > self.added else math.inf
        for one in (one for one in reversed(layers) if one.mask[self.joint] > SHARED_BY_CHEST):
            if (time := one.farthest(self.key, self.added, until)) is not None:
                return time
        raise MotiondbError("no clip is there to tell when the strike lands. Give the aim a time.")

    def start(self) -> float:
        return self.time if isinstance(self.item, Aim | Hit) else super().start()

    def stop(self) -> float:
        if isinstance(goal := self.item, Aim):
            return self.time + goal.release_seconds
        return self.time + goal.seconds + LAG_SECONDS if isinstance(goal, Hit) else super().stop()

    def rows(self, now: float, probes: list[float]) -> list[Row]:
        """An aim adds the time at which it needs the trajectories to `probes`."""
        goal, own, anatomy = self.item, now - self.added, self.anatomy
        if isinstance(goal, Hit):
            return self._recoil(goal, own - self.time, self._left(now))
        assert not isinstance(goal, Layer)
        kind, probe = rows.REACH if isinstance(goal, Reach) else rows.LOOK, -1
        if isinstance(goal, Aim):
            kind, weight = rows.AIM, goal.share(own - self.time) * self._left(now)
            if weight and (own <= self.time + 1e-9 or not self.extras):
                probe = len(probes)
                probes.append(self.time - own)
            own = self.time
        else:
            weight = min(self.weight(now), 1.0)
        if weight < 1e-6:
            return []
        target = anatomy.inside(point_at(goal.target, own))
        pulls = [(kind, self.joint), *((rows.LEAN, joint) for joint in self.leaning)]
        return [
            [*pull, weight, self.key, probe, *target, *extra]
            for pull, extra in zip(pulls, self.extras or [[0.0] * 3] * 2, strict=False)
        ]

    def _recoil(self, hit: Hit, since: float, left: float) -> list[Row]:
        hold = left * ease(since, 0.05) * ease(hit.seconds + LAG_SECONDS - since, hit.seconds / 3)
        if hold < 1e-6:
            return []
        way, roles = self.anatomy.inside(point_at(hit.direction, 0)), self.anatomy.skeleton.roles
        metres = left * hit.metres / math.hypot(*way)
        pulls = [(rows.PUSH, self.joint, hit.share(since))]
        if self.joint in map(roles.get, ("pelvis", "spine", "chest")):
            later = hit.share(since - LAG_SECONDS)
            pulls += [(rows.LAG, roles[r], far * later) for r, far in LAGS.items() if r in roles]
        return [
            [kind, joint, hold, 0, -1, *(metres * share * part for part in way), 0, 0, 0]
            for kind, joint, share in pulls
        ]


def as_table(goals: Sequence[Row]) -> Floats:
    if len(goals) > rows.MOST_GOALS:
        raise MotiondbError(
            f"over {rows.MOST_GOALS} goals pull at once. Give fewer: an aim is two, and a hit four."
        )
    return np.array(goals, float)
