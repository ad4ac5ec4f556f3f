"""A path file and a keys file as plain rows and tables, for an editor to change and write back."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.constraint import Constraint
from motiondb.decode.follow_path import FollowPath
from motiondb.decode.keys_file import key_tables, read_keys, sources_named
from motiondb.errors import MotiondbError
from motiondb.files import PathLike, write_text
from motiondb.formats.tables import read_table, write_table
from motiondb.formats.toml_tables import Values
from motiondb.motion.motion import Motion

Entry = tuple[str, Values]  # a kind of table, like "ban", and its values


@dataclass(frozen=True)
class PathRow:
    """A row of a path file: `place` in metres on the ground axes, and its other `cells`."""

    place: tuple[float, float]
    cells: Mapping[str, str] = field(default_factory=dict)


def read_path_rows(path: PathLike, db: Database) -> list[PathRow]:
    """The rows of a path file, in the order in which they are walked."""
    (follow := FollowPath.read(path)).demands(db)  # refuses the wrong axes
    table = read_table(Path(path), [db.skeleton.space.ground_axes])
    order = table.times()[0] if table.has("time") else slice(None)
    columns = {
        name: ["" if np.isnan(value) else str(value) for value in table.numbers(name)[order]]
        for name in ("time", "facing")
        if table.has(name)
    }
    if table.has("tags"):
        columns["tags"] = np.array(table.texts("tags"))[order].tolist()
    return [
        PathRow((a, b), {name: cells[row] for name, cells in columns.items()})
        for row, (a, b) in enumerate(follow.target.points)
    ]


def write_path_rows(rows: Sequence[PathRow], path: PathLike, db: Database) -> None:
    """Write rows as a path file, for `query --path`."""
    others = sorted({name for row in rows for name in row.cells})
    cells = [(*row.place, *(row.cells.get(name, "") for name in others)) for row in rows]
    write_table(path, [*db.skeleton.space.ground_axes, *others], cells)


def read_key_tables(path: PathLike, db: Database) -> list[Entry]:
    """Each table of a keys file, as its kind and its values.

    The file may be a stranger's: its poses and clips may only be the database's, never files.
    """
    entries = key_tables(Path(path))
    for _, table in entries:
        for name in sources_named(table):
            if name not in db.clips_by_name:
                cause = f"'{name}' is no clip of the database, and no other file is opened here."
                raise MotiondbError(f"{cause} Name a clip, or use `motiondb query`.", path)
    key_constraints(path)
    return entries


def key_constraints(path: PathLike) -> list[Constraint]:
    """The constraints of a keys file. Unlike `read_keys`, it opens no file that they name."""
    return list(read_keys(path, load=_no_file))


def _no_file(path: Path) -> Motion:
    raise MotiondbError("no file is opened here. Name a clip of the database.", path.name)


def write_key_tables(entries: Iterable[Entry], path: PathLike) -> None:
    """Write pairs of a kind and its values as a keys file, for `query --keys`."""
    blocks = (
        f"[[{kind}]]\n" + "".join(f"{key} = {_toml(value)}\n" for key, value in table.items())
        for kind, table in entries
    )
    write_text(path, "\n".join(blocks))


def _toml(value: object) -> str:
    """JSON's texts, numbers and lists are TOML's too, but for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
