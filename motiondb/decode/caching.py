"""What has been worked out from a database, held for later queries."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from motiondb.database.database import Database

MOST_CACHED = 32  # values for one database

_Value = TypeVar("_Value")


class _Memory(dict[Hashable, Any]):
    """The most recently used comes last."""


def cached(db: Database, key: Hashable, make: Callable[[], _Value]) -> _Value:
    """What `make` gives, which must depend only on `db` and `key`, and is not changed later."""
    memory = db.derived.setdefault(_Memory, _Memory())
    if (value := memory.pop(key, None)) is None:
        value = make()
    memory[key] = value
    for old in list(memory)[:-MOST_CACHED]:
        memory.pop(old, None)
    return value
