"""CSV tables, as people and spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from motiondb.errors import MotiondbError, suggestion
from motiondb.files import PathLike, read_text, write_text
from motiondb.kernels import Floats, Ints
from motiondb.motion import channels

_DELIMITERS = ",;\t|"
_EMPTY = {"", "nan", "na", "n/a", "#n/a", "null", "none"}
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_HEADER_WITHIN = 30  # lines of titles and notes that may stand above the header
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,200 may be 1.2 or 1200
# A spreadsheet's #REF! or #N/A is a cell that failed, and its row must not vanish as a note.
_NOTE = re.compile(r"#(?![A-Z/0]+[!?]$|N/[AV]$|#+$)|```")
_WITH_UNIT = re.compile(r"(.*?\S) ?[(\[]([^()\[\]]*)[)\]]")
_FORMULA = re.compile(r"'*\s*[-=+@]")
_INVISIBLE = dict.fromkeys(map(ord, "\N{ZERO WIDTH SPACE}\N{BYTE ORDER MARK}"))
_UNITS = {
    "facing": "degrees",
    "direction": "degrees",
    "time": "s",
    "x": "m",
    "y": "m",
    "z": "m",
    **dict.fromkeys(("vx", "vy", "vz"), "m/s"),
    "start": "frames",
    "stop": "frames",
}
_SPELLINGS = {"s": "sec(ond)?s?", "m": "met(er|re)s?", "degrees": "deg(ree)?s?|°", "/": "per"}


@dataclass(frozen=True)
class Table:
    path: Path
    header: tuple[str, ...]  # as written, without stray spaces or a unit
    header_line: int
    rows: tuple[tuple[str, ...], ...]
    lines: tuple[int, ...]
    delimiter: str = ","

    def has(self, column: str) -> bool:
        return column.lower() in map(str.lower, self.header)

    def only(self, known: Collection[str]) -> None:
        """Refuse any other column, since it would be ignored."""
        for name in self.header:
            if name.lower() not in known:
                raise self.error(f"no column '{name}'. {suggestion(name, known)}")

    def texts(self, column: str) -> list[str]:
        index = [name.lower() for name in self.header].index(column.lower())
        return [row[index] for row in self.rows]

    def numbers(
        self, column: str, *, required: bool = False, limits: tuple[float, float] = (-1e9, 1e9)
    ) -> Floats:
        """A column's values, with NaN for an empty cell."""
        values = np.full(len(self.rows), np.nan)
        for row, cell in enumerate(self.texts(column)):
            if cell.lower() in _EMPTY:
                if required:
                    raise self.error(f"'{column}' is empty. Fill it in or remove the row.", row)
                continue
            if not _NUMBER.fullmatch(plain := _plain(cell)):
                cause = f"{cell[:40]!r} in column '{column}' is no number."
                raise self.error(f"{cause} Write it like 1.25, with no unit or grouping.", row)
            if _GROUPED.fullmatch(cell) and self._may_group(cell[-4]):
                whole = plain.replace(".", "")
                cause = f"'{cell}' in column '{column}' may be {float(plain):g} or {whole}."
                raise self.error(f"{cause} Write decimals like 1.25 throughout, ungrouped.", row)
            values[row] = float(plain)
            if not limits[0] <= values[row] <= limits[1]:
                remedy = "Give a value from {:g} to {:g}.".format(*limits)
                raise self.error(f"'{column}' is {values[row]:g}. {remedy}", row)
        return values

    def numbers_or_words(self, column: str) -> list[float | str | None]:
        """In lower case, with None for an empty cell. If any is like a number, all must be."""
        cells = [None if cell.lower() in _EMPTY else cell.lower() for cell in self.texts(column)]
        if any(cell and not cell[0].isalpha() for cell in cells):
            return [None if np.isnan(one) else one for one in self.numbers(column).tolist()]
        return list(cells)

    def _may_group(self, mark: str) -> bool:
        """Whether the table leaves it open that `mark` separates thousands."""
        sure, doubtful = self._decimal_marks
        if mark in sure:
            return False
        usual = mark == "." or self.delimiter == ";"
        return not usual or bool((sure | doubtful) - {mark})

    @cached_property
    def _decimal_marks(self) -> tuple[set[str], set[str]]:
        sure: set[str] = set()
        doubtful: set[str] = set()
        for cell in (cell for row in self.rows for cell in row):
            if _NUMBER.fullmatch(_plain(cell)):
                (doubtful if _GROUPED.fullmatch(cell) else sure).update({".", ","} & set(cell))
        return sure, doubtful

    def times(self) -> tuple[Ints, Floats]:
        """The rows in order of their `time`, and those times. Repeats of a row are dropped."""
        times = self.numbers("time", required=True, limits=(0, 1e9))
        order = np.argsort(times, kind="stable")
        repeats = np.flatnonzero(np.diff(times[order]) == 0)
        for first, second in zip(order[repeats], order[repeats + 1], strict=True):
            if self.rows[first] != self.rows[second]:
                cause = f"the time {times[first]:g} is on line {self.lines[first]} too."
                raise self.error(f"{cause} Give each row its own time.", second)
        order = np.delete(order, repeats)
        return order, times[order]

    def error(self, message: str, row: int | None = None) -> MotiondbError:
        """An error at a row, or else at the header."""
        return MotiondbError(
            message, self.path, self.header_line if row is None else self.lines[row]
        )


