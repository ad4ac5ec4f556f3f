"""Finding and reading the files of a library."""

from __future__ import annotations

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from motiondb.errors import MotiondbError
from motiondb.files import PathLike, read_bytes
from motiondb.formats.motion_files import READERS, parse
from motiondb.motion import faults, posture
from motiondb.motion.motion import Motion
from motiondb.motion.rig import Detection, Rig

MOST_DEFAULT_FPS = 60.0


@dataclass(frozen=True)
class Source:
    name: str
    path: Path
    sha256: str
    motion: Motion
    found: Detection

    @property
    def tagged_path(self) -> PurePath:
        """The name, below the folder that was given, whose own name may tell something too."""
        return PurePath(
            *self.path.resolve().parts[-len(PurePath(self.name).parts) - 1 : -1], self.path.name
        )


def find_files(sources: Iterable[PathLike]) -> dict[str, Path]:
    """Each file under its name: its path below the folder that was given, or else its own name."""
    found: dict[Path, str] = {}
    for source in map(Path, sources):
        if source.is_dir():
            names = sorted(path.relative_to(source) for path in source.rglob("*"))
            names = [name for name in names if _is_capture(source, name)]
            if not names:
                raise MotiondbError("there is no .bvh file in this folder. Name another.", source)
            found |= {source / name: name.as_posix() for name in names}
        elif source.exists():
            found[source] = source.name
        else:
            raise MotiondbError("no such file or folder. Check the name.", source)
    if not found:
        raise MotiondbError("no source was given. Name BVH files or a folder of them.")
    unique = {path.resolve(): (path, name) for path, name in found.items()}
    counts = Counter(name for _, name in unique.values())
    if max(counts.values()) == 1:
        return {name: path for path, name in unique.values()}
    common = os.path.commonpath(list(unique))
    return {real.relative_to(common).as_posix(): path for real, (path, _) in unique.items()}


def _is_capture(folder: Path, name: Path) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in name.parts)
    return name.suffix.lower() in READERS and not hidden and not (folder / name).is_dir()


def read_source(name: str, path: Path, rig: Rig, source_fps: float | None) -> Source:
    data = read_bytes(path)
    return Source(name, path, hashlib.sha256(data).hexdigest(), *parse(data, path, rig, source_fps))


def agreed_up(sources: Sequence[Source], source: Source) -> str | None:
    """For a file whose up axis is unclear, as when it only lies down: that of its rig's others."""
    if source.found.basis["up"] != "assumed":
        return None
    same = (s for s in sources if s.motion.skeleton.names == source.motion.skeleton.names)
    ups = Counter(s.motion.skeleton.space.up for s in same if s.found.basis["up"] != "assumed")
    return ups.most_common(1)[0][0] if ups else None


def usual_fps(sources: Sequence[Source]) -> float:
    counts = Counter(source.motion.fps for source in sources)
    return min(max(counts, key=lambda fps: (counts[fps], fps)), MOST_DEFAULT_FPS)


def usual_body(sources: Sequence[Source]) -> Motion:
    """The longest motion of the skeleton that has the most frames."""
    bodies: dict[object, list[Motion]] = {}
    for motion in (source.motion for source in sources):
        skeleton = motion.skeleton
        bones = posture.rest_pose(motion).translations[0, skeleton.pelvis + 1 :].round(4) + 0.0
        bodies.setdefault((skeleton.names, skeleton.space, bones.tobytes()), []).append(motion)
    longest = max(max(bodies.values(), key=lambda same: sum(map(len, same))), key=len)
    return longest[faults.performed(longest)]
