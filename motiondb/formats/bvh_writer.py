"""Writing BVH, in the units, axes and channel orders that the skeleton came with."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import BinaryIO

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.formats.bvh_header import REMEMBERED_HIERARCHIES
from motiondb.formats.euler import continuous_angles
from motiondb.formats.numbers import BYTES_PER_NUMBER, MAX_WRITTEN, format_rows
from motiondb.kernels import Bools, Floats, Ints, dense, kernel
from motiondb.motion.ground import body_joint
from motiondb.motion.motion import NOT_FINITE, Motion, in_source_axes
from motiondb.motion.skeleton import Skeleton, lineage
from motiondb.progress import tell

BLOCK_NUMBERS = 2**14  # written at a time, so that they stay in the processor's cache
STILL_METRES = 1e-6  # less movement than this needs no channel
STILL_QUATERNION = 1e-7

_AXES = {"X": 0, "Y": 1, "Z": 2}
_POSITIONS = ("Xposition", "Yposition", "Zposition")


def write_bvh(motion: Motion, stream: BinaryIO) -> None:
    motion = _with_played_bones(in_source_axes(motion))
    skeleton, count = motion.skeleton, len(motion.skeleton)
    channels = _channels(motion)
    hierarchy, order = _hierarchy(skeleton, tuple(channels))
    lines = [
        hierarchy,
        "MOTION",
        f"Frames: {len(motion)}",
        f"Frame Time: {1 / motion.fps:.12f}",
        "",
    ]
    stream.write("\n".join(lines).encode())

    orders = {own: [_AXES[axis] for axis in _euler_order(own)] for own in set(channels)}
    places = {own: _places(own, axes, 3 * count) for own, axes in orders.items()}
    sources = dense([3 * j + place for j in order for place in places[channels[j]]], np.int64)
    axes = dense([orders[own] for own in channels], np.int64)

    block = max(1, BLOCK_NUMBERS // max(len(sources), count))
    last, angles = np.zeros((count, 3)), np.empty((block, count, 3))
    values = np.empty((block, len(sources)))
    text = np.empty(values.size * BYTES_PER_NUMBER, np.uint8)
    translations, metres = motion.translations.reshape(len(motion), -1), skeleton.space.metres
    for start in range(0, len(motion), block):
        rotations, moves = motion.rotations[start : start + block], translations[start:][:block]
        continuous_angles(rotations, axes, last, angles)
        if not _gather(angles.reshape(block, -1), moves, float(metres), sources, values):
            raise MotiondbError(NOT_FINITE)
        stream.write(text[: format_rows(values[: len(moves)], text)].data)
        tell("Writing frames", start + len(moves), len(motion))


def _with_played_bones(motion: Motion) -> Motion:
    """Where the channels are ours to choose, a still bone is an offset, whatever its bind pose."""
    skeleton, first = motion.skeleton, motion.translations[0]
    if any(skeleton.channels) or not np.isfinite(motion.translations).all():
        return motion
    still = (np.ptp(motion.translations, axis=0) <= STILL_METRES).all(axis=1, keepdims=True)
    offsets = np.where(still & (np.abs(first) < MAX_WRITTEN), first, skeleton.offsets)
    return replace(motion, skeleton=replace(skeleton, offsets=offsets))


def _places(labels: Sequence[str], axes: list[int], width: int) -> list[int]:
    """Where the first joint would find these channels: in `width` angles, then translations."""
    return [
        width + _AXES[label[0]] if label in _POSITIONS else axes.index(_AXES[label[0]])
        for label in labels
    ]


@kernel
def _gather(
    angles: Floats, translations: Floats, metres: float, sources: Ints, out: Floats
) -> bool:
    """Fill a row of `out` for each of `translations`. Gives whether all of it can be written."""
    width, writable = angles.shape[1], True
    for frame in range(len(translations)):
        for column in range(len(sources)):
            source = sources[column]
            if source < width:
                value = angles[frame, np.uint64(source)]
            else:
                value = translations[frame, np.uint64(source - width)] / metres
            out[frame, column] = value
            writable &= abs(value) < MAX_WRITTEN
    return writable


def _channels(motion: Motion) -> list[tuple[str, ...]]:
    """Each joint's own channels, with more where they cannot hold what the joint does."""
    skeleton = motion.skeleton
    moved = np.zeros(skeleton.offsets.shape, np.bool_)
    _mark_moved(
        motion.translations.reshape(len(motion), -1), skeleton.offsets.ravel(), moved.ravel()
    )
    shifted = moved.tolist()
    # A file needs at least one channel, and scales are not kept.
    chosen = all(label[1] == "s" for own in skeleton.channels for label in own)
    channels = []
    for joint, own in enumerate(skeleton.channels):
        labels = [label for label in own if label[1] != "s"]
        turns = [label for label in labels if label[1] == "r"]
        if len(set(turns)) < max(3, len(turns)) and (chosen or not _fits(motion, joint, turns)):
            labels = [label for label in labels if label not in turns]
            labels += [f"{axis}rotation" for axis in _euler_order(turns)]
        if (placed := chosen and skeleton.parents[joint] < 0) or any(shifted[joint]):
            missing = [label for label in _POSITIONS if label not in labels]
            if placed or any(shifted[joint][_AXES[label[0]]] for label in missing):
                labels = missing + labels
        channels.append(tuple(labels))
    return channels


