"""Hitting things exactly, by the gentlest displacement that does. Detail rides on it unchanged."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from motiondb.joins.banded import Banded
from motiondb.kernels import Bools, Floats
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.draft import Draft
from motiondb.motion.ik import Limb
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import known_limbs

# A displacement fades within about three times this. Longer is gentler, and changes more frames.
EASING_SECONDS = 0.22
REACHING_ROUNDS = 6
_EXACT = 1e7  # beside the stiffness


def spread(wanted: Floats, fixed: Bools, fps: float, seconds: float = EASING_SECONDS) -> Floats:
    """`wanted` (frames, ...) on the `fixed` frames, and elsewhere as small and smooth as can be."""
    rows, stiffness = wanted.reshape(len(wanted), -1), (seconds * fps) ** 4
    system = Banded.gentle(rows * fixed[:, None], 1 + _EXACT * (1 + stiffness) * fixed, stiffness)
    return np.where(fixed[:, None], rows, system.solve()).reshape(wanted.shape)


def pose(poses: Draft, keys: Mapping[int, Motion], kept: Bools) -> None:
    """Put the pose of each of `keys` at its frame. The `kept` frames stay."""
    if not keys:
        return
    rotations, fixed = rot.continuous(poses.rotations), kept.copy()
    turns, shifts = np.zeros(rotations.shape), np.zeros(poses.translations.shape)
    for frame, key in keys.items():
        fixed[frame] = True
        turns[frame] = rot.continuous(np.stack([rotations[frame], key.rotations[0]]))[1]
        turns[frame] -= rotations[frame]
        shifts[frame] = key.translations[0] - poses.translations[frame]
    poses.rotations[:] = rot.normalized(rotations + spread(turns, fixed, poses.fps))
    poses.translations[:] += spread(shifts, fixed, poses.fps)


def reached(motion: Motion, goals: Sequence[tuple[int, int, Floats]], fixed: Bools) -> Motion:
    """With each hand or foot of `goals` (frame, joint, position) there, as far as its limb goes."""
    for limb in known_limbs(motion.skeleton):
        own = {frame: goal for frame, joint, goal in goals if joint in limb[2:]}
        if own:  # chasing a goal that is out of reach would fling the limb
            arm = Limb(motion, limb)
            for frame, goal in own.items():
                away = goal - arm.top[frame]
                own[frame] = arm.top[frame] + away * min(
                    1, arm.longest[frame] / max(rot.length(away), 1e-9)
                )
        held = fixed | np.isin(np.arange(len(motion)), list(own))
        for _ in range(REACHING_ROUNDS if own else 0):
            wanted = np.zeros((len(motion), 3))
            wanted[list(own)] = [*own.values()] - motion.world_positions[list(own), limb[2]]
            if np.abs(wanted).max() < 1e-4:
                break
            rotations, arm = motion.rotations.copy(), Limb(motion, limb)
            arm.reach(spread(wanted, held, motion.fps), np.zeros(len(motion)), rotations)
            if limb[2] not in motion.skeleton.having("left_ankle", "right_ankle"):
                rotations[:, limb[2]] = motion.rotations[:, limb[2]]  # a hand goes with its arm
            motion = replace(motion, rotations=rotations)
    return motion


def standing_as(motion: Motion, before: Motion, marked: Bools, fixed: Bools) -> Motion:
    """Moved as a whole, so that on the `marked` frames its pelvis and hips are as `before`."""
    (places, hips), (wanted, facings) = ground.stance(motion), ground.stance(before)
    changes = ground.track_of(wanted - places, ground.wrapped(facings - hips))
    changes = spread(changes * marked[:, None], marked | fixed, motion.fps)
    turn, pelvis = rot.yaw(changes[:, 2]), ground.on_floor(ground.points_of(places))
    shift = pelvis - rot.rotate(turn, pelvis) + ground.on_floor(changes)
    return ground.moved(motion, turn, shift, [ground.body_joint(motion.skeleton)])
