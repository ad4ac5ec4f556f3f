"""The keys file: TOML whose tables become constraints. docs/directing.md describes it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

from motiondb.decode.clip_rules import Ban, Prefer, Uncut
from motiondb.decode.constraint import Constraint
from motiondb.decode.keep_out import KeepOut
from motiondb.decode.key_sources import Load, Sources, named_range
from motiondb.decode.keys import Key
from motiondb.decode.tags import Tags
from motiondb.errors import MotiondbError, suggestion
from motiondb.files import PathLike, clip_file
from motiondb.formats.motion_files import load
from motiondb.formats.toml_tables import (
    Rule,
    TomlFile,
    Values,
    checked,
    is_number,
    of_type,
    require_keys,
)


def _numbers(count: int) -> Callable[[object], bool]:
    return lambda value: (
        isinstance(value, list) and len(value) == count and all(map(is_number, value))
    )


_pair, _text = _numbers(2), of_type(str)
_RULES = {
    "name": Rule(_text, '"door"'),
    "pose": Rule(_text, '"kick.bvh@120"'),
    "clip": Rule(_text, '"kick.bvh@100:260"'),
    "joint": Rule(_text, '"right_wrist"'),
    "tags": Rule(_text, '"walk and not stop"'),
    **dict.fromkeys(("facing", "speed", "radius", "strength"), Rule(is_number, "1.5")),
    "time": Rule(lambda v: is_number(v) or _pair(v) or v == "end", '4, [3, 5] or "end"', word=True),
    "along": Rule(lambda v: is_number(v) or _pair(v), "[0, 5]"),
    "place": Rule(lambda v: _pair(v) or v == "own", '[2, 4.5] or "own"', word=True),
    "centre": Rule(_pair, "[2, 4.5]"),
    "position": Rule(_numbers(3), "[2, 1.1, 4.5]"),
    "corners": Rule(
        lambda v: isinstance(v, list) and len(v) > 1 and all(map(_pair, v)),
        "[[0, 2], [1, 2], [1, 3]]",
    ),
    "mirror": Rule(of_type(bool), "true"),
}
_TABLES = {
    "key": (
        *("name", "time", "place", "along", "facing", "speed"),
        *("pose", "clip", "mirror", "joint", "position"),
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
    file = TomlFile(Path(path), _SPELLINGS)
    sources, constraints = Sources(file.path.parent, load), []
    for kind, number, table in _tables(file):
        with file.located(kind, number):
            constraints.append(_constraint(kind, f"{kind} {number}", table, sources))
    if not constraints:
        raise MotiondbError("it asks for nothing. Begin each key with a [[key]] line.", path)
    return constraints


def key_tables(path: Path) -> list[tuple[str, Values]]:
    """Each table's kind, like "ban", and its checked values."""
    return [(kind, table) for kind, _, table in _tables(TomlFile(path, _SPELLINGS))]


def sources_named(table: Values) -> list[str]:
    """The clips or files of a table's pose and clip, without their ranges."""
    return [named_range(table[key])[0] for key in ("pose", "clip") if key in table]


def files_named(path: Path) -> list[Path]:
    """The files that a keys file's poses and clips may be. Its faults are left to `read_keys`."""
    try:
        tables = [table for kind, table in key_tables(path) if kind == "key"]
        names = [name for table in tables for name in sources_named(table)]
    except MotiondbError:
        return []
    return [clip_file(path.parent / name)[0] for name in names if "\0" not in name]


def _tables(file: TomlFile) -> Iterator[tuple[str, int, Values]]:
    for kind in file.content:
        if kind not in _TABLES:
            remedy = "Put it below a [[key]] line." if kind in _RULES else suggestion(kind, _TABLES)
            with file.located(kind):
                raise MotiondbError(f"no table '{kind}'. {remedy}")
        for number, table in file.tables(kind, _TABLES[kind][0]):
            with file.located(kind, number):
                values = checked(f"{kind} {number}", table, _TABLES[kind], _RULES)
            yield kind, number, values


def _constraint(kind: str, name: str, table: Values, sources: Sources) -> Constraint:
    named: Values = {"name": name} | table
    if kind == "key":
        if isinstance(table.get("along"), list):
            raise MotiondbError(f"{name} is at one place along the path. Write it like along = 5.")
        return Key(**named, sources=sources)
    if kind == "keep_out":
        if ("centre" in table) == ("corners" in table):
            raise MotiondbError(f"{name} needs either a centre and a radius, or corners.")
        points = named.pop("centre", None) or named.pop("corners")
        return KeepOut(points, **named)
    require_keys(name, table, _TABLES[kind][:1], _RULES)
    if kind != "tags":
        return {"ban": Ban, "prefer": Prefer, "uncut": Uncut}[kind](**table)
    if not all(_pair(table[key]) for key in ("time", "along") if key in table):
        raise MotiondbError(f"{name} needs a range. Write it like time = [0, 3] or along = [0, 5].")
    return Tags(table["tags"], times=table.get("time"), along=table.get("along"))
