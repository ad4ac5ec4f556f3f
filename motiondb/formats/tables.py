"""CSV tables, as people and spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motiondb.errors import MotiondbError, suggestion
from motiondb.files import PathLike, read_text, write_text
from motiondb.kernels import Floats, Ints

_DELIMITERS = ",;\t|"
_EMPTY = {"", "nan", "na", "n/a", "#n/a", "null", "none"}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_HEADER_WITHIN = 30  # lines of titles and notes that may stand above the header


@dataclass(frozen=True)
class Table:
    path: Path
    header: tuple[str, ...]  # as written, without stray spaces
    header_line: int
    rows: tuple[tuple[str, ...], ...]
    lines: tuple[int, ...]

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
            plain = cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").removeprefix("'")
            if not _NUMBER.fullmatch(plain):
                cause = f"{cell[:40]!r} in column '{column}' is no number."
                raise self.error(f"{cause} Write it like 1.25, with no unit or grouping.", row)
            values[row] = float(plain)
            if not limits[0] <= values[row] <= limits[1]:
                remedy = "Give a value from {:g} to {:g}.".format(*limits)
                raise self.error(f"'{column}' is {values[row]:g}. {remedy}", row)
        return values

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
    lines = read_text(path).replace("\0", "").split("\n")
    start, delimiter = _find_header(lines, required, path)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    try:
        records = [(start + reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        message = f"this is no CSV table: {error}. Check its quotes."
        raise MotiondbError(message, path, start + reader.line_num) from None
    (_, header), *records = records
    header[0] = header[0].lstrip("# ")
    header = [name[1:] if re.match("'[-=+@]", name) else name for name in header]
    named = [index for index, name in enumerate(header) if name]
    for name in filter(None, header):
        if [other.lower() for other in header].count(name.lower()) > 1:
            raise MotiondbError(f"there are two '{name}' columns. Remove one.", path, start + 1)
    rows, numbers = [], []
    for line, cells in records:
        if not any(cells) or cells[0].startswith("#") or cells == header:
            continue
        if any(cells[len(header) :]):
            cause = f"the row has {len(cells)} cells but the header has {len(header)}."
            remedy = "Remove the extra ones; with decimal commas, separate cells by semicolons."
            raise MotiondbError(f"{cause} {remedy}", path, line)
        cells += [""] * len(header)
        rows.append(tuple(cells[index] for index in named))
        numbers.append(line)
    if not rows:
        raise MotiondbError("there are no rows below the header. Add some.", path, start + 1)
    return Table(path, tuple(header[i] for i in named), start + 1, tuple(rows), tuple(numbers))


def _find_header(
    lines: list[str], required: Sequence[Sequence[str]], path: Path
) -> tuple[int, str]:
    for index, line in enumerate(lines[:_HEADER_WITHIN]):
        for delimiter in _DELIMITERS:
            cells = {cell.strip().strip('#" ').lower() for cell in line.split(delimiter)}
            if any(cells.issuperset(columns) for columns in required):
                return index, delimiter
    first = next((line.strip() for line in lines if line.strip()), None)
    found = "the file is empty." if first is None else f"the file begins {first[:40]!r}."
    wanted = " and ".join(f"'{name}'" for name in required[0])
    raise MotiondbError(f"no header names {wanted}: {found} Add such a header line.", path)


def write_table(path: PathLike, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    # A spreadsheet would run a name that starts like a formula.
    writer.writerow(f"'{name}" if name[:1] in "=+-@" else name for name in header)
    writer.writerows(rows)
    write_text(path, text.getvalue())
