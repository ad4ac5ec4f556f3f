"""Foot planting: taking out the slide that joins, steering and bending put into the feet.

For each foot, one smooth offset cancels the added velocity while the foot rests and fades while
it swings. No threshold switches it, so nothing pops, and the roll from heel to toe is kept.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.joins.banded import Banded
from motiondb.joins.footing import Foot, standing
from motiondb.kernels import Bools, Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.ik import Limb
from motiondb.motion.motion import Motion

# Beside a weight of 1 on a resting foot's slide, as times. A longer SMOOTH gives a gentler offset
# and more slide. A shorter RETURN keeps the feet nearer to the joined pose and slides more.
SMOOTH_SECONDS = 0.025
TWIST_SMOOTH_SECONDS = 0.08
RETURN_SECONDS = 1.0
SWING_RETURN_SECONDS = 0.8
HEIGHT_SECONDS = 0.06
DIP_METRES = 0.05  # the most that the pelvis gives way, for a leg that could not reach
DIP_SECONDS = 0.2
CLEARANCE_METRES = 0.01  # a swinging foot is kept this far above where it rests, if it was before
_FIXED = 1e9


def plant(
    motion: Motion, feet: list[Foot], track: Floats, floor: float, free: Bools, strength: float
) -> Motion:
    """`motion` stands on `track`. Only the frames that are `free` may change.

    `strength` is the share of the capture's own slide that is taken out as well.
    """
    if not feet or not free.any():
        return motion
    changes = [_changes(motion, foot, track, floor, free, strength) for foot in feet]
    lift = np.outer(_dip(motion, feet, [offset for offset, _ in changes], free), [0, 1, 0])
    motion = ground.moved(motion, rot.IDENTITY, lift, [ground.body_joint(motion.skeleton)])
    rotations = motion.rotations.copy()
    for foot, (offset, twist) in zip(feet, changes, strict=True):
        Limb(motion, foot.leg).reach(offset - lift, twist, rotations)
    return replace(motion, rotations=rotations)


def _changes(
    motion: Motion, foot: Foot, track: Floats, floor: float, free: Bools, strength: float
) -> tuple[Floats, Floats]:
    """The ankle's offset (frames, 3), and the foot's twist about the up axis."""
    fps, world = motion.fps, motion.world_rotations[:, foot.joints[0]]
    added = ground.yaws(world[:-1], world[1:]) - foot.turns[:-1]
    twist = _cancelling(added[:, None], foot, free, fps, TWIST_SMOOTH_SECONDS)[:, 0]

    places = motion.world_positions[:, foot.joints]
    places = places[:, :1] + rot.rotate(rot.yaw(twist[:, None]), places - places[:, :1])
    kept = foot.pivot(foot.moves) * (1 - strength * foot.contact**2)[:, None]
    added = foot.pivot(np.diff(places, axis=0)) - rot.rotate(rot.yaw(track[:, 2]), kept)[:-1]
    across = _cancelling(added[:, ::2], foot, free, fps, SMOOTH_SECONDS)

    heights = places[..., 1] - floor
    wanted, weight = ((foot.heights - heights) * foot.shares).sum(axis=1), foot.contact**2
    up = _holding(wanted, weight, free, fps)
    clear = np.percentile(foot.heights, 10, axis=0) + CLEARANCE_METRES
    least = (np.minimum(foot.heights, clear) - heights).max(axis=1)
    if (under := signals.ease((least - up) / CLEARANCE_METRES) * 4).any():
        blend = (weight * wanted + under * least) / (weight + under + 1e-12)
        up = _holding(blend, weight + under, free, fps)
    return np.column_stack([across[:, 0], up, across[:, 1]]), twist


def _dip(motion: Motion, feet: list[Foot], offsets: list[Floats], free: Bools) -> Floats:
    """How far the pelvis sinks so that resting feet stay within reach, as a height below 0."""
    short = np.zeros(len(motion))
    for foot, offset in zip(feet, offsets, strict=True):
        leg = Limb(motion, foot.leg)
        needed = rot.length(leg.end + offset - leg.top) - (leg.span + leg.longest) / 2
        short = np.maximum(short, needed * foot.contact)
    reach = max(2, round(DIP_SECONDS * motion.fps))
    inside = signals.lower_envelope(free.astype(float), reach // 2)
    return signals.lower_envelope(-np.minimum(short, DIP_METRES), reach) * inside


def _gentle(
    hold: Floats, free: Bools, fps: float, smooth: float, columns: int, *, creeps: bool = True
) -> Banded:
    """Equations for an offset that is smooth and small."""
    frames = len(free)
    system = Banded(frames, 3, columns)
    system.add(frames - 2, [(0, 1), (1, -2), (2, 1)], 0.0, (smooth * fps) ** 2)
    # A swing releases the offset. A foot that stands has none coming, so it creeps back.
    pull = (creeps * standing(hold, fps) + 0.02) / RETURN_SECONDS**2 + (
        1 - hold
    ) / SWING_RETURN_SECONDS**2
    system.add(frames, [(0, 1)], 0.0, np.where(free, pull / fps**2, _FIXED))
    return system


def _cancelling(added: Floats, foot: Foot, free: Bools, fps: float, smooth: float) -> Floats:
    hold = foot.contact
    system = _gentle(hold, free, fps, smooth, added.shape[1], creeps=not foot.labelled)
    system.add(len(added), [(0, -1), (1, 1)], -added, np.minimum(hold[:-1], hold[1:]))
    return system.solve() * free[:, None]


def _holding(wanted: Floats, weight: Floats, free: Bools, fps: float) -> Floats:
    system = _gentle(weight, free, fps, SMOOTH_SECONDS, 1)
    system.add(len(wanted), [(0, 1)], wanted, weight / (HEIGHT_SECONDS * fps) ** 2)
    return system.solve()[:, 0] * free
