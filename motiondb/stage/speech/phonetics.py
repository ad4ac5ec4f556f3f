"""Phonemes' symbols: IPA, and the ARPAbet that stands for it."""

# ruff: noqa: RUF001 (IPA's letters look like others)
from __future__ import annotations

import re
import unicodedata

STRESS, SECOND_STRESS = "ˈ", "ˌ"
VOWELS = frozenset("aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻᵿ")
STOPS = frozenset("pbtdkgɡcɟqʈɖ")
_PAIRS = """
    AA ɑ  AE æ  AH ʌ  AO ɔ  AW aʊ  AX ə  AXR ɚ  AY aɪ  EH ɛ  ER ɝ  EY eɪ  IH ɪ  IX ɨ  IY i  OW oʊ
    OY ɔɪ  UH ʊ  UW u  UX ʉ  B b  CH tʃ  D d  DH ð  DX ɾ  EL l  EM m  EN n  F f  G ɡ  HH h  JH dʒ
    K k  L l  M m  N n  NG ŋ  NX n  P p  Q ʔ  R ɹ  S s  SH ʃ  T t  TH θ  V v  W w  WH ʍ  Y j  Z z
    ZH ʒ
"""
ARPABET: dict[str, str] = dict(re.findall(r"(\S+) (\S+)", _PAIRS))
# English diphthongs and affricates, which are one phoneme though written with two letters.
PAIRED = frozenset({"aɪ", "aʊ", "eɪ", "oʊ", "əʊ", "ɔɪ", "eə", "ʊə", "iə", "ɪə", "tʃ", "dʒ"})


def letters(symbols: str) -> str:
    """Without the marks of stress, length, tone and so on."""
    parts = unicodedata.normalize("NFD", symbols)
    return "".join(part for part in parts if unicodedata.category(part) in ("Ll", "Lo"))


def is_vowel(symbol: str) -> bool:
    return letters(symbol)[:1] in VOWELS


def from_arpabet(code: str) -> tuple[str, bool | None] | None:
    """The IPA of a code like AH0 and whether it is stressed, or None if it is no such code."""
    found = re.fullmatch(r"([A-Z]+)([012]?)", code)
    if not found or found[1] not in ARPABET:
        return None
    symbol = {"AH0": "ə", "ER0": "ɚ"}.get(code, ARPABET[found[1]])
    return symbol, found[2] == "1" if found[2] else None


def from_ipa(written: str) -> tuple[str, bool | None]:
    """The symbol without its mark of stress, and whether that says it is stressed."""
    symbol = re.sub(f"[{STRESS}{SECOND_STRESS}']", "", written)
    return symbol, None if symbol == written else SECOND_STRESS not in written
