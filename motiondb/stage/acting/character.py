"""Character: one performer's body, gaze, lips and mood, a frame at a time."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from motiondb.control.blended_pose import BlendedPose
from motiondb.control.layers.goals import LookAt
from motiondb.control.layers.timed import ease
from motiondb.errors import MotiondbError, held_warnings
from motiondb.formats.model import transforms
from motiondb.formats.sound import Sound
from motiondb.kernels import Floats
from motiondb.stage.acting.appearance import Appearance
from motiondb.stage.acting.attending import Gaze, Target
from motiondb.stage.acting.body import Body
from motiondb.stage.acting.role import Role
from motiondb.stage.actors import Actor
from motiondb.stage.face.eyes import Eyes
from motiondb.stage.face.mixing import mixed
from motiondb.stage.figures import Figure
from motiondb.stage.parts import lowered
from motiondb.stage.person.building import person_of
from motiondb.stage.silhouettes import Silhouette
from motiondb.stage.skin.emotions import Feeling, Mood
from motiondb.stage.speech.lips import Lips
from motiondb.stage.staging import Staging

LEAD_SECONDS = 0.15  # for which the lips move before the first sound
HUSH_SECONDS = 0.2  # in which the lips relax when a line is cut short


@dataclass(eq=False)
class Line:
    """Speech whose sound begins at `start`, and is cut short at `stop`."""

    sound: Sound
    lips: Lips
    start: float
    stop: float = np.inf

    @property
    def end(self) -> float:
        return min(self.stop, self.start + self.sound.seconds)

    def cut(self, time: float) -> None:
        self.stop = min(self.stop, time)

    def heard(self) -> Sound:
        return self.sound.cut(self.stop - self.start)


@dataclass(frozen=True, eq=False)
class CharacterState:
    """One character in a stage's latest frame.

    `pose` is on its database's skeleton, over a floor at 0. `morphs` are its face's weights by
    name. It is hidden unless `shown`. `sound` is what it is saying, which began `sound_seconds`
    ago, or will if that is below 0.
    """

    pose: BlendedPose
    morphs: Mapping[str, float]
    feeling: Feeling
    shown: bool
    sound: Sound | None = None
    sound_seconds: float = 0.0


class Character:
    """With no `appearance`, its hair and skin are not worked out."""

    def __init__(self, role: Role, body: Body, time: float, *, appearance: bool) -> None:
        self.role, self.body, self.born, self.shown = role, body, time, True
        self.mood, self.lines = Mood(), list[Line]()
        self._person = person_of(lowered(body.idle, body.db.floor), role.looks)
        self._eyes, self._looks = Eyes(role.seed), dict[object, Target | None]()
        self._looking: tuple[LookAt, Gaze] | None = None
        self._appearance = None
        if appearance and not role.model:
            self._appearance = Appearance(role, self._person, body.db.skeleton)
        self._take(body.pose)
        self._between_eyes = self._eyes_of_model() if role.model else np.array([0, 0, 0, 1.0])
        self.morphs: Mapping[str, float] = {}
        self.feeling = self.mood.step(0.0)

    def _take(self, pose: BlendedPose) -> None:
        self._joints = transforms(pose.world_rotations, pose.world_positions)
        self._head = self._person.head_space(self._joints)

    def eyes(self) -> Floats:
        """The point between them."""
        return self._head @ self._between_eyes

    def _eyes_of_model(self) -> Floats:
        """In the built-in head's space, with a 1 after it."""
        actor = Actor(self.body.idle, character=self.role.model, rig=self.role.rig)
        with held_warnings():  # a film gives them
            (subject,) = Staging([actor], layout="world").subjects
        eyes = Silhouette(subject).eyes(np.zeros(1))[0]
        return np.append(np.linalg.solve(self._head[:, :3], eyes - self._head[:, 3]), 1)

    def look(self, key: object, target: Target | None) -> None:
        """Until `look_away`, or until another look takes over. With no target, straight ahead."""
        self._looks.pop(key, None)
        self._looks[key] = target
        self._turn_to(target)

    def look_away(self, key: object) -> None:
        """Back to the look before, if this was the latest."""
        latest = key is next(reversed(self._looks), None)
        self._looks.pop(key, None)
        if latest:
            self._turn_to(next(reversed(self._looks.values()), None))

    def _turn_to(self, target: Target | None) -> None:
        if self._looking:
            self.body.release(self._looking[0])
        self._looking = self.body.look(target) if target else None

    def rehearse(self) -> None:
        """Load what its first walk and its first line would wait for."""
        self.body.rehearse()
        with suppress(MotiondbError):  # which a line will meet, if it ever has one
            Lips(self.role.voice.speak("a"), {})

    def step(self, now: float, wind: Floats) -> None:
        dt = now - self.born - self.body.time
        self._take(self.body.step(dt))
        self.feeling, lips = self.mood.step(dt), self._lips(now)
        seen = None
        if self._looking:
            seen = np.linalg.solve(self._head[:, :3], self._looking[1].seen - self.eyes())
        eyes = self._eyes.step(dt, seen, bool(self.lines))
        self.morphs = mixed(self.feeling.expressions, lips, eyes)
        if self._appearance:
            self._appearance.step(dt, self._joints, self.feeling, self.morphs, wind)

    def _lips(self, now: float) -> dict[str, float]:
        self.lines = [line for line in self.lines if now < line.end + 2 * HUSH_SECONDS]
        weights: dict[str, float] = {}
        for line in self.lines:
            share = 1 - ease(now - line.stop, HUSH_SECONDS)
            for name, weight in line.lips.at(min(now, line.stop) - line.start).items():
                weights[name] = min(weights.get(name, 0.0) + share * weight, 1.0)
        return weights

    def state(self, now: float) -> CharacterState:
        morphs = self.role.morph_map.translated(self.morphs) if self.role.morph_map else self.morphs
        own = self.body.pose, morphs, self.feeling, self.shown
        for line in self.lines[-1:]:
            if now < line.end:
                return CharacterState(*own, line.sound, now - line.start)
        return CharacterState(*own)

    def figure(self) -> Figure:
        """As the built-in person."""
        figure = Figure(self._person.model, self._joints[None], np.ones((1, 4)), self.morphs)
        return self._appearance.on(figure) if self._appearance else figure
