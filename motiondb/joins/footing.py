"""What the feet did in the capture, carried through a splice, and how the body can follow them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.joins.splice import Spliced
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion import signals
from motiondb.motion.contacts import foot_joints
from motiondb.motion.skeleton import LEG, SIDES

FOLLOWING_SECONDS = 0.08  # shorter moves the body more abruptly, and leaves less to the legs


@dataclass(frozen=True, eq=False)
class Foot:
    """One foot's captured motion. Pairs are the ankle and the toe."""

    leg: list[int]
    joints: list[int]
    moves: Floats  # (frames, 2, 3) to the next frame, as the ground root sees them
    turns: Floats  # (frames,) about the up axis, to the next frame
    heights: Floats  # (frames, 2) above the floor
    shares: Floats  # (frames, 2), adding up to 1: which of the two the foot pivots on
    contact: Floats  # (frames,)

    def pivot(self, values: Floats) -> Floats:
        """(frames, 2, 3) for the ankle and toe, as (frames, 3) where the foot pivots."""
        return np.einsum("fj,fjx->fx", self.shares[: len(values)], values)


def captured_feet(spliced: Spliced) -> list[Foot]:
    """Both feet, or none for a body without two legs."""
    cut, fps = spliced.cut, spliced.cut.fps
    legs = [cut.skeleton.limb(side, LEG) for side in SIDES]
    if not all(legs) or len(cut) < 3:
        return []
    joints = foot_joints(cut.skeleton)
    turns = cut.world_rotations, spliced.following.world_rotations
    now, after = (poses.world_positions[:, joints] for poses in (cut, spliced.following))
    moves = _moves(now, after, spliced.cut_steps)
    speeds = signals.smooth(rot.length(moves[..., ::2]) * fps, 0.02 * fps, level_ends=True)
    heights = now[..., 1]
    stillness = (speeds + 0.03) ** -3
    feet = []
    for leg, own in zip(legs, (slice(0, 2), slice(2, 4)), strict=True):
        contacts = spliced.contacts[:, own]
        shares = (contacts + 0.02) * stillness[:, own]
        following = rot.multiply(rot.yaw(spliced.cut_steps[:, 2]), turns[1][:, leg[2]])
        feet.append(
            Foot(
                leg,
                joints[own],
                moves[:, own],
                yaws(turns[0][:, leg[2]], following),
                heights[:, own],
                shares / shares.sum(axis=1, keepdims=True),
                contacts.max(axis=1),
            )
        )
    return feet


def followed(spliced: Spliced, feet: list[Foot]) -> Floats:
    """The root's steps, changed so that the body moves over its resting feet.

    A join shifts a resting foot against the root. Moving the root the other way keeps the foot
    still and the pose as it is, which bending the leg would not.
    """
    if not feet or not spliced.seams:
        return spliced.steps
    totals: Floats = np.zeros((len(spliced.steps), 3))
    for foot in feet:
        places = spliced.poses.world_positions[:, foot.joints]
        added = foot.pivot(_moves(places[:-1], places[1:], spliced.steps[:-1]) - foot.moves[:-1])
        totals[:-1] += (
            np.column_stack([added[:, ::2], np.ones(len(added))]) * foot.contact[:-1, None]
        )
    totals = signals.smooth(totals, FOLLOWING_SECONDS * spliced.cut.fps, level_ends=True)
    steps = spliced.steps.copy()
    steps[:, :2] -= totals[:, :2] / (totals[:, 2:] + 0.1)
    return steps


def yaws(before: Floats, after: Floats) -> Floats:
    """The part of each turn that is about the up axis."""
    change = rot.multiply(after, rot.inverse(before))
    return 2 * np.arctan2(change[:, 1] * np.sign(change[:, 3]), np.abs(change[:, 3]))


def _moves(now: Floats, after: Floats, steps: Floats) -> Floats:
    moves = rot.rotate(rot.yaw(steps[:, 2, None]), after) - now
    moves[..., ::2] += steps[:, None, :2]
    return moves
