"""Constraints on the capture: what is banned, preferred or must not be cut, and its tempo."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.constraint import Constraint, Demands
from motiondb.decode.fits import fit_of, share_fit, time_ranges
from motiondb.decode.key_sources import frames_of, named_range
from motiondb.decode.tags import well_inside
from motiondb.errors import in_file, require_number, require_type
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Bools
from motiondb.motion import signals
from motiondb.plan.hits import Rule
from motiondb.plan.plan import Fit, Plan

PREFERRING_COST = 1.5  # for a step elsewhere, where a smooth jump costs about 5


@dataclass(frozen=True)
class _Range(Constraint):
    clip: str

    def __post_init__(self) -> None:
        require_type(self.clip, str, 'Name a clip of the database, like "walk" or "walk@20:240".')

    def frames(self, db: Database) -> Bools:
        """(frames of `db`,): true in the clip or range, and in its mirror image."""
        name, start, stop = named_range(self.clip)
        with in_file(self.name):
            source, frames = db.clip(name).source, np.zeros(len(db), bool)
            for clip in (clip for clip in db.clips if clip.source == source):
                frames[frames_of(db, clip, start, stop)] = True
                if clip.cycle:  # it is stored for more than a lap
                    own, every = frames[clip.start : clip.stop], np.arange(clip.start, clip.stop)
                    laps = np.rint(clip.labels(every * 1.0, db.fps).source_frame)
                    own[:] = np.isin(laps, laps[own])
        return frames

    @property
    @abstractmethod
    def rule(self) -> Rule:
        """As a plan remembers it."""

    @property
    def name(self) -> str:
        """The kind and the clip, like "ban walk@20:240", as its Fit is named."""
        return f"{self.rule.kind} {self.clip}"

    def recorded(self, plan: Plan) -> Plan:
        """`plan` with this among its `rules`."""
        return replace(plan, rules=(*plan.rules, self.rule))

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        """The percentage of the result's frames that break the rule."""
        if result.plan is None:
            return []
        played = result.plan.frames()
        own = self._broken(
            self.frames(db)[played] & (played >= 0) & ~result.spliced.kept, result, db
        )
        where = time_ranges(signals.runs(own), db.fps)
        miss = f"at {where} the rule '{self.name}' is broken, as the capture has no other way on."
        return [share_fit(self.name, own, miss)]

    def _broken(self, within: Bools, result: Stitched, db: Database) -> Bools:
        return within


class Ban(_Range):
    """Never play this clip of the database, or a range of its frames like "walk@20:240"."""

    @property
    def rule(self) -> Rule:
        """As a plan remembers it, with the kind "ban"."""
        return Rule("ban", self.clip)

    def demands(self, db: Database) -> Demands:
        """Allows only the frames of `db` that are clear of the range."""
        return Demands(allowed=well_inside(db, ~self.frames(db)))


class Uncut(_Range):
    """If this clip or range plays, it plays from its start to its end with no seam."""

    @property
    def rule(self) -> Rule:
        """As a plan remembers it, with the kind "uncut"."""
        return Rule("uncut", self.clip)

    def demands(self, db: Database) -> Demands:
        """Marks the frames of `db` that no seam may come before."""
        frames = self.frames(db)
        # The last segment of a clip cannot be played out, so a range that holds it ends before it.
        room = db.graph.limits - np.arange(len(db)) > db.graph.segment_frames
        return Demands(
            uncut=frames & np.roll(frames & (db.graph.limits > np.arange(len(db))), 1) & room
        )

    def _broken(self, within: Bools, result: Stitched, db: Database) -> Bools:
        assert result.plan is not None
        played, uncut = result.plan.frames(), self.demands(db).uncut
        assert uncut is not None
        seams = np.array(result.seams, int)
        cut = seams[
            (uncut[played[seams]] & within[seams])
            | (uncut.take(played[seams - 1] + 2, mode="clip") & within[seams - 1])
        ]
        return np.isin(np.arange(len(within)), cut) & ~signals.widened(result.spliced.kept, 1)


@dataclass(frozen=True)
class Prefer(_Range):
    """Play this clip or range wherever it fits. At a `strength` of 1, it is worth a jump or two."""

    strength: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("the strength", self.strength, 0, 100)

    @property
    def rule(self) -> Rule:
        """As a plan remembers it, with the kind "prefer" and the strength."""
        return Rule("prefer", self.clip, (self.strength,))

    def demands(self, db: Database) -> Demands:
        """A cost for each frame of `db` outside the range."""
        return Demands(costs=PREFERRING_COST * self.strength * ~self.frames(db))

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        """Nothing if any of it plays, and else a miss of 100 "% of frames"."""
        played = result.plan.frames() if result.plan else np.zeros(0, int)
        if self.frames(db)[played[played >= 0]].any():
            return []
        miss = f"'{self.clip}' is preferred, but fits nowhere. Give it more strength, or a key."
        return [fit_of(self.name, "% of frames", 100.0, [miss])]


@dataclass(frozen=True)
class Tempo(Constraint):
    """Play the capture at `slowest` to `fastest` times its speed, in place of 0.75 to 1.33."""

    slowest: float
    fastest: float

    def __post_init__(self) -> None:
        require_number("the slowest tempo", self.slowest, 0.1, 1)
        require_number("the fastest tempo", self.fastest, 1, 4)

    def demands(self, db: Database) -> Demands:
        """The range of tempos, as shares of the captured one. Of several, the first holds."""
        return Demands(tempo=(self.slowest, self.fastest))

    def recorded(self, plan: Plan) -> Plan:
        """`plan` with this among its `rules`."""
        return replace(
            plan, rules=(*plan.rules, Rule("tempo", numbers=(self.slowest, self.fastest)))
        )

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        """Nothing, since the decoder cannot leave the range."""
        return []
