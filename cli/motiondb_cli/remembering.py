"""What a process has read, kept for its later commands while the files stay as they were."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from motiondb.errors import held_warnings, warn
from motiondb.files import unreadable
from motiondb.motion.motion import Motion
from motiondb_cli import console

MOST_BYTES = 2**30  # in each worker, against reading a file again
LEAST_BYTES = 2**17  # that any value counts for
DERIVED = 4  # a motion's size with all that is later worked out from it, over its own

_Value = TypeVar("_Value")


@dataclass
class _Kept:
    value: Any
    stamps: list[object]
    warnings: list[str]
    size: int
    command: object = None  # the last to use it


class Memory:
    """The least recently used value goes first, but none that the running command has used."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, _Kept] = OrderedDict()
        self._size = 0

    def get(
        self,
        key: Hashable,
        files: Iterable[Path | None],
        read: Callable[[], _Value],
        size: Callable[[_Value], int],
    ) -> _Value:
        """What `read` makes of `files`. Each command hears its warnings once, whichever read it."""
        stamps: list[object] = [_stamp(file) for file in files if file is not None]
        if key in self._kept and self._kept[key].stamps != stamps:
            self._forget(key)
        if (kept := self._kept.get(key)) is None:
            try:
                with held_warnings() as said:
                    value = read()
            except Exception:
                _repeat(said)
                raise
            kept = self._kept[key] = _Kept(value, stamps, said, max(size(value), LEAST_BYTES))
            self._size += kept.size
        self._kept.move_to_end(key)
        if kept.command is not (command := console.command()):
            kept.command = command
            _repeat(kept.warnings)
        while self._size > MOST_BYTES:
            oldest = next(iter(self._kept))
            if self._kept[oldest].command is command:
                break
            self._forget(oldest)
        return kept.value

    def _forget(self, key: Hashable) -> None:
        self._size -= self._kept.pop(key).size


MEMORY = Memory()


def size_of_motion(motion: Motion) -> int:
    return DERIVED * (motion.rotations.nbytes + motion.translations.nbytes)


def _repeat(warnings: list[str]) -> None:
    for warning in warnings:
        warn(warning)


def _stamp(path: Path) -> object:
    """Changes whenever the file does. A copy can keep the first time, but not the second."""
    try:
        status = path.stat()
    except OSError as error:
        raise unreadable(path, error) from None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
