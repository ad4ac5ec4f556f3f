"""Which shape of the mouth each phoneme has."""

# ruff: noqa: RUF001 (IPA's letters look like others)
from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType

from motiondb.errors import MotiondbError, suggestion
from motiondb.stage.face.names import VISEMES
from motiondb.stage.speech.phonetics import ARPABET, from_arpabet, from_ipa, letters

REST = "sil"
# An h or a glottal stop has no shape of its own, so it is not here.
_PHONEMES = {
    "PP": "p b m ɓ ʙ",
    "FF": "f v ʋ ɱ ɸ β",
    "TH": "θ ð",
    "DD": "t d ɾ ʈ ɖ ɗ",
    "kk": "k ɡ g ŋ x ɣ q ɢ χ c ɟ ʁ ʀ ħ ʕ",
    "CH": "tʃ dʒ ʃ ʒ ʧ ʤ ɕ ʑ ʂ ʐ",
    "SS": "s z ʦ ʣ",
    "nn": "n l ɫ ɬ ɭ ʎ ɲ ɳ ɴ",
    "RR": "ɹ r ɻ ɽ ɚ ɝ",
    "aa": "a ɑ æ ʌ ɐ ɶ",
    "E": "e ɛ ə ɜ ɘ ɤ",
    "I": "i ɪ j ɨ ᵻ ɯ",
    "O": "o ɔ ɒ ø œ ɵ ɞ",
    "U": "u ʊ w ʍ y ʏ ʉ ɥ ᵿ",
}
USUAL_TABLE: Mapping[str, str] = MappingProxyType(
    {phoneme: viseme for viseme, all_of in _PHONEMES.items() for phoneme in all_of.split()}
)
WEAK_VOWELS = frozenset("əɐɘɚᵻᵿ")
# A British voice says an English "go" with another first vowel, but the lips round as early.
_ALIKE = {"əʊ": "oʊ", "g": "ɡ"}


def full_table(given: Mapping[str, str]) -> dict[str, str]:
    """The usual table with `given` over it: IPA or ARPAbet, to a viseme like "PP" or to "sil"."""
    table, names = dict(USUAL_TABLE), {name.lower(): name for name in (*VISEMES, REST)}
    for phoneme, viseme in given.items():
        if (name := names.get(viseme.lower().removeprefix("viseme_"))) is None:
            remedy = suggestion(viseme, names.values())
            raise MotiondbError(f"there is no viseme {viseme[:40]!r}. {remedy}")
        symbol, _ = from_arpabet(phoneme) or from_ipa(phoneme)
        if not letters(symbol) or symbol != symbol.lower():
            remedy = f"Write it in IPA, like ʃ, or in ARPAbet. {suggestion(phoneme, ARPABET)}"
            raise MotiondbError(f"there is no phoneme {phoneme[:40]!r}. {remedy}")
        table[_ALIKE.get(symbol, symbol)] = name
    return table


def visemes_of(symbol: str, table: Mapping[str, str]) -> list[str]:
    """The shapes that a phoneme passes through: two for a diphthong, and none if it has none."""
    bare = letters(symbol)
    for key in (symbol, bare):
        if (key := _ALIKE.get(key, key)) in table:
            return [table[key]]
    return list(dict.fromkeys(table[one] for one in _ALIKE.get(bare, bare) if one in table))
