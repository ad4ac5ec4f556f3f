"""The sets of frames that a crowd is using, kept for reuse in a table of bounded size."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import lru_cache

from motiondb.control.choices import Choice, Choices, Key, stacked
from motiondb.control.everyday import Everyday
from motiondb.control.repertoire import choices_for
from motiondb.database.database import Database

MOST_UNUSED = 16  # with more keys than this, one that no character uses makes room for a new one


class Shelf:
    """The key at place `n` has the rows `2 * n` and `2 * n + 1` of `choices`."""

    def __init__(self, db: Database, size: float, bias: Mapping[str, float]) -> None:
        self.everyday, self._bias = _everyday(db, size), dict(bias)
        self.keys: list[Key] = [Key("")]
        self._rows: dict[Key, int] = {Key(""): 0}
        self.choices: Choices = stacked(self._made(Key("")))

    def known(self, key: Key) -> int | None:
        return self._rows.get(key)

    def add(self, key: Key, used: Collection[int]) -> int:
        """The first row of a new key. It replaces none of the `used` rows."""
        rows = self._made(key)
        spare = [row for row in range(2, 2 * len(self.keys), 2) if row not in used]
        if len(self.keys) > MOST_UNUSED and spare:
            row = next(row for row in self._rows.values() if row in spare)  # the oldest
            del self._rows[self.keys[row // 2]]
            self.keys[row // 2] = key
            for table, own in zip(self.choices, stacked(rows), strict=True):
                table[row : row + 2] = own
        else:
            row = 2 * len(self.keys)
            self.keys.append(key)
            self.choices = stacked([*map(Choice._make, zip(*self.choices, strict=True)), *rows])
        self._rows[key] = row
        return row

    def _made(self, key: Key) -> list[Choice]:
        return choices_for(self.everyday, key, self._bias)


@lru_cache(maxsize=1)
def _everyday(db: Database, size: float) -> Everyday:
    return Everyday(db, size)
