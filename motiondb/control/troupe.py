"""The state of some characters and the call that steps them, for a Matcher or a Crowd."""

from __future__ import annotations

import math
from copy import copy
from typing import Any

import numpy as np

from motiondb.control.arguments import SHORTEST_STEP, require_database, starts_of
from motiondb.control.choices import NONE, ShelfKey
from motiondb.control.handling import Handling
from motiondb.control.mind import MIND, START, Scratch, rules_of
from motiondb.control.shelf import MOST_KEYS, Shelf
from motiondb.control.stepping import step_rows
from motiondb.control.terrain import Ground, planes_under
from motiondb.database.database import Database
from motiondb.errors import MotiondbError, require_between, require_type
from motiondb.joins.live.cast import PLANE, RESTING, Cast, Posed, Records, new_cast, stock_of
from motiondb.kernels import Floats, Quick
from motiondb.motion import ground
from motiondb.plan.plan import MAX_METRES
from motiondb.threads import in_shares

LEAST_SHARE = 48  # characters; waking a thread takes as long as stepping a few dozen
ROW_FIELDS = ("tags", "pressed", "pending", "acting", "choice")  # those that name a row of choices
CADENCE, KICK = 0.07, 3.0  # the most that one of a crowd differs in tempo, and in its first step
_PLASTIC = np.array([0.7548776662, 0.5698402910])  # as _GOLDEN, for pairs
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread evenly for any count


