"""Bringing the joints of another body to their keys' positions.

Its arms and trunk are not the database's times one factor. So the result is retargeted, and each
position is moved against what that body misses it by.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from motiondb.errors import MotiondbError, held_warnings
from motiondb.formats.bodies import Body
from motiondb.joins.stitched import Stitched
from motiondb.joins.stitcher import stitch_explained
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion.skeleton import Skeleton, joint_roles
from motiondb.plan.hits import Reach

ROUNDS = 12
NEAR_METRES = 0.002
LEAST_GAIN = 0.1  # of the misses in a stride; beyond its reach the body would only be contorted


def reached_by(body: Body, result: Stitched) -> tuple[Stitched, dict[Reach, float]]:
    """Also gives the metres by which `body` misses each reach, at the database's size.

    What an earlier plan has is already moved, and stays.
    """
    plan = result.plan
    assert plan is not None
    settled = {one.position for one in plan.earlier.reaches} if plan.earlier else set()
    rows = [row for row, one in enumerate(plan.reaches) if one.position not in settled]
    if not rows:
        return result, {}
    wanted = np.array([plan.reaches[row].position for row in rows])
    given, misses, stride = wanted, wanted - list(_places(body, result, rows)), 1.0
    for _ in range(ROUNDS):
        if rot.length(misses).max() < NEAR_METRES:
            break
        reaches = list(plan.reaches)
        for row, position in zip(rows, aims := given + stride * misses, strict=True):
            reaches[row] = replace(reaches[row], position=tuple(position.round(5).tolist()))
        tried = stitch_explained([moved := replace(plan, reaches=tuple(reaches))])
        left = wanted - list(_places(body, tried, rows))
        if rot.length(left).sum() < (1 - LEAST_GAIN * stride) * rot.length(misses).sum():
            plan, result, given, misses = moved, tried, aims, left
        else:  # a longer arm goes further than it is sent
            stride /= 2
    own = (plan.reaches[row] for row in rows)
    return result, dict(zip(own, rot.length(misses).tolist(), strict=True))


def _places(body: Body, result: Stitched, rows: list[int]) -> Iterator[Floats]:
    """On the source's axes, at the database's size."""
    plan = result.plan
    assert plan is not None
    with held_warnings():  # they are told when it is written
        shown = body.performing(result.motion)
    skeleton = result.motion.skeleton
    for reach in (plan.reaches[row] for row in rows):
        joint = _joint_on(shown.skeleton, skeleton, reach)
        place = shown.world_positions[reach.frame(shown.fps, len(shown)), joint]
        yield rot.rotate(rot.inverse(skeleton.space.turn), place) / plan.scale


def _joint_on(new: Skeleton, old: Skeleton, reach: Reach) -> int:
    joint = old.joint(reach.joint)
    if (role := joint_roles(old)[joint]) in new.roles:
        return new.roles[role]
    if old.names[joint] in new.names:
        return new.names.index(old.names[joint])
    cause = f"{reach.name} is for {reach.joint}, which the --skeleton lacks."
    raise MotiondbError(f"{cause} Name a role that both bodies have, or give it one in a rig file.")
