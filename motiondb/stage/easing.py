"""An eased move from one shot into the next."""

from __future__ import annotations

from dataclasses import fields

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.stage import aiming
from motiondb.stage.camera_track import Move
from motiondb.stage.clearance import lifted
from motiondb.stage.composition import Composition
from motiondb.stage.silhouettes import Silhouette
from motiondb.stage.ways import way_of

_BOTH_WITHIN, _MOST_RETREAT = 0.65, 3.0  # of the picture's width, and times the distance


def eased(
    old: Move, new: Move, view: Composition, shares: Floats, everyone: list[Silhouette]
) -> Move:
    """`new`, with its first samples on the way from `old`. `shares` of the time go from 0 to 1.

    Both shots run on meanwhile. Mixed as angles around the pivot, the move is an arc.
    """
    count = len(shares)
    start, end = _polar(old[:count]), _polar(new[:count])
    for angle in (0, 3):  # the short way round, as it is half way through
        change = end[count // 2, angle] - start[count // 2, angle]
        start[:, angle] += change - ground.wrapped(change)
    weights = shares**3 * (10 - 15 * shares + 6 * shares**2)  # it starts with no jolt
    mixed = start + weights[:, None] * (end - start)
    bearing, rise, distance, pan, tilt, lens, focus = mixed[:, :7].T
    pivot = mixed[:, 7:]
    # From one subject to another, it draws back so as not to look at the gap between them.
    half = int(np.abs(weights - 0.5).argmin())
    apart = end[half, 7:] - start[half, 7:]
    across = abs(apart @ way_of(bearing[half] + np.pi / 2))
    width = 2 * np.exp(lens[half] + distance[half]) * view.aspect
    retreat = np.log(np.clip(across / (_BOTH_WITHIN * width), 1, _MOST_RETREAT))
    retreat *= 4 * weights * (1 - weights)
    distance, focus = distance + retreat, focus + retreat
    place = pivot + way_of(bearing, rise) * np.exp(distance)[:, None]
    place = lifted(place, everyone, view.times[:count], view.rate, pinned=True)
    yaw, pitch = bearing + pan, aiming.angles_of(place - pivot)[1] + tilt
    yaw += new.yaw[count - 1] - yaw[-1]  # whole laps
    move = Move(place, yaw, pitch, np.exp(lens), np.exp(focus), pivot)
    names = [field.name for field in fields(Move)]
    return Move(*(np.concatenate([getattr(move, n), getattr(new, n)[count:]]) for n in names))


def _polar(move: Move) -> Floats:
    away = move.place - move.pivot
    bearing, rise = aiming.angles_of(away)
    sizes = np.log([rot.length(away), move.lens, move.focus])
    aim = move.yaw - bearing, move.pitch - rise
    return np.column_stack([bearing, rise, sizes[0], *aim, *sizes[1:], move.pivot])
