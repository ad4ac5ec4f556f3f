"""Layers: one character, as a base with layers and goals over it, a step at a time."""

from __future__ import annotations

import math
from copy import copy, deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from motiondb.control.arguments import SHORTEST_STEP, checked_seconds
from motiondb.control.blended_pose import BlendedPose
from motiondb.control.layers import combining, goal_solving, placing, projecting, treading
from motiondb.control.layers.body import PROBES, ROOT, Feed, body_of
from motiondb.control.layers.goals import Aim
from motiondb.control.layers.layer import Layer, Source
from motiondb.control.layers.limits import as_captured
from motiondb.control.layers.modules import ClipModule
from motiondb.control.layers.playing import Anatomy, Goal, PlayingGoal, PlayingLayer, as_table
from motiondb.control.layers.projector import Projector
from motiondb.control.layers.solver import Solver
from motiondb.control.layers.windows import Following
from motiondb.control.trajectories import KEYS, SAMPLES, TIMES, Trajectories
from motiondb.database.clip_motions import sample_of
from motiondb.database.database import Database
from motiondb.errors import MotiondbError, require_type, suggestion
from motiondb.kernels import Floats, Quick, dense
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.take import Take

METHODS = ("projected", "joints")
_NO_GOALS = np.zeros((0, goal_solving.COLUMNS))

_begin, _lay, _travel = Quick(placing.begin), Quick(combining.lay), Quick(treading.travel)
_project, _meet = Quick(projecting.project), Quick(goal_solving.meet)
_finish = Quick(placing.finish)


