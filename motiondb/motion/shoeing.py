"""Keeping a character's shoes out of the floor, which its joints alone do not."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import find_floor
from motiondb.motion.grounding import NEAR_FLOOR_METRES
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import lineage

TILT_SECONDS, MOST_TILT = 0.05, np.radians(70)
TILT_RATE = np.radians(400)  # a second. Less is smoother, and lifts the toes earlier


def on_soles(pose: Motion, tips: Mapping[str, Floats]) -> Motion:
    """Raised so that the lower shoe is at height 0. Its tip is given in its ankle's frame."""
    ankles = {pose.skeleton.roles[f"{side}_ankle"]: tip for side, tip in tips.items()}
    turns, places = pose.world_rotations[0], pose.world_positions[0]
    low = min((places[j, 1] + rot.rotate(turns[j], tip)[1] for j, tip in ankles.items()), default=0)
    return ground.moved(
        pose, rot.IDENTITY, np.array([0, -low, 0]), [ground.body_joint(pose.skeleton)]
    )


def shod(posed: Motion, tips: Mapping[str, Floats]) -> Motion:
    """With each foot tilted up where the tip of a long shoe would go through the floor."""
    skeleton, rotations, floor = posed.skeleton, posed.rotations.copy(), find_floor(posed)
    floor *= abs(floor) > NEAR_FLOOR_METRES * body_size(skeleton, posed)
    for side, tip in tips.items():
        ankle, *toe = skeleton.limb(side, ("ankle", "toe")) or skeleton.limb(side, ("ankle",))
        turns, places = posed.world_rotations, posed.world_positions
        foot = rot.rotate(turns[:, ankle], tip)
        for joint in toe:
            between = [j for j in lineage(skeleton.parents, joint) if j > ankle]
            beyond = rot.rotate(turns[:, joint], tip - skeleton.offsets[between].sum(axis=0))
            foot = places[:, joint] - places[:, ankle] + beyond
        turn = _lifting(foot, turns[:, ankle], floor - places[:, ankle, 1], posed.fps)
        undo = rot.inverse(turns[:, skeleton.parents[ankle]])
        rotations[:, ankle] = rot.normalized(rot.multiply(undo, turn, turns[:, ankle]))
    return replace(posed, rotations=rotations).with_labels(posed.labels)


def _lifting(foot: Floats, ankle: Floats, floor: Floats, fps: float) -> Floats:
    """The turns that keep `foot`, from an ankle to its tip, above `floor` as seen from the ankle.

    A foot that pushes off points straight down and then backwards. The shortest way out of the
    floor flips there, so it is tilted about its own hinge, and the same way throughout.
    """
    up, sunk = np.array([0.0, 1.0, 0.0]), foot[:, 1] < floor
    across = np.cross(rot.normalized(foot), up)
    hinge = rot.rotate(ankle, rot.normalized(rot.rotate(rot.inverse(ankle), across).sum(axis=0)))
    ahead = (across * hinge).sum(axis=1) * sunk
    for start, stop in signals.runs(sunk):
        ahead[start:stop] = ahead[start:stop].sum()
    turn = np.broadcast_to(rot.IDENTITY, ankle.shape)
    for way, own in ((1, ahead >= 0), (-1, ahead < 0)):
        # The second part is for a foot that lies on its side.
        axis = rot.normalized(way * hinge * (1 - up) + hinge[:, 1:2] ** 2 * across)
        along = (foot * np.cross(up, axis)).sum(axis=1)
        lowest = np.arcsin(np.clip(floor / np.maximum(np.hypot(along, foot[:, 1]), 1e-9), -1, 1))
        tilt = np.clip(lowest - np.arctan2(foot[:, 1], along), 0, MOST_TILT) * (sunk & own)
        turn = rot.multiply(rot.about(axis, _eased(tilt, fps)), turn)
    return turn


def _eased(tilt: Floats, fps: float) -> Floats:
    """At least `tilt`, coming and going no faster than an ankle turns."""
    slope = np.arange(len(tilt)) * TILT_RATE / fps
    fading = np.maximum.accumulate(tilt + slope) - slope
    rising = np.maximum.accumulate((tilt - slope)[::-1])[::-1] + slope
    return -signals.lower_envelope(-np.maximum(fading, rising), round(TILT_SECONDS * fps))
