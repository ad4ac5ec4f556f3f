"""Reading the clips of one source file."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path, PurePath

from motiondb.files import SCENE_SUFFIXES, clip_file, read_bytes
from motiondb.formats.motion_files import Read, chosen_clip, clips_in
from motiondb.motion.motion import Motion
from motiondb.motion.rig import Detection, Rig


@dataclass(frozen=True)
class Source:
    name: str
    path: Path
    sha256: str
    motion: Motion
    found: Detection

    @property
    def tagged_path(self) -> PurePath:
        return tagged_path(self.name, self.path)


def tagged_path(name: str, path: Path) -> PurePath:
    """The name, below the folder that was given, whose own name may tell something too."""
    return PurePath(*path.resolve().parts[-len(PurePath(name).parts) - 1 : -1], path.name)


@dataclass(frozen=True)
class Entry:
    """One clip of a file. A file of one clip is not opened until it is read."""

    name: str
    path: Path
    opened: tuple[str, Read] | None = None  # the file's hash, and a way to read the clip

    def read(self, rig: Rig, source_fps: float | None) -> Source:
        sha256, read = self.opened or next(iter(_opened(self.path).values()))
        return Source(self.name, self.path, sha256, *read(rig, source_fps))


def entries_of(name: str, path: Path) -> list[Entry]:
    """A file's clips, or the one that `path` names. Each of several is named FILE#CLIP."""
    file, wanted = clip_file(path)
    if file.suffix.lower() not in SCENE_SUFFIXES:
        return [Entry(name, path)]
    clips, name = _opened(file), name.removesuffix(f"#{wanted}")
    if len(clips) == 1 and wanted is None:
        return [Entry(name, file, *clips.values())]
    return [
        Entry(f"{name}#{clip}", file.with_name(f"{file.name}#{clip}"), clips[clip])
        for clip in (clips if wanted is None else [chosen_clip(list(clips), wanted, file)])
    ]


def _opened(path: Path) -> dict[str, tuple[str, Read]]:
    sha256 = hashlib.sha256(data := read_bytes(path)).hexdigest()
    return {name: (sha256, read) for name, read in clips_in(data, path).items()}
