"""Take: motion split into poses and travel, which is the form that is stored and stitched."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from motiondb.kernels import Bools, Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import find_contacts, find_floor
from motiondb.motion.motion import Motion


@dataclass(frozen=True, eq=False)
class Take:
    """`poses` are relative to the ground root, which follows `track` at the height `floor`.

    `contacts` has two columns for each support. The ground root moves the `carried` joints.
    """

    poses: Motion
    track: Floats
    contacts: Floats
    floor: float
    carried: tuple[int, ...]

    @classmethod
    def of(cls, motion: Motion, sound: Bools | None = None) -> Take:
        floor, track = find_floor(motion, sound), ground.find_track(motion)
        carried = ground.carried_joints(motion)
        poses = ground.in_place(motion, track, floor, carried)
        return cls(poses, track, find_contacts(motion), floor, carried)

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, frames: slice) -> Take:
        return replace(
            self, poses=self.poses[frames], track=self.track[frames], contacts=self.contacts[frames]
        )

    def placed(self) -> Motion:
        return ground.placed(self.poses, self.track, self.floor, self.carried)

    def at(self, frames: Floats) -> Take:
        """At fractional frames. Past either end, the motion carries on by reflection."""
        low, high = int(np.floor(frames.min())), int(np.ceil(frames.max()))
        reach = signals.TAPS + max(0, -low, high - len(self) + 1)
        start = int(np.clip(low - reach, 0, len(self) - 1))
        part, frames = self[start : max(high + reach + 1, start + 1)], frames - start
        rotations = signals.interpolate(rot.continuous(part.poses.rotations), frames)
        translations = signals.interpolate(part.poses.translations, frames)
        contacts = signals.interpolate(part.contacts, np.clip(frames, 0, len(part) - 1))
        return replace(
            self,
            poses=replace(
                self.poses, rotations=rot.normalized(rotations), translations=translations
            ),
            track=signals.interpolate(part.track, frames),
            contacts=np.clip(contacts, 0, 1),
        )
