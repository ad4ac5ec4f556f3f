"""A document's materials and their textures."""

from __future__ import annotations

import io
import math
import warnings

import numpy as np

from motiondb.errors import MotiondbError, warn
from motiondb.formats.gltf.document import CLAMP, NEAREST, Document, Json, fetch
from motiondb.formats.model import Material, Texture
from motiondb.kernels import Bytes

MAX_TEXTURE_PIXELS = 16_384  # to a side
KEPT_TEXTURE_PIXELS = 4096  # a larger one is scaled down, as no picture would show more of it
_PLAIN = Material(colour=(0.6, 0.6, 0.6, 1.0))


class Materials:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._made: dict[int, tuple[Material, int]] = {}
        self._images: dict[int, Bytes | None] = {}

    def get(self, number: int | None) -> tuple[Material, int]:
        """With the set of texture coordinates that it uses."""
        if number is None:
            return _PLAIN, 0
        if number not in self._made:
            self._made[number] = self._material(self._document.item("materials", number))
        return self._made[number]

    def _material(self, item: Json) -> tuple[Material, int]:
        extensions, surface = item.get("extensions", {}), item.get("pbrMetallicRoughness", {})
        if (older := extensions.get("KHR_materials_pbrSpecularGlossiness")) is not None:
            surface = {
                "baseColorFactor": older.get("diffuseFactor", [1] * 4),
                "baseColorTexture": older.get("diffuseTexture"),
                "metallicFactor": 0,
                "roughnessFactor": 1 - 0.6 * older.get("glossinessFactor", 1),
            }
        uses = {
            "colour": surface.get("baseColorTexture"),
            "surface": surface.get("metallicRoughnessTexture"),
            "normal": item.get("normalTexture"),
            "glow": item.get("emissiveTexture"),
        }
        sets = {name: _set_of(use) for name, use in uses.items() if use}
        first = next(iter(sets.values()), 0)
        textures = {name: self._texture(uses[name]) for name in sets if sets[name] == first}
        strength = extensions.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1)
        mode = item.get("alphaMode", "OPAQUE")
        glow = _numbers(item.get("emissiveFactor", [0] * 3), 3)
        if "glow" in sets and not textures.get("glow"):  # or all of it would shine
            strength = 0
        return Material(
            _numbers(surface.get("baseColorFactor", [1] * 4), 4),
            metallic=_numbers(surface.get("metallicFactor", 1), 1)[0],
            roughness=_numbers(surface.get("roughnessFactor", 1), 1)[0],
            glow=tuple(float(strength) * part for part in glow),
            textures={name: texture for name, texture in textures.items() if texture},
            cutoff=float(item.get("alphaCutoff", 0.5)) if mode == "MASK" else 0.0,
            blended=mode == "BLEND",
            two_sided=bool(item.get("doubleSided")),
            unlit="KHR_materials_unlit" in extensions,
        ), first

    def _texture(self, use: Json) -> Texture | None:
        document = self._document
        item = document.item("textures", use["index"])
        others = [own["source"] for own in item.get("extensions", {}).values() if "source" in own]
        for source in [item["source"]] if "source" in item else others[:1]:
            if source not in self._images:
                self._images[source] = self._image(document.index("images", source))
            if (pixels := self._images[source]) is None:
                break
            sampler = document.item("samplers", item["sampler"]) if "sampler" in item else {}
            repeats = sampler.get("wrapS") != CLAMP, sampler.get("wrapT") != CLAMP
            moved = _transform_of(use)
            cos, sin = (wave(moved.get("rotation", 0)) for wave in (math.cos, math.sin))
            turn = np.array([[cos, sin], [-sin, cos]]) * np.array(moved.get("scale", [1, 1]), float)
            matrix = np.column_stack([turn, np.array(moved.get("offset", [0, 0]), float)])
            return Texture(pixels, repeats, sampler.get("magFilter") == NEAREST, matrix)
        return None

    def _image(self, number: int) -> Bytes | None:
        from PIL import Image

        document = self._document
        item = document.item("images", number)
        data = (
            fetch(item["uri"], document.path)
            if "uri" in item
            else document.view(item["bufferView"])
        )
        name = f"the texture '{item.get('name') or number!s:.40}'"
        large = f"{name} is over the limit of {MAX_TEXTURE_PIXELS:,} pixels a side. Scale it down."
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", Image.DecompressionBombWarning)
                image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP", "GIF", "BMP"))
            if max(image.size) > MAX_TEXTURE_PIXELS:
                raise MotiondbError(large, document.path)
            deep = image.mode.startswith("I")  # Pillow would clip 16 bits of grey to 8
            own = Image.fromarray((np.array(image) >> 8).astype(np.uint8)) if deep else image
            own = own.convert("RGBA")
            own.thumbnail((KEPT_TEXTURE_PIXELS,) * 2)
            return np.array(own)
        except Image.DecompressionBombError:
            raise MotiondbError(large, document.path) from None
        except (OSError, SyntaxError, ValueError, EOFError):
            cause = f"{name} is broken, or is no PNG, JPEG or WebP, so it is left out."
            warn(f"{cause} Export it as one of those.", document.path)
            return None


def _transform_of(use: Json) -> Json:
    transform: Json = use.get("extensions", {}).get("KHR_texture_transform", {})
    return transform


def _set_of(use: Json) -> int:
    return int((use | _transform_of(use)).get("texCoord", 0))


def _numbers(values: object, count: int) -> tuple[float, ...]:
    return tuple(np.array(values, float).reshape(count).clip(0, 1).tolist())