@kernel
def _mark_moved(translations: Floats, offsets: Floats, moved: Bools) -> None:
    for frame in range(len(translations)):
        for slot in range(len(offsets)):
            moved[slot] |= not abs(translations[frame, slot] - offsets[slot]) <= STILL_METRES


def _fits(motion: Motion, joint: int, turns: Sequence[str]) -> bool:
    """Whether fewer than three rotation channels hold all that this joint does."""
    if len(set(turns)) < len(turns):
        return False
    axes = dense([[_AXES[axis] for axis in _euler_order(turns)]], np.int64)
    angles = np.empty((len(motion), 1, 3))
    continuous_angles(dense(motion.rotations[:, joint, None]), axes, np.zeros((1, 3)), angles)
    return bool((np.abs(np.radians(angles[..., len(turns) :])) < 2 * STILL_QUATERNION).all())


def _euler_order(labels: Sequence[str]) -> str:
    """The joint's rotation axes, completed to three."""
    own = [label[0] for label in labels if label.endswith("rotation")]
    return "".join(dict.fromkeys([*own, "Z", "X", "Y"]))


def _offsets(skeleton: Skeleton, channels: Sequence[tuple[str, ...]]) -> list[list[float]]:
    """Some readers, three.js for one, add a position channel to the offset that it replaces.

    They agree where that offset is 0, which costs nothing for the joints that only place the body.
    A bone's offset is the rig, so if a bone has both, no file suits them and all is left as it is.
    """
    offsets: list[list[float]] = skeleton.offsets.tolist()
    replaced = [
        (joint, axis)
        for joint, own in enumerate(channels)
        for axis, label in enumerate(_POSITIONS)
        if label in own and abs(offsets[joint][axis]) > STILL_METRES
    ]
    below_roots = {joint for joint, _ in replaced if skeleton.parents[joint] >= 0}
    if not below_roots or below_roots <= set(lineage(skeleton.parents, body_joint(skeleton))):
        for joint, axis in replaced:
            offsets[joint][axis] = 0.0
    return offsets


@lru_cache(maxsize=REMEMBERED_HIERARCHIES)
def _hierarchy(skeleton: Skeleton, channels: tuple[tuple[str, ...], ...]) -> tuple[str, list[int]]:
    """The header's text, and the joints in the order that it lists them."""
    metres, offsets = skeleton.space.metres, _offsets(skeleton, channels)

    def offset(x: float, y: float, z: float) -> str:
        return f"OFFSET {x / metres:z.6f} {y / metres:z.6f} {z / metres:z.6f}"

    tips: dict[int, list[str]] = {}
    for joint, tip in skeleton.end_sites:
        tips.setdefault(joint, []).extend(("\tEnd Site", "\t{", f"\t\t{offset(*tip)}", "\t}"))
    lines, order = ["HIERARCHY"], []
    for joint, depth, opening in _walk(skeleton):
        if opening:
            name = " ".join(skeleton.names[joint].replace("{", "(").replace("}", ")").split())
            listed = " ".join([str(len(channels[joint])), *channels[joint]])
            own = [f"{'JOINT' if depth else 'ROOT'} {name}", "{"]
            own += [f"\t{offset(*offsets[joint])}", f"\tCHANNELS {listed}"]
            order.append(joint)
        else:
            own = [*tips.get(joint, ()), "}"]
        indent = "\t" * min(depth, 64)
        lines.append(indent + f"\n{indent}".join(own))
    return "\n".join(lines), order


def _walk(skeleton: Skeleton) -> Iterator[tuple[int, int, bool]]:
    """Each joint with its depth, once as it opens and once as it closes."""
    children: list[list[int]] = [[] for _ in range(len(skeleton) + 1)]
    for joint, parent in enumerate(skeleton.parents.tolist()):
        children[parent].append(joint)
    stack = [(root, 0, True) for root in reversed(children[-1])]
    while stack:
        joint, depth, opening = stack.pop()
        yield joint, depth, opening
        if opening:
            stack.append((joint, depth, False))
            stack += [(child, depth + 1, True) for child in reversed(children[joint])]
