"""The database's HDF5 file. docs/formats.md describes it."""

from __future__ import annotations

import json
import mmap
import os
import sys
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np

from motiondb import progress
from motiondb.database.contents import contents_of, database_of
from motiondb.database.database import Database
from motiondb.database.mapped import (
    PARSING_ERRORS,
    DamagedDatabaseError,
    Mapped,
    checksums,
    damaged,
    rows_in_a_block,
)
from motiondb.errors import MotiondbError, require_type
from motiondb.files import PathLike, check_output, replacing, unreadable

__all__ = ["SUFFIXES", "DamagedDatabaseError", "open_database", "save_database"]

FORMAT, VERSION = "motiondb database", 2
SUFFIXES = (".h5", ".hdf5")
ALIGNMENT = 64  # of each array in the file, so that it can be used where it lies
WRITTEN_BYTES = 2**25  # at a time, between which progress is told and Ctrl-C heard


def save_database(db: Database, path: PathLike) -> Database:
    """Write `db`, and give it back knowing its path, so that its plans can name it."""
    require_type(db, Database, "Make one with build.")
    check_output(path, SUFFIXES)
    arrays = contents_of(db)
    size, done = sum(values.nbytes for values in arrays.values()), 0
    with replacing(path) as draft, draft.open("w+b") as stream:
        for name, offset in _laid_out(arrays, stream).items():
            stream.seek(offset)
            data = arrays[name].reshape(-1).view("u1")
            for at in range(0, len(data), WRITTEN_BYTES):
                progress.tell("Writing", done >> 20, size >> 20)
                done += stream.write(data[at : at + WRITTEN_BYTES])
                if sys.platform == "linux":  # has the disk begin on this, which stays in the cache
                    os.posix_fadvise(
                        stream.fileno(), offset + at, WRITTEN_BYTES, os.POSIX_FADV_DONTNEED
                    )
        stream.flush()
        os.fsync(stream.fileno())
    return db.changed(path=Path(path).resolve())


def _laid_out(arrays: dict[str, Any], stream: BinaryIO) -> dict[str, int]:
    """Writes the file with room for each array, and tells where that is."""
    early = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    early.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
    blocks = {name: rows_in_a_block(values) for name, values in arrays.items()}
    sums = {name: checksums(arrays[name], rows) for name, rows in blocks.items()}
    offsets, aligned = {}, {"alignment_threshold": 1, "alignment_interval": ALIGNMENT}
    # From HDF5 1.10 on, its own metadata has checksums too.
    with h5py.File(stream, "w", libver=("v110", "v110"), **aligned) as file:
        file.attrs.update(format=np.bytes_(FORMAT), version=VERSION)
        for name, values in arrays.items():
            dataset = file.create_dataset(name, values.shape, values.dtype, dcpl=early.copy())
            dataset.attrs.update(crc32=sums[name], block_rows=blocks[name])
            offsets[name] = dataset.id.get_offset() or 0
    return offsets


def open_database(path: PathLike, *, check: bool = False) -> Database:
    """Open a database, and refuse one that is foreign or newer than this release.

    The file is mapped, and each part is read and checked when it is first used, so damage may be
    found later. With `check`, or if it is of format version 1, all of it is checked now.
    """
    path = Path(path)
    try:
        stream = path.open("rb")
    except OSError as error:
        raise unreadable(path, error) from None
    foreign = MotiondbError("this is no motiondb database. Make one with `motiondb build`.", path)
    with stream:
        if stream.read(8) != b"\x89HDF\r\n\x1a\n":
            raise foreign
        try:
            with h5py.File(stream, "r") as file:
                ours = file.attrs.get("format") == FORMAT.encode()
                version = int(file.attrs["version"]) if ours else 0
                if 1 <= version <= VERSION:
                    return _read(file, stream, path, check or version == 1)
        except DamagedDatabaseError:
            raise
        except MotiondbError as error:
            raise damaged(error, path) from None
        except (OSError, RuntimeError, *PARSING_ERRORS):
            raise damaged("it is cut short or corrupt.", path) from None
    if ours:
        cause = f"the database has format version {version}, and this release reads 1 to {VERSION}."
        raise MotiondbError(f"{cause} Upgrade motiondb, or build it again.", path)
    raise foreign


def _read(file: Any, stream: BinaryIO, path: Path, check: bool) -> Database:
    memory, arrays = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ), []

    def array(name: str, dtype: str) -> Mapped:
        item = file
        for part in name.split("/"):
            if not isinstance(item.get(part, getlink=True), h5py.HardLink):
                raise MotiondbError(f"'{name}' is missing or is a link.")
            item = item[part]
        plain = isinstance(item, h5py.Dataset) and not (
            item.external or item.is_virtual or item.chunks
        )
        if not plain or item.dtype != dtype or not item.shape or item.nbytes > len(memory):
            raise MotiondbError(f"'{name}' is not stored as it should be.")
        arrays.append(Mapped(memory, item, path))
        return arrays[-1]

    db = database_of(json.loads(array("facts", "u1").whole.tobytes()), array, path.resolve())
    if check:
        for done, one in enumerate(arrays):
            progress.tell("Checking", done, len(arrays))
            one.check()
        db.clips  # noqa: B018
    return db
