"""Easing the arms a few degrees towards asked angles, as a path's root is eased onto its line.

Choosing clips alone leaves small lasting offsets, which more jumps would only turn into fidgeting.
Legs are left alone, since they carry the body.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from motiondb.kernels import Bools, Floats
from motiondb.motion import channels, ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.draft import Draft
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import ARM, SIDES
from motiondb.plan.targets import CurveTarget

SMOOTH_SECONDS = 0.1  # keeps the change in the base band, so that detail is untouched
# Nearer to straight or to folded than this, an angle has no clear plane to open in.
_CLEAR_RADIANS = np.radians(15)


def nudge(poses: Draft, curves: Sequence[CurveTarget], most_degrees: float, kept: Bools) -> None:
    """No angle changes by more than `most_degrees`. One that is far off is left as captured."""
    skeleton, times = poses.skeleton, np.arange(len(poses)) / poses.fps
    arms = {joint for side in SIDES for joint in skeleton.limb(side, ARM)[:2]}
    for curve in curves if most_degrees else ():
        name, _, kind = curve.channel.rpartition(".")
        if kind.lower() != "angle" or (joint := skeleton.joint(name)) not in arms:
            continue
        now = poses.motion()
        fixed, bone = channels.angle_sides(skeleton, name, partial(_places, now))
        angle = rot.vector_angle(fixed, bone)
        miss = np.nan_to_num(curve.at(times, SMOOTH_SECONDS) - np.degrees(angle)) / most_degrees
        change = miss * np.exp(-(miss**2) / (2 * np.e))  # slope 1 at 0, and a peak of 1
        change = signals.smooth(change, SMOOTH_SECONDS * poses.fps, level_ends=True)
        change *= np.radians(most_degrees) * signals.ease(np.sin(angle) / np.sin(_CLEAR_RADIANS))
        undo = rot.inverse(ground.world_transform(now, joint)[0])
        axis = rot.rotate(undo, rot.cross(rot.normalized(fixed), rot.normalized(bone)))
        turn = signals.smooth(
            rot.normalized(axis) * change[:, None], SMOOTH_SECONDS * poses.fps / 2
        )
        if kept.any():
            free = signals.lower_envelope(1.0 - kept, round(2 * SMOOTH_SECONDS * poses.fps))
            turn *= free[:, None]
        poses.rotations[:, joint] = rot.multiply(
            poses.rotations[:, joint], rot.about(rot.normalized(turn), rot.length(turn))
        )


def _places(poses: Motion, joint: int) -> Floats:
    return poses.places_of([joint])[:, 0]
