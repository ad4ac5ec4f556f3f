"""The text of a flag as its value: a list, a range, or fields like `--shot close-up,angle=30`."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import fields
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from motiondb.errors import MotiondbError, suggestion

_Setting = TypeVar("_Setting")
_TEXTS = ("joint", "held_by")
_UNITS = re.compile(r"_(seconds|degrees|mm)$")


def setting_of(
    flag: str,
    text: str,
    kind: type[_Setting],
    bare: Callable[[str], str] | None = None,
    **given: Any,
) -> _Setting:
    """Items are NAME=VALUE, with numbers of a pair as A:B. A switch needs no value.

    `bare` tells which field any other lone word is the value of. A name may leave out its unit.
    """
    names = [field.name for field in fields(kind) if field.name not in given]  # type: ignore[arg-type]
    known = {_UNITS.sub("", name): name for name in names} | {name: name for name in names}
    switches = [name for name in names if isinstance(getattr(kind, name, None), bool)]
    values: dict[str, Any] = {}
    try:
        for item in filter(None, map(str.strip, text.split(","))):
            word, equals, value = (part.strip() for part in item.partition("="))
            name = known.get(re.sub("[- ]", "_", word.lower()))
            if not equals and name not in switches and bare is not None:
                name, value = bare(word), word
            elif name is None:
                shown = [_UNITS.sub("", name) for name in names]
                raise MotiondbError(f"there is no '{word}'. {suggestion(word, shown)}")
            elif not equals and name not in switches:
                raise MotiondbError(f"{word} has no value. Give it like {word}=1.")
            if name in values:
                raise MotiondbError(f"{name} is given twice. Remove one.")
            values[name] = value if name in _TEXTS else _value(value) if value or equals else True
        return kind(**given, **values)
    except MotiondbError as error:
        raise MotiondbError(f"{flag} {text}: {_as_flag(str(error))}") from None


def _as_flag(message: str) -> str:
    """With Python's [1, 2] as 1:2."""
    return re.sub(
        r"[\[(](-?[\d.]+(?:, -?[\d.]+)+)[\])]", lambda m: m[1].replace(", ", ":"), message
    )


def _value(text: str) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        numbers = tuple(int(n) if n.isdigit() else float(n) for n in text.split(":"))
    except ValueError:
        return text
    return numbers if len(numbers) > 1 else numbers[0]


def prop_file(text: str) -> tuple[Path | None, str]:
    """The file that a `--prop` begins with, if any, and the rest. A name may hold commas."""
    if found := re.fullmatch(r"(.+?\.(?:glb|gltf))\s*(?:,(.*))?", text, re.IGNORECASE | re.DOTALL):
        return Path(found[1]), found[2] or ""
    first, _, rest = text.partition(",")
    return (None, text) if "=" in first or not Path(first).suffix else (Path(first), rest)


def size_of(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,6})\s*[x×:*]\s*(\d{1,6})\s*", text, re.IGNORECASE)):  # noqa: RUF001
        raise MotiondbError(f"--size is '{text}'. Give a width and a height like 1280x720.")
    return int(found[1]), int(found[2])


def morphs_of(texts: list[str]) -> Mapping[str, Any]:
    """From NAME=WEIGHT, or NAME=TIME:WEIGHT,TIME:WEIGHT for one that changes."""
    morphs = {}
    for text in texts:
        name, equals, weights = text.partition("=")
        keys = [_value(key.strip()) for key in weights.split(",")] if equals else [1.0]
        pairs = [key for key in keys if isinstance(key, tuple) and len(key) == 2]
        rising = len(pairs) == len(keys) and all(a[0] < b[0] for a, b in pairwise(pairs))
        if not (rising or (len(keys) == 1 and isinstance(keys[0], int | float))):
            raise MotiondbError(f"--morph is '{text}'. Give it like Smile=1 or Smile=0:0,2:1.")
        morphs[name.strip()] = keys if len(keys) > 1 or isinstance(keys[0], tuple) else keys[0]
    return morphs


def ends_of(flag: str, text: str, usual: tuple[float, float], example: str) -> tuple[float, float]:
    """From A:B, where an end that is left out is the usual one."""
    try:
        first, last = (
            float(end) if end.strip() else own
            for end, own in zip(text.split(":"), usual, strict=True)
        )
        if not (math.isnan(first) or math.isnan(last)):
            return first, last
    except ValueError:
        pass
    raise MotiondbError(f"{flag} is '{text}'. Give a range like {example}.")


def costs_of(flag: str, text: str) -> dict[str, float]:
    """From NAME=NUMBER,... A name may hold spaces."""
    costs = {}
    for item in filter(str.strip, text.split(",")):
        name, _, number = item.rpartition("=")
        try:
            costs[name.strip()] = float(number if name.strip() else "")
        except ValueError:
            raise MotiondbError(f"{flag} has '{item}'. Give it like limp=2,stroll=-0.5.") from None
    return costs


def names_of(text: str | None) -> list[str]:
    """From NAME,..."""
    return [name for name in map(str.strip, (text or "").split(",")) if name]


def tempo_of(text: str) -> tuple[float, float]:
    return ends_of("--tempo", text, (1, 1), "0.5:1.5")
