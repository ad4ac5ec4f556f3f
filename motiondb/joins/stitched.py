"""Stitched: a result, with what is needed to explain it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from motiondb.joins.spans import Span
from motiondb.joins.splice import Splicing
from motiondb.kernels import Floats
from motiondb.motion import ground
from motiondb.motion.draft import Draft
from motiondb.motion.motion import Motion
from motiondb.motion.take import Take
from motiondb.plan.plan import Plan
from motiondb.progress import tell


@dataclass(frozen=True)
class Played:
    """Frames `start` to `stop` of a result are the `source_seconds` of `source`."""

    source: str
    start: int
    stop: int
    source_seconds: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Stitched:
    """A result, with what is needed to explain it."""

    motion: Motion
    spans: Sequence[Span]
    spliced: Splicing
    track: Floats
    floor: float
    carried: tuple[int, ...]
    plan: Plan | None = None

    @property
    def seams(self) -> tuple[int, ...]:
        """The first frame of each piece after the first."""
        return self.spliced.seams

    @cached_property
    def played(self) -> tuple[Played, ...]:
        ranges = pairwise([0, *self.seams, len(self.motion)])
        pairs = zip(self.spans, ranges, strict=True)
        return tuple(Played(span.label, *frames, span.seconds) for span, frames in pairs)

    @cached_property
    def seam_distances(self) -> Floats:
        """How unlike the two pieces are at each seam, in metres, as the graph measures it."""
        fps, distances = self.motion.fps, np.empty(len(self.seams))
        for seam, (first, second) in enumerate(pairwise(self.spans)):
            distances[seam] = np.linalg.norm(first.state(-1, fps) - second.state(0, fps))
            tell("Measuring seams", seam + 1, len(distances))
        return distances

    @cached_property
    def cut(self) -> Motion:
        """The same pieces end to end, with no join, steering or planting."""
        return ground.placed(self.spliced.cut, self._cut_track(), self.floor, self.carried)

    def take(self) -> Take:
        """The result as something to cut pieces from."""
        poses = ground.in_place(self.motion, self.track, self.floor, self.carried)
        return Take(poses, self.track, self.spliced.contacts, self.floor, self.carried)

    def cut_places(self, joints: Sequence[int]) -> Floats:
        """`cut.places_of(joints)`, in little more memory than they take."""
        track, places = self._cut_track(), np.empty((len(self.motion), len(joints), 3))
        for span, start in zip(self.spans, (0, *self.seams), strict=True):
            own = slice(start, start + len(span))
            rotations, translations, _, _ = span.played()
            poses = Draft(self.motion.skeleton, rotations[:-1], translations[:-1], self.motion.fps)
            ground.place(poses, track[own], self.floor, self.carried)
            places[own] = poses.motion().places_of(joints)
            tell("Measuring the plain cut", own.stop, len(places))
        return places

    def _cut_track(self) -> Floats:
        return ground.integrate(self.spliced.cut_steps[:-1], self.track[0])
