"""Recorded speech, with a file that times its phonemes."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from motiondb.errors import MotiondbError, suggestion
from motiondb.files import PathLike, read_text
from motiondb.formats.sound import MOST_SECONDS, read_sound
from motiondb.formats.tables import read_table
from motiondb.stage.speech.phonetics import ARPABET, from_arpabet, from_ipa, letters
from motiondb.stage.speech.utterances import Phoneme, Utterance, Word
from motiondb.stage.speech.words import written_words

MOST_CHARACTERS = 2**24  # of a timing file
SLACK_SECONDS = 0.011  # aligners round to hundredths
OVERRUN_SECONDS = 0.1  # past the sound's end
_SILENCES = frozenset({"", "sil", "sp", "spn", "pau", "h#", "_", "-", "<eps>", "<sil>", "<p:>"})
# A phoneme for each of Rhubarb's mouth shapes.
_RHUBARB = dict(zip("ABCDEFGHX", ("M", "T", "EH", "AA", "AO", "UW", "F", "L", ""), strict=True))
_CUE = re.compile(
    r'^ *"?(\d{1,9}(?:[.,]\d+)?(?:[eE][-+]?\d\d?)?)"? *[\t;,] *"?([A-Z])"?[ \t]*$', re.M
)
_UNIT = re.compile(r"^.{0,200}\b(?:start|stop|end) ?[(\[]", re.IGNORECASE | re.MULTILINE)
# Capitals, digits and the like, and the scripts that IPA takes no letter from.
_NOT_IPA = re.compile(r"[A-Z\d\s?\u0400-\u1aaf\u2e80-\ua6ff\uac00-\U0010ffff]")
# Praat's long and short forms differ only in the labels between these strings and numbers.
_PRAAT = re.compile(r'"((?:[^"]|"")*+)"|(?<!\S)(-?\d++\.?\d*+(?:[eE][-+]?\d+)?)(?!\S)')


class _Span(NamedTuple):
    start: float
    stop: float
    label: str
    line: int | None


def read_recording(sound_path: PathLike, timing_path: PathLike) -> Utterance:
    """The timings are a CSV table, a Praat TextGrid, or Rhubarb Lip Sync's TSV or JSON."""
    text = read_text(timing_path)
    if len(text) > MOST_CHARACTERS:
        raise MotiondbError("the file is over the limit of 16 MiB. Split it.", timing_path)
    if "ooTextFile" in text[:100]:
        spans, labels = _text_grid(text, timing_path)
    elif "mouthCues" in text or (_CUE.search(text) and "phoneme" not in text.lower()):
        spans, labels = _rhubarb(text, timing_path), []
    else:
        spans, labels = _table(text, timing_path)
    sound = read_sound(sound_path)
    spans, labels = (_ordered(_voiced(one), sound.seconds, timing_path) for one in (spans, labels))
    if not spans:
        raise MotiondbError("there are no phonemes, only silence. Add some.", timing_path)
    words = tuple(
        Word(" ".join(written), one.start, one.stop)
        for one in labels
        if (written := written_words(one.label))
    )
    return Utterance(" ".join(w.text for w in words), sound, _phonemes(spans, timing_path), words)


def _voiced(spans: Sequence[_Span]) -> list[_Span]:
    return [span for span in spans if span.label.lower() not in _SILENCES]


def _ordered(spans: Sequence[_Span], seconds: float, path: PathLike) -> list[_Span]:
    ordered: list[_Span] = []
    for span in sorted(spans, key=lambda span: span[:2]):
        name = f"{span.label[:40]!r} from {span.start:g} to {span.stop:g} s"
        if not 0 <= span.start <= span.stop:
            raise MotiondbError(f"{name} runs backwards. Give 0 <= start <= stop.", path, span.line)
        if span.stop > seconds + OVERRUN_SECONDS:
            remedy = "Give times in seconds, and check that the two files belong together."
            cause = f"{name} ends after the sound, which lasts {seconds:.2f} s."
            raise MotiondbError(f"{cause} {remedy}", path, span.line)
        if ordered and span[:3] == ordered[-1][:3]:
            continue
        if ordered and span.start < (last := ordered[-1]).stop:
            if span.start < last.stop - SLACK_SECONDS:
                cause = f"{name} overlaps {last.label[:40]!r}, which stops at {last.stop:g} s."
                raise MotiondbError(f"{cause} Give one speaker's, in turn.", path, span.line)
            ordered[-1] = last._replace(stop=span.start)
        ordered.append(span)
    return ordered


