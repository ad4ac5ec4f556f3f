"""Examples: a few poses that span a database, for key frames to be compared with."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.caching import cached
from motiondb.decode.columns import joints_at, size_of
from motiondb.decode.video.figure import Figure
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot

MOST_EXAMPLES, MOST_LOOKED_AT = 1200, 12_000  # more propose finer poses, and take longer
STEP_SECONDS = 0.2  # that `following` spans
# For an adult, in metres: examples are no nearer than the first, and a step strays by the second.
ALIKE_METRES, STRAYING_METRES = 0.015, 0.05
LEAP_CHANCE = 0.02  # of a step that the capture has nothing like
COMMONNESS = 0.5  # the power of how many frames an example stands for, in its chance


@dataclass(frozen=True, eq=False)
class Examples:
    """`places` (examples, joints, 3) are from the ground root. The first ones are farthest apart.

    `following` (examples, examples) is the chance of each after each, and `size` is the body's.
    `lengths` and `stretches` are each bone's mean and standard deviation. `moves` are the
    velocities of `places`.
    """

    places: Floats
    chances: Floats
    following: Floats
    size: float
    lengths: Floats
    stretches: Floats
    moves: Floats


def examples_of(db: Database, figure: Figure) -> Examples:
    def make() -> Examples:
        frames, chances, following, size = cached(db, "spanning poses", lambda: _spanning(db))
        later = np.clip(db.graph.limits[frames], frames, frames + round(STEP_SECONDS * db.fps))
        places, then = (_places(db, figure, own) for own in (frames, later))
        moves = (then - places) * (db.fps / np.maximum(later - frames, 1))[:, None, None]
        # Stored places are rounded, and a bone's length must be exact.
        some = db.poses(np.sort(frames[:100])).world_positions[:, figure.joints]
        lengths = rot.length(figure.bones(some))
        return Examples(places, chances, following, size, lengths.mean(0), lengths.std(0), moves)

    return cached(db, ("examples", figure.joints), make)


def _places(db: Database, figure: Figure, frames: Ints) -> Floats:
    rising, order = np.unique(frames, return_inverse=True)
    return joints_at(db, figure.joints, rising)[order].astype(float)


def _spanning(db: Database) -> tuple[Ints, Floats, Floats, float]:
    """Each is the pose farthest from those before, so a rare movement has its share."""
    size = size_of(db)
    frames = np.flatnonzero(db.sound) if db.sound.any() else np.arange(len(db))
    frames = frames[:: max(-(-len(frames) // MOST_LOOKED_AT), min(round(db.fps / 30), 2), 1)]

    def poses(at: Ints) -> Floats:
        places = db.read("positions", at)
        return (places.reshape(len(at), -1) / size / places.shape[1] ** 0.5).astype(np.float32)

    every = poses(frames)
    squares, chosen = (every**2).sum(axis=1), [0]
    gaps, nearest = np.full(len(every), np.inf, np.float32), np.zeros(len(every), int)
    while True:
        own = squares - 2 * (every @ every[chosen[-1]]) + squares[chosen[-1]]
        nearest[own < gaps] = len(chosen) - 1
        np.minimum(gaps, own, out=gaps)
        if len(chosen) == MOST_EXAMPLES or gaps.max() < ALIKE_METRES**2:
            break
        chosen.append(int(gaps.argmax()))
    chances = np.bincount(nearest, minlength=len(chosen)) ** COMMONNESS
    chances /= chances.sum()
    frames, spread = frames[chosen], STRAYING_METRES**2 + float(gaps.mean())
    following = np.zeros((len(chosen), len(chosen)), np.float32)
    for tempo in (0, 0.5, 1):
        later = frames + round(tempo * STEP_SECONDS * db.fps)
        then = poses(np.clip(db.graph.limits[frames], frames, later))
        apart = (then**2).sum(axis=1)[:, None] - 2 * then @ every[chosen].T + squares[chosen]
        near = np.exp(-np.minimum(apart / (2 * spread), 30)) * chances
        following += (1 - LEAP_CHANCE) / 3 * near / near.sum(axis=1, keepdims=True)
    return frames, chances, (following + LEAP_CHANCE * chances).astype(np.float32), size