class Troupe:
    def __init__(
        self,
        db: Database,
        places: Floats,
        facings: Floats,
        handling: Handling | None,
        heights: Ground | None,
        tags: str | None,
        threads: int | None = 1,
        variety: float = 0.0,
    ) -> None:
        require_database(db)
        self.db, self.heights, self.threads, self.tree = db, heights, threads, db.index.tree
        self.handling = handling = handling or Handling()
        require_type(handling, Handling, "Give motiondb.Handling(...).")
        if heights is not None and not callable(heights):
            raise MotiondbError("the ground is no function. Give one from two axes to a height.")
        starts = starts_of(db, places, facings)
        size, count = stock_of(db, handling.joins, db.floor, None).size, len(places)
        self.matrix, self.shelf = db.skeleton.space.ground_matrix, Shelf.of(db, size, handling.bias)
        self.stock = stock_of(db, handling.joins, db.floor, self.shelf.everyday.rest)
        self.rules = rules_of(db, handling, size)
        self.cast, self.minds = new_cast(self.stock, count), np.zeros(count, MIND)
        self.queries = np.zeros((count, db.matching.shape[1]))
        self.rows: dict[ShelfKey, int] = {}  # of the shelf; all that the minds name are among them
        self._step_rows = Quick(step_rows)
        self._level = np.zeros((count, 0), PLANE)
        self._scratches: dict[int, Scratch] = {}
        self._begin(*starts, tags or "", variety)

    def __deepcopy__(self, _: object) -> Troupe:
        """The same characters, to go on separately on the same database."""
        other = copy(self)
        other.cast = Cast._make(array.copy() for array in self.cast)
        other.minds, other.queries = self.minds.copy(), self.queries.copy()
        other.rows, other._scratches = {}, {}
        for key in self.rows:
            self.shelf.lend(key, other)
        return other

    def row_of(self, text: str, *, action: bool = False) -> int:
        """The first row of the choices for tags or an action."""
        if not isinstance(text, str):
            raise MotiondbError(f"{text!r} is no tag. Give text, like 'walk'.")
        row = self.rows.get(key := ShelfKey(text.strip(), action))
        return self.shelf.lend(key, self) if row is None else row

    def used_rows(self) -> list[int]:
        rows = np.unique([self.minds[name] // 2 * 2 for name in ROW_FIELDS])
        return rows[rows >= 0].tolist()

    def return_unused(self) -> None:
        if len(self.rows) > MOST_KEYS // 2:
            self.rows = {self.shelf.keys[row // 2]: row for row in self.used_rows()}

    def step(self, seconds: float) -> tuple[Any, ...]:
        """The arrays of Poses."""
        posed = Posed.room_for(len(self.minds), len(self.stock.parents))
        self.step_into(posed, seconds)
        return *posed, *map(_copied, (self.cast.roots, self.minds, self.cast.feet))

    def step_into(self, posed: Posed, seconds: float) -> None:
        seconds = float(seconds) * (seconds >= SHORTEST_STEP)
        self.return_unused()
        if self.heights is None:
            self._run(self._level, seconds, posed)
        else:
            parts = max(1, math.ceil(seconds / self.rules.longest_step))
            for _ in range(parts):
                planes = planes_under(self.cast, self.heights, self.matrix, self.stock.size)
                self._run(planes, seconds / parts, posed)

    def cancel(self, which: Any) -> None:
        self.minds["pending"][which] = self.minds["acting"][which] = NONE

    def shift(self, moves: Floats) -> None:
        require_between("a move", np.abs(moves).max(), 0, MAX_METRES, "metres")
        own = ground.planar(moves @ self.matrix)
        for records in (self.cast.roots, self.minds):
            records["place"] += own
        for name in ("ankle", "toe"):
            self.cast.feet[name] += own[:, None]

    def _run(self, planes: Records, seconds: float, posed: Posed) -> None:
        shared = self.stock, self.rules, self.shelf.choices, self.tree

        def work(start: int, stop: int) -> None:
            if (scratch := self._scratches.get(start)) is None:
                factors, found = np.zeros(len(self.rules.factors)), np.zeros(1, np.int64)
                scratch = Scratch(factors, self.db.index.scratch(), found, np.zeros(1))
                self._scratches[start] = scratch
            own = self.cast, self.minds, self.queries, planes
            self._step_rows(*shared, *own, seconds, start, stop, scratch, posed)

        in_shares(work, len(self.minds), least=LEAST_SHARE, threads=self.threads)

    def _begin(self, places: ground.Planar, headings: Floats, tags: str, variety: float) -> None:
        minds, roots, db = self.minds, self.cast.roots, self.db
        row, spread = self.row_of(tags), np.arange(len(minds)) * _GOLDEN % 1
        stops = self.shelf.choices.stops[row]
        frames = np.full(len(minds), RESTING)
        if self.shelf.choices.rests[row] == NONE:
            everyday = self.shelf.everyday
            still = everyday.lasting_still(stops != NONE)
            still = next(
                own for own in (still & everyday.standing, still, stops != NONE) if own.any()
            )
            # The better half: of the cheapest clips, and with the most left to play.
            frames = np.flatnonzero(still)
            frames = frames[
                np.lexsort((frames - stops[frames], self.shelf.choices.biases[row, frames]))
            ]
            frames = frames[(spread * len(frames) / 2).astype(int)]
        roots["frame"] = minds["left"] = frames
        minds["stop"] = np.where(frames == RESTING, NONE, stops[frames])
        minds["tags"], minds["choice"], minds["reason"], minds["tempo"] = row, row, START, 1
        minds["stretch"] = minds["urgency"] = minds["loyalty"] = 1
        quirks = variety * ((np.arange(len(minds)) * _PLASTIC[:, None] + 0.5) % 1 * 2 - 1)
        minds["cadence"], minds["kick"] = 1 + CADENCE * quirks[0], KICK * quirks[1]
        minds["pressed"] = minds["pending"] = minds["acting"] = NONE
        minds["facing"], minds["due"] = np.nan, (1 - spread) * self.rules.search_seconds
        minds["place"] = roots["place"] = places
        minds["heading"] = minds["goal_heading"] = minds["sought_heading"] = headings
        roots["heading"], self.queries[:] = headings, db.matching[frames]
        self._run(self._level, 0.0, Posed.room_for(len(minds), len(db.skeleton)))
        if self.heights is not None:  # now that it is known where the feet are
            self.step(0.0)


def _copied(records: Records) -> Records:
    """numpy copies records field by field, which takes many times as long."""
    return np.ndarray(records.shape, records.dtype, bytearray(records.view(np.uint8)))
