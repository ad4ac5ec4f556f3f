"""What skin is drawn with: its flush, a chart of its wet trails, and its drops."""

from __future__ import annotations

from typing import Any

import numpy as np

from motiondb.formats.model import Model, Surface, composed
from motiondb.kernels import Floats
from motiondb.render.gl.device import Device, matrix_bytes
from motiondb.stage.figures import Figure
from motiondb.stage.skin.regions import region_weights

CHART_TEXELS = 1024  # about a third of a millimetre each, on the cheeks


def skin_attributes(surface: Surface) -> dict[str, Floats]:
    """What `skin.vert` takes for each vertex of skin, beyond what it takes for any other."""
    places, triangles = surface.places, surface.triangles
    longest = np.linalg.norm(places[triangles] - places[np.roll(triangles, 1, 1)], axis=2).max(1)
    around = np.bincount(triangles.ravel(), minlength=len(places)).clip(1)
    spacing = np.bincount(triangles.ravel(), longest.repeat(3), len(places)) / around
    regions = region_weights(places)
    return {"spacing": spacing, "regions_a": regions[:, :3], "regions_b": regions[:, 3:]}


def face_of(model: Model) -> Surface | None:
    """The skin that a figure's skin state is for. Hands have no morphs."""
    return next((own for own in model.surfaces if own.material.skin and own.morphs), None)


class Faces:
    """Draws the skin state of a figure's first copy."""

    def __init__(self, device: Device) -> None:
        self._device, self._charts = device, dict[Figure, Any]()

    def begin(self) -> None:
        """The charts of the frame before are no longer needed."""
        self._charts.clear()

    def chart(self, figure: Figure) -> None:
        """Draw its trails, as the first light shows them. This changes the framebuffer."""
        skin, face = figure.skin, face_of(figure.model)
        if skin is None or face is None or not len(skin.streaks) or figure in self._charts:
            return
        device, context = self._device, self._device.context
        chart = device.target(f"trails {len(self._charts)}", (CHART_TEXELS, CHART_TEXELS))
        self._charts[figure] = chart.color_attachments[0]
        chart.use()
        chart.clear()
        context.enable_only(context.BLEND)
        context.blend_equation = context.MAX  # where trails cross, the skin is no wetter
        program = device.program("trails", "trails")
        device.set(program, head=_head(figure, face))
        names = ["start", "end", "normal", "measures"]
        device.strips(program, "3f 3f 3f 2f", names, skin.streaks.view("f8").reshape(-1, 11))
        context.blend_equation = context.FUNC_ADD

    def shading(self, figure: Figure) -> tuple[dict[str, int], dict[str, Any]]:
        """The defines and the uniforms that `flesh` needs for its face."""
        if (skin := figure.skin) is None:
            return {}, {}
        uniforms = {
            "blush": np.array(skin.blush, "f4").tobytes(),
            "pallor": np.array(skin.pallor, "f4").tobytes(),
            "damp": skin.damp,
            "trails": self._charts.get(figure),
        }
        return {"flushed": True, "wet": figure in self._charts}, uniforms

    def draw_drops(self, figure: Figure, defines: dict[str, int], **uniforms: Any) -> None:
        """Over its skin, with blending on."""
        skin, face = figure.skin, face_of(figure.model)
        if skin is None or face is None or not len(skin.drops):
            return
        device, target = self._device, self._device.context.fbo
        program = device.program("drops", "drops", **defines)
        device.set(program, head=_head(figure, face), albedo=face.material.colour[:3], **uniforms)
        target.depth_mask = False
        target.use()
        names = ["place", "normal", "way", "measures"]
        device.strips(program, "3f 3f 3f 3f", names, skin.drops.view("f8").reshape(-1, 12))
        target.depth_mask = True
        target.use()


def _head(figure: Figure, face: Surface) -> bytes:
    """From head space to the world, which is how the crown is carried."""
    model, slot = figure.model, face.slots[face.places[:, 1].argmax(), 0]
    head = composed(figure.joints[0, model.joints[slot]], model.matrices[slot])
    return matrix_bytes(head)
