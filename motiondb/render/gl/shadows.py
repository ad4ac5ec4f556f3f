"""Shadow maps, and the shade that they and the nearness of a body leave on the floor."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from motiondb.kernels import Bools, Floats
from motiondb.render.gl.device import DEPTH_CLAMP, Device, matrix_bytes
from motiondb.render.gl.meshes import Batch, Meshes
from motiondb.render.gl.regions import quads_over
from motiondb.render.gl.views import ShadowView
from motiondb.render.sizes import Size

MOST_TEXELS = 2048
_TEXEL_STEP = 128
_OUTWARD = np.array([-1, -1, 1, 1])
_CUBE_TO_CLIP = np.array([[2.0, 0, 0, -1], [0, 2, 0, -1], [0, 0, 2, -1], [0, 0, 0, 1]])


def texels_for(views: Sequence[ShadowView], texels_a_metre: float) -> int:
    """To a side of each light's map. There are few sizes, as each is kept."""
    wanted = max(view.metres for view in views) * texels_a_metre / _TEXEL_STEP
    return min(
        _TEXEL_STEP * round(2 ** (math.ceil(2 * math.log2(max(wanted, 2))) / 2)), MOST_TEXELS
    )


class Shadows:
    """The maps lie in one texture: a column for each light, and a second row for stand-ins."""

    def __init__(self, device: Device, meshes: Meshes, size: Size, *, fine: bool) -> None:
        self._device, self._meshes, self._fine = device, meshes, fine
        self.step = 1 if fine else 2  # pixels to each one of the shade
        self._size = -(-size[0] // self.step), -(-size[1] // self.step)
        context = device.context
        self._plain = device.own(context.sampler(filter=(context.NEAREST,) * 2))
        self._comparing = device.own(
            context.sampler(filter=(context.LINEAR,) * 2, compare_func="<=")
        )
        self.maps: Any = None

    @property
    def comparing(self) -> Any:
        self._comparing.texture = self.maps
        return self._comparing

    def cast(
        self,
        matrices: Sequence[Floats],
        texels: int,
        rows: Sequence[Sequence[Batch]],
        more: Callable[[int, bytes], None],
    ) -> None:
        """`more` draws what else casts shadows, given a light's number and its matrix."""
        device, context = self._device, self._device.context
        size = texels * len(matrices), texels * len(rows)

        def make() -> Any:
            depths = device.own(context.depth_texture(size))
            return device.own(context.framebuffer(depth_attachment=depths))

        target = device.once(("shadows", size), make)
        target.viewport = 0, 0, *size
        target.use()
        target.clear()
        context.enable_only(context.DEPTH_TEST)
        context.enable_direct(DEPTH_CLAMP)
        for column, matrix in enumerate(matrices):
            seen_by = matrix_bytes(_CUBE_TO_CLIP @ matrix)
            for row, batches in enumerate(rows):
                target.viewport = column * texels, row * texels, texels, texels
                for batch in batches:
                    self._meshes.draw_depth(batch, seen_by, both_sides=not batch.figure.alive)
                if row == 0:
                    more(column, seen_by)
        context.disable_direct(DEPTH_CLAMP)
        self.maps = target.depth_attachment

    def shade(
        self,
        cells: Bools,
        cast: Bools,
        lights: int,
        balls: Floats,
        strength: float,
        stand_ins: Sequence[Batch],
        seen_by: bytes,
    ) -> Any:
        """A texture of the share of light that is left, which is sound within `cells`.

        Shadows fall only in those that are `cast`.
        """
        device, context = self._device, self._device.context
        rough = device.target("rough shade", self._size, depth=bool(stand_ins))
        smooth = device.target("shade", self._size)
        self._plain.texture = self.maps
        defines = {"lights": lights, "taps": 24 if self._fine else 8, "stand_ins": bool(stand_ins)}
        rough.use()
        context.enable_only(0)
        rough.clear(1, 1, 1, 1)
        if lights and cast.any():
            program = device.program("cells", "shade", **defines)
            device.cells(program, quads_over(cast), depths=self._plain)
        if len(balls):
            context.enable_only(context.BLEND)
            context.blend_func = context.ZERO, context.SRC_COLOR
            device.set(program := device.program("contact", "contact"), strength=strength)
            device.strips(program, "4f 1f", ["ball", "reach"], balls)
        context.enable_only(context.DEPTH_TEST)
        for batch in stand_ins if lights else ():
            for surface in batch.model.surfaces:
                program = self._meshes.program(surface, "shade", on_mesh=True, **defines)
                own = {"depths": self._plain, "seen_by": seen_by}
                self._meshes.draw(batch, surface, program, both_sides=True, **own)
        context.enable_only(0)
        smooth.use()
        quads = quads_over(cells) + 2 * self.step * _OUTWARD
        device.cells(device.program("cells", "average"), quads, source=rough.color_attachments[0])
        return smooth.color_attachments[0]

    @property
    def half_texel(self) -> tuple[float, float]:
        """By which averaging four neighbours has moved the shade."""
        return 0.5 / self._size[0], 0.5 / self._size[1]
