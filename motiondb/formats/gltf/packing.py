"""Adding arrays to a document, and packing it as one GLB that needs no other file."""

from __future__ import annotations

import json
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from motiondb.errors import MotiondbError
from motiondb.files import MAX_FILE_BYTES
from motiondb.formats.gltf.document import (
    CHUNK,
    COMPONENTS,
    HEADER,
    LOOKS,
    WIDTHS,
    Document,
    Json,
    fetch,
)
from motiondb.motion.motion import NOT_FINITE

VERTICES, INDICES = 34962, 34963  # what a buffer view is for
_COMPONENT_OF = {np.dtype(dtype): number for number, dtype in COMPONENTS.items()}
_KIND_OF = {width: kind for kind, width in WIDTHS.items()}
_IMAGES = {b"\x89PNG": "png", b"\xff\xd8": "jpeg", b"RIFF": "webp", b"\xabKTX": "ktx2"}


class DraftDocument:
    """A document that is being changed."""

    def __init__(self, content: Json, buffers: tuple[bytes, ...], path: Path) -> None:
        self.content, self.buffers, self.path = content, list(buffers), path

    @classmethod
    def empty(cls, path: Path) -> DraftDocument:
        """It opens with the first scene that is added."""
        return cls({"asset": {"version": "2.0", "generator": "motiondb"}, "scene": 0}, (), path)

    @classmethod
    def of(cls, document: Document) -> DraftDocument:
        """A copy without the document's clips."""
        kept = {key: value for key, value in document.content.items() if key != "animations"}
        return cls(deepcopy(kept), document.buffers, document.path)

    def add(self, kind: str, item: Json) -> int:
        self.content.setdefault(kind, []).append(item)
        return len(self.content[kind]) - 1

    def add_bytes(self, data: bytes, **view: int) -> int:
        self.buffers.append(data)
        buffer = self.add("buffers", {"byteLength": len(data)})
        return self.add("bufferViews", {"buffer": buffer, "byteLength": len(data), **view})

    def add_array(self, values: NDArray[Any], target: int | None = None, **accessor: Any) -> int:
        """An accessor for `values`, (count, width). Floats are stored in single precision."""
        with np.errstate(over="ignore"):
            values = values.astype("<f4") if values.dtype.kind == "f" else values
        if not np.isfinite(values).all():
            raise MotiondbError(NOT_FINITE)
        if accessor.pop("bounded", False):
            accessor |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        accessor |= {
            "bufferView": self.add_bytes(
                values.tobytes(), **({"target": target} if target else {})
            ),
            "componentType": _COMPONENT_OF[values.dtype],
            "count": len(values),
            "type": _KIND_OF[values.shape[1]],
        }
        return self.add("accessors", accessor)

    def add_corners(self, corners: NDArray[Any], vertices: int) -> int:
        """An accessor for the triangles of a mesh with this many vertices."""
        kind = "<u2" if vertices < 2**16 - 1 else "<u4"  # the largest number restarts a strip
        return self.add_array(corners.reshape(-1, 1).astype(kind), INDICES)

    def add_sparse(self, values: NDArray[Any]) -> int:
        """A bounded accessor of floats, holding only the rows that are not 0 if that is less."""
        values = values.astype("<f4")
        rows = np.flatnonzero(values.any(axis=1)).astype("<u4")
        if rows.nbytes + values[rows].nbytes >= values.nbytes:
            return self.add_array(values, VERTICES, bounded=True)
        rows = rows if len(rows) else np.zeros(1, "<u4")  # not every reader takes none at all
        accessor = self.content["accessors"][number := self.add_array(values[rows])]
        indices = {"bufferView": self.add_bytes(rows.tobytes())}
        accessor["sparse"] = {
            "count": len(rows),
            "indices": indices | {"componentType": _COMPONENT_OF[rows.dtype]},
            "values": {"bufferView": accessor.pop("bufferView")},
        }
        accessor |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        accessor["count"] = len(values)
        return number

    def extend(self, item: Json, extension: str, fields: Json) -> None:
        """With an extension that a reader may ignore."""
        item.setdefault("extensions", {})[extension] = fields
        if extension not in self.content.setdefault("extensionsUsed", []):
            self.content["extensionsUsed"].append(extension)

    def document(self) -> Document:
        return Document(self.content, tuple(self.buffers), self.path)

    def packed(self) -> bytes:
        """The GLB. The draft is used up."""
        self._embed_images()
        # An extension that we do not know may name any accessor or view by its number.
        if all(map(LOOKS.fullmatch, self.content.get("extensionsUsed", ()))):
            self._keep("accessors", list(self._accessor_uses()))
            self._keep("bufferViews", list(self._view_uses()))
        document, binary = self.document(), bytearray()
        for number, view in enumerate(document.all("bufferViews")):
            data = document.view(number)
            binary += bytes((view.get("byteOffset", 0) - len(binary)) % 4)
            view |= {"buffer": 0, "byteOffset": len(binary)}
            binary += data
        self.content["buffers"] = [{"byteLength": len(binary)}]
        text = json.dumps(self.content, separators=(",", ":"), allow_nan=False).encode()
        text, binary = text + b" " * (-len(text) % 4), binary + bytes(-len(binary) % 4)
        if (length := HEADER.size + 2 * CHUNK.size + len(text) + len(binary)) > MAX_FILE_BYTES:
            raise MotiondbError("the GLB would be over the limit of 2 GiB. Write less at a time.")
        parts = CHUNK.pack(len(text), b"JSON"), text, CHUNK.pack(len(binary), b"BIN\0"), binary
        return b"".join([HEADER.pack(b"glTF", 2, length), *parts])

    def _embed_images(self) -> None:
        for image in (image for image in self.content.get("images", ()) if "uri" in image):
            data = fetch(image.pop("uri"), self.path)
            kind = next((kind for mark, kind in _IMAGES.items() if data.startswith(mark)), None)
            if kind is None and "mimeType" not in image:
                raise MotiondbError(
                    "a texture is no PNG, JPEG, WebP or KTX2. Convert it.", self.path
                )
            image["mimeType"] = f"image/{kind}" if kind else image["mimeType"]
            image["bufferView"] = self.add_bytes(data)

    def _keep(self, kind: str, uses: list[tuple[Json, str]]) -> None:
        """Only the items that are used, such as not those of the clips that were left out."""
        document = self.document()
        used = sorted({document.index(kind, owner[key]) for owner, key in uses})
        numbers = {old: new for new, old in enumerate(used)}
        self.content[kind] = [self.content[kind][old] for old in used]
        for owner, key in uses:
            owner[key] = numbers[owner[key]]

    def _accessor_uses(self) -> Iterator[tuple[Json, str]]:
        content = self.content
        for primitive in (one for mesh in content.get("meshes", ()) for one in mesh["primitives"]):
            for attributes in (primitive["attributes"], *primitive.get("targets", ())):
                yield from ((attributes, name) for name in attributes)
            yield from _having([primitive], "indices")
        yield from _having(content.get("skins", []), "inverseBindMatrices")
        for key in ("input", "output"):
            for animation in content.get("animations", ()):
                yield from _having(animation["samplers"], key)

    def _view_uses(self) -> Iterator[tuple[Json, str]]:
        accessors = self.content["accessors"]
        sparse = [one["sparse"] for one in accessors if "sparse" in one]
        parts = [one[key] for one in sparse for key in ("indices", "values")]
        return _having([*accessors, *parts, *self.content.get("images", ())], "bufferView")


def _having(owners: list[Json], key: str) -> Iterator[tuple[Json, str]]:
    return ((owner, key) for owner in owners if key in owner)
