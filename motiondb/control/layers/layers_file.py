"""The layers file: TOML with a base, and a table for each layer and goal. See docs/layers.md."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from motiondb.control.blend.blending import blend
from motiondb.control.blend.controls import Controls
from motiondb.control.blend.space import BlendSpace
from motiondb.control.layers.curves import Curves
from motiondb.control.layers.goals import Aim, Hit, LookAt, Reach
from motiondb.control.layers.layer import Layer
from motiondb.control.layers.layering import length_of
from motiondb.control.layers.projector import Projector
from motiondb.control.layers.stack import METHODS, Layers, require_method
from motiondb.control.matching import match
from motiondb.database.database import Database
from motiondb.database.store import SUFFIXES, open_database
from motiondb.errors import MotiondbError
from motiondb.files import PathLike, clip_file, piece_file
from motiondb.formats.toml_tables import (
    Rule,
    TomlFile,
    Values,
    checked,
    is_number,
    listed,
    of_type,
    require_keys,
)
from motiondb.joins.excerpts import Excerpt
from motiondb.joins.stitcher import motion_of, read_piece, stitch
from motiondb.motion.mirror import mirror
from motiondb.motion.motion import Motion
from motiondb.motion.retarget import retarget
from motiondb.plan.plan import Plan
from motiondb.plan.stick import Stick

_WHEN = ("weight", "start", "stop", "fade")
_SOURCES = ("clip", "controls", "stick", "curves")
_STEERING = ("database", "parameters", "tags")
_PLAYING = ("mirror", "tempo", "loop")
_TABLES = {
    "base": (*_SOURCES, *_STEERING, *_PLAYING),
    "layer": (
        *(*_SOURCES, *_STEERING, *_PLAYING, "turn", "sync"),
        *("mode", "mask", "feather", "reference", *_WHEN),
    ),
    "reach": ("joint", "target", *_WHEN),
    "look": ("target", *_WHEN),
    "aim": ("joint", "target", "time", "lead", "release"),
    "hit": ("direction", "time", "joint", "metres", "seconds"),
}
_SETTINGS = ("seconds", "method", "capture", "leeway", "slack", "foot_planting")
_GOALS: dict[str, tuple[Callable[..., Any], tuple[str, ...]]] = {
    "reach": (Reach, ("joint", "target")),
    "look": (LookAt, ("target",)),
    "aim": (Aim, ("joint", "target")),
    "hit": (Hit, ("direction",)),
}
_ARGUMENTS = {name: f"{name}_seconds" for name in ("fade", "lead", "release")}
_ARGUMENTS |= {"turn": "turn_degrees", "slack": "slack_degrees", "leeway": "leeway_metres"}
_SPELLINGS = {"layers": "layer", "look_at": "look", "lookat": "look", "meters": "metres"}
_SPELLINGS |= {long: short for short, long in _ARGUMENTS.items()}
_FILES = (*_SOURCES, "database", "parameters", "reference", "capture")
_text = of_type(str)
_RULES = {
    **{key: Rule(is_number, "1.5") for keys in (_SETTINGS, *_TABLES.values()) for key in keys},
    **dict.fromkeys(("clip", "reference"), Rule(_text, '"wave.bvh@100:400"')),
    **dict.fromkeys((*_SOURCES[1:], "parameters"), Rule(_text, '"file.csv"')),
    "tags": Rule(_text, '"walk"'),
    "database": Rule(_text, '"db.h5"'),
    "capture": Rule(of_type(str, list), '["db.h5", "wave.bvh"]'),
    "joint": Rule(_text, '"right_wrist"'),
    "mode": Rule(_text, '"override"', word=True),
    "method": Rule(_text, '"projected"', word=True),
    "mask": Rule(of_type(str, list, dict), '"upper_body"'),
    **dict.fromkeys(
        ("mirror", "loop", "sync", "feather", "foot_planting"), Rule(of_type(bool), "true")
    ),
    **dict.fromkeys(("target", "direction"), Rule(of_type(list), "[0.5, 1.2, 3]")),
    "weight": Rule(lambda v: is_number(v) or isinstance(v, list), "0.5 or [[0, 0], [2, 1]]"),
}
_AT_THE_TOP = dict.fromkeys((*_SETTINGS, "base"), "Put it at the top, above the first table.")
_IN_A_LAYER = dict.fromkeys(_TABLES["layer"], "Put it below a [[layer]] line.")


@dataclass(frozen=True)
class Opener:
    """How the files that it names are read."""

    piece: Callable[[str], Plan | Excerpt] = read_piece
    database: Callable[[Path], Database] = open_database


def read_layers(path: PathLike) -> Layers:
    """The Layers that a layers file describes, ready for their first step or for `layer`."""
    return layers_in(Path(path), Opener(), None)


def layers_in(path: Path, opener: Opener, body: Motion | None) -> Layers:
    """With a `body`, the base is put on that first."""
    file, settings = TomlFile(path, _SPELLINGS), Values()
    located = file.located
    for key, value in file.content.items():
        if key not in _TABLES:
            with located(key):
                settings |= checked(
                    "the file", {key: value}, (*_SETTINGS, *_TABLES), _RULES, _IN_A_LAYER
                )
    if not listed(file.content.get("base", [])):
        raise MotiondbError('there is no base. Begin with a line like base = "walk.bvh".', path)
    reader, made = _Reader(path.parent, opener, []), list[tuple[str, int, Any]]()
    with located("capture"):
        reader.capture += map(reader.captured, listed(settings.get("capture", [])))
    for kind, number, table in _tables(file):
        with located(kind, number):
            name = "the base" if kind == "base" else f"{kind} {number}"
            if kind == "base" and number > 1:
                raise MotiondbError("there are two bases. Make one of them a [[layer]].")
            own = checked(name, table, _TABLES[kind], _RULES, _AT_THE_TOP)
            onto = body if kind == "base" else None
            item = _goal(kind, name, own) if kind in _GOALS else reader.layer(name, own, onto)
            made.append((kind, number, item))
    with located("method"):
        require_method(method := settings.get("method", METHODS[0]))
    given = {_ARGUMENTS[key]: settings[key] for key in ("leeway", "slack") if key in settings}
    with located(next((key for key in ("capture", "slack", "leeway") if key in settings), "base")):
        if not reader.capture:
            raise MotiondbError('curves alone have no body. Add a line like capture = "db.h5".')
        projector = Projector(*reader.capture, **given)
    with located("base"):
        planting = settings.get("foot_planting", True)
        stack = Layers(made[0][2], method=method, projector=projector, foot_planting=planting)
    with located("seconds" if "seconds" in settings else "base"):
        if (seconds := settings.get("seconds", reader.base_seconds)) is not None:
            stack.seconds = length_of(seconds)
        elif math.isinf(stack.seconds):
            raise MotiondbError("the base has no end. Add a line like seconds = 10 at the top.")
    for kind, number, item in made[1:]:
        with located(kind, number):
            stack.add(item)
    return stack


def files_named(path: Path) -> list[Path]:
    """The files that a layers file reads. Its faults are left to `read_layers`."""
    try:
        file = TomlFile(path, _SPELLINGS)
        tables = [file.content, *(table for _, _, table in _tables(file))]
        texts = [text for own in tables for key in _FILES for text in listed(own.get(key, []))]
        return [
            clip_file(piece_file(_beside(path.parent, text))[0])[0]
            for text in texts
            if isinstance(text, str)
        ]
    except MotiondbError:
        return []


@dataclass
class _Reader:
    folder: Path
    opener: Opener
    capture: list[Database | Motion]
    base_seconds: float | None = None

    def captured(self, text: object) -> Database | Motion:
        if not isinstance(text, str):
            raise MotiondbError(f"the capture has {text!r:.40}. Give names of files, in quotes.")
        if text.lower().endswith(SUFFIXES):
            return self.opener.database(Path(_beside(self.folder, text)))
        return self._motion(text)

    def layer(self, name: str, table: Values, body: Motion | None) -> Layer:
        if len(kinds := [key for key in _SOURCES if key in table]) != 1:
            cause = f"{name} has {' and '.join(kinds) or 'no source'}."
            raise MotiondbError(
                f'{cause} Give one of {", ".join(_SOURCES)}, like clip = "wave.bvh".'
            )
        kind, mirrored = kinds[0], table.pop("mirror", False)
        text, steering = table.pop(kind), {key: table.pop(key) for key in _STEERING if key in table}
        for key in steering.keys() - _STEERING[: {"controls": 3, "stick": 1}.get(kind, 0)]:
            raise MotiondbError(f"{name} has {kind}, which takes no {key}. Remove that.")
        source: Any
        if kind == "curves":
            if mirrored:
                raise MotiondbError("curves cannot be mirrored. Swap their columns' sides.")
            seconds = (source := Curves(_beside(self.folder, text))).seconds
            if name == "the base":
                self.base_seconds = seconds
            else:
                table.setdefault("stop", table.get("start", 0) + seconds)
        else:
            source = self._motion(text) if kind == "clip" else self._steered(kind, text, steering)
            source = mirror(source) if mirrored else source
            source = source if body is None else retarget(source, body)
            self.capture.append(source)
            if kind == "clip" and table.get("loop"):  # an open end goes to the best lap
                _, start, stop = piece_file(_beside(self.folder, text))
                source = Excerpt(source, None if start is None else 0, stop and len(source))
        if "reference" in table:
            own = self._motion(table["reference"])
            table["reference"] = mirror(own) if mirrored else own
        return Layer(source, **_arguments(table))

    def _motion(self, text: str) -> Motion:
        piece = self.opener.piece(_beside(self.folder, text))
        if isinstance(piece, Plan):
            self.capture.append(piece.database)
        return motion_of(piece)

    def _steered(self, kind: str, text: str, given: Values) -> Motion:
        known = [self.captured(given["database"])] if "database" in given else self.capture
        if (db := next((own for own in known if isinstance(own, Database)), None)) is None:
            raise MotiondbError(f'{kind} need a database. Add a line like database = "db.h5".')
        self.capture.append(db)
        path, table = _beside(self.folder, text), given.get("parameters")
        if kind == "stick":
            return stitch(match(db, Stick.read(path)))
        table = None if table is None else _beside(self.folder, table)
        return blend(BlendSpace(db, tags=given.get("tags"), parameters=table), Controls.read(path))


def _beside(folder: Path, text: str) -> str:
    if "\0" in text or not text.strip():
        raise MotiondbError(f"{text!r:.40} is no file's name. Give one.")
    return str(folder / text.strip().replace("\\", "/"))


def _tables(file: TomlFile) -> Iterator[tuple[str, int, Values]]:
    """The base first, and goals last."""
    for kind, keys in _TABLES.items():
        for number, table in file.tables(kind, keys[0]):
            yield kind, number, table


def _arguments(table: Values) -> Values:
    return {_ARGUMENTS.get(key, key): value for key, value in table.items()}


def _goal(kind: str, name: str, table: Values) -> Any:
    make, needed = _GOALS[kind]
    require_keys(name, table, needed, _RULES)
    return make(**_arguments(table))