class Layers:
    """One character, as a base with layers and goals over it, a step at a time.

    `base` is a source or a Layer, and gives the skeleton. `layers` are Layers, which go over it in
    order, and goals, which are met after them all. `time` is the seconds that have been stepped,
    and `seconds` is how long the base lasts, which may be infinite.

    The `projected` method keeps what they come to near captured motion, and `joints` only mixes
    rotations. The `projector` tells what is captured, and by default knows all the sources. With
    `foot_planting`, a foot stays as its sources have it, whatever is done to the hips.
    """

    def __init__(
        self,
        base: Source | Layer,
        *layers: Layer | Goal,
        method: str = "projected",
        projector: Projector | None = None,
        foot_planting: bool = True,
    ) -> None:
        require_method(method)
        base = base if isinstance(base, Layer) else Layer(base)
        if projector is None:
            sources = [
                own for one in (base, *layers) if isinstance(one, Layer) for own in one.capture
            ]
            if not sources:
                raise MotiondbError("a function alone has no body. Give a projector with capture.")
            projector = Projector(*sources)
        require_type(projector, Projector, "Give motiondb.Projector(db).")
        self.projector, self.time, self._planting = projector, 0.0, bool(foot_planting)
        self._leeway = projector.leeway_metres if method == "projected" else -1.0
        self._leading = None if base.capture else base
        if self._leading:  # it has no pose of its own, so it is laid over a usual one
            sample, layers = projector._sample(), (base, *layers)
            base = Layer(_usual_pose(sample))
            carried = ground.carried_joints(sample)
        elif isinstance(own := base.capture[-1], Database):
            sample, carried = sample_of(own), own.carried
        else:
            sample, carried = own, ground.carried_joints(own)
        self._anatomy = Anatomy(sample, body := body_of(sample, carried))
        self._base = PlayingLayer(base, self._anatomy, 0.0, first=True, base=True)
        self.seconds = math.inf if self._leading else self._base.length
        self._windows, self._slots = projector._on(sample)
        self._guesses = as_captured(self._slots) if method == "projected" else self._slots
        self._following, self._totals = Following.room_for(self._windows), np.ones(len(body.links))
        self._solvers = Solver.room_for(len(self._slots)), Solver.room_for(len(self._slots))
        self._work, self._begun, self._aiming = Feed.room_for(len(body.links)), False, False
        self._layers: list[PlayingLayer] = []
        self._goals: list[PlayingGoal] = []
        for one in sorted(layers, key=lambda one: not isinstance(one, Layer)):
            self.add(one)

    def __copy__(self) -> Layers:
        """The same character, to go on separately with the same layers and goals."""
        shared = [self.projector, self._anatomy, self._windows, self._slots, self._guesses]
        for one in (self._base, *self._layers, *self._goals):
            shared += one.shared()
        other, memo = object.__new__(Layers), {id(own): own for own in shared}
        other.__dict__.update(deepcopy(self.__dict__, memo))
        return other

    def __deepcopy__(self, _: object) -> Layers:
        return copy(self)

    @property
    def playing(self) -> tuple[Layer | Goal, ...]:
        """The layers and goals that are not over yet."""
        return tuple(
            one.item for one in (*self._layers, *self._goals) if one.item is not self._leading
        )

    @property
    def trajectories(self) -> Trajectories:
        """What the layers came to in the last step, before the projector and the goals."""
        keys = self._work.keys[:SAMPLES]
        return Trajectories(keys[:, ROOT].copy(), keys[:, :KEYS].copy())

    def add(self, layer: Layer | Goal) -> None:
        """Add a layer or a goal. Its times count from now, and once over it may be added again."""
        if isinstance(layer, Layer):
            for one in (self._base, *self._layers) if layer._clip is None and layer.capture else ():
                if one.layer is layer and one.leaving < math.inf:
                    one.come_back(self.time)
                    return
                if one.layer.source is layer.source:
                    raise MotiondbError("a live source can only play once. Give a copy of it.")
            self._layers.append(
                PlayingLayer(layer, self._anatomy, self.time, first=not self._begun)
            )
        elif isinstance(layer, Goal):
            layers = self._base, *self._layers
            self._goals.append(
                PlayingGoal(layer, self._anatomy, layers, self.time, first=not self._begun)
            )
        else:
            remedy = "Give motiondb.Layer(source), or a Reach, LookAt, Aim or Hit."
            raise MotiondbError(f"a {type(layer).__name__} is no layer. {remedy}")

    def remove(self, layer: Layer | Goal) -> None:
        """Fade a layer or a goal out from now, if it is still there."""
        for one in (*self._layers, *self._goals):
            if one.item is layer:
                one.leaving = min(one.leaving, self.time)

    def step(self, control: Any, dt: float) -> BlendedPose:
        """The pose `dt` seconds later. `control` is a live base's parameters or Intent, or None."""
        local, world = np.empty((len(self._totals), 7)), np.empty((len(self._totals), 7))
        self._step_into(local, world, control, checked_seconds(dt))
        z, x, heading, phase, left, right = self._work.facts.view(float)[:6].tolist()
        return BlendedPose(
            self._anatomy.skeleton,
            local[:, :4],
            local[:, 4:],
            world[:, :4],
            world[:, 4:],
            (x, z, heading),
            (left, right),
            phase,
        )

    def _step_into(self, local: Floats, world: Floats, control: Any, seconds: float) -> None:
        if seconds and not self._begun:
            self._step_into(local, world, control, 0.0)
        seconds *= seconds >= SHORTEST_STEP
        now, body, work, probes = self.time + seconds, self._anatomy.body, self._work, list[float]()
        asked = [(one, one.rows(now, probes)) for one in self._goals]
        goals = as_table([row for _, rows in asked for row in rows]) if asked else _NO_GOALS
        if len(probes) > PROBES:
            raise MotiondbError(f"over {PROBES} strikes are aimed at once. Give fewer.")
        times = dense(np.append(TIMES, probes)) if probes else TIMES
        weights = [one.weight(now) for one in self._layers]
        base = self._base.module
        base.advance(
            now, seconds, times, self._base.layer.control if control is None else control, math.nan
        )
        self.time = now
        _begin(body, base.feed, work, self._totals, len(times))
        phase = float(base.feed.facts["phase"][0])
        for one, weight in zip(self._layers, weights, strict=True):
            self._lay(one, weight, seconds, times, phase)
        _travel(body, work, seconds, self._planting)
        shared, fresh = (self._following, self._solvers[0], work), not self._begun
        _project(body, self._guesses, self._windows, *shared, self._leeway, self._planting, fresh)
        if len(goals):
            if not self._aiming:
                self._solvers[1].state[:] = 0
            _meet(body, self._slots, self._solvers[1], goals, work, not self._aiming)
            number = 0
            for goal, rows in asked:
                if rows and isinstance(goal.item, Aim):
                    goal.extras = goals[number : number + len(rows), goal_solving.EXTRA :].tolist()
                number += len(rows)
        _finish(body, work, local, world)
        self._begun, self._aiming = True, len(goals) > 0
        self._layers = [one for one in self._layers if not one.is_over(now)]
        self._goals = self._goals and [one for one in self._goals if not one.is_over(now)]

    def _lay(
        self, one: PlayingLayer, weight: float, seconds: float, times: Floats, phase: float
    ) -> None:
        module, less, clock = one.module, one.reference, self.time - one.added - one.layer.start
        # A clip can be left out and found again, but what is live or keeps step must go on.
        if clock < -1e-9 or (not weight and isinstance(module, ClipModule) and not one.layer.sync):
            one.resting = True
            return
        for own in (module, less) if less else (module,):
            own.advance(clock, seconds, times, one.layer.control, phase)
            if one.resting:
                own.feed.facts["known"] = False
        one.resting = not weight
        if one.layer is self._leading and not self._begun and module.feed.facts["rooted"]:
            for name in ("place", "heading"):
                self._work.facts[name] = module.feed.facts[name]
        if weight:
            feeds = module.feed, less.feed if less else one.nothing
            how = one.mode, weight, one.mask, one.memo
            _lay(self._anatomy.body, *feeds, *how, self._work, self._totals, len(times))


def require_method(method: str) -> None:
    if method not in METHODS:
        raise MotiondbError(f"the method is {method!r}. {suggestion(str(method), METHODS)}")


def _usual_pose(sample: Motion) -> Motion:
    take = Take.of(sample)
    turns, shifts = rot.mean(take.poses.rotations), take.poses.translations.mean(axis=0)
    poses = Motion(sample.skeleton, turns[None], shifts[None], sample.fps)
    return replace(take[:1], poses=poses, track=np.zeros((1, 3))).placed()
