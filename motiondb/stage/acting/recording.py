"""Recording: a stage's frames so far."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from motiondb.kernels import Bools, Floats
from motiondb.motion.motion import Motion
from motiondb.stage.acting.character import Character
from motiondb.stage.acting.performance import Track
from motiondb.stage.acting.scene import Scene
from motiondb.stage.face.names import MORPHS
from motiondb.stage.parts import lowered
from motiondb.stage.skin.emotions import Feeling


@dataclass
class _Frames:
    poses: list[Floats] = field(default_factory=list)
    morphs: list[Floats] = field(default_factory=list)
    feelings: list[Feeling] = field(default_factory=list)


class Recording:
    def __init__(self, fps: float) -> None:
        self.frames, self._fps = 0, fps
        self._own: dict[str, _Frames] = defaultdict(_Frames)
        self._shown: dict[str, list[bool]] = defaultdict(list)
        self._winds: list[Floats] = []

    def add(self, scene: Scene) -> None:
        self.frames += 1
        self._winds.append(scene.wind)
        for name, one in scene.characters.items():
            own, pose = self._own[name], one.body.pose
            own.poses.append(np.hstack([pose.rotations, pose.translations]))
            own.morphs.append(np.array([one.morphs.get(morph, 0.0) for morph in MORPHS], "f4"))
            own.feelings.append(one.feeling)
            self._shown[name].append(one.shown)
        for name, thing in scene.things.items():
            self._shown[name].append(thing.shown)

    def shown(self) -> dict[str, Bools]:
        """What was defined late is hidden until then."""
        return {
            name: np.pad(np.array(own, bool), (self.frames - len(own), 0))
            for name, own in self._shown.items()
        }

    def winds_before(self, latest: Floats) -> Floats:
        """(frames, 3): the wind of each frame, up to the last in which it was not the `latest`."""
        winds = np.reshape(self._winds, (-1, 3))
        return winds[: np.flatnonzero((winds != latest).any(axis=1)).max(initial=-1) + 1]

    def track(self, character: Character) -> Track:
        own = self._own[character.role.name]
        rows = np.maximum(np.arange(len(own.poses) - self.frames, len(own.poses)), 0)
        poses, skeleton = np.array(own.poses)[rows], lowered(character.body.idle, 0.0).skeleton
        motion = Motion(skeleton, poses[..., :4], poses[..., 4:], self._fps)
        feelings = tuple(own.feelings[row] for row in rows)
        return Track(character.role, motion, np.array(own.morphs)[rows], feelings)
