"""Playing spans of capture one after another, with a join at every seam."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from motiondb.joins import seams
from motiondb.joins.displacing import spread
from motiondb.joins.spans import Span as Span
from motiondb.kernels import Bools, Floats
from motiondb.motion import ground, kinematics, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import supports
from motiondb.motion.draft import Draft
from motiondb.motion.motion import Motion
from motiondb.motion.take import Take
from motiondb.plan.plan import JoinSettings
from motiondb.progress import tell

_CHUNK = 1024  # frames; more would need more room beside the result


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
        for span, (take, rotations) in zip(
            self.spans, _played(self.spans, self.reach), strict=True
        ):
            own, start = slice(start, start + len(span)), start + len(span)
            frames = slice(self.reach + later, self.reach + later + len(span))
            plain.rotations[own] = rotations[frames]
            plain.translations[own] = take.poses.translations[frames]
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
    steps = np.zeros((count, 3))
    joined = poses.rotations.reshape(count, -1), poses.translations.reshape(count, -1), steps
    joiner, tails = _Joiner(cut, settings, fps), list[Floats]()
    stays: list[tuple[slice, list[Floats]]] = []
    starts, inner = (0, *cut.seams), slice(reach, -reach)
    for start, span, (take, rotations) in zip(starts, spans, _played(spans, reach), strict=True):
        tell("Joining", start, count)
        own, translations = slice(start, start + len(span)), take.poses.translations
        parts = rotations[:-1], translations[:-1], ground.steps_of(take.track)
        rows = [part.reshape(len(part), -1) for part in parts]
        for index, (out, part) in enumerate(zip(joined, rows, strict=True)):
            out[own] += part[inner]
            if start:
                joiner.add(out, part[: 2 * reach] - tails[index], start, lasting=out is not steps)
        tails = [part[-2 * reach :] for part in rows]
        stays += [(own, [part[inner] for part in rows])] * span.kept
        cut.cut_steps[own], cut.contacts[own] = rows[2][inner], take.contacts[:-1][inner]
        world = kinematics.forward(skeleton.parents, rotations[inner], translations[inner], joints)
        for out, part in ((turns, world[0][:, ::2]), (ends, world[1])):
            out[0, own], out[1, own] = part[:-1], part[1:]

    for index, out in enumerate(joined if stays else ()):  # other joins may have reached into them
        undone = np.zeros(out.shape)
        for own, rows in stays:
            undone[own] = rows[index] - out[own]
        out += spread(undone, cut.kept, fps, settings.window_seconds / 4)
    for start in range(0, count, _CHUNK):
        part = poses.rotations[start : start + _CHUNK]
        part[:] = rot.normalized(part)
    tell("Joining", count, count)
    return Spliced(**_parts(cut) | {"steps": steps}, poses=poses, ends=ends, end_turns=turns)


class _Joiner:
    def __init__(self, cut: Splicing, settings: JoinSettings, fps: float) -> None:
        self.cut, self.fps, self.joins = cut, fps, settings.method != "cut"
        self.matrix = seams.correction_matrix(settings.method, fps, settings.window_seconds)
        self.rooms = {
            end: stop - start for start, stop in signals.runs(~cut.kept) for end in (start, stop)
        }

    def add(self, rows: Floats, apart: Floats, seam: int, *, lasting: bool) -> None:
        """The correction at a seam, from the second piece less the first.

        The root's steps are velocities, and an offset in those must not be `lasting`.
        """
        kept, reach = self.cut.kept, self.cut.reach
        if not self.joins:
            return
        if kept[seam - 1] == kept[seam]:
            start, stop = max(seam - reach, 0), min(seam + reach, len(rows))
            rows[start:stop] += self.matrix[start - seam + reach : stop - seam + reach] @ apart
            return
        way, room = 1 if kept[seam - 1] else -1, self.rooms[seam]
        added = seams.one_sided(
            -way * apart[::way], self.fps, room if lasting else min(room, reach)
        )
        own = seam + way * np.arange(len(added)) - (way < 0)
        rows[own] += added
        self.cut.eased[own] |= lasting


def _played(spans: Sequence[Span], reach: int) -> Iterator[tuple[Take, Floats]]:
    """Each span with its context, and its rotations on the hemisphere of the span before."""
    last = None
    for span in spans:
        take = span.played(reach)
        rotations = rot.continuous(take.poses.rotations)
        if last is not None:
            rotations[:, rot.dot(last, rotations[reach]) < 0] *= -1
        last = rotations[-reach - 1]
        yield take, rotations


def _room(spans: Sequence[Span]) -> Draft:
    """Filled, since adding to untouched zeros takes two page faults for one."""
    like = spans[0].source[:1].poses
    shape = sum(map(len, spans)), len(like.skeleton)
    return Draft(like.skeleton, np.full((*shape, 4), 0.0), np.full((*shape, 3), 0.0), like.fps)


def _cut(spans: Sequence[Span], reach: int, steps: Floats, contacts: Floats) -> Splicing:
    lengths = [len(span) for span in spans]
    starts, kept = np.cumsum(lengths).tolist(), np.repeat([span.kept for span in spans], lengths)
    steer, eased = np.empty(len(kept)), np.zeros(len(kept), bool)
    for span, stop in zip(spans, starts, strict=True):
        steer[stop - len(span) : stop] = span.steer
    return Splicing(spans, reach, steps, steps, steer, contacts, tuple(starts[:-1]), kept, eased)


def _parts(splicing: Splicing) -> dict[str, Any]:
    return {field.name: getattr(splicing, field.name) for field in fields(Splicing)}
