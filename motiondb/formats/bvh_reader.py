"""Reading BVH."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from motiondb.errors import MotiondbError, in_file, warn
from motiondb.files import narrowed
from motiondb.formats.bvh_header import REMEMBERED_HIERARCHIES, Header, number, read_header
from motiondb.formats.euler import from_half_sines, half_sines
from motiondb.formats.gaps import fill_gaps, report_gaps
from motiondb.formats.numbers import ROW_END, parse_row, parse_usual_row, word_room
from motiondb.kernels import Bytes, Floats, kernel
from motiondb.motion.motion import FPS_RANGE, MAX_POSES, Motion, turned
from motiondb.motion.quat import product, quat_at
from motiondb.motion.rig import SAMPLE_FRAMES, Detection, Rig, detect
from motiondb.motion.skeleton import Skeleton
from motiondb.progress import tell

Unsigned = NDArray[np.uint64]  # as indices, these spare kernels the test for a negative one

USUAL_FPS = (24, 25, 30, 48, 50, 60, 90, 100, 120, 240)
PLAUSIBLE_FPS = (5, 1000)
NUMBERS_AT_A_TIME = 2**22  # between two chances for Ctrl-C


def read_bvh(
    data: bytes, path: Path, rig: Rig, fps: float | None = None
) -> tuple[Motion, Detection]:
    """The motion in `data`, in metres with Y up. `fps` overrules the file's frame time."""
    data = narrowed(data)
    header = read_header(data, path)
    fps = _frame_rate(header, path) if fps is None else fps
    layout = _layout(header.skeleton)
    rotations, translations, positions, gaps = _rows(data, header, layout, path)
    lost = (
        fill_gaps(rotations, positions, layout.positions[:, 1], header.skeleton) if gaps else None
    )

    def posed(skeleton: Skeleton, every: int) -> Motion:
        own, offsets = rotations[::every], skeleton.offsets.ravel()
        out = translations[: len(own)]  # the sample is done with before the whole is filled in
        _place(offsets, layout.positions, positions, every, skeleton.space.metres, out)
        return Motion(skeleton, own, out.reshape(len(out), -1, 3), fps)

    with in_file(path):
        found = detect(posed(header.skeleton, -(-len(rotations) // SAMPLE_FRAMES)), rig)
    if lost is not None:
        found = replace(found, missing=report_gaps(lost, found.skeleton, path, header.lines + 1))
    motion, space = posed(found.skeleton, 1), found.skeleton.space
    return (motion if space.up == "y" else turned(motion, space.turn)), found


def _frame_rate(header: Header, path: Path) -> float:
    seconds = number(header.frame_time)
    if not 1 / FPS_RANGE[1] <= seconds <= 1 / FPS_RANGE[0]:
        cause = f"the frame time is {header.frame_time[:20]!r}, which gives no frame rate."
        raise MotiondbError(f"{cause} Give the rate with --source-fps.", path, header.lines)
    fps = 1 / seconds
    if not PLAUSIBLE_FPS[0] <= fps <= PLAUSIBLE_FPS[1]:
        cause = f"the frame time gives an unlikely {fps:.4g} frames/s."
        warn(f"{cause} Give --source-fps if that is wrong.", path, header.lines)
    return _usual_rate(header.frame_time)


@lru_cache(maxsize=REMEMBERED_HIERARCHIES)
def _usual_rate(frame_time: str) -> float:
    """A frame time is written rounded or cut short, so take a usual rate that agrees with it."""
    seconds, decimals = number(frame_time), re.fullmatch(r"\d*[.,](\d{3,})", frame_time)
    fps, slack = 1 / seconds, max(10.0 ** -len(decimals[1]) if decimals else 0, 2e-5 * seconds)
    for rate in (min(USUAL_FPS, key=lambda usual: abs(usual - fps)), max(round(fps), 1)):
        if abs(1 / rate - seconds) < slack:
            return float(rate)
    television = max(round(fps * 1.001), 1) * 1000 / 1001
    return television if math.isclose(1 / television, seconds, abs_tol=slack) else fps


@dataclass(frozen=True)
class _Layout:
    """What each column of a row holds."""

    width: int
    turns: Unsigned  # (joints, 6): three columns, then their different axes. Column `width` is 0.
    hands: Floats  # (joints,): as for `from_half_sines`
    further_turns: Unsigned  # (count, 3): joint, axis and column, once a joint repeats an axis
    positions: Unsigned  # (count, 2): column, and 3 * joint + axis


@lru_cache(maxsize=REMEMBERED_HIERARCHIES)
def _layout(skeleton: Skeleton) -> _Layout:
    width, column = sum(map(len, skeleton.channels)), 0
    turns, hands, further, positions = [], [], [], []
    for joint, labels in enumerate(skeleton.channels):
        columns: dict[int, int] = {}
        repeats = False
        for label in labels:
            axis = ord(label[0]) - ord("X")
            if label[1] == "p":
                positions.append((column, 3 * joint + axis))
            elif label[1] == "r" and (repeats := repeats or axis in columns):
                further.append((joint, axis, column))
            elif label[1] == "r":
                columns[axis] = column
            column += 1
        axes = [*columns, *(axis for axis in range(3) if axis not in columns)]
        turns.append([columns.get(axis, width) for axis in axes] + axes)
        hands.append(1.0 if (axes[1] - axes[0]) % 3 == 1 else -1.0)
    return _Layout(
        width,
        np.array(turns, np.uint64),
        np.array(hands),
        np.array(further, np.uint64).reshape(-1, 3),
        np.array(positions, np.uint64).reshape(-1, 2),
    )


def _rows(
    data: bytes, header: Header, layout: _Layout, path: Path
) -> tuple[Floats, Floats, Floats, bool]:
    """Rotations, unfilled room for translations, the position channels, and if NaN may occur."""
    text, joints = np.frombuffer(data, np.uint8), len(header.skeleton)
    tables = layout.width, layout.turns, layout.hands, layout.further_turns, layout.positions
    for room in _room_for_rows(data, header, layout.width, path):
        # As one block, the allocator keeps this for the next file, and no pages are mapped afresh.
        block = np.empty(room * joints * 7)
        rotations = block[: room * joints * 4].reshape(room, joints, 4)
        positions = np.empty((room, len(layout.positions)))
        for gaps in (False, True):  # a second pass spares clean files any search for NaN
            frames, at, step = 0, header.end, max(1, NUMBERS_AT_A_TIME // layout.width)
            for start in range(0, room, step):
                part = slice(start, start + step)
                rows, at, count, status = _parse(
                    text, at, *tables, rotations[part], positions[part], gaps
                )
                frames += rows
                tell("Reading frames", frames if rows == step else room, room)
                if rows < step:
                    break
            if status == ROW_END:
                break
        if frames < room:
            break
    if count or status != ROW_END:
        _report_row(data, at, count, status, layout.width, path)
    elif frames and frames != header.frames:
        claim = "no number of frames" if header.frames is None else f"{header.frames} frames"
        warn(f"the header gives {claim} but there are {frames} rows, which are used.", path)
    if not frames:
        raise MotiondbError("there are no frames. Export the file with its animation.", path)
    translations = block[rotations.size :].reshape(room, joints * 3)
    return rotations[:frames], translations[:frames], positions[:frames], gaps


def _room_for_rows(data: bytes, header: Header, width: int, path: Path) -> Iterator[int]:
    """One more than the header's count, which may be wrong, and then more than there can be."""
    most, allowed = (len(data) - header.end) // (2 * width), MAX_POSES // len(header.skeleton)
    if header.frames and header.frames <= min(most, allowed):
        yield header.frames + 1
    most = min(most, _line_ends(data, header.end, len(data)))
    if most > allowed + 1:
        cause = f"there are over {allowed} frames, the limit for {len(header.skeleton)} joints."
        raise MotiondbError(f"{cause} Split the file.", path)
    yield most + 1


def _line_ends(data: bytes, start: int, stop: int) -> int:
    feeds, returns, both = (data.count(end, start, stop) for end in (b"\n", b"\r", b"\r\n"))
    return feeds + returns - both


def _report_row(data: bytes, at: int, count: int, status: int, width: int, path: Path) -> None:
    """Raise for the row that stopped the parser, unless it is the last one cut short."""
    line = 1 + _line_ends(data, 0, at)
    rest = data[at : at + 4096].strip(b" \t\r\n\0\x1a")
    stub = rb"" if status == ROW_END else rb"[-+]?[\d.,]*([eE][-+]?)?"  # a number that broke off
    if count < width and len(data) - at < 4096 and re.fullmatch(stub, rest):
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
    turns: Unsigned,
    hands: Floats,
    further_turns: Unsigned,
    position_table: Unsigned,
    rotations: Floats,
    positions: Floats,
    gaps: bool,
) -> tuple[int, int, int, int]:
    """Fill frames until the text or the room ends, or a row is bad. Gives that row's fault."""
    row, sines, cosines = np.empty(width), np.zeros(width + 1), np.ones(width + 1)
    words = word_room(width)
    for frame in range(len(rotations)):
        end = parse_usual_row(text, at, words, row)
        if end < 0:
            end, count, status = parse_row(text, at, row, gaps)
            if count != width or status != ROW_END:
                return frame, end, count, status
        at, q = end, rotations[frame]
        for slot in range(len(position_table)):
            positions[frame, slot] = row[position_table[slot, 0]]
        half_sines(row, sines, cosines)
        for joint in range(len(turns)):
            a, b, c = turns[joint, 0], turns[joint, 1], turns[joint, 2]
            i, j, k = turns[joint, 3], turns[joint, 4], turns[joint, 5]
            q[joint, i], q[joint, j], q[joint, k], q[joint, 3] = from_half_sines(
                (sines[a], sines[b], sines[c]), (cosines[a], cosines[b], cosines[c]), hands[joint]
            )
        for turn in range(len(further_turns)):
            own, axis, a = further_turns[turn, 0], further_turns[turn, 1], further_turns[turn, 2]
            s = sines[a]
            q[own, 0], q[own, 1], q[own, 2], q[own, 3] = product(
                quat_at(q, own), (s * (axis == 0), s * (axis == 1), s * (axis == 2), cosines[a])
            )
    return len(rotations), at, 0, ROW_END


@kernel
def _place(
    offsets: Floats,
    position_table: Unsigned,
    positions: Floats,
    every: int,
    metres: float,
    out: Floats,
) -> None:
    """Fill `out` (frames, 3 * joints) with the offsets, except where a channel overrules one."""
    for frame in range(len(out)):
        for slot in range(len(offsets)):
            out[frame, slot] = offsets[slot]
        for slot in range(len(position_table)):
            out[frame, position_table[slot, 1]] = positions[frame * every, slot] * metres
