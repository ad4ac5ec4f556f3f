"""`redo`: solving some seconds of a plan again, while the rest stays as it was."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from motiondb.decode import remembered
from motiondb.decode.assessing import APPROVED
from motiondb.decode.beats import Beat, Fixed
from motiondb.decode.constraint import Constraint
from motiondb.decode.follow_path import FollowPath
from motiondb.decode.keys import Key
from motiondb.decode.querying import Request
from motiondb.decode.search import Manner
from motiondb.decode.sizing import Sizing
from motiondb.decode.tags import Tags
from motiondb.decode.takes import source_frames
from motiondb.decode.timing import LEAST_GAP_SECONDS
from motiondb.errors import MotiondbError, require_number, require_type, warn
from motiondb.files import PathLike
from motiondb.joins.marking import metres_along
from motiondb.joins.playing import as_source
from motiondb.joins.stitched import Stitched
from motiondb.joins.stitcher import stitch_explained
from motiondb.kernels import Bools
from motiondb.motion import floor_places, ground, signals
from motiondb.plan.hits import Hit, Mark, Reach
from motiondb.plan.plan import LIVE, Piece, Plan

LEAST_SECONDS = 0.3
REUSE_COST = 3.0  # for a step on the frames that are being replaced
MOST_REDOS = 50

_Hit = TypeVar("_Hit", bound=Hit)


def redo(
    plan: Plan,
    start: float,
    stop: float,
    *constraints: Constraint,
    seed: int | None = None,
    skeleton: PathLike | None = None,
    rig: PathLike | None = None,
) -> Plan:
    """The plan with other motion from `start` to `stop` seconds. Every other frame is unchanged.

    Its path, curves, rules and keys still hold there. Keys among `constraints` replace its own
    within those seconds, and those at other times are passed over. Tags replace its tags.
    If the plan was made for a `skeleton` and `rig`, give them again, or new keys are taken to be
    at the database's size.
    """
    require_type(plan, Plan, "Read one with load_plan.")
    sizing = Sizing.read(plan.database, skeleton, rig)
    if skeleton is not None:
        sizing.require_body_of(plan)
    elif sizing.differs(plan.scale) and any(isinstance(one, Key) for one in constraints):
        cause = f"the plan is for a body {plan.scale:.2f} times the size of the database's"
        warn(f"{cause}, and these keys are not. Give its skeleton.")
    request = redo_request(plan, start, stop, constraints, sizing, fit=False)
    return request.answered(Manner(seed=seed))[0]


def redo_request(
    plan: Plan,
    start: float,
    stop: float,
    constraints: Sequence[Constraint],
    sizing: Sizing,
    *,
    fit: bool,
) -> Request:
    start, stop = (
        require_number("a second to redo", end, -np.inf, np.inf) for end in (start, stop)
    )
    constraints = sizing.for_database(constraints)
    if any(isinstance(one, FollowPath) for one in constraints):
        raise MotiondbError("a part that is redone keeps its path. To change its way, give keys.")
    result = stitch_explained([plan])
    rekeyed = any(isinstance(one, Key) for one in constraints)
    retagged = any(isinstance(one, Tags) for one in constraints)
    approved = _approved(plan, start, stop, rekeyed=rekeyed)
    rules = [
        one for one in remembered.rules_of(plan, result) if not (retagged and isinstance(one, Tags))
    ]
    asked = [
        *constraints,
        *remembered.curves_of(plan),
        *(one for one in rules if one not in constraints),
    ]
    request = Request.of(plan.database, asked, result.motion.seconds, fit or plan.fit)
    if rekeyed:
        beats = list(_within(request.demands.beats, plan, approved))
    else:
        hits = _asked_at([*plan.marks, *plan.poses, *plan.reaches], ~approved, plan)
        beats = [remembered.beat_of(plan, hit) for hit in hits]
    moved = rekeyed and not all(_as_before(beat, plan) for beat in beats)
    demands = replace(
        request.demands,
        beats=(*_kept(result, approved), *beats),
        travel=None if moved else result.track,
        obstacles=request.demands.obstacles or plan.obstacles,
    )
    judged = [*([] if moved else remembered.path_of(plan)), *request.constraints]
    return _Redo(
        plan.database,
        judged,
        demands,
        request.seconds,
        request.fit,
        sizing,
        plan,
        result,
        approved,
    )


@dataclass(frozen=True, eq=False)
class _Redo(Request):
    result: Stitched
    approved: Bools

    def solved(self, manner: Manner) -> tuple[Plan, float]:
        old = self.earlier
        assert old is not None
        bias = REUSE_COST * source_frames(self.db, old.frames()[~self.approved])
        plan, cost = super().solved(replace(manner, bias=manner.bias + bias))
        marks = [*plan.marks, *_asked_at(old.marks, self.approved, old)]
        # A key that was moved keeps its name, and the new pose must be the one that it finds.
        taken = {insert.name for insert in plan.inserts}
        poses = [
            pose for pose in _asked_at(old.poses, self.approved, old) if pose.name not in taken
        ]
        inserts = [one for one in old.inserts if one.name in {pose.name for pose in poses}]
        plan = replace(
            plan,
            marks=tuple(sorted(marks, key=lambda mark: mark.time)),
            poses=(*plan.poses, *poses),
            reaches=(*plan.reaches, *_asked_at(old.reaches, self.approved, old)),
            inserts=(*plan.inserts, *inserts),
            joins=plan.joins if old.joins.method == LIVE else old.joins,
            floor=old.floor,
            scale=old.scale,
        )
        if old.path is None or self.demands.travel is None:
            return plan, cost
        along = metres_along(old, self.result.spliced)[np.cumsum([0, *plan.lengths()[:-1]])]
        pieces = tuple(
            replace(piece, along=round(float(own), 3))
            for piece, own in zip(plan.pieces, along, strict=True)
        )
        exact = tuple(mark for mark in plan.marks if not mark.slack)
        return replace(plan, path=old.path, pieces=pieces, marks=exact), cost


def _approved(plan: Plan, start: float, stop: float, *, rekeyed: bool) -> Bools:
    """The frames that stay. A clip that had to play whole does, unless new keys may replace it."""
    fps, history = plan.database.fps, list(_history(plan))
    frames = np.arange(sum(plan.lengths()))
    if not 0 <= start <= min(stop, seconds := len(frames) / fps) - LEAST_SECONDS:
        cause = f"the seconds to redo are {start:g}:{stop:g}, and the plan lasts {seconds:.2f}."
        raise MotiondbError(f"{cause} Give at least {LEAST_SECONDS} s within it.")
    if len(history) > MOST_REDOS:
        raise MotiondbError(f"the plan has been redone {MOST_REDOS} times. Query it afresh.")
    approved = (frames < round(start * fps)) | (frames >= round(min(stop, seconds) * fps))
    for first, last in signals.runs(plan.whole_clips()):
        approved[first:last] = not rekeyed or approved[first:last].any()
    approved = ~signals.lasting(~approved, LEAST_SECONDS * fps - 1)
    if approved.all():
        raise MotiondbError(
            "a clip must play whole in those seconds. Give keys, and a range that holds it all."
        )
    return approved


def _history(plan: Plan | None) -> Iterator[Plan]:
    while plan is not None:
        yield plan
        plan = plan.earlier


def _asked_at(hits: Sequence[_Hit], frames: Bools, plan: Plan) -> list[_Hit]:
    """The user's own hits on these frames."""
    own = (
        hit for hit in hits if not hit.name.startswith(APPROVED) and not getattr(hit, "slack", 0)
    )
    return [hit for hit in own if frames[hit.frame(plan.database.fps, len(frames))]]


