"""A script that says one text with libespeak-ng: a JSON request in, a JSON line and samples out.

The library keeps its oscillators and noise from one text to the next, so only a new process
says a text the same way twice. It imports nothing of ours, so as to start quickly.
"""

from __future__ import annotations

import ctypes
import json
import sys
from ctypes import POINTER, byref, c_char, c_char_p, c_int, c_size_t, c_uint, c_void_p
from typing import Any

# From speak_lib.h. The flags that would interpret SSML and [[phonemes]] are not given.
_SYNCHRONOUS, _PHONEME_EVENTS, _IPA, _DO_NOT_EXIT = 2, 1, 2, 0x8000
_UTF8, _BY_CHARACTER, _RATE, _PHONEME = 1, 1, 1, 7


class _Event(ctypes.Structure):
    _fields_ = (
        *((name, c_int) for name in ("type", "id", "place", "length", "milliseconds", "sample")),
        ("user", c_void_p),
        ("name", c_char * 8),
    )


def _transcribed(library: Any, text: str) -> str:
    library.espeak_TextToPhonemes.restype = c_char_p
    rest, clauses = c_char_p(data := text.encode()), list[bytes]()
    while rest.value and len(clauses) <= len(data):
        clauses.append(library.espeak_TextToPhonemes(byref(rest), _UTF8, _IPA) or b"")
    return b" ".join(clauses).decode(errors="ignore")


def _answer(request: dict[str, Any], samples: bytearray) -> dict[str, Any]:
    try:
        library = ctypes.CDLL(request["library"])
    except OSError:
        return {"lacks": "library"}
    rate = library.espeak_Initialize(_SYNCHRONOUS, 0, None, _PHONEME_EVENTS | _IPA | _DO_NOT_EXIT)
    if rate <= 0:
        return {"lacks": "library"}
    if library.espeak_SetVoiceByName(request["voice"].encode()):
        return {"lacks": "voice"}
    phonemes = []

    def hear(wave: int | None, count: int, events: Any) -> int:
        if wave:
            samples.extend(ctypes.string_at(wave, 2 * count))
        for event in events:
            if not event.type:
                break
            if event.type == _PHONEME:
                phonemes.append((event.name.decode(errors="ignore"), event.milliseconds / 1000))
        return 0

    callback = ctypes.CFUNCTYPE(c_int, c_void_p, c_int, POINTER(_Event))(hear)
    library.espeak_SetSynthCallback(callback)
    library.espeak_SetParameter(_RATE, request["words_a_minute"], 0)
    text = request["text"].encode()
    size = c_size_t(len(text) + 1)
    library.espeak_Synth(text, size, c_uint(0), _BY_CHARACTER, c_uint(0), _UTF8, None, None)
    ipa = [_transcribed(library, one) for one in (request["text"], *request["tokens"])]
    return {"rate": rate, "phonemes": phonemes, "whole": ipa[0], "alone": ipa[1:]}


if __name__ == "__main__":
    heard = bytearray()
    answer = _answer(json.load(sys.stdin), heard)
    sys.stdout.buffer.write(json.dumps(answer).encode() + b"\n" + heard)
