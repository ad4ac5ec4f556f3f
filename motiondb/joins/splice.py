"""Playing spans of capture one after another, with a join at every seam."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from motiondb.joins import seams
from motiondb.joins.displacing import spread
from motiondb.joins.spans import Span
from motiondb.kernels import Bools, Floats
from motiondb.motion import ground, kinematics, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import supports
from motiondb.motion.draft import Draft
from motiondb.motion.motion import Motion
from motiondb.plan.plan import JoinSettings
from motiondb.progress import tell


@dataclass(frozen=True, eq=False)
class Splicing:
    """The ground root's steps over some spans, both joined and as a plain cut."""

    spans: Sequence[Span]
    reach: int  # frames of context to each side of a seam
    steps: Floats
    cut_steps: Floats
    steer: Floats
    contacts: Floats
    seams: tuple[int, ...]  # the first frame of each span after the first
    kept: Bools
    eased: Bools  # changed beyond a join's window

    @cached_property
    def cut(self) -> Motion:
        """The poses from the ground root, with no join."""
        return self._plain(0)

    @cached_property
    def following(self) -> Motion:
        """The pose that came next in the capture, for each frame of the cut."""
        return self._plain(1)

    def _plain(self, later: int) -> Motion:
        plain, start = _room(self.spans), 0
        for span, arrays in zip(self.spans, _played(self.spans, self.reach), strict=True):
            own, start = slice(start, start + len(span)), start + len(span)
            frames = slice(self.reach + later, self.reach + later + len(span))
            plain.rotations[own], plain.translations[own] = (part[frames] for part in arrays[:2])
        return plain.motion()


@dataclass(frozen=True, eq=False)
class Spliced(Splicing):
    """With the joined poses from the ground root, in whose arrays the result will be made.

    `ends` (2, frames, ends, 3) are the places of the supports' ends in the cut and in what was
    `following`, and `end_turns` (2, frames, supports, 4) the world rotations of their first.
    """

    poses: Draft
    ends: Floats
    end_turns: Floats

    def without_poses(self) -> Splicing:
        return Splicing(**_parts(self))


def end_to_end(spans: Sequence[Span], settings: JoinSettings, fps: float) -> Splicing:
    """A plain cut, for a caller that makes the poses in another way."""
    steps, contacts = [], []
    for track, own in (span.travel() for span in spans):
        steps.append(ground.steps_of(track))
        contacts.append(own[:-1])
    reach = seams.context_frames(fps, settings.window_seconds)
    return _cut(spans, reach, np.vstack(steps), np.vstack(contacts))


