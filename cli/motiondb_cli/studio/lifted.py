"""The 3D pose that a key frame's marks give, as a stick figure in the view."""

from __future__ import annotations

from typing import Any

import numpy as np
from PIL import ImageColor

import motiondb
from motiondb import Keypoints, MotiondbError
from motiondb.errors import held_warnings
from motiondb_cli.studio.desk import Desk
from motiondb_cli.studio.picture import colour_of

LEAST_JOINTS = 8  # with fewer, the first key frame is still being marked


class Lifted:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._keypoints: Keypoints | None = None
        self._poses: Any = None
        self._shown: tuple[int, int] | None = None
        self._lines = self._add(np.zeros((1, 2, 3)), np.zeros((1, 2, 3), np.uint8))
        self._lines.visible = False

    def _add(self, points: Any, colours: Any) -> Any:
        return self._desk.server.scene.add_line_segments(
            "/lifted", points, colours, thickness=0.045
        )

    def update(self, keypoints: Keypoints | None) -> None:
        if keypoints is self._keypoints:
            return
        self._keypoints, self._poses, self._shown = keypoints, None, None
        if keypoints is not None and len(keypoints.joints) >= LEAST_JOINTS:
            try:
                with held_warnings():
                    self._poses = motiondb.reconstruct(keypoints, self._desk.db)
            except MotiondbError as error:
                self._desk.say(f"No 3D pose yet: {error}", kind="warning")

    def _row(self, key: int) -> int | None:
        if self._poses is None or self._keypoints is None or key >= len(self._keypoints):
            return None
        gaps = np.abs(self._poses.times - self._keypoints.times[key])
        return int(gaps.argmin()) if gaps.min() < 1e-6 else None

    def nearer(self, key: int, joint: str) -> float:
        """The sign that was used: 1 for nearer than its parent, and 0 if there is none."""
        if (row := self._row(key)) is None or joint not in self._poses.joints:
            return 0
        return float(np.sign(self._poses.nearer[row, list(self._poses.joints).index(joint)]))

    def show(self, key: int | None) -> None:
        """It stands at the origin, so that the camera need not follow it."""
        if key is None or (row := self._row(key)) is None:
            self._lines.visible, self._shown = False, None
        elif self._shown != (shown := (id(self._poses), row)):
            poses, self._shown = self._poses, shown
            places = poses.places[row] - np.nanmean(poses.places[row], axis=0) * (1, 0, 1)
            bones = [
                [parent, joint]
                for joint, parent in enumerate(poses.parents)
                if parent >= 0 and np.isfinite(places[[parent, joint]]).all()
            ]
            colours = [[ImageColor.getrgb(colour_of(poses.joints[j]))] * 2 for _, j in bones]
            self._lines = self._add(places[bones], np.array(colours, np.uint8))
