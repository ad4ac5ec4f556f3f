"""A plan as JSON that a person can edit. docs/formats.md describes it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from motiondb.database.database import Database
from motiondb.database.store import open_database
from motiondb.errors import MotiondbError, require_type
from motiondb.files import PathLike, check_output, read_text, write_text
from motiondb.plan.hits import Mark, Obstacle, Pose, Reach, Rule
from motiondb.plan.inserts import Insert
from motiondb.plan.plan import Fit, JoinSettings, Piece, Plan
from motiondb.plan.stick import Stick
from motiondb.plan.targets import Checked, CurveTarget, PathTarget
from motiondb.plan.view import KeypointTarget, View

FORMAT, VERSION = "motiondb plan", 1


@dataclass(frozen=True)
class _Document(Checked):
    format: str
    version: int
    database: str | None
    fps: float
    floor: float
    step_seconds: float
    pieces: tuple[Piece, ...]
    place: tuple[float, float] = (0.0, 0.0)
    facing: float = 0.0
    joins: JoinSettings = field(default_factory=JoinSettings)
    nudge_degrees: float = 0.0
    fits: tuple[Fit, ...] = ()
    path: PathTarget | None = None
    curves: tuple[CurveTarget, ...] = ()
    fit: bool = False
    marks: tuple[Mark, ...] = ()
    poses: tuple[Pose, ...] = ()
    reaches: tuple[Reach, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()
    rules: tuple[Rule, ...] = ()
    inserts: tuple[Insert, ...] = ()
    scale: float = 1.0
    stick: Stick | None = None
    legs: tuple[tuple[float, ...], ...] = ()
    view: View | None = None
    keypoints: KeypointTarget | None = None
    earlier: _Document | None = None

    def __post_init__(self) -> None:
        if re.search("[\0\t\n\r\ud800-\udc7f\udd00-\udfff]", self.database or ""):
            raise MotiondbError('"database" is no file name. Write its folders with / between.')


_OWN = [entry.name for entry in fields(_Document)][3:-1]  # what a Plan has too, as it is
_ONLY_IF_SET = (*_OWN[_OWN.index("fit") :], "earlier")
_USUAL: dict[str, object] = {"kept": False, "origin": "database", "facings": None, "scale": 1.0}
_USUAL |= {"reason": None, "push": (), "notes": ()}


def save_plan(plan: Plan, path: PathLike) -> None:
    """Write `plan` as JSON. It names its database relative to itself, if that has been saved."""
    require_type(plan, Plan, "Make one with query or match.")
    check_output(path, (".json",))
    database = plan.database.path
    if database is not None and database.drive == Path(path).resolve().drive:
        database = Path(os.path.relpath(database, Path(path).resolve().parent))
    lines = []
    for key, value in asdict(
        _document(plan, database.as_posix() if database else None), dict_factory=_set
    ).items():
        text = json.dumps(value, ensure_ascii=False)
        if isinstance(value, tuple) and value and isinstance(value[0], dict):  # a line for each
            text = ",\n".join(f"    {json.dumps(item, ensure_ascii=False)}" for item in value)
            text = f"[\n{text}\n  ]"
        if value or key not in _ONLY_IF_SET:
            lines.append(f'  "{key}": {text}')
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def _set(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: value for key, value in pairs if key not in _USUAL or value != _USUAL[key]}


def _document(plan: Plan, database: str | None) -> _Document:
    own = {name: getattr(plan, name) for name in _OWN}
    return _Document(
        FORMAT,
        VERSION,
        database,
        **own,
        earlier=_document(plan.earlier, None) if plan.earlier else None,
    )


def _plan(document: _Document, database: Database) -> Plan:
    own = {name: getattr(document, name) for name in _OWN}
    return Plan(
        database, **own, earlier=_plan(document.earlier, database) if document.earlier else None
    )


def load_plan(path: PathLike, *, database: Database | None = None) -> Plan:
    """Read a plan, and open the database that it names unless one is given."""
    if database is not None:
        require_type(database, Database, "Open its file with open_database.")
    return read_plan(Path(path), (lambda _: database) if database else open_database)


def read_plan(path: Path, opener: Callable[[Path], Database]) -> Plan:
    import pydantic

    content = _content(path)
    try:
        with np.errstate(over="ignore"):  # a path whose length overflows is refused as too long
            document = pydantic.TypeAdapter(_Document).validate_python(content)
        if document.database is None and opener is open_database:
            raise MotiondbError('the plan names no database. Set "database" to its .h5 file.')
        database = opener(path.parent / (document.database or ""))
        try:
            return _plan(document, database)
        except MotiondbError as error:
            named = Path(document.database or "").name
            other = named and database.path and named != database.path.name
            raise MotiondbError(
                f"{error} The plan was made from {named}." if other else str(error)
            ) from None
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        where = " ".join(str(key + 1 if isinstance(key, int) else key) for key in first["loc"])
        cause = first["msg"].replace("Unexpected keyword argument", "no such key")
        cause = cause.replace("a valid tuple", "a list in brackets")
        raise MotiondbError(
            f"at {where}: {cause[0].lower()}{cause[1:]}. Correct it.", path
        ) from None
    except MotiondbError as error:
        raise MotiondbError(str(error), path) from None


def _object(path: Path, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for key, value in pairs:
        if key in content:
            raise MotiondbError(f"{key[:40]!r} is given twice. Remove one.", path)
        content[key] = value
    return content


def _content(path: Path) -> Any:
    try:
        content = json.loads(read_text(path), object_pairs_hook=partial(_object, path))
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON: {error.msg}. Correct it."
        raise MotiondbError(message, path, error.lineno) from None
    except (RecursionError, ValueError):
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise MotiondbError(
            "this is no motiondb plan. Give one that `query` or `match` wrote.", path
        )
    if (version := content.get("version")) != VERSION:
        cause = f"the plan's version is {version!r:.40}, and this release reads {VERSION}."
        raise MotiondbError(f"{cause} Upgrade motiondb.", path)
    for piece in content["pieces"] if isinstance(content.get("pieces"), list) else ():
        for key in ("tempo", "steer") if isinstance(piece, dict) else ():
            if isinstance(piece.get(key), int | float):
                piece[key] = [piece[key]]
    return content
