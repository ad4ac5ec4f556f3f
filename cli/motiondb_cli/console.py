"""What a command says: errors, warnings and progress on standard error, and its figures."""

from __future__ import annotations

import io
import json
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

from motiondb.compiling import BEFORE_COMPILING, NOT_KEPT
from motiondb.errors import MotiondbWarning
from motiondb.progress import Progress, listening

COMPILING = "Compiling for this first run, which can take a minute. Later runs start at once."
COMPILING_AGAIN = (
    "Compiling, which can take a minute. No folder can keep the result for later runs: "
    "set NUMBA_CACHE_DIR to one that you can write to."
)

_COMMAND: ContextVar[object] = ContextVar("command")
_FIGURES: ContextVar[dict[str, Any]] = ContextVar("figures")


def say(text: str) -> None:
    """One line, whatever the names in it hold."""
    print("".join(c if c.isprintable() else repr(c)[1:-1] for c in text), file=sys.stderr)


def complain(message: str) -> None:
    say(f"error: {message}")


@contextmanager
def session(*, own_process: bool = False) -> Iterator[None]:
    """One command. Warnings are plain lines, and long steps show on a terminal.

    It never fails on a name that the terminal cannot show.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings(), progress() as bar, listening(bar), ExitStack() as stack:
        stack.callback(_COMMAND.reset, _COMMAND.set(object()))
        if own_process or sys.stderr.isatty():
            own = sys.stderr  # and not that of the batch's job which happens to compile
            BEFORE_COMPILING[:] = [
                lambda: print(COMPILING_AGAIN if NOT_KEPT else COMPILING, file=own, flush=True)
            ]
        warnings.simplefilter("always", MotiondbWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
        yield


def command() -> object:
    """The same throughout a session, and never again."""
    return _COMMAND.get(None) or object()


@contextmanager
def progress() -> Iterator[Progress]:
    """A function that takes a stage's name, how much is done and its size. Quiet in a pipe."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from motiondb_cli.bar import Above, showing

    stream: object = sys.stderr
    if isinstance(stream, Above):
        yield stream.bar
    else:
        with showing() as bar:
            yield bar


@contextmanager
def collecting_figures() -> Iterator[dict[str, Any]]:
    """What a command that is run within the block would print with --json, also if it fails."""
    token = _FIGURES.set({})
    try:
        yield _FIGURES.get()
    finally:
        _FIGURES.reset(token)


def give_figures(figures: dict[str, Any], as_json: bool) -> None:
    """They are kept for a batch's manifest, and printed if --json asks for them."""
    _FIGURES.get({}).update(figures)
    if as_json:
        print(json.dumps(figures, indent=2, default=os.fspath))
