"""`stack`: many motions as one set of arrays, whose label columns mean the same in all of them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.formats.label_arrays import label_arrays
from motiondb.motion import rotations as rot
from motiondb.motion.labelling import labelled
from motiondb.motion.motion import Motion, require_motion
from motiondb.motion.skeleton import joint_roles
from motiondb.motion.space import Space

_PADDING = {"source_clip": -1, "rotations": rot.IDENTITY}  # the rest is padded with zeros
_SHARED = ("units", "metres_per_unit", "up", "contact_joints", "tag_names", "clip_names")


def stack(motions: Iterable[Motion]) -> dict[str, Any]:
    """The poses and labels of motions of one skeleton and rate, with a first axis for the motions.

    The names are those of an NPZ, but lengths are metres with Y up, and floats have 32 bits.
    `tag_names`, `clip_names` and `contact_joints` are those of all the motions together. Shorter
    motions are padded after their `lengths`. `numpy.savez(path, **arrays)` keeps the result.
    """
    if isinstance(motions, Motion) or not (own := list(motions)):
        raise MotiondbError("there is no list of motions to stack. Give one that is not empty.")
    _require_alike(own)
    first, labels = own[0], [labelled(motion) for motion in own]
    tags = sorted({tag for one in labels for tag in one.tags})
    clips = sorted({clip for one in labels for clip in one.clips})
    resting = {joint for one in labels for joint in one.contacts}
    joints = [name for name in first.skeleton.names if name in resting]
    numbers = {clip: number for number, clip in enumerate(clips)}
    lengths, arrays = np.array([len(motion) for motion in own]), dict[str, Any]()
    for row, (motion, one) in enumerate(zip(own, labels, strict=True)):
        never = np.zeros(len(motion), bool)
        widened = replace(
            one,
            clips=tuple(clips),
            source_clip=np.array([numbers[clip] for clip in one.clips], np.int32)[one.source_clip],
            tags={tag: one.tags.get(tag, never) for tag in tags},
            contacts={joint: one.contacts.get(joint, never.astype(float)) for joint in joints},
        )
        found = label_arrays(motion.with_labels(widened), Space()) | {
            "rotations": rot.continuous(motion.rotations),
            "translations": motion.translations,
            "positions": motion.world_positions,
        }
        for name, values in found.items():
            if name in _SHARED:
                arrays[name] = values
                continue
            if not row:
                shape = (len(own), *((lengths.max(), *values.shape[1:]) if values.ndim else ()))
                kind = np.float32 if values.dtype.kind == "f" else values.dtype
                arrays[name] = np.full(shape, _PADDING.get(name, 0), kind)
            arrays[name][(row, slice(len(motion))) if values.ndim else row] = values
    return arrays | {
        "names": np.array(first.skeleton.names),
        "parents": first.skeleton.parents.copy(),
        "roles": np.array(joint_roles(first.skeleton)),
        "fps": np.array(float(first.fps)),
        "lengths": lengths,
    }


def _require_alike(motions: Sequence[Motion]) -> None:
    for at, motion in enumerate(motions):
        require_motion(motion)
        if not motion.skeleton.same_joints(motions[0].skeleton):
            raise MotiondbError(f"motion {at} has other joints than motion 0. Retarget it first.")
        if not math.isclose(motion.fps, motions[0].fps):
            cause = f"motion {at} has {motion.fps:g} frames/s, and motion 0 has {motions[0].fps:g}."
            raise MotiondbError(f"{cause} Resample it first.")
