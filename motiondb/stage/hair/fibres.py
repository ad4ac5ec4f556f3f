"""The textures that give a strip its single hairs, and the scalp its hairline.

Rows run from root to tip. The channels are brightness, the highlights' shift, glint and opacity.
"""

from __future__ import annotations

from functools import cache

import numpy as np

from motiondb.kernels import Bytes, Floats

COLUMNS, WISPS = 16, 3  # of the atlas, whose last few hold only stray hairs
WIDTH, HEIGHT = 32, 128  # texels of a column
_ALONG = (np.arange(HEIGHT)[:, None] + 0.5) / HEIGHT


@cache
def atlas() -> Bytes:
    random = np.random.default_rng(2)
    return _bytes(np.hstack([_strip(random, at >= COLUMNS - WISPS) for at in range(COLUMNS)]))


@cache
def undergrowth() -> Bytes:
    """Dense hair that thins out to nothing in its last rows. It repeats from side to side."""
    random, count = np.random.default_rng(3), 230
    places = random.uniform(0, 4 * WIDTH, count) + random.normal(0, 2, count) * _ALONG
    ends = 1 - 0.75 * random.uniform(0, 1, count) ** 0.6
    opacities = 0.8 * np.clip((ends - _ALONG) / 0.2, 0, 1)
    texels = _painted(places, opacities, 4 * WIDTH, random)
    texels[..., 3] = 1 - (1 - texels[..., 3]) * np.interp(_ALONG, [0.05, 0.75], [0, 1]) ** 0.8
    return _bytes(texels)


def _strip(random: np.random.Generator, wisp: bool) -> Floats:
    count = 3 if wisp else 46
    across = random.uniform(-1, 1, count) * random.uniform(0.7, 1, count)
    waves = np.sin(_ALONG * random.uniform(3, 11, count) + random.uniform(0, 7, count))
    places = WIDTH / 2 + 0.38 * WIDTH * (across + (0.25 if wisp else 0.1) * waves)
    # Hairs at a strip's edges start later and end sooner, which thins it to a point.
    ends = 1 - random.uniform(0, 1, count) * (0.12 + 0.2 * abs(across))
    starts = random.uniform(0, 0.07, count) * (0.3 + abs(across))
    opacities = np.clip((ends - _ALONG) / 0.12, 0, 1) * np.clip((_ALONG - starts) / 0.06, 0, 1)
    texels = _painted(places, opacities * (0.55 if wisp else 0.85), WIDTH, random)
    if not wisp:  # nothing is drawn behind a strip's core, so nothing may show through it
        middle = np.interp(abs(np.arange(WIDTH) + 0.5 - WIDTH / 2) / WIDTH, [0.3, 0.4], [1, 0])
        solid = middle * np.interp(_ALONG, [0.06, 0.14, 0.74, 0.88], [0, 1, 1, 0])
        texels[..., 3] += solid * (1 - texels[..., 3])
    return texels


def _painted(places: Floats, opacities: Floats, width: int, random: np.random.Generator) -> Floats:
    """Hairs one over another, whose `places` and `opacities` are (HEIGHT, hairs)."""
    texels = np.zeros((HEIGHT, width, 4))
    for place, opacity in zip(places.T, opacities.T, strict=True):
        apart = (np.arange(width) + 0.5 - place[:, None] + width / 2) % width - width / 2
        cover = (np.exp(-((apart / 0.75) ** 2)) * opacity[:, None])[..., None]
        own = np.ones((HEIGHT, 1, 4))
        own[..., :3] = random.uniform(0, 1, 3)
        own[..., 2] *= 0.75 + 0.25 * np.sin(_ALONG * random.uniform(15, 50) + random.uniform(0, 7))
        texels += cover * (own - texels)
    texels[..., :3] = (texels[..., :3] + 0.01) / (texels[..., 3:] + 0.02)
    return texels


def _bytes(texels: Floats) -> Bytes:
    return np.rint(255 * texels.clip(0, 1)).astype(np.uint8)
