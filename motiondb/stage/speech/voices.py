"""Voices by name, which turn text into utterances."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path

from motiondb.errors import MotiondbError, require_number, require_type, warn
from motiondb.formats.sound import Sound
from motiondb.stage.speech import espeak, piper, piper_models, words
from motiondb.stage.speech.engines import Engine, NoEngine
from motiondb.stage.speech.spelling import Spelling
from motiondb.stage.speech.utterances import Utterance

MOST_CHARACTERS = 1_000
TEMPOS = PITCHES = (0.5, 2.0)
_RATE_STEP = 50  # Hz. Resampling between rates with no common factor is slow.


@dataclass(frozen=True)
class Voice:
    """Made by `open_voice`. `name` is that of the voice which speaks, after any falling back."""

    name: str
    engine: Engine
    tempo: float = 1.0
    pitch: float = 1.0

    def speak(self, text: str) -> Utterance:
        """The same text always gives the same sound. No markup in it is obeyed."""
        require_speakable(text)
        tokens = words.tokens(text)
        spoken = self.engine.say(words.speakable(text), tokens, self.tempo / self.pitch)
        # Said slower and played faster, its resonances rise too, as in a smaller person.
        rate = spoken.sound.rate
        rate += _RATE_STEP * round(rate * (self.pitch - 1) / _RATE_STEP)
        scale = spoken.sound.rate / rate
        phonemes = tuple(
            replace(one, start=one.start * scale, stop=one.stop * scale) for one in spoken.phonemes
        )
        timed = words.timed_words(tokens, spoken.alone, phonemes)
        return Utterance(text, Sound(spoken.sound.samples, rate), phonemes, timed)


def require_speakable(text: str) -> None:
    require_type(text, str, "Give the words to say.")
    if len(text) > MOST_CHARACTERS:
        cause = f"the text has {len(text)} characters, over the limit of {MOST_CHARACTERS}."
        raise MotiondbError(f"{cause} Say it in several parts.")


def open_voice(name: str | Path | None = None, *, tempo: float = 1.0, pitch: float = 1.0) -> Voice:
    """A piper voice by name or .onnx file, "espeak", "espeak:VOICE" or "silent".

    espeak-ng stands in for a published voice, like the usual one, that cannot be had.
    `tempo` and `pitch` are factors.
    """
    tempo, pitch = require_number("tempo", tempo, *TEMPOS), require_number("pitch", pitch, *PITCHES)
    name = piper.USUAL_VOICE if name in (None, "piper") else str(name)
    if published := piper_models.NAME.fullmatch(name):
        return Voice(*_published(published), tempo, pitch)
    return Voice(name, _local(name), tempo, pitch)


def _local(name: str) -> Engine:
    if name.lower().endswith(".onnx"):
        model = Path(name).absolute()
        return piper.Piper(model, model.with_name(f"{model.name}.json"))
    engine, _, voice = name.partition(":")
    if engine in ("espeak", "espeak-ng"):
        return espeak.Espeak(voice or espeak.USUAL_VOICE)
    if name == "silent":
        return Spelling()
    remedy = f"Name a piper voice like {piper.USUAL_VOICE}, an .onnx file, espeak or silent."
    raise MotiondbError(f"there is no voice {name[:60]!r}. {remedy}")


def _published(name: re.Match[str]) -> tuple[str, Engine]:
    try:
        return name[0], piper.Piper(*piper_models.fetched(name))
    except NoEngine as lack:
        language = espeak.USUAL_VOICE if name[1] == "en_US" else name[2]
        try:
            engine = espeak.Espeak(language)
        except MotiondbError as other:
            remedy = 'Either will do, and voice="silent" moves the lips with no sound.'
            raise NoEngine(f"nothing can speak: {lack} And {other} {remedy}") from None
        warn(f"espeak-ng speaks, in a plainer voice, as {lack}")
        return f"espeak:{language}", engine
