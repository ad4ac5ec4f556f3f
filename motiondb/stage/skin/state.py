"""SkinState: how a face's skin is at one moment."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from motiondb.stage.skin.regions import REGIONS

# `place` is on the morphed skin, and `way` is along it. `stretch` is a drop's length over its
# width. `hanging` is 0 for a drop that lies on the skin, and 1 for one that has left it.
DROP = np.dtype(
    [
        *((name, "f8", 3) for name in ("place", "normal", "way")),
        *((name, "f8") for name in ("radius", "stretch", "hanging")),
    ]
)
# A short piece of a trail, on the skin at rest. `wetness` falls from 1 to 0 as it dries.
STREAK = np.dtype(
    [*((name, "f8", 3) for name in ("start", "end", "normal")), ("radius", "f8"), ("wetness", "f8")]
)


@dataclass(frozen=True, eq=False)
class SkinState:
    """What a face is drawn with, in head space. `blush` and `pallor` are by REGIONS.

    `damp` is the shine of a film of sweat, from 0 to 1. `drops` are DROP, and `streaks` STREAK.
    """

    blush: tuple[float, ...] = (0.0,) * len(REGIONS)
    pallor: tuple[float, ...] = (0.0,) * len(REGIONS)
    damp: float = 0.0
    drops: Any = field(default_factory=lambda: np.zeros(0, DROP))
    streaks: Any = field(default_factory=lambda: np.zeros(0, STREAK))
