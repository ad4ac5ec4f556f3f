"""The database's HDF5 file. docs/formats.md describes it."""

from __future__ import annotations

import json
import os
import zlib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from motiondb.database.database import Clip, Database
from motiondb.database.feature_set import Features
from motiondb.database.graph import Graph
from motiondb.errors import MotiondbError
from motiondb.files import PathLike, check_output, replacing, unreadable
from motiondb.motion.skeleton import Skeleton
from motiondb.motion.space import Space

FORMAT, VERSION = "motiondb database", 1
SUFFIXES = (".h5", ".hdf5")

_ARRAYS = {
    "frames": {
        **dict.fromkeys(("rotations", "translations", "contacts"), "<f4"),
        "track": "<f8",
        "sound": "?",
        "anchored": "?",
    },
    "features": dict.fromkeys(("positions", "velocities", "matching"), "<f4"),
    "graph": {
        "starts": "<i8",
        "log_probabilities": "<f4",
        "distances": "<f4",
        "dead_ends": "?",
        **dict.fromkeys(("targets", "limits", "components"), "<i4"),
    },
}


class DamagedDatabaseError(MotiondbError):
    """The file is one of ours, unlike a foreign or newer one, and so may be built again."""


def save_database(db: Database, path: PathLike) -> Database:
    """Write `db`, and give it back knowing its path, so that its plans can name it."""
    check_output(path, SUFFIXES)
    skeleton = db.skeleton
    facts = {
        "skeleton": {
            **{
                name: getattr(skeleton, name)
                for name in ("names", "channels", "end_sites", "feet", "holds", "follow", "floor")
            },
            **{name: getattr(skeleton, name).tolist() for name in ("parents", "offsets")},
            "roles": dict(skeleton.roles),
            "space": asdict(skeleton.space),
        },
        **{name: getattr(db, name) for name in ("fps", "notes")},
        **{name: getattr(db, name).tolist() for name in ("bones", "moving")},
        **{name: getattr(db.graph, name) for name in ("segment_frames", "sigma")},
        "clips": [asdict(clip) for clip in db.clips],
        "index": asdict(db.features),
    }
    arrays: dict[str, Any] = {"facts": np.frombuffer(json.dumps(facts).encode(), np.uint8)}
    for group, types in _ARRAYS.items():
        for name, dtype in types.items():
            values = getattr(db.graph if group == "graph" else db, name)
            arrays[f"{group}/{name}"] = np.ascontiguousarray(values, dtype)
    order = db.index.order if db.index_order is None else db.index_order
    arrays["index/order"] = np.ascontiguousarray(order, "<i4")
    # From HDF5 1.10 on, its own metadata has checksums too.
    with replacing(path) as draft, draft.open("w+b") as stream:
        with h5py.File(stream, "w", libver=("v110", "v110")) as file:
            file.attrs.update(format=np.bytes_(FORMAT), version=VERSION)
            for name, values in arrays.items():
                file.create_dataset(name, data=values).attrs["crc32"] = zlib.crc32(values)
        stream.flush()
        os.fsync(stream.fileno())
    return replace(db, path=Path(path).resolve())


def open_database(path: PathLike) -> Database:
    """Read a database, and refuse one that is damaged, foreign or newer than this release."""
    path = Path(path)
    try:
        with path.open("rb") as stream:
            signature = stream.read(8)
    except OSError as error:
        raise unreadable(path, error) from None
    foreign = MotiondbError("this is no motiondb database. Make one with `motiondb build`.", path)
    if signature != b"\x89HDF\r\n\x1a\n":
        raise foreign
    try:
        with h5py.File(path, "r", locking=False) as file:
            ours = file.attrs.get("format") == FORMAT.encode()
            version = int(file.attrs["version"]) if ours else 0
            if ours and version == VERSION:
                return _read(file, path)
    except (MotiondbError, OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
        cause = error if isinstance(error, MotiondbError) else "it is cut short or corrupt."
        raise DamagedDatabaseError(
            f"the database is damaged: {cause} Build it again.", path
        ) from None
    if ours:
        cause = f"the database has format version {version}, and this release reads {VERSION}."
        raise MotiondbError(f"{cause} Upgrade motiondb, or build it again.", path)
    raise foreign


def _read(file: Any, path: Path) -> Database:
    size = path.stat().st_size
    facts = json.loads(_array(file, "facts", "u1", size).tobytes())
    arrays = {
        group: {name: _array(file, f"{group}/{name}", dtype, size) for name, dtype in types.items()}
        for group, types in _ARRAYS.items()
    }
    own = {name: _tuples(value) for name, value in facts["skeleton"].items()}
    own["space"] = Space(**own["space"])
    index: dict[str, Any] = {}
    if "index" in facts:  # a file from before there was one gets its index on first use
        index["features"] = Features(**facts["index"])
        index["index_order"] = _array(file, "index/order", "<i4", size)
    return Database(
        Skeleton(**own),
        facts["fps"],
        tuple(
            Clip(**{name: _tuples(value) for name, value in clip.items()})
            for clip in facts["clips"]
        ),
        Graph(**arrays["graph"], segment_frames=int(facts["segment_frames"]), sigma=facts["sigma"]),
        bones=np.array(facts["bones"]),
        moving=np.array(facts["moving"], int),
        notes=tuple(facts["notes"]),
        path=path.resolve(),
        **arrays["frames"],
        **arrays["features"],
        **index,
    )


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def _array(file: Any, name: str, dtype: str, file_bytes: int) -> Any:
    item = file
    for part in name.split("/"):
        if not isinstance(item.get(part, getlink=True), h5py.HardLink):
            raise MotiondbError(f"'{name}' is missing or is a link.")
        item = item[part]
    plain = isinstance(item, h5py.Dataset) and not (item.external or item.is_virtual or item.chunks)
    if not plain or item.dtype != np.dtype(dtype) or item.nbytes > file_bytes:
        raise MotiondbError(f"'{name}' is not stored as it should be.")
    values = item[...]
    if zlib.crc32(values) != item.attrs["crc32"]:
        raise MotiondbError(f"'{name}' fails its checksum.")
    return values
