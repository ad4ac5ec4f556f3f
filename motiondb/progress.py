"""How far a long step has come, for whoever listens. The library itself shows nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Progress = Callable[[str, int, int], None]  # a stage's name, how much of it is done, and its size

_LISTENER: ContextVar[Progress | None] = ContextVar("listener", default=None)


def tell(stage: str, done: int, size: int) -> None:
    if listener := _LISTENER.get():
        listener(stage, done, size)


@contextmanager
def listening(listener: Progress) -> Iterator[None]:
    """`listener` hears of the long steps that this thread takes within the block."""
    token = _LISTENER.set(listener)
    try:
        yield
    finally:
        _LISTENER.reset(token)
