"""Keypoints: where a body's joints are in the pictures of one shot."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from motiondb.errors import MotiondbError, require_between
from motiondb.kernels import Floats

MAX_KEY_FRAMES = 200_000
MAX_PIXELS = 1e7


@dataclass(frozen=True, eq=False, repr=False)
class Keypoints:
    """Where a body's joints are in the key frames of one shot.

    `points` (frames, joints, 2) are pixels with v downwards, or NaN where a joint is not marked.
    `times` are rising seconds, and `joints` are roles or a rig's own names. `confidence` (frames,
    joints) is from 0 to 1. `nearer` is 1 where a joint is nearer to the camera than its parent, -1
    where it is farther, and 0 where that is not known. The arrays are read-only.
    """

    times: Floats
    joints: tuple[str, ...]
    points: Floats
    confidence: Floats = None  # type: ignore[assignment]
    nearer: Floats = None  # type: ignore[assignment]

    def __post_init__(self) -> None:
        try:
            shape = len(self.times), len(self.joints)
            times, points = np.array(self.times, float), np.array(self.points, float)
            confidence, nearer = (
                np.array(np.broadcast_to(usual if given is None else given, shape), float)
                for given, usual in ((self.confidence, 1), (self.nearer, 0))
            )
            if times.ndim != 1 or points.shape != (*shape, 2) or isinstance(self.joints, str):
                raise ValueError
        except (TypeError, ValueError):
            remedy = "Give (frames,) times, names of joints, and points of (frames, joints, 2)."
            raise MotiondbError(f"the keypoints' arrays do not fit each other. {remedy}") from None
        marked = ~np.isnan(points).any(axis=-1) & (confidence != 0)
        if not marked.any():
            raise MotiondbError("no joint is marked. Mark some in at least one key frame.")
        require_between("the number of key frames", len(times), 1, MAX_KEY_FRAMES)
        if not (np.diff(times) > 0).all() or len(set(self.joints)) < len(self.joints):
            cause = "the keypoints repeat a joint, or their times do not rise."
            raise MotiondbError(f"{cause} Give rising times, and each joint once.")
        for name, values, least, most in (
            ("a key frame's time", times, 0, 1e6),
            ("a pixel", points[marked], -MAX_PIXELS, MAX_PIXELS),
            ("a confidence", confidence[marked], 0, 1),
            ("nearer", nearer[marked], -1, 1),
        ):
            for value in (values.min(), values.max()):
                require_between(name, float(value), least, most)
        own: dict[str, Any] = {
            "times": times,
            "points": np.where(marked[..., None], points, np.nan),
            "confidence": np.where(marked, confidence, 0),
            "nearer": np.where(marked, np.sign(nearer), 0),
        }
        for name, array in own.items():
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        object.__setattr__(self, "joints", tuple(map(str, self.joints)))

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        return f"<Keypoints: {len(self)} key frames of {len(self.joints)} joints>"
