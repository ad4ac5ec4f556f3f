"""Writing all the clips of a database or a character, into a folder or into one file."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from motiondb.database.clip_motions import stretches
from motiondb.database.database import Database
from motiondb.errors import MotiondbError
from motiondb.formats.export import Export
from motiondb.formats.gltf.clips import distinct
from motiondb.motion.motion import Motion
from motiondb_cli import console
from motiondb_cli.writing import Writer

Clips = Mapping[str, Callable[[], Motion]]

_UNSAFE = re.compile(r'[<>:"\\|?*#\x00-\x1f]|(?<![^/])\.|^/')  # on some system, or to stay inside


def clips_of(db: Database) -> Clips:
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
    written: list[dict[str, Any]] = []
    with console.progress() as progress:
        for writer, motion in zip(writers.values(), clips.values(), strict=True):
            progress("Writing", len(written), len(clips))
            written.append(writer.write(motion()))
    totals = {key: sum(one[key] for one in written) for key in ("frames", "seconds")}
    own = {key: written[0][key] for key in ("fps", "scale")}
    return {"output": str(folder), "clips": [one["output"] for one in written], **totals, **own}
