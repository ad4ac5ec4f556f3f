"""How many of a frame's exact neighbours the graph has, by comparing it with every other frame."""

from __future__ import annotations

import numpy as np

from motiondb.database.database import Database
from motiondb.database.features import states
from motiondb.kernels import Bools, Floats, Ints
from motiondb_preprocessing.neighbours import APART_SECONDS, NEIGHBOURS, OWN_SECONDS
from motiondb_preprocessing.transitions import FARTHEST_SIGMAS

SLACK_FRAMES = 1  # rounding may move a minimum by this much
_AT_ONCE = 50


def recall(db: Database, samples: int = 300, seed: int = 0) -> float:
    """Over random frames. A neighbour too far to be kept as a jump does not count."""
    free = db.graph.playable & ~db.anchored
    frames = np.random.default_rng(seed).choice(np.flatnonzero(free), samples)
    found = []
    for some in np.array_split(frames, -(-samples // _AT_ONCE)):
        for frame, distances in zip(some, _distances(db, some), strict=True):
            targets = db.graph.targets[db.graph.starts[frame] : db.graph.starts[frame + 1]]
            exact = exact_neighbours(db, frame, distances, free)
            found += [np.abs(targets - at).min() <= SLACK_FRAMES for at in exact]
    return float(np.mean(found))


def exact_neighbours(db: Database, frame: int, distances: Floats, free: Bools) -> list[int]:
    """The nearest local minima, of which no two are close in time, nor any close to the frame."""
    clips, own = db.clip_numbers, np.where(free, distances, np.inf)
    near = np.flatnonzero(own < FARTHEST_SIGMAS * db.graph.sigma)
    # The last frame of a clip is never free, so no minimum looks into another clip.
    near = near[(own[near] <= own[near - 1]) & (own[near] < own[near + 1])]
    beside = (clips[near] == clips[frame]) & (np.abs(near - frame) < round(OWN_SECONDS * db.fps))
    near, kept, apart = near[~beside], list[int](), round(APART_SECONDS * db.fps)
    for at in near[np.argsort(own[near])].tolist():
        if not any(abs(at - other) < apart and clips[at] == clips[other] for other in kept):
            kept.append(at)
        if len(kept) == NEIGHBOURS:
            break
    return kept


def _distances(db: Database, frames: Ints) -> Floats:
    def of(rows: slice | Ints) -> Floats:
        both = db.read("positions", rows), db.read("velocities", rows)
        return states(db.skeleton, *both).astype(float)

    asking, out = of(frames), np.empty((len(frames), len(db)), np.float32)
    for at in range(0, len(db), 2**12):
        own = of(rows := slice(at, at + 2**12))
        squares = (asking**2).sum(axis=1)[:, None] + (own**2).sum(axis=1) - 2 * asking @ own.T
        out[:, rows] = np.sqrt(np.maximum(squares, 0))
    return out
