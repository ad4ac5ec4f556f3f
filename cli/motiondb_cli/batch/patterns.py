"""Text with {fields}, which a sweep fills in for each of its jobs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from motiondb.errors import MotiondbError, suggestion
from motiondb_cli.batch.job_keys import READ_KEYS, WRITTEN_KEYS, normal_key

INDEX = "index"
_TOKEN = re.compile(r"(\{\{|\}\}|\{[^{}]*\}|[{}])")
_DIGITS = re.compile(r"(0[1-9]\d?)?(d|\.\df)?", re.ASCII)
_UNSAFE = re.compile(r'[\x00-\x1f/\\:*?"<>|]')

Picks = Mapping[str, int]  # for each key, which of its values; for INDEX, the job's place


@dataclass(frozen=True, slots=True)
class Value:
    given: Any  # what its flag gets
    word: str  # what stands for it in a name
    tree: str | None = None  # a file's word, after its folders below a glob's fixed part


def safe_word(text: str) -> str:
    """Text that stays within one part of a path, on any system."""
    return _UNSAFE.sub("_", text) if text.strip(". ") else "_" * max(len(text), 1)


@dataclass(frozen=True)
class _Field:
    key: str
    spec: str
    texts: Sequence[str]  # for each of the key's values; none for INDEX

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.texts)

    def text(self, picks: Picks) -> str:
        pick = picks.get(self.key, 0)
        return format(pick, self.spec) if self.key == INDEX else self.texts[pick]

    def takes(self, text: str, without: Picks) -> bool:
        if self.key == INDEX:
            return text.isdecimal() and format(int(text), self.spec) == text
        return self.counts[text] > (self.key in without and self.text(without) == text)


class Pattern:
    """The text of `key` in a sweeping table. What is put into it is not read again."""

    def __init__(self, key: str, text: str, values: Mapping[str, Sequence[Value]]) -> None:
        self._parts: list[str | _Field] = []
        tokens = _TOKEN.split(text)
        for place, token in enumerate(tokens):
            if place % 2 == 0 or token in ("{{", "}}"):
                self._parts += [token[0] if place % 2 else token] if token else []
            elif len(token) == 1:
                cause = f"'{key}' has a lone '{token}'."
                raise MotiondbError(f"{cause} Write a field like {{seed}}, or a brace twice.")
            else:
                before, after = "".join(tokens[:place]), "".join(tokens[place + 1 :])
                self._parts.append(_field(key, token, before, after, values))
        self.keys = {part.key for part in self._parts if isinstance(part, _Field)}

    def fill(self, picks: Picks) -> str:
        return "".join([p if isinstance(p, str) else p.text(picks) for p in self._parts])

    def gives(self, text: str, without: Picks) -> bool:
        """Whether it can be filled in to give `text`, with none of the values in `without`."""
        ends = {0}
        for part, following in zip(self._parts, [*self._parts[1:], None], strict=True):
            if isinstance(part, str):
                ends = {end + len(part) for end in ends if text.startswith(part, end)}
            elif ends:
                mark = following[0] if isinstance(following, str) else None
                stops = [
                    stop
                    for stop in range(min(ends) + 1, len(text) + 1)
                    if mark is None or text[stop : stop + 1] == mark
                ]
                ends = {s for s in stops if any(part.takes(text[e:s], without) for e in ends)}
        return len(text) in ends


def _field(
    owner: str, token: str, before: str, after: str, values: Mapping[str, Sequence[Value]]
) -> _Field:
    name, _, spec = token[1:-1].partition(":")
    key, spec = normal_key(name), spec.strip()
    if key != INDEX and key not in values:
        cause = f"'{owner}' holds {token[:40]}, but the sweep has no such key."
        raise MotiondbError(f"{cause} {suggestion(key, [*values, INDEX])}")
    own = values.get(key, ())
    if spec == "tree" and own and all(value.tree for value in own):
        return _Field(key, spec, [value.tree or "" for value in own])
    if spec:
        kinds = (int,) if spec.endswith("d") else (int, float)
        if not _DIGITS.fullmatch(spec) or any(type(value.given) not in kinds for value in own):
            remedy = "Write a number like {seed:04} or {speed:.2f}, and a file like {inputs:tree}."
            raise MotiondbError(f"'{owner}' holds {token[:40]}, which cannot be filled. {remedy}")
        return _Field(key, spec, [format(value.given, spec) for value in own])

    def whole(value: Value) -> bool:
        if isinstance(value.given, bool | list) or owner in WRITTEN_KEYS:
            return False
        if owner not in READ_KEYS:
            return isinstance(value.given, str)
        if value.tree:  # the file itself, perhaps with a range or a clip
            return not before and after[:1] in ("", "@", "#")
        return before.endswith(("@", "#")) and not re.search(r"[/\\\0]", str(value.given))

    return _Field(key, spec, [str(value.given) if whole(value) else value.word for value in own])
