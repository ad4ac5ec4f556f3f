"""Joints' names as words, so that every spelling of a name compares alike."""

from __future__ import annotations

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SIDE_WORDS = {"l": "left", "lf": "left", "r": "right", "rt": "right"}
# What a name in one letter case is run together from. Of two that begin alike, the longer leads.
_PARTS = re.compile(
    "hips|hip|pelvis|spine|chest|neck|head|clavicle|collar|shoulder|shldr|arm|elbow|wrist|hand"
    "|finger|thumb|index|middle|mid(?!tarsal)|ring|pinky|thigh|leg|knee|shin|calf|ankle|foot|heel"
    "|ball|toes|toe|talocrural|radiocarpal|metatarsophalangeal|midtarsal|upper|up|lower|low|fore"
    "|base|bend|twist|roll|ik|target|pole|nub|end|top|joint|left|right"
)
_MAKERS = "mixamorig|[mf]avg|jbipc?|ccbase|def|org|ik"
_RUN_TOGETHER = re.compile(rf"({_MAKERS})??([lr])??((?:{_PARTS.pattern})+)([lr])?")
_PREFIXED = re.compile(rf"(.+?)()((?:left|right)(?:{_PARTS.pattern})+)()")
_LONGEST_WORD = 48  # bounds the search for a way to split one


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """A joint's name in lower-case words, without its namespace, with sides spelled out."""
    found = [
        part for word in _WORD.findall(re.split("[:|]", name)[-1]) for part in _split(word.lower())
    ]
    return tuple(_SIDE_WORDS.get(word, word) for word in found)


def _split(word: str) -> list[str]:
    if len(word) > _LONGEST_WORD:
        return [word]
    if joined := _RUN_TOGETHER.fullmatch(word) or _PREFIXED.fullmatch(word):
        prefix, before, parts, after = joined.groups()
        return [part for part in (prefix, before, *_PARTS.findall(parts), after) if part]
    sided = re.fullmatch("(left|right)(.+)", word)
    return list(sided.groups()) if sided else [word]
