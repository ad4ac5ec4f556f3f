"""Take: motion split into poses and travel, which is the form that is stored and stitched."""

from __future__ import annotations

import math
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
        track, floor = ground.find_track(motion), find_floor(motion, sound)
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
        rotations, translations, track, contacts = self.arrays_at(frames)
        poses = Motion(self.poses.skeleton, rotations, translations, self.poses.fps)
        return Take(poses, track, contacts, self.floor, self.carried)

    def arrays_at(self, frames: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The rotations, translations, track and contacts of `at`, which may be written to."""
        own = needed_for(frames, len(self))
        poses, within = self.poses, frames - own.start
        rotations = signals.interpolate(rot.continuous(poses.rotations[own]), within)
        rot.normalize(rotations)
        translations = signals.interpolate(poses.translations[own], within)
        return rotations, translations, *travel_at(self.track[own], self.contacts[own], within)


def needed_for(frames: Floats, count: int) -> slice:
    """Those of a take's `count` frames that `at` reads."""
    low, high = math.floor(frames.min()), math.ceil(frames.max())
    reach = signals.TAPS + max(0, -low, high - count + 1)
    start = min(max(low - reach, 0), count - 1)
    return slice(start, min(max(high + reach + 1, start + 1), count))


def travel_at(track: Floats, contacts: Floats, frames: Floats) -> tuple[Floats, Floats]:
    """A take's track and contacts at fractional frames."""
    contacts = signals.interpolate(contacts, np.minimum(np.maximum(frames, 0), len(track) - 1))
    return signals.interpolate(track, frames), np.minimum(np.maximum(contacts, 0), 1)
