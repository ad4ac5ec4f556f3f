"""Telling a user why a first run is slow. This imports nothing until a kernel is made."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache

BEFORE_COMPILING: list[Callable[[], None]] = []  # each is called once, if a kernel is not cached
NOT_KEPT: list[str] = []  # the kernels for which no folder can be written to


def announce(not_kept: Iterable[str] = ()) -> None:
    """A kernel is about to be compiled, here or in a worker, which gives its own NOT_KEPT."""
    NOT_KEPT.extend(not_kept)
    while BEFORE_COMPILING:
        BEFORE_COMPILING.pop()()


@cache
def listen() -> None:
    from numba.core import event

    class Teller(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            announce()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Teller())
