"""Models on the device, and drawing their copies."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from motiondb.formats.model import Material, Model, Surface, Texture, composed
from motiondb.kernels import Floats
from motiondb.render.gl.device import SRGB, TABLE_WIDTH, Device
from motiondb.render.gl.skin import Faces, face_of, skin_attributes
from motiondb.stage.figures import Figure

MOST_MORPHS = 64  # that show at once in one surface; the weakest are left out
SHADOW_CUTOFF = 0.5  # what is blended casts a shadow where it is more opaque than this
_ATTRIBUTES = {"place": 3, "normal": 3, "slots": 4, "weights": 4, "colour": 4, "uv": 2}


@dataclass(frozen=True, eq=False)
class Batch:
    """Copies of one model whose palette is on the device."""

    figure: Figure
    model: Model
    palette: Any
    count: int


class Meshes:
    def __init__(self, device: Device) -> None:
        self._device, self._used = device, 0
        self.faces = Faces(device)

    def begin(self) -> None:
        """The batches of the frame before are no longer needed."""
        self._used = 0
        self.faces.begin()

    def batch(self, figure: Figure, model: Model, copies: Any) -> Batch:
        """Some `copies` of the figure, as its `model` or a coarser one."""
        rows = composed(figure.joints[copies][:, model.joints], model.matrices)
        runs = np.hstack([figure.tints[copies], rows.reshape(len(rows), -1)])
        table, self._used = _table(runs), self._used + 1
        height = 1 << (len(table) - 1).bit_length()
        palette = self._device.once(("palette", self._used, height), lambda: self._numbers(height))
        palette.write(table, (0, 0, table.shape[1], len(table)))
        return Batch(figure, model, palette, len(runs))

    def _numbers(self, height: int, data: Any = None) -> Any:
        context = self._device.context
        texture = self._device.own(context.texture((TABLE_WIDTH, height), 4, data, dtype="f4"))
        texture.filter = context.NEAREST, context.NEAREST
        return texture

    def draw_depth(self, batch: Batch, seen_by: bytes, *, both_sides: bool = False) -> None:
        for surface in batch.model.surfaces:
            look = surface.material
            cutoff = max(look.cutoff, SHADOW_CUTOFF * look.blended)
            if look.colour[3] < cutoff:
                continue
            cut = bool(cutoff) and "colour" in look.textures
            program = self.program(surface, "depth", depth_only=True, cutoff=cut)
            own = {"cutoff": cutoff, "base_colour": look.colour, **self._maps(look)} if cut else {}
            self.draw(batch, surface, program, both_sides, seen_by=seen_by, **own)

    def draw_lit(
        self, batch: Batch, blended: bool, defines: dict[str, int], **uniforms: Any
    ) -> None:
        """Its surfaces that are `blended`, or the others."""
        face = face_of(batch.model)
        for surface in batch.model.surfaces:
            if (look := surface.material).blended == blended:
                # Light at the vertices is not enough for large triangles, backs or bumps.
                each_pixel = not batch.figure.alive or look.two_sided or "normal" in look.textures
                own = {"each_pixel": each_pixel, **defines, **dict(_defines(look))}
                more, state = self.faces.shading(batch.figure) if surface is face else ({}, {})
                program = self.program(surface, "flesh" if look.skin else "body", **own, **more)
                self.draw(
                    batch,
                    surface,
                    program,
                    base_colour=look.colour,
                    finish=(look.metallic, look.roughness),
                    glow=look.glow,
                    cutoff=look.cutoff,
                    **self._maps(look),
                    **uniforms,
                    **state,
                )
        if blended and not defines.get("ghost"):
            self.faces.draw_drops(batch.figure, defines, **uniforms)

    def program(self, surface: Surface, fragment: str, **defines: int) -> Any:
        return self._device.program("skin", fragment, **self.skinning(surface), **defines)

    def skinning(self, surface: Surface) -> dict[str, int]:
        """The defines that `skin.vert` needs."""
        influences = self._device.once(
            ("influences", surface),
            lambda: int(np.flatnonzero(surface.weights.any(axis=0))[-1]) + 1,
        )
        return {"influences": influences, "morphs": MOST_MORPHS * bool(surface.morphs)}

    def draw(
        self,
        batch: Batch,
        surface: Surface,
        program: Any,
        both_sides: bool = False,
        **uniforms: Any,
    ) -> None:
        context = self._device.context
        culled = not (both_sides or surface.material.two_sided)
        (context.enable if culled else context.disable)(context.CULL_FACE)
        self.bound(batch, surface, program, **uniforms).render(instances=batch.count)
        context.disable(context.CULL_FACE)

    def bound(self, batch: Batch, surface: Surface, program: Any, **uniforms: Any) -> Any:
        """The surface's vertex array, with the program ready to skin it."""
        device = self._device
        if surface.morphs:
            weights = {**batch.model.morphs, **batch.figure.morphs}
            pairs = [(at, weights[name]) for at, name in enumerate(surface.morphs) if weights[name]]
            pairs = sorted(pairs, key=lambda pair: -abs(pair[1]))[:MOST_MORPHS]
            uniforms |= {
                "morphs": device.once(("morphs", surface), lambda: self._morphs(surface)),
                "morph_count": len(pairs),
                "morph_weights": np.array(pairs, "f4").tobytes().ljust(8 * MOST_MORPHS, b"\0"),
                "vertex_count": len(surface.places),
            }
        run = 1 + 3 * len(batch.model.joints)
        device.set(program, palette=batch.palette, palette_run=run, **uniforms)
        return device.once((surface, program), lambda: self._vertex_array(surface, program))

    def _morphs(self, surface: Surface) -> Any:
        moves = np.array(list(surface.morphs.values()), "f4").reshape(-1, 3)
        table = _table(np.pad(moves, ((0, TABLE_WIDTH), (0, 1))))
        return self._numbers(len(table), table)

    def _vertex_array(self, surface: Surface, program: Any) -> Any:
        device, context = self._device, self._device.context

        def buffers() -> tuple[Any, ...]:
            count = len(surface.places)
            colours = np.ones((count, 4)) if surface.colours is None else surface.colours
            uvs = np.zeros((count, 2)) if surface.uvs is None else surface.uvs
            columns = surface.places, surface.normals, surface.slots, surface.weights, colours, uvs
            return tuple(
                device.own(context.buffer(own.astype("i4" if own.dtype.kind == "i" else "f4", "C")))
                for own in (surface.triangles, *columns)
            )

        triangles, *columns = device.once(("buffers", surface), buffers)
        content = [
            (buffer, f"{width}{'i' if name == 'slots' else 'f'}", name)
            for buffer, (name, width) in zip(columns, _ATTRIBUTES.items(), strict=True)
            if program.get(name, None) is not None
        ]
        if surface.material.skin:
            for name, buffer in device.once(("skin", surface), lambda: self._skin(surface)).items():
                if (attribute := program.get(name, None)) is not None:
                    content.append((buffer, f"{attribute.dimension}f", name))
        return device.own(context.vertex_array(program, content, triangles))

    def _skin(self, surface: Surface) -> dict[str, Any]:
        device = self._device
        return {
            name: device.own(device.context.buffer(own.astype("f4", "C")))
            for name, own in skin_attributes(surface).items()
        }

    def _maps(self, material: Material) -> dict[str, Any]:
        def make() -> dict[str, Any]:
            uniforms = {}
            for name, texture in material.textures.items():
                uniforms[f"{name}_map"] = self._texture(texture, name in ("colour", "glow"))
                uniforms[f"{name}_matrix"] = tuple(texture.matrix.T.ravel().tolist())
            return uniforms

        maps: dict[str, Any] = self._device.once(material, make)
        return maps

    def _texture(self, texture: Texture, srgb: bool) -> Any:
        def make() -> Any:
            context, (height, width, _) = self._device.context, texture.pixels.shape
            own = context.texture(
                (width, height), 4, texture.pixels, internal_format=SRGB if srgb else None
            )
            own.build_mipmaps()
            own.repeat_x, own.repeat_y = texture.repeats
            own.filter = own.filter[0], context.NEAREST if texture.blocky else context.LINEAR
            return self._device.own(own)

        return self._device.once((id(texture.pixels), texture.repeats, texture.blocky, srgb), make)


def _defines(material: Material) -> Iterator[tuple[str, int]]:
    yield from ((f"{name}_map", True) for name in material.textures)
    yield from (
        (name, getattr(material, name))
        for name in ("blended", "unlit", "tinted", "two_sided", "skin")
    )
    yield from (("cutoff", material.cutoff > 0), ("glowing", any(material.glow)), ("lit", True))


def _table(numbers: Floats) -> Floats:
    """(rows, at most TABLE_WIDTH, 4), with zeros after the last."""
    texels = numbers.size // 4
    table = np.zeros((-(-texels // TABLE_WIDTH), min(texels, TABLE_WIDTH), 4), "f4")
    table.reshape(-1)[: numbers.size] = numbers.reshape(-1)
    return table