def splice(spans: Sequence[Span], settings: JoinSettings) -> Spliced:
    """One span is at hand at a time, so that memory goes to little but the result."""
    poses = _room(spans)
    skeleton, fps, count = poses.skeleton, poses.fps, len(poses)
    reach = seams.context_frames(fps, settings.window_seconds)
    joints = [joint for limb in supports(skeleton) for joint in limb.ends]
    ends, turns = np.empty((2, count, len(joints), 3)), np.empty((2, count, len(joints) // 2, 4))
    cut = _cut(spans, reach, np.empty((count, 3)), np.empty((count, len(joints))))
    steps = np.empty((count, 3))
    joined = poses.rotations.reshape(count, -1), poses.translations.reshape(count, -1), steps
    joiners = [_Joiner(rows, cut, settings, fps, lasting=rows is not steps) for rows in joined]
    inner, played = slice(reach, -reach), _played(spans, reach)
    for start, span, arrays in zip((0, *cut.seams), spans, played, strict=True):
        tell("Joining", start, count)
        own, (rotations, translations, track, contacts) = slice(start, start + len(span)), arrays
        parts = rotations[:-1], translations[:-1], ground.steps_of(track)
        for joiner, part in zip(joiners, parts, strict=True):
            joiner.append(part.reshape(len(part), -1), own)
        cut.cut_steps[own], cut.contacts[own] = parts[2][inner], contacts[:-1][inner]
        world = kinematics.forward(skeleton.parents, rotations[inner], translations[inner], joints)
        for out, part in ((turns, world[0][:, ::2]), (ends, world[1])):
            out[0, own], out[1, own] = part[:-1], part[1:]
    for joiner in joiners:
        joiner.finish()
    rot.normalize(poses.rotations)
    tell("Joining", count, count)
    return Spliced(**_parts(replace(cut, steps=steps)), poses=poses, ends=ends, end_turns=turns)


class _Joiner:
    """Fills `rows` span by span, and adds each seam's correction once its frames are there.

    The root's steps are velocities, and an offset in those must not be `lasting`.
    """

    def __init__(
        self, rows: Floats, cut: Splicing, settings: JoinSettings, fps: float, *, lasting: bool
    ) -> None:
        self.rows, self.cut, self.settings = rows, cut, settings
        self.fps, self.lasting = fps, lasting
        runs = signals.runs(~cut.kept)
        self._rooms = {end: stop - start for start, stop in runs for end in (start, stop)}
        self._tail = rows[:0]
        self._waiting: list[tuple[int, Floats]] = []  # each correction's first frame
        self._kept: list[tuple[slice, Floats]] = []

    def append(self, block: Floats, own: slice) -> None:
        """`block` is the frames `own`, with their context."""
        reach = self.cut.reach
        self.rows[own] = block[reach:-reach]
        if self.cut.kept[own.start]:
            self._kept.append((own, block[reach:-reach]))
        if own.start and self.settings.method != "cut":
            self._waiting.append(self._correction(own.start, block[: 2 * reach] - self._tail))
        self._tail, waiting, self._waiting = block[-2 * reach :], self._waiting, []
        for start, added in waiting:
            if start + len(added) <= own.stop:
                self.rows[start : start + len(added)] += added
            else:
                self._waiting.append((start, added))

    def finish(self) -> None:
        if self._kept:  # other joins may have reached into a kept span
            undone = np.zeros(self.rows.shape)
            for own, rows in self._kept:
                undone[own] = rows - self.rows[own]
            self.rows += spread(undone, self.cut.kept, self.fps, self.settings.window_seconds / 4)

    def _correction(self, seam: int, apart: Floats) -> tuple[int, Floats]:
        kept, reach, settings = self.cut.kept, self.cut.reach, self.settings
        if kept[seam - 1] == kept[seam]:
            matrix = seams.correction_matrix(settings.method, self.fps, settings.window_seconds)
            matrix = matrix[max(reach - seam, 0) : reach + len(self.rows) - seam]
            added = seams.applied(matrix, apart)
            return max(seam - reach, 0), added
        way, room = 1 if kept[seam - 1] else -1, self._rooms[seam]
        room = room if self.lasting else min(room, reach)
        added = seams.one_sided(-way * apart[::way], self.fps, room)[::way]
        start = seam if way > 0 else seam - len(added)
        self.cut.eased[start : start + len(added)] |= self.lasting
        return start, added


def _played(spans: Sequence[Span], reach: int) -> Iterator[tuple[Floats, ...]]:
    """Each span with its context, and its rotations on the hemisphere of the span before."""
    last = None
    for span in spans:
        rotations, *others = span.played(reach)
        rot.make_continuous(rotations)
        if last is not None and (flipped := rot.dot(last, rotations[reach]) < 0).any():
            rotations[:, flipped] *= -1
        last = rotations[-reach - 1]
        yield rotations, *others


def _room(spans: Sequence[Span]) -> Draft:
    like = spans[0].source[:1].poses
    shape = sum(map(len, spans)), len(like.skeleton)
    return Draft(like.skeleton, np.empty((*shape, 4)), np.empty((*shape, 3)), like.fps)


def _cut(spans: Sequence[Span], reach: int, steps: Floats, contacts: Floats) -> Splicing:
    lengths = [len(span) for span in spans]
    starts, kept = np.cumsum(lengths).tolist(), np.repeat([span.kept for span in spans], lengths)
    steer, eased = np.empty(len(kept)), np.zeros(len(kept), bool)
    for span, stop in zip(spans, starts, strict=True):
        steer[stop - len(span) : stop] = span.steer
    return Splicing(spans, reach, steps, steps, steer, contacts, tuple(starts[:-1]), kept, eased)


def _parts(splicing: Splicing) -> dict[str, Any]:
    return {field.name: getattr(splicing, field.name) for field in fields(Splicing)}
