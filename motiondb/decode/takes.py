"""`takes`: several results of one request that really differ."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.constraint import Constraint
from motiondb.decode.querying import Request
from motiondb.decode.search import Manner
from motiondb.decode.sizing import Sizing
from motiondb.errors import (
    MotiondbError,
    held_warnings,
    require_number,
    warn,
)
from motiondb.files import PathLike
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Bools, Ints
from motiondb.motion import signals
from motiondb.plan.plan import Plan

MOST_TAKES = 100
# For a step on frames that an earlier take has. It is raised while a take is too like one of them.
REUSE_COSTS = (1.5, 4.0, 12.0)
MOST_SHARED = 0.35
BESIDE_SECONDS = 0.1


def takes(
    db: Database,
    *constraints: Constraint,
    count: int,
    seconds: float | None = None,
    fit: bool = False,
    seed: int = 0,
    skeleton: PathLike | None = None,
    rig: PathLike | None = None,
) -> list[Plan]:
    """`count` plans like that of `query`, each from different capture, with the best first."""
    request = Request.of(db, constraints, seconds, fit, Sizing.read(db, skeleton, rig))
    return [plan for plan, _ in takes_explained(request, count, Manner(seed=seed))]


def takes_explained(request: Request, count: int, manner: Manner) -> list[tuple[Plan, Stitched]]:
    """They are ranked by how many things they miss, and then by their cost."""
    if require_number("the number of takes", count, 1, MOST_TAKES) % 1:
        raise MotiondbError(f"the number of takes is {count}. Give a whole number.")
    db, found = request.db, []
    used: list[Bools] = []
    for seed in np.random.SeedSequence(manner.seed or 0).generate_state(int(count)).tolist():
        near = np.sum(
            [signals.widened(one, round(BESIDE_SECONDS * db.fps)) for one in used], axis=0
        )
        for reuse in REUSE_COSTS:
            plan, cost = request.solved(replace(manner, seed=seed, bias=manner.bias + reuse * near))
            own = source_frames(
                db, plan.frames()[~np.repeat([one.kept for one in plan.pieces], plan.lengths())]
            )
            if all(
                (own & other).sum() <= MOST_SHARED * min(own.sum(), other.sum()) for other in used
            ):
                break
        with held_warnings():
            plan, result = request.assessed(plan)
        used.append(own)
        found.append((sum(len(fit.misses) for fit in plan.fits), cost, plan, result))
    found.sort(key=lambda take: take[:2])
    for note in (note for fit in found[0][2].fits for note in fit.notes):
        warn(note)
    for number, (*_, plan, _) in enumerate(found, 1):
        for miss in (miss for fit in plan.fits for miss in fit.misses):
            warn(f"take {number}: {miss}")
    request.sizing.explain([fit for *_, plan, _ in found for fit in plan.fits])
    return [(plan, result) for *_, plan, result in found]


def source_frames(db: Database, played: Ints) -> Bools:
    """The frames that these come from, with any that the tempo skips, and their mirror images."""
    used = signals.widened(np.isin(np.arange(len(db)), played), 1)
    twins: dict[str, list[slice]] = {}
    for clip in db.clips:
        twins.setdefault(clip.source, []).append(slice(clip.start, clip.stop))
    for first, *others in twins.values():
        for other in others:
            used[first] = used[other] = used[first] | used[other]
    return used
