"""The weights of the visemes through an utterance.

Neighbouring shapes blend by their dominance (after Cohen and Massaro). That alone never quite
shuts the lips in fast speech, so closures are laid over the blend.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion.signals import ease
from motiondb.stage.face.names import VISEME_MORPHS, VISEMES
from motiondb.stage.speech.phonetics import is_vowel, letters
from motiondb.stage.speech.utterances import Phoneme, Utterance
from motiondb.stage.speech.visemes import REST, WEAK_VOWELS, full_table, visemes_of

EARLIEST, LINGER_SECONDS = -0.15, 0.2
LEAD_SECONDS = 0.02  # a shape is made before it is heard
CLOSED_SECONDS = 0.05  # the least, so that a frame at 24 a second falls inside
CLOSING_SECONDS = (0.04, 0.075)  # when the next closure is near, and when there is time
PAUSE_SECONDS = 0.12  # in a shorter gap the mouth does not rest
BROW_GAP_SECONDS = 1.2  # between two lifts of the brows
_STEP = 0.005
_MORPHS = (*VISEME_MORPHS, "browsUp")
_COLUMNS = {name: column for column, name in enumerate((*VISEMES, REST))}
# How strongly a shape holds, and the seconds in which that falls off before and after it.
_DOMINANCE = {
    **dict.fromkeys(("aa", "E", "I"), (1.0, 0.055, 0.055)),
    **dict.fromkeys(("O", "U"), (1.6, 0.1, 0.06)),  # rounding starts early
    **dict.fromkeys(("DD", "kk", "nn"), (0.4, 0.04, 0.04)),  # the tongue's, so lips are free
    **dict.fromkeys(("PP", "FF"), (0.6, 0.03, 0.03)),
    **dict.fromkeys(("TH", "CH"), (1.8, 0.045, 0.04)),
    **dict.fromkeys(("SS", "RR"), (1.1, 0.045, 0.04)),
    REST: (1.0, 0.06, 0.05),
}
_CLOSURES = {"FF": 0.9, "PP": 1.0}  # their weights. The later one prevails.
_FIRST_SHARE = 0.6  # of a diphthong
_OPENINGS = {True: 1.0, None: 0.9, False: 0.8}  # by stress
_WEAK_OPENING, _QUIET_OPENING = 0.65, 0.6
_BROW_LIFT, _BROW_SECONDS, _QUESTION_LIFT = 0.35, 0.3, 0.6


class _Shape(NamedTuple):
    viseme: str
    start: float
    stop: float
    size: float = 1.0


class Lips:
    """Entries of `table` (phoneme to viseme) override the usual ones."""

    def __init__(
        self, utterance: Utterance, table: Mapping[str, str] = MappingProxyType({})
    ) -> None:
        phonemes = utterance.phonemes
        self.stop = max((one.stop for one in phonemes), default=0.0) + LINGER_SECONDS
        times = np.arange(EARLIEST, self.stop + _STEP, _STEP)
        loudness = _loudness(utterance)
        shapes = list(_shapes(phonemes, loudness, full_table(table)))
        weights = _blended([*shapes, *_rests(phonemes, self.stop)], times)
        for viseme, size in _CLOSURES.items():
            closure = size * _closure(_joined(shapes, viseme), times)
            weights *= 1 - closure[:, None]
            weights[:, _COLUMNS[viseme]] += closure
        weights[:, -1] = _brows(utterance, loudness, times)  # in place of the rest's
        edges = ease(np.minimum(times - EARLIEST, self.stop - times) / CLOSING_SECONDS[1])
        self._weights = (weights * edges[:, None]).astype(np.float32)

    def at(self, seconds: float) -> dict[str, float]:
        """The visemes sum to at most 1. All are 0 before -0.15 s and after `stop`."""
        place = (seconds - EARLIEST) / _STEP
        if not 0 < place < len(self._weights) - 1:
            return dict.fromkeys(_MORPHS, 0.0)
        row, part = int(place), place % 1
        weights = (1 - part) * self._weights[row] + part * self._weights[row + 1]
        return dict(zip(_MORPHS, weights.tolist(), strict=True))


def _within(times: Floats, start: float, stop: float) -> slice:
    return slice(*np.searchsorted(times, (start, stop)))


def _loudness(utterance: Utterance) -> Floats:
    """Of each phoneme, from 0 to 1 for the loudest vowels. In silence all are 1."""
    samples, rate = utterance.sound.samples, utterance.sound.rate
    pieces = (samples[int(one.start * rate) : int(one.stop * rate)] for one in utterance.phonemes)
    levels = np.sqrt([piece @ piece / max(1, len(piece)) for piece in pieces])
    vowels = levels[np.array([is_vowel(one.symbol) for one in utterance.phonemes], bool)]
    loud = np.percentile(vowels, 90) if len(vowels) else 0
    return np.minimum(levels / loud, 1) if loud else np.ones(len(levels))


def _shapes(
    phonemes: Sequence[Phoneme], loudness: Floats, table: Mapping[str, str]
) -> Iterator[_Shape]:
    shapeless = None
    for phoneme, loud in zip(phonemes, loudness, strict=True):
        if not (visemes := visemes_of(phoneme.symbol, table)):
            shapeless = phoneme
            continue
        size = 1.0
        if is_vowel(phoneme.symbol):
            weak = letters(phoneme.symbol) in WEAK_VOWELS and not phoneme.stressed
            size = _WEAK_OPENING if weak else _OPENINGS[phoneme.stressed]
            size *= _QUIET_OPENING + (1 - _QUIET_OPENING) * loud
        parts = np.r_[0, np.linspace(_FIRST_SHARE, 1, len(visemes))[:-1], 1]
        edges = (phoneme.start + parts * (phoneme.stop - phoneme.start) - LEAD_SECONDS).tolist()
        if shapeless and is_vowel(phoneme.symbol) and phoneme.start - shapeless.stop < _STEP:
            edges[0] = shapeless.start - LEAD_SECONDS  # an h is its vowel, whispered
        for viseme, start, stop in zip(visemes, edges, edges[1:], strict=False):
            yield _Shape(viseme, start, stop, size)


def _rests(phonemes: Sequence[Phoneme], end: float) -> Iterator[_Shape]:
    stops, starts = [one.stop for one in phonemes], [one.start for one in phonemes]
    for start, stop in zip([EARLIEST - 1, *stops], [*starts, end + 1], strict=True):
        if stop - start >= PAUSE_SECONDS:
            yield _Shape(REST, start + PAUSE_SECONDS / 2, stop - PAUSE_SECONDS / 2)


def _blended(shapes: Sequence[_Shape], times: Floats) -> Floats:
    """(times, visemes and the rest)."""
    weights, total = np.zeros((len(times), len(_COLUMNS))), np.full(len(times), 1e-3)
    for viseme, start, stop, size in shapes:
        strength, before, after = _DOMINANCE[viseme]
        # A shape is at its strongest only in its middle, or else it would jump to the next.
        margin = min((stop - start) / 2, after / 2)
        near = _within(times, start - 3 * before, stop + 3 * after)
        early, late = (start + margin - times[near]) / before, (times[near] - stop + margin) / after
        dominance = strength * np.exp(-(np.maximum(early, late).clip(0) ** 2))
        weights[near, _COLUMNS[viseme]] += size * dominance
        total[near] += dominance
    return weights / total[:, None]


def _joined(shapes: Sequence[_Shape], viseme: str) -> list[_Shape]:
    """Those of one viseme. Lips that shut twice with nothing said between stay shut."""
    joined: list[_Shape] = []
    for before, shape in pairwise([_Shape(REST, 0, 0), *shapes]):
        if shape.viseme != viseme:
            continue
        if before.viseme == viseme and shape.start - before.stop < 2 * PAUSE_SECONDS:
            joined[-1] = joined[-1]._replace(stop=shape.stop)
        else:
            joined.append(shape)
    return joined


def _closure(shapes: Sequence[_Shape], times: Floats) -> Floats:
    """1 while each shape is held, easing to 0 between them."""
    holds = []
    for _, start, stop, _ in shapes:
        middle, half = (start + stop) / 2, max(CLOSED_SECONDS, stop - start - LEAD_SECONDS) / 2
        holds.append((middle - half, middle + half))
    gaps = [np.inf, *(b[0] - a[1] for a, b in pairwise(holds)), np.inf]
    ramps = np.clip(np.array(gaps) / 2, *CLOSING_SECONDS)
    free = np.ones(len(times))
    for (start, stop), closing, opening in zip(holds, ramps, ramps[1:], strict=False):
        near = _within(times, start - closing, stop + opening)
        free[near] *= ease(
            np.maximum((start - times[near]) / closing, (times[near] - stop) / opening)
        )
    return 1 - free


def _brows(utterance: Utterance, loudness: Floats, times: Floats) -> Floats:
    """They lift on the strongest syllables, and at the end of a question."""
    vowels = [
        (loud * (one.stop - one.start), one.start)
        for one, loud in zip(utterance.phonemes, loudness, strict=True)
        if is_vowel(one.symbol) and one.stressed is not False
    ]
    lifts = [(start, _BROW_LIFT) for _, start in sorted(vowels, reverse=True)[: len(vowels) // 2]]
    if vowels and utterance.text.rstrip("\"' !\n").endswith("?"):
        lifts.insert(0, (vowels[-1][1], _QUESTION_LIFT))
    brows = np.zeros(len(times))
    for time, lift in lifts:
        room = BROW_GAP_SECONDS - _BROW_SECONDS
        if not brows[_within(times, time - room, time + room)].any():
            rise = ease(
                (times[near := _within(times, time - room, time + room)] - time) / _BROW_SECONDS + 1
            )
            brows[near] = lift * rise * ease((time - times[near]) / _BROW_SECONDS / 2 + 1)
    return brows * ease(np.minimum(times - times[0], times[-1] - times) / _BROW_SECONDS)
