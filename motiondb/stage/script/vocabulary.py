"""Every element of a script, with its attributes. The reader and the schema both follow this."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from motiondb.plan.targets import MAX_SECONDS
from motiondb.stage.face.names import MORPHS, VISEMES
from motiondb.stage.hair.styles import STYLES
from motiondb.stage.script.values import COLOUR, FLAG, NAME, TEXT, Value, choice, number, numbers
from motiondb.stage.shots import KINDS
from motiondb.stage.skin.emotions import EMOTIONS

VERSION = 1
ROOT = "script"
BLOCKS = ("seq", "par")
FILE_ATTRIBUTES = ("file", "clip", "idle", "model", "rig", "sound", "timing")


@dataclass(frozen=True)
class Kind:
    attributes: Mapping[str, Value]
    required: tuple[str, ...] = ()
    children: tuple[str, ...] = ()
    has_text: bool = False


_SECONDS, _SHARE = number(0, MAX_SECONDS, "seconds"), number(0, 1)
_DEGREES, _METRES = number(-360, 360, "degrees"), number(-1000, 1000, "metres")
_TEMPO = number(0.25, 4)
_PLACE = numbers(2, meaning="metres on the two ground axes")
_POINT = numbers(3, meaning="metres on the three axes", or_name=True)
_TIMING = {"id": NAME, "offset": _SECONDS, "after": NAME, "word": TEXT}
_DONE_BY = {**_TIMING, "who": NAME}

LOOKS = dict.fromkeys(("skin", "eyes", "brows", "top", "trousers", "shoes"), COLOUR)
LOOKS["build"] = _SHARE

DEFINITIONS = {
    "database": Kind({"name": NAME, "file": TEXT}, ("name", "file")),
    "character": Kind(
        {
            "name": NAME,
            "database": NAME,
            "place": _PLACE,
            "facing": _DEGREES,
            "idle": TEXT,
            "model": TEXT,
            "rig": TEXT,
            "hidden": FLAG,
            **LOOKS,
            "voice": TEXT,
            "voice-tempo": number(0.5, 2),
            "voice-pitch": number(0.5, 2),
        },
        ("name",),
        ("hair", "morph"),
    ),
    "gesture": Kind(
        {"name": NAME, "clip": TEXT, "mask": TEXT, "mode": choice("override", "add")}
        | {"fade": number(0.1, 5, "seconds")},
        ("name", "clip"),
    ),
    "prop": Kind(
        {
            "name": NAME,
            "file": TEXT,
            "box": numbers(3, meaning="a width, height and depth"),
            "place": _PLACE,
            "height": _METRES,
            "facing": _DEGREES,
            "scale": number(1e-6, 1e6),
            "joint": TEXT,
            "held-by": NAME,
            "hidden": FLAG,
        },
        ("name",),
    ),
    "light": Kind(
        {"angle": _DEGREES, "pitch": number(-90, 90, "degrees"), "colour": COLOUR}
        | {"strength": number(0, 100), "size": number(0, 45, "degrees")},
        ("angle", "pitch"),
    ),
    "probe": Kind({"file": TEXT, "turn": _DEGREES}, ("file",)),
    "lens": Kind(
        dict.fromkeys(
            ("f-stop", "shutter", "vignette", "exposure", "contrast", "saturation", "warmth"),
            number(-360, 360),
        )
    ),
    "wind": Kind({"velocity": numbers(3, meaning="m/s on the three axes")}, ("velocity",)),
    "viseme": Kind({"name": choice(*VISEMES, "sil"), "phonemes": TEXT}, ("name", "phonemes")),
}
_PARTS = {
    "hair": Kind(
        {"style": choice(*STYLES, "none"), "length": number(0, 2, "metres"), "stiffness": _SHARE}
        | {"colour": COLOUR, "strands": number(1, 100_000, whole=True)}
    ),
    "morph": Kind({"name": choice(*MORPHS), "target": TEXT}, ("name", "target")),
}
LEAVES = {
    "walk": Kind(
        {
            **_DONE_BY,
            "to": numbers(2, meaning="metres on the two ground axes", or_name=True),
            "facing": numbers(1, meaning="degrees", or_name=True),
            "distance": number(0.3, 100, "metres"),
            "speed": number(0.1, 10, "m/s"),
            "tags": TEXT,
        },
        ("to",),
    ),
    "play": Kind({**_DONE_BY, "gesture": NAME, "weight": _SHARE, "tempo": _TEMPO}, ("gesture",)),
    "point": Kind(
        {**_DONE_BY, "at": _POINT, "hand": choice("left", "right"), "seconds": _SECONDS}, ("at",)
    ),
    "look": Kind({**_DONE_BY, "at": _POINT, "seconds": _SECONDS}),
    "say": Kind({**_DONE_BY, "sound": TEXT, "timing": TEXT}, has_text=True),
    "feel": Kind(
        {**_DONE_BY, "emotion": choice(*EMOTIONS), "strength": _SHARE, "seconds": _SECONDS},
        ("emotion",),
    ),
    "show": Kind({**_TIMING, "what": NAME}, ("what",)),
    "hide": Kind({**_TIMING, "what": NAME}, ("what",)),
    "shot": Kind(
        {
            **_TIMING,
            "kind": choice(*KINDS),
            "size": TEXT,
            "subject": NAME,
            "other": NAME,
            "angle": _DEGREES,
            "pitch": _DEGREES,
            "focal": number(1, 1000, "mm"),
            "screen": numbers(2, meaning="shares from the left and the top"),
            "orbit": _DEGREES,
            "ease": _SECONDS,
            "cross-line": FLAG,
            "seconds": _SECONDS,
        }
    ),
    "wait": Kind({**_TIMING, "seconds": _SECONDS}),
}
ACTIONS = (*BLOCKS, *LEAVES)
ELEMENTS = {
    ROOT: Kind(
        {"version": number(1, 1000, whole=True), "seed": number(0, 999_999, whole=True)},
        children=("define", *ACTIONS),
    ),
    "define": Kind({}, children=tuple(DEFINITIONS)),
    **DEFINITIONS,
    **_PARTS,
    **dict.fromkeys(BLOCKS, Kind(_DONE_BY, children=ACTIONS)),
    **LEAVES,
}
