"""Foot planting: taking out the slide that joins, steering and bending put into the feet.

For each foot, one smooth offset cancels the added velocity while the foot rests and fades while
it swings. No threshold switches it, so nothing pops, and the roll from heel to toe is kept.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from motiondb.joins.banded import Banded
from motiondb.joins.splice import Spliced
from motiondb.kernels import Bools, Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import foot_joints
from motiondb.motion.ik import Limb
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import LEG, SIDES

# Beside a weight of 1 on a resting foot's slide, as times. A longer SMOOTH gives a gentler offset
# and more slide. A shorter RETURN keeps the feet nearer to the joined pose and slides more.
SMOOTH_SECONDS = 0.03
RETURN_SECONDS = 1.5
SWING_RETURN_SECONDS = 0.6
HEIGHT_SECONDS = 0.03
DIP_METRES = 0.05  # the most that the pelvis gives way, for a leg that could not reach
DIP_SECONDS = 0.2
CLEARANCE_METRES = 0.03  # a foot that was this high above where it rests may be lower than it was
_FIXED = 1e9


@dataclass(frozen=True)
class _Foot:
    """What one foot did in the capture, turned to the result's heading."""

    moves: Floats  # (frames, 2, 3): the ankle's and the toe's, to the next frame
    turns: Floats  # (frames,) about the up axis, likewise
    heights: Floats  # (frames, 2)
    contacts: Floats  # (frames, 2)


def plant(
    motion: Motion,
    spliced: Spliced,
    track: Floats,
    floor: float,
    free: Bools,
    strength: float,
) -> Motion:
    """`motion` is `spliced` placed on `track`. Only the frames that are `free` may change."""
    skeleton, fps = motion.skeleton, motion.fps
    legs = [skeleton.limb(side, LEG) for side in SIDES]
    if not all(legs) or len(motion) < 3 or not free.any():
        return motion
    feet = np.reshape(foot_joints(skeleton), (2, 2))
    plans = []
    for side, joints in enumerate(feet):
        foot = _captured(spliced, joints.tolist(), side, track, floor, strength)
        plans.append(_offsets(motion, joints.tolist(), foot, free))

    limbs = [Limb(motion, leg) for leg in legs]
    short = [
        (rot.length(limb.end + offset - limb.top) - (limb.span + limb.longest) / 2) * contact
        for limb, (offset, _, contact) in zip(limbs, plans, strict=True)
    ]
    rise = -np.clip(np.max(short, axis=0), 0, DIP_METRES)
    rise = signals.lower_envelope(rise, round(DIP_SECONDS * fps))
    edge = round(DIP_SECONDS * fps / 2)
    rise *= signals.filtered(
        1.0 - signals.widened(~free, edge), np.hanning(2 * edge + 3)[1:-1], level_ends=True
    )
    lift = np.outer(rise, [0, 1, 0])
    motion = ground.moved(motion, rot.IDENTITY, lift, [ground.body_joint(skeleton)])

    rotations = motion.rotations.copy()
    for leg, (offset, twist, _) in zip(legs, plans, strict=True):
        Limb(motion, leg).reach(offset - lift, twist, rotations)
    return replace(motion, rotations=rotations)


def _captured(
    spliced: Spliced, joints: list[int], side: int, track: Floats, floor: float, strength: float
) -> _Foot:
    now, after = (poses.world_positions[:, joints] for poses in (spliced.cut, spliced.following))
    step = rot.yaw(spliced.cut_steps[:, 2])
    moves: Floats = rot.rotate(step[:, None], after) - now
    moves[..., ::2] += spliced.cut_steps[:, None, :2]
    moves = rot.rotate(rot.yaw(track[:, 2, None]), moves)
    contacts = spliced.contacts[:, 2 * side : 2 * side + 2]
    # What the stiller end of the foot does while it rests is the capture's own slide.
    own = (moves * _stillness(moves, contacts, spliced.cut.fps)[..., None]).sum(axis=1) * [1, 0, 1]
    moves -= (strength * contacts.max(axis=1) ** 2)[:, None, None] * own[:, None]
    turns = (poses.world_rotations[:, joints[0]] for poses in (spliced.cut, spliced.following))
    return _Foot(
        moves, _yaws(next(turns), rot.multiply(step, next(turns))), now[..., 1] + floor, contacts
    )


