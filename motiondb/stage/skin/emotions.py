"""Mood: from the emotions that a character feels to its expression and its involuntary changes."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from motiondb.errors import MotiondbError, require_number, suggestion
from motiondb.stage.face.names import EXPRESSIONS
from motiondb.stage.skin.regions import REGIONS
from motiondb.stage.skin.responses import RESPONSES, Response

EMOTIONS = tuple(RESPONSES)
MOST_EXPRESSION = 1.25  # the sum of the weights; more would tear the face out of shape
_NINE_TENTHS = 3.89  # time constants, for two equal lags in a row
_UNSEEN = 1e-4

_BLUSH, _PALLOR = ([f"{change} {region}" for region in REGIONS] for change in ("blush", "pallor"))
_CHANNELS = (*EXPRESSIONS, *_BLUSH, *_PALLOR, "tears", "sweat")


@dataclass(frozen=True)
class Feeling:
    """Levels from 0 to 1. `blush` and `pallor` have one for each of REGIONS."""

    expressions: Mapping[str, float] = field(default_factory=dict)
    blush: tuple[float, ...] = (0.0,) * len(REGIONS)
    pallor: tuple[float, ...] = (0.0,) * len(REGIONS)
    tears: float = 0.0
    sweat: float = 0.0


CALM = Feeling(dict.fromkeys(EXPRESSIONS, 0.0))


@dataclass
class _Change:
    """A response under way. `level` lags behind `leading`, which lags behind what is `wanted`."""

    response: Response
    wanted: float = 0.0
    leading: float = 0.0
    level: float = 0.0

    def step(self, dt: float) -> None:
        # Two lags in a row start and turn with no kink. This is their exact solution.
        lead = self.leading - self.wanted
        times = _NINE_TENTHS * dt / (self.response.onset if lead < 0 else self.response.fading)
        left = math.exp(-times)
        self.level = self.wanted + (self.level - self.wanted + lead * times) * left
        self.leading = self.wanted + lead * left


class Mood:
    """Emotions overlap. Feeling `neutral` damps those that began before it."""

    def __init__(self) -> None:
        self._felt: dict[Hashable, tuple[str, float]] = {}
        self._changes: dict[tuple[str, str], _Change] = {}  # by emotion and channel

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
        if not self._changes:
            return CALM
        levels = dict.fromkeys(_CHANNELS, 0.0)
        for (emotion, channel), change in list(self._changes.items()):
            change.step(dt)
            if change.wanted or max(change.level, change.leading) > _UNSEEN:
                levels[channel] += (1 - levels[channel]) * min(max(change.level, 0.0), 1.0)
            else:  # so that a faded morph costs nothing to draw
                del self._changes[emotion, channel]
        share = MOST_EXPRESSION / max(sum(levels[name] for name in EXPRESSIONS), MOST_EXPRESSION)
        expressions = {name: share * levels[name] for name in EXPRESSIONS}
        blush, pallor = (tuple(levels[name] for name in own) for own in (_BLUSH, _PALLOR))
        return Feeling(expressions, blush, pallor, levels["tears"], levels["sweat"])

    def _aim(self) -> None:
        strengths: dict[str, float] = {}
        for emotion, strength in self._felt.values():
            if emotion == "neutral":
                strengths = {name: own * (1 - strength) for name, own in strengths.items()}
            strengths[emotion] = max(strengths.get(emotion, 0.0), strength)
        for change in self._changes.values():
            change.wanted = 0.0
        for emotion, strength in strengths.items():
            for own in RESPONSES[emotion]:
                if strength > own.threshold:
                    change = self._changes.setdefault((emotion, own.channel), _Change(own))
                    change.wanted = own.amount * (strength - own.threshold) / (1 - own.threshold)
