"""Controls: a blend space's parameters over time."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from motiondb.errors import MotiondbError, in_file, require_between
from motiondb.files import PathLike
from motiondb.formats.tables import Table, read_table
from motiondb.formats.toml_tables import spelt
from motiondb.kernels import Ints, Numbers
from motiondb.plan.targets import MAX_SECONDS

Cell = float | str | None


@dataclass(frozen=True, eq=False)
class Controls:
    """A BlendSpace's parameters over time, as rows that are each held until the next.

    `times` are seconds, and the last ends the run. `columns` has a value for each time, by its
    parameter's name. None leaves it as it was.
    """

    times: Numbers
    columns: Mapping[str, Sequence[Cell]]
    _source: tuple[Table, Ints] | None = field(default=None, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        try:
            times = np.array(self.times, float)
            if times.ndim != 1 or any(len(own) != len(times) for own in self.columns.values()):
                raise ValueError
        except (AttributeError, OverflowError, TypeError, ValueError):
            cause = "controls need a value of each parameter for each time."
            raise MotiondbError(
                f"{cause} Give like Controls([0, 5], {{'speed': [1, 1]}})."
            ) from None
        columns = {spelt(name): own for name, own in self.columns.items()}
        if len(columns) < len(self.columns):
            raise MotiondbError("two columns name the same parameter. Remove one.")
        object.__setattr__(self, "columns", columns)
        if not len(times) or not (np.diff(times) > 0).all():
            raise MotiondbError("the controls' times do not rise. Give each row a later time.")
        for time in (times[0], times[-1]):
            require_between("a time of the controls", time, 0, MAX_SECONDS, "seconds")

    @classmethod
    def read(cls, path: PathLike) -> Controls:
        """From a CSV file with time, and any of speed, turn_rate, direction and the user's own."""
        table = read_table(path, [("time",)])
        order, times = table.times()
        cells = {spelt(name): table.numbers_or_words(name) for name in table.header}
        if len(cells) < len(table.header):
            raise table.error("two columns name the same parameter. Remove one.")
        columns = {name: [own[row] for row in order] for name, own in cells.items()}
        del columns["time"]
        with in_file(path):
            return cls(times.tolist(), columns, _source=(table, order))

    def row(self, number: int) -> dict[str, float | str]:
        """The values that this row gives, by their parameters' names."""
        cells = ((name, own[number]) for name, own in self.columns.items())
        return {name: cell for name, cell in cells if cell is not None and cell == cell}

    def rows_at(self, fps: float, frames: int) -> Ints:
        """(frames,): the row that holds at each frame. The first one holds from the start."""
        later = np.multiply(self.times[1:], fps)
        return np.searchsorted(later, np.arange(frames) + 1e-3)

    def scaled(self, factor: float) -> Controls:
        """For a body `factor` times as large: the speeds are multiplied by it."""

        def scaled(cell: Cell) -> Cell:
            return cell if cell is None or isinstance(cell, str) else cell * factor

        if "speed" not in self.columns or math.isclose(factor, 1):
            return self
        return replace(
            self, columns={**self.columns, "speed": [*map(scaled, self.columns["speed"])]}
        )

    def located(self, message: str, row: int | None = None) -> str:
        """The message with the row's time, or with the line of the row or header in its file."""
        if self._source:
            table, order = self._source
            return str(table.error(message, None if row is None else order[row]))
        return message if row is None else f"at {self.times[row]:g} s: {message}"
