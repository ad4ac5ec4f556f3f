"""Writing a Model's surfaces as meshes, with their materials and morph targets."""

from __future__ import annotations

import io
import math
from collections.abc import Mapping, Sequence

import numpy as np

from motiondb.formats.gltf.document import CLAMP, NEAREST, REPEAT, Json
from motiondb.formats.gltf.packing import VERTICES, DraftDocument
from motiondb.formats.model import Material, Surface, Texture
from motiondb.kernels import Bytes, Floats, Ints
from motiondb.motion import rotations as rot


def png_of(pixels: Bytes) -> bytes:
    from PIL import Image

    image = Image.fromarray(pixels if (pixels[..., 3] < 255).any() else pixels[..., :3])
    image.save(stream := io.BytesIO(), "PNG", compress_level=3)
    return stream.getvalue()


class Meshes:
    """Adds meshes to a draft. What they have in common is written once."""

    def __init__(self, draft: DraftDocument) -> None:
        self._draft = draft
        self._materials: dict[tuple[Material, tuple[float, ...]], int] = {}
        self._images: dict[int, int] = {}

    def add(
        self,
        name: str,
        surfaces: Sequence[Surface],
        usual: Mapping[str, float],
        tint: Sequence[float],
        *,
        skinned: bool,
    ) -> int:
        """Every surface has the morphs of `usual`. If `skinned`, slots are the skin's joints."""
        primitives = [self._primitive(one, list(usual), tint, skinned) for one in surfaces]
        mesh: Json = {"name": name, "primitives": primitives}
        if usual:
            mesh |= {"weights": list(usual.values()), "extras": {"targetNames": list(usual)}}
        return self._draft.add("meshes", mesh)

    def _primitive(
        self, surface: Surface, morphs: list[str], tint: Sequence[float], skinned: bool
    ) -> Json:
        draft, textures = self._draft, surface.material.textures
        sizes = rot.length(surface.normals)[:, None]
        normals = np.where(sizes > 1e-9, surface.normals / np.maximum(sizes, 1e-9), [0.0, 1, 0])
        attributes = {
            "POSITION": draft.add_array(surface.places * 1.0, VERTICES, bounded=True),
            "NORMAL": draft.add_array(normals, VERTICES),
        }
        if surface.colours is not None:
            attributes["COLOR_0"] = draft.add_array(surface.colours.clip(0, 1) * 1.0, VERTICES)
        if textures and surface.uvs is not None:
            attributes["TEXCOORD_0"] = draft.add_array(surface.uvs * 1.0, VERTICES)
            if "normal" in textures:
                tangents = _tangents(surface.places, normals, surface.uvs, surface.triangles)
                attributes["TANGENT"] = draft.add_array(tangents, VERTICES)
        if skinned:
            slots, weights = merged(surface.slots, surface.weights)
            attributes["JOINTS_0"] = draft.add_array(slots.astype("<u2"), VERTICES)
            attributes["WEIGHTS_0"] = draft.add_array(weights, VERTICES)
        primitive = {
            "attributes": attributes,
            "indices": draft.add_corners(surface.triangles, len(normals)),
            "material": self._material(surface.material, tint),
        }
        targets = [
            {
                "POSITION": draft.add_sparse(surface.morphs[name][:, :3]),
                "NORMAL": draft.add_sparse(surface.morphs[name][:, 3:]),
            }
            for name in morphs
        ]
        return primitive | ({"targets": targets} if targets else {})

    def _material(self, material: Material, tint: Sequence[float]) -> int:
        colour = np.multiply(material.colour, [*tint[:3], 1] if material.tinted else 1).clip(0, 1)
        if (key := (material, tuple(colour.tolist()))) in self._materials:
            return self._materials[key]
        strength = float(max(1, *material.glow))
        surface: Json = {
            "baseColorFactor": key[1],
            "metallicFactor": float(material.metallic),
            "roughnessFactor": float(material.roughness),
        }
        item: Json = {"pbrMetallicRoughness": surface, "doubleSided": material.two_sided}
        item["emissiveFactor"] = [float(part) / strength for part in material.glow]
        if material.blended:
            item["alphaMode"] = "BLEND"
        elif material.cutoff:
            item |= {"alphaMode": "MASK", "alphaCutoff": float(material.cutoff)}
        if material.unlit:
            self._draft.extend(item, "KHR_materials_unlit", {})
        elif strength > 1:
            brighter = {"emissiveStrength": strength}
            self._draft.extend(item, "KHR_materials_emissive_strength", brighter)
        for name, owner, use in (
            ("colour", surface, "baseColorTexture"),
            ("surface", surface, "metallicRoughnessTexture"),
            ("normal", item, "normalTexture"),
            ("glow", item, "emissiveTexture"),
        ):
            if name in material.textures:
                owner[use] = self._texture(material.textures[name])
        self._materials[key] = self._draft.add("materials", item)
        return self._materials[key]

    def _texture(self, texture: Texture) -> Json:
        draft = self._draft
        if (key := id(texture.pixels)) not in self._images:  # `_materials` keeps the pixels alive
            image = {"bufferView": draft.add_bytes(png_of(texture.pixels)), "mimeType": "image/png"}
            self._images[key] = draft.add("images", image)
        across, down = (REPEAT if repeats else CLAMP for repeats in texture.repeats)
        sampler = {"wrapS": across, "wrapT": down}
        sampler |= {"magFilter": NEAREST} if texture.blocky else {}
        item = {"source": self._images[key], "sampler": draft.add("samplers", sampler)}
        use = {"index": draft.add("textures", item)}
        if not np.array_equal(texture.matrix, np.eye(2, 3)):
            (a, b, u), (c, d, v) = texture.matrix.tolist()
            turn = math.atan2(-c, a)
            scale = [math.hypot(a, c), b * math.sin(turn) + d * math.cos(turn)]
            moved = {"offset": [u, v], "rotation": turn, "scale": scale}
            draft.extend(use, "KHR_texture_transform", moved)
        return use


def merged(slots: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """With no slot twice on a vertex, and slot 0 wherever there is no weight."""
    same = slots[:, :, None] == slots[:, None, :]
    first = same.argmax(axis=2) == np.arange(slots.shape[1])
    weights = first * (same * weights.clip(0)[:, None]).sum(axis=2)
    weights = np.where(weights > 1e-7, weights, 0)
    return np.where(weights > 0, slots, 0), weights / weights.sum(axis=1, keepdims=True)


def _tangents(places: Floats, normals: Floats, uvs: Floats, triangles: Ints) -> Floats:
    """Along the texture's rows, with the side that its top is on."""
    edges, steps = (own[triangles[:, 1:]] - own[triangles[:, :1]] for own in (places, uvs))
    sides = np.sign(np.linalg.det(steps))[:, None]
    across, up = np.zeros((2, *places.shape))
    for sums, axis in ((across, 1), (up, 0)):
        ways = edges[:, 0] * steps[:, 1, axis, None] - edges[:, 1] * steps[:, 0, axis, None]
        np.add.at(sums, triangles, (sides * ways)[:, None])
    across -= normals * rot.dot(normals, across)[:, None]
    anyway = rot.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    across = np.where(rot.length(across)[:, None] > 1e-20, across, anyway)
    across /= rot.length(across)[:, None]
    return np.column_stack([across, np.where(rot.dot(rot.cross(normals, across), up) < 0, -1, 1)])
