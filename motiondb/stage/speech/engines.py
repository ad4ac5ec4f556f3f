"""What a voice asks of whatever turns text into sound."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from motiondb.errors import MotiondbError
from motiondb.formats.sound import Sound
from motiondb.stage.speech.utterances import Phoneme


class NoEngine(MotiondbError):
    """The engine is not installed, or its voice cannot be fetched. Another may stand in."""


class Spoken(NamedTuple):
    sound: Sound
    phonemes: list[Phoneme]
    alone: list[str]  # the IPA of each token, were it said by itself


class Engine(Protocol):
    def say(self, text: str, tokens: Sequence[str], tempo: float) -> Spoken: ...
