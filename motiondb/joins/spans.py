"""Span: the frames of capture that one piece plays."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from motiondb.database.database import Database
from motiondb.database.features import STATE_SECONDS, states, states_at
from motiondb.kernels import Floats
from motiondb.motion.labels import Labels
from motiondb.motion.take import Take, needed_for, travel_at


@dataclass(frozen=True, eq=False)
class Stored:
    """A range of a database, read when it is used: a long plan's takes would not fit in memory."""

    db: Database
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start

    def __getitem__(self, frames: slice) -> Take:
        start, stop, _ = frames.indices(len(self))
        return self.db.take(self.start + start, self.start + stop)

    def state(self, frame: float) -> Floats:
        rows = slice(self.start + math.floor(frame), self.start + math.ceil(frame) + 1)
        own = states(
            self.db.skeleton, *(self.db.read(n, rows) for n in ("positions", "velocities"))
        )
        state: Floats = own[0] + (frame % 1) * (own[-1] - own[0])
        return state

    @property
    def carried(self) -> tuple[int, ...]:
        return self.db.carried

    @property
    def track(self) -> Floats:
        return self.db.track[self.start : self.stop]

    @property
    def contacts(self) -> Floats:
        contacts: Floats = self.db.read("contacts", slice(self.start, self.stop)).astype(float)
        return contacts


@dataclass(frozen=True, eq=False)
class Span:
    """The fractional `frames` of `source` that play, and then the one that would come next.

    The rest of `source` is context for the joins. `steer` is radians added to each frame's turn.
    """

    source: Take | Stored
    frames: Floats
    steer: Floats | float
    label: str
    seconds: tuple[float, float]  # in the source
    labels: Labels  # of the frames that play
    kept: bool = False  # its joins leave it as it is, and change only its neighbours

    def __len__(self) -> int:
        return len(self.frames) - 1

    @property
    def take(self) -> Take:
        return self.source[:] if isinstance(self.source, Stored) else self.source

    def played(self, reach: int = 0) -> tuple[Floats, Floats, Floats, Floats]:
        """`Take.arrays_at` its frames, carried on `reach` each way at the tempo of its ends."""
        more, frames = np.arange(1, reach + 1), self.frames
        before = frames[0] - more[::-1] * (frames[1] - frames[0])
        frames = np.concatenate([before, frames, frames[-1] + more * (frames[-1] - frames[-2])])
        if isinstance(self.source, Take):
            return self.source.arrays_at(frames)
        own = needed_for(frames, len(self.source))
        return self.source[own].arrays_at(frames - own.start)

    def travel(self) -> tuple[Floats, Floats]:
        """The track and the contacts of `played`, without the work of its poses."""
        return travel_at(self.source.track, self.source.contacts, self.frames)

    def state(self, end: int, fps: float) -> Floats:
        """At its first frame for an `end` of 0, or for -1 at the one that would come next."""
        frame, margin = float(self.frames[end]), STATE_SECONDS * fps + 1
        if isinstance(self.source, Stored) and 0 <= frame <= len(self.source) - 1:
            return self.source.state(frame)
        low = min(max(math.floor(frame - margin), 0), len(self.source) - 1)
        near = self.source[low : max(math.ceil(frame + margin), low) + 1]
        state: Floats = states_at(near, np.array([frame - low]))[0]
        return state
