"""Arrays that stay in a database's file, and are checked a block at a time as they are used."""

from __future__ import annotations

import json
import math
import mmap
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from motiondb.database.lazy import Lazy, in_chunks
from motiondb.errors import MotiondbError
from motiondb.kernels import Ints

BLOCK_BYTES = 2**17  # smaller blocks read less that is not needed, and take longer to list
PARSING_ERRORS = (KeyError, ValueError, TypeError, IndexError, AttributeError, OverflowError)


class DamagedDatabaseError(MotiondbError):
    """The file is one of ours, unlike a foreign or newer one, and so may be built again."""


def damaged(cause: object, path: Path) -> DamagedDatabaseError:
    return DamagedDatabaseError(f"the database is damaged: {cause} Build it again.", path)


def rows_in_a_block(values: Any) -> int:
    return max(BLOCK_BYTES // max(values[:1].nbytes, 1), 1)


def checksums(values: Any, block_rows: int, blocks: Ints | None = None) -> Ints:
    """The CRC-32 of each of these blocks of a C-ordered array, or of all."""
    wanted = range(-(-len(values) // block_rows)) if blocks is None else blocks.tolist()
    sums = np.empty(len(wanted), np.uint32)

    def work(some: slice) -> None:
        sums[some] = [zlib.crc32(values[at * block_rows :][:block_rows]) for at in wanted[some]]

    in_chunks(work, len(sums), 4)
    return sums


class _InFile(Lazy):
    """Its tests wait for its first use."""

    def __init__(self, path: Path, shape: tuple[int, ...]) -> None:
        self.path, self.shape = path, shape
        self._tests: dict[str, Callable[[Any], object]] = {}

    def require(self, holds: Callable[[Any], object], fault: str) -> None:
        self._tests[fault] = holds
        if "whole" in vars(self):
            super().require(holds, fault)

    def _tested(self, value: Any) -> Any:
        for fault, holds in list(self._tests.items()):
            if not holds(value):
                raise damaged(fault, self.path)
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return _same, (self.whole,)


class Mapped(_InFile):
    """Every process that maps the file shares its pages. A version 1 array is one block."""

    def __init__(self, memory: mmap.mmap, dataset: Any, path: Path) -> None:
        super().__init__(path, dataset.shape)
        self.name, self._memory, size = dataset.name[1:], memory, math.prod(self.shape)
        offset = dataset.id.get_offset() if size else 0
        self._values = np.frombuffer(memory, dataset.dtype, size, offset).reshape(self.shape)
        self._sums = np.atleast_1d(dataset.attrs["crc32"])
        self._block_rows = int(dataset.attrs.get("block_rows", max(len(self), 1)))
        self._unchecked = np.ones(-(-len(self) // max(self._block_rows, 1)), bool)
        if self._block_rows < 1 or self._sums.ndim > 1 or len(self._sums) < len(self._unchecked):
            raise MotiondbError(f"'{self.name}' lacks checksums.")

    def __getitem__(self, rows: Any) -> Any:
        """`rows` is a slice or an array of them. Only the blocks that they lie in are read."""
        if self._tests or "whole" in vars(self):
            return self.whole[rows]
        if self._unchecked.any():
            touched = np.zeros_like(self._unchecked)
            if not isinstance(rows, slice):
                touched[np.asarray(rows) % len(self) // self._block_rows] = True
            elif own := range(len(self))[rows]:
                first, last = sorted(end // self._block_rows for end in (own[0], own[-1]))
                touched[first : last + 1] = True
            self._check(np.flatnonzero(touched & self._unchecked))
        return np.require(self._values[rows], requirements="A")

    def check(self) -> None:
        """Read all of it, and refuse it if it is damaged."""
        _ = self.whole

    def _whole(self) -> Any:
        self._check(np.flatnonzero(self._unchecked))
        return self._tested(np.require(self._values, requirements="A"))

    def _check(self, blocks: Ints) -> None:
        if not len(blocks):
            return
        if self._memory.size() < len(self._memory):  # reading past its end would kill the process
            raise damaged("it was cut short while it was open.", self.path)
        if (checksums(self._values, self._block_rows, blocks) != self._sums[blocks]).any():
            raise damaged(f"'{self.name}' fails its checksum.", self.path)
        self._unchecked[blocks] = False


class Listed(_InFile):
    """A JSON list of `count` items, each of which `parse` makes into a value."""

    def __init__(self, text: Mapped, count: int, parse: Callable[[Any], Any]) -> None:
        super().__init__(text.path, (count,))
        self.text, self._parse = text, parse

    def _whole(self) -> tuple[Any, ...]:
        try:
            if len(items := json.loads(self.text.whole.tobytes())) == len(self):
                return self._tested(tuple(map(self._parse, items)))
        except PARSING_ERRORS:
            pass
        raise damaged(f"'{self.text.name}' cannot be understood.", self.path)


def _same(value: Any) -> Any:
    return value
