"""Travel as game engines want it: in a root bone of its own, or taken out."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from itertools import chain, count

import numpy as np

from motiondb.errors import MotiondbError, suggestion
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.bind_pose import root_rest
from motiondb.motion.labelling import labelled
from motiondb.motion.motion import Motion

MODES = ("keep", "bake", "remove")


def require_mode(mode: str) -> None:
    if mode not in MODES:
        raise MotiondbError(f"no root motion '{mode}'. {suggestion(mode, MODES)}")


def with_root_motion(motion: Motion, mode: str) -> Motion:
    """`bake` moves and turns a root bone along the floor, and leaves the body where it was.

    `remove` leaves the body at the origin, facing forward. The labels keep the travel.
    """
    require_mode(mode)
    if mode == "keep":
        return motion
    labels = labelled(motion)
    track = labels.trajectory
    assert track is not None
    if labels.in_place:
        motion = ground.placed(motion, track, 0.0, ground.carried_joints(motion))
    if mode == "bake" and not ground.above_body(motion.skeleton):
        motion = _under_new_root(motion)
    skeleton, carried = motion.skeleton, ground.carried_joints(motion)
    rests = {joint: root_rest(motion, joint) for joint in ground.above_body(skeleton)}
    if mode == "remove":
        motion, track = ground.in_place(motion, track, 0.0, carried), np.zeros(track.shape)
    turns, places = rot.yaw(track[:, 2]), ground.on_floor(track)
    # Whatever else hangs from a root bone stays where it is, if it moves by itself.
    kept = {ground.body_joint(skeleton), *(j for root in rests for j in skeleton.children(root))}
    wanted = {
        joint: ground.world_transform(motion, joint)
        for joint in kept
        if joint in carried or np.ptp(motion.translations[:, joint], axis=0).any()
    }
    wanted |= {joint: (rot.multiply(turns, rest), places) for joint, rest in rests.items()}
    return ground.with_world_transforms(motion, wanted).with_labels(
        replace(labels, in_place=mode == "remove")
    )


def new_root_name(taken: Collection[str]) -> str:
    names = chain(["root"], (f"root_{number}" for number in count(1)))
    return next(name for name in names if name not in map(str.lower, taken))


def _under_new_root(motion: Motion) -> Motion:
    """Below a joint at the origin that has the source's own axes."""
    old, turn = motion.skeleton, motion.skeleton.space.turn
    turns = next(([label for label in own if label[1] == "r"] for own in old.channels if own), [])
    own = ("Xposition", "Yposition", "Zposition", *turns) if any(old.channels) else ()
    skeleton = replace(
        old,
        names=(new_root_name(old.names), *old.names),
        parents=np.append(-1, old.parents + 1),
        offsets=np.vstack([np.zeros(3), old.offsets]),
        channels=(own, *old.channels),
        end_sites=tuple((joint + 1, tip) for joint, tip in old.end_sites),
        roles={"pelvis": 1} | {role: joint + 1 for role, joint in old.roles.items()},
        feet=tuple(joint + 1 for joint in old.feet),
        holds=tuple(joint + 1 for joint in old.holds),
    )
    rotations = np.insert(motion.rotations, 0, turn, axis=1)
    rooted = Motion(skeleton, rotations, np.insert(motion.translations, 0, 0, axis=1), motion.fps)
    wanted = {root + 1: ground.world_transform(motion, root) for root in old.children(-1)}
    return ground.with_world_transforms(rooted, wanted)
