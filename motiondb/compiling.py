"""Telling a user why a first run is slow. This imports nothing until a kernel is made."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

BEFORE_COMPILING: list[Callable[[], None]] = []  # each is called once, if a kernel is not cached


@cache
def listen() -> None:
    from numba.core import event

    class Teller(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            while BEFORE_COMPILING:
                BEFORE_COMPILING.pop()()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Teller())
