"""TOML as people type it."""

from __future__ import annotations

import re
import tomllib
from typing import Any

from motiondb.errors import MotiondbError
from motiondb.files import PathLike, read_text

# Strings are bounded here, or a line of stray quotes would take the square of its length.
_TOML_TOKEN = re.compile(
    r"""(?P<kept>\#.*|\"{3}(?s:.*?)\"{3}|'{3}(?s:.*?)'{3}|'[^'\n]*')
    |"(?P<plain>(?:[^"\\\n]|\\(?!"[ \t]*[\],]*[ \t]*$).){0,1000}\\?)"(?=[ \t]*(?:[],}=.\#\xa0]|$))
    |["\u201c-\u201e](?P<curled>[^"\u201c-\u201e\n]*)["\u201c-\u201e]
    |[\u2018-\u201a](?P<single>.{0,1000}?)['\u2018\u2019](?!\w)
    |(?P<point>(?<![\w."'])\.(?=\d))
    |(?P<lower>^[ \t]*\[\[[ \t]*[a-z]+[ \t]*\]\]|\b(?:true|false)\b)
    |^```\w*$|[^\S\n]|[\u200b\ufeff]""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_MEANT_ESCAPE = re.compile(r'\\([\\"]|u[0-9a-fA-F]{4}|U00[0-9a-fA-F]{6})')


def read_toml(path: PathLike) -> dict[str, Any]:
    """It may have curled quotes, Windows paths, odd spaces, `True` or `.5`."""
    text = read_text(path)
    lines = text.split("\n")
    try:
        content = tomllib.loads(_TOML_TOKEN.sub(_repaired, text))
        _refuse_twins(content, path)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        line = (
            int(at[1]) if (at := re.match(r"line (\d+)", place)) else text.rstrip().count("\n") + 1
        )
        remedy = 'Write lines like name = "text" or rate = 1.5, and begin a note with #.'
        if cause.startswith("Cannot"):
            remedy = "Give each key once, and begin a table that repeats with [[double]] brackets."
        message = f"{lines[line - 1].strip()[:40]!r} is not valid TOML: {cause}. {remedy}"
        raise MotiondbError(message, path, line) from None
    except (RecursionError, ValueError):
        raise MotiondbError("a value is too long or too deeply nested. Shorten it.", path) from None
    return content


def _repaired(token: re.Match[str]) -> str:
    if (kind := token.lastgroup) is None:
        return " "
    text = token[kind]
    if kind == "point":
        return "0."
    if kind == "lower":
        return text.lower()
    # In "mocap\new\take.bvh", TOML would see a line feed and a tab. No name holds those.
    if kind == "kept" or (kind == "plain" and "\\" not in _MEANT_ESCAPE.sub("", text)):
        return token[0]
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _refuse_twins(value: object, path: PathLike) -> None:
    """Readers ignore how a key is spelt, so one of two spellings would be lost."""
    if isinstance(value, dict):
        seen: dict[str, str] = {}
        for key in value:
            if (first := seen.setdefault(key.strip("- ").lower().replace("_", "-"), key)) != key:
                raise MotiondbError(f"'{first}' and '{key}' are the same key. Remove one.", path)
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        _refuse_twins(item, path)
