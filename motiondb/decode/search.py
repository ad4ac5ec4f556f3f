"""Setting up the decoder for a set of demands, and keeping it out of traps."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.database.database import Database
from motiondb.database.graph import Graph
from motiondb.decode import beam
from motiondb.decode.constraint import Tracked
from motiondb.decode.problem import TEMPO_RANGE, Decoded, lattice_of, tracking_of
from motiondb.decode.walking import course_of, placeless
from motiondb.kernels import Floats
from motiondb.plan.targets import Guide

BEAM_WIDTH = 300
SHORTEST_CYCLE_SECONDS = 0.55  # replaying anything shorter looks like trembling
CYCLE_COST = 30.0
DEAD_END_COST = 1000.0  # greedy decoding cannot see a dead end coming
ATTEMPTS = 6


def search(
    db: Database,
    frames: int,
    tracked: Sequence[Tracked],
    guide: Guide | None,
    timetable: Floats,
    *,
    greedy: bool,
) -> Decoded:
    """The sequence for a result of `frames` frames. `timetable` is at the edges of its steps."""
    graph, course = db.graph, course_of(db, guide, timetable)
    mirrored = np.array([clip.mirrored for clip in db.clips])[db.clip_numbers]
    # With nothing to follow, a change of tempo would only be a way to skip transitions.
    lattice = lattice_of(graph, mirrored, TEMPO_RANGE if guide or tracked else (1.0, 1.0))
    tracking = foresight = tracking_of(tracked, lattice, frames, db.fps)
    if guide:
        foresight = tracking_of([*tracked, *placeless(db, guide, course)], lattice, frames, db.fps)
    if greedy:
        dead = graph.dead_ends[graph.targets + graph.segment_frames]
        lattice.costs[dead] += DEAD_END_COST
    width = BEAM_WIDTH if guide and not greedy else 1
    for _ in range(ATTEMPTS):
        decoded = beam.decode(lattice, tracking, course, width, None if greedy else foresight)
        if not (closing := short_cycles(decoded, graph, db.fps)):
            break
        for row, target in closing:
            _discourage(lattice.costs, graph, row, target)
    return decoded


def short_cycles(decoded: Decoded, graph: Graph, fps: float) -> set[tuple[int, int]]:
    """The jumps, as row and target, that go back to frames which played only a moment ago."""
    memory = int(SHORTEST_CYCLE_SECONDS * fps / graph.segment_frames)
    starts, stops = decoded.frames, decoded.frames + decoded.advances
    return {
        (int(stops[step - 1]), int(starts[step]))
        for step in decoded.jumps
        for past in range(max(step - memory, 0), step)
        if starts[past] < stops[step] and starts[step] < stops[past]
    }


def _discourage(costs: Floats, graph: Graph, row: int, target: int) -> None:
    """Raise the cost of a jump, and of those beside it that would close the same cycle."""
    reach = graph.segment_frames
    near = slice(*graph.starts[np.clip([row - reach, row + reach], 0, len(graph))])
    targets = graph.targets[near]
    costs[near] += CYCLE_COST * (
        (np.abs(targets - target) <= reach) & (targets != graph.sources[near])
    )
