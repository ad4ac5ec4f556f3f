"""Errors, warnings and progress. All go to standard error."""

from __future__ import annotations

import io
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from motiondb.compiling import BEFORE_COMPILING
from motiondb.errors import MotiondbWarning

COMPILING = "Compiling for this first run, which can take a minute. Later runs start at once."

_FIGURES: ContextVar[dict[str, Any]] = ContextVar("figures")


def say(text: str) -> None:
    """One line, whatever the names in it hold."""
    print("".join(c if c.isprintable() else repr(c)[1:-1] for c in text), file=sys.stderr)


def complain(message: str) -> None:
    say(f"error: {message}")


@contextmanager
def session() -> Iterator[None]:
    """Print warnings as plain lines, and never fail on a name that the terminal cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if sys.stderr.isatty():
        BEFORE_COMPILING[:] = [lambda: say(COMPILING)]
    with warnings.catch_warnings():
        warnings.simplefilter("always", MotiondbWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
        yield


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """A function that takes a stage's name, how much is done and its size. Quiet in a pipe."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda stage, done, size: bar.update(
            task, description=stage, completed=done, total=size
        )


@contextmanager
def collecting_figures() -> Iterator[dict[str, Any]]:
    """What a command that is run within the block would print with --json, also if it fails."""
    token = _FIGURES.set({})
    try:
        yield _FIGURES.get()
    finally:
        _FIGURES.reset(token)


def keep_figures(figures: dict[str, Any]) -> None:
    _FIGURES.get({}).update(figures)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
