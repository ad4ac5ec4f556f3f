"""`load` and `save`: a file's extension picks its format."""

from __future__ import annotations

from pathlib import Path

from motiondb.errors import MotiondbError, require_type, warn
from motiondb.files import PathLike, check_output, read_bytes, replacing
from motiondb.formats.bvh_reader import read_bvh
from motiondb.formats.bvh_writer import write_bvh
from motiondb.formats.npz import write_npz
from motiondb.formats.rig_file import given_rig
from motiondb.motion import faults
from motiondb.motion.motion import Motion
from motiondb.motion.rig import Detection, Rig

READERS = {".bvh": read_bvh}
WRITERS = {".bvh": write_bvh, ".npz": write_npz}


def load(
    path: PathLike,
    *,
    units: str | float | None = None,
    up: str | None = None,
    rig: PathLike | None = None,
    source_fps: float | None = None,
) -> Motion:
    """Read a motion file into metres with Y up. Whatever is not given is detected.

    `units` is m, cm, mm, in, cmu or metres per unit. `up` is x, y or z, or one with a minus sign.
    `rig` is a rig file, and `source_fps` overrules the file's frame time.
    """
    motion, found = parse(read_bytes(path), path, given_rig(units, up, rig), source_fps)
    for doubt in found.doubts:
        warn(doubt, path)
    return motion


def load_skeleton(path: PathLike, rig: PathLike | None) -> Motion:
    """A file to retarget onto. A rig file applies to it if it names its joints."""
    data, given = read_bytes(path), given_rig(None, None, rig)
    motion, found = parse(data, path, Rig(follow=given.follow), None)
    if (given.roles or given.feet) and given.is_for(motion.skeleton):
        motion, found = parse(data, path, given, None)
    for doubt in found.doubts:
        warn(doubt, path)
    return motion[faults.performed(motion)]


def parse(
    data: bytes, path: PathLike, rig: Rig, source_fps: float | None
) -> tuple[Motion, Detection]:
    """As `load`, from a file's content. What was detected is returned, and not warned of."""
    path = path if isinstance(path, Path) else Path(path)
    if (reader := READERS.get(path.suffix.lower())) is None:
        raise MotiondbError(f"this is no motion file. Give a {' or '.join(READERS)} file.", path)
    return reader(data, path, rig, source_fps)


def save(motion: Motion, path: PathLike) -> None:
    """Write .bvh or .npz in the skeleton's own units and axes. A failure keeps the old file."""
    require_type(motion, Motion, "A plan becomes one with stitch.")
    writer = WRITERS[check_output(path, WRITERS)]
    with replacing(path) as draft, draft.open("wb") as stream:
        writer(motion, stream)
