"""Playing spans of capture one after another, with a join at every seam."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from motiondb.joins import seams
from motiondb.joins.displacing import spread
from motiondb.kernels import Bools, Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.labels import Labels
from motiondb.motion.motion import Motion
from motiondb.motion.take import Take
from motiondb.plan.plan import JoinSettings


@dataclass(frozen=True, eq=False)
class Span:
    """The fractional `frames` of `take` that play, and then the one that would come next.

    The rest of `take` is context for the joins. `steer` is radians added to each frame's turn.
    """

    take: Take
    frames: Floats
    steer: Floats | float
    label: str
    seconds: tuple[float, float]  # in the source
    labels: Labels  # of the frames that play
    kept: bool = False  # its joins leave it as it is, and change only its neighbours

    def __len__(self) -> int:
        return len(self.frames) - 1


@dataclass(frozen=True, eq=False)
class Spliced:
    """Poses from the ground root and its steps, both joined and as a plain cut.

    `following` holds the pose that came next in the capture, for each frame of the cut.
    """

    poses: Motion
    steps: Floats
    cut: Motion
    cut_steps: Floats
    following: Motion
    steer: Floats
    contacts: Floats
    seams: tuple[int, ...]  # the first frame of each span after the first
    kept: Bools = field(default_factory=lambda: np.zeros(0, bool))
    eased: Bools = field(
        default_factory=lambda: np.zeros(0, bool)
    )  # changed beyond a join's window


def splice(spans: Sequence[Span], settings: JoinSettings) -> Spliced:
    template = spans[0].take.poses
    fps, joints = template.fps, len(template.skeleton)
    reach = seams.context_frames(fps, settings.window_seconds)
    blocks: list[Floats] = []
    contacts = []
    for span in spans:
        take = span.take.at(_with_context(span.frames, reach))
        rotations = rot.continuous(take.poses.rotations[:-1])
        if blocks:  # the pieces must meet on one hemisphere
            last = blocks[-1][-reach, : 4 * joints].reshape(joints, 4)
            rotations *= np.where(rot.dot(last, rotations[reach]) < 0, -1.0, 1.0)[:, None]
        parts = rotations, take.poses.translations[:-1], ground.steps_of(take.track)
        blocks.append(np.hstack([part.reshape(len(rotations), -1) for part in parts]))
        contacts.append(take.contacts[reach : -reach - 1])

    cut = np.vstack([block[reach:-reach] for block in blocks])
    following = np.vstack([block[reach + 1 : len(block) - reach + 1] for block in blocks])
    starts = np.cumsum([len(span) for span in spans])[:-1].tolist()
    matrix = seams.correction_matrix(settings.method, fps, settings.window_seconds)
    joined, eased = cut.copy(), np.zeros(len(cut), bool)
    kept = np.repeat([span.kept for span in spans], [len(span) for span in spans])
    gaps = {end: run for run in signals.runs(~kept) for end in run}
    for seam, (first, second) in zip(starts, pairwise(blocks), strict=True):
        apart = second[: 2 * reach] - first[-2 * reach :]
        if kept[seam - 1] != kept[seam] and settings.method != "cut":
            way, room = 1 if kept[seam - 1] else -1, gaps[seam][1] - gaps[seam][0]
            correction = seams.one_sided(-way * apart[::way], fps, room)
            own = seam + way * np.arange(len(correction)) - (way < 0)
            # The root's steps are velocities, and an offset in those must not last.
            brief = seams.one_sided(-way * apart[::way, -3:], fps, min(room, reach))
            correction[:, -3:] = np.pad(brief, [(0, len(own) - len(brief)), (0, 0)])
            joined[own] += correction
            eased[own] = True
            continue
        start, stop = max(seam - reach, 0), min(seam + reach, len(cut))
        joined[start:stop] += (matrix @ apart)[start - seam + reach : stop - seam + reach]
    if kept.any():  # other joins may have reached into a kept span
        joined += spread(cut - joined, kept, fps, settings.window_seconds / 4)

    def poses(rows: Floats) -> Motion:
        rotations = rot.normalized(rows[:, : 4 * joints].reshape(-1, joints, 4))
        translations = rows[:, 4 * joints : -3].reshape(-1, joints, 3)
        return replace(template, rotations=rotations, translations=translations)

    return Spliced(
        poses(joined),
        joined[:, -3:],
        poses(cut),
        cut[:, -3:],
        poses(following),
        np.concatenate([np.broadcast_to(span.steer, len(span)) for span in spans]),
        np.vstack(contacts),
        tuple(starts),
        kept,
        eased,
    )


def _with_context(frames: Floats, reach: int) -> Floats:
    """Carried on `reach` frames each way at the tempo of its ends."""
    more = np.arange(1, reach + 1)
    before = frames[0] - more[::-1] * (frames[1] - frames[0])
    return np.concatenate([before, frames, frames[-1] + more * (frames[-1] - frames[-2])])
