"""Setting up the decoder for a set of demands, and keeping it out of traps."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from motiondb.database.database import Database
from motiondb.decode import beam
from motiondb.decode.constraint import Tracked
from motiondb.decode.problem import TEMPO_RANGE, Decoded, lattice_of, tracking_of
from motiondb.decode.walking import course_of, placeless
from motiondb.kernels import Bools, Floats
from motiondb.motion import signals
from motiondb.plan.targets import Guide

BEAM_WIDTH = 300
MIRROR_COST = 1e-3  # settles a tie between a clip and its mirror image, which rounding would
# For each step on a stair or a seat. They play if curves ask for them, and never by chance.
ANCHORED_COST, ROUTED_ANCHORED_COST = 1.0, 100.0
SHORTEST_CYCLE_SECONDS = 0.55  # replaying anything shorter looks like trembling
CYCLE_TOLL = 1e4
LIKING_COST, LIKING_SECONDS = 0.5, 1.0  # for a step, by which a seed likes some stretches better
LUCK_SIZE, TRACKING_LUCK = 65_537, 0.5  # less luck keeps closer to the best result
DEAD_END_COST = 1000.0  # greedy decoding cannot see a dead end coming


def search(
    db: Database,
    frames: int,
    tracked: Sequence[Tracked],
    guide: Guide | None,
    timetable: Floats,
    *,
    greedy: bool,
    seed: int | None = None,
) -> Decoded:
    """The sequence for a result of `frames` frames. `timetable` is at the edges of its steps."""
    graph, course = db.graph, course_of(db, guide, timetable)
    mirrored = np.array([clip.mirrored for clip in db.clips])[db.clip_numbers]
    # With nothing to follow, a change of tempo would only be a way to skip transitions.
    tempos = TEMPO_RANGE if guide or tracked else (1.0, 1.0)
    priors = (
        MIRROR_COST * mirrored + (ROUTED_ANCHORED_COST if guide else ANCHORED_COST) * db.anchored
    )
    random = np.random.default_rng(seed or 0)
    if seed is not None and (guide or tracked):
        liking = signals.smooth(
            random.normal(size=len(db)), LIKING_SECONDS * db.fps, level_ends=True
        )
        priors = priors + LIKING_COST * (liking - liking.min()) / (liking.std() + 1e-9)
    lattice = lattice_of(graph, priors, len(timetable) - 1, tempos)
    # The least of costs less Gumbel noise is a draw by their probabilities. A wide beam would
    # gather lucky jumps instead, so there only the likings differ.
    if seed is not None and (greedy or not guide):
        luck = random.gumbel(size=LUCK_SIZE) * (TRACKING_LUCK if tracked else 1)
        lattice = lattice._replace(luck=luck.astype(np.float32))
    tracking = foresight = tracking_of(tracked, lattice, frames, db.fps)
    if guide:
        foresight = tracking_of([*tracked, *placeless(db, guide, course)], lattice, frames, db.fps)
    if greedy:
        dead = graph.dead_ends[graph.targets + graph.segment_frames]
        lattice.costs[dead] += DEAD_END_COST
    width = BEAM_WIDTH if guide and not greedy else 1
    # Where a short cycle appears, jumps are only allowed every few steps, which rules it out.
    shortest = math.ceil(SHORTEST_CYCLE_SECONDS * db.fps / graph.segment_frames)
    between = np.arange(len(lattice.tolls)) % shortest != 0
    for reach in (2 * shortest, 4 * shortest, len(between), 0):
        decoded = beam.decode(lattice, tracking, course, width, None if greedy else foresight)
        if not (replays := replayed(decoded, shortest)).any():
            break
        lattice.tolls[signals.widened(replays, reach) & between] = CYCLE_TOLL
    return decoded


def replayed(decoded: Decoded, steps: int) -> Bools:
    """The steps that play frames again which played fewer than `steps` steps before."""
    starts, stops = decoded.frames, decoded.frames + decoded.advances
    again = np.zeros(len(starts), bool)
    for lag in range(1, steps):
        again[lag:] |= (starts[:-lag] < stops[lag:]) & (starts[lag:] < stops[:-lag])
    return again
