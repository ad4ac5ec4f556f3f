"""A glTF file as its JSON and buffers, and the arrays that its accessors describe.

The JSON stays plain, so that whatever a user's character holds is written back as it came.
"""

from __future__ import annotations

import base64
import json
import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.files import is_file, narrowed, read_bytes
from motiondb.kernels import Floats

Json = dict[str, Any]

HEADER, CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")
COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
REPEAT, CLAMP, NEAREST = 10497, 33071, 9728  # of a texture's sampler
MOST_UNSTORED = 2**22  # values of an accessor that has no bytes to bound it
# These change only how things look, and name no accessor or buffer view.
LOOKS = re.compile(r"\w+_(materials_|texture_|lights_punctual|mesh_quantization|xmp).*")
_COMPRESSIONS = {"draco": "Draco", "meshopt": "meshopt"}
_MISUSES = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)
_EXPORT_AGAIN = "Export it again as glTF 2.0."


@dataclass(frozen=True, eq=False)
class Document:
    content: Json
    buffers: tuple[bytes, ...]
    path: Path

    def all(self, kind: str) -> list[Json]:
        return list(self.content.get(kind, ()))

    def index(self, kind: str, number: object) -> int:
        if type(number) is not int or not 0 <= number < len(self.content.get(kind, ())):
            raise ValueError(f"it refers to {kind}[{number!r:.20}], which is not there")
        return number

    def item(self, kind: str, number: object) -> Json:
        item: Json = self.content[kind][self.index(kind, number)]
        return item

    def view(self, number: object) -> memoryview:
        view = self.item("bufferViews", number)
        data, start = self.buffers[self.index("buffers", view["buffer"])], view.get("byteOffset", 0)
        if not 0 <= start <= start + view["byteLength"] <= len(data):
            raise ValueError(f"bufferViews[{number}] runs past the end of its buffer")
        return memoryview(data)[start : start + view["byteLength"]]

    def array(self, number: object, kind: str) -> Floats:
        """An accessor's values, (count, width), which must be of this kind."""
        accessor, name = self.item("accessors", number), f"accessors[{number}]"
        if accessor["type"] != kind or accessor["count"] < 1:
            raise ValueError(f"{name} holds no {kind} values")
        dtype, shape = (
            np.dtype(COMPONENTS[accessor["componentType"]]),
            (accessor["count"], WIDTHS[kind]),
        )
        if "bufferView" not in accessor and shape[0] > MOST_UNSTORED:
            raise ValueError(f"{name} has a count but no data")
        stored = self._stored(accessor, dtype, shape) if "bufferView" in accessor else None
        with np.errstate(invalid="ignore"):
            values = np.zeros(shape) if stored is None else stored.astype(float)
            if sparse := accessor.get("sparse"):
                count, rows = sparse["count"], sparse["indices"]
                at = self._stored(rows, np.dtype(COMPONENTS[rows["componentType"]]), (count, 1))
                values[at[:, 0]] = self._stored(sparse["values"], dtype, (count, shape[1]))
        if accessor.get("normalized") and dtype.kind != "f":
            values = np.maximum(values / np.iinfo(dtype).max, -1)
        if not np.isfinite(values).all():
            raise ValueError(f"{name} holds numbers that are not finite")
        return values

    def _stored(self, owner: Json, dtype: np.dtype[Any], shape: tuple[int, int]) -> Any:
        number, start, size = owner["bufferView"], owner.get("byteOffset", 0), dtype.itemsize
        data, row = self.view(number), size * shape[1]
        stride = self.item("bufferViews", number).get("byteStride") or row
        if start < 0 or stride < row or start + stride * (shape[0] - 1) + row > len(data):
            raise ValueError(f"an accessor runs past the end of bufferViews[{number}]")
        return np.ndarray(shape, dtype, data, start, (stride, size))


@contextmanager
def trusting(path: Path) -> Iterator[None]:
    """Within this, JSON is used as if it kept to the format, and where it does not is an error."""
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            yield
    except _MISUSES as error:
        cause = "a value is of the wrong kind or size"
        if isinstance(error, KeyError):
            cause = f"{error!s:.40} is missing or unknown"
        elif type(error) is ValueError and re.match(r"it |an? |\w+\[", str(error)):
            cause = str(error)
        raise MotiondbError(f"the glTF is broken: {cause}. {_EXPORT_AGAIN}", path) from None


