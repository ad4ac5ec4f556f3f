"""A keys file as plain tables, for an editor to change and write back."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from motiondb.database.database import Database
from motiondb.decode.key_sources import named_range
from motiondb.decode.keys_file import Table, _checked, _tables, read_keys
from motiondb.errors import MotiondbError
from motiondb.files import PathLike, write_text
from motiondb.motion.motion import Motion

Entry = tuple[str, Table]  # a kind of table, like "ban", and its values


def read_entries(path: Path, db: Database) -> list[Entry]:
    """From a stranger's file: its poses and clips may only be the database's, never files."""
    entries = []
    for kind, number, table in _tables(path):
        try:
            entries.append((kind, own := _checked(kind, f"{kind} {number}", table)))
        except MotiondbError as error:
            raise MotiondbError(str(error), path) from None
        for name in (named_range(own[key])[0] for key in ("pose", "clip") if key in own):
            if name not in db.clips_by_name:
                cause = f"'{name}' is no clip of the database, and no other file is opened here."
                raise MotiondbError(f"{cause} Name a clip, or use `motiondb query`.", path)
    read_keys(path, load=no_file)
    return entries


def no_file(path: Path) -> Motion:
    """A `load` for `read_keys` that opens nothing."""
    raise MotiondbError("no file is opened here. Name a clip of the database.", path.name)


def write_entries(entries: Iterable[Entry], path: PathLike) -> None:
    blocks = (
        f"[[{kind}]]\n" + "".join(f"{key} = {_toml(value)}\n" for key, value in table.items())
        for kind, table in entries
    )
    write_text(path, "\n".join(blocks))


def _toml(value: object) -> str:
    """JSON's texts, numbers and lists are TOML's too, but for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
