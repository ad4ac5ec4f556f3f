"""Binary FBX as a tree of records, which can be changed and written back."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from motiondb.errors import MotiondbError

MAGIC = b"Kaydara FBX Binary  \0\x1a\0"
OLDEST, WIDE = 7100, 7500  # versions: the first that Blender reads, and the first of 64 bits
MOST_ARRAY_BYTES = 2**29
EXPORT_AGAIN = "Export it again as binary FBX 2013 or later."
_NUMBERS = {"Z": "b", "B": "B", "C": "B", "Y": "h", "I": "i", "L": "q", "F": "f", "D": "d"}
_ARRAYS = {"b": "u1", "c": "u1", "i": "<i4", "l": "<i8", "f": "<f4", "d": "<f8"}
_ARRAY, _LENGTH = struct.Struct("<III"), struct.Struct("<I")  # count, whether packed, bytes
_SUBKINDS = {"double": "Number", "Vector3D": "Vector", "KTime": "Time", "KString": "XRefUrl"}
_FILE_ID, _TAIL = 16, 140  # bytes at the start and end of the footer


@dataclass(eq=False)
class Record:
    """`kinds` has FBX's letter for each value. Text is bytes, and arrays stay as stored."""

    name: str
    kinds: str = ""
    values: list[Any] = field(default_factory=list)
    children: list[Record] = field(default_factory=list)
    closed: bool = False  # whether an empty record follows it even if it has no children

    def all(self, *names: str) -> list[Record]:
        return [child for child in self.children if child.name in names]

    def first(self, name: str) -> Record:
        """The child of this name, or an empty record."""
        return next(iter(self.all(name)), Record(name))

    def drop(self, *names: str) -> None:
        self.children = [child for child in self.children if child.name not in names]

    def add(self, name: str, kinds: str = "", *values: Any) -> Record:
        self.children.append(Record(name, kinds, list(map(_stored, kinds, values))))
        return self.children[-1]

    def array(self, name: str) -> NDArray[Any]:
        """The array that a child holds, empty if there is none."""
        if not (child := self.first(name)).kinds:
            return np.zeros(0)
        count, packed, _ = _ARRAY.unpack_from(child.values[0])
        dtype, data = np.dtype(_ARRAYS[child.kinds[0]]), child.values[0][_ARRAY.size :]
        if packed:
            data = zlib.decompressobj().decompress(data, MOST_ARRAY_BYTES)
        return np.frombuffer(data, dtype, count)

    def properties(self) -> dict[str, list[Any]]:
        listed = self.first("Properties70").children
        return {one.values[0].decode(errors="replace"): one.values[4:] for one in listed}

    def put(self, name: str, kind: str, kinds: str, *values: Any, flags: str = "") -> None:
        """Set a property. `kind` is FBX's name for its type."""
        owner = self.first("Properties70") if self.all("Properties70") else self.add("Properties70")
        owner.children = [one for one in owner.children if one.values[0] != name.encode()]
        owner.add("P", "SSSS" + kinds, name, kind, _SUBKINDS.get(kind, ""), flags, *values)

    @property
    def label(self) -> str:
        """An object's name, which is stored together with its class."""
        return self.values[1].partition(b"\0\1")[0].decode(errors="replace")

    @label.setter
    def label(self, name: str) -> None:
        self.values[1] = name.encode() + b"".join(self.values[1].partition(b"\0\1")[1:])


@dataclass(frozen=True)
class RecordTree:
    root: Record
    version: int
    footer: bytes

    def packed(self) -> bytes:
        data, head = bytearray(MAGIC + _LENGTH.pack(self.version)), _head(self.version)
        for record in self.root.children:
            _write(record, data, head)
        data += bytes(head.size) + self.footer[:_FILE_ID] + bytes(4)
        return bytes(data + bytes(16 - len(data) % 16) + self.footer[-_TAIL:])


@contextmanager
def trusting(path: Path) -> Iterator[None]:
    """Within this, records are used as if they kept to the format."""
    faults = LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            yield
    except (*faults, struct.error, zlib.error):
        raise MotiondbError(f"the FBX is damaged. {EXPORT_AGAIN}", path) from None


def read_tree(data: bytes, path: Path) -> RecordTree:
    if not data.startswith(MAGIC[:18]):
        text = b"FBXHeaderExtension" in data[:4096] or data.lstrip().startswith(b"; FBX")
        cause = "it is ASCII FBX, which is not supported" if text else "this is no FBX file"
        raise MotiondbError(f"{cause}. {EXPORT_AGAIN}", path)
    root, at = Record(""), len(MAGIC) + _LENGTH.size
    version = int.from_bytes(data[len(MAGIC) : at], "little")
    if version < OLDEST and len(data) >= at:
        raise MotiondbError(
            f"it is FBX {version / 1000:.1f}, which is too old. {EXPORT_AGAIN}", path
        )
    head = _head(version)
    with trusting(path):
        while True:
            if at + head.size > len(data) or (end := head.unpack_from(data, at)[0]) > len(data):
                raise MotiondbError("the file is cut short. Copy or export it again.", path)
            if not end:
                return RecordTree(root, version, data[at + head.size :])
            at = _read(data, at, head, root)


def _head(version: int) -> struct.Struct:
    """A record's end, its number of values, their bytes, and the bytes of its name."""
    return struct.Struct("<QQQB" if version >= WIDE else "<IIIB")


def _read(data: bytes, at: int, head: struct.Struct, parent: Record) -> int:
    end, count, _, size = head.unpack_from(data, at)
    at += head.size + size
    record = Record(data[at - size : at].decode("latin-1"))
    for _ in range(count):
        kind, at = chr(data[at]), at + 1
        if kind in "SR":
            start, at = at + 4, at + 4 + _LENGTH.unpack_from(data, at)[0]
            value = data[start:at]
        elif kind in _ARRAYS:
            start, at = at, at + _ARRAY.size + _ARRAY.unpack_from(data, at)[2]
            value = data[start:at]
        else:
            (value,) = struct.unpack_from(f"<{_NUMBERS[kind]}", data, at)
            at += struct.calcsize(f"<{_NUMBERS[kind]}")
        record.kinds += kind
        record.values.append(value)
    while at < end and head.unpack_from(data, at)[0]:
        at = _read(data, at, head, record)
    record.closed = at < end
    if at + record.closed * head.size != end:
        raise ValueError("a record does not end where it says")
    parent.children.append(record)
    return end


def _write(record: Record, data: bytearray, head: struct.Struct) -> None:
    start, name = len(data), record.name.encode("latin-1")
    data += bytes(head.size) + name
    for kind, value in zip(record.kinds, record.values, strict=True):
        data += kind.encode() + (_LENGTH.pack(len(value)) if kind in "SR" else b"")
        data += struct.pack(f"<{_NUMBERS[kind]}", value) if kind in _NUMBERS else value
    size = len(data) - start - head.size - len(name)
    for child in record.children:
        _write(child, data, head)
    if record.children or record.closed:
        data += bytes(head.size)
    head.pack_into(data, start, len(data), len(record.values), size, len(name))


def _stored(kind: str, value: Any) -> Any:
    if kind not in _ARRAYS:
        return value.encode() if isinstance(value, str) else value
    data = np.asarray(value, _ARRAYS[kind]).tobytes()
    packed = len(data) > 128
    data = zlib.compress(data, 1) if packed else data
    return _ARRAY.pack(len(value), packed, len(data)) + data
