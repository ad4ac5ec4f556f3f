"""How well a run of a BlendSpace did what was asked."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from motiondb.control.blend.choosing import DIRECTION, SPEED, TURN, pace_of
from motiondb.control.blend.controls import Controls
from motiondb.control.blend.examples import UNITS
from motiondb.control.blend.pathing import Course
from motiondb.control.blend.space import BlendSpace
from motiondb.decode.fits import fit_of
from motiondb.decode.follow_path import GAP_METRES, FollowPath, course_walked, path_gaps
from motiondb.errors import MotiondbError
from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion.motion import Motion
from motiondb.plan.plan import Fit

PIVOTING = 0.75  # of the turn rate's range: on a path, the feet hide this much beyond it
STRIDING = 0.3  # and of a speed
WALKING_SPEED = 1.5  # a runner may cut a corner by as much more as they are faster than this
SETTLING_LIVES = 4.0  # half-lives after a change, when it is measured
MISSES = (0.1, 5.0, 10.0)  # of the speed, the turn rate and the direction, in the user's units


def clamps(space: BlendSpace, controls: Controls, rows: int, scale: float) -> dict[str, str]:
    """What to say of each parameter that is out of range. A bad row is refused before the run."""
    examples, found, wanted = space._examples, dict[str, list[str]](), space._wanted.copy()
    for name in controls.columns:
        try:
            examples.numbers({} if name in examples.own.plain else {name: 0})
        except MotiondbError as error:
            raise MotiondbError(controls.located(str(error))) from None
    for row in range(rows):
        try:
            outside = examples.ask(wanted, controls.row(row), wanted.copy())
        except MotiondbError as error:
            raise MotiondbError(controls.located(str(error), row)) from None
        for name, value in outside.items():
            said = examples.clamping(name, value, wanted[DIRECTION], scale)
            found.setdefault(name, []).append(controls.located(said, row))
    return {
        name: own[0] + f" It is so in {len(own)} rows." * (len(own) > 1)
        for name, own in found.items()
    }


def control_fits(space: BlendSpace, controls: Controls, track: Floats, phases: Floats) -> list[Fit]:
    """Measured on the root's track, over the whole cycles of each row after it has settled."""
    db, examples, errors, times = space.database, space._examples, list[Floats](), list[float]()
    steps, asked = ground.steps_of(track) * db.fps, examples.usual[:3].copy()
    settling = SETTLING_LIVES * 2 / float(space._mix.strides[0]["rate"])
    for row, (start, stop) in enumerate(pairwise(controls.times)):
        numbers = examples.numbers(controls.row(row))
        for column, name in enumerate(UNITS):
            asked[column] = numbers.get(name, asked[column] * examples.factors[column])
            asked[column] /= examples.factors[column]
        first, last = round((start + settling * bool(row)) * db.fps), round(stop * db.fps) - 1
        if first < last and (laps := int(phases[last] - phases[first])):
            own = steps[first : np.searchsorted(phases, phases[first] + laps)]
            error = pace_of(own) - asked
            error[DIRECTION] = ground.wrapped(error[DIRECTION])
            errors.append(np.abs(error) * examples.factors[:3])
            times.append(start)
    fits = []
    for name, own, most in zip(UNITS, np.transpose(errors), MISSES, strict=False):
        if name != "direction" or name in controls.columns:
            miss = (
                f"from {times[own.argmax()]:g} s the {name} is not reached, as no example is like "
                "those parameters together. Add capture that is."
            )
            fits.append(fit_of(name, UNITS[name].strip(), own, [miss] * bool(own.max() > most)))
    return fits


def path_fits(
    space: BlendSpace, motion: Motion, course: Course, path: FollowPath, scale: float
) -> list[Fit]:
    gaps, examples, target = path_gaps(motion, path.target), space._examples, path.target
    speeds, turns, ways = course.parameters.T
    misses, (least, most) = [], space.ranges["speed"]
    if target.speed and not least <= target.speed <= most:
        misses.append(examples.clamping("speed", target.speed, 0.0, scale))
    low, high = examples.gaits.bounds[2:, TURN]
    reached = np.clip(speeds, least, [*map(examples.top_speed, ways)])
    for column, beyond in (
        (SPEED, np.abs(speeds / reached - 1) / STRIDING),
        (TURN, np.abs(turns - np.clip(turns, low, high)) / (PIVOTING * (high - low))),
    ):
        if signals.lasting(beyond > 1, motion.fps / 2).any():
            at, name = int(beyond.argmax()), examples.names[column]
            value = course.parameters[at, column] * examples.factors[column]
            said = examples.clamping(name, value, ways[at], scale)
            misses.append(f"at {at / motion.fps:.1f} s the feet make up for the path, as {said}")
    if gaps.max() > GAP_METRES * max(speeds.mean() / WALKING_SPEED, 1):
        misses.append(f"the walk swings up to {scale * gaps.max():.2f} m wide of the path.")
    if target.facings and not examples.gaits.scales[DIRECTION]:
        misses.append("the path's facings are ignored: the examples only go forward.")
    fits = [fit_of("path", "cm", 100 * gaps, misses)]
    if target.times:
        fits.append(path.timing(course_walked(motion), motion.fps, space.database))
    return fits
