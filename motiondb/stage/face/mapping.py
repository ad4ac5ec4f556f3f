"""MorphMap: from the built-in face's morphs to those of a user's model."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from motiondb.errors import MotiondbError, suggestion
from motiondb.stage.face import conventions
from motiondb.stage.face.names import MORPHS

Mix = dict[str, float]
_SIDES = ("Left", "Right")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
# What may come before a name of one or two letters, which could otherwise be the end of anything.
_SPEECH_WORDS = frozenset({"viseme", "vis", "v", "phoneme", "mouth", "mth", "lip", "lips"})
_SHORT = 2


class MorphMap:
    """`names` are the model's morphs. `given`, from our names to those, overrules the guesses."""

    def __init__(self, names: Iterable[str], given: Mapping[str, str] | None = None) -> None:
        names, given = list(names), given or {}
        for ours, theirs in given.items():
            if ours not in MORPHS:
                raise MotiondbError(f"the face has no morph '{ours}'. {suggestion(ours, MORPHS)}")
            if theirs not in names:
                remedy = suggestion(theirs, names) if names else "It has none."
                raise MotiondbError(f"the model has no morph target '{theirs}'. {remedy}")
        mixes = _guessed(_index(names)) | {ours: {theirs: 1.0} for ours, theirs in given.items()}
        mixes["viseme_aa"] = mixes["viseme_aa"] or _scaled(mixes["jawOpen"], 0.7)
        self._mixes = mixes | _stand_ins(mixes)
        # A shape that serves both eyes takes half from each.
        for left in MORPHS:
            if left.endswith("Left"):
                move = {"eyeLookIn": "eyeLookOut", "eyeLookOut": "eyeLookIn"}.get(left[:-4])
                right = (move or left[:-4]) + "Right"
                if self._mixes[left] == self._mixes[right]:
                    self._mixes[left] = self._mixes[right] = _scaled(self._mixes[left], 0.5)

    def translated(self, weights: Mapping[str, float]) -> dict[str, float]:
        """By the model's names, and at most 1."""
        own: Mix = {}
        for name, weight in weights.items():
            for theirs, share in self._mixes.get(name, {}).items():
                own[theirs] = min(own.get(theirs, 0.0) + share * weight, 1.0)
        return own


def _guessed(index: Mapping[str, str]) -> dict[str, Mix]:
    recipes = {f"viseme_{name}": own for name, own in conventions.VISEMES.items()}
    recipes |= conventions.OTHERS
    for move, own in conventions.EYES.items():
        for side, other in (_SIDES, _SIDES[::-1]):
            both = f"{own}, {conventions.BOTH_EYES[move]}"
            way = other if move == "LookIn" else side
            recipes[f"eye{move}{side}"] = both.format(side=side, way=way)
    return {
        name: next(filter(None, (_mix(one, index) for one in own.split(", "))), {})
        for name, own in recipes.items()
    }


def _mix(recipe: str, index: Mapping[str, str]) -> Mix:
    """Empty if the model has not its first shape. It does without any other."""
    mix: Mix = {}
    for name, share in _terms(recipe):
        wanted = [name]
        if name.endswith("~"):
            wanted = [name[:-1] + side for side in _SIDES]
            wanted = wanted if _key(wanted[0]) in index else [name[:-1]]
        mix |= {index[key]: share for key in map(_key, wanted) if key in index}
        if not mix:
            break
    return mix


def _stand_ins(mixes: Mapping[str, Mix]) -> dict[str, Mix]:
    return {
        f"viseme_{name}": next(
            filter(None, (_scaled(mixes[f"viseme_{own}"], share) for own, share in _terms(others))),
            {},
        )
        for name, others in conventions.STAND_INS.items()
        if not mixes[f"viseme_{name}"]
    }


def _terms(text: str) -> list[tuple[str, float]]:
    terms = (term.partition("*") for term in re.split(r"\+|, ", text))
    return [(name, float(share or 1)) for name, _, share in terms]


def _scaled(mix: Mix, by: float) -> Mix:
    return {name: by * share for name, share in mix.items()}


def _index(names: list[str]) -> dict[str, str]:
    """The names by their keys, with and without prefixes. The shortest prefix wins a key."""
    found = []
    for name in names:
        # After a mesh's or a node's name, as in blendShape1.jawOpen, but not Blink.L or Smile.001.
        own = re.sub(r"\.\d+$", "", name)
        own = re.sub(r"^.*[.:|](?![LRlr]$)", "", own)
        starts = [0, *(cut.end() for cut in re.finditer(r"[\W_]+|^[Vv]iseme|^[Mm]outh(?=.$)", own))]
        for rank, start in enumerate(starts):
            key, before = _key(own[start:]), _WORDS.findall(own[:start].lower())
            if not before or _is_prefix(before[-1], own[start:]):
                found.append((rank, key, name))
    return {key: name for _, key, name in sorted(found, reverse=True)}


def _is_prefix(word: str, rest: str) -> bool:
    """Whether `rest` means the same without the `word` before it, as Brow_Angry's end does not."""
    if len(rest) <= _SHORT:
        return word in _SPEECH_WORDS
    parts = {"brow", "brw", "eye", "eyes", "mouth", "mth", "tongue", "jaw", "l", "r"}
    return word not in {*parts, "left", "right"}


def _key(name: str) -> str:
    words = [word.lower() for word in _WORDS.findall(name)]
    sides = {"l": "left", "r": "right"} if len(words) > 1 else {}
    return "".join(sides.get(word, word) for word in words)
