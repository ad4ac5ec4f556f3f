"""`load`: a file's extension picks its format, and `FILE#CLIP` one of its clips."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from motiondb.errors import MotiondbError, first_few, in_file, require_between, suggestion, warn
from motiondb.files import (
    MOTION_SUFFIXES,
    SCENE_SUFFIXES,
    X3D_SUFFIXES,
    PathLike,
    clip_file,
    read_bytes,
)
from motiondb.formats.bvh_reader import read_bvh
from motiondb.formats.rig_file import given_rig
from motiondb.motion.labels import Labels
from motiondb.motion.motion import FPS_RANGE, Motion
from motiondb.motion.rig import Detection, Rig

if TYPE_CHECKING:
    from motiondb.formats.gltf.character import Character

Read = Callable[[Rig, float | None], tuple[Motion, Detection]]  # takes a rate that overrules


def load(
    path: PathLike,
    *,
    units: str | float | None = None,
    up: str | None = None,
    rig: PathLike | None = None,
    source_fps: float | None = None,
) -> Motion:
    """Read a .bvh, .glb, .gltf, .npz, .fbx or .x3d into metres with Y up. "a.glb#Walk" is a clip.

    `units` is m, cm, mm, in, cmu or metres per unit. `up` is x, y or z, or one with a minus sign.
    `rig` is a rig file, and `source_fps` overrules the file's rate. The rest is detected.
    """
    data = read_bytes(clip_file(path)[0])
    motion, found = parse(data, path, given_rig(units, up, rig), source_fps)
    for doubt in found.doubts:
        warn(doubt, path)
    return motion


def parse(
    data: bytes, path: PathLike, rig: Rig, source_fps: float | None
) -> tuple[Motion, Detection]:
    """As `load`, from a file's content. What was detected is returned, and not warned of."""
    file, wanted = clip_file(path)
    clips = clips_in(data, file)
    return clips[chosen_clip(list(clips), wanted, file)](rig, source_fps)


def clips_in(data: bytes, path: Path) -> dict[str, Read]:
    """A way to read each clip, by its name. A format that holds one gives it no name."""
    reads: dict[str, Read]
    if (suffix := path.suffix.lower()) == ".bvh":
        reads = {"": partial(read_bvh, data, path)}
    elif suffix == ".npz":
        from motiondb.formats.npz import read_npz

        reads = {"": partial(read_npz, data, path)}
    elif suffix in SCENE_SUFFIXES:
        character = open_character(data, path)
        reads = {name: partial(character.read, name) for name in character.clips}
        if not reads:
            cause = "it has no animation of its joints."
            raise MotiondbError(f"{cause} Export it with one, or give it to --skeleton.", path)
    else:
        kinds = f"{', '.join(MOTION_SUFFIXES[:-1])} or {MOTION_SUFFIXES[-1]}"
        raise MotiondbError(f"this is no motion file. Give a {kinds} file.", path)
    marks = {name: f"#{name}" if len(reads) > 1 else "" for name in reads}
    return {name: partial(_labelled, reads[name], path.as_posix() + marks[name]) for name in reads}


def open_character(data: bytes, path: Path) -> Character:
    from motiondb.formats.gltf.character import Character
    from motiondb.formats.gltf.document import read_document

    if path.suffix.lower() in X3D_SUFFIXES:
        from motiondb.formats.x3d import document_of_x3d

        return Character(document_of_x3d(data, path))
    if path.suffix.lower() == ".fbx":
        from motiondb.formats.fbx import glb_of_fbx

        data = glb_of_fbx(data, path)
    return Character(read_document(data, path))


def chosen_clip(names: list[str], wanted: str | None, path: Path) -> str:
    """By its name in any letter case, or its number from 0. With none asked for, the first."""
    if wanted is None:
        if len(names) > 1:
            cause = f"of its {len(names)} clips ({first_few(names, 6)}), the first is used."
            warn(f"{cause} Name one like {path.name}#{names[1]}.", path)
        return names[0]
    known = {str(number): name for number, name in enumerate(names)}
    known |= {name.casefold(): name for name in names[::-1]}
    if wanted not in names and wanted.casefold() not in known:
        raise MotiondbError(f"no clip '{wanted}'. {suggestion(wanted, names)}", path)
    return wanted if wanted in names else known[wanted.casefold()]


def _labelled(read: Read, name: str, rig: Rig, fps: float | None) -> tuple[Motion, Detection]:
    if fps is not None:
        with in_file(name):
            require_between("the frame rate", fps, *FPS_RANGE, "frames/s")
    motion, found = read(rig, fps)
    labels = motion.labels or Labels.of_clip(name, np.arange(float(len(motion))))
    return motion.with_labels(labels), found
