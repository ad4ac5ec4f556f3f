"""Course: what a character's legs do from now on. It is the base of its layers."""

from __future__ import annotations

import cmath
from collections.abc import Sequence
from typing import Any

import numpy as np

from motiondb.control.layers import clips
from motiondb.control.layers.layer import Layer
from motiondb.control.layers.modules import ClipModule, Module
from motiondb.control.layers.timed import ease
from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.stage.acting.standing import to_and_fro
from motiondb.stage.ways import floor_point

MARGIN_SECONDS = 1.0  # around a walk, so that its ground root is that of what it joins
SETTLING_SECONDS = 0.6  # in which the ground root goes over to a new piece's


class Course(Module):
    """It stands as in `idle`, which is in its place, until it is given a way to go."""

    def __init__(self, idle: Motion) -> None:
        super().__init__(idle.skeleton)
        self.fps, self._carried = idle.fps, ground.carried_joints(idle)
        self._idle, self.arrival = self._module(idle), 0.0
        self._way, self._departure = self._idle, 0.0
        self._playing, self._changed, self._offset = self._idle, 0.0, (0j, 0.0)

    def as_layer(self) -> Layer:
        return _Base(self._idle.recording.motion, control=self)

    def standing(self, frames: int) -> Motion:
        """Its first frames after its arrival."""
        return self.sampled(self.arrival + np.arange(frames) / self.fps)

    def sampled(self, times: Floats) -> Motion:
        """At rising times, which may lie up to MARGIN_SECONDS in the past."""
        early, parts = times < self.arrival, []
        if self._way is not self._idle and early.any():
            parts.append(_at(self._way, times[early] - self._departure))
            times = times[~early]
        if len(times):
            parts.append(_at(self._idle, self._idle_seconds(times)))
        return _joined(parts)

    def go(self, way: Motion, now: float, rested: int) -> None:
        """`way` begins as `sampled` does now, and ends with `standing(rested)` somewhere else."""
        steps = np.arange(1, round(MARGIN_SECONDS * self.fps)) / self.fps
        past, idle = self.sampled(now - steps[::-1]), self._idle.recording.motion
        idle = moved_onto(idle, self.standing(1), way[len(way) - rested :], self._carried)
        self._idle, self.arrival = self._module(idle), now + (len(way) - rested) / self.fps
        future = self.sampled(self.arrival + steps + (rested - 1) / self.fps)
        self._way, self._departure = self._module(_joined([past, way, future])), now - steps[-1]

    def advance(
        self, clock: float, seconds: float, times: Floats, control: Any, phase: float
    ) -> None:
        facts = self.feed.facts[0]
        place, heading = complex(facts["place"]), float(facts["heading"])
        module = self._way if clock < self.arrival else self._idle
        own = clock - self._departure if clock < self.arrival else self._idle_seconds(clock)
        module.advance(float(own), seconds, times, None, phase)
        if module is not self._playing:
            # Each piece has its own smoothed root under the same pose, and that must not jump.
            moved = facts["move"] * cmath.rect(1, heading) if module is self._way else 0
            turned = facts["turn"] if module is self._way else 0
            before = facts["place"] - moved, facts["heading"] - turned
            self._offset = place - before[0], ground.wrapped(heading - before[1])
            self._playing, self._changed = module, clock
        left = 1 - ease(clock - self._changed, SETTLING_SECONDS)
        facts["place"] += left * self._offset[0]
        facts["heading"] += left * self._offset[1]
        known = float(facts["known"])
        facts["move"] = known * (facts["place"] - place) * cmath.rect(1, -heading)
        facts["turn"] = known * ground.wrapped(facts["heading"] - heading)

    def _idle_seconds(self, times: Floats | float) -> Floats:
        length = (len(self._idle.recording.motion) - 1) / self.fps
        return to_and_fro(times - self.arrival, length)

    def _module(self, motion: Motion) -> ClipModule:
        module = ClipModule(clips.recording(motion), 1.0)
        module.feed = self.feed
        return module


class _Base(Layer):
    def _modules(self, body: Motion, *, base: bool) -> tuple[Module, None]:
        return self.control, None


def moved_onto(motion: Motion, own: Motion, wanted: Motion, carried: Sequence[int]) -> Motion:
    """Along the floor, by what takes the first pose of `own` to that of `wanted`."""
    (here, faced), (there, facing) = ground.stance(own[:1]), ground.stance(wanted[:1])
    return moved_by(motion, here[0], there[0], facing[0] - faced[0], carried)


def moved_by(
    motion: Motion, here: complex, there: complex, turn: float, carried: Sequence[int]
) -> Motion:
    shift = there - here * cmath.rect(1, turn)
    return ground.moved(motion, rot.yaw(turn), floor_point(shift), carried)


def _at(module: ClipModule, seconds: Floats) -> Motion:
    motion = module.recording.motion
    frames = np.clip(seconds * motion.fps, 0, len(motion) - 1)
    rotations = rot.normalized(signals.interpolate(rot.continuous(motion.rotations), frames))
    translations = signals.interpolate(motion.translations, frames)
    return Motion(motion.skeleton, rotations, translations, motion.fps)


def _joined(parts: Sequence[Motion]) -> Motion:
    rotations = np.concatenate([part.rotations for part in parts])
    translations = np.concatenate([part.translations for part in parts])
    return Motion(parts[0].skeleton, rotations, translations, parts[0].fps)
