"""What layers know of a skeleton, and the arrays that they work in."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from motiondb.control.layers.transforms import follow
from motiondb.control.trajectories import KEY_ROLES, KEYS, SAMPLES, key_joints
from motiondb.joins.live.cast import Records
from motiondb.kernels import Floats, Ints, dense, lean
from motiondb.motion import ground
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import LEG, SIDES, Skeleton, lineage

PARENT, KIND, REGION = range(3)  # the columns of a Body's links
STILL, CARRIED, SPINE, LIMB = range(4)  # the first two do not hang from the body
LOWER, TRUNK, LEFT_ARM, RIGHT_ARM, REGIONS = range(5)
KEY_REGIONS = (LOWER, TRUNK, TRUNK, LEFT_ARM, LEFT_ARM, RIGHT_ARM, RIGHT_ARM, *[LOWER] * 4)
KEY_PARENTS = (-1, 0, 1, 1, 3, 1, 5, -1, -1, -1, -1)  # what each key goes along with
ANKLES = (KEY_ROLES.index("left_ankle"), KEY_ROLES.index("right_ankle"))
ROOT = KEYS  # the row after the keys
PROBES = 8  # times besides those of the trajectories, at which strikes land
OVERRIDE, ADD, BLEND = range(3)

FACTS = np.dtype(
    [
        # These first six numbers are those of a BlendedPose.
        ("place", "c16"),
        *((name, "f8") for name in ("heading", "phase")),
        ("contacts", "f8", 2),
        ("move", "c16"),  # as the root saw it before
        *((name, "f8") for name in ("turn", "floor", "seconds", "led")),
        # `led` is the share of the travel that is not the base's.
        ("ankles", "c16", 2),  # where they last were
        ("treads", "c16", 2),  # how they have moved since, as the root saw it
        ("offsets", "c16", 2),  # in the world, that keep them planted
        ("drifts", "c16", 2),  # the offsets' velocities
        ("stepping", "f8", 2),  # how far through a step on the spot, from 0 to 1
        ("lowest", "f8", (2, 2)),  # the least height that any source has each ankle and toe at
        ("soles", "f8", (2, 4)),
        ("given", "f8", KEYS),  # the share of each key that no pose came with
        ("novel", "f8", REGIONS),  # how little of each region is as some source had it
        *((name, "?") for name in ("known", "posed", "rooted")),
    ],
    align=True,
)


class Body(NamedTuple):
    links: Ints  # (joints, 3)
    keys: Ints
    hips: tuple[int, int]
    toes: tuple[int, int]  # or else the ankles
    top: int  # the joint that the body hangs from
    legged: bool
    size: float


class Feed(NamedTuple):
    """What a source gives in a step, or else what the layers have come to so far.

    A source's `local` pose stands in the world. That of the result has its top joint as the root
    sees it, and so have both their `world` poses.
    """

    local: Floats  # (joints, 7)
    world: Floats
    keys: Floats  # (SAMPLES + PROBES + 1, KEYS + 1, 3); the last sample is room to work in
    facts: Records  # one FACTS

    @classmethod
    def room_for(cls, joints: int) -> Feed:
        keys = np.zeros((SAMPLES + PROBES + 1, KEYS + 1, 3))
        return cls(np.zeros((joints, 7)), np.zeros((joints, 7)), keys, np.zeros(1, FACTS))


def body_of(sample: Motion, carried: Collection[int]) -> Body:
    skeleton = sample.skeleton
    top, spine = ground.body_joint(skeleton), spine_of(skeleton)
    kinds, regions = np.full(len(skeleton), STILL), np.full(len(skeleton), LOWER)
    kinds[list(carried)], kinds[below(skeleton, top)], kinds[[top, *spine]] = CARRIED, LIMB, SPINE
    for region, joints in (
        (TRUNK, spine),
        *((LEFT_ARM + number, arm_of(skeleton, side)) for number, side in enumerate(SIDES)),
    ):
        for joint in joints[:1]:
            regions[below(skeleton, joint)] = region
    links = dense(np.column_stack([skeleton.parents, kinds, regions]), np.int64)
    legged = all(skeleton.limb(side, LEG) for side in SIDES)
    keys = key_joints(skeleton)
    left, right = (
        skeleton.roles.get(f"{s}_toe", int(keys[k])) for s, k in zip(SIDES, ANKLES, strict=True)
    )
    hips = skeleton.roles.get("left_hip", top), skeleton.roles.get("right_hip", top)
    return Body(links, keys, hips, (left, right), top, legged, float(body_size(skeleton, sample)))


def below(skeleton: Skeleton, top: int) -> list[int]:
    """The joint and all that hang from it."""
    found = {top}
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if parent in found:
            found.add(joint)
    return sorted(found)


def spine_of(skeleton: Skeleton) -> list[int]:
    """From above the last joint that a leg hangs from, up to the chest."""
    return branch(skeleton, "chest", "pelvis", "left_hip", "right_hip")


def arm_of(skeleton: Skeleton, side: str) -> list[int]:
    """From the collar bone to the shoulder."""
    others = ("pelvis", "chest", "head", f"{SIDES[side == 'left']}_shoulder")
    return branch(skeleton, f"{side}_shoulder", *others)


def branch(skeleton: Skeleton, role: str, *others: str) -> list[int]:
    """The joints down to `role` that none of the `others` hangs from."""
    shared = {j for own in others for j in lineage(skeleton.parents, skeleton.roles.get(own, -1))}
    shared.add(ground.body_joint(skeleton))
    return [j for j in lineage(skeleton.parents, skeleton.roles.get(role, -1)) if j not in shared]


@lean
def place_joints(body: Body, work: Feed) -> None:
    """The result's `world` from its `local`."""
    for joint in range(len(body.links)):
        if body.links[joint, KIND] >= SPINE:
            parent = -1 if joint == body.top else body.links[joint, PARENT]
            follow(parent, joint, work.local, work.world)
