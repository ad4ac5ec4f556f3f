"""Replay: a performance as the figures of any moment, with its hair and skin worked out again."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np

from motiondb.stage.acting.appearance import Appearance
from motiondb.stage.acting.performance import Performance, Track
from motiondb.stage.actors import Actor
from motiondb.stage.figures import Figure
from motiondb.stage.parts import Part
from motiondb.stage.staging import Staging
from motiondb.stage.subjects import Subject

REWIND_SECONDS = 0.25  # a step back that is shorter, as in a blur, keeps the latest hair and skin


class Replay(Staging):
    """Rising times are the quickest."""

    def __init__(self, performance: Performance, *, appearance: bool = True) -> None:
        self._performance, self._tracks = performance, list(performance.tracks.values())
        super().__init__(list(map(_actor, self._tracks)), list(performance.props.values()))
        self._shown = [
            performance.shown[name] for name in (*performance.tracks, *performance.props)
        ]
        self._pasts = {
            at: _Past(track, one.part, performance)
            for at, (track, one) in enumerate(zip(self._tracks, self.cast, strict=True))
            if appearance and one.part.person
        }

    @cached_property
    def subjects(self) -> list[Subject]:
        return [replace(one, shown=self._performance.shown[one.name]) for one in super().subjects]

    def figures(self, time: float) -> list[Figure]:
        last = self._performance.frames - 1
        exact = min(max(time * self._performance.fps, 0), last)
        frame, figures = int(exact + 1e-6), super().figures(time)
        for at, track in enumerate(self._tracks):
            morphs = {
                name: curve[frame] + (exact - frame) * (curve[min(frame + 1, last)] - curve[frame])
                for name, curve in track.morphs.items()
            }
            figures[at] = replace(figures[at], morphs=morphs)
            if at in self._pasts:
                figures[at] = self._pasts[at].until(frame).on(figures[at])
        return [one for one, shown in zip(figures, self._shown, strict=True) if shown[frame]]


class _Past:
    def __init__(self, track: Track, part: Part, performance: Performance) -> None:
        self._track, self._part, self._performance = track, part, performance
        self._appearance, self._next = self._fresh(), 0

    def _fresh(self) -> Appearance:
        assert self._part.person is not None
        return Appearance(self._track.role, self._part.person, self._part.motion.skeleton)

    def until(self, frame: int) -> Appearance:
        fps, track = self._performance.fps, self._track
        if frame < self._next - 1 - REWIND_SECONDS * fps:
            self._appearance, self._next = self._fresh(), 0
        for own in range(self._next, frame + 1):
            joints = self._part.joints_at(np.array([own / fps]))[0]
            face = track.feelings[own], track.weights_at(own)
            self._appearance.step(1 / fps, joints, *face, self._performance.wind_at(own))
        self._next = max(self._next, frame + 1)
        return self._appearance


def _actor(track: Track) -> Actor:
    role = track.role
    return Actor(track.motion, character=role.model or role.looks, name=role.name, rig=role.rig)
