"""Motion and its labels as NumPy arrays, in the source's units and axes. Nothing is pickled."""

from __future__ import annotations

import io
import lzma
import math
import tokenize
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.files import MAX_FILE_BYTES
from motiondb.formats import settling
from motiondb.formats.label_arrays import label_arrays, read_label_arrays
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion, in_source_space, in_space
from motiondb.motion.rig import SAMPLE_FRAMES, Detection, Rig
from motiondb.motion.skeleton import MAX_JOINTS, ROLES, Skeleton, joint_roles
from motiondb.motion.space import Space

VERSION = 1
NEEDED = ("names", "parents", "fps", "rotations", "translations")
NUMBERS = (*NEEDED[1:], "offsets", "tip_joints", "tip_offsets")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)
_HEADER_ERRORS = (ValueError, TypeError, OverflowError, SyntaxError, tokenize.TokenError)


def write_npz(motion: Motion, stream: BinaryIO) -> None:
    own, space = in_source_space(motion), motion.skeleton.space
    skeleton = own.skeleton
    np.savez(
        stream,
        allow_pickle=False,
        version=VERSION,
        names=np.array(skeleton.names),
        parents=skeleton.parents,
        fps=float(motion.fps),
        rotations=rot.continuous(own.rotations),
        translations=own.translations,
        positions=own.world_positions,
        roles=np.array(joint_roles(skeleton)),
        offsets=skeleton.offsets,
        channels=np.array([" ".join(labels) for labels in skeleton.channels]),
        tip_joints=np.array([joint for joint, _ in skeleton.end_sites], np.int64),
        tip_offsets=np.array([tip for _, tip in skeleton.end_sites]).reshape(-1, 3),
        **label_arrays(motion, space),
    )


def read_npz(data: bytes, path: Path, rig: Rig, fps: float | None) -> tuple[Motion, Detection]:
    """Only NEEDED must be there. Units, axes and roles that are not stated are detected."""
    arrays = _arrays(data, path)
    if lacking := [name for name in NEEDED if name not in arrays]:
        cause = f"it has no array '{lacking[0]}', so it is not motion as motiondb writes it."
        raise MotiondbError(f"{cause} Give {', '.join(NEEDED)}.", path)
    try:
        if (version := arrays.get("version", np.array(VERSION)).item()) != VERSION:
            raise MotiondbError(f"its version is {version!r:.20}. Upgrade motiondb.")
        motion, stated = _motion(arrays, fps), None
        if "metres_per_unit" in arrays and "up" in arrays:
            stated = Space(float(arrays["metres_per_unit"].item()), _texts(arrays["up"])[0])
        roles = zip(_texts(arrays.get("roles", np.array([]))), motion.skeleton.names, strict=False)
        named = {role: name for role, name in roles if role in ROLES}
    except MotiondbError as error:
        raise MotiondbError(str(error), path) from None
    except (ValueError, TypeError, LookupError, OverflowError):
        remedy = "Give each the shape and type that docs/formats.md lists."
        raise MotiondbError(f"its arrays do not fit together. {remedy}", path) from None
    sample = motion.sampled(SAMPLE_FRAMES)
    found = settling.detected(sample, rig, path, stated)
    own = {role: motion.skeleton.names[joint] for role, joint in found.skeleton.roles.items()}
    if named and not rig.roles and (named != own or found.doubts):
        rig = replace(rig, roles=dict.fromkeys(ROLES, "") | named)
        found = settling.detected(sample, rig, path, stated)
        found = replace(found, basis={**found.basis, "roles": "the file"})
    motion = in_space(motion, found.skeleton)
    usable = {name: one for name, one in arrays.items() if one.dtype.kind != "f" or _in_range(one)}
    return motion.with_labels(read_label_arrays(usable, motion)), found


def _in_range(values: Any) -> bool:
    return bool((np.abs(values.astype(float)) < 1e9).all())


def _motion(arrays: dict[str, Any], fps: float | None) -> Motion:
    if any(arrays[name].dtype.kind not in "iuf" for name in NUMBERS if name in arrays):
        raise TypeError
    if not np.isin(arrays["parents"], np.arange(-1, arrays["parents"].size)).all():
        raise ValueError
    rotations, translations = (arrays[name].astype(float) for name in NEEDED[3:])
    names = _texts(arrays["names"])
    if len(names) > MAX_JOINTS:
        raise MotiondbError(f"there are more than {MAX_JOINTS} joints. Export fewer.")
    for name, values in (("rotations", rotations), ("translations", translations)):
        if not _in_range(values):
            frame = np.argwhere(~(np.abs(values) < 1e9))[0, 0]
            raise MotiondbError(f"'{name}' is no usable number in frame {frame}. Correct it.")
    tips = zip(arrays.get("tip_joints", ()), arrays.get("tip_offsets", ()), strict=True)
    skeleton = Skeleton(
        tuple(name or f"joint_{joint}" for joint, name in enumerate(names)),
        arrays["parents"],
        arrays["offsets"] if "offsets" in arrays else translations[0],
        tuple(tuple(text.split()) for text in _texts(arrays.get("channels", np.array([])))),
        tuple((int(joint), (float(x), float(y), float(z))) for joint, (x, y, z) in tips),
    )
    motion = Motion(skeleton, rotations, translations, fps or float(arrays["fps"].item()))
    if not skeleton.is_sound:
        raise ValueError
    if (sizes := rot.length(rotations)).min() < 1e-6:
        frame = np.unravel_index(sizes.argmin(), sizes.shape)[0]
        raise MotiondbError(f"a rotation is all zeros in frame {frame}. Give xyzw quaternions.")
    return replace(motion, rotations=rot.normalized(rotations))


def _texts(array: Any) -> list[str]:
    items = (
        item.decode(errors="replace") if isinstance(item, bytes) else str(item)
        for item in array.ravel().tolist()
    )
    return [text.encode(errors="replace").decode() for text in items]


def _arrays(data: bytes, path: Path) -> dict[str, Any]:
    """Each header is checked against the bytes that are there before any room is made for it."""
    arrays = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [one for one in archive.infolist() if one.filename.endswith(".npy")]
            if sum(member.file_size for member in members) > 2 * MAX_FILE_BYTES:
                raise MotiondbError("unpacked, it is over the limit of 4 GiB. Split it.", path)
            for member in members:
                name = member.filename.removesuffix(".npy")
                with archive.open(member) as stream:
                    old = np.lib.format.read_magic(stream) == (1, 0)
                    read = (
                        np.lib.format.read_array_header_1_0
                        if old
                        else np.lib.format.read_array_header_2_0
                    )
                    shape, by_columns, dtype = read(stream)
                    if dtype.hasobject and name in NEEDED:
                        cause = f"'{name}' holds pickled Python objects, which are never loaded."
                        raise MotiondbError(f"{cause} Save it as numbers or text.", path)
                    if not dtype.hasobject:
                        values = np.frombuffer(stream.read(), dtype, math.prod(shape))
                        # With no values to bound it, an axis may claim any length.
                        shape = shape if values.size else (0,) * len(shape)
                        arrays[name] = values.reshape(shape, order="F" if by_columns else "C")
    except (*_ZIP_ERRORS, *_HEADER_ERRORS):
        cause = "this is no .npz file, or it is cut short or damaged."
        raise MotiondbError(f"{cause} Write it again with numpy.savez.", path) from None
    return arrays
