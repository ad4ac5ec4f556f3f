"""Crowd: many characters on one database, stepped together."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from motiondb.control import snapshots
from motiondb.control.arguments import MAX_DEGREES, checked_seconds, rows_of
from motiondb.control.choices import NONE
from motiondb.control.decisions import Decision, decision_of
from motiondb.control.handling import Handling
from motiondb.control.poses import Poses
from motiondb.control.terrain import Ground
from motiondb.control.troupe import Troupe
from motiondb.database.database import Database
from motiondb.errors import MotiondbError, require_between
from motiondb.kernels import Ints
from motiondb.motion.arrays import numbers
from motiondb.motion.ground import planar
from motiondb.plan.stick import MAX_SPEED

MOST_CHARACTERS = 1_000_000

Texts = str | Sequence[str | None] | None


class Crowd:
    """A Matcher for each of `places` (characters, 2), on up to `threads` cores.

    They begin in different frames, take turns to search, and differ in cadence and first step by
    `variety`. They do not avoid each other. The poses are the same for any number of threads.
    """

    def __init__(
        self,
        db: Database,
        places: ArrayLike,
        *,
        facings: ArrayLike = 0.0,
        tags: str | None = None,
        handling: Handling | None = None,
        ground: Ground | None = None,
        variety: float = 1.0,
        threads: int | None = None,
    ) -> None:
        places = numbers("the places", places)
        if places.ndim != 2 or places.shape[1] != 2:
            raise MotiondbError(f"the places have the shape {places.shape}. Give (characters, 2).")
        require_between("the number of characters", len(places), 1, MOST_CHARACTERS)
        require_between("the variety", variety, 0, 3)
        if threads is not None:
            require_between("the number of threads", threads, 1, 1024)
        facings = rows_of("the facings", facings, (len(places),))
        self._troupe = Troupe(
            db, places, facings, handling, ground, tags, threads and int(threads), variety
        )

    def __len__(self) -> int:
        return len(self._troupe.minds)

    def step(
        self,
        velocities: ArrayLike,
        dt: float,
        *,
        facings: ArrayLike | None = None,
        tags: Texts = None,
        actions: Texts = None,
    ) -> Poses:
        """The poses `dt` seconds later, for `velocities` (characters, 2) in m/s.

        Each argument is as in an Intent, for each character or for all. A facing of NaN is none.
        """
        troupe, minds, seconds = self._troupe, self._troupe.minds, checked_seconds(dt)
        stick = rows_of("the velocities", velocities, (len(self), 2))
        require_between("a speed", np.hypot(*stick.T).max(), 0, MAX_SPEED, "m/s")
        facings = rows_of("the facings", np.nan if facings is None else facings, (len(self),))
        require_between(
            "a facing", np.nanmax(np.abs(facings), initial=0), 0, MAX_DEGREES, "degrees"
        )
        own, asked = self._rows(tags, action=False), self._rows(actions, action=True)
        np.copyto(minds["pending"], asked, where=(asked != NONE) & (asked != minds["pressed"]))
        minds["stick"], minds["facing"] = stick @ planar(troupe.matrix), np.radians(facings)
        minds["tags"], minds["pressed"] = own, asked
        return Poses(troupe.db, *troupe.step(seconds))

    def cancel_actions(self, which: ArrayLike = True) -> None:
        """Break off the actions of the characters for which `which` (characters,) is true."""
        self._troupe.cancel(rows_of("the mask", which, (len(self),)) != 0)

    def shift(self, metres: ArrayLike) -> None:
        """Move the characters, feet and all, by `metres` (characters, 2), as after collisions."""
        self._troupe.shift(rows_of("the moves", metres, (len(self), 2)))

    def explain(self, character: int, k: int = 5) -> Decision:
        """One character's last search: why it was made, and the `k` best stretches."""
        require_between("the character", character, 0, len(self) - 1)
        return decision_of(self._troupe, int(character), k)

    def save_state(self) -> bytes:
        """Bytes with all that later steps depend on, besides the database, handling and ground."""
        return snapshots.saved(self._troupe)

    def restore_state(self, state: bytes) -> None:
        """Go back to a state from `save_state`. One that is refused changes nothing."""
        snapshots.restore(self._troupe, state)

    def _rows(self, texts: Texts, *, action: bool) -> Ints:
        count = len(self)
        if texts is None or isinstance(texts, str):
            texts, count = [texts], 1
        try:
            different = dict.fromkeys(texts)
            if len(texts) != count:
                raise TypeError
        except TypeError:
            kind = "actions" if action else "tags"
            raise MotiondbError(
                f"the {kind} do not fit. Give one text, or {len(self)} of them."
            ) from None
        rows = {}
        for text in different:
            known = text or not action
            rows[text] = self._troupe.row_of(text or "", action=action) if known else NONE
        return np.fromiter(map(rows.__getitem__, texts), np.int64, len(texts))
