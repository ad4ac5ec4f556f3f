"""Role: what a script's <character> defines, apart from its motion."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from motiondb.errors import first_few
from motiondb.stage.costumes import Costume
from motiondb.stage.face.mapping import MorphMap
from motiondb.stage.hair.styles import Hair
from motiondb.stage.person.looks import Looks
from motiondb.stage.script.elements import Element
from motiondb.stage.script.vocabulary import LOOKS
from motiondb.stage.speech.voices import Voice, open_voice


@dataclass(frozen=True, eq=False)
class Role:
    """With no `model` of the user's, it is the built-in person."""

    name: str
    seed: int
    looks: Looks
    hair: Hair | None
    model: Path | None = None
    rig: Path | None = None
    morph_map: MorphMap | None = None
    voice_name: str | Path | None = None
    voice_settings: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, element: Element, folder: Path, seed: int) -> Role:
        hairs = [one for one in element.children if one.tag == "hair"]
        morphs = [one for one in element.children if one.tag == "morph"]
        model, rig = (element[name] and folder / element[name] for name in ("model", "rig"))
        if len(hairs) > 1:
            raise hairs[1].error("is the character's second. Remove one.")
        if model and (own := [*element.keywords(*LOOKS), *(one.tag for one in hairs)]):
            cause = f"has a model, and {first_few(own, 3)} is for the built-in person."
            raise element.error(f"{cause} Remove one of them.")
        if not model and (morphs or rig):
            raise element.error("has a rig or a morph, which are for a model. Give one.")
        hair = None if model else _hair(hairs[0]) if hairs else Hair()
        brows: dict[str, Any] = {"brows": hair.colour} if hair else {}
        voice = element["voice"]
        return cls(
            element["name"],
            seed,
            Looks(**brows | element.keywords(*LOOKS)),
            hair,
            model,
            rig,
            model and _morph_map(element, model, rig, morphs),
            folder / voice if voice and voice.lower().endswith(".onnx") else voice,
            element.keywords(tempo="voice-tempo", pitch="voice-pitch"),
        )

    @cached_property
    def voice(self) -> Voice:
        return open_voice(self.voice_name, **self.voice_settings)


def _hair(element: Element) -> Hair | None:
    if element["style"] == "none":
        return None
    with element.blamed():
        return Hair(**element.values)


def _morph_map(element: Element, model: Path, rig: Path | None, morphs: list[Element]) -> MorphMap:
    with element.blamed():
        own = list(Costume.load(model, rig).model.morphs)
    for one in morphs:
        with one.blamed():
            MorphMap(own, {one["name"]: one["target"]})  # so that a fault is told with its line
    return MorphMap(own, {one["name"]: one["target"] for one in morphs})
