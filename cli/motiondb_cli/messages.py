"""A live Stage on standard input and output: a JSON object on each line."""

from __future__ import annotations

import base64
import json
import sys
import time
from collections.abc import Iterator
from queue import Empty, Queue
from threading import Thread
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError, require_type, suggestion
from motiondb.files import decoded
from motiondb.stage.acting.character import CharacterState
from motiondb.stage.acting.stage import Stage
from motiondb.stage.script.elements import MOST_CHARACTERS
from motiondb.stage.script.schedule import Event
from motiondb_cli.performing import fields_of

MOST_BYTES = 2 * MOST_CHARACTERS  # in a line
LATE_SECONDS = 0.1  # after a longer stall the clock goes on from there, and does not race
_KEYS = {
    "start": ("script", "name"),
    "queue": ("script", "name"),
    "interrupt": ("script", "name"),
    "step": ("seconds",),
    "state": ("who",),
    "sound": ("who",),
    "quit": (),
}


def converse(stage: Stage, *, stepped: bool) -> None:
    """Until a quit, or until the input has ended and all its scripts are over."""
    lines: Queue[bytes | None] = Queue(64)
    Thread(target=_listen, args=(lines,), daemon=True).start()
    if not stepped:
        stage.rehearse()
    _send({"event": "ready", "fps": stage.fps, "characters": stage.names})
    _tell(stage.step())
    due, number = time.monotonic(), 0
    while True:
        try:
            line = lines.get(timeout=None if stepped else max(due - time.monotonic(), 0))
        except Empty:
            line = b""
        if line is None:
            break
        number += bool(line)
        try:
            if line.strip() and not _obey(stage, _message(line)):
                return
        except MotiondbError as error:
            _send({"event": "failed", "time": stage.time, "text": f"message {number}: {error}"})
        if not stepped and (now := time.monotonic()) >= due:
            _tell(stage.step())
            due = max(due, now - LATE_SECONDS) + 1 / stage.fps
    while stage.busy:
        time.sleep(0 if stepped else max(due - time.monotonic(), 0))
        _tell(stage.step())
        due = max(due, time.monotonic() - LATE_SECONDS) + 1 / stage.fps


def _listen(lines: Queue[bytes | None]) -> None:
    # Unbuffered, or a thread that is still reading would hold a lock that the exit needs.
    source = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    pending = b""
    while block := source.read(2**16):
        *whole, pending = (pending + block).split(b"\n")
        pending = pending[: MOST_BYTES + 1]
        for line in whole:
            lines.put(line + b"\n")
    lines.put(pending)
    lines.put(None)


def _message(line: bytes) -> dict[str, Any]:
    if len(line) > MOST_BYTES:
        raise MotiondbError("it is over the limit of 8 MiB. Split the script.")
    try:
        message = json.loads(decoded(line).lstrip("\ufeff"))
        verb = message["do"].lower()
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        example = '{"do": "start", "script": "<say>Hello</say>"}'
        raise MotiondbError(f"it is no message. Give one on a line, like {example}.") from None
    if verb not in _KEYS:
        raise MotiondbError(f"cannot do '{verb:.40}'. {suggestion(verb[:40], _KEYS)}")
    for key, value in message.items():
        if key not in (known := ("do", *_KEYS[verb])):
            raise MotiondbError(f"{verb} takes no '{key:.40}'. {suggestion(key[:40], known)}")
        if key != "seconds":
            require_type(value, str, f"Give {key} as text.")
    if verb in ("start", "queue") and "script" not in message:
        raise MotiondbError(f"{verb} has no script. Give its XML as text.")
    return {**message, "do": verb}


def _obey(stage: Stage, message: dict[str, Any]) -> bool:
    """Whether to go on."""
    verb, name = message["do"], message.get("name")
    if verb == "queue":
        stage.queue(message["script"], name=name)
    elif "script" in message:
        stage.start(message["script"], name=name, alone=verb == "interrupt")
    elif verb == "interrupt":
        stage.interrupt(name)
    _tell(stage.step(message.get("seconds") if verb == "step" else 0))
    if verb == "step":
        _send({"event": "stepped", "time": round(stage.time, 4), "busy": stage.busy})
    elif verb in ("state", "sound"):
        for who in [message["who"]] if "who" in message else stage.names:
            own = dict((_state if verb == "state" else _sound)(stage.character(who)))
            _send({"event": verb, "time": round(stage.time, 4), "who": who, **own})
    return verb != "quit"


def _state(state: CharacterState) -> Iterator[tuple[str, Any]]:
    pose = state.pose
    yield from {"shown": state.shown, "place": pose.place.round(4).tolist()}.items()
    yield from {"facing": round(pose.facing, 2), "joints": pose.skeleton.names}.items()
    for name in ("rotations", "translations", "world_positions"):
        yield name, getattr(pose, name).round(5).tolist()
    yield "morphs", {name: round(float(own), 4) for name, own in state.morphs.items() if own}


def _sound(state: CharacterState) -> Iterator[tuple[str, Any]]:
    if state.sound is not None:
        samples = np.rint(state.sound.samples.clip(-1, 1) * 32767).astype("<i2")
        yield from {"rate": state.sound.rate, "since": round(state.sound_seconds, 4)}.items()
        yield "samples", base64.b64encode(samples.tobytes()).decode()


def _tell(events: list[Event]) -> None:
    for event in events:
        _send(fields_of(event))


def _send(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)
