"""The constraint that only frames with certain tags may play."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.database.database import Database
from motiondb.database.tag_expressions import frames_tagged, words_of
from motiondb.decode.conduct import only
from motiondb.decode.constraint import Constraint, Demands
from motiondb.decode.fits import share_fit, time_ranges
from motiondb.errors import MotiondbError, require_type
from motiondb.joins.marking import metres_along
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Bools, Floats
from motiondb.motion import signals
from motiondb.motion.arrays import numbers
from motiondb.plan.hits import Rule
from motiondb.plan.plan import Fit, Plan

EDGE_SECONDS = 0.04  # the decoder looks at a few instants of each step, so it keeps this far inside
CHANGE_SECONDS, CHANGE_METRES = 0.1, 0.25


class Tags(Constraint):
    """Play only frames whose tags fit an expression such as "walk and not (stop or turn)".

    `not` binds tightest, then `and`. Two tags side by side must both hold. With `times` in seconds
    or `along` in metres of the path, it holds only within that range.
    """

    def __init__(
        self,
        expression: str,
        *,
        times: tuple[float, float] | None = None,
        along: tuple[float, float] | None = None,
    ) -> None:
        require_type(expression, str, 'Give an expression like "walk and not turn".')
        seconds, metres = _range_of(expression, times), _range_of(expression, along)
        if seconds and metres:
            raise MotiondbError("tags are given both times and metres. Leave one of them out.")
        self.range, self.by_metres = seconds or metres, bool(metres)
        self.expression = " ".join(expression.split())
        words_of(expression)  # refuses one that is too long

    def frames(self, db: Database) -> Bools:
        """(frames of `db`,): true where the tags fit the expression."""
        return frames_tagged(db, self.expression)

    def demands(self, db: Database) -> Demands:
        """The frames of `db` that may play, and within a range their usual pace in m/s."""
        allowed = well_inside(db, self.frames(db))
        if not signals.lasting(allowed & db.sound, db.graph.segment_frames + 1).any():
            cause = f"no stretch of the capture fits the tags '{self.expression}'."
            raise MotiondbError(f"{cause} `motiondb info` lists the tags and their lengths.")
        if self.range is None:
            return Demands(allowed=allowed)
        tracked = only(
            allowed, lambda at: np.where(self._holds(at), 0, np.nan), by_metres=self.by_metres
        )
        speeds = db.travel_speeds(allowed)
        if not len(speeds):
            return Demands(tracked=(tracked,))
        pace = float(np.median(speeds))
        if self.by_metres:
            return Demands(tracked=(tracked,), paces=((*self.range, pace),))
        return Demands(tracked=(tracked,), timed_paces=((*self.range, pace),))

    def scaled(self, factor: float) -> Tags:
        """With any range of metres times `factor`."""
        if self.range is None or not self.by_metres:
            return self
        return Tags(self.expression, along=(self.range[0] * factor, self.range[1] * factor))

    def recorded(self, plan: Plan) -> Plan:
        """`plan` with this among its `rules`."""
        rule = Rule("tags", self.expression)
        if self.range is not None:
            rule = Rule("tags along" if self.by_metres else "tags at", self.expression, self.range)
        return replace(plan, rules=(*plan.rules, rule))

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        """The percentage of the result's frames that lack the tags where they are asked for."""
        if (plan := result.plan) is None:
            return []
        played = plan.frames()
        outside, name = ~self.frames(db)[played] & (played >= 0) & ~result.spliced.kept, "tags"
        if self.range is not None:
            at: Floats = np.arange(len(played)) / db.fps
            if self.by_metres and plan.path:
                at = metres_walked(plan, result)
            outside &= self._holds(at, leeway=3)
            name = f"tags {self.range[0]:.4g}-{self.range[1]:.4g} {'m' if self.by_metres else 's'}"
        miss = (
            f"at {time_ranges(signals.runs(outside), db.fps)} frames outside '{self.expression}' "
            "play, as those within it do not lead on to each other."
        )
        return [share_fit(name, outside, miss)]

    def _holds(self, at: Floats, leeway: float = 1) -> Bools:
        """Within the range, less the room for a transition at each end."""
        start, stop = self.range or (0, np.inf)
        room = min(
            leeway * (CHANGE_METRES if self.by_metres else CHANGE_SECONDS), 0.4 * (stop - start)
        )
        return (at >= start + room * (start > 0)) & (at <= stop - room)


def _range_of(expression: str, given: object) -> tuple[float, float] | None:
    name = f"the range of the tags '{expression}'"
    if given is None or not (ends := numbers(name, given).ravel().tolist()):
        return None
    if len(ends) != 2 or not 0 <= ends[0] < ends[1]:
        cause = f"{name} is {' to '.join(f'{end:g}' for end in ends)}."
        raise MotiondbError(f"{cause} Give a start of 0 or more, and a later stop.")
    return ends[0], ends[1]


def metres_walked(plan: Plan, result: Stitched) -> Floats:
    """For each frame, how far along the plan's path it is, as that was given."""
    assert plan.path is not None
    guide = plan.path.guide(plan.database.skeleton.space)
    return np.interp(metres_along(plan, result.spliced), guide.marks, plan.path.marks)


def well_inside(db: Database, frames: Bools) -> Bools:
    return ~db.widened(~frames, EDGE_SECONDS)
