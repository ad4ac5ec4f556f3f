"""The user's own parameters of each clip, such as a style or a mood."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import numpy as np

from motiondb.database.clip import Clip, no_such_clip
from motiondb.database.database import Database
from motiondb.errors import MotiondbError
from motiondb.files import PathLike
from motiondb.formats.tables import read_table
from motiondb.formats.toml_tables import spelt
from motiondb.kernels import Floats

MEASURED = ("speed", "turn_rate", "direction")
MOST_PARAMETERS = 16

Given = PathLike | Mapping[str, Mapping[str, float | str]] | None
_Row = tuple[list[Clip], tuple[float, float], dict[str, float | str]]


@dataclass(frozen=True, eq=False)
class OwnParameters:
    """A column of words gives a parameter `column.word` for each word but its `plain` one."""

    names: tuple[str, ...] = ()
    plain: Mapping[str, str] = field(default_factory=dict)
    rows: tuple[tuple[float, float, Floats], ...] = ()  # frames of the database, and values

    def at(self, frames: Floats) -> Floats:
        """(frames, names). A later row goes over an earlier one, and with no row they are 0."""
        values = np.zeros((len(frames), len(self.names)))
        for start, stop, own in self.rows:
            within = ((frames >= start) & (frames < stop))[:, None] & ~np.isnan(own)
            values = np.where(within, own, values)
        return values


def own_parameters(db: Database, given: Given) -> OwnParameters:
    if given is None:
        return OwnParameters()
    rows = _mapped(db, given) if isinstance(given, Mapping) else _read(db, given)
    names, plain = list[str](), dict[str, str]()
    for column in dict.fromkeys(name for _, _, values in rows for name in values):
        if column in (*MEASURED, "time"):
            raise MotiondbError(f"'{column}' is measured, and cannot be given. Rename it.")
        cells = [values[column] for _, _, values in rows if column in values]
        if words := Counter(cell for cell in cells if isinstance(cell, str)):
            if words.total() < len(cells):
                raise MotiondbError(f"'{column}' has both numbers and words. Give one kind.")
            named = {clip.source for clips, _, own in rows if column in own for clip in clips}
            everywhere = len(named) == len({clip.source for clip in db.clips})
            plain[column] = words.most_common(1)[0][0] if everywhere else ""
            names += [f"{column}.{word}" for word in words if word != plain[column]]
        else:
            names.append(column)
    if len(names) > MOST_PARAMETERS:
        cause = f"there are {len(names)} parameters, over the limit of {MOST_PARAMETERS}."
        raise MotiondbError(f"{cause} Give fewer columns or words.")

    def value(name: str, values: Mapping[str, float | str]) -> float:
        column, word = next(
            ((own, name[len(own) + 1 :]) for own in plain if name.startswith(f"{own}.")), (name, "")
        )
        cell = values.get(column, np.nan)
        return float(cell == word) if isinstance(cell, str) else cell

    ranges = [
        (*_frames(db, clip, frames), np.array([value(name, values) for name in names]))
        for clips, frames, values in rows
        for clip in clips
    ]
    return OwnParameters(tuple(names), plain, tuple(ranges))


def _frames(db: Database, clip: Clip, frames: tuple[float, float]) -> tuple[float, float]:
    own = clip.start + (np.divide(frames, clip.source_fps) - clip.first_second) * db.fps
    return max(own[0], clip.start), min(own[1], clip.stop)


def _clips(db: Database, name: str) -> list[Clip]:
    key = name.replace("\\", "/").removeprefix("./").casefold()
    for shortened in (str, lambda source: PurePosixPath(source).name):
        found = [
            clip
            for known, clips in db.clips_by_name.items()
            if shortened(known).casefold() == key
            for clip in clips
        ]
        if len(sources := sorted({clip.source for clip in found})) > 1:
            raise MotiondbError(f"'{name}' could be '{sources[0]}' or '{sources[1]}'. Say which.")
        if found:
            return found
    raise no_such_clip(name, db.clips)


def _mapped(db: Database, given: Mapping[str, Mapping[str, float | str]]) -> list[_Row]:
    rows: list[_Row] = []
    for name, values in given.items():
        try:
            own = {
                spelt(key): spelt(cell) if isinstance(cell, str) else float(cell)
                for key, cell in values.items()
            }
            if not all(isinstance(cell, str) or abs(cell) < 1e9 for cell in own.values()):
                raise ValueError
        except (AttributeError, OverflowError, TypeError, ValueError):
            cause = f"the parameters of '{name}' are {values!r:.60}."
            raise MotiondbError(f"{cause} Give numbers or words, like {{'mood': 1}}.") from None
        rows.append((_clips(db, name), (0, np.inf), own))
    return rows


def _read(db: Database, path: PathLike) -> list[_Row]:
    table = read_table(path, [("clip",)])
    columns = {spelt(name): name for name in table.header}
    if not (names := [name for name in columns if name not in ("clip", "start", "stop")]):
        raise table.error("there is no parameter. Add a column, like mood.")
    for name in {*names} & {*MEASURED, "time"}:
        raise table.error(f"'{name}' is measured, and cannot be given. Rename or remove it.")
    starts, stops = (
        np.nan_to_num(table.numbers(name, limits=(0, 1e9)), nan=none)
        if table.has(name)
        else np.full(len(table.rows), none)
        for name, none in (("start", 0.0), ("stop", 1e12))
    )
    cells = {name: table.numbers_or_words(columns[name]) for name in names}
    rows: list[_Row] = []
    for row, clip in enumerate(table.texts("clip")):
        if starts[row] >= stops[row]:
            raise table.error("the range is empty. Give a start and a later stop.", row)
        given = ((name, own[row]) for name, own in cells.items())
        values = {
            name: spelt(cell) if isinstance(cell, str) else cell
            for name, cell in given
            if cell is not None
        }
        try:
            rows.append((_clips(db, clip), (starts[row], stops[row]), values))
        except MotiondbError as error:
            raise table.error(str(error), row) from None
    return rows
