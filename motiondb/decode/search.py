"""Choosing a decoder for a set of demands, and keeping it out of traps."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.database.database import Database
from motiondb.database.graph import Graph
from motiondb.decode import beam, viterbi
from motiondb.decode.constraint import Tracked
from motiondb.decode.problem import TEMPO_RANGE, Decoded, lattice_of, tracking_of
from motiondb.decode.walking import course_of
from motiondb.kernels import Floats
from motiondb.plan.targets import Guide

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
    """The sequence for a result of `frames` frames. `timetable` has an entry more than its steps."""
    graph, course = db.graph, course_of(db, guide, timetable)
    mirrored = np.array([clip.mirrored for clip in db.clips])[db.clip_numbers]
    # With nothing to follow, a change of tempo would only be a way to skip transitions.
    tempos = TEMPO_RANGE if guide or tracked else (1.0, 1.0)
    exact = not guide and (len(timetable) - 1) * len(db) <= viterbi.MOST_CELLS
    surcharges = np.zeros(len(graph.targets))
    if greedy:
        surcharges += DEAD_END_COST * graph.dead_ends[graph.targets + graph.segment_frames]
    for _ in range(ATTEMPTS):
        lattice = lattice_of(graph, mirrored, surcharges, tempos)
        tracking = tracking_of(tracked, lattice, frames, db.fps)
        if exact and not greedy:
            decoded = viterbi.viterbi(lattice, tracking)
        else:
            decoded = beam.beam_search(lattice, tracking, course, 1 if greedy else beam.WIDTH)
        if not (closing := short_cycles(decoded, graph, db.fps)):
            break
        for row, target in closing:
            near = slice(
                graph.starts[max(row - graph.segment_frames, 0)],
                graph.starts[min(row + graph.segment_frames, len(db))],
            )
            surcharges[near] += (
                CYCLE_COST
                * (np.abs(graph.targets[near] - target) <= graph.segment_frames)
                * (graph.targets[near] != graph.sources[near])
            )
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
