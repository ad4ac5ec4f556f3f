"""Which clips of a database cannot be reached or left, and where it has dead ends."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from motiondb.database.clip import source_range
from motiondb.database.database import Database
from motiondb.kernels import Bools
from motiondb.motion import signals


@dataclass(frozen=True)
class Trouble:
    """The `frames` [start, stop) of a source file, its mirror image, or both (None)."""

    source: str
    mirrored: bool | None
    frames: tuple[int, int]
    seconds: float
    cause: str


def plausible_jumps(db: Database) -> Bools:
    """For each transition, whether it is plausible and does not just play on."""
    return db.graph.plausible & (db.graph.sources != db.graph.targets)


def isolated_clips(db: Database) -> list[Trouble]:
    """Those that no plausible jump links to the rest. A clip's own mirror does not count."""
    names, files = np.unique([clip.source for clip in db.clips], return_inverse=True)
    if len(names) < 2:
        return []
    graph, plausible = db.graph, db.graph.plausible
    starts, ends = (db.clip_numbers[edge[plausible]] for edge in (graph.sources, graph.targets))
    across = files[starts] != files[ends]
    out, into = (np.bincount(each[across], minlength=len(files)) > 0 for each in (starts, ends))
    found = []
    for number, clip in enumerate(db.clips):
        components = graph.components[clip.start : clip.stop]
        if not (into[number] and out[number]):
            cause = "out" if into[number] else "in" if out[number] else "in or out"
            found.append(_trouble(db, number, clip.start, clip.stop, f"no way {cause}"))
        elif components.max() > 0 and not (components == 0).any():
            found.append(_trouble(db, number, clip.start, clip.stop, "on an island of clips"))
    return _folded(found)


def dead_ends(db: Database) -> list[Trouble]:
    """The stretches from which only a rough jump leads on, of a segment or more, longest first."""
    dead, found = db.graph.dead_ends & db.sound, []
    for number, clip in enumerate(db.clips):
        own = signals.lasting(dead[clip.start : clip.stop], db.graph.segment_frames)
        for start, stop in signals.runs(own):
            if clip.start + stop == clip.stop:
                cause = "the clip's end" if start else "the whole clip"
            else:
                cause = "within the clip" if db.sound[clip.start + stop] else "before a glitch"
            found.append(_trouble(db, number, clip.start + start, clip.start + stop, cause))
    return _folded(found)


def _trouble(db: Database, number: int, start: int, stop: int, cause: str) -> Trouble:
    clip = db.clips[number]
    frames = source_range(clip, start, stop, db.fps)
    return Trouble(clip.source, clip.mirrored, frames, (stop - start) / db.fps, cause)


def _folded(troubles: Iterable[Trouble]) -> list[Trouble]:
    """What a clip shares with its mirror is told once."""
    told: dict[Trouble, Trouble] = {}
    for trouble in troubles:
        both = replace(trouble, mirrored=None)
        told[both] = both if both in told else trouble
    return sorted(told.values(), key=lambda trouble: -trouble.seconds)
