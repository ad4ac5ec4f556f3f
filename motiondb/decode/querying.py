"""`query`: from constraints to a plan."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from motiondb.database.database import Database
from motiondb.decode.assessing import assess
from motiondb.decode.clip_rules import Ban
from motiondb.decode.columns import moves
from motiondb.decode.constraint import Constraint, Demands
from motiondb.decode.directing import direct
from motiondb.decode.following import follow
from motiondb.decode.keys import Key
from motiondb.decode.pacing import paced, route_of
from motiondb.decode.search import Manner
from motiondb.decode.sizing import SAME_BODY, Sizing, on_body
from motiondb.decode.tolerance import Tolerance
from motiondb.errors import MotiondbError, require_number
from motiondb.files import PathLike
from motiondb.joins.stitched import Stitched
from motiondb.joins.stitcher import keep_ready, stitch_explained
from motiondb.plan.hits import Reach
from motiondb.plan.plan import JoinSettings, Plan
from motiondb.plan.targets import MAX_SECONDS

PLANTING = 0.9  # the share of the capture's own foot slide that a query takes out
MOST_KEYS = 100


def query(
    db: Database,
    *constraints: Constraint,
    seconds: float | None = None,
    greedy: bool = False,
    fit: bool = False,
    seed: int | None = None,
    tolerance: str | float | None = None,
    skeleton: PathLike | None = None,
    rig: PathLike | None = None,
) -> Plan:
    """The most probable sequence of captured motion that meets the constraints.

    The result lasts as long as they do, or else `seconds`. With `greedy`, each segment is simply
    the best next one. With `fit`, the body is then displaced onto any curves. A `seed` draws one of
    many good results. What cannot be met is warned of, and `plan.fits` has the figures. Beyond a
    `tolerance`, such as "auto" or "2cm", it is an error.

    With the `skeleton` and `rig` that `save` will be given, paths, places, speeds and joints'
    positions are for that body. The plan and its figures stay at the database's size, and
    `plan.scale` is the body's size beside that.
    """
    limits = None if tolerance is None else Tolerance.parse(tolerance)
    request = Request.of(db, constraints, seconds, fit, Sizing.read(db, skeleton, rig))
    plan, result = request.answered(Manner(greedy, seed))
    if limits:
        limits.warn_of_idle(plan.fits)
        limits.require(on_body(plan.fits, plan.scale))
    keep_ready(plan, result.motion)
    return plan


@dataclass(frozen=True, eq=False)
class Request:
    """What is asked of a database. It can be solved more than once."""

    db: Database
    constraints: Sequence[Constraint]
    demands: Demands
    seconds: float | None
    fit: bool
    sizing: Sizing
    earlier: Plan | None  # if a part of that is being done again

    @classmethod
    def of(
        cls,
        db: Database,
        constraints: Sequence[Constraint],
        seconds: float | None,
        fit: bool,
        sizing: Sizing = SAME_BODY,
    ) -> Request:
        constraints = _named(sizing.for_database(constraints))
        if seconds is not None:
            require_number("the length", seconds, 1 / db.fps, MAX_SECONDS, "seconds")
        with sizing.explaining():
            demands = paced(Demands.merged([one.demands(db) for one in constraints]))
        if seconds is None and not (demands.path or demands.seconds or demands.beats):
            remedy = "Give --path, --curves, --keypoints, --keys, --like or --seconds."
            raise MotiondbError(f"nothing sets the result's length. {remedy}")
        _require_playable(db, demands)
        _require_unbanned(db, demands, [one for one in constraints if isinstance(one, Ban)])
        return cls(db, constraints, demands, seconds, fit, sizing, None)

    def solved(self, manner: Manner) -> tuple[Plan, float]:
        """A plan that has not been assessed, and its cost."""
        db, demands, path = self.db, self.demands, self.demands.path
        directed = demands.beats or (path.facings if path else demands.travel is not None)
        own: dict[str, Any] = {"floor": db.floor, "joins": JoinSettings(planting=PLANTING)}
        with self.sizing.explaining():
            route = route_of(db, path, demands, self.seconds) if path else None
            solve = direct if directed else follow
            fields, cost = solve(db, demands, route, self.seconds, manner)
        step = db.graph.segment_frames / db.fps
        plan = Plan(
            db,
            fps=db.fps,
            step_seconds=step,
            obstacles=demands.obstacles,
            fit=self.fit,
            scale=self.sizing.scale,
            earlier=self.earlier,
            **own | fields,
        )
        for constraint in self.constraints:
            plan = constraint.recorded(plan)
        return plan, cost

    def answered(self, manner: Manner) -> tuple[Plan, Stitched]:
        """A plan, and the stitched result that its fits were measured on."""
        return self.assessed(self.solved(manner)[0])

    def assessed(self, plan: Plan) -> tuple[Plan, Stitched]:
        result, missed = stitch_explained([plan]), dict[Reach, float]()
        if self.sizing.body and plan.reaches:
            from motiondb.decode.reaching import reached_by

            result, missed = reached_by(self.sizing.body, result)
            plan = result.plan or plan
        for constraint in self.constraints:
            plan = constraint.settled(plan, result)
        plan = replace(plan, fits=assess(result, self.constraints, missed))
        self.sizing.explain(plan.fits)
        return plan, replace(result, plan=plan)


def _named(constraints: Sequence[Constraint]) -> list[Constraint]:
    """Each key with a name of its own."""
    named: list[Constraint] = []
    names: list[str] = []
    for one in constraints:
        if isinstance(one, Key):
            name = one.name or f"key {len(names) + 1}"
            names.append(f"{name} (key {len(names) + 1})" if name in names else name)
            one = replace(one, name=names[-1])
        named.append(one)
    if len(names) > MOST_KEYS:
        raise MotiondbError(
            f"there are {len(names)} keys, over the limit of {MOST_KEYS}. Give a path or curves."
        )
    return named


def _require_playable(db: Database, demands: Demands) -> None:
    if demands.allowed is not None and not (demands.allowed & db.graph.playable).any():
        raise MotiondbError("the tags and bans together leave no frame to play. Ease one of them.")
    if demands.path is None:
        for beat in (beat for beat in demands.beats if beat.along is not None):
            raise MotiondbError(
                f"{beat.name} is along a path, but there is none. Give one, or a place."
            )
    elif not moves(db):
        cause = "the path cannot be walked, as nothing in the capture moves."
        raise MotiondbError(f"{cause} Build the database from clips that travel.")


def _require_unbanned(db: Database, demands: Demands, bans: Sequence[Ban]) -> None:
    for beat in demands.beats if bans else ():
        if beat.fixed and beat.fixed.piece.origin == "database":
            first = round(Plan(db, (beat.fixed.piece,), db.fps, 0, 1).locate(beat.fixed.piece))
            for ban in (ban for ban in bans if ban.frames(db)[first : first + beat.frames].any()):
                raise MotiondbError(
                    f"{beat.name} plays frames of the {ban.name}. Remove one of them."
                )
