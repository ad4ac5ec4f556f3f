"""Matcher: one character, steered a step at a time."""

from __future__ import annotations

import math

from motiondb.control import snapshots
from motiondb.control.arguments import MAX_DEGREES, checked_seconds, rows_of
from motiondb.control.choices import NONE
from motiondb.control.decisions import Decision, decision_of
from motiondb.control.handling import Handling, Intent
from motiondb.control.poses import Pose
from motiondb.control.terrain import Ground
from motiondb.control.troupe import Troupe
from motiondb.database.database import Database
from motiondb.errors import MotiondbError, require_type
from motiondb.kernels import Numbers
from motiondb.motion.ground import planar
from motiondb.plan.stick import MAX_SPEED

_MAX_RADIANS = math.radians(MAX_DEGREES)


class Matcher:
    """Motion matching for one character. It begins standing at `place` with `facing`, in `tags`.

    `ground(a, b)` gives the floor's height in metres at arrays of points on the source's two ground
    axes. The same database, handling and steps always give the same poses. `database` is `db`.
    """

    def __init__(
        self,
        db: Database,
        *,
        place: Numbers = (0.0, 0.0),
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
            if not math.hypot(first, second) <= MAX_SPEED or abs(facing) > _MAX_RADIANS:
                raise ValueError
        except (OverflowError, TypeError, ValueError):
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

    def shift(self, metres: Numbers) -> None:
        """Move the character, feet and all, by `metres` (2,), as after a collision."""
        self._troupe.shift(rows_of("the move", metres, (1, 2)))

    def explain(self, k: int = 5) -> Decision:
        """The last search: why it was made, and the `k` best stretches with their costs."""
        return decision_of(self._troupe, 0, k)

    def save_state(self) -> bytes:
        """Bytes with all that later steps depend on, besides the database, handling and ground."""
        return snapshots.saved(self._troupe)

    def restore_state(self, state: bytes) -> None:
        """Go back to a state from `save_state`. One that is refused changes nothing."""
        snapshots.restore(self._troupe, state)