def read_table(path: PathLike, required: Sequence[Sequence[str]]) -> Table:
    """The table under the first line that names all the columns of any set in `required`."""
    path = Path(path)
    lines = read_text(path).translate(_INVISIBLE).rstrip("\0\x1a").split("\n")
    start, delimiter = _find_header(lines, required, path)
    written = _cells(lines[start].lstrip("# "), delimiter, path, start + 1)
    written[0] = written[0].lstrip("# ")
    header = [_column(cell, path, start + 1) for cell in written]
    for name, count in Counter(name.lower() for name in header).items():
        if name and count > 1:
            raise MotiondbError(f"there are two '{name}' columns. Remove one.", path, start + 1)
    named = [index for index, name in enumerate(header) if name]
    if not any({name.lower() for name in header}.issuperset(columns) for columns in required):
        raise MotiondbError("the header's quotes join its names. Remove them.", path, start + 1)
    rows: list[tuple[str, ...]] = []
    numbers = []
    for line, text in enumerate(lines[start + 1 :], start + 2):
        if _NOTE.match(text.split(delimiter, 1)[0].strip().strip('"')):
            continue
        cells = _cells(text, delimiter, path, line)
        if not any(cells) or cells == written:
            continue
        # A first column with no name numbers the rows. Any other number with no name would be lost.
        unnamed = (cell for name, cell in zip(header[1:], cells[1:], strict=False) if not name)
        if any(cells[len(header) :]) or any(_NUMBER.fullmatch(_plain(cell)) for cell in unnamed):
            cause = f"the row has {len(cells)} cells but the header names {len(named)}."
            remedy = "Remove the extra ones; with decimal commas, separate cells by semicolons."
            raise MotiondbError(f"{cause} {remedy}", path, line)
        cells += [""] * len(header)
        if rows or not _gives_units(header, cells, path, line):
            rows.append(tuple(cells[index] for index in named))
            numbers.append(line)
    if not rows:
        raise MotiondbError("there are no rows below the header. Add some.", path, start + 1)
    names = tuple(header[index] for index in named)
    return Table(path, names, start + 1, tuple(rows), tuple(numbers), delimiter)


def _plain(cell: str) -> str:
    return cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").removeprefix("'")


def _cells(text: str, delimiter: str, path: Path, line: int) -> list[str]:
    # A line is read alone, so that a stray quote cannot swallow the rows below it.
    try:
        cells = next(csv.reader([text + "\n"], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise MotiondbError(f"this is no CSV row: {error}. Shorten it.", path, line) from None
    if cells and cells[-1].endswith("\n"):
        raise MotiondbError("a quote is not closed on its line. Close or remove it.", path, line)
    return [cell.strip() for cell in cells]


def _find_header(
    lines: list[str], required: Sequence[Sequence[str]], path: Path
) -> tuple[int, str]:
    for index, line in enumerate(lines[:_HEADER_WITHIN]):
        for delimiter in _DELIMITERS:
            cells = (cell.strip().strip('#" ').lower() for cell in line.split(delimiter))
            names = {_name_and_unit(cell)[0] for cell in cells}
            if any(names.issuperset(columns) for columns in required):
                return index, delimiter
    first = next((line.strip() for line in lines if line.strip()), None)
    found = "the file is empty." if first is None else f"the file begins {first[:40]!r}."
    wanted = " and ".join(f"'{name}'" for name in required[0])
    remedy = "Add such a header line, with commas between its names."
    raise MotiondbError(f"no header names {wanted}: {found} {remedy}", path)


def _name_and_unit(cell: str) -> tuple[str, str | None]:
    parts = _WITH_UNIT.fullmatch(" ".join(cell.split()))
    return (parts[1], parts[2]) if parts and _unit_of(parts[1]) else (cell, None)


def _column(cell: str, path: Path, line: int) -> str:
    name, unit = _name_and_unit(unescaped(cell))
    if unit is not None:
        _require_unit(name, unit, path, line)
    return name


def _unit_of(column: str) -> str | None:
    try:
        return _UNITS.get(column.lower()) or channels.quantity(column).unit
    except MotiondbError:
        return None


def _spelt(unit: str) -> str:
    unit = unit.lower().strip("()[] ").removeprefix("in ")
    for usual, others in _SPELLINGS.items():
        unit = re.sub(rf"(?<![a-z])({others})(?![a-z])", usual, unit)
    return unit.replace(" ", "")


def _require_unit(column: str, unit: str, path: Path, line: int) -> None:
    if _spelt(unit) != (own := _unit_of(column)):
        cause = f"'{column}' is given in {unit.strip('()[] ')[:40]!r}, but is read in {own}."
        raise MotiondbError(f"{cause} Convert its values, and write ({own}).", path, line)


def _gives_units(header: list[str], cells: list[str], path: Path, line: int) -> bool:
    # Such a row has no digits and at least one right unit. Its other units must be right too.
    given = {name: cell for name, cell in zip(header, cells, strict=False) if _unit_of(name)}
    right = any(_spelt(cell) == _unit_of(name) for name, cell in given.items())
    if not right or any(map(str.isdigit, "".join(cells))):
        return False
    for name, cell in given.items():
        if cell not in ("", "-"):
            _require_unit(name, cell, path, line)
    return True


def write_table(path: PathLike, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(escaped, header))
    writer.writerows(rows)
    write_text(path, text.getvalue())


def escaped(name: str) -> str:
    """For a cell. A spreadsheet would run a name that starts like a formula."""
    return f"'{name}" if _FORMULA.match(name) else name


def unescaped(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
