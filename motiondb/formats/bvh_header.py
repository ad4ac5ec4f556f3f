"""The part of a BVH file above its rows: the hierarchy, the frame count and the frame time."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.files import decoded
from motiondb.motion.skeleton import CHANNELS, MAX_JOINTS, Skeleton

MAX_HEADER_BYTES = 2**22
REMEMBERED_HIERARCHIES = 16  # the takes of one performer share theirs, letter for letter

_LABELS = {label.lower(): label for label in CHANNELS}
_KEYWORDS = {"root", "joint", "end", "offset", "channels", "{", "}", "hierarchy", "motion"}
_FRAME_TIME = re.compile(rb"frame[ \t_]*time[ \t]*:?[ \t]*(\S*)[^\r\n]*", re.IGNORECASE)
_NAME_OR_COMMENT = re.compile(rb"\b(root|joint)\s[^{}]*$|^\s*(#|//)", re.IGNORECASE)
_START = re.compile(r"^[^\S\n]*(hierarchy|root)\b", re.IGNORECASE | re.MULTILINE)
_MOTION = re.compile(r"\nMOTION *(?=\n)")
_FRAMES = re.compile(r"frames\s*:?\s*(\S*)", re.IGNORECASE)
_EXPORT_AGAIN = "Export the file again."


@dataclass(frozen=True)
class Header:
    skeleton: Skeleton  # in the file's own units
    frames: int | None  # as claimed
    frame_time: str  # as written
    lines: int  # the number of the frame time's line
    end: int  # the byte after it


def read_header(data: bytes, path: Path) -> Header:
    if not data or data.isspace():
        raise MotiondbError(f"the file is empty. {_EXPORT_AGAIN}", path)
    timing = _frame_time(data)
    text = decoded(data[: timing.start() if timing else MAX_HEADER_BYTES])
    if not (start := _START.search(text)):
        raise MotiondbError("this is no BVH file: it has no HIERARCHY. Give a BVH file.", path)
    motion = _MOTION.search(text, start.end())
    try:
        skeleton, line, used = read_hierarchy(text[: motion.end()] if motion else text)
    except _HierarchyError as error:
        raise MotiondbError(error.args[0], path, error.args[1]) from None
    if timing is None:
        message = f"there is no 'Frame Time:' after the hierarchy. {_EXPORT_AGAIN}"
        raise MotiondbError(message, path, line)
    count = _FRAMES.search(text, used)
    frames = int(count[1]) if count and re.fullmatch("[0-9]{1,18}", count[1]) else None
    lines = line + text.count("\n", used)
    return Header(skeleton, frames, timing[1].decode("latin-1"), lines, timing.end())


@lru_cache(maxsize=REMEMBERED_HIERARCHIES)
def read_hierarchy(text: str) -> tuple[Skeleton, int, int]:
    """The skeleton, the number of the MOTION line, and where in `text` that line begins."""
    lines = text.split("\n")
    skeleton, line = _Hierarchy().read(lines)
    return skeleton, line, sum(map(len, lines[: line - 1])) + line - 1


def _frame_time(data: bytes) -> re.Match[bytes] | None:
    usual = data.find(b"Frame Time", 0, 2**16)  # far quicker than a search in any letter case
    for found in _FRAME_TIME.finditer(data, max(usual, 0), MAX_HEADER_BYTES):
        before = data[max(found.start() - 200, 0) : found.start() + 1].splitlines()[-1]
        if not _NAME_OR_COMMENT.search(before):
            return found
    return None


def number(word: str) -> float:
    """A finite number with a decimal point or comma, or NaN."""
    try:
        value = float(word.replace(",", "."))
    except ValueError:
        return math.nan
    return value if abs(value) < 1e30 else math.nan


class _HierarchyError(Exception):
    """A message and a line. It has no file, since many files share what is remembered."""


@dataclass
class _Hierarchy:
    """Reads joints word by word, so that braces and keywords may share a line or not."""

    names: list[str] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    offsets: list[tuple[float, ...]] = field(default_factory=list)
    channels: list[tuple[str, ...]] = field(default_factory=list)
    end_sites: list[tuple[int, tuple[float, ...]]] = field(default_factory=list)
    open: list[int | None] = field(default_factory=list)  # None is an end site
    line: int = 0

    def read(self, lines: list[str]) -> tuple[Skeleton, int]:
        for self.line, text in enumerate(lines, 1):
            words = text.replace("{", " { ").replace("}", " } ").split()
            while words:
                keyword = words[0].lower()
                if keyword == "motion" and self.names:
                    return self._skeleton(), self.line
                words = self._statement(keyword, words)
        raise self._error("the file ends before its MOTION section.")

    def _statement(self, keyword: str, words: list[str]) -> list[str]:
        """Take the statement at the start of `words`, and give what is left of them."""
        if keyword in ("{", "hierarchy"):
            return words[1:]
        if keyword == "}":
            if not self.open:
                raise self._error("this '}' closes nothing.")
            self.open.pop()
            return words[1:]
        if keyword in ("offset", "channels"):
            if not self.open:
                raise self._error(f"{keyword.upper()} stands outside any joint.")
            stop = next((i for i in range(4, len(words)) if words[i].lower() in _KEYWORDS), None)
            if keyword == "channels" and words[1:2] == ["0"]:
                stop = 2
            (self._offset if keyword == "offset" else self._channels)(words[1:stop])
            return words[stop:] if stop else []
        if keyword in ("root", "joint", "end", "endsite"):
            stop = words.index("{") if "{" in words else len(words)
            self._open(keyword, " ".join(words[1:stop]))
            return words[stop:]
        if self.names and not keyword.startswith(("#", "//")):
            raise self._error(f"{words[0][:40]!r} is no BVH keyword.")
        return []

    def _open(self, keyword: str, name: str) -> None:
        parent = self.open[-1] if self.open else -1
        if parent is None or (parent < 0) != (keyword == "root"):
            raise self._error(f"{keyword.upper()} cannot stand here: a brace is missing or extra.")
        if keyword.startswith("end"):
            self.end_sites.append((parent, (0.0, 0.0, 0.0)))
            self.open.append(None)
            return
        if len(self.names) == MAX_JOINTS:
            message = f"there are more than {MAX_JOINTS} joints. Export fewer."
            raise _HierarchyError(message, self.line)
        self.open.append(len(self.names))
        self.names.append(name or f"joint{len(self.names)}")
        self.parents.append(parent)
        self.offsets.append((0.0, 0.0, 0.0))
        self.channels.append(())

    def _offset(self, words: list[str]) -> None:
        offset = tuple(map(number, words[:3]))
        if len(offset) < 3 or math.isnan(sum(offset)):
            raise self._error(f"OFFSET needs three numbers, not {' '.join(words)[:60]!r}.")
        if (joint := self.open[-1]) is None:
            self.end_sites[-1] = self.end_sites[-1][0], offset
        else:
            self.offsets[joint] = offset

    def _channels(self, words: list[str]) -> None:
        count, *labels = words or [""]
        if count != str(len(labels)):
            raise self._error(f"CHANNELS says {count[:20]!r} but lists {len(labels)}.")
        try:
            known = tuple([_LABELS[label.lower()] for label in labels])
        except KeyError as error:
            raise self._error(f"{error.args[0][:40]!r} is no BVH channel.") from None
        if (joint := self.open[-1]) is not None:
            self.channels[joint] = known
        elif known:
            raise self._error("an end site cannot have channels.")

    def _skeleton(self) -> Skeleton:
        if self.open:
            raise self._error("MOTION begins inside a joint: a '}' is missing.")
        if not any(self.channels):
            raise self._error("no joint has any CHANNELS.")
        return Skeleton(
            tuple(self.names),
            np.array(self.parents),
            np.array(self.offsets),
            tuple(self.channels),
            tuple(self.end_sites),
        )

    def _error(self, cause: str) -> _HierarchyError:
        return _HierarchyError(f"{cause} Correct it, or export the file again.", self.line)
