"""Fitting a plan's result to its curves, and bringing its joints to where they must reach."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.joins import displacing
from motiondb.joins.fitting import fit_curves
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Bools, Floats
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.plan.plan import Plan
from motiondb.plan.targets import CurveTarget

REACHING_SECONDS = 0.7  # to each side of a reach, frames are labelled as a seam


def fitted(plan: Plan, result: Stitched, fixed: Bools) -> Stitched:
    """The `fixed` frames stay. The plan's curves count only if it says to fit them."""
    motion, labels, skeleton = result.motion, result.motion.labels, result.motion.skeleton
    curves, goals = list(plan.curves if plan.fit else ()), []
    reaching, marked = np.zeros((2, len(motion)), bool)
    for reach in plan.reaches:
        frame = reach.frame(motion.fps, len(motion))
        goal, reaching[frame] = rot.rotate(skeleton.space.turn, reach.position), True
        goals.append((frame, skeleton.joint(reach.joint), goal))
        curves += _held_at(reach.joint, goal, result, frame)
    marked[[mark.frame(motion.fps, len(motion)) for mark in plan.marks if not mark.slack]] = True
    leaning = marked & reaching  # the trunk may help a limb there
    for frame in np.flatnonzero(leaning).tolist():
        pelvis = motion.world_positions[frame, skeleton.pelvis]
        curves += _held_at(skeleton.names[skeleton.pelvis], pelvis, result, frame)[::2]
    fixed = fixed | marked & ~leaning
    motion = fit_curves(motion, curves, result.track, result.floor, ~fixed)
    if leaning.any():
        motion = displacing.standing_as(motion, result.motion, leaning, fixed)
    motion = displacing.reached(motion, goals, fixed)
    near = signals.widened(reaching, round(REACHING_SECONDS * motion.fps))
    labels = labels and replace(labels, seam=labels.seam | (near | plan.fit) & ~result.spliced.kept)
    return replace(result, motion=motion.with_labels(labels))


def _held_at(joint: str, position: Floats, result: Stitched, frame: int) -> list[CurveTarget]:
    """Curves of x, y and z from the ground root, each with a value at this frame alone."""
    (x, z, heading), times = result.track[frame], (frame / result.motion.fps,)
    own = rot.rotate(rot.yaw(-heading), position - [x, result.floor, z]).clip(-99, 99).tolist()
    return [CurveTarget(f"{joint}.{axis}", times, (own[at],)) for at, axis in enumerate("xyz")]
