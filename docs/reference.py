"""Writes the reference in python.md, from the names in reference.toml and their docstrings."""

from __future__ import annotations

import inspect
import re
import textwrap
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, is_dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

PACKAGES = ("motiondb", "motiondb.editing", "motiondb_preprocessing", "motiondb_datasets")
PAGE = Path(__file__).with_name("python.md")
MARK = "<!-- The rest of this page is written by docs/reference.py. -->\n"
WIDTH = 110


@dataclass(frozen=True)
class Entry:
    """A public name, with what reference.toml says of it."""

    package: str
    name: str
    words: tuple[str, ...]

    @property
    def value(self) -> Any:
        return getattr(import_module(self.package), self.name)

    @property
    def members(self) -> list[str]:
        return [word for word in self.words if word.isidentifier()]

    @property
    def signature(self) -> inspect.Signature | None:
        """None for a class that only motiondb makes."""
        if inspect.isclass(self.value) and "()" not in self.words:
            return None
        whole = signature_of(self.value)
        shown = [one for name, one in whole.parameters.items() if f"-{name}" not in self.words]
        return whole.replace(parameters=shown)


def topics() -> dict[str, list[Entry]]:
    homes = {name: package for package in PACKAGES for name in import_module(package).__all__}
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        topic: [Entry(homes[name], name, tuple(words.split())) for name, words in names.items()]
        for topic, names in tables.items()
    }


def signature_of(function: Any) -> inspect.Signature:
    whole = inspect.signature(function)
    kept = [one for name, one in whole.parameters.items() if name != "self" and name[0] != "_"]
    return whole.replace(parameters=kept)


def default_of(parameter: inspect.Parameter) -> str | None:
    """As it is written in Python, or `...` if it is made for each call."""
    if parameter.default is parameter.empty:
        return None
    text = repr(parameter.default).replace("'", '"')
    return (
        "..."
        if text.startswith("<")
        else re.sub(r"\d\.\d{4,}", lambda n: f"{float(n[0]):.3f}", text)
    )


class _Verbatim(str):
    def __repr__(self) -> str:
        return str(self)


def _call(name: str, signature: inspect.Signature, *, gives: bool = True) -> str:
    plain = [
        one.replace(
            annotation=one.empty,
            default=one.empty if (default := default_of(one)) is None else _Verbatim(default),
        )
        for one in signature.parameters.values()
    ]
    result = signature.return_annotation
    arrow = f" -> {result}" if gives and result != "None" else ""
    return f"{name}{inspect.Signature(plain)}{arrow}"


def _told(name: str, value: Any) -> str:
    text = inspect.getdoc(value) or ""
    if not text or (is_dataclass(value) and text.startswith(f"{name}(")):
        raise ValueError(f"{name} is public, and has no docstring.")
    return re.sub(r"<(\w+)>", r"`<\1>`", " ".join(text.split()))


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )


def _described(entry: Entry) -> Iterator[str]:
    value, signature = entry.value, entry.signature
    head = entry.name if entry.package == "motiondb" else f"{entry.package}.{entry.name}"
    if signature is not None:
        head = _call(head, signature, gives=not inspect.isclass(value))
    yield f"\n**`{head}`**\\"
    yield _wrapped(_told(entry.name, value))
    attributes, others = [], []
    for name in entry.members:
        member = getattr(value, name, None)
        if "..." in entry.words:
            attributes.append(f"`.{name}`")
        elif isinstance(member, property | cached_property):
            others.append(f"`.{name}`: {_told(f'{entry.name}.{name}', member)}")
        elif callable(member):
            call = _call(name, signature_of(member))
            others.append(f"`.{call}`: {_told(f'{entry.name}.{name}', member)}")
        else:
            attributes.append(f"`.{name}`")
    if items := [", ".join(attributes)] * bool(attributes) + others:
        yield ""
        yield from (_wrapped(f"- {item}", "  ") for item in items)


def page() -> str:
    lines = [PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK.rstrip()]
    for topic, entries in topics().items():
        lines += [f"\n## {topic}", *(line for entry in entries for line in _described(entry))]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
