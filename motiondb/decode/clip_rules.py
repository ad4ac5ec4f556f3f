"""Constraints on the capture: what is banned, preferred or must not be cut, and its tempo."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.constraint import Constraint, Demands, time_ranges
from motiondb.decode.key_sources import frames_of, named_range
from motiondb.decode.tags import well_inside
from motiondb.errors import MotiondbError, require_between
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Bools
from motiondb.motion import signals
from motiondb.plan.hits import Rule
from motiondb.plan.plan import Fit, Plan

PREFERRING_COST = 1.5  # for a step elsewhere, where a smooth jump costs about 5


@dataclass(frozen=True)
class _Range(Constraint):
    clip: str

    def frames(self, db: Database) -> Bools:
        """In the clip and in its mirror image."""
        name, start, stop = named_range(self.clip)
        try:
            source, frames = db.clip(name).source, np.zeros(len(db), bool)
            for clip in (clip for clip in db.clips if clip.source == source):
                frames[frames_of(db, clip, start, stop)] = True
                if clip.cycle:  # it is stored for more than a lap
                    laps = np.rint(
                        clip.labels(np.arange(clip.start, clip.stop) * 1.0, db.fps).source_frame
                    )
                    frames[clip.start : clip.stop] = np.isin(
                        laps, laps[frames[clip.start : clip.stop]]
                    )
        except MotiondbError as error:
            raise MotiondbError(f"{self.name}: {error}") from None
        return frames

    @property
    @abstractmethod
    def rule(self) -> Rule: ...

    @property
    def name(self) -> str:
        return f"{self.rule.kind} {self.clip}"

    def recorded(self, plan: Plan) -> Plan:
        return replace(plan, rules=(*plan.rules, self.rule))

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        if result.plan is None:
            return []
        played = result.plan.frames()
        own = self._broken(
            self.frames(db)[played] & (played >= 0) & ~result.spliced.kept, result, db
        )
        share, where = 100 * float(own.mean()), time_ranges(signals.runs(own), db.fps)
        miss = f"at {where} the rule '{self.name}' is broken, as the capture has no other way on."
        return [Fit(self.name, "% of frames", share, share, (miss,) * bool(share))]

    def _broken(self, within: Bools, result: Stitched, db: Database) -> Bools:
        return within


class Ban(_Range):
    """Never play this clip of the database, or a range of its frames like "walk@20:240"."""

    @property
    def rule(self) -> Rule:
        return Rule("ban", self.clip)

    def demands(self, db: Database) -> Demands:
        return Demands(allowed=well_inside(db, ~self.frames(db)))


class Uncut(_Range):
    """If this clip or range plays, it plays from its start to its end with no seam."""

    @property
    def rule(self) -> Rule:
        return Rule("uncut", self.clip)

    def demands(self, db: Database) -> Demands:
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
        require_between("the strength", self.strength, 0, 100)

    @property
    def rule(self) -> Rule:
        return Rule("prefer", self.clip, (self.strength,))

    def demands(self, db: Database) -> Demands:
        return Demands(costs=PREFERRING_COST * self.strength * ~self.frames(db))

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        played = result.plan.frames() if result.plan else np.zeros(0, int)
        if self.frames(db)[played[played >= 0]].any():
            return []
        miss = f"'{self.clip}' is preferred, but fits nowhere. Give it more strength, or a key."
        return [Fit(self.name, "% of frames", 100.0, 100.0, (miss,))]


@dataclass(frozen=True)
class Tempo(Constraint):
    """Play the capture at `slowest` to `fastest` times its speed, in place of 0.75 to 1.33."""

    slowest: float
    fastest: float

    def __post_init__(self) -> None:
        require_between("the slowest tempo", self.slowest, 0.1, 1)
        require_between("the fastest tempo", self.fastest, 1, 4)

    def demands(self, db: Database) -> Demands:
        return Demands(tempo=(self.slowest, self.fastest))

    def recorded(self, plan: Plan) -> Plan:
        return replace(
            plan, rules=(*plan.rules, Rule("tempo", numbers=(self.slowest, self.fastest)))
        )

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        return []
