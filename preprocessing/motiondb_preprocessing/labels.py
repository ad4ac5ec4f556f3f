"""The labels file: what the user says about each clip."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motiondb.errors import MotiondbError, suggestion
from motiondb.files import clip_file, clip_stem
from motiondb.formats.tables import Table, read_table

NAME = "labels.csv"
COLUMNS = ("clip", "tags", "start", "stop", "loop", "speed", "contact")
_ANSWERS = {"": None} | dict.fromkeys(("1", "true", "yes", "y", "x"), True)
_ANSWERS |= dict.fromkeys(("0", "false", "no", "n"), False)


@dataclass(frozen=True)
class Label:
    """One row. `frames` are the file's own, and `where` names the row in messages."""

    where: str
    tags: tuple[str, ...] = ()
    frames: tuple[int | None, int | None] = (None, None)
    loop: bool | None = None
    speed: float | None = None
    contact: str = ""  # a joint that rests there

    def range(self, frames: int) -> slice:
        start, stop, _ = slice(*self.frames).indices(frames)
        if start >= stop:
            cause = "the clip has no frames in that range."
            raise MotiondbError(
                f"{cause} Give a start and a later stop within 0:{frames}.", self.where
            )
        return slice(start, stop)


def find_labels(files: Mapping[str, Path]) -> list[Path]:
    """The labels files beside the sources, and in the folders above them that were given."""
    nearest = {(path.parent, len(Path(name).parts)): None for name, path in files.items()}
    folders = {
        folder.resolve(): folder
        for parent, depth in nearest
        for folder in (parent, *parent.parents)[:depth]
    }
    beside = (path for folder in folders.values() for path in folder.glob("*.[cC][sS][vV]"))
    return sorted(path for path in beside if path.name.lower() == NAME)


def read_labels(
    path: Path, files: Mapping[str, Path], note: Callable[[str], None]
) -> dict[str, list[Label]]:
    """The rows for each of `files`, by its name. A row for no file at all is noted."""
    table = read_table(path, [("clip",)])
    for name in (name for name in table.header if name.lower() not in COLUMNS):
        note(f"{path}: the column '{name}' is ignored. {suggestion(name, COLUMNS)}")
    known = _spellings(files, path.parent.resolve())
    unused = {key for other in path.parent.glob("*.*") for key in _keys(other.name)}
    labels: dict[str, list[Label]] = {}
    for row, (clip, label) in enumerate(zip(table.texts("clip"), _rows(table), strict=True)):
        key = _folded(clip.replace("\\", "/").removeprefix("./"))
        names = next((tier[key] for tier in known if key in tier), [])
        if len(names) > 1:
            cause = f"'{clip}' could be '{names[0]}' or '{names[1]}'."
            raise table.error(f"{cause} Give its path below the source folder.", row)
        if names:
            labels.setdefault(names[0], []).append(label)
        elif key not in unused:
            note(
                f"{label.where}: no clip '{clip}', so the row is ignored. {suggestion(clip, files)}"
            )
    return labels


def _keys(name: str) -> tuple[str, str]:
    return _folded(name), _folded(clip_stem(name))


def _folded(name: str) -> str:
    """macOS may store an accent apart from its letter, while a spreadsheet joins them."""
    return unicodedata.normalize("NFC", name.casefold())


def _spellings(files: Mapping[str, Path], folder: Path) -> list[dict[str, list[str]]]:
    """The files that each spelling could mean, the surest kind of spelling first."""
    tiers: list[dict[str, list[str]]] = [{}, {}, {}, {}]
    for name, path in files.items():
        real = path.parent.resolve() / path.name
        beside = real.relative_to(folder).as_posix() if real.is_relative_to(folder) else ""
        spellings = beside, name, path.name, clip_file(path)[1] or ""
        for tier, spelling in zip(tiers, spellings, strict=True):
            for key in filter(None, dict.fromkeys(_keys(spelling))):
                tier.setdefault(key, []).append(name)
    return tiers


def _rows(table: Table) -> list[Label]:
    def texts(column: str) -> list[str]:
        return table.texts(column) if table.has(column) else [""] * len(table.rows)

    def numbers(column: str, most: float) -> list[float | None]:
        values = (
            table.numbers(column, limits=(0, most))
            if table.has(column)
            else [np.nan] * len(table.rows)
        )
        return [None if np.isnan(value) else float(value) for value in values]

    labels = []
    columns = (
        texts("tags"),
        numbers("start", 1e9),
        numbers("stop", 1e9),
        texts("loop"),
        numbers("speed", 50),
        texts("contact"),
    )
    for row, (tags, start, stop, loop, speed, contact) in enumerate(zip(*columns, strict=True)):
        if loop.lower() not in _ANSWERS:
            raise table.error(f"'loop' is '{loop}'. Write yes or no, or leave it empty.", row)
        if any(end is not None and not end.is_integer() for end in (start, stop)):
            raise table.error("start and stop count the file's frames. Give whole numbers.", row)
        labels.append(
            Label(
                f"{table.path}:{table.lines[row]}",
                tuple(tags.lower().translate(str.maketrans(",;()", "    ")).split()),
                (None if start is None else int(start), None if stop is None else int(stop)),
                _ANSWERS[loop.lower()],
                speed,
                contact,
            )
        )
    return labels
