"""Poses and clips from outside the database. A plan carries them, so it needs no other file."""

from __future__ import annotations

import base64
import zlib
from dataclasses import dataclass

import numpy as np

from motiondb.database.database import Database
from motiondb.errors import MotiondbError
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion.labels import Labels
from motiondb.motion.motion import Motion
from motiondb.motion.resample import require_room
from motiondb.motion.take import Take
from motiondb.plan.targets import Checked


@dataclass(frozen=True)
class Insert(Checked):
    """Frames on the database's skeleton and at its rate, from the file `source`.

    `data` is base64 of deflated single-precision rows: each joint's rotation, each joint's
    translation, the root's track, the contacts, and the frame of the source.
    """

    name: str
    source: str
    mirrored: bool
    frames: int
    carried: tuple[int, ...]
    data: str

    @classmethod
    def of(cls, name: str, take: Take, labels: Labels) -> Insert:
        parts = take.poses.rotations, take.poses.translations, take.track, take.contacts
        rows = np.hstack([part.reshape(len(take), -1) for part in (*parts, labels.source_frame)])
        data = base64.b64encode(zlib.compress(rows.astype("<f4").tobytes())).decode()
        source = labels.clips[labels.source_clip[0]]
        return cls(name, source, bool(labels.mirrored[0]), len(take), take.carried, data)

    def opened(self, db: Database) -> tuple[Take, Labels]:
        joints = len(db.skeleton)
        widths = np.cumsum([4 * joints, 3 * joints, 3, db.contacts.shape[1], 1])
        require_room(self.frames, joints)
        try:
            size = 4 * int(widths[-1]) * self.frames
            data = zlib.decompressobj().decompress(base64.b64decode(self.data), max(size, 0) + 4)
            rows: Floats = np.frombuffer(data, "<f4").reshape(self.frames, widths[-1])
            if not (np.abs(rows) < 1e9).all() or not all(0 <= j < joints for j in self.carried):
                raise ValueError
            turns, bones, track, contacts, frames = np.hsplit(rows.astype(float), widths[:-1])
            rotations = rot.normalized(turns.reshape(-1, joints, 4))
            poses = Motion(db.skeleton, rotations, bones.reshape(-1, joints, 3), db.fps)
        except (ValueError, zlib.error):
            cause = f"the insert '{self.name}' is damaged, or is of another skeleton."
            raise MotiondbError(f"{cause} Query again.") from None
        take = Take(poses, track, contacts.clip(0, 1), db.floor, self.carried)
        return take, Labels.of_clip(self.source, frames[:, 0], mirrored=self.mirrored)
