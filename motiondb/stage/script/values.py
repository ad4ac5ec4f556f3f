"""The kinds of value that a script's attributes take: how each is read, and its schema type."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from motiondb.errors import MotiondbError, require_between, suggestion
from motiondb.formats.colours import named_colour

# A name never looks like a number, so an attribute may hold either.
NAME_PATTERN = r"[^\s0-9+\-.].{0,79}"
_NUMBER = r"[+\-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+\-]?[0-9]+)?"
MOST_METRES = 10_000.0


@dataclass(frozen=True)
class Value:
    """`read` takes the attribute's name and its text. `facets` restrict the schema's `base`."""

    read: Callable[[str, str], Any]
    base: str = "token"
    facets: tuple[tuple[str, str], ...] = ()


def _numbers(text: str) -> list[float] | None:
    parts = re.split(r"\s*,\s+|\s+", text.replace("\N{MINUS SIGN}", "-"))
    if all(len(part) < 40 and re.fullmatch(_NUMBER, part) for part in parts):
        return list(map(float, parts))
    return None


def number(least: float, most: float, unit: str = "", *, whole: bool = False) -> Value:
    def read(name: str, text: str) -> float:
        if len(found := _numbers(text) or []) != 1 or (whole and not found[0].is_integer()):
            remedy = f"Give a {'whole ' * whole}number{f' of {unit}' * bool(unit)}"
            raise MotiondbError(f"{name} is {text!r:.40}. {remedy}, like {min(most, 2):g}.")
        require_between(name, found[0], least, most, unit)
        return int(found[0]) if whole else found[0]

    limits = ("minInclusive", f"{least:g}"), ("maxInclusive", f"{most:g}")
    return Value(read, "integer" if whole else "double", limits)


def numbers(*counts: int, meaning: str, or_name: bool = False) -> Value:
    def read(name: str, text: str) -> tuple[float, ...] | str:
        if or_name and re.fullmatch(NAME_PATTERN, text):
            return text
        if len(found := _numbers(text) or []) not in counts:
            remedy = f"Give {'a name, or ' * or_name}{meaning}, with spaces between."
            raise MotiondbError(f"{name} is {text!r:.40}. {remedy}")
        require_between(name, max(found, key=abs), -MOST_METRES, MOST_METRES)
        return tuple(found)

    pattern = f"{_NUMBER}(,? {_NUMBER}){{{min(counts) - 1},{max(counts) - 1}}}"
    return Value(read, facets=(("pattern", pattern + f"|{NAME_PATTERN}" * or_name),))


def choice(*words: str) -> Value:
    def read(name: str, text: str) -> str:
        if (word := {own.lower(): own for own in words}.get(text.lower())) is None:
            raise MotiondbError(f"{name} is {text!r:.40}. {suggestion(text[:80], words)}")
        return word

    return Value(read, facets=tuple(("enumeration", word) for word in words))


def _name(name: str, text: str) -> str:
    if not re.fullmatch(NAME_PATTERN, text):
        remedy = "Give a name of up to 80 characters that begins with a letter."
        raise MotiondbError(f"{name} is {text!r:.40}. {remedy}")
    return text


def _text(name: str, text: str) -> str:
    if not text:
        raise MotiondbError(f"{name} is empty. Fill it in, or leave it out.")
    return text


def _colour(_: str, text: str) -> str:
    named_colour(text)
    return text


def _flag(name: str, text: str) -> bool:
    return choice("true", "false", "1", "0").read(name, text) in ("true", "1")


NAME = Value(_name, facets=(("pattern", NAME_PATTERN),))
TEXT = Value(_text, facets=(("minLength", "1"),))
COLOUR = Value(_colour)
FLAG = Value(_flag, "boolean")
