"""`redo`: solving some seconds of a plan again, while the rest stays as it was."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from motiondb.decode.assessing import APPROVED, targets_of
from motiondb.decode.beats import Beat, Fixed
from motiondb.decode.constraint import Constraint
from motiondb.decode.follow_path import FollowPath
from motiondb.decode.key_sources import Found
from motiondb.decode.keys import Key, posed
from motiondb.decode.querying import Request
from motiondb.decode.search import Manner
from motiondb.decode.tags import Tags
from motiondb.decode.takes import source_frames
from motiondb.errors import MotiondbError, require_type
from motiondb.joins.marking import metres_along
from motiondb.joins.playing import as_source
from motiondb.joins.stitched import Stitched
from motiondb.joins.stitcher import stitch_explained
from motiondb.kernels import Bools
from motiondb.motion import ground, signals
from motiondb.plan.hits import Hit, Mark, Pose, Reach
from motiondb.plan.plan import Piece, Plan

LEAST_SECONDS = 0.3
REUSE_COST = 3.0  # for a step on the frames that are being replaced
MOST_REDOS = 50


def redo(
    plan: Plan, start: float, stop: float, *constraints: Constraint, seed: int | None = None
) -> Plan:
    """The plan with other motion from `start` to `stop` seconds. Every other frame is unchanged.

    Its path, curves, tags and keys still hold there. Keys among `constraints` replace its own
    within those seconds, and those at other times are passed over.
    """
    request = redo_request(plan, start, stop, constraints, plan.fit)
    return request.assessed(request.solved(Manner(seed=seed))[0])[0]


@dataclass(frozen=True, eq=False)
class _Redo(Request):
    result: Stitched
    approved: Bools

    def solved(self, manner: Manner) -> tuple[Plan, float]:
        old, fps = self.earlier, self.db.fps
        assert old is not None
        bias = REUSE_COST * source_frames(self.db, old.frames()[~self.approved])
        plan, cost = super().solved(replace(manner, bias=manner.bias + bias))
        marks, poses, reaches = (
            [
                hit
                for hit in own
                if self.approved[hit.frame(fps, len(self.approved))] and _is_asked(hit)
            ]
            for own in (old.marks, old.poses, old.reaches)
        )
        inserts = [one for one in old.inserts if one.name in {pose.name for pose in poses}]
        plan = replace(
            plan,
            marks=tuple(sorted([*plan.marks, *marks], key=lambda mark: mark.time)),  # type: ignore[list-item]
            poses=(*plan.poses, *poses),  # type: ignore[arg-type]
            reaches=(*plan.reaches, *reaches),  # type: ignore[arg-type]
            inserts=(*plan.inserts, *inserts),
            joins=old.joins,
            floor=old.floor,
        )
        if old.path is None or self.demands.travel is None:
            return plan, cost
        along, lengths = metres_along(old, self.result.spliced), plan.lengths()
        pieces = [
            replace(piece, along=round(float(along[at]), 3))
            for piece, at in zip(plan.pieces, np.cumsum([0, *lengths]), strict=False)
        ]
        return replace(
            plan,
            path=old.path,
            pieces=tuple(pieces),
            marks=tuple(mark for mark in plan.marks if not mark.slack),
        ), cost


def redo_request(
    plan: Plan, start: float, stop: float, constraints: Sequence[Constraint], fit: bool
) -> Request:
    require_type(plan, Plan, "Read one with load_plan.")
    db, result = plan.database, stitch_explained([plan])
    frames, seconds = np.arange(len(result.motion)), result.motion.seconds
    if not 0 <= start <= min(stop, seconds) - LEAST_SECONDS:
        cause = f"the seconds to redo are {start:g}:{stop:g}, and the plan lasts {seconds:.2f}."
        raise MotiondbError(f"{cause} Give at least {LEAST_SECONDS} s within it.")
    if len(list(_history(plan))) > MOST_REDOS:
        raise MotiondbError(f"the plan has been redone {MOST_REDOS} times. Query it afresh.")
    if any(isinstance(one, FollowPath) for one in constraints):
        raise MotiondbError("a part that is redone keeps its path. To change its way, give keys.")
    own = [one for one in targets_of(plan) if not isinstance(one, FollowPath)]
    own += (
        [Tags(plan.tags)]
        if plan.tags and not any(isinstance(one, Tags) for one in constraints)
        else []
    )
    request = Request.of(db, [*own, *constraints], seconds, fit)
    approved = (frames < round(start * db.fps)) | (frames >= round(min(stop, seconds) * db.fps))
    if given := any(isinstance(one, Key) for one in constraints):
        beats = list(_within(request.demands.beats, plan, approved))
    else:  # a clip that had to play whole is still asked for
        approved |= np.any(
            [old.kept(origins=("database", "insert")) for old in _history(plan)], axis=0
        )
        beats = list(_asked_before(plan, approved))
    if approved.all():
        raise MotiondbError("a clip must play whole in those seconds. Give keys that replace it.")
    moved = given and any(beat.place is not None and not _as_before(beat, plan) for beat in beats)
    demands = replace(
        request.demands,
        beats=(*_kept(result, approved), *beats),
        travel=None if moved else result.track,
        obstacles=request.demands.obstacles or plan.obstacles,
    )
    paths = [one for one in targets_of(plan) if isinstance(one, FollowPath) and not moved]
    return _Redo(db, [*paths, *request.constraints], demands, seconds, fit, plan, result, approved)


def _history(plan: Plan | None) -> Iterator[Plan]:
    while plan is not None:
        yield plan
        plan = plan.earlier


def _is_asked(hit: Hit) -> bool:
    return not hit.name.startswith(APPROVED) and not getattr(hit, "slack", 0)


def _kept(result: Stitched, approved: Bools) -> Iterator[Beat]:
    take, fps, matrix = (
        as_source(result)[0],
        result.motion.fps,
        result.motion.skeleton.space.ground_matrix,
    )
    for start, stop in signals.runs(approved):
        name = f"{APPROVED} from {start / fps:.2f} s"
        (pelvis,), (hips,) = ground.stance(result.motion[start : start + 1])
        first, second = np.array([pelvis.imag, pelvis.real]) @ matrix.T
        x, z, heading = take.track[start]
        yield Beat(
            name,
            (start / fps, start / fps),
            place=complex(z, x),
            facing=float(heading),
            fixed=Fixed(
                Piece("approved", start / fps, stop / fps, kept=True, origin="earlier"),
                take[start:stop],
            ),
            floor=result.floor,
            hits=(Mark(name, 0, (float(first), float(second)), float(np.degrees(hips))),),
        )


def _asked_before(plan: Plan, approved: Bools) -> Iterator[Beat]:
    db, inserts = plan.database, {insert.name: insert for insert in plan.inserts}
    for hit in (*plan.marks, *plan.poses, *plan.reaches):
        if approved[hit.frame(db.fps, len(approved))] or not _is_asked(hit):
            continue
        if isinstance(hit, Pose):
            yield posed(
                Beat(hit.name, (hit.time, hit.time)), db, Found(*inserts[hit.name].opened(db))
            )
        elif isinstance(hit, Reach):
            yield from (
                Key(name=hit.name, time=hit.time, joint=hit.joint, position=hit.position)
                .demands(db)
                .beats
            )
        elif isinstance(hit, Mark):
            yield from (
                Key(name=hit.name, time=hit.time, place=hit.place, facing=hit.facing)
                .demands(db)
                .beats
            )


def _within(beats: Sequence[Beat], plan: Plan, approved: Bools) -> Iterator[Beat]:
    """The beats in the seconds that are redone. One that the plan has keeps its time."""
    fps, free = plan.database.fps, np.flatnonzero(~approved)
    known = {hit.name: hit.time for hit in (*plan.marks, *plan.poses, *plan.reaches)}
    for old in _history(plan):
        starts = np.cumsum([0, *old.lengths()]) / fps
        known |= {
            repr(replace(piece, along=None)): float(at)
            for piece, at in zip(old.pieces, starts, strict=False)
            if piece.kept
        }
    for beat in beats:
        before = known.get(beat.name, known.get(repr(beat.fixed and beat.fixed.piece)))
        ranged = beat.times and beat.times[0] < beat.times[1]
        if before is not None and (
            not beat.times or (ranged and beat.times[0] <= before <= beat.times[1])
        ):
            beat = replace(beat, times=(before, before), at_end=False)
        elif not beat.times:
            last = (len(approved) - max(beat.frames, 1)) / fps
            beat = replace(
                beat,
                times=(last, last)
                if beat.at_end
                else (free[0] / fps + 0.1, free[-1] / fps - 0.1 - beat.frames / fps),
                at_end=False,
            )
        assert beat.times is not None
        if beat.times[1] * fps > free[0] - 0.5 and beat.times[0] * fps < free[-1] + 0.5:
            yield replace(beat, times=(beat.times[0], min(beat.times[1], free[-1] / fps)))


def _as_before(beat: Beat, plan: Plan) -> bool:
    time = beat.times[0] if beat.times else -1
    marks = [(mark.place, mark.facing, round(mark.time, 2)) for mark in plan.marks]
    return all(
        (hit.place, hit.facing, round(time, 2)) in marks
        for hit in beat.hits
        if isinstance(hit, Mark)
    )
