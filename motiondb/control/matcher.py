"""Matcher: one character, steered a step at a time."""

from __future__ import annotations

import math
from collections.abc import Sequence

from motiondb.control import snapshots
from motiondb.control.choices import NONE
from motiondb.control.decisions import Decision, decision_of
from motiondb.control.handling import Handling, Intent
from motiondb.control.poses import Pose
from motiondb.control.terrain import Ground
from motiondb.control.troupe import Troupe, checked_seconds, rows_of
from motiondb.database.database import Database
from motiondb.errors import MotiondbError, require_type
from motiondb.motion.ground import planar
from motiondb.plan.stick import MAX_SPEED


class Matcher:
    """Motion matching for one character. It begins standing at `place` with `facing`, in `tags`.

    `ground(a, b)` gives the floor's height in metres at arrays of points on the source's two ground
    axes. The same database, handling and steps always give the same poses.
    """

    def __init__(
        self,
        db: Database,
        *,
        place: Sequence[float] = (0.0, 0.0),
        facing: float = 0.0,
        tags: str | None = None,
        handling: Handling | None = None,
        ground: Ground | None = None,
    ) -> None:
        places, facings = rows_of("the place", place, (1, 2)), rows_of("the facing", facing, (1,))
        self.database = db
        self._troupe = Troupe(db, places, facings, handling, ground, tags)
        self._axes: list[complex] = planar(self._troupe.matrix).tolist()

    def step(self, intent: Intent, dt: float) -> Pose:
        """The pose `dt` seconds later, if `intent` holds until then. With 0, the present pose."""
        seconds = checked_seconds(dt)
        self._aim(intent)
        return Pose(self._troupe.db, *[array[0] for array in self._troupe.step(seconds)])

    def _aim(self, intent: Intent) -> None:
        troupe, mind = self._troupe, self._troupe.minds[0]
        require_type(intent, Intent, "Give motiondb.Intent((vx, vz)).")
        try:
            first, second = map(float, intent.velocity)
            facing = math.nan if intent.facing is None else math.radians(intent.facing)
            if not math.hypot(first, second) <= MAX_SPEED or abs(facing) > 1e6:
                raise ValueError
        except (TypeError, ValueError):
            cause = f"the intent has the velocity {intent.velocity} and the facing {intent.facing}."
            remedy = f"Give two numbers of at most {MAX_SPEED:g} m/s, and degrees or None."
            raise MotiondbError(f"{cause} {remedy}") from None
        tags = troupe.row_of(intent.tags or "")
        action = troupe.row_of(intent.action, action=True) if intent.action else NONE
        if action not in (NONE, mind["pressed"]):
            mind["pending"] = action
        mind["stick"], mind["facing"] = first * self._axes[0] + second * self._axes[1], facing
        mind["tags"], mind["pressed"] = tags, action

    def cancel_action(self) -> None:
        """Break off the action that plays, and any that waits."""
        self._troupe.cancel(0)

    def shift(self, metres: Sequence[float]) -> None:
        """Move the character along the ground, feet and all, as after a collision."""
        self._troupe.shift(rows_of("the move", metres, (1, 2)))

    def explain(self, k: int = 5) -> Decision:
        """The last search: why it was made, and the `k` best stretches with their costs."""
        return decision_of(self._troupe, 0, k)

    def save_state(self) -> bytes:
        """All that the next steps depend on, besides the database, the handling and the ground."""
        return snapshots.saved(self._troupe)

    def restore_state(self, state: bytes) -> None:
        snapshots.restore(self._troupe, state)
