"""Finding and naming the files of a library."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path, PurePath

from motiondb.errors import MotiondbError
from motiondb.files import MOTION_SUFFIXES, PathLike, clip_file, is_file, is_folder

# In a folder. An X3D there is more likely a character or a preview than a take.
FOUND_SUFFIXES = tuple(suffix for suffix in MOTION_SUFFIXES if suffix != ".x3d")


def find_files(sources: Iterable[PathLike]) -> dict[str, Path]:
    """Each file under its name: its path below the folder that was given, or else its own name."""
    found: dict[Path, str] = {}
    for given in sources:
        if not isinstance(given, str | os.PathLike):
            kind = type(given).__name__
            raise MotiondbError(f"a source is of type {kind}. Give each path as its own argument.")
        source = Path(given)
        if is_folder(source):
            if not (names := _capture_in(source)):
                kinds = ", ".join(FOUND_SUFFIXES)
                raise MotiondbError(
                    f"there is no motion file ({kinds}) here. Name another folder.", source
                )
            found |= {source / name: name.as_posix() for name in names}
        elif is_file(clip_file(source)[0]):
            found[source] = source.name
        else:
            raise MotiondbError("no such file or folder. Check the name.", source)
    if not found:
        raise MotiondbError("no source was given. Name motion files or a folder of them.")
    unique = {path.resolve(): (path, name) for path, name in found.items()}
    counts = Counter(name for _, name in unique.values())
    if max(counts.values()) == 1:
        return {name: path for path, name in unique.values()}
    return dict(zip(told_apart(list(unique)), (path for path, _ in unique.values()), strict=True))


def told_apart(paths: Sequence[PurePath]) -> list[str]:
    """Each below the folder that they share. On different drives, the drive is the first folder."""
    parts = [(*re.findall(r"[^\\/:]+", path.drive), *path.parts[1:]) for path in paths]
    levels = zip(*(own[:-1] for own in parts), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return ["/".join(own[shared:]) for own in parts]


def _capture_in(folder: Path) -> list[Path]:
    """Where a take is there in several formats, only the one that is read most directly."""
    ranked = sorted(
        (FOUND_SUFFIXES.index(name.suffix.lower()), name)
        for name in (path.relative_to(folder) for path in folder.rglob("*"))
        if name.suffix.lower() in FOUND_SUFFIXES
        and not any(part.startswith((".", "__MACOSX")) for part in name.parts)
        and not (folder / name).is_dir()
    )
    best: dict[Path, int] = {}
    return sorted(
        name for rank, name in ranked if best.setdefault(name.with_suffix(""), rank) == rank
    )
