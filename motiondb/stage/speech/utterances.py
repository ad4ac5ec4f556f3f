"""Something said: its sound, and when each phoneme and word falls in it, in seconds."""

from __future__ import annotations

from dataclasses import dataclass

from motiondb.formats.sound import Sound


@dataclass(frozen=True)
class Phoneme:
    symbol: str  # IPA, with no mark of stress
    start: float
    stop: float
    stressed: bool | None = None  # of a vowel, where that is known


@dataclass(frozen=True)
class Word:
    text: str
    start: float
    stop: float


@dataclass(frozen=True, eq=False)
class Utterance:
    """Phonemes and words are in order and do not overlap. A pause is a gap between them."""

    text: str
    sound: Sound
    phonemes: tuple[Phoneme, ...]
    words: tuple[Word, ...]

    @property
    def seconds(self) -> float:
        return self.sound.seconds
