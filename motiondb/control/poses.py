"""What a step gives back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from motiondb.database.database import Database
from motiondb.errors import MotiondbError
from motiondb.joins.live.cast import Posed, Records
from motiondb.kernels import Bools, Floats, Ints
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import Skeleton

# One character's figures are numbers, and a crowd's are arrays.
_Real = TypeVar("_Real", float, Floats)
_Count = TypeVar("_Count", int, Ints)
_Flag = TypeVar("_Flag", bool, Bools)


@dataclass(frozen=True, eq=False, repr=False)
class _Stepped(Generic[_Real, _Count, _Flag]):
    _db: Database
    rotations: Floats
    translations: Floats
    world_rotations: Floats
    world_positions: Floats
    _roots: Any  # a record, or an array of them
    _minds: Any
    _feet: Records

    @property
    def skeleton(self) -> Skeleton:
        """The database's skeleton, whose joints the arrays are of."""
        return self._db.skeleton

    @property
    def place(self) -> Floats:
        """(2,): the ground root, in metres on the source's two ground axes."""
        return self._on_ground(self._roots["place"])

    @property
    def velocity(self) -> Floats:
        """(2,): the ground root's velocity, in m/s on the source's two ground axes."""
        return self._on_ground(self._roots["velocity"])

    @property
    def steered_place(self) -> Floats:
        """(2,): where the stick has led the position that the body follows, in metres."""
        return self._on_ground(self._minds["place"])

    @property
    def facing(self) -> _Real:
        """The ground root's facing in degrees, within 180 of forward."""
        return np.degrees(ground.wrapped(self._roots["heading"]))

    @property
    def frame(self) -> _Real:
        """The database's frame that plays, with its fraction, or -1 in a made-up rest pose."""
        return self._roots["frame"]

    @property
    def tempo(self) -> _Real:
        """How fast the capture plays, with 1 for its own speed."""
        return self._roots["tempo"]

    @property
    def jumps(self) -> _Count:
        """How many jumps to another frame there have been."""
        return self._minds["jumps"]

    @property
    def acting(self) -> _Flag:
        """Whether an action plays, or waits to."""
        return np.maximum(self._minds["acting"], self._minds["pending"]) >= 0

    @property
    def contacts(self) -> Floats:
        """(feet,): how firmly each foot rests, from 0 to 1. A biped's left one is first."""
        return self._feet["hold"]

    def _on_ground(self, vectors: ground.Planar) -> Floats:
        return ground.points_of(vectors) @ self.skeleton.space.ground_matrix.T


class Pose(_Stepped[float, int, bool]):
    """One character at one moment. The four arrays are as a frame of a Motion: metres, Y up."""

    def __repr__(self) -> str:
        return f"<Pose at ({self.place[0]:z.2f}, {self.place[1]:z.2f}), facing {self.facing:z.0f}>"

    @property
    def features(self) -> Floats:
        """(features,) for `db.nearest`: the joints as they are, the rest as the played frame."""
        db = self._db
        root = self._roots
        features = db.matching[round(root["frame"])] + np.where(root["frame"] < 0, np.nan, 0.0)
        places = self.world_positions[db.features.joints_of(db.skeleton)]
        places = places - [root["place"].imag, db.floor + root["lift"], root["place"].real]
        features[db.features.groups["positions"]] = rot.rotate(
            rot.yaw(-root["heading"]), places
        ).ravel()
        return features

    @staticmethod
    def as_motion(poses: Sequence[Pose], fps: float) -> Motion:
        """A Motion of poses from steps of `1 / fps` seconds, to save or draw."""
        return Motion.of_poses(poses, fps)


class Poses(_Stepped[Floats, Ints, Bools]):
    """A crowd at one moment: what a Pose has, with a first axis for the characters."""

    def __repr__(self) -> str:
        return f"<Poses of {len(self)} characters>"

    def __len__(self) -> int:
        return len(self.rotations)

    def __getitem__(self, row: int) -> Pose:
        if not isinstance(row, int | np.integer):
            raise MotiondbError(f"{row!r} is no one character. Give a number, or slice the arrays.")
        arrays = (
            getattr(self, name)[row] for name in (*Posed._fields, "_roots", "_minds", "_feet")
        )
        return Pose(self._db, *arrays)

    def __iter__(self) -> Iterator[Pose]:
        return map(self.__getitem__, range(len(self)))
