"""Writing all the clips of a database or a character, into a folder or into one file."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from motiondb.database.clip_motions import MIRRORED, stretches
from motiondb.database.database import Database
from motiondb.errors import MotiondbError, first_few
from motiondb.files import clip_stem, piece_file, read_text, write_text
from motiondb.formats.export import Export
from motiondb.formats.gltf.clips import distinct
from motiondb.joins.excerpts import Excerpt
from motiondb.motion.mirror import mirror
from motiondb.motion.motion import Motion
from motiondb_cli import console
from motiondb_cli.reading import Reader
from motiondb_cli.writing import Writer

Clips = Mapping[str, Callable[[], Motion]]

WRITTEN = ".motiondb-written"  # lists the files in a folder that may be written again
_UNSAFE = re.compile(r'[<>:"\\|?*#\x00-\x1f]|(?<![^/])\.|^/')  # on some system, or to stay inside


def clips_in(reader: Reader, source: str, *, several: bool, quiet: bool) -> Clips:
    """Of a file or a range of it. Its clips are all taken if there may be `several`."""
    path, start, stop = piece_file(source)

    def read(path: Path) -> Motion:
        motion = reader.detected(path)[0] if quiet else reader.load(path)
        return Excerpt(motion, start, stop, str(path)).motion[start:stop]

    paths = reader.clips(path) if several else {}
    paths = paths if len(paths) > 1 else {clip_stem(path.name): path}
    return {name: partial(read, own) for name, own in paths.items()}


def mirrored(clips: Clips, *, rename: bool) -> Clips:
    """With `rename`, it is still the mirror images whose names end in _mirrored."""

    def other(name: str) -> str:
        return name.removesuffix(MIRRORED) if name.endswith(MIRRORED) else name + MIRRORED

    return {
        other(name) if rename else name: partial(_mirror_of, own) for name, own in clips.items()
    }


def _mirror_of(read: Callable[[], Motion]) -> Motion:
    return mirror(read())


def clips_of(db: Database, source: str) -> Clips:
    if piece_file(source)[1:] != (None, None):
        raise MotiondbError("a database has no range of frames. Convert it whole.", source)
    found = list(stretches(db))
    names = distinct([stretch.name for stretch in found], "clip")
    return {name: partial(stretch.motion, db) for name, stretch in zip(names, found, strict=True)}


def write_folder(
    clips: Clips, folder: Path, suffix: str, export: Export, source: Path, db: Database | None
) -> dict[str, Any]:
    """A file for each clip. All are checked before any is written."""
    if folder.exists() and not folder.is_dir():
        raise MotiondbError(
            "this is a file. Name a folder, or an output with an extension.", folder
        )
    writers: dict[str, Writer] = {}
    for name in clips:
        stem = _UNSAFE.sub("_", name)
        while stem.casefold() in writers:  # some disks do not tell letter cases apart
            stem += "_"
        writer = Writer(folder / f"{stem}{suffix}", export, [source])
        writer.like = next(iter(writers.values()), writer).like
        if db is not None:
            writer.made_from(db)
        writers[stem.casefold()] = writer
    _claim(folder, [writer.output for writer in writers.values()])
    written: list[dict[str, Any]] = []
    with console.progress() as progress:
        for writer, motion in zip(writers.values(), clips.values(), strict=True):
            progress("Writing clips", len(written), len(clips))
            written.append(writer.write(motion()))
        progress("Writing clips", len(clips), len(clips))
    totals = {key: sum(one[key] for one in written) for key in ("frames", "seconds")}
    own = {key: written[0][key] for key in ("fps", "scale")}
    return {"output": str(folder), "clips": [one["output"] for one in written], **totals, **own}


def _claim(folder: Path, outputs: list[Path]) -> None:
    """The user never typed these names, so only files that were written this way are replaced."""
    record = folder / WRITTEN
    ours = set(read_text(record).split("\n")) if record.is_file() else set()
    names = {output.relative_to(folder).as_posix(): output for output in outputs}
    if theirs := [name for name, output in names.items() if name not in ours and output.exists()]:
        cause = f"it has {first_few(theirs, 3)}, which would be replaced."
        raise MotiondbError(f"{cause} Name another folder, or remove those.", folder)
    write_text(record, "".join(f"{name}\n" for name in sorted(ours - {""} | names.keys())))
