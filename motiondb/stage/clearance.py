"""Keeping the camera above the floor and out of bodies."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.stage.silhouettes import Silhouette
from motiondb.stage.steadying import within

FLOOR_GAP, _BODY_GAP = 0.06, 0.06  # statures
_CRANE_SECONDS = 0.5


def least_heights(
    figures: list[Silhouette], times: Floats, places: Floats, *, floor: bool = True
) -> Floats:
    """(times,): how high a camera over `places` must be to clear what is there."""
    stature = figures[0].build.stature
    least = np.full(len(times), FLOOR_GAP * stature if floor else -np.inf)
    for figure in figures:
        gap = _BODY_GAP * stature
        least = np.maximum(least, figure.top_at(times, places, gap) + gap)
    return least


def lifted(
    places: Floats, figures: list[Silhouette], times: Floats, rate: float, *, pinned: bool = False
) -> Floats:
    """Craned gently over whatever is in the way. If `pinned`, the two ends stay as they are."""
    low, high = least_heights(figures, times, places), np.full(len(times), np.inf)
    if pinned:
        ends = [0, 1, -2, -1]
        low[ends] = high[ends] = np.maximum(places[ends, 1], low[ends])
    heights = within(places[:, 1], low, high, _CRANE_SECONDS * rate)
    return np.column_stack([places[:, 0], heights, places[:, 2]])
