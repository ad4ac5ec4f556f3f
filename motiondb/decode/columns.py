"""Numbers that each frame of a database has, worked out only for the frames that are looked at."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from motiondb.database.database import Database
from motiondb.database.lazy import in_chunks
from motiondb.decode.caching import cached
from motiondb.kernels import Floats, Ints
from motiondb.motion import channels, ground
from motiondb.motion.channels import Places
from motiondb.motion.pose_features import feature_joints
from motiondb.motion.rig import body_size

Frames = slice | Ints
EVERY = slice(None)

BLOCK_FRAMES = 16_384  # measured at a time; more would leave the processor's cache
LEAST_SPEED = 0.001  # m/s along an axis, below which a joint is still


class Sheet:
    """`measure` gives (frames, columns) for some frames of `db`. `key` tells it from any other."""

    def __init__(self, db: Database, key: Hashable, measure: Callable[[Frames], Floats]) -> None:
        self._db, self._key, self._measure = db, key, measure
        self._last: tuple[Ints, Floats] | None = None

    def columns(self, frames: Frames) -> Floats:
        """(columns, frames). Those of a slice serve later queries too."""
        if isinstance(frames, slice):
            own = range(len(self._db))[frames]
            return cached(self._db, (self._key, own), lambda: self._measured(own))
        if (last := self._last) is None or last[0] is not frames:
            last = self._last = frames, self._measured(frames)
        return last[1]

    def _measured(self, frames: range | Ints) -> Floats:
        out = np.empty((self._measure(slice(0, 1)).shape[1], len(frames)), np.float32)

        def fill(some: slice) -> None:
            own = frames[some]
            rows = slice(own.start, own.stop, own.step) if isinstance(own, range) else own
            out[:, some] = self._measure(rows).T

        in_chunks(fill, len(frames), BLOCK_FRAMES)
        out.flags.writeable = False
        return out


@dataclass(frozen=True, eq=False)
class Column:
    """Indexed by frames like an array, but only those frames are measured."""

    sheet: Sheet
    number: int = 0

    def __getitem__(self, frames: Frames) -> Floats:
        return self.sheet.columns(frames)[self.number]


def _places_at(db: Database, frames: Frames) -> Places:
    """Like `db.places`, for these frames alone."""
    joints, positions = feature_joints(db.skeleton), db.read("positions", frames)
    poses = cache(lambda: db.poses(frames))

    def places(joint: int) -> Floats:
        if joint in joints:
            return positions[:, joints.index(joint)]
        return ground.world_transform(poses(), joint)[1]

    return places


def places_of(db: Database, *joints: int) -> Sheet:
    """The x, y and z of each joint."""
    return Sheet(db, ("places", *joints), lambda at: np.hstack([*map(_places_at(db, at), joints)]))


def channels_of(db: Database, names: tuple[str, ...]) -> Sheet:
    """Those of curves, in their own units."""

    def measure(frames: Frames) -> Floats:
        return channels.measure(names, db.skeleton, _places_at(db, frames), db.pace[frames])

    return Sheet(db, ("channels", names), measure)


def joints_at(db: Database, joints: Sequence[int], frames: Frames) -> Floats:
    """(frames, joints, 3), from the ground root."""
    return np.stack([*map(_places_at(db, frames), joints)], axis=1)


def each_frame(db: Database, measure: Callable[[slice], Floats]) -> Floats:
    """A number for every frame, with only a block of them unpacked at a time."""
    out = np.empty(len(db))
    in_chunks(lambda some: out.__setitem__(some, measure(some)), len(db), BLOCK_FRAMES)
    return out


def size_of(db: Database) -> float:
    """Of its body, with an adult as 1."""
    return body_size(db.skeleton, db.poses(slice(0, 1)))


def thinned(count: int, most: int) -> slice:
    """At most `most` of `count` rows, evenly spread."""
    return slice(None, None, -(-count // most))


def moves(db: Database) -> bool:
    """Whether any joint ever moves."""
    blocks = (slice(first, first + BLOCK_FRAMES) for first in range(0, len(db), BLOCK_FRAMES))
    return any(np.abs(db.read("velocities", block)).max() >= LEAST_SPEED for block in blocks)
