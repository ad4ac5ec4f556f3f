"""Foot planting: taking out the slide that joins, steering and bending put into the feet.

For each foot, one smooth offset cancels the added velocity while the foot rests and fades while
it swings. No threshold switches it, so nothing pops, and the roll from heel to toe is kept.
"""

from __future__ import annotations

import numpy as np

from motiondb.joins.banded import Banded
from motiondb.joins.footing import Foot, standing
from motiondb.kernels import Bools, Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.draft import Draft
from motiondb.motion.ik import Limb
from motiondb.motion.motion import Motion
from motiondb.progress import tell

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
    draft: Draft, feet: list[Foot], track: Floats, floor: float, free: Bools, strength: float
) -> None:
    """`draft` stands on `track`. Only the frames that are `free` may change.

    `strength` is the share of the capture's own slide that is taken out as well.
    """
    if not feet or not free.any():
        return
    motion, stages = draft.motion(), 2 * len(feet)
    changes: list[tuple[Floats, Floats]] = []
    for foot in feet:
        tell("Planting the feet", len(changes), stages)
        changes.append(_changes(motion, foot, track, floor, free, strength))
    legs = [Limb(motion, foot.leg) for foot in feet]  # lowering the body leaves their shape alone
    lift = np.outer(_dip(legs, feet, [offset for offset, _ in changes], free, draft.fps), [0, 1, 0])
    draft.move(rot.IDENTITY, lift, [ground.body_joint(draft.skeleton)])
    for offset, twist in changes:
        legs.pop(0).reach(offset - lift, twist, draft.rotations)
        tell("Planting the feet", stages - len(legs), stages)


def _changes(
    motion: Motion, foot: Foot, track: Floats, floor: float, free: Bools, strength: float
) -> tuple[Floats, Floats]:
    """The ankle's offset (frames, 3), and the foot's twist about the up axis."""
    fps, (world, places) = motion.fps, motion.transforms_of(foot.joints)
    added = ground.yaws(world[:-1, 0], world[1:, 0]) - foot.turns[:-1]
    pull = _pull(foot.contact, free, fps, creeps=not foot.labelled)
    twist = _cancelling(added[:, None], foot.contact, pull, free, fps, TWIST_SMOOTH_SECONDS)[:, 0]

    places[:, 1] = places[:, 0] + rot.rotate(rot.yaw(twist), places[:, 1] - places[:, 0])
    weight = foot.contact**2
    kept = foot.pivot(foot.moves) * (1 - strength * weight)[:, None]
    added = foot.pivot(np.diff(places, axis=0)) - rot.rotate(rot.yaw(track[:, 2]), kept)[:-1]
    across = _cancelling(added[:, ::2], foot.contact, pull, free, fps, SMOOTH_SECONDS)

    heights = places[..., 1] - floor
    wanted = rot.dot(foot.heights - heights, foot.shares)
    up = _holding(wanted, weight, free, fps)
    clear = signals.percentile(foot.heights, 10) + CLEARANCE_METRES
    least = np.maximum(*(np.minimum(foot.heights, clear) - heights).T)
    if (under := signals.ease((least - up) / CLEARANCE_METRES) * 4).any():
        blend = (weight * wanted + under * least) / (weight + under + 1e-12)
        up = _holding(blend, weight + under, free, fps)
    return np.column_stack([across[:, 0], up, across[:, 1]]), twist


def _dip(
    legs: list[Limb], feet: list[Foot], offsets: list[Floats], free: Bools, fps: float
) -> Floats:
    """How far the pelvis sinks so that resting feet stay within reach, as a height below 0."""
    short = np.zeros(len(free))
    for leg, foot, offset in zip(legs, feet, offsets, strict=True):
        needed = rot.length(leg.end + offset - leg.top) - (leg.span + leg.longest) / 2
        short = np.maximum(short, needed * foot.contact)
    reach = max(2, round(DIP_SECONDS * fps))
    inside = signals.lower_envelope(free.astype(float), reach // 2)
    return signals.lower_envelope(-np.minimum(short, DIP_METRES), reach) * inside


def _pull(hold: Floats, free: Bools, fps: float, *, creeps: bool = True) -> Floats:
    """The weight of each frame's wish for no offset."""
    # A swing releases the offset. A foot that stands has none coming, so it creeps back.
    stance = (creeps * standing(hold, fps) + 0.02) / RETURN_SECONDS**2
    return np.where(free, (stance + (1 - hold) / SWING_RETURN_SECONDS**2) / fps**2, _FIXED)


def _cancelling(
    added: Floats, hold: Floats, pull: Floats, free: Bools, fps: float, smooth: float
) -> Floats:
    system = Banded.gentle(np.zeros((len(pull), added.shape[1])), pull, (smooth * fps) ** 2)
    system.add(len(added), [(0, -1), (1, 1)], -added, np.minimum(hold[:-1], hold[1:]))
    return system.solve() * free[:, None]


def _holding(wanted: Floats, weight: Floats, free: Bools, fps: float) -> Floats:
    hold = weight / (HEIGHT_SECONDS * fps) ** 2
    total = hold + _pull(weight, free, fps)
    system = Banded.gentle((wanted * hold / total)[:, None], total, (SMOOTH_SECONDS * fps) ** 2)
    return system.solve()[:, 0] * free
