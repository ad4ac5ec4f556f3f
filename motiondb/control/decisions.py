"""Why a frame was chosen: a search's winning candidates, and what each group of features cost."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.control.mind import GLITCH, REASONS, REST, START
from motiondb.control.troupe import Troupe
from motiondb.database.nearest import Match
from motiondb.database.selection import search_row
from motiondb.errors import require_between
from motiondb.joins.live.cast import RESTING
from motiondb.kernels import Floats, dense

APART_SECONDS = 0.2  # a frame's neighbours cost much the same, and are no other candidates
MOST_CANDIDATES = 100


@dataclass(frozen=True, eq=False)
class Decision:
    """A search, at `time` seconds after the character began.

    The `reason` is start, search (it was due), stick, end (of what could play), tags, action,
    glitch or rest. The best of the `candidates` was jumped to if it cost less than `limit`, which
    is below the cost of the frame that was `playing`, or infinite if that could not play on. Their
    bias is their clip's, and more for having little to play after them. `query` is the features
    that were sought, and `urgency` the factor on the weights of its path and facing.
    """

    time: float
    reason: str
    jumped: bool
    limit: float
    urgency: float
    playing: Match | None
    candidates: tuple[Match, ...]
    query: Floats


def decision_of(troupe: Troupe, character: int, k: int) -> Decision:
    require_between("the number of candidates", k, 1, MOST_CANDIDATES)
    db, choices, mind = troupe.db, troupe.shelf.choices, troupe.minds[character]
    query, row, left = troupe.queries[character].copy(), mind["choice"], int(mind["left"])
    apart = max(1, round(APART_SECONDS * db.fps))
    frames, costs = np.full(int(k) * 2 * apart, -1, np.int64), np.zeros(int(k) * 2 * apart)
    urgency, path = float(mind["urgency"]), troupe.rules.path
    factors = troupe.rules.factors * np.where(np.arange(len(query)) < path, 1.0, urgency)
    if mind["reason"] not in (START, GLITCH, REST):
        own = (
            choices.penalties[row],
            dense(factors),
            query,
            mind["skip_start"],
            mind["skip_stop"],
        )
        search_row(troupe.tree, *own, db.index.scratch(), frames, costs)
    best: dict[int, float] = {}
    for frame, cost in zip(frames[frames >= 0].tolist(), costs.tolist(), strict=False):
        if len(best) < k and all(abs(frame - other) >= apart for other in best):
            best[frame] = cost
    listed = [*best, *[left] * (left != RESTING)]
    parts = db.index.group_costs(query, np.array(listed, int), troupe.handling.weights)
    parts[:, [group.start >= path for group in db.index.groups.values()]] *= urgency**2
    totals = [
        *best.values(),
        *(parts[len(best) :].sum(axis=1) + choices.biases[row, left]).tolist(),
    ]
    candidates = [
        Match.at(db, frame, cost, dict(zip(db.index.groups, groups, strict=True)))
        for frame, cost, groups in zip(listed, totals, parts.tolist(), strict=True)
    ]
    return Decision(
        float(mind["sought_at"]),
        REASONS[mind["reason"]],
        bool(mind["jumped"]),
        float(mind["limit"]),
        urgency,
        candidates[-1] if left != RESTING else None,
        tuple(candidates[: len(best)]),
        query,
    )
