"""Mood: from the emotions that a character feels to its expression and its involuntary changes."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

import numpy as np

from motiondb.errors import MotiondbError, require_number, suggestion
from motiondb.stage.face.names import EXPRESSIONS
from motiondb.stage.skin.regions import REGIONS
from motiondb.stage.skin.responses import RESPONSES

EMOTIONS = tuple(RESPONSES)
MOST_EXPRESSION = 1.25  # the sum of the weights; more would tear the face out of shape
_NINE_TENTHS = 3.89  # time constants, for two equal lags in a row
_UNSEEN = 1e-4

_CHANNELS = (
    *EXPRESSIONS,
    *(f"{change} {region}" for change in ("blush", "pallor") for region in REGIONS),
    "tears",
    "sweat",
)
_ROWS = [(at, own) for at, responses in enumerate(RESPONSES.values()) for own in responses]
_EMOTION = np.array([at for at, _ in _ROWS])
_CHANNEL = np.array([_CHANNELS.index(own.channel) for _, own in _ROWS])
_AMOUNT, _THRESHOLD, _ONSET, _FADING = np.array([own[1:] for _, own in _ROWS]).T


@dataclass(frozen=True)
class Feeling:
    """Levels from 0 to 1. `blush` and `pallor` have one for each of REGIONS."""

    expressions: Mapping[str, float] = field(default_factory=dict)
    blush: tuple[float, ...] = (0.0,) * len(REGIONS)
    pallor: tuple[float, ...] = (0.0,) * len(REGIONS)
    tears: float = 0.0
    sweat: float = 0.0


CALM = Feeling(dict.fromkeys(EXPRESSIONS, 0.0))


class Mood:
    """Emotions overlap. Feeling `neutral` damps those that began before it."""

    def __init__(self) -> None:
        self._felt: dict[Hashable, tuple[str, float]] = {}
        self._wanted, self._leading, self._levels = np.zeros((3, len(_ROWS)))
        self._calm = True

    def feel(self, emotion: str, strength: float = 1.0, *, key: Hashable = None) -> None:
        """Start an emotion, in place of the one that has this `key`."""
        if emotion not in EMOTIONS:
            raise MotiondbError(
                f"there is no emotion {emotion!r:.40}. {suggestion(str(emotion), EMOTIONS)}"
            )
        strength = require_number("the strength", strength, 0, 1)
        self._felt.pop(key, None)
        self._felt[key] = emotion, strength
        self._aim()

    def release(self, key: Hashable = None) -> None:
        """Let the emotion with this `key` fade, if there is one."""
        self._felt.pop(key, None)
        self._aim()

    def step(self, dt: float) -> Feeling:
        if self._calm:
            return CALM
        # Two lags in a row start and turn with no kink. This is their exact solution.
        times = _NINE_TENTHS * dt / np.where(self._wanted > self._leading, _ONSET, _FADING)
        left, lead = np.exp(-times), self._leading - self._wanted
        self._levels = self._wanted + (self._levels - self._wanted + lead * times) * left
        self._leading = self._wanted + lead * left
        self._calm = not self._wanted.any() and max(self._levels.max(), lead.max()) < _UNSEEN
        lacking = np.ones(len(_CHANNELS))
        np.multiply.at(lacking, _CHANNEL, 1 - self._levels)
        levels = (1 - lacking).clip(0, 1)
        levels[levels < _UNSEEN] = 0  # so that a faded morph costs nothing to draw
        faces, regions = len(EXPRESSIONS), len(REGIONS)
        levels[:faces] *= MOST_EXPRESSION / max(levels[:faces].sum(), MOST_EXPRESSION)
        *own, tears, sweat = levels.tolist()
        blush, pallor = tuple(own[faces:-regions]), tuple(own[-regions:])
        return Feeling(dict(zip(EXPRESSIONS, own, strict=False)), blush, pallor, tears, sweat)

    def _aim(self) -> None:
        strengths = np.zeros(len(EMOTIONS))
        for emotion, strength in self._felt.values():
            if emotion == "neutral":
                strengths *= 1 - strength
            at = EMOTIONS.index(emotion)
            strengths[at] = max(strengths[at], strength)
        self._wanted = _AMOUNT * (strengths[_EMOTION] - _THRESHOLD).clip(0) / (1 - _THRESHOLD)
        self._calm = self._calm and not self._wanted.any()
