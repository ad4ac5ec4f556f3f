"""Fields of a database that are read, checked or unpacked only when they are first used."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import fields
from typing import Any, Generic, Self, TypeVar, overload

import numpy as np

from motiondb.errors import MotiondbError, suggestion
from motiondb.threads import in_shares

CHUNK_ROWS = 2**13  # worked on at a time, which keeps temporaries in the cache
MISFIT = "its arrays do not fit together."  # the store adds the file and the remedy

_Value = TypeVar("_Value")


class Lazy(ABC):
    """Stands for its `whole`. `shape` is known before that is."""

    shape: tuple[int, ...]

    @property
    def whole(self) -> Any:
        # Python 3.11's cached_property holds one lock for all, which `_whole`'s threads would need.
        if (value := vars(self).get("whole")) is None:
            if isinstance(value := self._whole(), np.ndarray):
                value.flags.writeable = False
            value = vars(self).setdefault("whole", value)
        return value

    @abstractmethod
    def _whole(self) -> Any: ...

    def __len__(self) -> int:
        return self.shape[0]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "whole"}

    def require(self, holds: Callable[[Any], object], fault: str) -> None:
        if not holds(self.whole):
            raise MotiondbError(fault)


class Unpacking(Lazy):
    """A float32 array in a smaller form. Any of its rows can be had without the others."""

    @abstractmethod
    def __getitem__(self, rows: Any) -> Any:
        """`rows` is a slice or an array of them."""

    def _whole(self) -> Any:
        out = np.empty(self.shape, np.float32)
        in_chunks(lambda rows: out.__setitem__(rows, self[rows]), len(out))
        return out


class Field(Generic[_Value]):
    """A dataclass field that may be given a Lazy, and then shows its whole."""

    def __init__(self, *default: _Value) -> None:
        self._default = default

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, owner: None, kind: type) -> Self: ...
    @overload
    def __get__(self, owner: object, kind: type) -> _Value: ...
    def __get__(self, owner: object, kind: type) -> Any:
        if owner is None:  # a dataclass asks for the default
            if not self._default:
                raise AttributeError(self._name)
            return self._default[0]
        value = owner.__dict__[self._name]
        return value.whole if isinstance(value, Lazy) else value

    def __set__(self, owner: object, value: _Value | Lazy) -> None:
        if isinstance(value, np.ndarray):
            value.flags.writeable = False
        owner.__dict__[self._name] = value


class Holder:
    """A frozen dataclass with such fields. `dataclasses.replace` would unpack them all."""

    def held(self, name: str) -> Any:
        """The field `name` as it was given, which may still be packed or in its file."""
        try:
            return self.__dict__[name]
        except KeyError:
            remedy = suggestion(name, self.__getstate__())
            raise MotiondbError(f"there is no array '{name}'. {remedy}") from None

    def changed(self, **changes: Any) -> Self:
        """A copy with these fields replaced. The others stay packed."""
        return type(self)(**self.__getstate__() | changes)

    def __getstate__(self) -> dict[str, Any]:
        """Without what was worked out from it, some of which cannot leave this process."""
        return {one.name: self.held(one.name) for one in fields(self)}  # type: ignore[arg-type]

    def __setstate__(self, state: dict[str, Any]) -> None:
        own = {one.name for one in fields(self)} & set(state)  # type: ignore[arg-type]
        self.__init__(**{name: state[name] for name in own})  # type: ignore[misc]


def whole_of(value: Any) -> Any:
    return value.whole if isinstance(value, Lazy) else value


def require(value: Any, holds: Callable[[Any], object], fault: str) -> None:
    """Refuse a value that fails the test: now, or if it is still in a file, on its first use."""
    if isinstance(value, Lazy):
        value.require(holds, fault)
    elif not holds(value):
        raise MotiondbError(fault)


def in_chunks(work: Callable[[slice], object], rows: int, size: int = CHUNK_ROWS) -> None:
    """Call `work` on every chunk of the rows, on all cores."""

    def share(first: int, stop: int) -> None:
        for chunk in range(first, stop):
            work(slice(chunk * size, min((chunk + 1) * size, rows)))

    in_shares(share, -(-rows // size), least=4)


def everywhere(holds: Callable[[slice], Any], rows: int) -> bool:
    """Whether a test holds for all of every chunk of the rows."""
    results: list[bool] = []
    in_chunks(lambda chunk: results.append(bool(np.all(holds(chunk)))), rows, 2**16)
    return all(results)
