"""The numbers that every program shares, laid out as `common.glsl` has them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.render.gl.device import Rect
from motiondb.render.gl.views import ShadowView, View, spread_of
from motiondb.render.lighting import COSINE_LOBE, HARMONIC_FACTORS, Lighting
from motiondb.render.setting import Setting
from motiondb.stage.lamps import MOST_LIGHTS

MOST_BLUR = 0.014  # of the picture's height: the widest radius that the taps still fill
POOL = 7.0  # metres on an adult's floor, from the focus to where it has half faded
TILE = 0.5
SOFT_METRES = 0.007  # the blur of a body's shadows on itself

_FRAME = np.dtype(
    [
        ("to_clip", "f4", (4, 4)),
        ("to_shadow", "f4", (MOST_LIGHTS, 4, 4)),
        ("eye", "f4", 4),
        ("rays", "f4", (3, 4)),
        *((f"light_{name}", "f4", (MOST_LIGHTS, 4)) for name in ("way", "colour", "map")),
        ("ambient", "f4", (9, 4)),
        *((name, "f4", 4) for name in ("body_rect", "picture", "pool", "focus")),
    ]
)
FRAME_BYTES = _FRAME.itemsize


def frame_uniforms(
    view: View, setting: Setting, shadows: Sequence[ShadowView], texels: int, body_rect: Rect
) -> bytes:
    frame, camera = np.zeros((), _FRAME), view.camera
    frame["to_clip"], frame["rays"][:, :3] = view.to_clip.T, view.rays
    frame["eye"], frame["picture"] = (
        (*camera.place, view.near),
        (*view.size, *(1 / np.array(view.size))),
    )
    frame["body_rect"] = body_rect
    _light(frame, setting.lighting, shadows, texels)
    middle = camera.place - camera.focus * camera.axes[2]
    radius = max(POOL * setting.size, 1.3 * camera.focus)
    frame["pool"] = middle[0], middle[2], 1 / radius, 1 / tile_metres(setting.size)
    blur = setting.lens.blur(camera) * view.size[1]
    frame["focus"] = camera.focus, blur, min(max(blur, 2.0), MOST_BLUR * view.size[1]), 0
    return frame.tobytes()


def tile_metres(size: float) -> float:
    """Half a metre, or ten or a hundred times more or less for a giant or an insect."""
    return float(TILE * 10.0 ** round(np.log10(size)))


def _light(
    frame: np.ndarray, lighting: Lighting, shadows: Sequence[ShadowView], texels: int
) -> None:
    frame["ambient"][:, :3] = lighting.ambient * (COSINE_LOBE * HARMONIC_FACTORS / np.pi)[:, None]
    for at, (light, shadow) in enumerate(zip(lighting.lights, shadows, strict=False)):
        frame["to_shadow"][at] = shadow.matrix(texels).T
        frame["light_way"][at] = *light.direction, spread_of(light)
        soft = SOFT_METRES * min(1, 0.3 + 15 * spread_of(light)) / shadow.metres
        frame["light_colour"][at] = *(light.colour / np.pi), max(soft, 0.9 / texels)
        reach = shadow.blur / shadow.metres * texels
        frame["light_map"][at] = shadow.metres, shadow.depth, texels, reach
