"""The hinges of knees, elbows and joints that move like them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.joins.fit_freedoms import HINGE, OTHER, Give, bones_at
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import SIDES

MOST_BEND = np.radians(150)  # unless the capture bends further
SEEN_BEND = 0.15  # radians; less may be a locked joint that sags backwards
FLATNESS = 0.98  # how steady an unknown joint's plane must be, to count as a hinge
PLANE_SECONDS = 0.15  # longer follows a wandering plane less closely, and takes in less noise


@dataclass(frozen=True, eq=False)
class Hinge:
    """For each frame. The cosine of the joint's angle is `level + swing * cos(bend)`."""

    axis: Floats  # (frames, 3) in the parent's frame
    bend: Floats  # below 0 is backwards
    level: Floats
    swing: Floats

    @classmethod
    def find(cls, motion: Motion, joint: int, give: Give, heading: Floats) -> Hinge | None:
        """None for a joint that turns every way."""
        skeleton = motion.skeleton
        if give not in (HINGE, OTHER) or (sides := bones_at(skeleton, joint)) is None:
            return None
        undo = rot.inverse(motion.world_rotations[:, skeleton.parents[joint]])
        upper, lower = (
            rot.rotate(undo, rot.normalized(side @ motion.world_positions)) for side in sides
        )
        axes = rot.cross(upper, lower)
        sines = rot.length(axes)
        usual: Floats = (axes * sines[:, None]).sum(axis=0)
        seen = sines.max() > SEEN_BEND
        if give is OTHER and not (seen and rot.length(usual) > FLATNESS * (sines**2).sum()):
            return None
        if not seen:
            is_elbow = joint in (skeleton.roles.get(f"{side}_elbow") for side in SIDES)
            way = rot.rotate(rot.multiply(undo, rot.yaw(heading)), [0, 0, 1 if is_elbow else -1])
            usual = rot.cross(upper, way).sum(axis=0)
        plane = rot.normalized(usual + 1e-9)
        # A twist bone or a loose solve turns the plane, which shows only while the joint is bent.
        own: Floats = axes * (axes @ plane)[:, None] * signals.ease(sines / SEEN_BEND - 1)[:, None]
        own = signals.smooth(own, PLANE_SECONDS * motion.fps, level_ends=True)
        axis = rot.normalized(own + SEEN_BEND**2 * plane)
        level = rot.dot(upper, axis) * rot.dot(lower, axis)
        sine, cosine = rot.dot(axes, axis), rot.dot(upper, lower) - level
        return cls(axis, np.arctan2(sine, cosine), level, np.maximum(np.hypot(sine, cosine), 1e-9))

    def change_for(self, angles: Floats) -> Floats:
        """The change of bend that comes nearest to each frame's angle, in radians."""
        bends = np.arccos(np.clip((np.cos(angles) - self.level) / self.swing, -1, 1))
        return np.minimum(bends, max(MOST_BEND, self.bend.max())) - self.bend

    def room(self, frames: Ints) -> tuple[Floats, Floats]:
        """The least and the most change of bend."""
        bend = self.bend[frames]
        return np.minimum(-bend, 0), np.maximum(MOST_BEND - bend, 0)