def _phonemes(spans: Sequence[_Span], path: PathLike) -> tuple[Phoneme, ...]:
    # Small letters are IPA, unless all of the file is ARPAbet and some of it can be nothing else.
    small = all(from_arpabet(span.label.upper()) for span in spans)
    small = small and any(len(span.label) > 1 for span in spans)
    phonemes = []
    for start, stop, label, line in spans:
        symbol, stressed = from_arpabet(label.upper() if small else label) or from_ipa(label)
        if not 0 < len(letters(symbol)) <= 3 or _NOT_IPA.search(symbol):
            remedy = f"Write one a row, in IPA or ARPAbet. {suggestion(label[:40], ARPABET)}"
            raise MotiondbError(f"{label[:40]!r} is no phoneme. {remedy}", path, line)
        phonemes.append(Phoneme(symbol, start, stop, stressed))
    return tuple(phonemes)


def _table(text: str, path: PathLike) -> tuple[list[_Span], list[_Span]]:
    if unit := _UNIT.search(text):  # other tables count a start in frames
        cause = "the header gives a unit. Give times in seconds, and leave it out."
        raise MotiondbError(cause, path, text.count("\n", 0, unit.start()) + 1)
    table = read_table(path, [("start", "stop", "phoneme"), ("start", "end", "phoneme")])
    end = "stop" if table.has("stop") else "end"
    if not table.has("word"):  # else no other column can be a misspelling
        table.only(("start", end, "phoneme", "word"))
    starts, stops = (
        table.numbers(column, required=True, limits=(0, MOST_SECONDS)).tolist()
        for column in ("start", end)
    )
    spans = list(map(_Span, starts, stops, table.texts("phoneme"), table.lines))
    cells = table.texts("word") if table.has("word") else [""] * len(spans)
    rows = sorted(
        {span[:3]: (span, cell) for span, cell in zip(spans, cells, strict=True)}.values()
    )
    # A word stands on each of its rows, or else on its first only.
    on_each = all(cell for span, cell in rows if _voiced([span]))
    words: list[_Span] = []
    going = False
    for span, cell in rows:
        if not _voiced([span]):
            going = False
        elif going and (_key(cell) == _key(words[-1].label) if on_each else not cell):
            words[-1] = words[-1]._replace(stop=span.stop)
        elif going := bool(cell):
            words.append(span._replace(label=cell))
    return spans, words


def _key(word: str) -> list[str]:
    return written_words(unicodedata.normalize("NFKC", word).casefold())


def _text_grid(text: str, path: PathLike) -> tuple[list[_Span], list[_Span]]:
    found, line, place = _PRAAT.finditer(text), 1, 0

    def take(kind: int) -> str:
        nonlocal line, place
        if token := next(found, None):
            line, place = line + text.count("\n", place, token.start()), token.start()
        if not token or token.lastindex != kind:
            cause = f"the TextGrid lacks a {'text' if kind == 1 else 'number'} here."
            raise MotiondbError(f"{cause} Save it again from Praat as a text file.", path, line)
        return token[kind].replace('""', '"').strip()

    def count() -> int:
        return int(min(max(float(take(2)), 0), len(text)))

    take(1), take(1), take(2), take(2)
    tiers: list[tuple[str, list[_Span]]] = []
    for _ in range(count()):
        kind, name, _, _ = take(1), take(1), take(2), take(2)
        if kind == "IntervalTier":
            spans = [_Span(float(take(2)), float(take(2)), take(1), line) for _ in range(count())]
            tiers.append((name, spans))
        else:
            for _ in range(count()):
                take(2), take(1)
    phones, words = (
        [spans for name, spans in tiers if re.search(rf"\b{ending}s?$", name, re.IGNORECASE)]
        for ending in ("phone(me)?", "word")
    )
    if len(phones) != 1:
        names = ", ".join(repr(name[:40]) for name, _ in tiers[:8]) or "none"
        cause = f"one tier must be named 'phones', and the tiers are: {names}."
        raise MotiondbError(f"{cause} Keep one speaker's 'phones' and 'words'.", path)
    return phones[0], words[0] if words else []


def _rhubarb(text: str, path: PathLike) -> list[_Span]:
    cues = []
    if "mouthCues" in text:
        try:
            for cue in json.loads(text)["mouthCues"]:
                cues.append(_Span(float(cue["start"]), float(cue["end"]), str(cue["value"]), None))
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
            cause = "this is not Rhubarb's JSON, whose 'mouthCues' have a start, end and value."
            line = getattr(error, "lineno", None)
            raise MotiondbError(f"{cause} Export it again.", path, line) from None
    else:
        for line, row in enumerate(text.split("\n"), 1):
            if found := _CUE.fullmatch(row):
                time = float(found[1].replace(",", "."))
                cues[-1:] = [cue._replace(stop=time) for cue in cues[-1:]]
                cues.append(_Span(time, time, found[2], line))
            elif row.strip():
                cause = f"{row[:40]!r} is no cue of Rhubarb's."
                raise MotiondbError(f"{cause} Write a time, a tab and a shape.", path, line)
    for cue in cues:
        if cue.label not in _RHUBARB:
            cause = f"Rhubarb has no shape {cue.label[:40]!r}."
            raise MotiondbError(f"{cause} Use A to H, or X.", path, cue.line)
    return [cue._replace(label=_RHUBARB[cue.label]) for cue in cues]
