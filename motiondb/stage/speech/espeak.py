"""Speech by espeak-ng, which tells when each phoneme starts."""

from __future__ import annotations

import ctypes.util
import json
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.formats.sound import Sound
from motiondb.stage.speech.engines import NoEngine, Spoken
from motiondb.stage.speech.phonetics import STOPS, STRESS, is_vowel, letters
from motiondb.stage.speech.utterances import Phoneme

USUAL_VOICE = "en-us"
WORDS_A_MINUTE = 165
_PACES = (80, 440)  # any faster, the library squeezes its sound after timing it
_SILENCE = 0.005  # of full scale
_CLOSURE_SECONDS = 0.07  # at most: any more of a silence is a pause
_LEAST_SECONDS = 0.01  # that a closure leaves of the phoneme before it
_PATIENCE_SECONDS = 60
_NAME = re.compile(r"[A-Za-z][\w-]{0,19}(\+[\w-]{1,16})?", re.ASCII)
_LANGUAGE_SWITCH = re.compile(r"\([^)]*\)?")


@cache
def find_library() -> str | None:
    return ctypes.util.find_library("espeak-ng") or ctypes.util.find_library("libespeak-ng")


class Espeak:
    def __init__(self, voice: str = USUAL_VOICE) -> None:
        self._voice = voice
        self._ask("", (), WORDS_A_MINUTE)

    def say(self, text: str, tokens: Sequence[str], tempo: float) -> Spoken:
        answer, data = self._ask(text, tokens, int(np.clip(WORDS_A_MINUTE * tempo, *_PACES)))
        sound = Sound(np.frombuffer(data, np.int16) / 2**15, answer["rate"])
        events = [*answer["phonemes"], ("", sound.seconds)]
        phonemes = _stressed(_timed(events, sound), _LANGUAGE_SWITCH.sub("", answer["whole"]))
        return Spoken(sound, phonemes, [_LANGUAGE_SWITCH.sub("", one) for one in answer["alone"]])

    def _ask(self, text: str, tokens: Sequence[str], pace: int) -> tuple[dict[str, Any], bytes]:
        answer: dict[str, Any] = {"lacks": "voice" if find_library() else "library"}
        data = b""
        if find_library() and _NAME.fullmatch(self._voice):
            request = {"library": find_library(), "voice": self._voice, "words_a_minute": pace}
            line, _, data = _run({**request, "text": text, "tokens": tokens}).partition(b"\n")
            answer = json.loads(line)
        if answer.get("lacks") == "library":
            raise NoEngine("espeak-ng is not installed. Install it, as by `apt install espeak-ng`.")
        if answer.get("lacks"):
            remedy = "Name one that `espeak-ng --voices` lists, like espeak:en-us or espeak:de+f3."
            raise MotiondbError(f"espeak-ng has no voice {self._voice[:40]!r}. {remedy}")
        return answer, data


def _run(request: dict[str, Any]) -> bytes:
    try:
        return subprocess.run(
            [sys.executable, "-I", "-S", Path(__file__).with_name("in_espeak.py")],
            input=json.dumps(request).encode(),
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        cause = f"espeak-ng failed to say {request['text'][:40]!r}."
        raise NoEngine(f"{cause} Reword it, or install espeak-ng again.") from None


def _timed(events: list[tuple[str, float]], sound: Sound) -> list[Phoneme]:
    phonemes: list[Phoneme] = []
    for (symbol, start), (_, stop) in pairwise(events):
        if not (bare := letters(_LANGUAGE_SWITCH.sub("", symbol))):
            continue
        # The event of a p, t or k marks its burst. The mouth shuts in the silence before that.
        if bare[0] in STOPS:
            start = _silent_since(
                sound, start, phonemes[-1].start + _LEAST_SECONDS if phonemes else 0
            )
            if phonemes and phonemes[-1].stop > start:
                phonemes[-1] = replace(phonemes[-1], stop=start)
        phonemes.append(Phoneme(symbol, start, stop))
    return phonemes


def _silent_since(sound: Sound, seconds: float, earliest: float) -> float:
    first = round(max(earliest, seconds - _CLOSURE_SECONDS) * sound.rate)
    heard = np.abs(sound.samples[first : round(seconds * sound.rate)]) > _SILENCE
    return min(seconds, (first + int(np.flatnonzero(heard).max(initial=0))) / sound.rate)


def _stressed(phonemes: list[Phoneme], transcript: str) -> list[Phoneme]:
    """Events bear no stress, so it is taken from the text's transcript."""
    marked = [
        (one, place == 0 and part > 0)
        for part, piece in enumerate(transcript.split(STRESS))
        for place, one in enumerate(letters(piece))
    ]
    spoken = [(one, index) for index, p in enumerate(phonemes) for one in letters(p.symbol)]
    matcher = SequenceMatcher(None, [m[0] for m in marked], [s[0] for s in spoken], False)
    stressed = {
        spoken[block.b + step][1]
        for block in matcher.get_matching_blocks()
        for step in range(block.size)
        if marked[block.a + step][1]
    }
    return [
        replace(phoneme, stressed=index in stressed) if is_vowel(phoneme.symbol) else phoneme
        for index, phoneme in enumerate(phonemes)
    ]
