"""The state of some characters as bytes. docs/formats.md describes them."""

from __future__ import annotations

import json
import zlib
from typing import Any

import numpy as np

from motiondb.control.choices import NONE
from motiondb.control.mind import REASONS
from motiondb.control.troupe import ROW_FIELDS, Troupe
from motiondb.errors import MotiondbError
from motiondb.joins.live.cast import RESTING, SPARE

FORMAT, VERSION = "motiondb state", 1


def saved(troupe: Troupe) -> bytes:
    """Rows of the choices differ from one troupe to the next, so they are kept by their keys."""
    minds = troupe.minds.copy()
    used = sorted((row // 2 for row in troupe.used_rows()), key=troupe.shelf.keys.__getitem__)
    _renumber(minds, dict(zip(used, range(len(used)), strict=True)))
    head = _head(troupe) | {"keys": [troupe.shelf.keys[place] for place in used]}
    parts = [json.dumps(head).encode() + b"\n", minds.tobytes()]
    body = b"".join([*parts, *(array.tobytes() for array in _arrays(troupe)[1:])])
    return body + zlib.crc32(body).to_bytes(4, "little")


def restore(troupe: Troupe, state: bytes) -> None:
    """A state that is refused changes nothing."""
    damaged = MotiondbError("this state is damaged, or is none. Give one from `save_state`.")
    try:
        state = bytes(memoryview(state))
        text, _, rest = state[:-4].partition(b"\n")
        head = json.loads(text)
        if zlib.crc32(state[:-4]).to_bytes(4, "little") != state[-4:] or head["format"] != FORMAT:
            raise damaged
        own = _head(troupe)
        for name, cause in (
            ("version", "is from another release. Upgrade motiondb"),
            ("database", "is of another database. Open the one that it was saved with"),
            ("characters", f"is of {head['characters']} characters. Make as many"),
        ):
            if head[name] != own[name]:
                raise MotiondbError(f"this state {cause}.")
        targets = _arrays(troupe)
        edges = np.cumsum([array.nbytes for array in targets])
        pieces = np.split(np.frombuffer(bytearray(rest), np.uint8), edges[:-1])
        arrays = [p.view(a.dtype).reshape(a.shape) for p, a in zip(pieces, targets, strict=True)]
        if not _is_sound(troupe, arrays, len(head["keys"])):
            raise damaged
        rows = [troupe.row_of(text, action=bool(action)) for text, action in head["keys"]]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise damaged from None
    _renumber(arrays[0], {place: row // 2 for place, row in enumerate(rows)})
    for target, array in zip(targets, arrays, strict=True):
        target[...] = array
    troupe.return_unused()


def _arrays(troupe: Troupe) -> list[Any]:
    cast = troupe.cast
    return [troupe.minds, cast.roots, cast.feet, cast.signals[:, :SPARE], troupe.queries]


def _head(troupe: Troupe) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "database": troupe.shelf.everyday.fingerprint,
        "characters": len(troupe.minds),
    }


def _renumber(minds: Any, places: dict[int, int]) -> None:
    table = np.zeros(max(places) + 1, int)
    table[list(places)] = list(places.values())
    for name in ROW_FIELDS:
        rows = minds[name]
        rows[rows != NONE] = 2 * table[rows[rows != NONE] // 2] + rows[rows != NONE] % 2


def _is_sound(troupe: Troupe, arrays: list[Any], keys: int) -> bool:
    """Kernels index with these numbers unchecked."""
    (minds, roots, feet, *plain), frames = arrays, len(troupe.db)
    numbers = [
        records[name]
        for records in (minds, roots, feet)
        for name in records.dtype.names
        if name not in ("facing", "limit")
    ]
    within = [
        *((minds[name], NONE, 2 * keys - 1) for name in ROW_FIELDS),
        (minds["tags"], 0, 2 * keys - 2),
        (minds["choice"], 0, 2 * keys - 1),
        (minds["left"], RESTING, frames - 1),
        (minds["reason"], 0, len(REASONS) - 1),
        (roots["first"], 0, roots["last"]),
        (roots["last"], 0, frames - 1),
        (
            np.where(roots["frame"] == RESTING, roots["first"], roots["frame"]),
            roots["first"],
            roots["last"],
        ),
    ]
    finite = all((np.abs(values) < 1e15).all() for values in (*numbers, *plain))
    return finite and all(((low <= own) & (own <= high)).all() for own, low, high in within)
