"""Renderer: from figures and a camera to pixels.

Bodies go into a multisampled layer and their shadows into a shade, each only in its own part of the
picture. One pass then puts those over the backdrop, so most pixels are touched once.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.kernels import Bytes, Floats
from motiondb.render.gl import lenses
from motiondb.render.gl.device import Device, Rect, headless_context, matrix_bytes, scissor
from motiondb.render.gl.hair import HairBatch, Hairs
from motiondb.render.gl.hair_layer import hair_layer
from motiondb.render.gl.meshes import Batch, Meshes
from motiondb.render.gl.regions import BODY, NOWHERE, RULED, SHADE, covered, quads_of, rect_of
from motiondb.render.gl.shadows import Shadows, texels_for
from motiondb.render.gl.sorting import Sorted, sort_figures
from motiondb.render.gl.uniforms import FRAME_BYTES, frame_uniforms, tile_metres
from motiondb.render.gl.views import ShadowView, View
from motiondb.render.setting import Setting
from motiondb.render.sizes import Size
from motiondb.stage.camera import Camera
from motiondb.stage.figures import Figure, Marks

Moment = tuple[Sequence[Figure], Camera]

RUG_METRES = 0.025  # marks on the floor show through a prop that is thinner
PARTLY_CLEARED = 0.3  # the largest share of the picture that is cleared by itself
SOFT_FROM = 700.0  # pixels a metre, from which a movie's shadows on a body would look jagged
TEXELS_A_PIXEL = {False: 0.55, True: 1.3}  # of a shadow map, by whether the picture is fine


class Renderer:
    """With no `context` it makes one that needs no display. `fine` spends more on shadows."""

    def __init__(self, size: Size, *, fine: bool = False, context: Any = None) -> None:
        self.size, self.fine, self._own_context = size, fine, context is None
        self.device = device = Device(context or headless_context())
        if max(size) > device.largest:
            self.close()
            raise MotiondbError(
                f"this driver draws at most {device.largest} pixels a side. Ask for less."
            )
        context = device.context
        self.meshes = Meshes(device)
        self._hairs = Hairs(device, fine=fine)
        self._shadows = Shadows(device, self.meshes, size, fine=fine)
        self._uniforms = device.own(context.buffer(reserve=FRAME_BYTES, dynamic=True))
        colours = context.texture(size, 4, samples=device.samples)
        depths = context.depth_texture(size, samples=device.samples)
        self._layer = device.own(context.framebuffer(device.own(colours), device.own(depths)))
        self._picture = device.target("picture", size)
        self._pixels = np.empty((size[1], size[0], 4), np.uint8)
        self._shown: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.device.release()
        if self._own_context:
            self.device.context.release()

    def draw(
        self, moments: Iterable[Moment], setting: Setting, marks: Marks | None = None
    ) -> Bytes:
        """The mean of `moments`, as sRGB (height, width, 4). The next picture reuses the array."""
        device, context, moments = self.device, self.device.context, list(moments)
        self._uniforms.bind_to_uniform_block(0)
        if len(moments) == 1 and not setting.lens.develops:
            self._moment(*moments[0], setting, self._picture, None)
        else:
            light = device.target("light", self.size, "f2" if len(moments) == 1 else "f4")
            light.clear()
            # The middle one goes last, as marks are drawn with its camera and depths.
            moments.append(moments.pop(len(moments) // 2))
            for figures, camera in moments:
                self._moment(figures, camera, setting, light, 1 / len(moments))
            source = light.color_attachments[0]
            lenses.develop(device, source, self._picture, setting.lens, fine=self.fine)
        if marks is not None:
            self._mark(marks, RUG_METRES * any(not one.alive for one in moments[0][0]))
        self._picture.read_into(self._pixels, components=4)
        context.clear_samplers()
        return self._pixels

    def _moment(
        self,
        figures: Sequence[Figure],
        camera: Camera,
        setting: Setting,
        onto: Any,
        weight: float | None,
    ) -> None:
        view, lights = View(camera, self.size), setting.lighting.lights
        seen = sort_figures(figures, view, lights, self.meshes, fine=self.fine)
        bodies, cast = covered(seen.bodies, self.size, 1), covered(seen.shades, self.size, 4)
        shades = cast | covered(seen.contacts, self.size, 0)
        body_rect, real = rect_of(bodies, self.size), bool(seen.stand_ins)
        casters = seen.cast if len(seen.cast) else np.zeros((1, 3))
        shadows = [ShadowView.around(casters, light, stand_ins=real) for light in lights]
        density = TEXELS_A_PIXEL[self.fine] * seen.pixels_a_metre
        texels = texels_for(shadows, density) if shadows else 0
        self._uniforms.orphan()
        self._uniforms.write(frame_uniforms(view, setting, shadows, texels, body_rect))
        seen_by, shade = matrix_bytes(view.to_clip), None
        ruled = view.sees_lines(tile_metres(setting.size)) & setting.grid
        quads = dict(quads_of(BODY * bodies + SHADE * shades + RULED * ruled))
        self._hairs.begin()
        hair = [self._hairs.batch(strands, camera.place, pixels) for strands, pixels in seen.hair]

        def cast_hair(light: int, seen_by: bytes) -> None:
            for batch in hair:
                self._hairs.draw_shadow(batch, seen_by, lights[light].direction)

        if shadows:
            rows = [seen.casting, seen.stand_ins][: 1 + real]
            matrices = [shadow.matrix(texels) for shadow in shadows]
            self._shadows.cast(matrices, texels, rows, cast_hair)
        if body_rect != NOWHERE:
            self._bodies(seen, hair, body_rect, setting, view)
        if shades.any():
            own = seen.balls, setting.contact_strength, seen.stand_ins, seen_by
            shade = self._shadows.shade(shades, cast, len(lights), *own)
        self._compose(setting, quads, shade, onto, weight)

    def _bodies(
        self, seen: Sorted, hair: list[HairBatch], rect: Rect, setting: Setting, view: View
    ) -> None:
        lights, seen_by = len(setting.lighting.lights), matrix_bytes(view.to_clip)
        context, layer, meshes = self.device.context, self._layer, self.meshes
        taps = 12 if self.fine else 4 if seen.pixels_a_metre > SOFT_FROM else 1
        defines = {"lights": lights, "taps": taps}
        defines |= {"stand_ins": bool(seen.stand_ins)} | ({"each_pixel": True} if self.fine else {})

        def lit(batch: Batch, blended: bool, ghost: bool = False) -> None:
            uniforms = {"seen_by": seen_by, "shadows": self._shadows.comparing}
            meshes.draw_lit(batch, blended, defines | {"ghost": ghost}, **uniforms)

        for batch in seen.solid:
            meshes.faces.chart(batch.figure)
        # Mesa clears a part by drawing over it, which for a large one is slower than clearing all.
        share = (rect[2] - rect[0]) * (rect[3] - rect[1]) / (self.size[0] * self.size[1])
        layer.scissor = scissor(rect) if share < PARTLY_CLEARED else None
        layer.use()
        layer.clear()
        context.enable_only(context.DEPTH_TEST)
        context.depth_func = "<="
        for batch in seen.stand_ins:
            meshes.draw_depth(batch, seen_by, both_sides=True)
        for batch in seen.solid:
            lit(batch, blended=False)
        context.enable(context.BLEND)
        context.blend_func = context.ONE, context.ONE_MINUS_SRC_ALPHA
        for batch in seen.solid:
            lit(batch, blended=True)
        if hair and (cells := covered(seen.hairy, self.size, 1)).any():
            with hair_layer(self.device, layer, cells, view.pixels_at_a_metre):
                for own in sorted(hair, key=lambda one: -one.distance):
                    self._hairs.draw(
                        own,
                        {"lights": lights, "stand_ins": bool(seen.stand_ins)},
                        deep=setting.lens.f_stop is not None,
                        seen_by=seen_by,
                        shadows=self._shadows.comparing,
                    )
        for _, batch in seen.ghosts:  # only its nearest surface shows
            meshes.draw_depth(batch, seen_by)
            lit(batch, blended=False, ghost=True)
            lit(batch, blended=True, ghost=True)
        context.clear_samplers()

    def _compose(
        self,
        setting: Setting,
        quads: dict[int, Floats],
        shade: Any,
        onto: Any,
        weight: float | None,
    ) -> None:
        device, context = self.device, self.device.context
        context.clear_samplers()
        plate, probe = setting.plate is not None, setting.sky is not None and setting.plate is None
        defines = {"samples": device.samples, "plate": plate, "probe": probe}
        uniforms = {
            "backdrop": self._backdrop(setting) if plate or probe else None,
            "shades": shade,
            "bodies": self._layer.color_attachments[0],
            "body_depths": self._layer.depth_attachment,
            "shade_shift": tuple(-half for half in self._shadows.half_texel),
            "weight": weight,
        }
        onto.use()
        context.enable_only(context.BLEND if weight not in (None, 1) else 0)
        context.blend_func = context.ONE, context.ONE
        for kind, own in quads.items():
            holds = {"body": kind & BODY, "shade": kind & SHADE, "ruled": kind & RULED}
            program = device.program(
                "cells", "compose", linear=weight is not None, **defines, **holds
            )
            device.cells(program, own, **uniforms, **setting.colours)

    def _backdrop(self, setting: Setting) -> Any:
        """A plate or a sky, which is sent again only when it changes."""
        pixels: Any = setting.sky if setting.plate is None else setting.plate
        height, width, channels = pixels.shape
        dtype = "f1" if pixels.dtype == np.uint8 else "f4"

        def make() -> Any:
            texture = self.device.context.texture((width, height), channels, dtype=dtype)
            texture.repeat_y = False
            return self.device.own(texture)

        texture = self.device.once(("backdrop", pixels.shape, dtype), make)
        if pixels is not self._shown:
            texture.write(np.ascontiguousarray(pixels, "u1" if dtype == "f1" else "f4"))
            self._shown = pixels
        return texture

    def _mark(self, marks: Marks, rug_metres: float) -> None:
        device, context = self.device, self.device.context
        context.enable_only(context.BLEND)
        context.blend_func = context.ONE, context.ONE_MINUS_SRC_ALPHA
        for strokes, on_floor in ((marks.on_floor, True), (marks.in_air, False)):
            if len(strokes):
                program = device.program(
                    "marks", "marks", on_floor=on_floor, samples=device.samples
                )
                device.set(program, body_depths=self._layer.depth_attachment, rug_metres=rug_metres)
                device.strips(program, "4f 4f 4f", ["start", "end", "colour"], strokes)