def _stillness(moves: Floats, contacts: Floats, fps: float) -> Floats:
    """Shares for the ankle and the toe that add up to 1."""
    speeds = signals.smooth(rot.length(moves[..., ::2]) * fps, 0.02 * fps, level_ends=True)
    shares = (contacts + 1e-3) / (speeds + 0.03) ** 3
    return shares / shares.sum(axis=1, keepdims=True)


def _yaws(before: Floats, after: Floats) -> Floats:
    change = rot.multiply(after, rot.inverse(before))
    return 2 * np.arctan2(change[:, 1] * np.sign(change[:, 3]), np.abs(change[:, 3]))


def _offsets(
    motion: Motion, joints: list[int], foot: _Foot, free: Bools
) -> tuple[Floats, Floats, Floats]:
    """The ankle's offset (frames, 3), the foot's twist, and how surely the foot rests."""
    fps, contact = motion.fps, foot.contacts.max(axis=1)
    world = motion.world_rotations[:, joints[0]]
    added = _yaws(world[:-1], world[1:]) - foot.turns[:-1]
    twist = _cancelling(added[:, None], contact, free, fps)[:, 0]

    places = motion.world_positions[:, joints]
    places = places[:, :1] + rot.rotate(rot.yaw(twist[:, None]), places - places[:, :1])
    shares = _stillness(foot.moves, foot.contacts, fps)
    added = ((np.diff(places, axis=0) - foot.moves[:-1]) * shares[:-1, :, None]).sum(axis=1)
    across = _cancelling(added[:, ::2], contact, free, fps)

    sunk = foot.heights - places[..., 1]
    wanted, weight = (sunk * shares).sum(axis=1), contact**2
    up = _holding(wanted, weight, free, fps)
    # A swinging foot may go lower than it was captured, but not into the floor.
    rests = [np.percentile(heights, 10) for heights in foot.heights.T]
    least = (np.minimum(foot.heights, np.add(rests, CLEARANCE_METRES / 3)) - places[..., 1]).max(
        axis=1
    )
    under = (up < least - 0.002) & (contact < 0.5)
    if under.any():
        up = _holding(np.where(under, least, wanted), np.maximum(weight, under), free, fps)
    return np.column_stack([across[:, 0], up, across[:, 1]]), twist, contact


def _gentle(contact: Floats, free: Bools, fps: float, columns: int) -> Banded:
    """Equations for an offset that is smooth and small."""
    frames = len(free)
    system = Banded(frames, 3, columns)
    system.add(frames - 2, [(0, 1), (1, -2), (2, 1)], 0.0, (SMOOTH_SECONDS * fps) ** 2)
    pull = contact / RETURN_SECONDS**2 + (1 - contact) / SWING_RETURN_SECONDS**2
    system.add(frames, [(0, 1)], 0.0, np.where(free, pull / fps**2, _FIXED))
    return system


def _cancelling(added: Floats, contact: Floats, free: Bools, fps: float) -> Floats:
    system = _gentle(contact, free, fps, added.shape[1])
    system.add(len(added), [(0, -1), (1, 1)], -added, np.minimum(contact[:-1], contact[1:]))
    return system.solve() * free[:, None]


def _holding(wanted: Floats, weight: Floats, free: Bools, fps: float) -> Floats:
    system = _gentle(weight, free, fps, 1)
    system.add(len(wanted), [(0, 1)], wanted, weight / (HEIGHT_SECONDS * fps) ** 2)
    return system.solve()[:, 0] * free
