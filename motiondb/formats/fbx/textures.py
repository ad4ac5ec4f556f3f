"""An FBX's textures. Blender is handed copies, and never a path that the file names."""

from __future__ import annotations

import os
import re
from pathlib import Path, PurePosixPath

from motiondb.errors import first_few, warn
from motiondb.files import is_file, read_bytes
from motiondb.formats.fbx.records import Record
from motiondb.formats.fbx.scene import Scene

PATHS = ("RelativeFilename", "FileName", "Filename")
SUFFIXES = (".png", ".jpg", ".jpeg", ".tga", ".bmp", ".tif", ".tiff", ".webp", ".dds", ".exr")


def take_out_textures(scene: Scene, path: Path) -> dict[str, bytes]:
    """The images that are embedded or in the file's folder, by the plain names they now go by."""
    users = [(record, _paths(record)) for record in scene.objects.all("Video", "Texture")]
    # An image that several materials share is embedded only once.
    embedded = {
        name: data
        for record, names in users
        for data in record.first("Content").values
        if isinstance(data, bytes) and data
        for name in names
    }
    copies: dict[bytes, str] = {}
    missing: set[str] = set()
    for record, names in users:
        videos = [name for video, _ in scene.linked(record, "Video") for name in _paths(video)]
        data = next((embedded[name] for name in names + videos if name in embedded), b"")
        if data := data or _in_folder(names, path):
            suffix = PurePosixPath(names[0]).suffix.lower()
            copies.setdefault(data, f"texture{len(copies)}{suffix if suffix in SUFFIXES else ''}")
        else:
            missing.add(repr(PurePosixPath(names[0]).name))
        _point(record, copies.get(data, "missing"))
        record.drop("Content")
    if missing:
        cause = "textures that are neither embedded nor in its own folder are left out"
        warn(f"{cause}: {first_few(sorted(missing), 3)}. Put them beside it.", path)
    return {name: data for data, name in copies.items()}


def name_textures(scene: Scene, path: Path) -> None:
    """After the file, as engines unpack those of many files into one folder."""
    stem = re.sub(r"[^\w-]", "_", path.stem, flags=re.ASCII)
    for record in scene.objects.all("Video", "Texture"):
        name = f"{stem}_{PurePosixPath(_paths(record)[0]).name}"
        _point(record, name)
        if record.name == "Video":
            record.put("Path", "KString", "S", name)


def _paths(record: Record) -> list[str]:
    stored = (value for name in PATHS for value in record.first(name).values if value)
    return [one.decode(errors="replace").replace("\\", "/") for one in stored] or [record.label]


def _point(record: Record, name: str) -> None:
    record.drop(*PATHS)
    keys = "Filename" if record.name == "Video" else "FileName", "RelativeFilename"
    # Readers expect the names before the content.
    record.children[-1:-1] = [Record(key, "S", [name.encode()]) for key in keys]


def _in_folder(names: list[str], path: Path) -> bytes:
    folder = Path(os.path.realpath(path.parent))
    for name in (name for name in names if name.lower().endswith(SUFFIXES) and "\0" not in name):
        last = PurePosixPath(name).name
        for place in (name, last, f"{path.stem}.fbm/{last}", f"textures/{last}"):
            # By its text first, so that a network path is not even looked at.
            if Path(os.path.normpath(folder / place)).is_relative_to(folder):
                file = Path(os.path.realpath(folder / place))
                if file.is_relative_to(folder) and is_file(file):
                    return read_bytes(file)
    return b""
