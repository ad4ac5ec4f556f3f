"""Surfaces as the skin of a humanoid: its shapes, and what each joint does to its points."""

from __future__ import annotations

import base64
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from motiondb.formats.colours import srgb
from motiondb.formats.gltf.clips import distinct
from motiondb.formats.gltf.models import merged, png_of
from motiondb.formats.model import Material, Surface, Texture
from motiondb.formats.x3d.markup import node, numbers, quoted, token
from motiondb.kernels import Floats, Ints

_TEXTURES = {
    "colour": "baseTexture",
    "glow": "emissiveTexture",
    "surface": "metallicRoughnessTexture",
    "normal": "normalTexture",
}


class Skin:
    """`surfaces` are in the humanoid's frame, and `joints` gives the joint of each slot."""

    def __init__(
        self, surfaces: Sequence[Surface], joints: Ints, morphs: Mapping[str, float]
    ) -> None:
        self._surfaces, self._images = surfaces, dict[tuple[int, tuple[bool, bool]], str]()
        sizes = [len(surface.places) for surface in surfaces]
        self._starts = np.cumsum(sizes) - sizes
        self.points = np.vstack([surface.places for surface in surfaces])
        slots = np.vstack([surface.slots for surface in surfaces])
        self._joints, self._weights = merged(
            joints[slots], np.vstack([surface.weights for surface in surfaces])
        )
        self._displacers: dict[int, list[str]] = {}
        names = distinct([token(name, "morph") for name in morphs], "morph")
        for name, (morph, weight) in zip(names, morphs.items(), strict=True):
            self._displace(name, morph, weight)

    def weights(self, joint: int) -> dict[str, ArrayLike]:
        """The joint's fields that tie points to it."""
        points, ranks = np.nonzero((self._joints == joint) & (self._weights > 0))
        own = {"skinCoordIndex": points, "skinCoordWeight": self._weights[points, ranks]}
        return dict(own) if len(points) else {}

    def displacers(self, joint: int) -> list[str]:
        return self._displacers.get(joint, [])

    def nodes(self, box: Floats) -> Iterator[str]:
        """`box` (2, 3) holds the skin wherever it goes, so that no browser culls it in view."""
        normals = numbers(np.vstack([surface.normals for surface in self._surfaces]), 4)
        yield node("Coordinate", DEF="Points", containerField="skinCoord", point=self.points)
        yield node("Normal", DEF="Normals", containerField="skinNormal", vector=normals)
        bounds = {"bboxCenter": box.mean(axis=0), "bboxSize": box[1] - box[0]}
        for surface, first in zip(self._surfaces, self._starts, strict=True):
            look = self._appearance(surface.material, plain=surface.colours is None)
            yield node("Shape", look, _faces(surface, first), containerField="skin", **bounds)

    def _displace(self, name: str, morph: str, weight: float) -> None:
        """A displacer turns with its joint, so it goes to the one that carries most of it."""
        moves = np.zeros_like(self.points)
        for surface, first in zip(self._surfaces, self._starts, strict=True):
            if morph in surface.morphs:
                moves[first : first + len(surface.places)] = surface.morphs[morph][:, :3]
        if len(points := np.flatnonzero(moves.round(6).any(axis=1))):
            joint = np.bincount(
                self._joints[points].ravel(), self._weights[points].ravel()
            ).argmax()
            own = {"coordIndex": numbers(points), "displacements": numbers(moves[points])}
            self._displacers.setdefault(int(joint), []).append(
                node("HAnimDisplacer", containerField="displacers", name=name, weight=weight, **own)
            )

    def _appearance(self, material: Material, *, plain: bool) -> str:
        """Colours at the vertices take the place of the material's, so they include it."""
        colour = np.clip(material.colour if plain else np.ones(4), 0, 1)
        slots = {"colour": "emissiveTexture"} if material.unlit else _TEXTURES
        textures = [
            self._texture(material.textures[name], slot)
            for name, slot in slots.items()
            if name in material.textures
        ]
        fields: dict[str, ArrayLike] = {"emissiveColor": srgb(colour[:3])}
        if not material.unlit:
            fields = {"baseColor": colour[:3], "emissiveColor": np.clip(material.glow, 0, 1)}
            fields |= {"metallic": material.metallic, "roughness": material.roughness}
        tag = "UnlitMaterial" if material.unlit else "PhysicalMaterial"
        own = node(tag, *textures, **fields, transparency=1 - colour[3])
        if material.cutoff and not material.blended:
            return node("Appearance", own, alphaMode="MASK", alphaCutoff=min(material.cutoff, 1))
        return node("Appearance", own, alphaMode="BLEND" if material.blended else "OPAQUE")

    def _texture(self, texture: Texture, slot: str) -> str:
        if (key := (id(texture.pixels), texture.repeats)) in self._images:
            return node("ImageTexture", USE=self._images[key], containerField=slot)
        self._images[key] = f"Image{len(self._images)}"
        url = quoted(f"data:image/png;base64,{base64.b64encode(png_of(texture.pixels)).decode()}")
        repeats = dict(zip(("repeatS", "repeatT"), texture.repeats, strict=True))
        return node("ImageTexture", DEF=self._images[key], containerField=slot, **repeats, url=url)


def _faces(surface: Surface, first: int) -> str:
    """`first` is the number of its first point in the skin."""
    material, ends = surface.material, np.full((len(surface.triangles), 1), -1)
    fields = {"coordIndex": np.hstack([surface.triangles + first, ends])}
    children = [node("Coordinate", USE="Points"), node("Normal", USE="Normals")]
    if surface.colours is not None:
        colours = (surface.colours * material.colour).clip(0, 1)
        colours[:, :3] = srgb(colours[:, :3]) if material.unlit else colours[:, :3]
        children.append(node("ColorRGBA", color=numbers(colours, 4)))
        fields["colorIndex"] = np.hstack([surface.triangles, ends])
    if surface.uvs is not None and material.textures:
        matrix = next(iter(material.textures.values())).matrix
        uvs = (surface.uvs @ matrix[:, :2].T + matrix[:, 2]) * [1, -1] + [0, 1]
        children.append(node("TextureCoordinate", point=uvs))
        fields["texCoordIndex"] = np.hstack([surface.triangles, ends])
    return node("IndexedFaceSet", *children, solid=not material.two_sided, **fields)
