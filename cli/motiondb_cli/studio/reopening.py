"""A request to a zip of its files, and from such a zip or one such file, which is not trusted."""

from __future__ import annotations

import io
import re
import shlex
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import motiondb
from motiondb import Database, MotiondbError, editing
from motiondb_cli.studio.request import COMMAND, KEYPOINTS, KEYS, PATH, RESULT, Request

MOST_REQUEST_BYTES = 16 * 2**20  # of each file, also once it is unpacked
MOST_TAKES = 4
FORMATS = (".bvh", ".glb", ".npz", ".x3d")
SPEEDS = (0.05, 50.0)
STANDING = {"nowhere": None, "at the start": "start", "at the end": "end", "at both ends": "both"}


@dataclass(frozen=True)
class Saved:
    """A request, and how its commands write the result: `method` joins the take of this index."""

    request: Request
    suffix: str = FORMATS[0]
    method: str | None = None
    take: int = 0


def packed(request: Request, commands: str, folder: Path, db: Database) -> bytes:
    request.write(folder, db)
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.iterdir()):
            archive.write(file, file.name)
        archive.writestr(COMMAND, commands + "\n")
    return stream.getvalue()


def stored(name: str, content: bytes, folder: Path) -> Path:
    """An upload as a file in `folder`, whatever its name holds."""
    path = folder / (re.sub(r"[^\w.-]", "_", name)[-60:].lstrip(".") or "upload")
    path.write_bytes(content)
    return path


def require_small(name: str, content: bytes) -> None:
    if len(content) > MOST_REQUEST_BYTES:
        limit = f"{MOST_REQUEST_BYTES >> 20} MiB"
        raise MotiondbError(f"it is over the limit of {limit}. Use the command line.", name)


def unpacked(path: Path, db: Database) -> Saved:
    """Only the files that `packed` writes are taken out, also from a folder within it."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = {PurePosixPath(member).name: member for member in archive.namelist()}
            contents = {
                name: archive.open(members[name]).read(MOST_REQUEST_BYTES + 1)
                for name in (PATH, KEYS, KEYPOINTS, COMMAND)
                if name in members
            }
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError):
        raise MotiondbError("this is no zip, or it is damaged. Save it again.", path) from None
    if not contents.keys() - {COMMAND}:
        raise MotiondbError(f"it has no {PATH}, {KEYS} or {KEYPOINTS}. Give a saved request.", path)
    request = Request()
    for name, content in contents.items():
        require_small(name, content)
        file = stored(name, content, path.parent)
        if name == PATH:
            request = with_path(request, file, db)
        elif name == KEYS:
            request = with_keys(request, file, db)
        elif name == KEYPOINTS:
            request = replace(request, keypoints=motiondb.read_keypoints(file))
    return _with_flags(request, contents[COMMAND]) if COMMAND in contents else Saved(request)


def with_path(request: Request, file: Path, db: Database) -> Request:
    path = tuple(editing.read_path_rows(file, db))
    return replace(request, path=path, speed=None if "time" in path[0].cells else request.speed)


def with_keys(request: Request, file: Path, db: Database) -> Request:
    entries = editing.read_key_tables(file, db)
    return replace(
        request,
        keys=tuple(table for kind, table in entries if kind == "key"),
        bans=tuple(table["clip"] for kind, table in entries if kind == "ban"),
        rules=tuple(entry for entry in entries if entry[0] not in ("key", "ban")),
    )


def _with_flags(request: Request, content: bytes) -> Saved:
    """The commands are never run: they only tell the settings that no file holds."""
    try:
        query, _, stitch = content.decode()[:10_000].partition("\n")
        words = shlex.split(query)
        fit = words[3:4] == ["--fit"]
        flags = dict(zip(words[3 + fit :: 2], words[4 + fit :: 2], strict=True))
        speed = float(flags["--speed"]) if "--speed" in flags else None
        takes = int(flags.get("--takes", 1))
        standing, tags = flags.get("--standing"), flags.get("--tags", "")
        usable = speed is None or SPEEDS[0] <= speed <= SPEEDS[1]
        if not (usable and 1 <= takes <= MOST_TAKES and standing in STANDING.values()):
            raise ValueError
    except ValueError:
        raise MotiondbError("this is not as the studio wrote it. Remove it.", COMMAND) from None
    request = replace(request, speed=speed, standing=standing, tags=tags, fit=fit, takes=takes)
    suffix = PurePosixPath(flags.get("-o", "")).suffix
    saved = Saved(request, suffix if suffix in FORMATS else FORMATS[0])
    methods = "|".join(editing.Review.METHODS)
    if again := re.search(rf"{RESULT}(?:_([1-9]))?\.plan\.json --method ({methods})\b", stitch):
        return replace(saved, method=again[2], take=int(again[1] or 1) - 1)
    return saved
