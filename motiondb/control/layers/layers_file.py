"""The layers file: TOML with a base, and a table for each layer and goal. See docs/layers.md."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
from motiondb.control.layers.stack import METHODS, Layers
from motiondb.control.matching import match
from motiondb.database.database import Database
from motiondb.database.store import SUFFIXES, open_database
from motiondb.errors import MotiondbError, suggestion
from motiondb.files import PathLike, clip_file, piece_file, read_text, read_toml
from motiondb.formats.motion_files import load
from motiondb.joins.excerpts import Excerpt, read_excerpt
from motiondb.joins.stitcher import stitch
from motiondb.motion.mirror import mirror
from motiondb.motion.motion import Motion
from motiondb.motion.retarget import retarget
from motiondb.plan.plan import Plan
from motiondb.plan.plan_file import load_plan
from motiondb.plan.stick import Stick

Table = dict[str, Any]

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
# For each kind of value: its types, an example, and its keys.
_VALUES: tuple[tuple[tuple[type, ...], str, tuple[str, ...]], ...] = (
    ((str,), '"wave.bvh@100:400"', ("clip", "reference")),
    ((str,), '"file.csv"', (*_SOURCES[1:], "parameters")),
    ((str,), '"walk"', ("tags",)),
    ((str,), '"db.h5"', ("database",)),
    ((str, list), '["db.h5", "wave.bvh"]', ("capture",)),
    ((str,), '"right_wrist"', ("joint",)),
    ((str,), '"override"', ("mode",)),
    ((str,), '"projected"', ("method",)),
    ((str, list, dict), '"upper_body"', ("mask",)),
    ((bool,), "true", ("mirror", "loop", "sync", "feather", "foot_planting")),
    ((list,), "[0.5, 1.2, 3]", ("target", "direction")),
    ((int, float, list), "0.5 or [[0, 0], [2, 1]]", ("weight",)),
)


def _piece(text: str) -> Plan | Excerpt:
    return load_plan(text) if text.lower().endswith(".json") else read_excerpt(text, load)


@dataclass(frozen=True)
class Opener:
    """How the files that it names are read."""

    piece: Callable[[str], Plan | Excerpt] = _piece
    database: Callable[[Path], Database] = open_database


def read_layers(path: PathLike) -> Layers:
    """What a layers file describes, ready for its first step. `layer` takes it too."""
    return layers_in(Path(path), Opener(), None)


def layers_in(path: Path, opener: Opener, body: Motion | None) -> Layers:
    """With a `body`, the base is put on that first."""
    lines, content = read_text(path).split("\n"), _spelt(read_toml(path))
    settings = {key: value for key, value in content.items() if key not in _TABLES}

    @contextmanager
    def located(kind: str, number: int = 1) -> Iterator[None]:
        try:
            yield
        except MotiondbError as error:
            raise MotiondbError(str(error), path, _line(lines, kind, number)) from None

    for key in settings:
        with located(key):
            settings[key] = _checked("the file", {key: settings[key]}, (*_SETTINGS, *_TABLES))[key]
    if "base" not in content:
        raise MotiondbError('there is no base. Begin with a line like base = "walk.bvh".', path)
    reader, made = _Reader(path.parent, opener, []), list[tuple[str, int, Any]]()
    with located("capture"):
        reader.capture += map(reader.captured, _listed(settings.get("capture", [])))
    for kind, number, table in _tables(content):
        with located(kind, number):
            name = "the base" if kind == "base" else f"{kind} {number}"
            if kind == "base" and number > 1:
                raise MotiondbError("there are two bases. Make one of them a [[layer]].")
            own = _checked(name, table, _TABLES[kind])
            onto = body if kind == "base" else None
            item = _goal(kind, name, own) if kind in _GOALS else reader.layer(name, own, onto)
            made.append((kind, number, item))
    with located("method"):
        if (method := settings.get("method", METHODS[0])) not in METHODS:
            raise MotiondbError(f"the method is '{method}'. {suggestion(method, METHODS)}")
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
        content = _spelt(read_toml(path))
        tables = [content, *(table for _, _, table in _tables(content))]
        texts = [text for own in tables for key in _FILES for text in _listed(own.get(key, []))]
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

    def layer(self, name: str, table: Table, body: Motion | None) -> Layer:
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
            if kind == "clip":  # in a loop, an end that is left open goes to the best lap
                _, start, stop = piece_file(_beside(self.folder, text))
                if table.get("loop"):
                    source = Excerpt(source, None if start is None else 0, stop and len(source))
        if "reference" in table:
            own = self._motion(table["reference"])
            table["reference"] = mirror(own) if mirrored else own
        return Layer(source, **{_ARGUMENTS.get(key, key): value for key, value in table.items()})

    def _motion(self, text: str) -> Motion:
        piece = self.opener.piece(_beside(self.folder, text))
        if isinstance(piece, Excerpt):
            return piece.motion[piece.frames]
        self.capture.append(piece.database)
        return stitch(piece)

    def _steered(self, kind: str, text: str, given: Table) -> Motion:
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


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _word(key: str) -> str:
    key = re.sub("[- ]", "_", key.strip().lower())
    return _SPELLINGS.get(key, key)


def _spelt(table: Table) -> Table:
    if len(own := {_word(key): value for key, value in table.items()}) < len(table):
        words = [*map(_word, table)]
        raise MotiondbError(f"'{max(words, key=words.count)}' is given twice. Remove one.")
    return own


def _tables(content: Table) -> Iterator[tuple[str, int, Table]]:
    """The base first, and goals last. A bare value is a table's first key."""
    for kind, keys in _TABLES.items():
        for number, table in enumerate(_listed(content.get(kind, [])), 1):
            yield kind, number, _spelt(table) if isinstance(table, dict) else {keys[0]: table}


def _line(lines: list[str], kind: str, number: int) -> int | None:
    for pattern in (r"\s*\[+([^\[\]]+)\]", r"\s*([\w -]+)="):
        found = (re.match(pattern, line) for line in lines)
        if (
            len(own := [at for at, one in enumerate(found, 1) if one and _word(one[1]) == kind])
            >= number
        ):
            return own[number - 1]
    return None


def _checked(name: str, table: Table, keys: tuple[str, ...]) -> Table:
    checked = {}
    for key, value in table.items():
        if key not in keys:
            remedy = suggestion(key, keys)
            if key in (*_SETTINGS, "base"):
                remedy = "Put it at the top, above the first table."
            elif name == "the file" and key in _TABLES["layer"]:
                remedy = "Put it below a [[layer]] line."
            raise MotiondbError(f"{name} has no '{key}'. {remedy}")
        types, example = next((own[:2] for own in _VALUES if key in own[2]), ((int, float), "1.5"))
        if type(value) not in types:
            cause = f"the {key} of {name} is {value!r:.40}."
            raise MotiondbError(f"{cause} Write it like {key} = {example}.")
        own = value.strip() if isinstance(value, str) else value
        checked[key] = own.lower() if key in ("mode", "method") else own
    return checked


def _goal(kind: str, name: str, table: Table) -> Any:
    make, needed = _GOALS[kind]
    for key in (key for key in needed if key not in table):
        example = next(own[1] for own in _VALUES if key in own[2])
        raise MotiondbError(f"{name} has no {key}. Write it like {key} = {example}.")
    return make(**{_ARGUMENTS.get(key, key): value for key, value in table.items()})
