"""How well a result is joined, and hits what its plan says. Every miss is warned of."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from motiondb.decode.columns import moves
from motiondb.decode.constraint import Constraint
from motiondb.decode.fits import fit_of, time_ranges
from motiondb.decode.forcing import forced
from motiondb.decode.remembered import curves_of, path_of
from motiondb.decode.stick_fits import stick_fits
from motiondb.decode.wayfinding import Floor
from motiondb.errors import warn
from motiondb.joins.stitched import Stitched
from motiondb.motion import floor_places, ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.pose_features import feature_joints
from motiondb.motion.rig import body_size
from motiondb.plan.hits import Reach
from motiondb.plan.plan import Fit, Plan

APPROVED = "the approved part"  # begins the name of a mark that holds it in place
ROUGH_METRES = 0.2  # between the states at a seam
FAR_METRES = 0.15  # from a key pose to the captured one that is bent into it
MISSED_METRES, MISSED_DEGREES = 0.01, 2.0
STILL_METRES = 0.001  # that no joint of a result which is one pose moves by


def assess(
    result: Stitched, constraints: Sequence[Constraint], missed: Mapping[Reach, float] | None = None
) -> tuple[Fit, ...]:
    """`missed` has the metres of any reaches that were measured on another body."""
    fits = []
    if (plan := result.plan) is not None:
        fits += [fit for one in constraints for fit in one.assess(result, plan.database)]
        fits += [
            *_marks(result, plan),
            *_poses(result, plan),
            *_reaches(result, plan, missed or {}),
        ]
        fits += [*_obstacles(result, plan), *_stillness(result, plan)]
        fits += stick_fits(result, plan)
    fits += _seams(result)
    for miss in (miss for fit in fits for miss in (*fit.notes, *fit.misses)):
        warn(miss)
    return tuple(fits)


def assess_again(result: Stitched) -> tuple[Fit, ...]:
    """Against the targets of its plan, which may have been edited."""
    plan = result.plan
    return assess(result, [*path_of(plan), *curves_of(plan)] if plan else [])


def _marks(result: Stitched, plan: Plan) -> Iterator[Fit]:
    motion, before = result.motion, 0
    for mark in (mark for mark in plan.marks if not mark.slack):
        frame = mark.frame(motion.fps, len(motion))
        way, before = slice(before, frame), frame
        if not plan.path and (misses := forced(result, plan.database, way)):  # a path tells its own
            added = (ground.steps_of(result.track) - result.spliced.steps[:-1])[way, :2]
            told = (f"on the way to {mark.name}, {miss}" for miss in misses)
            yield fit_of(f"way to {mark.name}", "cm/s", 100 * motion.fps * rot.length(added), told)
        if mark.name.startswith(APPROVED):
            continue
        (pelvis,), (hips,) = ground.stance(motion[frame : frame + 1])
        if mark.place is not None:
            place = floor_places.inside(motion.skeleton.space, mark.place)
            yield _hit_fit(
                f"{mark.name} place", "cm", 100 * abs(pelvis - place), 100 * MISSED_METRES
            )
        if mark.facing is not None:
            error = abs(np.degrees(ground.wrapped(hips - np.radians(mark.facing))))
            yield _hit_fit(f"{mark.name} facing", "degrees", error, MISSED_DEGREES)


def _poses(result: Stitched, plan: Plan) -> Iterator[Fit]:
    motion, inserts = result.motion, {insert.name: insert for insert in plan.inserts}
    joints, size = feature_joints(motion.skeleton), body_size(motion.skeleton, motion)
    for pose in plan.poses:
        own = slice(frame := pose.frame(motion.fps, len(motion)), frame + 1)
        wanted = inserts[pose.name].opened(plan.database)[0].poses.world_positions[0, joints]
        reached = ground.in_place(motion[own], result.track[own], result.floor, result.carried)
        error, bent = (
            float(np.sqrt(np.mean(rot.length(one.world_positions[0, joints] - wanted) ** 2)))
            for one in (reached, result.spliced.cut[own])
        )
        miss = (
            f"the capture has no pose within {100 * bent:.0f} cm of {pose.name} that it can reach "
            f"at {pose.time:.1f} s, so the body is bent into it."
        )
        yield _hit_fit(f"{pose.name} pose", "cm", 100 * error, 100 * MISSED_METRES)
        if bent > FAR_METRES * size:
            yield fit_of(f"capture near {pose.name}", "cm", 100 * bent, [miss])


def _reaches(result: Stitched, plan: Plan, missed: Mapping[Reach, float]) -> Iterator[Fit]:
    motion = result.motion
    for reach in plan.reaches:
        own = motion.world_positions[
            reach.frame(motion.fps, len(motion)), motion.skeleton.joint(reach.joint)
        ]
        error = float(rot.length(own - rot.rotate(motion.skeleton.space.turn, reach.position)))
        name, error = f"{reach.name} {reach.joint}", missed.get(reach, error)
        yield _hit_fit(name, "cm", 100 * error, 100 * MISSED_METRES, plan.scale)


def _hit_fit(name: str, unit: str, error: float, most: float, scale: float = 1.0) -> Fit:
    cause = "the body cannot be brought there at that time"
    miss = f"{name} is missed by {scale * error:.1f} {unit}: {cause}."
    return fit_of(name, unit, error, [miss] * bool(error > most))


def _obstacles(result: Stitched, plan: Plan) -> Iterator[Fit]:
    motion = result.motion
    floor = Floor(plan.obstacles, motion.skeleton.space, 0)
    for obstacle, gaps in zip(plan.obstacles, floor.gaps(ground.stance(motion)[0]), strict=True):
        depth, inside = -100 * min(float(gaps.min()), 0), signals.runs(gaps < 0)
        cause = (
            "the path leads through it"
            if plan.path
            else "nothing steers it there. Give it a mark to go to"
        )
        miss = f"at {time_ranges(inside, motion.fps)} the body is inside {obstacle.name}: {cause}."
        yield fit_of(obstacle.name, "cm", depth + 0.0, [miss] * bool(inside))


def _stillness(result: Stitched, plan: Plan) -> Iterator[Fit]:
    motion = result.motion
    if np.ptp(motion.world_positions, axis=0).max() < STILL_METRES and not moves(plan.database):
        miss = f"the {motion.seconds:g} seconds are one pose, as nothing in the capture moves."
        yield fit_of("seconds", "s", motion.seconds, [miss])


def _seams(result: Stitched) -> list[Fit]:
    if not result.seams:
        return []
    motion, distances = result.motion, result.seam_distances
    seams = np.array(result.seams)[distances > ROUGH_METRES * body_size(motion.skeleton, motion)]
    if motion.labels and motion.labels.loop:  # a poor wrap has been warned of in its own words
        seams = seams[seams < len(motion) - 1]
    rough = signals.widened(np.isin(np.arange(len(motion)), seams), round(0.2 * motion.fps))
    cause = "the capture has no smoother way" if result.plan else "other cuts may fit better"
    miss = f"at {time_ranges(signals.runs(rough), motion.fps)} unlike poses are joined: {cause}."
    return [fit_of("seams", "cm", 100 * distances, [miss] * bool(len(seams)))]
