"""Motion: a skeleton and arrays over frames."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError, require_between, require_type
from motiondb.kernels import Floats, Ints, dense
from motiondb.motion import kinematics
from motiondb.motion import rotations as rot
from motiondb.motion.labels import Labels
from motiondb.motion.skeleton import Skeleton
from motiondb.motion.space import Space

MAX_POSES = 2**27  # frames times joints, which take 7 GiB
FPS_RANGE = (0.01, 100_000)
NOT_FINITE = "the motion holds numbers that are not finite. Check its source."  # for writers


@dataclass(frozen=True, eq=False)
class Motion:
    """Poses at an even rate, in metres with Y up. The arrays are read-only.

    `rotations` (frames, joints, 4) and `translations` (frames, joints, 3) are relative to each
    joint's parent. `motion[a:b]` is a range of frames. `labels` tell where each frame came
    from, if that is known.
    """

    skeleton: Skeleton
    rotations: Floats
    translations: Floats
    fps: float
    # Not an argument, so that a changed copy is left with none unless it is given them again.
    labels: Labels | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "rotations", dense(self.rotations))
        object.__setattr__(self, "translations", dense(self.translations))
        shape = len(self.rotations), len(self.skeleton)
        if self.rotations.shape != (*shape, 4) or self.translations.shape != (*shape, 3):
            raise MotiondbError(
                f"rotations {self.rotations.shape} and translations {self.translations.shape} "
                f"do not fit the joints. Give (frames, {shape[1]}, 4) and (frames, {shape[1]}, 3)."
            )
        if not shape[0]:
            raise MotiondbError("the motion has no frames. Give at least one.")
        require_between("the frame rate", self.fps, *FPS_RANGE, "frames/s")

    @classmethod
    def of_poses(cls, poses: Sequence[Any], fps: float) -> Motion:
        """From the poses that a controller's steps gave, at `fps` frames a second."""
        if not len(poses):
            raise MotiondbError("there are no poses. Give at least one.")
        rotations, translations = zip(*((p.rotations, p.translations) for p in poses), strict=True)
        return cls(poses[0].skeleton, np.array(rotations), np.array(translations), fps)

    def __len__(self) -> int:
        return len(self.rotations)

    def __getitem__(self, frames: slice) -> Motion:
        require_type(frames, slice, "Write motion[3:4] for one frame, or use `at` for several.")
        part = self.at(frames)
        if abs(frames.step or 1) == 1:
            return part
        fps = max(self.fps / abs(frames.step), FPS_RANGE[0])  # a long take's samples are far apart
        return replace(part, fps=fps).with_labels(part.labels)

    def __repr__(self) -> str:
        return f"<Motion: {len(self)} frames at {self.fps:g}/s, {len(self.skeleton)} joints>"

    def at(self, frames: slice | Ints) -> Motion:
        """These frames, by a slice or their numbers, in this order and at the same rate."""
        part = Motion(self.skeleton, self.rotations[frames], self.translations[frames], self.fps)
        if isinstance(frames, slice) and frames.step in (None, 1):  # views, which cost nothing
            known = self.__dict__.keys() & {"world_positions", "world_rotations"}
            part.__dict__.update({name: self.__dict__[name][frames] for name in known})
        return part.with_labels(self.labels and self.labels[frames])

    def with_labels(self, labels: Labels | None) -> Motion:
        """The same poses with these labels, which must be as long, or with none."""
        if labels is self.labels:
            return self
        if labels is not None and len(labels) != len(self):
            raise MotiondbError(f"the labels are of {len(labels)} frames. Give {len(self)}.")
        other = object.__new__(Motion)
        other.__dict__.update(self.__dict__, labels=labels)
        return other

    def sampled(self, most: int) -> Motion:
        """At most this many frames, evenly spread, for statistics."""
        require_between("the number of frames to sample", most, 1, math.inf)
        return self[:: -(-len(self) // most)]

    @property
    def seconds(self) -> float:
        """Its length: the number of frames over the rate."""
        return len(self) / self.fps

    @cached_property
    def world_positions(self) -> Floats:
        """(frames, joints, 3): each joint's place in the world, in metres with Y up."""
        return dense(kinematics.positions(self.skeleton.parents, self.rotations, self.translations))

    @cached_property
    def world_rotations(self) -> Floats:
        """(frames, joints, 4): each joint's rotation in the world, as xyzw quaternions."""
        turns, places = kinematics.forward(self.skeleton.parents, self.rotations, self.translations)
        self.__dict__.setdefault("world_positions", dense(places))
        return dense(turns)

    def places_of(self, joints: Sequence[int]) -> Floats:
        """(frames, len(joints), 3): these joints' `world_positions`, without the others' cost."""
        if "world_positions" in self.__dict__:
            return self.world_positions.take(joints, axis=1)
        return kinematics.positions(
            self.skeleton.parents, self.rotations, self.translations, joints
        )

    def transforms_of(self, joints: Sequence[int]) -> tuple[Floats, Floats]:
        """These joints' world rotations (frames, n, 4) and positions (frames, n, 3), in metres."""
        return kinematics.forward(self.skeleton.parents, self.rotations, self.translations, joints)


def require_motion(motion: object) -> None:
    require_type(motion, Motion, "A plan becomes one with stitch, and a file with load.")


def turned(motion: Motion, turn: Floats) -> Motion:
    """The motion with the whole world rotated about its origin."""
    if np.array_equal(np.abs(turn), rot.IDENTITY):
        return motion
    roots = motion.skeleton.parents < 0
    rotations, translations = motion.rotations.copy(), motion.translations.copy()
    rotations[:, roots] = rot.multiply(turn, rotations[:, roots])
    translations[:, roots] = rot.rotate(turn, translations[:, roots])
    return replace(motion, rotations=rotations, translations=translations)


def in_source_axes(motion: Motion) -> Motion:
    """Still in metres, but with the up axis that the skeleton came with. For writers."""
    return turned(motion, rot.inverse(motion.skeleton.space.turn))


def in_source_space(motion: Motion) -> Motion:
    """In the units and axes that the skeleton came with, as a file holds it."""
    own, factor = in_source_axes(motion), 1 / motion.skeleton.space.metres
    skeleton = own.skeleton.scaled(factor, Space())
    return Motion(skeleton, own.rotations, own.translations * factor, own.fps)


def in_space(motion: Motion, skeleton: Skeleton) -> Motion:
    """The inverse: from a file's numbers onto the skeleton that was detected for them."""
    translations = motion.translations * skeleton.space.metres
    return turned(Motion(skeleton, motion.rotations, translations, motion.fps), skeleton.space.turn)


def require_finite(motion: Motion) -> None:
    if not np.isfinite(motion.world_positions).all():
        raise MotiondbError("the motion has values that are not finite. Mend or cut those frames.")
