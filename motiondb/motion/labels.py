"""Labels: what is known of each frame of a motion besides its pose."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from motiondb.kernels import Bools, Floats, Ints

_JUMP = 4.0  # times the usual step between source frames: a cut, which is not interpolated across


@dataclass(frozen=True, eq=False)
class Labels:
    """Where each frame of a motion came from, and what it does. Each array is (frames, ...).

    A frame shows `source_frame`, which may be fractional, of the file `clips[source_clip]`, or its
    mirror image. Where `seam` is true, a join has changed it. `contacts` tell how surely the
    joints with these names rest, from 0 to 1. `trajectory` (frames, 3) is the root's x and z in
    metres and its heading in radians, which were taken out of a motion that is `in_place`. A `loop`
    ends on its first pose.
    """

    clips: tuple[str, ...]
    source_clip: Ints
    source_frame: Floats
    mirrored: Bools
    seam: Bools
    tags: Mapping[str, Bools] = field(default_factory=dict)
    contacts: Mapping[str, Floats] = field(default_factory=dict)
    trajectory: Floats | None = None
    in_place: bool = False
    loop: bool = False

    @classmethod
    def of_clip(cls, name: str, frames: Floats, *, mirrored: bool = False) -> Labels:
        """For a motion that shows these `frames` (frames,) of the file `name`, with no seam."""
        never = np.zeros(len(frames), bool)
        return cls((name,), np.zeros(len(frames), np.int32), frames, never | mirrored, never)

    @classmethod
    def joined(cls, parts: Sequence[Labels]) -> Labels:
        """One after another, without contacts or a trajectory, which a join changes."""
        clips = {name: None for part in parts for name in part.clips}
        numbers = {name: number for number, name in enumerate(clips)}
        own = (
            np.array([numbers[name] for name in p.clips], np.int32)[p.source_clip] for p in parts
        )
        tags = {
            tag: np.concatenate([part.tags.get(tag, np.zeros(len(part), bool)) for part in parts])
            for tag in sorted({tag for part in parts for tag in part.tags})
        }
        frames, mirrored, seam = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("source_frame", "mirrored", "seam")
        )
        return cls(tuple(clips), np.concatenate(list(own)), frames, mirrored, seam, tags)

    def __len__(self) -> int:
        return len(self.seam)

    def __getitem__(self, frames: slice | Ints) -> Labels:
        return Labels(
            self.clips,
            self.source_clip[frames],
            self.source_frame[frames],
            self.mirrored[frames],
            self.seam[frames],
            {tag: values[frames] for tag, values in self.tags.items()},
            {joint: values[frames] for joint, values in self.contacts.items()},
            None if self.trajectory is None else self.trajectory[frames],
            self.in_place,
        )

    def at(self, frames: Floats) -> Labels:
        """At fractional `frames` (n,). What cannot be interpolated is the nearest frame's."""
        frames = np.clip(frames, 0, len(self) - 1)
        low, high = np.floor(frames).astype(int), np.ceil(frames).astype(int)
        nearest = self[np.rint(frames).astype(int)]
        if (low == high).all():
            return nearest

        def between(values: Floats) -> Floats:
            return (values[low].T + (frames - low) * (values[high] - values[low]).T).T

        steps = self.source_frame[high] - self.source_frame[low]
        usual = np.median(np.abs(np.diff(self.source_frame))) if len(self) > 1 else 0
        plays_on = (self.source_clip[low] == self.source_clip[high]) & (abs(steps) <= _JUMP * usual)
        return replace(
            nearest,
            source_frame=np.where(plays_on, between(self.source_frame), nearest.source_frame),
            seam=self.seam[low] | self.seam[high],
            contacts={joint: between(values) for joint, values in self.contacts.items()},
            trajectory=None if self.trajectory is None else between(self.trajectory),
        )
