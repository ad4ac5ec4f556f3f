"""A voice that needs nothing installed: silence, with phonemes guessed from English spelling."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from motiondb.formats.sound import Sound
from motiondb.stage.speech.engines import Spoken
from motiondb.stage.speech.phonetics import ARPABET, is_vowel
from motiondb.stage.speech.utterances import Phoneme

VOWEL_SECONDS, CONSONANT_SECONDS, PAUSE_SECONDS = 0.11, 0.07, 0.25
_RATE = 8_000
_DIGITS = ("zero", "wun", "too", "three", "for", "faiv", "six", "seven", "ayt", "nain")
# The first pattern that fits is taken.
_RULES = {
    r"(?<=[aeiou][^aeiou])e$|gh|(?<=m)b$|^[kp](?=[ns])": "",
    "th": "TH",
    "sh|ti(?=on)": "SH",
    "t?ch": "CH",
    "ph": "F",
    "ng": "NG",
    "qu": "K W",
    "wh": "W",
    "x": "K S",
    "c(?=[eiy])": "S",
    "ck|c|q": "K",
    "ee|ea|y$": "IY",
    "oo|ew": "UW",
    "ou|ow": "AW",
    "ai|ay": "EY",
    "oa": "OW",
    "oi|oy": "OY",
    "a": "AE",
    "e": "EH",
    "i": "IH",
    "o": "AO",
    "u": "AH",
    "h": "HH",
    "j": "JH",
    **{f"{one}+": one.upper() for one in "bdfgklmnprstvwyz"},
    r"[^\W_]": "D AX",  # a letter of another script counts as a syllable
}
_RULE = re.compile("|".join(f"({pattern})" for pattern in _RULES))
_CODES = list(_RULES.values())


class Spelling:
    def say(self, text: str, tokens: Sequence[str], tempo: float) -> Spoken:
        phonemes, alone, now, place = list[Phoneme](), [], 0.0, 0
        for token in tokens:
            if (found := text.find(core := token.strip("."), place)) >= 0:
                if phonemes and re.search("[,.;:!?]", text[place:found]):
                    now += PAUSE_SECONDS / tempo
                place = found + len(core)
            symbols = _guessed(token)
            alone.append("".join(symbols))
            for symbol in symbols:
                seconds = (VOWEL_SECONDS if is_vowel(symbol) else CONSONANT_SECONDS) / tempo
                phonemes.append(Phoneme(symbol, now, now := now + seconds))
        return Spoken(Sound(np.zeros(int(now * _RATE) + 1), _RATE), phonemes, alone)


def _guessed(token: str) -> list[str]:
    spelt = unicodedata.normalize("NFKD", token.lower())
    spelt = re.sub(r"\d", lambda digit: f" {_DIGITS[int(digit[0])]} ", spelt)
    rules = (found.lastindex or 0 for part in spelt.split() for found in _RULE.finditer(part))
    return [ARPABET[code] for rule in rules for code in _CODES[rule - 1].split()]
