"""The keys file: TOML whose tables become constraints. docs/directing.md describes it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from motiondb.decode.clip_rules import Ban, Prefer, Uncut
from motiondb.decode.constraint import Constraint
from motiondb.decode.keep_out import KeepOut
from motiondb.decode.key_sources import Load, Sources
from motiondb.decode.keys import Key
from motiondb.decode.tags import Tags
from motiondb.errors import MotiondbError, suggestion
from motiondb.files import PathLike, clip_file, read_text, read_toml
from motiondb.formats.motion_files import load

Table = dict[str, Any]


def _number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e12


def _numbers(count: int) -> Callable[[object], bool]:
    return lambda value: (
        isinstance(value, list) and len(value) == count and all(map(_number, value))
    )


_pair = _numbers(2)
# For each key of any table: a test of its value, and an example of a good one.
_VALUES: dict[str, tuple[Callable[[Any], bool], str]] = {
    **{
        key: (lambda v: isinstance(v, str), example)
        for key, example in (
            ("name", '"door"'),
            ("pose", '"kick.bvh@120"'),
            ("clip", '"kick.bvh@100:260"'),
            ("joint", '"right_wrist"'),
            ("tags", '"walk and not stop"'),
        )
    },
    **dict.fromkeys(("facing", "speed", "radius", "strength"), (_number, "1.5")),
    "time": (lambda v: _number(v) or _pair(v) or v == "end", '4, [3, 5] or "end"'),
    "along": (lambda v: _number(v) or _pair(v), "[0, 5]"),
    "place": (lambda v: _pair(v) or v == "own", '[2, 4.5] or "own"'),
    "centre": (_pair, "[2, 4.5]"),
    "position": (_numbers(3), "[2, 1.1, 4.5]"),
    "corners": (
        lambda v: isinstance(v, list) and len(v) > 1 and all(map(_pair, v)),
        "[[0, 2], [1, 2], [1, 3]]",
    ),
    "mirror": (lambda v: isinstance(v, bool), "true"),
}
_TABLES = {
    "key": (
        "name",
        "time",
        "place",
        "along",
        "facing",
        "speed",
        "pose",
        "clip",
        "mirror",
        "joint",
        "position",
    ),
    "tags": ("tags", "time", "along"),
    "ban": ("clip",),
    "prefer": ("clip", "strength"),
    "uncut": ("clip",),
    "keep_out": ("name", "centre", "radius", "corners"),
}
_SPELLINGS = {"keys": "key", "center": "centre", "keepout": "keep_out", "polygon": "corners"}


def read_keys(path: PathLike, *, load: Load = load) -> list[Constraint]:
    """The constraints of a keys file. `load` reads the motion files that it names."""
    path = Path(path)
    sources, lines, constraints = Sources(path.parent, load), read_text(path).split("\n"), []
    for kind, number, table in _tables(path):
        name = f"{kind} {number}"
        try:
            constraints.append(_constraint(kind, name, _checked(kind, name, table), sources))
        except MotiondbError as error:
            raise MotiondbError(str(error), path, _line(lines, kind, number)) from None
    if not constraints:
        raise MotiondbError("it asks for nothing. Begin each key with a [[key]] line.", path)
    return constraints


def files_named(path: Path) -> list[Path]:
    """The files that a keys file's poses and clips may be. Its faults are left to `read_keys`."""
    try:
        tables = [table for kind, _, table in _tables(path) if kind == "key"]
    except MotiondbError:
        return []
    texts = (
        own
        for table in tables
        for key in ("pose", "clip")
        if isinstance(own := table.get(key), str)
    )
    return [
        clip_file(path.parent / re.sub(r"@[-+\d\s:]*$", "", text.strip().replace("\\", "/")))[0]
        for text in texts
        if "\0" not in text
    ]


def _spelt(key: str) -> str:
    key = re.sub("[- ]", "_", key.strip().lower())
    return _SPELLINGS.get(key, key)


def _tables(path: Path) -> Iterator[tuple[str, int, Table]]:
    for written, tables in read_toml(path).items():
        if (kind := _spelt(written)) not in _TABLES:
            remedy = (
                suggestion(kind, _TABLES) if kind not in _VALUES else "Put it below a [[key]] line."
            )
            raise MotiondbError(f"no table '{written}'. {remedy}", path)
        for number, table in enumerate(tables if isinstance(tables, list) else [tables], 1):
            # A bare text is the table's first key, as in ban = ["jump", "fall@0:100"].
            own = table if isinstance(table, dict) else {_TABLES[kind][0]: table}
            yield kind, number, {_spelt(key): value for key, value in own.items()}


def _line(lines: list[str], kind: str, number: int) -> int | None:
    headings = (re.match(r"\s*\[+([^\[\]]+)\]", line) for line in lines)
    own = [at for at, found in enumerate(headings, 1) if found and _spelt(found[1]) == kind]
    return own[number - 1] if number <= len(own) else None


def _checked(kind: str, name: str, table: Table) -> Table:
    checked = {}
    for key, value in table.items():
        if key not in _TABLES[kind]:
            raise MotiondbError(f"{name} has no '{key}'. {suggestion(key, _TABLES[kind])}")
        if isinstance(value, str):
            value = value.strip().lower() if key in ("time", "place") else value.strip()
        if not _VALUES[key][0](value):
            cause = f"the {key} of {name} is {value!r:.40}."
            raise MotiondbError(f"{cause} Write it like {key} = {_VALUES[key][1]}.")
        checked[key] = value
    return checked


def _constraint(kind: str, name: str, table: Table, sources: Sources) -> Constraint:
    named: Table = {"name": name} | table
    if kind == "key":
        if isinstance(table.get("along"), list):
            raise MotiondbError(f"{name} is at one place along the path. Write it like along = 5.")
        return Key(**named, sources=sources)
    if kind == "keep_out":
        if ("centre" in table) == ("corners" in table):
            raise MotiondbError(f"{name} needs either a centre and a radius, or corners.")
        points = named.pop("centre", None) or named.pop("corners")
        return KeepOut(points, **named)
    if (first := _TABLES[kind][0]) not in table:
        raise MotiondbError(f"{name} has no {first}. Write it like {first} = {_VALUES[first][1]}.")
    if kind != "tags":
        return {"ban": Ban, "prefer": Prefer, "uncut": Uncut}[kind](**table)
    if not all(_pair(table[key]) for key in ("time", "along") if key in table):
        raise MotiondbError(f"{name} needs a range. Write it like time = [0, 3] or along = [0, 5].")
    return Tags(table["tags"], times=table.get("time"), along=table.get("along"))
