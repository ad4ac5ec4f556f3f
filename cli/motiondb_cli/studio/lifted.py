"""The 3D pose that a key frame's marks give, as a figure of rods in the view."""

from __future__ import annotations

from PIL import ImageColor

import motiondb
from motiondb import Keypoints, MotiondbError, Reconstruction
from motiondb.editing import held_warnings
from motiondb_cli.studio import shapes
from motiondb_cli.studio.desk import Desk
from motiondb_cli.studio.picture import SIDE_COLOURS, TRUNK_COLOUR, colour_of

LEAST_JOINTS = 8  # with fewer, the first key frame is still being marked
LIMB_RADIUS, HEAD_RADIUS = 0.035, 0.1  # metres


class Lifted:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._root = desk, desk.server.scene.add_frame("/lifted", show_axes=False)
        self._keypoints: Keypoints | None = None
        self.poses: Reconstruction | None = None
        self._shown: int | None = None

    def update(self, keypoints: Keypoints | None) -> None:
        if keypoints is self._keypoints:
            return
        self._keypoints, self.poses, self._shown = keypoints, None, None
        if keypoints is not None and len(keypoints.joints) >= LEAST_JOINTS:
            try:
                with held_warnings():
                    self.poses = motiondb.reconstruct(keypoints, self._desk.db)
            except MotiondbError as error:
                self._desk.say(f"No 3D pose yet: {error}", kind="warning")

    def nearer(self, key: int, joint: str) -> float:
        """The sign that was used: 1 for nearer than its parent, and 0 if there is none."""
        if self.poses is None or joint not in self.poses.joints:
            return 0
        return float(self.poses.nearer[key, self.poses.joints.index(joint)])

    def show(self, key: int | None) -> None:
        """It stands at the origin, so that the camera need not follow it."""
        self._root.visible = key is not None and self.poses is not None
        if key is None or (poses := self.poses) is None or key == self._shown:
            return
        self._shown, scene = key, self._desk.scene
        places = poses.places[key] - poses.places[key].mean(axis=0) * (1, 0, 1)
        bones = [(parent, own, LIMB_RADIUS) for own, parent in enumerate(poses.parents)]
        bones += [(at, at, HEAD_RADIUS) for at, own in enumerate(poses.joints) if own == "head"]
        for number, colour in enumerate([*SIDE_COLOURS.values(), TRUNK_COLOUR]):
            own = [b for b in bones if b[0] >= 0 and colour_of(poses.joints[b[1]]) == colour]
            rods = shapes.rods([places[[a, b]] for a, b, _ in own], [radius for *_, radius in own])
            scene.add(f"/lifted/{number}", rods, ImageColor.getrgb(colour)[:3])
        scene.add_shadow("/lifted/shadow")
