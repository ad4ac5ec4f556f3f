"""The sets of frames in use on a database, shared by its characters in a table of bounded size."""

from __future__ import annotations

from collections.abc import Mapping
from threading import RLock
from typing import Protocol
from weakref import WeakSet

import numpy as np

from motiondb.control.choices import Choices, ShelfKey, stacked
from motiondb.control.everyday import Everyday
from motiondb.control.repertoire import choices_for
from motiondb.database.database import Database
from motiondb.database.index import clip_bias

MOST_KEYS = 16  # with more, one that nothing uses makes room for a new one

_LOCK = RLock()


class Borrower(Protocol):
    rows: dict[ShelfKey, int]


class Shelf:
    """The key at place `n` has the rows `2 * n` and `2 * n + 1` of `choices`."""

    def __init__(self, everyday: Everyday, bias: Mapping[str, float]) -> None:
        self.everyday, self.bias, self._biases = everyday, dict(bias), clip_bias(everyday.db, bias)
        self.keys = [ShelfKey("")]
        self.choices = stacked(choices_for(everyday, ShelfKey(""), self._biases))
        self.borrowers: WeakSet[Borrower] = WeakSet()
        self._rows = {ShelfKey(""): 0}

    @classmethod
    def of(cls, db: Database, size: float, bias: Mapping[str, float]) -> Shelf:
        """The last one that was made for the database, if it has this bias and is not overgrown."""
        with _LOCK:
            last: Shelf | None = db.derived.get(cls)
            if (
                last is None
                or last.bias != bias
                or (len(last.keys) > MOST_KEYS and not last.borrowers)
            ):
                last = db.derived[cls] = cls(last.everyday if last else Everyday(db, size), bias)
            return last

    def lend(self, key: ShelfKey, borrower: Borrower) -> int:
        """The key's first row, which stays for as long as it is among the borrower's `rows`."""
        with _LOCK:
            self.borrowers.add(borrower)
            row = self._rows.pop(key) if key in self._rows else self._added(key)
            self._rows[key] = borrower.rows[key] = row
            return row

    def _added(self, key: ShelfKey) -> int:
        rows = choices_for(self.everyday, key, self._biases)
        used = {own for borrower in self.borrowers for own in list(borrower.rows)}
        oldest = next((own for own in self._rows if own not in used), None)
        if oldest is None or len(self.keys) < MOST_KEYS:
            row = 2 * len(self.keys)
            self.keys.append(key)
            if row == len(self.choices.stops):  # doubled, so that many keys are not copied often
                self.choices = Choices._make(np.concatenate([own, own]) for own in self.choices)
        else:
            row = self._rows.pop(oldest)
            self.keys[row // 2] = key
        for table, own in zip(self.choices, stacked(rows), strict=True):
            table[row : row + 2] = own
        return row
