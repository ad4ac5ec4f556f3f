"""Appearances as glTF materials. A Material's colours are sRGB, and glTF's are linear."""

from __future__ import annotations

import io
import json
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from motiondb.files import read_bytes
from motiondb.formats.colours import linear
from motiondb.formats.gltf.document import CLAMP, REPEAT, Json
from motiondb.formats.gltf.packing import DraftDocument
from motiondb.formats.x3d.elements import Element
from motiondb.formats.x3d.parsing import urls_in
from motiondb.kernels import Floats

MATTE = 0.8  # the roughness of what has no highlight
MOST_GLOW = 0.1  # linear: an even glow any stronger flattens the shading
CUT_OUT_SHARE = 0.9  # with this much of its alpha clear or solid, a texture is a cut-out
_FORMATS = "PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "TGA"
_MATERIALS = "Material", "TwoSidedMaterial", "PhysicalMaterial", "UnlitMaterial"
_BASE_SLOTS = {"PhysicalMaterial": "baseTexture", "UnlitMaterial": "emissiveTexture"}
_UNLIT = "KHR_materials_unlit"


class Picture(NamedTuple):
    image: int
    grey: bool
    alpha_mode: str


class Look(NamedTuple):
    """`material` is None for what is wholly clear."""

    material: Json | None
    textured: bool


def gltf_uvs(uvs: Floats, appearance: Element) -> Floats:
    """Through its TextureTransform, and with v downwards."""
    if node := (appearance.first("MultiTextureTransform") or appearance).first("TextureTransform"):
        centre, angle = (
            node.vector("center", (0, 0)),
            node.number("rotation", 0) * node.file.radians,
        )
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        turned = (uvs + node.vector("translation", (0, 0)) + centre) @ turn
        uvs = turned * node.vector("scale", (1, 1)) - centre
    return uvs * [1, -1] + [0, 1]


