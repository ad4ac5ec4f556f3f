"""TOML files of numbered tables, like [[key]] or [[layer]]: their spellings, lines and values."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from motiondb.errors import MotiondbError, in_file, suggestion
from motiondb.files import read_text
from motiondb.formats.toml_text import read_toml

Values = dict[str, Any]  # of one table, by key

_HEADING, _ASSIGNMENT = re.compile(r"\s*\[+([^\[\]]+)\]"), re.compile(r"\s*([\w -]+)=")


class Rule(NamedTuple):
    """What the value of a key may be."""

    fits: Callable[[Any], bool]
    example: str
    word: bool = False  # a text is one of a few words, in any letter case


def spelt(name: object) -> str:
    """A name like "Turn Rate" or "turn-rate", as turn_rate."""
    return str(name).strip().lower().replace(" ", "_").replace("-", "_")


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e12


def of_type(*types: type) -> Callable[[object], bool]:
    return lambda value: isinstance(value, types)


class TomlFile:
    """Its `content` has each key as it is `spelt`, and then as `spellings` have it."""

    def __init__(self, path: Path, spellings: Mapping[str, str]) -> None:
        self.path, self._spellings = path, spellings
        self._lines, content = read_text(path).split("\n"), read_toml(path)
        with in_file(path):
            self.content = self._respelt(content)

    def tables(self, kind: str, first: str) -> Iterator[tuple[int, Values]]:
        """Numbered from 1. A bare value is of the `first` key, as in ban = ["jump", "fall"]."""
        for number, table in enumerate(listed(self.content.get(kind, [])), 1):
            with self.located(kind, number):
                values = self._respelt(table) if isinstance(table, dict) else {first: table}
            yield number, values

    @contextmanager
    def located(self, kind: str, number: int = 1) -> Iterator[None]:
        """An error within the block is put at the line of this table, or of this key."""
        try:
            yield
        except MotiondbError as error:
            lines = self._naming(_HEADING, kind)[number - 1 :] or self._naming(_ASSIGNMENT, kind)
            raise MotiondbError(str(error), self.path, lines[0] if lines else None) from None

    def _naming(self, pattern: re.Pattern[str], kind: str) -> list[int]:
        found = enumerate(map(pattern.match, self._lines), 1)
        return [line for line, match in found if match and self._word(match[1]) == kind]

    def _word(self, key: str) -> str:
        return self._spellings.get(word := spelt(key), word)

    def _respelt(self, table: Values) -> Values:
        values: Values = {}
        for key, value in table.items():
            if (word := self._word(key)) in values:
                both = [*listed(values[word]), *listed(value)]
                if not all(isinstance(one, dict) for one in both):
                    raise MotiondbError(f"'{word}' is given twice. Remove one.")
                value = both  # as in [[key]] beside [[keys]]
            values[word] = value
        return values


def checked(
    name: str,
    table: Values,
    keys: Collection[str],
    rules: Mapping[str, Rule],
    elsewhere: Mapping[str, str] | None = None,
) -> Values:
    """With its texts tidied. `elsewhere` has a remedy for keys that belong in another place."""
    values = {}
    for key, value in table.items():
        if key not in keys:
            remedy = (elsewhere or {}).get(key) or suggestion(key, keys)
            raise MotiondbError(f"{name} has no '{key}'. {remedy}")
        if isinstance(value, str):
            value = value.strip().lower() if rules[key].word else value.strip()
        if not rules[key].fits(value):
            raise MotiondbError(f"the {key} of {name} is {value!r:.40}. {_like(key, rules)}")
        values[key] = value
    return values


def require_keys(
    name: str, table: Values, keys: Collection[str], rules: Mapping[str, Rule]
) -> None:
    for key in keys:
        if key not in table:
            raise MotiondbError(f"{name} has no {key}. {_like(key, rules)}")


def _like(key: str, rules: Mapping[str, Rule]) -> str:
    return f"Write it like {key} = {rules[key].example}."