def read_document(data: bytes, path: Path) -> Document:
    """From a .glb or .gltf, whatever its extension says."""
    if data.startswith((b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd")):
        raise MotiondbError("the file is a compressed archive. Unpack it first.", path)
    text, binary = _chunks(data, path) if data.startswith(b"glTF") else (narrowed(data), None)
    try:
        content = json.loads(text.rstrip(b"\0").decode(errors="replace"), parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        if not text.lstrip().startswith(b"{"):
            raise MotiondbError(f"this is no glTF file. {_EXPORT_AGAIN}", path) from None
        line = getattr(error, "lineno", None) if binary is None else None
        raise MotiondbError(f"its JSON is broken. {_EXPORT_AGAIN}", path, line) from None
    with trusting(path):
        _check_support(content, path)
        for uri in _references([content.get("images"), content.get("extensions")]):
            if not uri.startswith("data:"):
                _beside(uri, path)
        buffers = []
        for number, buffer in enumerate(content.get("buffers", ())):
            if "uri" not in buffer and (number or binary is None):
                raise ValueError(f"buffers[{number}] has no data")
            buffers.append(fetch(buffer["uri"], path) if "uri" in buffer else binary or b"")
        return Document(content, tuple(buffers), path)


def fetch(uri: str, path: Path) -> bytes:
    """What the file at `path` refers to: data in the URI itself, or a file in its own folder."""
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    if not is_file(file := _beside(uri, path)):
        raise MotiondbError(f"it needs {uri[:80]!r}, which is missing. Put that beside it.", path)
    return read_bytes(file)


def _references(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        if isinstance(value.get("uri"), str):
            yield value["uri"]
        value = [item for key, item in value.items() if key != "extras"]
    for item in value if isinstance(value, list) else ():
        yield from _references(item)


def within(uri: str, path: Path, folder: Path) -> Path | None:
    """Where a URI in the file at `path` leads, unless that is outside `folder`."""
    name = unquote(uri).replace("\\", "/")
    if not re.match(r"[a-zA-Z][\w+.-]*:|/", name) and "\0" not in name:
        file = Path(os.path.realpath(path.parent / name))
        if file.is_relative_to(os.path.realpath(folder)):
            return file
    return None


def _beside(uri: str, path: Path) -> Path:
    if file := within(uri, path, path.parent):
        return file
    cause = f"it refers to {uri[:80]!r}, which is outside its own folder and is not opened."
    raise MotiondbError(f"{cause} Export it as one .glb, with everything embedded.", path)


def _refuse(constant: str) -> None:
    raise ValueError(constant)


def _chunks(data: bytes, path: Path) -> tuple[bytes, bytes]:
    _, version, length = HEADER.unpack_from(data.ljust(HEADER.size, b"\xff"))
    if len(data) >= HEADER.size and version != 2:
        raise MotiondbError(f"glTF version {version} is not supported. {_EXPORT_AGAIN}", path)
    chunks: dict[bytes, bytes] = {}
    at = HEADER.size
    while at + CHUNK.size <= min(length, len(data)) and len(chunks) < 2:
        size, kind = CHUNK.unpack_from(data, at)
        at += CHUNK.size + size
        if kind in chunks:
            break
        chunks[kind] = data[at - size : at]
    if max(at, length) > len(data):
        raise MotiondbError("the file is cut short. Copy or export it again.", path)
    return chunks.get(b"JSON", b""), chunks.get(b"BIN\0", b"")


def _check_support(content: Json, path: Path) -> None:
    if not isinstance(content, dict) or "asset" not in content:
        raise MotiondbError(f"this is no glTF file. {_EXPORT_AGAIN}", path)
    # A later 2.x is readable, unless it says that it needs more than 2.0.
    version = str(content["asset"].get("minVersion") or content["asset"]["version"])
    if not re.fullmatch(r"2(\.0)?" if "minVersion" in content["asset"] else r"2(\.\d+)*", version):
        raise MotiondbError(f"glTF version {version:.10} is not supported. {_EXPORT_AGAIN}", path)
    required = content.get("extensionsRequired", [])
    for name in (*required, *content.get("extensionsUsed", ())):
        for kind in (kind for word, kind in _COMPRESSIONS.items() if word in name):
            cause = f"it is compressed with {kind} ({name:.60}), which is not supported."
            raise MotiondbError(f"{cause} Export it without compression.", path)
    for name in (name for name in required if not LOOKS.fullmatch(name)):
        cause = f"it requires the extension {name:.60}, which is not supported."
        raise MotiondbError(f"{cause} Export it without that.", path)
