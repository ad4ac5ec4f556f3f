"""Writing all the clips of a database, a character or a folder, into a folder or into one file."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from motiondb.database.clip_motions import MIRRORED, stretches
from motiondb.database.database import Database
from motiondb.errors import MotiondbError, first_few
from motiondb.files import clip_stem, piece_file, read_text, write_text
from motiondb.formats.gltf.clips import distinct
from motiondb.joins.excerpts import Excerpt
from motiondb.motion.laps import LEAST_FRAMES, as_loop
from motiondb.motion.mirror import mirror
from motiondb.motion.motion import Motion
from motiondb_cli import console
from motiondb_cli.reading import Reader
from motiondb_cli.writing import Export, Writer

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


def files_in(folder: Path, output: Path) -> dict[str, Path]:
    """The files that `build` would take."""
    from motiondb_preprocessing.sources import find_files

    if output.resolve().is_relative_to(folder.resolve()):
        cause = "the output is in the folder that is read, so the next run would read it too."
        raise MotiondbError(f"{cause} Name one outside it.", output)
    return find_files([folder])


def clips_below(reader: Reader, files: Mapping[str, Path], *, quiet: bool) -> Clips:
    """Each under its file's name. Those of a file with several are as in a folder of that name."""
    named = []
    for name, path in files.items():
        stem = name.removesuffix(path.suffix)
        own = clips_in(reader, str(path), several=True, quiet=quiet)
        named += [(f"{stem}/{clip}" if len(own) > 1 else stem, read) for clip, read in own.items()]
    names = distinct([name for name, _ in named], "clip")
    return {name: read for name, (_, read) in zip(names, named, strict=True)}


def require_one_skeleton(motions: Mapping[str, Motion], folder: Path) -> None:
    """The clips of one file all move one body."""
    first, like = next(iter(motions.items()))
    for name, motion in motions.items():
        if not motion.skeleton.same_joints(like.skeleton):
            cause = f"{name} has other joints than {first}."
            raise MotiondbError(f"{cause} Give a --skeleton for them all to go onto.", folder)


def kept_closed(clips: Clips, export: Export) -> Clips:
    """A loop stays one at another rate, on another body and with another root."""
    if export.fps is None and export.skeleton is None and export.root_motion == "keep":
        return clips

    def closed(read: Callable[[], Motion]) -> Motion:
        motion = read()
        frames = (len(motion) - 1) * (export.fps or motion.fps) / motion.fps
        return as_loop(motion) if frames >= LEAST_FRAMES else motion

    return {name: partial(closed, read) for name, read in clips.items()}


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
    clips: Clips,
    folder: Path,
    suffix: str,
    export: Export,
    inputs: Sequence[Path],
    db: Database | None,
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
        writer = Writer(folder / f"{stem}{suffix}", export, inputs)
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
