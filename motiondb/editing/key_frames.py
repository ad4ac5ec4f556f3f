"""Key frames as an editor changes them: one frame's joints out of Keypoints, and back in."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion.keypoints import Keypoints

# For each joint: its pixel, its confidence, and whether it is nearer than its parent.
Marks = dict[str, tuple[float, float, float, float]]


def key_at(keypoints: Keypoints | None, seconds: float, fps: float) -> int | None:
    """The number of the key frame that falls on the video's frame at `seconds`, or None."""
    if keypoints is None:
        return None
    gaps = np.abs(keypoints.times - seconds)
    return int(gaps.argmin()) if gaps.min() < 0.5 / fps else None


def marks_of(keypoints: Keypoints, key: int) -> Marks:
    """The u, v, confidence and nearer of each joint that is marked in this key frame."""
    values = np.column_stack(
        [keypoints.points[key], keypoints.confidence[key], keypoints.nearer[key]]
    )
    rows = zip(keypoints.joints, values.tolist(), strict=True)
    return {joint: (u, v, sure, nearer) for joint, (u, v, sure, nearer) in rows if sure}


def with_marks(
    keypoints: Keypoints | None, seconds: float, fps: float, marks: Marks
) -> Keypoints | None:
    """The keypoints with `marks` as the key frame at `seconds`. No marks remove it."""
    joints = tuple(dict.fromkeys([*(keypoints.joints if keypoints else ()), *marks]))
    times: Floats = np.zeros(0)
    values: Floats = np.zeros((0, len(joints), 4))
    if keypoints:
        times, values = keypoints.times, np.zeros((len(keypoints), len(joints), 4))
        values[:, : len(keypoints.joints)] = np.dstack(
            [keypoints.points, keypoints.confidence, keypoints.nearer]
        )
    if (key := key_at(keypoints, seconds, fps)) is not None:
        seconds, times, values = times[key], np.delete(times, key), np.delete(values, key, axis=0)
    if marks:
        at, row = np.searchsorted(times, seconds), [marks.get(own, (0,) * 4) for own in joints]
        times, values = np.insert(times, at, round(seconds, 5)), np.insert(values, at, row, axis=0)
    if not values[..., 2].any():
        return None
    return Keypoints(times, joints, values[..., :2], values[..., 2], values[..., 3])
