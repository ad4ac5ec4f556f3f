"""The one error and the one warning that motiondb raises."""

from __future__ import annotations

import difflib
import math
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

Where = str | os.PathLike[str] | None

_HELD: ContextVar[list[str] | None] = ContextVar("held", default=None)


class MotiondbError(Exception):
    """Bad input. The message is one line: the file and line, the cause, and the remedy."""

    def __init__(self, message: str, file: Where = None, line: int | None = None) -> None:
        super().__init__(_located(message, file, line))


class MotiondbWarning(UserWarning):
    """The work went on, but a guess was made or a request was not met in full."""


def warn(message: str, file: Where = None, line: int | None = None) -> None:
    if (held := _HELD.get()) is not None:
        held.append(_located(message, file, line))
    else:
        warnings.warn(_located(message, file, line), MotiondbWarning, stacklevel=3)


@contextmanager
def held_warnings() -> Iterator[list[str]]:
    """This thread's warnings within the block are put in the list instead. Others' are not."""
    token = _HELD.set(held := list[str]())
    try:
        yield held
    finally:
        _HELD.reset(token)


@contextmanager
def in_file(file: Where, line: int | None = None) -> Iterator[None]:
    """An error within the block, which names no file of its own, is given this one."""
    try:
        yield
    except MotiondbError as error:
        raise MotiondbError(str(error), file, line) from None


def suggestion(word: str, known: Iterable[str]) -> str:
    """The remedy for a misspelt `word`: the nearest known one, or else a list of them."""
    by_lower = {name.lower(): name for name in known}
    if near := difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=0.7):
        return f"Did you mean '{by_lower[near[0]]}'?"
    if not (names := list(by_lower.values())):
        return "There are none to choose from, so leave it out."
    return f"Use one of: {', '.join(names[:24])}{', ...' if len(names) > 24 else ''}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(texts: Sequence[str], most: int) -> str:
    """Like "a, b and 3 more"."""
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def require_between(name: str, value: float, least: float, most: float, unit: str = "") -> None:
    """Refuse a setting that is out of range or no number."""
    if math.isnan(value) or not least <= value <= most:
        limits = f"from {least:g} to {most:g} {unit}".rstrip()
        raise MotiondbError(f"{name} is {value:g}. Give a value {limits}.")


def require_number(name: str, value: object, least: float, most: float, unit: str = "") -> float:
    """As `require_between`, for a value of any type."""
    try:
        number = math.nan if isinstance(value, str) else float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        number = math.nan
    except OverflowError:
        number = math.inf
    if math.isnan(number):
        raise MotiondbError(f"{name} is {value!r:.40}. Give a number{f' of {unit}' * bool(unit)}.")
    if not least <= number <= most:
        require_between(name, number, least, most, unit)
    return number


def require_type(value: object, kind: type, remedy: str) -> None:
    if not isinstance(value, kind):
        wanted, given = (
            f"a{'n' * (name[0] in 'aeiouAEIOU')} {name}"
            for name in (kind.__name__, type(value).__name__)
        )
        raise MotiondbError(f"{wanted} is needed, not {given}. {remedy}")


def _located(message: str, file: Where, line: int | None) -> str:
    if file is None:
        return message
    return f"{os.fspath(file)}{f':{line}' if line else ''}: {message}"
