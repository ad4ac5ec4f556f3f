"""Setting up the decoder for a set of demands, and keeping it out of traps."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from motiondb.database.database import Database
from motiondb.decode import beam
from motiondb.decode.constraint import Demands, Tracked
from motiondb.decode.problem import TEMPO_RANGE, Decoded, Moment, lattice_of, tracking_of
from motiondb.decode.walking import Course, placeless
from motiondb.errors import MotiondbError
from motiondb.kernels import Bools, Floats
from motiondb.motion import signals
from motiondb.plan.targets import Guide

BEAM_WIDTH = 300
MIRROR_COST = 1e-3  # settles a tie between a clip and its mirror image, which rounding would
# For each step on a stair or a seat. They play if curves ask for them, and never by chance.
ANCHORED_COST, ROUTED_ANCHORED_COST = 1.0, 100.0
SHORTEST_CYCLE_SECONDS = 0.55  # replaying anything shorter looks like trembling
CUTTING_COST = 2000.0  # of a seam within a stretch that must not be cut
CYCLE_TOLL = 1e4
LIKING_COST, LIKING_SECONDS = 0.5, 1.0  # for a step, by which a seed likes some stretches better
LUCK_SIZE, TRACKING_LUCK = 65_537, 0.5  # less luck keeps closer to the best result
DEAD_END_COST = 1000.0  # greedy decoding cannot see a dead end coming


@dataclass(frozen=True, eq=False)
class Manner:
    """How a search goes. `bias` is a cost for each frame that is no part of a result's worth."""

    greedy: bool = False
    seed: int | None = None
    bias: Floats | float = 0.0
    width: int = BEAM_WIDTH

    def __post_init__(self) -> None:
        if self.seed is not None and (not isinstance(self.seed, int | np.integer) or self.seed < 0):
            raise MotiondbError(f"the seed is {self.seed!r}. Give a whole number from 0.")


def search(
    db: Database,
    frames: int,
    demands: Demands,
    tracked: Sequence[Tracked],
    course: Course,
    guide: Guide | None,
    manner: Manner,
    moments: Sequence[Moment] = (),
) -> Decoded:
    """The sequence for a result of `frames` frames."""
    graph, greedy = db.graph, manner.greedy
    asked = bool(guide or moments or any(one.is_pose for one in tracked))
    # With nothing to follow, a change of tempo would only be a way to skip transitions.
    tempos = (demands.tempo or TEMPO_RANGE) if asked else (1.0, 1.0)
    mirrored = np.array([clip.mirrored for clip in db.clips])[db.clip_numbers]
    priors = (
        MIRROR_COST * mirrored + (ROUTED_ANCHORED_COST if guide else ANCHORED_COST) * db.anchored
    )
    bias, random = manner.bias + np.zeros(len(db)), np.random.default_rng(manner.seed or 0)
    if manner.seed is not None and asked:
        liking = signals.smooth(
            random.normal(size=len(db)), LIKING_SECONDS * db.fps, level_ends=True
        )
        bias += LIKING_COST * (liking - liking.min()) / (liking.std() + 1e-9)
    own = 0 if demands.costs is None else demands.costs
    lattice = lattice_of(graph, priors + bias + own, len(course.timetable) - 1, tempos)
    # The least of costs less Gumbel noise is a draw by their probabilities. A wide beam would
    # gather lucky jumps instead, so there only the likings differ.
    if manner.seed is not None and (greedy or not guide):
        luck = random.gumbel(size=LUCK_SIZE) * (TRACKING_LUCK if asked else 1)
        lattice = lattice._replace(luck=luck.astype(np.float32))
    if not guide and not any(one.is_pose for one in tracked):
        lattice = lattice._replace(played=np.empty(len(db) + 1, np.float32))
    if (uncut := demands.uncut) is not None:
        cutting = (graph.sources != graph.targets) & (uncut[graph.sources] | uncut[graph.targets])
        lattice.costs[cutting] += CUTTING_COST
        moments = [*moments, Moment(0, CUTTING_COST * uncut), Moment(frames, CUTTING_COST * uncut)]
    paces = placeless(db, guide, course) if guide else []
    tracking = foresight = tracking_of(tracked, lattice, frames, db.fps, moments, paces)
    if guide:
        foresight = tracking_of([*tracked, *paces], lattice, frames, db.fps, moments, paces)
    if greedy:
        dead = graph.dead_ends[graph.targets + graph.segment_frames]
        lattice.costs[dead] += DEAD_END_COST
    width = manner.width if guide and not greedy else 1
    # Where a short cycle appears, jumps are only allowed every few steps, which rules it out.
    shortest = math.ceil(SHORTEST_CYCLE_SECONDS * db.fps / graph.segment_frames)
    between = np.arange(len(lattice.tolls)) % shortest != 0
    for reach in (2 * shortest, 4 * shortest, len(between), 0):
        decoded = beam.decode(lattice, tracking, course, width, None if greedy else foresight)
        if not (replays := replayed(decoded, shortest)).any():
            break
        lattice.tolls[signals.widened(replays, reach) & between] = CYCLE_TOLL
    return replace(decoded, cost=decoded.cost - float(bias[decoded.frames].sum()))


def replayed(decoded: Decoded, steps: int) -> Bools:
    """The steps that play frames again which played fewer than `steps` steps before."""
    starts, stops = decoded.frames, decoded.frames + decoded.advances
    again = np.zeros(len(starts), bool)
    for lag in range(1, steps):
        again[lag:] |= (starts[:-lag] < stops[lag:]) & (starts[lag:] < stops[:-lag])
    return again