class Materials:
    """Adds each distinct material, texture and image to the draft once."""

    def __init__(self, draft: DraftDocument) -> None:
        self.draft = draft
        self._numbers: dict[tuple[str, str], int] = {}
        self._pictures: dict[Path | bytes | str, Picture | None] = {}
        self._looks: dict[Element, Look] = {}

    def look(self, appearance: Element) -> Look:
        if appearance not in self._looks:
            self._looks[appearance] = self._look(appearance)
        return self._looks[appearance]

    def number(self, material: Json, colours: Floats | None, two_sided: bool) -> int:
        """Colours at the vertices take the place of the material's, where glTF multiplies them."""
        material = material | {"doubleSided": two_sided}
        if colours is not None:
            surface = material["pbrMetallicRoughness"]
            white = {"baseColorFactor": [1, 1, 1, surface["baseColorFactor"][3]]}
            material["pbrMetallicRoughness"] = surface | white
            material |= {"alphaMode": "BLEND"} if colours[:, 3].min() < 1 else {}
        if "extensions" in material:
            self.draft.content["extensionsUsed"] = [_UNLIT]
        return self._once("materials", material)

    def _once(self, kind: str, item: Json) -> int:
        if (key := (kind, json.dumps(item))) not in self._numbers:
            self._numbers[key] = self.draft.add(kind, item)
        return self._numbers[key]

    def _look(self, appearance: Element) -> Look:
        for prototype in appearance.all("ProtoInstance"):
            prototype.warn("is left out of an appearance: prototypes are not supported.")
        fronts = (one for name, one in appearance.children if name != "backMaterial")
        plain = Element("Material", {"diffuseColor": "1 1 1"}, appearance.file, appearance.line)
        node = next((one for one in fronts if one.tag in _MATERIALS), plain)
        if (alpha := 1 - _share(node, "transparency", 0)) == 0:
            return Look(None, False)
        layers = (appearance.first("MultiTexture") or appearance).children
        base = node.held(_BASE_SLOTS.get(node.tag, "diffuseTexture"))
        base = base or next((one for _, one in layers if one.tag.endswith("Texture")), None)
        picture = self._picture(base) if base else None
        colour, surface, material = _factors(node)
        if picture and not picture.grey and appearance.file.version < 4:
            colour = np.ones(3)  # until X3D 4, a coloured texture replaced the colour
        surface["baseColorFactor"] = [*colour.tolist(), alpha]
        slots = [(surface, "baseColorTexture", base)]
        if node.tag != "UnlitMaterial":
            slots.append(
                (surface, "metallicRoughnessTexture", node.held("metallicRoughnessTexture"))
            )
            names = "normalTexture", "occlusionTexture", "emissiveTexture"
            slots += [(material, name, node.held(name)) for name in names]
        textured = False
        for owner, name, texture in slots:
            if texture and (own := self._picture(texture)):
                owner[name], textured = {"index": self._texture(texture, own)}, True
        if "emissiveTexture" in material:
            material["emissiveFactor"] = _colour(node, "emissiveColor", 0).tolist()
        if (mode := appearance.text("alphaMode")) not in ("OPAQUE", "MASK", "BLEND"):
            mode = "BLEND" if alpha < 1 else picture.alpha_mode if picture else "OPAQUE"
        if mode == "MASK":
            material["alphaCutoff"] = _share(appearance, "alphaCutoff", 0.5)
        if name := node.text("DEF") or appearance.text("DEF"):
            material["name"] = name
        return Look(material | {"pbrMetallicRoughness": surface, "alphaMode": mode}, textured)

    def _texture(self, node: Element, picture: Picture) -> int:
        wraps = {f"wrap{axis}": REPEAT if node.flag(f"repeat{axis}") else CLAMP for axis in "ST"}
        sampler = self._once("samplers", wraps)
        return self._once("textures", {"source": picture.image, "sampler": sampler})

    def _picture(self, node: Element) -> Picture | None:
        url = next(iter(urls_in(node.fields.get("url", ""))), "")
        if (key := node.source or url or node.tag) not in self._pictures:
            self._pictures[key], fault = None, None
            if node.tag != "ImageTexture":
                fault = "is not supported, so the shape goes without it. Use an ImageTexture."
            elif node.source is None:
                fault = (
                    url and f"{url[:80]!r} is missing, so plain colour is used. Put it beside it."
                )
            elif (picture := self._embedded(node.source)) is None:
                fault = (
                    f"{url[:80]!r} is no readable image, so plain colour is used. Save it as PNG."
                )
            else:
                self._pictures[key] = picture
            if fault:
                node.warn(fault)
        return self._pictures[key]

    def _embedded(self, source: Path | bytes) -> Picture | None:
        from PIL import Image

        data = source if isinstance(source, bytes) else read_bytes(source)
        try:
            with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
                image = Image.open(io.BytesIO(data), formats=_FORMATS)
                pixels = image.convert("RGBA")
        except (OSError, ValueError, SyntaxError, Warning, Image.DecompressionBombError):
            return None
        if image.format not in ("PNG", "JPEG"):
            pixels.save(stream := io.BytesIO(), "PNG")
            data = stream.getvalue()
        kind = "image/jpeg" if image.format == "JPEG" else "image/png"
        number = self.draft.add(
            "images", {"bufferView": self.draft.add_bytes(data), "mimeType": kind}
        )
        shares = np.array(pixels.getchannel("A").histogram()) / (image.width * image.height)
        mode = "MASK" if shares[0] and shares[0] + shares[-1] >= CUT_OUT_SHARE else "BLEND"
        return Picture(
            number, image.mode in ("1", "L", "LA"), "OPAQUE" if shares[-1] == 1 else mode
        )


def _share(node: Element, name: str, usual: float) -> float:
    return min(max(node.number(name, usual), 0), 1)


def _colour(node: Element, name: str, usual: float) -> Floats:
    return node.vector(name, [usual] * 3).clip(0, 1)


def _factors(node: Element) -> tuple[Floats, Json, Json]:
    """The linear base colour, the rest of pbrMetallicRoughness, and the rest of the material."""
    matte = {"metallicFactor": 0, "roughnessFactor": MATTE}
    if node.tag == "UnlitMaterial":
        return linear(_colour(node, "emissiveColor", 1)), matte, {"extensions": {_UNLIT: {}}}
    glow = _colour(node, "emissiveColor", 0)
    if node.tag == "PhysicalMaterial":
        surface = {f"{name}Factor": _share(node, name, 1) for name in ("metallic", "roughness")}
        glow *= MOST_GLOW / max(glow.max(), MOST_GLOW)
        return _colour(node, "baseColor", 1), surface, {"emissiveFactor": glow.tolist()}
    # Authors use emissiveColor in place of ambient light, so it becomes a part of the lit colour.
    colour = _colour(node, "diffuseColor", 0.8) + (0 if node.held("emissiveTexture") else glow)
    # Walter et al. (2007) match a Phong exponent n to a microfacet width of sqrt(2 / (n + 2)).
    glossy = (2 / (128 * _share(node, "shininess", 0.2) + 2)) ** 0.25
    roughness = MATTE + (glossy - MATTE) * _colour(node, "specularColor", 0).max()
    return linear(colour / max(colour.max(), 1)), matte | {"roughnessFactor": float(roughness)}, {}
