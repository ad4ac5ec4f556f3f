"""How well a run follows its stick, once it has had the time to."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from motiondb.database.coverage import lacking
from motiondb.decode.fits import fit_of, lasting_runs, time_ranges
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Bools, Floats
from motiondb.motion import ground, signals
from motiondb.motion.rig import body_size
from motiondb.plan.plan import Fit, Plan

SETTLING_SECONDS = 1.5
SMOOTHING_SECONDS = 0.2  # takes out the surge of each step
# For an adult: the most that the stick may have moved while settling, and the error that is a miss.
STEADY_SPEED, MISSED_SPEED, MISSED_SHARE = 0.3, 0.2, 0.1
STEADY_DEGREES, MISSED_DEGREES = 15.0, 20.0
MISSED_SECONDS = 0.4
HELD_SECONDS = 0.75  # a push that is held for less says little of how prompt the body is


def stick_fits(result: Stitched, plan: Plan) -> Iterator[Fit]:
    if (stick := plan.stick) is None:
        return
    db, motion = plan.database, result.motion
    fps, size = motion.fps, body_size(motion.skeleton, motion)
    rows = stick.rows_at(fps)[: len(motion)]
    track = result.track[: len(rows)]
    wanted = stick.velocities_at(fps, db.skeleton.space)[: len(rows)]
    free, moves = _free(plan, fps)[: len(rows)], _moves(track, fps)
    errors = np.abs(ground.planar(moves) - wanted)
    if (settled := free & _steady(wanted, STEADY_SPEED * size, fps)).any():
        limits = np.maximum(MISSED_SPEED * size, MISSED_SHARE * np.abs(wanted))
        misses = []
        if missed := lasting_runs(settled & (errors > limits), MISSED_SECONDS * fps):
            own = slice(*max(missed, key=lambda run: errors[slice(*run)].sum()))
            speed, reached = np.abs(wanted[own]).mean(), np.hypot(*moves[own].T).mean()
            lack = lacking(db, np.tile([0, speed, 0], (round(fps), 1)))
            tags = stick.tags[rows[own.start]] if stick.tags else ""
            cause = f"the capture has {lack}" if lack else "the capture has no such pace"
            cause += f" in the tags '{tags}'" * bool(tags and not lack)
            misses.append(
                f"at {time_ranges(missed, fps)} the stick is not kept to, as where {speed:.2f} m/s "
                f"is asked for and {reached:.2f} reached: {cause}."
            )
        yield fit_of("velocity", "m/s", errors[settled], misses)

    if stick.facings is not None:
        facings = np.radians(np.array([*stick.facings, None], float))[rows]
        aims = np.where(np.isnan(facings), 0, np.exp(1j * np.nan_to_num(facings)))
        errors = np.abs(np.angle(aims * np.exp(-1j * track[:, 2]), deg=True))
        if (settled := free & (aims != 0) & _steady(aims, np.radians(STEADY_DEGREES), fps)).any():
            missed = lasting_runs(settled & (errors > MISSED_DEGREES), MISSED_SECONDS * fps)
            miss = (
                f"at {time_ranges(missed, fps)} the body does not face as asked: the capture has "
                "no travel in that direction at that speed, and the velocity comes first."
            )
            yield fit_of("facing", "degrees", errors[settled], [miss] * bool(missed))


def response_seconds(result: Stitched, plan: Plan) -> float | None:
    """The mean time in which the body comes half way to a new velocity, if any is held for long.

    One that it never comes half way to counts for as long as it is held.
    """
    if plan.stick is None:
        return None
    fps, size = result.motion.fps, body_size(result.motion.skeleton, result.motion)
    wanted = plan.stick.velocities_at(fps, plan.database.skeleton.space)[: len(result.motion)]
    free, moves = _free(plan, fps), ground.planar(_moves(result.track, fps))
    changes, waits = np.diff(wanted, prepend=0), []
    for start, stop in pairwise(
        [*np.flatnonzero(np.abs(changes) > STEADY_SPEED * size), len(wanted)]
    ):
        if stop - start >= HELD_SECONDS * fps and free[start]:
            left = ((wanted[start] - moves[start:stop]) / changes[start]).real
            waits.append(np.append(left <= 0.5, True).argmax() / fps)
    return float(np.mean(waits)) if waits else None


def _free(plan: Plan, fps: float) -> Bools:
    """Where no action has the body."""
    acts = [(piece.reason or "").startswith(("action", "glitch")) for piece in plan.pieces]
    return ~signals.widened(np.repeat(acts, plan.lengths()), round(SETTLING_SECONDS * fps))


def _moves(track: Floats, fps: float) -> Floats:
    return signals.smooth(signals.rate(track[:, :2], fps), SMOOTHING_SECONDS * fps, level_ends=True)


def _steady(values: ground.Planar, within: float, fps: float) -> Bools:
    """Where the values have stayed near for the time to settle, and go on so through the blur."""
    frames, steady = np.arange(len(values)), np.arange(len(values)) >= SETTLING_SECONDS * fps
    for seconds in np.linspace(-SETTLING_SECONDS, 2 * SMOOTHING_SECONDS, 20):
        steady &= np.abs(values.take(frames + round(seconds * fps), mode="clip") - values) < within
    return steady
