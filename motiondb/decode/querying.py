"""`query`: from constraints to a plan."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.constraint import Constraint, Demands, time_ranges
from motiondb.decode.follow_curves import FollowCurves
from motiondb.decode.follow_path import FollowPath
from motiondb.decode.pacing import route_of, tracked_for
from motiondb.decode.problem import Decoded
from motiondb.decode.route import Route
from motiondb.decode.search import search
from motiondb.decode.tolerance import Tolerance
from motiondb.errors import MotiondbError, require_between, require_type, warn
from motiondb.joins.stitched import Stitched
from motiondb.joins.stitcher import stitch_explained
from motiondb.kernels import Floats
from motiondb.motion import signals
from motiondb.motion.rig import body_size
from motiondb.plan.plan import Fit, JoinSettings, Piece, Plan
from motiondb.plan.targets import MAX_SECONDS

PLANTING = 0.9  # the share of the capture's own foot slide that a query takes out
ARRIVAL_METRES, ARRIVAL_SHARE = 0.25, 0.02  # a walk that ends this near is stretched to the end
RETIMINGS = 3
MOST_STEER = np.radians(45)  # a second, towards an asked turn rate
ROUGH_METRES = 0.2  # between the states at a seam


def query(
    db: Database,
    *constraints: Constraint,
    seconds: float | None = None,
    greedy: bool = False,
    seed: int | None = None,
    tolerance: str | float | None = None,
) -> Plan:
    """The most probable sequence of captured motion that meets the constraints.

    The result lasts as long as they do, or else `seconds`. With `greedy`, each segment is simply
    the best next one. A `seed` draws one of many good results. What cannot be met is warned of,
    and `plan.fits` has the figures. Beyond a `tolerance`, such as "auto" or "2cm", it is an error.
    """
    limits = None if tolerance is None else Tolerance.parse(tolerance)
    plan, _ = query_explained(db, constraints, seconds=seconds, greedy=greedy, seed=seed)
    if limits:
        limits.require(plan.fits)
    return plan


def query_explained(
    db: Database,
    constraints: Sequence[Constraint],
    *,
    seconds: float | None,
    greedy: bool,
    seed: int | None = None,
) -> tuple[Plan, Stitched]:
    """As `query`, with the stitched result that the fits were measured on."""
    require_type(db, Database, "Open one with open_database.")
    for constraint in constraints:
        require_type(constraint, Constraint, "Make one with FollowPath, FollowCurves or Tags.")
    if seconds is not None:
        require_between("the length", seconds, 1 / db.fps, MAX_SECONDS, "seconds")
    if seed is not None and (not isinstance(seed, int | np.integer) or seed < 0):
        raise MotiondbError(f"the seed is {seed!r}. Give a whole number from 0.")
    demands = _merged([constraint.demands(db) for constraint in constraints])
    if seconds is None and not demands.path and not demands.seconds:
        raise MotiondbError("nothing sets the result's length. Give --path, --curves or --seconds.")
    route = route_of(db, demands.path, demands, seconds) if demands.path else None
    decoded, frames, route = _decode(db, demands, route, seconds, greedy, seed)
    plan = _plan(db, decoded, frames, route, demands)
    for constraint in constraints:
        plan = constraint.recorded(plan)
    result = stitch_explained([plan])
    plan = replace(plan, fits=_assess(result, db, constraints))
    return plan, replace(result, plan=plan)


def assess_again(result: Stitched) -> tuple[Fit, ...]:
    """How well a result is joined, and meets the targets of its plan, which may be edited."""
    if (plan := result.plan) is None:
        return _warned(_seam_fits(result))
    constraints: list[Constraint] = []
    if (path := plan.path) is not None:
        constraints.append(FollowPath(path.points, speed=path.speed, times=path.times))
    for times, same in groupby(plan.curves, lambda curve: curve.times):
        constraints.append(FollowCurves(times, {curve.channel: curve.numbers for curve in same}))
    return _assess(result, plan.database, constraints)


def _assess(result: Stitched, db: Database, constraints: Sequence[Constraint]) -> tuple[Fit, ...]:
    """How well `result` meets each constraint. Every miss is warned of."""
    fits = [fit for constraint in constraints for fit in constraint.assess(result, db)]
    return _warned(fits + _seam_fits(result))


def _warned(fits: list[Fit]) -> tuple[Fit, ...]:
    for miss in (miss for fit in fits for miss in fit.misses):
        warn(miss)
    return tuple(fits)


def _merged(all_demands: Sequence[Demands]) -> Demands:
    paths = [one.path for one in all_demands if one.path]
    allowed = [one.allowed for one in all_demands if one.allowed is not None]
    if len(paths) > 1:
        raise MotiondbError("a query can follow only one path. Join them into one.")
    return Demands(
        max((one.seconds for one in all_demands), default=0.0),
        tuple(tracked for one in all_demands for tracked in one.tracked),
        paths[0] if paths else None,
        next((one.speed for one in all_demands if one.speed), None),
        next((one.turn_rate for one in all_demands if one.turn_rate), None),
        np.all(allowed, axis=0) if allowed else None,
    )


def _decode(
    db: Database,
    demands: Demands,
    route: Route | None,
    seconds: float | None,
    greedy: bool,
    seed: int | None,
) -> tuple[Decoded, int, Route | None]:
    """Where the capture cannot keep a route's pace, the pace gives way to the path."""
    segment, tracked = db.graph.segment_frames, tracked_for(db, demands)
    for attempts_left in reversed(range(RETIMINGS)):
        times, along = route.timetable(demands.speed) if route else (np.zeros(1), np.zeros(1))
        length = seconds or max(demands.seconds, times[-1] + 1 / db.fps)
        if length > MAX_SECONDS + 1:
            cause = f"the request lasts {length:,.0f} s, over the limit of {MAX_SECONDS:,}."
            raise MotiondbError(f"{cause} Check that it is in metres and seconds, or split it.")
        frames = max(1, round(length * db.fps))
        edges = np.arange(-(-frames // segment) + 1) * segment / db.fps
        timetable = _carried_on(edges, times, along, (frames - 1) / db.fps)
        guide = route.guide if route else None
        decoded = search(db, frames, tracked, guide, timetable, greedy=greedy, seed=seed)
        if route is None or decoded.along is None:
            break
        due = float(np.interp((frames - 1) / db.fps, edges, timetable))
        reached = max(
            float(np.interp((frames - 1) / db.fps, edges, np.append(0, decoded.along))), 0
        )
        arrives = abs(reached - due) <= min(ARRIVAL_METRES + ARRIVAL_SHARE * due, 0.3 * due)
        fixed = seconds or demands.speed or route.path.times
        if arrives or fixed or not attempts_left or reached < 0.3 * due:
            end = due if arrives else reached
            reach = None if abs(end - route.guide.length) < 0.02 else round(end, 4)
            return decoded, frames, replace(route, path=replace(route.path, reach=reach))
        route = Route.along(route.path, route.space, route.pace * reached / due)
    return decoded, frames, route


def _carried_on(edges: Floats, times: Floats, along: Floats, last: float) -> Floats:
    """The timetable at the edges of steps. The last step runs past the result, at its own pace."""
    timetable = np.interp(edges, times, along)
    ends = np.interp([last - 0.05, last], times, along)
    timetable[-1] = ends[1] + (edges[-1] - last) * (ends[1] - ends[0]) / 0.05
    return timetable


def _plan(
    db: Database, decoded: Decoded, frames: int, route: Route | None, demands: Demands
) -> Plan:
    graph, segment = db.graph, db.graph.segment_frames
    step_seconds = segment / db.fps
    steers = _turning(db, decoded, demands) if decoded.steers is None else decoded.steers
    shares = np.ones(len(steers))
    shares[-1] = frames / segment - len(steers) + 1
    edges = [0, *decoded.jumps.tolist(), len(steers)]
    pieces = []
    for first, stop in pairwise(edges):
        frame, own = int(decoded.frames[first]), slice(first, stop)
        clip = db.clips[db.clip_numbers[frame]]
        start = clip.first_second + (frame - clip.start) / db.fps
        piece = Piece(
            clip.source,
            round(start, 6),
            round(start + float(decoded.advances[own] @ shares[own]) / db.fps, 6),
            clip.mirrored,
            clip.sha256,
            _shortened(decoded.advances[own] / segment, 6),
            _shortened(np.degrees(steers[own]) / step_seconds, 1),
        )
        if first:
            edge = graph.edge(int(decoded.frames[first - 1] + decoded.advances[first - 1]), frame)
            piece = replace(
                piece,
                along=None if decoded.along is None else round(float(decoded.along[first - 1]), 3),
                probability=float(f"{np.exp(float(graph.log_probabilities[edge])):.3g}"),
                distance_cm=round(100 * float(graph.distances[edge]), 1),
            )
        pieces.append(piece)
    return Plan(
        db,
        tuple(pieces),
        db.fps,
        db.floor,
        step_seconds,
        route.path.points[0] if route else (0.0, 0.0),
        round(float(np.degrees(decoded.heading)), 2),
        JoinSettings(planting=PLANTING),
        route.path if route else None,
    )


def _shortened(values: Floats, decimals: int) -> tuple[float, ...]:
    """Rounded, and without the repeats at the end, since a piece's last value holds on."""
    kept = (values.round(decimals) + 0.0).tolist()
    while len(kept) > 1 and kept[-1] == kept[-2]:
        kept.pop()
    return tuple(kept)


def _turning(db: Database, decoded: Decoded, demands: Demands) -> Floats:
    """Radians for each step that make up, slowly, for what the capture lacks of a turn rate."""
    steps, seconds = len(decoded.frames), db.graph.segment_frames / db.fps
    if demands.turn_rate is None:
        return np.zeros(steps)
    own = db.track[decoded.frames + decoded.advances, 2] - db.track[decoded.frames, 2]
    lacking = np.nan_to_num(demands.turn_rate((np.arange(steps) + 0.5) * seconds) * seconds - own)
    speeds = db.speeds[decoded.frames + decoded.advances // 2]
    most = MOST_STEER * seconds * signals.ease(speeds / 0.6)  # planted feet cannot be steered
    return np.clip(signals.smooth(lacking, 0.3 / seconds, level_ends=True), -most, most)


def _seam_fits(result: Stitched) -> list[Fit]:
    if not result.seams:
        return []
    motion, distances = result.motion, result.seam_distances
    seams = np.array(result.seams)[distances > ROUGH_METRES * body_size(motion.skeleton, motion)]
    rough = signals.widened(np.isin(np.arange(len(motion)), seams), round(0.2 * motion.fps))
    cause = "the capture has no smoother way" if result.plan else "other cuts may fit better"
    miss = f"at {time_ranges(signals.runs(rough), motion.fps)} unlike poses are joined: {cause}."
    figures = 100 * float(distances.mean()), 100 * float(distances.max())
    return [Fit("seams", "cm", *figures, (miss,) if len(seams) else ())]
