"""What a lens does to a picture in linear light: defocus, vignette and grade."""

from __future__ import annotations

from typing import Any

import numpy as np

from motiondb.render.gl.device import Device
from motiondb.render.lighting import LUMINANCE
from motiondb.render.sizes import Size
from motiondb.stage.lens import Lens

_WARM = np.array([0.3, 0.0, -0.4])  # stops in each colour, at a warmth of 1


def develop(device: Device, light: Any, onto: Any, lens: Lens, *, fine: bool) -> None:
    """From the texture `light`, whose alpha is each pixel's blur, into the framebuffer `onto`."""
    device.context.enable_only(0)
    halved, blurred = (None, None) if lens.f_stop is None else _defocused(device, light, fine)
    onto.use()
    balance = 2 ** (lens.warmth * _WARM)
    device.fill(
        device.program("screen", "grade", defocus=bool(blurred), contrast=lens.contrast != 1),
        source=light,
        halved=halved,
        blurred=blurred,
        gain=tuple((2**lens.exposure * balance / (balance @ LUMINANCE)).tolist()),
        grade=(lens.vignette, lens.contrast, lens.saturation),
    )


def _defocused(device: Device, light: Any, fine: bool) -> tuple[Any, Any]:
    """The picture at half its size, before and after the blur."""
    size: Size = (light.width + 1) // 2, (light.height + 1) // 2
    half, blurred = (device.target(name, size, "f2") for name in ("half", "blurred"))
    half.use()
    device.fill(device.program("screen", "halve"), source=light)
    blurred.use()
    gathering = device.program("screen", "defocus", taps=96 if fine else 32)
    device.fill(gathering, source=half.color_attachments[0])
    return half.color_attachments[0], blurred.color_attachments[0]
