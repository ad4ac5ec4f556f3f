"""Hair on the device: an opaque core to each strip, and over those the strips, sorted and blended.

The cores hide most of what lies under them before it is shaded.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from motiondb.formats.model import CORNERS
from motiondb.kernels import Bytes, Floats
from motiondb.render.gl.device import Device, matrix_bytes
from motiondb.render.gl.views import View
from motiondb.stage.hair import fibres
from motiondb.stage.hair.grooming import DRAWN, Groom
from motiondb.stage.hair.state import Strands
from motiondb.stage.hair.strips import EDGES, TIE_TONE, Cap, cap_of, count_of, strips_of, tie

# To a metre of head space, below which the next level will do. The first is for fine pictures.
LEVEL_PIXELS = (1300.0, 600.0, 220.0)
CAP_GRIDS = ((72, 12), (48, 9), (36, 9), (24, 7))
SHADOW_LEVEL = 2  # a shadow is blurred, so this level will do
CORE_SHARE = 0.62  # of a strip's width
CORE_SUNK = 0.003  # metres behind its strip, so that its edge does not cut those beside it
CORED = 0.6  # the share of the strips, nearest first, whose cores are drawn
LAYER_METRES = 0.06  # by which the top layer is sorted as nearer than the lowest
CAP_TONE = 0.7
REACH_METRES, STRAIGHT_REACH_METRES = 0.028, 0.02  # of a strip from its strand, at most
_MOVING = "3f 3f", "place", "tangent"
_STILL = {
    "rest_tangent": 3,
    "rest_normal": 3,
    "rest_offset": 3,
    "rest_grain": 3,
    "shape": 4,
    "uv": 2,
}


@dataclass(frozen=True, eq=False)
class _Mesh:
    """`triangles` (strips, corners) are written to `indices` in the order of drawing."""

    moving: Any
    still: Any
    indices: Any
    triangles: Any


@dataclass(frozen=True, eq=False)
class HairBatch:
    strands: Strands
    strips: _Mesh
    shadow: _Mesh
    cap: _Mesh
    eye: Floats
    distance: float


def pieces_of(strands: Strands) -> Floats:
    """(groups, 8, 3): the corners in the world of boxes that hold the hair between them."""
    points = strands.guides
    lows, highs = points.min(axis=0) - REACH_METRES, points.max(axis=0) + REACH_METRES
    low, high = np.minimum(lows[1:], lows[:-1]), np.maximum(highs[1:], highs[:-1])
    return strands.in_world(low[:, None] + CORNERS * (high - low)[:, None])


def edges_of(strands: Strands, view: View) -> Floats:
    """(count, 4) round each segment in the picture, for hair that is all ahead of the camera."""
    head, (width, height) = strands.head, view.size
    places = strands.in_world(strands.every_strand(DRAWN))
    shown = view.camera.project(places, width / height)
    pixels = shown[..., :2] * view.size
    metres = REACH_METRES if strands.groom.style == "curly" else STRAIGHT_REACH_METRES
    reach = metres * np.linalg.norm(head[:, 0]) * view.pixels_at_a_metre / shown[..., 2].min()
    ends = pixels[:, 1:], pixels[:, :-1]
    return np.dstack([np.minimum(*ends) - reach, np.maximum(*ends) + reach]).reshape(-1, 4)


class Hairs:
    def __init__(self, device: Device, *, fine: bool) -> None:
        self._device, self._fine = device, fine
        self._used: dict[tuple[Groom, int], int] = {}

    def begin(self) -> None:
        self._used.clear()

    def batch(self, strands: Strands, eye: Floats, pixels_a_metre: float) -> HairBatch:
        device, groom, head = self._device, strands.groom, strands.head
        scale = float(np.linalg.norm(head[:, 0]))
        level = max(sum(pixels_a_metre * scale < least for least in LEVEL_PIXELS), not self._fine)
        points = strands.every_strand(count := count_of(groom, level)).astype("f4")
        strips = shadow = self._moved(groom, level, points)
        if level < SHADOW_LEVEL and not self._fine:
            shadow = self._moved(groom, SHADOW_LEVEL, points)
        own = groom.style, *CAP_GRIDS[level]
        cap = device.once(("cap", own), lambda: self._cap(cap_of(*own), CAP_TONE))
        own_eye = (eye - head[:, 3]) @ head[:, :3] / scale**2
        middles = points.mean(axis=1)
        away, ranges = middles - own_eye, np.linalg.norm(middles - own_eye, axis=1)
        # Layers keep their order while hair moves, where distances alone would make them flicker.
        behind = (groom.normals[:count].mean(axis=1) * away).sum(axis=1) / ranges
        outer = groom.layers[:count] * np.clip(1 - 4 * behind, -1, 1)
        order = np.argsort(LAYER_METRES * outer - ranges, kind="stable")
        strips.indices.write(strips.triangles[order])
        return HairBatch(strands, strips, shadow, cap, eye, float(ranges.mean()) * scale)

    def _moved(self, groom: Groom, level: int, points: Floats) -> _Mesh:
        copy = self._used[groom, level] = self._used.get((groom, level), 0) + 1
        mesh: _Mesh = self._device.once((groom, level, copy), lambda: self._strips(groom, level))
        spline = strips_of(groom, level).spline.swapaxes(0, 1).repeat(2, axis=0)
        own = points[: count_of(groom, level)]
        mesh.moving.write(spline.reshape(-1, points.shape[1]).astype("f4") @ own)
        return mesh

    def draw_shadow(self, batch: HairBatch, seen_by: bytes, way: Floats) -> None:
        program = self._device.program("hair", "depth", casting=True)
        self._draw(batch, batch.shadow, program, seen_by=seen_by, looking=(*way, 0.0), sunk=0.0)

    def draw(
        self, batch: HairBatch, defines: dict[str, int], *, deep: bool, **uniforms: Any
    ) -> None:
        """With blending on. If `deep`, thin hair is given a depth too, for a lens to focus by."""
        device, target = self._device, self._device.context.fbo
        lit = device.program("hair", "hair", lit=True, **defines)
        uniforms |= {"looking": (*batch.eye, 1.0), "colour": batch.strands.colour, "sunk": 0.0}
        under, over = self._texture(fibres.undergrowth), self._texture(fibres.atlas)
        if batch.strands.groom.style == "ponytail":
            band = device.once(tie, lambda: self._cap(tie(), TIE_TONE))
            self._draw(batch, band, lit, fibres=under, **uniforms)
        target.depth_mask = False
        self._draw(batch, batch.cap, lit, fibres=under, **uniforms | {"sunk": -CORE_SUNK})
        target.depth_mask = True
        core = device.program("hair", "depth", core=True)
        target.color_mask = (False,) * 4
        self._draw(batch, batch.strips, core, CORED, **uniforms | {"sunk": CORE_SUNK})
        self._draw(batch, batch.cap, core, **uniforms | {"sunk": CORE_SUNK / 2})
        target.color_mask = (True,) * 4
        target.depth_mask = False
        self._draw(batch, batch.strips, lit, fibres=over, **uniforms)
        target.depth_mask = True
        if deep:
            self._draw(batch, batch.strips, device.program("hair", "hair"), fibres=over, **uniforms)

    def _draw(
        self, batch: HairBatch, mesh: _Mesh, program: Any, share: float = 1.0, **uniforms: Any
    ) -> None:
        device = self._device

        def make() -> Any:
            used = {name: n for name, n in _STILL.items() if program.get(name, None) is not None}
            layout = " ".join(f"{n}f" if name in used else f"{n}x4" for name, n in _STILL.items())
            content = [(mesh.moving, *_MOVING), (mesh.still, layout, *used)]
            return device.own(device.context.vertex_array(program, content, mesh.indices))

        device.set(program, head=matrix_bytes(batch.strands.head), **uniforms)
        drawn = mesh.triangles[int((1 - share) * len(mesh.triangles)) :].size
        device.once((mesh, program), make).render(vertices=drawn, first=mesh.triangles.size - drawn)

    def _texture(self, pixels: Any) -> Any:
        def make() -> Any:
            own: Bytes = pixels()
            texture = self._device.context.texture(own.shape[1::-1], 4, own)
            texture.build_mipmaps(0, 3)
            texture.filter = self._device.context.LINEAR_MIPMAP_NEAREST, self._device.context.LINEAR
            texture.repeat_y = False
            return self._device.own(texture)

        return self._device.once(pixels, make)

    def _strips(self, groom: Groom, level: int) -> _Mesh:
        strips = strips_of(groom, level)
        solid = (strips.columns < fibres.COLUMNS - fibres.WISPS)[:, None]
        cores = CORE_SHARE * solid * np.interp(strips.along, [0.1, 0.18, 0.68, 0.84], [0, 1, 1, 0])
        vectors = strips.tangents, strips.normals, strips.offsets, strips.grain
        columns = [own[..., axis, None] for own in vectors for axis in range(3)]
        columns += [strips.widths[..., None] * EDGES]
        columns += [own[..., None] for own in (cores, strips.depths, strips.tones)]
        columns += [strips.across, strips.along[..., None]]
        still = np.stack(np.broadcast_arrays(*columns), axis=-1)
        return self._mesh(np.zeros((*strips.along.shape, 2, 6)), still, strips.triangles)

    def _cap(self, cap: Cap, tone: float) -> _Mesh:
        shape = np.broadcast_to([0, 0, 0.45, tone], (*cap.uvs.shape[:2], 4))
        still = np.dstack([cap.grain, cap.normals, 0 * cap.grain, cap.grain, shape, cap.uvs])
        return self._mesh(np.dstack([cap.places, cap.grain]), still, cap.triangles)

    def _mesh(self, moving: Floats, still: Floats, triangles: Any) -> _Mesh:
        device, triangles = self._device, triangles.astype("i4")
        arrays = moving.astype("f4", "C"), still.astype("f4", "C"), triangles
        own = [device.own(device.context.buffer(array, dynamic=True)) for array in arrays]
        return _Mesh(own[0], own[1], own[2], triangles)
