"""Complexion: what a feeling does to one face's skin."""

from __future__ import annotations

from collections.abc import Mapping

from motiondb.formats.model import Surface
from motiondb.kernels import Floats
from motiondb.stage.skin.emotions import CALM, Feeling
from motiondb.stage.skin.state import SkinState


class Complexion:
    def __init__(self, skin: Surface, seed: int = 0) -> None:
        self._feeling = CALM

    def step(self, dt: float, head: Floats, feeling: Feeling, morphs: Mapping[str, float]) -> None:
        self._feeling = feeling

    def state(self) -> SkinState:
        return SkinState(self._feeling.blush, self._feeling.pallor, self._feeling.sweat)
