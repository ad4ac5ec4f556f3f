"""Complexion: what a feeling does to one face's skin."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from motiondb.formats.model import Surface
from motiondb.kernels import Floats
from motiondb.stage.skin.droplets import Droplets
from motiondb.stage.skin.emotions import CALM, Feeling
from motiondb.stage.skin.glands import SweatGlands, TearGlands
from motiondb.stage.skin.state import SkinState
from motiondb.stage.skin.terrain import Terrain


class Complexion:
    """`skin` is in head space. One that is dry costs nothing to step."""

    def __init__(self, skin: Surface, seed: int = 0) -> None:
        terrain, (tears, sweat) = Terrain(skin), np.random.default_rng(seed).spawn(2)
        self._tears, self._sweat = TearGlands(terrain, tears), SweatGlands(terrain, sweat)
        self._droplets, self._feeling = Droplets(terrain), CALM

    def step(self, dt: float, head: Floats, feeling: Feeling, morphs: Mapping[str, float]) -> None:
        """`head` (3, 4) takes head space into the world, and `morphs` are the face's weights."""
        self._feeling = feeling
        if not self._dry():
            self._tears.step(dt, feeling.tears, self._droplets)
            self._sweat.step(dt, feeling.sweat, self._droplets)
            self._droplets.step(dt, head, morphs)

    def state(self) -> SkinState:
        feeling = self._feeling
        if self._dry():
            return SkinState(feeling.blush, feeling.pallor)
        streaks = np.concatenate([self._droplets.streaks(), self._tears.brim(feeling.tears)])
        drops = self._droplets.drops()
        return SkinState(feeling.blush, feeling.pallor, feeling.sweat, drops, streaks)

    def _dry(self) -> bool:
        return self._droplets.dry and not (self._feeling.tears or self._feeling.sweat)
