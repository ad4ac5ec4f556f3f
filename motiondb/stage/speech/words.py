"""The written words of a text, and which of the spoken phonemes belong to each."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from motiondb.stage.speech.phonetics import VOWELS, letters
from motiondb.stage.speech.utterances import Phoneme, Word

_DASH = "--+|[\N{EM DASH}\N{HORIZONTAL BAR}]|(?<!\\d)\N{EN DASH}"
_ELLIPSIS = r"\.{2,}|\N{HORIZONTAL ELLIPSIS}"
_BETWEEN = re.compile(rf"{_DASH}|{_ELLIPSIS}|[\s()\[\]{{}}<>;!?]|(?<!\d)[,:]|[,:](?!\d)")
_TITLE = re.compile(r"\b(Mr|Mrs|Ms|Dr|Prof|St)\.(?= [A-Z])")
# Costs of aligning. A vowel is often reduced in a sentence, and seldom turns into a consonant.
_GAP, _SAME_KIND, _OTHER_KIND = 3, 2, 5


def plain(text: str) -> str:
    """On one line, without the control characters by which espeak-ng takes commands."""
    text = unicodedata.normalize("NFC", text)
    kept = (" " if unicodedata.category(one) in ("Cc", "Cs") else one for one in text)
    return " ".join("".join(kept).split())


def speakable(text: str) -> str:
    """For an engine: no [[phonemes]], no pause after a title, and one at a dash or ellipsis."""
    text = _TITLE.sub(r"\1", plain(text)).replace("[", " (").replace("]", ") ")
    return re.sub(rf" ?(?:{_DASH}|{_ELLIPSIS}) ?", ", ", text).strip(", ")


def tokens(text: str) -> list[str]:
    """What may be spoken: the words with their punctuation, and lone signs like "&"."""
    return [token for token in _BETWEEN.split(plain(text)) if token]


def written_words(text: str) -> list[str]:
    """The texts of `Utterance.words`, without speaking. "didn't" and "well-known" are one each."""
    return [word for token in tokens(text) if (word := _word(token))]


def _word(token: str) -> str:
    if not any(map(str.isalnum, token)):
        return ""
    marks = {one for one in token if unicodedata.category(one)[0] == "P"} - {"%"}
    return token.strip("".join(marks))


def timed_words(
    written: Sequence[str], alone: Sequence[str], phonemes: Sequence[Phoneme]
) -> tuple[Word, ...]:
    """The words among the `written` tokens, given the IPA of each when it is said `alone`.

    Engines merge words and expand numbers, so their own boundaries do not count written words.
    """
    expected = [(one, token) for token, ipa in enumerate(alone) for one in letters(ipa)]
    spoken = [(one, phoneme) for phoneme in phonemes for one in letters(phoneme.symbol)]
    matches = _aligned([one for one, _ in expected], [one for one, _ in spoken])
    owners: dict[Phoneme, int] = {}
    for place, (_, phoneme) in enumerate(spoken):
        if place in matches:
            owners.setdefault(phoneme, expected[matches[place]][1])
    spans: dict[int, tuple[float, float]] = {}
    for phoneme, token in _adopted(phonemes, owners):
        spans[token] = (spans.get(token, (phoneme.start,))[0], phoneme.stop)
    words, reached = [], phonemes[0].start if phonemes else 0.0
    for token, text in enumerate(written):
        start, reached = spans.get(token, (reached, reached))
        if word := _word(text):
            words.append(Word(word, start, reached))
    return tuple(words)


def _adopted(phonemes: Sequence[Phoneme], owners: dict[Phoneme, int]) -> list[tuple[Phoneme, int]]:
    """A phoneme that no word has alone, like a linking r, joins the last word, or after a pause
    the next."""
    owned, waiting = list[tuple[Phoneme, int]](), list[Phoneme]()
    for phoneme in phonemes:
        if phoneme in owners:
            owned += [(one, owners[phoneme]) for one in (*waiting, phoneme)]
            waiting = []
        elif owned and not waiting and phoneme.start <= owned[-1][0].stop:
            owned.append((phoneme, owned[-1][1]))
        else:
            waiting.append(phoneme)
    return owned


def _aligned(expected: Sequence[str], spoken: Sequence[str]) -> dict[int, int]:
    """For places in `spoken`, those in `expected` that the cheapest edit pairs them with."""
    heard, vowels = np.array(spoken, str), np.array([one in VOWELS for one in spoken], bool)
    ramp = _GAP * np.arange(len(spoken) + 1)
    costs = ramp
    paired, dropped = np.zeros((2, len(expected), len(spoken)), bool)
    for row, one in enumerate(expected):
        change = np.where(vowels == (one in VOWELS), _SAME_KIND, _OTHER_KIND) * (heard != one)
        pairing, dropping = costs[:-1] + change, costs + _GAP
        best = np.r_[dropping[0], np.minimum(pairing, dropping[1:])]
        costs = np.minimum.accumulate(best - ramp) + ramp
        paired[row], dropped[row] = costs[1:] == pairing, costs[1:] == dropping[1:]
    matches, row, column = {}, len(expected) - 1, len(spoken) - 1
    while row >= 0 and column >= 0:
        if paired[row, column]:
            matches[column] = row
            row, column = row - 1, column - 1
        elif dropped[row, column]:
            row -= 1
        else:
            column -= 1
    return matches
