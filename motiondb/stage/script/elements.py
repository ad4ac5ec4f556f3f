"""A script's XML as checked elements that know their lines. Nothing is ever fetched."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from xml.parsers import expat

from motiondb.errors import MotiondbError, held_warnings, suggestion, warn
from motiondb.stage.script.vocabulary import ACTIONS, ELEMENTS, FILE_ATTRIBUTES, ROOT, VERSION

MOST_CHARACTERS, MOST_ELEMENTS, MOST_DEPTH = 2**22, 20_000, 100
_TAG = re.compile(r"<[^<>]{1,2000}>")
# What a word processor makes of the quotes and spaces within a tag.
_CURLED = re.compile(r'=\s*[\u201c-\u201e]([^"\u201c-\u201e]*)["\u201c-\u201e]')


@dataclass(eq=False)
class Element:
    tag: str
    file: str
    line: int
    values: dict[str, Any] = field(default_factory=dict)
    children: list[Element] = field(default_factory=list)
    text: str = ""

    def __getitem__(self, name: str) -> Any:
        """None for an attribute that is left out."""
        return self.values.get(name)

    def get(self, name: str, usual: Any) -> Any:
        return self.values.get(name, usual)

    def keywords(self, *names: str, **renamed: str) -> dict[str, Any]:
        """Those of these attributes that it has, under Python's names or the given ones."""
        own = {name.replace("-", "_"): name for name in names} | renamed
        return {key: self[name] for key, name in own.items() if name in self.values}

    def every(self) -> Iterator[Element]:
        """Itself and all within it, in the file's order."""
        yield self
        for child in self.children:
            yield from child.every()

    def error(self, message: str) -> MotiondbError:
        return MotiondbError(f"<{self.tag}> {message}", self.file, self.line)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """An error or a warning within the block gets this element's line."""
        try:
            with held_warnings() as held:
                yield
        except MotiondbError as error:
            raise MotiondbError(f"<{self.tag}>: {error}", self.file, self.line) from None
        for message in held:
            warn(f"<{self.tag}>: {message}", self.file, self.line)

    def same(self, other: Element) -> bool:
        own, theirs = ([(one.tag, one.values) for one in top.every()] for top in (self, other))
        return own == theirs


def parse(whole: str, file: str) -> Element:
    """The root, which is a script or a lone action."""
    if len(whole) > MOST_CHARACTERS:
        raise MotiondbError("the script is over the limit of 4 MiB. Split it.", file)
    text = whole.lstrip("\ufeff").lstrip()
    if not text.startswith("<"):
        raise MotiondbError(f"this is no script. Begin it with <{ROOT}>.", file)
    text = _TAG.sub(lambda tag: _CURLED.sub(r'="\1"', tag[0]).replace("\xa0", " "), text)
    return _Parser(file, whole.count("\n", 0, whole.index("<"))).parsed(text.rstrip("\0\x1a"))


class _Parser:
    def __init__(self, file: str, skipped: int) -> None:
        self._file, self._skipped, self._count = file, skipped, 0
        self._open, self._texts = [Element("", file, 0)], list[str]()
        self._expat = parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = self._text, self._doctype

    def parsed(self, text: str) -> Element:
        try:
            self._expat.Parse(text, True)
        except expat.ExpatError as error:
            cause = f"its XML is broken: {expat.ErrorString(error.code)}."
            remedy = "Close each tag, quote each value, and write & as &amp; and < as &lt;."
            line = error.lineno + self._skipped
            raise MotiondbError(f"{cause} {remedy}", self._file, line) from None
        except UnicodeError:
            raise MotiondbError("it is not Unicode text. Save it as UTF-8.", self._file) from None
        return self._open[0].children[0]

    def _error(self, message: str) -> MotiondbError:
        return MotiondbError(message, self._file, self._expat.CurrentLineNumber + self._skipped)

    def _doctype(self, *_: object) -> None:
        raise self._error("entities and external references are refused. Remove the DOCTYPE.")

    def _start(self, given: str, attributes: dict[str, str]) -> None:
        parent, tag, self._count = self._open[-1], given.lower(), self._count + 1
        if len(self._open) > MOST_DEPTH or self._count > MOST_ELEMENTS:
            cause = f"it is past the limit of {MOST_ELEMENTS:,} elements, {MOST_DEPTH} deep."
            raise self._error(f"{cause} Split the script.")
        if tag not in (known := ELEMENTS[parent.tag].children if parent.tag else (ROOT, *ACTIONS)):
            homes = [f"<{home}>" for home, kind in ELEMENTS.items() if tag in kind.children]
            remedy = suggestion(tag[:80], known) if known else f"Close <{parent.tag}> before it."
            remedy = f"Put it directly in {homes[0]}." if homes and known else remedy
            raise self._error(f"<{given[:80]}> cannot be here. {remedy}")
        element = Element(tag, self._file, self._expat.CurrentLineNumber + self._skipped)
        _read_attributes(element, attributes)
        parent.children.append(element)
        self._open.append(element)

    def _text(self, text: str) -> None:
        if ELEMENTS[self._open[-1].tag].has_text:
            self._texts.append(text)
        elif text.strip():
            raise self._error(
                f"{text.strip()!r:.40} is loose text. Put it in a <say> or a comment."
            )

    def _end(self, _: str) -> None:
        self._open.pop().text = _tidy("".join(self._texts))
        self._texts.clear()


def _read_attributes(element: Element, attributes: dict[str, str]) -> None:
    kind = ELEMENTS[element.tag]
    if element.tag == ROOT and attributes.get("version", "").strip() not in ("", str(VERSION)):
        cause = f"is of version {attributes['version'][:20]}, and this motiondb reads {VERSION}."
        raise element.error(f"{cause} Upgrade it.")
    for given, text in attributes.items():
        if given.startswith(("xmlns", "xsi:")):  # an editor's way to find the schema
            continue
        if (name := given.lower().replace("_", "-")) not in kind.attributes:
            remedy = suggestion(name[:80], kind.attributes) if kind.attributes else "It has none."
            raise element.error(f"has no attribute '{given[:80]}'. {remedy}")
        if name in element.values:
            raise element.error(f"has {name} twice. Remove one.")
        with element.blamed():
            own = text.strip() if name in (*FILE_ATTRIBUTES, "voice") else _tidy(text)
            element.values[name] = kind.attributes[name].read(name, own)
    for name in kind.required:
        if name not in element.values:
            raise element.error(f'has no {name}. Add {name}="...".')


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))
