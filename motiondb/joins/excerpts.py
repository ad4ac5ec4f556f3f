"""Ranges of motion files as pieces, and the best place to cut where an end is left open."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from motiondb.database import features
from motiondb.errors import MotiondbError, in_file, warn
from motiondb.files import piece_file
from motiondb.joins.foot_phase import phase_gaps, phases_at
from motiondb.joins.spans import Span
from motiondb.joins.studies import study_of, take_of
from motiondb.kernels import Bools, Floats
from motiondb.motion import signals
from motiondb.motion.labels import Labels
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.take import Take
from motiondb.progress import tell

END_GLITCH_SECONDS = 0.5
TRIM_COST = 0.02  # metres of mismatch that are worth a second of the user's motion
# Metres of mismatch that are worth a whole cycle of foot phase. More gives up likeness of the
# trunk and arms for it, and follows the contacts' own errors.
PHASE_COST = 1.0


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Frames `start` to `stop` of a motion, as in a slice. An end that is None is open."""

    motion: Motion
    start: int | None = None
    stop: int | None = None
    name: str = "motion"

    def __post_init__(self) -> None:
        frames = len(self.motion)
        start, stop, _ = slice(self.start, self.stop).indices(frames)
        if start >= stop or any(abs(end or 0) > frames for end in (self.start, self.stop)):
            given = ":".join("" if end is None else str(end) for end in (self.start, self.stop))
            cause = f"the range {given} is {'empty' if start >= stop else 'too long'}."
            raise MotiondbError(f"{cause} Give START:STOP within 0:{frames}.", self.name)

    @property
    def sound(self) -> Bools:
        """(frames of the whole motion,): false on a calibration pose or a glitch."""
        return study_of(self.motion).sound

    @cached_property
    def frames(self) -> slice:
        """The range of frames, without a calibration pose or a short glitch at an open end."""
        start, stop, _ = slice(self.start, self.stop).indices(len(self.motion))
        if self.start is not None and self.stop is not None:
            return slice(start, stop)
        performed = study_of(self.motion).performed
        if len(sound := np.flatnonzero(self.sound)):
            most = END_GLITCH_SECONDS * self.motion.fps
            first, last = int(sound[0]), int(sound[-1]) + 1
            performed = slice(
                first if first - performed.start <= most else performed.start,
                last if performed.stop - last <= most else performed.stop,
            )
        if self.start is None and performed.start < stop:
            start = performed.start
        if self.stop is None and performed.stop > start:
            stop = performed.stop
        return slice(start, stop)


def read_excerpt(text: str, load: Callable[[Path], Motion]) -> Excerpt:
    path, start, stop = piece_file(text)
    return Excerpt(load(path), start, stop, str(path))


@dataclass
class _Cutting:
    """An excerpt at the result's rate. `start` and `stop` count frames of `take`."""

    excerpt: Excerpt
    take: Take
    first: int  # the frame of the file where `take` begins
    ratio: float  # frames of the take for each frame of the file
    start: float
    stop: float
    glitches: Floats

    def span(self, *, quiet: bool) -> Span:
        frames = self.start + np.arange(max(1, round(self.stop - self.start)) + 1)
        # Context stops short of any glitch outside the piece.
        before = self.glitches[self.glitches < self.start - 0.5]
        after = self.glitches[self.glitches >= self.stop - 0.5]
        low = min(int(before.max()) + 2, int(self.start)) if len(before) else 0
        high = (
            max(int(after.min()) - 1, round(self.stop), low + 1) if len(after) else len(self.take)
        )
        fps = self.excerpt.motion.fps
        start, stop = ((self.first + end / self.ratio) / fps for end in (self.start, self.stop))
        played = slice(round(start * fps), round(stop * fps))
        if not quiet and (faulty := signals.runs(~self.excerpt.sound[played])):
            ranges = ", ".join(f"{played.start + a}:{played.start + b}" for a, b in faulty[:5])
            cause = f"frames {ranges} are a calibration pose or a glitch, and will pop."
            warn(f"{cause} Give a range without them.", self.excerpt.name)
        name, whole = self.excerpt.name, self.excerpt.motion
        shown = np.minimum(self.first + frames[:-1] / self.ratio, len(whole) - 1)
        labels = whole.labels.at(shown) if whole.labels else Labels.of_clip(name, shown)
        return Span(self.take[low:high], frames - low, 0.0, name, (start, stop), labels)


def spans_of(
    excerpts: Sequence[Excerpt], trim_seconds: float, *, quiet: bool = False
) -> list[Span]:
    """On the first one's skeleton and at its rate, with open ends moved to the best joins.

    If `quiet`, glitches are not warned of: a loop may yet leave them out.
    """
    cuttings = []
    for excerpt in excerpts:
        cuttings.append(_cutting(excerpt, excerpts[0].motion))
        tell("Analysing", len(cuttings), len(excerpts))
    for first, second in pairwise(cuttings):
        _trim(first, second, trim_seconds)
    return [cutting.span(quiet=quiet) for cutting in cuttings]


def _cutting(excerpt: Excerpt, lead: Motion) -> _Cutting:
    motion = excerpt.motion
    performed, sound = study_of(motion).performed, excerpt.sound
    start, stop = excerpt.frames.start, excerpt.frames.stop
    first, last = min(start, performed.start), max(stop, performed.stop)
    with in_file(excerpt.name):
        take = take_of(motion, first, last, lead)
    ratio = lead.fps / motion.fps
    ends = (start - first) * ratio, (stop - first) * ratio
    glitches = np.flatnonzero(~sound[first:last]) * ratio
    return _Cutting(excerpt, take, first, ratio, *ends, glitches)


def cut_costs(first: Take, stops: Floats, second: Take, starts: Floats) -> Floats:
    """(stops, starts): how badly each pair of frames would join, in metres.

    The pose alone would match a walk's stance with a run's flight, so foot phase counts too.
    """
    leaving, entering = features.states_at(first, stops), features.states_at(second, starts)
    squares = (
        (leaving**2).sum(axis=1)[:, None] + (entering**2).sum(axis=1) - 2 * leaving @ entering.T
    )
    gaps = phase_gaps(phases_at(first, stops)[:, None], phases_at(second, starts))
    size = body_size(first.poses.skeleton, first.poses)
    lost = np.add.outer(np.abs(stops - stops[0]), np.abs(starts - starts[0])) / first.poses.fps
    return np.sqrt(np.maximum(squares, 0)) + PHASE_COST * size * gaps + TRIM_COST * lost


def trim_options(end: float, way: int, frames: float, most: float) -> Floats:
    """Where the `end` of a piece of `frames` frames may move to, inwards, by `most` frames."""
    return end + way * np.arange(int(min(most, frames / 3)) + 1.0)


def _trim(first: _Cutting, second: _Cutting, seconds: float) -> None:
    open_stop, open_start = first.excerpt.stop is None, second.excerpt.start is None
    if not open_stop and not open_start:
        return
    most = seconds * first.take.poses.fps
    stops = trim_options(first.stop, -1, first.stop - first.start, most * open_stop)
    starts = trim_options(second.start, 1, second.stop - second.start, most * open_start)
    costs = cut_costs(first.take, stops, second.take, starts)
    # Trimming past a glitch is worth more than any match.
    costs += (first.glitches[first.glitches >= stops[-1]][:, None] < stops).any(axis=0)[:, None]
    costs += (second.glitches[second.glitches < starts[-1]][:, None] >= starts).any(axis=0)
    stop, start = np.unravel_index(costs.argmin(), costs.shape)
    first.stop, second.start = float(stops[stop]), float(starts[start])
