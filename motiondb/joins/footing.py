"""What the feet did in the capture, carried through a splice, and how the body can follow them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from motiondb.joins.splice import Spliced
from motiondb.kernels import Floats, dense, lean_kernel
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import supports

STANCE_SECONDS = 0.5  # to each side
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
    labelled: bool  # the user says that it rests, so it must not creep

    def pivot(self, values: Floats) -> Floats:
        """(frames, 2, 3) for the ankle and toe, as (frames, 3) where the foot pivots."""
        return np.einsum("fj,fjx->fx", self.shares[: len(values)], values)


def captured_feet(spliced: Spliced) -> list[Foot]:
    """Every foot or labelled joint that has a limb to be planted with."""
    skeleton, fps = spliced.poses.skeleton, spliced.poses.fps
    limbs = supports(skeleton)
    if not limbs or len(spliced.poses) < 3:
        return []
    joints = [joint for limb in limbs for joint in limb.ends]
    turns, (now, after) = spliced.end_turns, spliced.ends
    moves = _moves(now, after, spliced.cut_steps)
    speeds = signals.smooth(rot.length(moves[..., ::2]) * fps, 0.02 * fps, level_ends=True)
    heights = now[..., 1].copy()
    stillness = 1 / (np.square(speeds + 0.03) * (speeds + 0.03))
    feet = []
    for index, (leg, _) in enumerate(limbs):
        own = slice(2 * index, 2 * index + 2)
        contacts = spliced.contacts[:, own]
        labelled = index >= len(limbs) - len(skeleton.holds)
        if not leg or (labelled and not contacts.any()):
            continue
        shares = (contacts + 0.02) * stillness[:, own]
        following = rot.multiply(rot.yaw(spliced.cut_steps[:, 2]), turns[1, :, index])
        feet.append(
            Foot(
                leg,
                joints[own],
                moves[:, own],
                ground.yaws(turns[0, :, index], following),
                heights[:, own],
                shares / (shares[:, :1] + shares[:, 1:]),
                np.maximum(*contacts.T),
                labelled,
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
    fps, steps = spliced.poses.fps, spliced.steps.copy()
    ends = spliced.poses.motion().places_of([joint for foot in feet for joint in foot.joints])
    places = [dense(ends[:, 2 * side : 2 * side + 2]) for side in range(len(feet))]

    def added(side: int) -> ground.Planar:
        moves = _moves(places[side][:-1], places[side][1:], steps[:-1]) - feet[side].moves[:-1]
        return ground.planar(feet[side].pivot(moves)[:, ::2])

    def blurred(values: Floats) -> Floats:
        return signals.smooth(values, FOLLOWING_SECONDS * fps, level_ends=True)

    if len(feet) > 1:
        # A body that stands on two feet takes its heading from them. A walking one keeps its own.
        across = ground.planar((feet[0].pivot(places[0]) - feet[1].pivot(places[1]))[:-1, ::2])
        turn = ((added(0) - added(1)) * across.conj()).imag / (np.abs(across) ** 2 + 0.05**2)
        steps[:-1, 2] -= blurred(turn * standing(feet[0].contact * feet[1].contact, fps)[:-1])
    contacts = np.array([foot.contact[:-1] for foot in feet])
    slide = ground.points_of((contacts * [added(side) for side in range(len(feet))]).sum(axis=0))
    sums = blurred(np.column_stack([slide, contacts.sum(axis=0)]))
    steps[:-1, :2] -= sums[:, :2] / (sums[:, 2:] + 0.1)
    return steps


def standing(contact: Floats, fps: float) -> Floats:
    """`contact` where it lasts longer than a walking step does, and near 0 elsewhere."""
    return signals.lower_envelope(contact, round(STANCE_SECONDS * fps))


def _moves(now: Floats, after: Floats, steps: Floats) -> Floats:
    """(frames, points, 3) from `now` to `after`, which is seen from the root one step later."""
    if now.shape != after.shape or len(now) != len(steps):
        raise ValueError(f"{now.shape}, {after.shape} and {steps.shape} do not fit together")
    moves = np.empty(now.shape)
    _fill_moves(dense(now), dense(after), dense(steps), moves)
    return moves


@lean_kernel
def _fill_moves(now: Floats, after: Floats, steps: Floats, moves: Floats) -> None:
    for frame in range(len(now)):
        sine, cosine = math.sin(steps[frame, 2]), math.cos(steps[frame, 2])
        for point in range(now.shape[1]):
            a, b, out = now[frame, point], after[frame, point], moves[frame, point]
            out[0] = cosine * b[0] + sine * b[2] + steps[frame, 0] - a[0]
            out[1] = b[1] - a[1]
            out[2] = cosine * b[2] - sine * b[0] + steps[frame, 1] - a[2]
