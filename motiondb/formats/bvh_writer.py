"""Writing BVH, in the units, axes and channel orders that the skeleton came with."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.formats.euler import continuous_angles
from motiondb.formats.numbers import BYTES_PER_NUMBER, MAX_WRITTEN, format_rows
from motiondb.kernels import Floats, dense
from motiondb.motion.motion import Motion, in_source_axes
from motiondb.motion.skeleton import Skeleton

BLOCK_NUMBERS = 2**14  # written at a time, so that they stay in the processor's cache
STILL_METRES = 1e-6  # less movement than this needs no channel
STILL_QUATERNION = 1e-7


def write_bvh(motion: Motion, stream: BinaryIO) -> None:
    motion = in_source_axes(motion)
    skeleton, count = motion.skeleton, len(motion.skeleton)
    channels = _channels(motion)
    lines, order = _hierarchy(skeleton, channels)
    lines += ["MOTION", f"Frames: {len(motion)}", f"Frame Time: {1 / motion.fps:.8f}", ""]
    stream.write("\n".join(lines).encode())

    labels = [(joint, label) for joint in order for label in channels[joint]]
    orders = [_euler_order(own) for own in channels]
    moving = [i for i, (_, label) in enumerate(labels) if label.endswith("position")]
    slots = [3 * labels[i][0] + "XYZ".index(labels[i][1][0]) for i in moving]
    columns = np.array([3 * joint + orders[joint].index(label[0]) for joint, label in labels])
    axes = dense([["XYZ".index(axis) for axis in own] for own in orders], np.int64)

    block = max(1, BLOCK_NUMBERS // len(labels))
    last, angles = np.zeros((count, 3)), np.empty((block, count, 3))
    text = np.empty(block * len(labels) * BYTES_PER_NUMBER, np.uint8)
    translations = motion.translations.reshape(len(motion), -1)
    for start in range(0, len(motion), block):
        rotations = motion.rotations[start : start + block]
        continuous_angles(rotations, axes, last, angles)
        values = angles[: len(rotations)].reshape(len(rotations), -1).take(columns, axis=1)
        values[:, moving] = translations[start : start + block, slots] / skeleton.space.metres
        if not -MAX_WRITTEN < values.min() <= values.max() < MAX_WRITTEN:
            raise MotiondbError("the motion holds numbers that are not finite. Check its source.")
        stream.write(text[: format_rows(values, text)].data)


def _channels(motion: Motion) -> list[tuple[str, ...]]:
    """Each joint's own channels, with more where they cannot hold what the joint does."""
    skeleton = motion.skeleton
    shifted = _any_frame(motion.translations, skeleton.offsets, STILL_METRES)
    chosen = not any(skeleton.channels)
    channels = []
    for joint, own in enumerate(skeleton.channels):
        labels = [label for label in own if not label.endswith("scale")]
        turns = [label for label in labels if label.endswith("rotation")]
        if len(set(turns)) < max(3, len(turns)) and (chosen or not _fits(motion, joint, turns)):
            labels = [label for label in labels if label not in turns]
            labels += [f"{axis}rotation" for axis in _euler_order(turns)]
        missing = [f"{axis}position" for axis in "XYZ" if f"{axis}position" not in labels]
        if (chosen and skeleton.parents[joint] < 0) or any(
            shifted[joint]["XYZ".index(label[0])] for label in missing
        ):
            labels = missing + labels
        channels.append(tuple(labels))
    return channels


def _any_frame(values: Floats, usual: Floats, tolerance: float) -> list[list[bool]]:
    low, high = values.min(axis=0), values.max(axis=0)
    return (~(np.maximum(usual - low, high - usual) <= tolerance)).tolist()


def _fits(motion: Motion, joint: int, turns: Sequence[str]) -> bool:
    """Whether fewer than three rotation channels hold all that this joint does."""
    if len(set(turns)) < len(turns):
        return False
    axes = dense([["XYZ".index(axis) for axis in _euler_order(turns)]], np.int64)
    angles = np.empty((len(motion), 1, 3))
    continuous_angles(dense(motion.rotations[:, joint, None]), axes, np.zeros((1, 3)), angles)
    return bool((np.abs(np.radians(angles[..., len(turns) :])) < 2 * STILL_QUATERNION).all())


def _euler_order(labels: Sequence[str]) -> str:
    """The joint's rotation axes, completed to three."""
    own = [label[0] for label in labels if label.endswith("rotation")]
    return "".join(dict.fromkeys([*own, "Z", "X", "Y"]))


def _hierarchy(
    skeleton: Skeleton, channels: Sequence[tuple[str, ...]]
) -> tuple[list[str], list[int]]:
    """The header's lines, and the joints in the order that it lists them."""

    def offset(values: Sequence[float]) -> str:
        return "OFFSET " + " ".join(f"{value / skeleton.space.metres:z.6f}" for value in values)

    offsets = skeleton.offsets.tolist()
    lines, order = ["HIERARCHY"], []
    for joint, depth, opening in _walk(skeleton):
        indent = "\t" * min(depth, 64)
        if opening:
            name = " ".join(skeleton.names[joint].replace("{", "(").replace("}", ")").split())
            listed = " ".join([str(len(channels[joint])), *channels[joint]])
            own = [f"{'JOINT' if depth else 'ROOT'} {name}", "{"]
            own += [f"\t{offset(offsets[joint])}", f"\tCHANNELS {listed}"]
            order.append(joint)
        else:
            tips = [tip for owner, tip in skeleton.end_sites if owner == joint]
            own = [f"\t{x}" for tip in tips for x in ("End Site", "{", f"\t{offset(tip)}", "}")]
            own.append("}")
        lines += [indent + line for line in own]
    return lines, order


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