def _kept(result: Stitched, approved: Bools) -> Iterator[Beat]:
    take, motion = as_source(result)[0], result.motion
    for start, stop in signals.runs(approved):
        name, time = f"{APPROVED} from {start / motion.fps:.2f} s", start / motion.fps
        pelvis, hips = ground.stance(motion[start : start + 1])
        place = floor_places.outside(motion.skeleton.space, pelvis[0])
        piece = Piece("approved", time, stop / motion.fps, kept=True, origin="earlier")
        yield Beat(
            name,
            (time, time),
            place=complex(ground.planar(take.track[start])),
            facing=float(take.track[start, 2]),
            fixed=Fixed(piece, take[start:stop]),
            floor=result.floor,
            hits=(Mark(name, 0, place, float(np.degrees(hips[0]))),),
        )


def _within(beats: Sequence[Beat], plan: Plan, approved: Bools) -> Iterator[Beat]:
    """The beats in the seconds that are redone. One that the plan has keeps its time if it may."""
    fps, free = plan.database.fps, np.flatnonzero(~approved) / plan.database.fps
    known: dict[object, float] = {}
    for old in reversed(list(_history(plan))):
        starts = (np.cumsum([0, *old.lengths()]) / fps).tolist()
        known |= {
            replace(piece, along=None): at
            for piece, at in zip(old.pieces, starts, strict=False)
            if piece.kept
        }
    known |= {hit.name: hit.time for hit in (*plan.marks, *plan.poses, *plan.reaches)}
    for beat in beats:
        before = known.get(beat.name, known.get(beat.fixed and beat.fixed.piece))
        last = (len(approved) - max(beat.frames, 1)) / fps
        room = free[0] + LEAST_GAP_SECONDS, free[-1] - LEAST_GAP_SECONDS - beat.frames / fps
        low, high = beat.times or (
            (last, last) if beat.at_end else room if before is None else (0, np.inf)
        )
        if before is not None and low <= before <= high:
            low = high = before
        if high > free[0] - 0.5 / fps and low < free[-1] + 0.5 / fps:
            yield replace(beat, times=(low, max(min(high, free[-1]), low)), at_end=False)


def _as_before(beat: Beat, plan: Plan) -> bool:
    """Whether the old track still serves it."""
    time = round(beat.times[0], 2) if beat.times else None
    old = {replace(hit, name="", time=round(hit.time, 2)) for hit in (*plan.marks, *plan.reaches)}
    placed = (hit for hit in beat.hits if isinstance(hit, Mark | Reach))
    return beat.fixed is None and all(
        replace(hit, name="", time=time or 0) in old for hit in placed
    )
