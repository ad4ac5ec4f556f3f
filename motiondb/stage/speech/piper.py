"""Speech by piper-tts, whose model tells how many samples it gave each symbol."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from motiondb.formats.sound import Sound
from motiondb.kernels import Floats
from motiondb.stage.speech.engines import Spoken
from motiondb.stage.speech.phonetics import PAIRED, SECOND_STRESS, STRESS, is_vowel, letters
from motiondb.stage.speech.piper_models import loaded
from motiondb.stage.speech.utterances import Phoneme

USUAL_VOICE = "en_US-ljspeech-medium"
SENTENCE_GAP_SECONDS = 0.2
LAG_SECONDS = 0.01  # by which the model's timings follow its sound, as measured at closures
PEAK = 0.8  # leaves room for resampling and AAC, which overshoot
_MOST_SYMBOLS = 500  # at once: the model's memory grows with their square
_PAUSES = frozenset(".,;:!?")


class Piper:
    def __init__(self, model: Path, settings: Path) -> None:
        self._voice = loaded(model, settings)

    def say(self, text: str, tokens: Sequence[str], tempo: float) -> Spoken:
        from piper import SynthesisConfig

        voice, rate = self._voice, self._voice.config.sample_rate
        settings = SynthesisConfig(length_scale=voice.config.length_scale / tempo)
        pieces: list[Floats] = []
        phonemes = []
        for symbols in self._sentences(text):
            if pieces:
                pieces.append(np.zeros(round(SENTENCE_GAP_SECONDS / tempo * rate), np.float32))
            ids = voice.phonemes_to_ids(symbols)
            samples, counts = voice.phoneme_ids_to_audio(ids, settings, include_alignments=True)
            edges = (sum(map(len, pieces)) + np.r_[0, np.cumsum(counts)]) / rate
            phonemes += _timed(symbols, _starts(symbols, edges, voice.config.phoneme_id_map))
            pieces.append(samples)
        whole = np.concatenate([np.zeros(0, np.float32), *pieces])
        sound = Sound(whole * (PEAK / np.abs(whole).max(initial=1e-3)), rate)
        alone = {one: "".join(map("".join, voice.phonemize(one))) for one in dict.fromkeys(tokens)}
        return Spoken(sound, phonemes, [alone[token] for token in tokens])

    def _sentences(self, text: str) -> Iterator[list[str]]:
        for sentence in self._voice.phonemize(text):
            symbols = [one for one in sentence if one in self._voice.config.phoneme_id_map]
            while letters("".join(symbols)):
                head = symbols[:_MOST_SYMBOLS]
                if len(symbols) > len(head) and " " in head:
                    head = head[: len(head) - head[::-1].index(" ")]
                yield head
                symbols = symbols[len(head) :]


def _starts(symbols: Sequence[str], edges: Floats, ids: Any) -> list[float]:
    """When each symbol starts, and the last one stops. The model has a blank before each."""
    blanks = 1 + np.r_[0, np.cumsum([len(ids[symbol]) + 1 for symbol in symbols])]
    return np.maximum(edges[blanks] - LAG_SECONDS, edges[0]).tolist()


def _timed(symbols: Sequence[str], starts: Sequence[float]) -> list[Phoneme]:
    """Spaces and marks take time too, which goes to the phonemes beside them."""
    phonemes: list[Phoneme] = []
    begun, stressed, before = None, False, "."
    for symbol, start, stop in zip(symbols, starts, starts[1:], strict=False):
        if symbol in _PAUSES or (symbol == " " and before in _PAUSES):
            begun, symbol = None, "."
        elif symbol in (" ", STRESS, SECOND_STRESS):
            begun, stressed = start if begun is None else begun, symbol == STRESS
        elif letters(symbol) and before + symbol not in PAIRED:
            stress = stressed if is_vowel(symbol) else None
            phonemes.append(Phoneme(symbol, start if begun is None else begun, stop, stress))
            begun, stressed = None, False
        elif phonemes and begun is None and before != ".":
            phonemes[-1] = replace(phonemes[-1], symbol=phonemes[-1].symbol + symbol, stop=stop)
            symbol = phonemes[-1].symbol
        before = symbol
    return phonemes
