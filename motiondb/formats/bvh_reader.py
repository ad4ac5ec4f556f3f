"""Reading BVH."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from motiondb.errors import MotiondbError, warn
from motiondb.files import narrowed
from motiondb.formats.bvh_header import Header, number, read_header
from motiondb.formats.euler import half_sines
from motiondb.formats.numbers import ROW_END, parse_row
from motiondb.kernels import Bytes, Floats, Ints, kernel
from motiondb.motion.motion import FPS_RANGE, Motion, turned
from motiondb.motion.rig import Detection, Rig, detect
from motiondb.motion.skeleton import Skeleton

PLAUSIBLE_FPS = (5, 1000)
SAMPLE_FRAMES = 15  # enough to tell the up axis


def read_bvh(
    data: bytes, path: Path, rig: Rig, fps: float | None = None
) -> tuple[Motion, Detection]:
    """The motion in `data`, in metres with Y up. `fps` overrules the file's frame time."""
    data = narrowed(data)
    header = read_header(data, path)
    fps = _frame_rate(header, path) if fps is None else fps
    layout = _Layout.of(header.skeleton)
    rotations, positions = _rows(data, header, layout, path)

    def posed(skeleton: Skeleton, frames: slice) -> Motion:
        moving = positions[frames] * skeleton.space.metres
        translations = np.empty((len(moving), skeleton.offsets.size))
        translations[:] = skeleton.offsets.ravel()
        translations[:, layout.position_slots] = moving
        return Motion(skeleton, rotations[frames], translations.reshape(len(moving), -1, 3), fps)

    try:
        every = -(-len(rotations) // SAMPLE_FRAMES)
        found = detect(posed(header.skeleton, slice(None, None, every)), rig)
    except MotiondbError as error:
        raise MotiondbError(str(error), path) from None
    metres = found.space.metres
    skeleton = replace(
        header.skeleton,
        offsets=header.skeleton.offsets * metres,
        end_sites=tuple(
            (joint, (x * metres, y * metres, z * metres))
            for joint, (x, y, z) in header.skeleton.end_sites
        ),
        roles=found.roles,
        space=found.space,
    )
    return turned(posed(skeleton, slice(None)), found.space.turn), found


def _frame_rate(header: Header, path: Path) -> float:
    seconds = number(header.frame_time)
    if not 1 / FPS_RANGE[1] <= seconds <= 1 / FPS_RANGE[0]:
        cause = f"the frame time is {header.frame_time[:20]!r}, which gives no frame rate."
        raise MotiondbError(f"{cause} Give the rate with --source-fps.", path, header.lines)
    fps = 1 / seconds
    if not PLAUSIBLE_FPS[0] <= fps <= PLAUSIBLE_FPS[1]:
        cause = f"the frame time gives an unlikely {fps:.4g} frames/s."
        warn(f"{cause} Give --source-fps if that is wrong.", path, header.lines)
    # A frame time is written rounded or cut short, so take a usual rate that agrees with it.
    decimals = re.fullmatch(r"\d*[.,](\d{3,})", header.frame_time)
    slack = max(10.0 ** -len(decimals[1]) if decimals else 0, 2e-5 * seconds)
    whole = max(round(fps), 1)
    for rate in (
        min((24, 25, 30, 48, 50, 60, 90, 100, 120, 240), key=lambda r: abs(r - fps)),
        whole,
    ):
        if abs(1 / rate - seconds) < slack:
            return float(rate)
    television = max(round(fps * 1.001), 1) / 1.001
    return television if math.isclose(1 / television, seconds, abs_tol=slack) else fps


@dataclass(frozen=True)
class _Layout:
    """What each column of a row holds."""

    width: int
    turns: Ints  # (rotation channels, 3): joint, axis and column, in the file's order
    position_columns: Ints
    position_slots: Ints  # 3 * joint + axis

    @classmethod
    def of(cls, skeleton: Skeleton) -> _Layout:
        turns, columns, slots, column = [], [], [], 0
        for joint, labels in enumerate(skeleton.channels):
            for label in labels:
                axis = ord(label[0]) - ord("X")
                if label[1] == "r":
                    turns += [joint, axis, column]
                elif label[1] == "p":
                    columns.append(column)
                    slots.append(3 * joint + axis)
                column += 1
        arrays = (np.array(values, np.int64) for values in (columns, slots))
        return cls(column, np.array(turns, np.int64).reshape(-1, 3), *arrays)


def _rows(data: bytes, header: Header, layout: _Layout, path: Path) -> tuple[Floats, Floats]:
    text = _with_terminator(data)
    most = (len(data) - header.end) // (2 * layout.width) + 1
    for room in (min((header.frames or 0) + 1, most), most):  # the header's count may be wrong
        rotations = np.empty((room, len(header.skeleton), 4))
        positions = np.empty((room, len(layout.position_columns)))
        frames, at, count, status = _parse(
            text,
            header.end,
            layout.width,
            layout.turns,
            layout.position_columns,
            rotations,
            positions,
        )
        if frames < room:
            break
    if count or status != ROW_END:
        _report_row(data, at, count, status, layout.width, path)
    elif frames and frames != header.frames:
        claim = "no number of frames" if header.frames is None else f"{header.frames} frames"
        warn(f"the header gives {claim} but there are {frames} rows, which are used.", path)
    if not frames:
        raise MotiondbError("there are no frames. Export the file with its animation.", path)
    return rotations[:frames], positions[:frames]


def _with_terminator(data: bytes) -> Bytes:
    """A view that takes in the zero byte that Python keeps after every bytes object."""
    view = np.frombuffer(data, np.uint8)
    return np.lib.stride_tricks.as_strided(view, (len(data) + 1,), writeable=False)


def _report_row(data: bytes, at: int, count: int, status: int, width: int, path: Path) -> None:
    """Raise for the row that stopped the parser, unless it is the last one cut short."""
    line = 1 + data.count(b"\n", 0, at) + data.count(b"\r", 0, at) - data.count(b"\r\n", 0, at)
    rest = data[at : at + 4096].strip(b" \t\r\n\0\x1a")
    if count < width and len(data) - at < 4096 and re.fullmatch(rb"[-+]?[\d.,]*([eE][-+]?)?", rest):
        warn("the last row is cut short, and is dropped.", path, line)
        return
    if status == ROW_END:
        cause = f"the row has {count} numbers but the hierarchy has {width} channels."
    else:
        word = (rest.split() or [b""])[0][:40].decode("latin-1")
        cause = f"{word!r} in column {count + 1} is no number."
    raise MotiondbError(f"{cause} Correct the row, or export the file again.", path, line)


@kernel
def _parse(
    text: Bytes,
    at: int,
    width: int,
    turns: Ints,
    position_columns: Ints,
    rotations: Floats,
    positions: Floats,
) -> tuple[int, int, int, int]:
    """Fill frames until the text or the room ends, or a row is bad. Gives that row's fault."""
    row, sines, cosines = np.empty(width), np.empty(width), np.empty(width)
    for frame in range(len(rotations)):
        at, count, status = parse_row(text, at, row)
        if count != width or status != ROW_END:
            return frame, at, count, status
        for slot in range(len(position_columns)):
            positions[frame, slot] = row[position_columns[slot]]
        half_sines(row, sines, cosines)
        turn = 0
        for joint in range(rotations.shape[1]):
            x, y, z, w = 0.0, 0.0, 0.0, 1.0
            while turn < len(turns) and turns[turn, 0] == joint:
                axis, column = turns[turn, 1], np.uint64(turns[turn, 2])
                s, c = sines[column], cosines[column]
                if axis == 0:
                    x, y, z, w = c * x + s * w, c * y + s * z, c * z - s * y, c * w - s * x
                elif axis == 1:
                    x, y, z, w = c * x - s * z, c * y + s * w, c * z + s * x, c * w - s * y
                else:
                    x, y, z, w = c * x + s * y, c * y - s * x, c * z + s * w, c * w - s * z
                turn += 1
            rotations[frame, joint, 0], rotations[frame, joint, 1] = x, y
            rotations[frame, joint, 2], rotations[frame, joint, 3] = z, w
    return len(rotations), at, 0, ROW_END
