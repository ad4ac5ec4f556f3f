"""`blend`: a whole run of a BlendSpace, and how well it did what was asked."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from motiondb.control.blend.choosing import DIRECTION, SPEED, TURN
from motiondb.control.blend.controls import Controls
from motiondb.control.blend.examples import UNITS
from motiondb.control.blend.pathing import Course
from motiondb.control.blend.space import BlendSpace
from motiondb.control.gait import START, STOP
from motiondb.database.database import Database
from motiondb.decode.follow_path import GAP_METRES, FollowPath, path_gaps
from motiondb.errors import MotiondbError, require_type, warn
from motiondb.joins.live.cast import CAPTURED, CONTACT, SOLE, Posed
from motiondb.kernels import Floats, Ints
from motiondb.motion import ground, signals
from motiondb.motion.labelling import contacts_by_name
from motiondb.motion.labels import Labels
from motiondb.motion.motion import Motion
from motiondb.motion.resample import require_room
from motiondb.plan.plan import Fit
from motiondb.progress import tell

TOLD_FRAMES = 1000
PIVOTING = {SPEED: 0.25, TURN: 0.75}  # of a range: on a path, the feet hide this much beyond it
WALKING_SPEED = 1.5  # a runner may cut a corner by as much more as they are faster than this
SETTLING_LIVES = 4.0  # half-lives after a change, when it is measured


@dataclass(frozen=True, eq=False)
class Blended:
    motion: Motion
    fits: tuple[Fit, ...]
    phases: Floats  # cycles since the start


def blend(
    space: BlendSpace | Database,
    controls: Controls | None = None,
    *,
    path: FollowPath | None = None,
) -> Motion:
    """Walk and run by `controls`, or along a `path`, at the database's rate. `space` is kept.

    On a path, the controls give the speed and the user's own parameters, and the last row holds on.
    """
    return blend_explained(space, controls, path).motion


def blend_explained(
    space: BlendSpace | Database, controls: Controls | None, path: FollowPath | None
) -> Blended:
    space = BlendSpace(space) if isinstance(space, Database) else copy(space)
    require_type(space, BlendSpace, "Give motiondb.BlendSpace(db).")
    db, course = space.database, None
    if controls is not None:
        require_type(controls, Controls, "Read them with motiondb.Controls.read.")
    if path is not None:
        course = _course(space, controls, path)
    elif controls is None:
        raise MotiondbError("there is nothing to follow. Give controls or a path.")
    elif len(controls.times) < 2:
        cause = "the controls have only one row. Add a last row for when the run ends."
        raise MotiondbError(controls.located(cause, 0))
    controls = controls or Controls([0], {})
    frames = len(course.places) if course else max(1, round(controls.times[-1] * db.fps))
    require_room(frames, len(db.skeleton))
    rows = controls.rows_at(db.fps, frames)
    clamps = _clamps(space, controls, rows[-1] + 1)
    space._warned |= space.ranges.keys()

    rotations, translations = (np.empty((frames, len(db.skeleton), size)) for size in (4, 3))
    posed, track = Posed.room_for(1, len(db.skeleton)), np.empty((frames, 3))
    phases, heaviest, soles = np.empty(frames), np.empty(frames, int), np.empty((frames, 2 * SOLE))
    root, stride, asked = space._cast.roots[0], space._mix.strides[0], None
    if course:
        course.begin(space)
    for frame, row in enumerate(np.append(0, rows[:-1]).tolist()):
        if not frame % TOLD_FRAMES:
            tell("Blending", frame, frames)
        if row != asked:
            space._ask(controls.row(asked := row))
        if course:
            course.steer(space, max(frame - 1, 0))
        space._step_into(posed, None, bool(frame) / db.fps)
        rotations[frame], translations[frame] = posed.rotations[0], posed.translations[0]
        track[frame] = root["place"].imag, root["place"].real, root["heading"]
        phases[frame], heaviest[frame] = stride["phase"], space._mix.weights.argmax()
        soles[frame] = space._cast.signals[0, CAPTURED, -2 * SOLE :]
    tell("Blending", frames, frames)

    contacts = np.zeros((frames, db.held("contacts").shape[1]))
    contacts[:, :4] = soles.reshape(frames, 2, SOLE)[..., CONTACT : CONTACT + 2].reshape(-1, 4)
    named = contacts_by_name(db.skeleton, np.clip(contacts, 0, 1))
    labels = replace(_labels(space, heaviest, phases), contacts=named)
    motion = Motion(db.skeleton, rotations, translations, db.fps).with_labels(labels)
    phases = np.unwrap(phases, period=1)
    if course and path:
        fits = _path_fits(space, motion, course, path)
    else:
        fits = _control_fits(space, controls, track, phases)
    known = {fit.name for fit in fits}
    fits += [Fit(name, "", 0, 0) for name in clamps if name not in known]
    fits = [replace(fit, misses=(*fit.misses, *clamps.get(fit.name, ()))) for fit in fits]
    for miss in (miss for fit in fits for miss in fit.misses):
        warn(miss)
    return Blended(motion, tuple(fits), phases)


def _course(space: BlendSpace, controls: Controls | None, path: FollowPath) -> Course:
    require_type(path, FollowPath, "Give motiondb.FollowPath(points).")
    db, speeds = space.database, None
    if path.tags or path.standing:
        cause = "a blend space takes no tags along its path, and does not stand."
        raise MotiondbError(f"{cause} Leave them out, or use query.")
    path.demands(db)  # refuses the wrong axes
    for name in {"turn_rate", "direction"} & {*(controls.columns if controls else ())}:
        assert controls is not None
        raise MotiondbError(controls.located(f"the path sets the {name}. Remove its column."))
    if controls and "speed" in controls.columns:
        if path.target.times:
            raise MotiondbError(controls.located("the path has times. Remove the speed column."))
        _clamps(space, controls, len(controls.times))
        own = [np.nan]
        for row in range(len(controls.times)):
            own.append(float(controls.row(row).get("speed", own[-1])))
        speeds = np.array(own[1:])[controls.rows_at(db.fps, round(controls.times[-1] * db.fps) + 1)]
    return Course.along(space, path.target, db.fps, speeds)


def _clamps(space: BlendSpace, controls: Controls, rows: int) -> dict[str, list[str]]:
    """What to say of each parameter that is out of range. A bad row is refused before the run."""
    examples, found = space._examples, dict[str, list[tuple[int, float]]]()
    for name in controls.columns:
        try:
            examples.numbers({} if name in examples.own.plain else {name: 0})
        except MotiondbError as error:
            raise MotiondbError(controls.located(str(error))) from None
    for row in range(rows):
        try:
            outside = examples.fill(examples.usual.copy(), controls.row(row))
        except MotiondbError as error:
            raise MotiondbError(controls.located(str(error), row)) from None
        for name, value in outside.items():
            found.setdefault(name, []).append((row, value))
    return {
        name: [
            controls.located(examples.clamping(name, own[0][1]), own[0][0])
            + f" It is so in {len(own)} rows." * (len(own) > 1)
        ]
        for name, own in found.items()
    }


def _labels(space: BlendSpace, heaviest: Ints, phases: Floats) -> Labels:
    """Each frame is named after the example that counts for most in it, and is all seam."""
    db, cycles = space.database, space._examples.cycles
    events = cycles.events[cycles.chosen[heaviest]]
    frames = events[:, START] + phases * (events[:, STOP] - events[:, START])
    edges = [0, *np.flatnonzero(np.diff(heaviest)) + 1, len(heaviest)]
    parts = [
        db.clips[db.clip_numbers[int(frames[start])]].labels(frames[start:stop], db.fps)
        for start, stop in pairwise(edges)
    ]
    return replace(Labels.joined(parts), seam=np.ones(len(frames), bool), tags={})


def _control_fits(
    space: BlendSpace, controls: Controls, track: Floats, phases: Floats
) -> list[Fit]:
    """Measured on the root's track, over the whole cycles of each row after it has settled."""
    db, examples, errors = space.database, space._examples, list[Floats]()
    steps, asked = ground.steps_of(track) * db.fps, examples.usual[:3].copy()
    settling = SETTLING_LIVES * 2 / float(space._mix.strides[0]["rate"])
    for row, (start, stop) in enumerate(pairwise(controls.times)):
        numbers = examples.numbers(controls.row(row))
        for column, name in enumerate(UNITS):
            asked[column] = (
                numbers[name] / examples.factors[column] if name in numbers else asked[column]
            )
        first, last = round((start + settling * bool(row)) * db.fps), round(stop * db.fps) - 1
        if first < last and (laps := int(phases[last] - phases[first])):
            own = steps[first : np.searchsorted(phases, phases[first] + laps)]
            moves = ground.planar(own)
            error = (
                np.array([np.abs(moves).mean(), own[:, 2].mean(), np.angle(moves.sum())]) - asked
            )
            error[DIRECTION] = ground.wrapped(error[DIRECTION])
            errors.append(np.abs(error) * examples.factors[:3])
    names = [name for name in UNITS if name != "direction" or name in controls.columns]
    return [
        Fit(name, UNITS[name].strip(), float(own.mean()), float(own.max()))
        for name, own in zip(names, np.transpose(errors), strict=False)
    ]


def _path_fits(space: BlendSpace, motion: Motion, course: Course, path: FollowPath) -> list[Fit]:
    gaps, examples, target = path_gaps(motion, path.target), space._examples, path.target
    misses = []
    if gaps.max() > GAP_METRES * max(course.parameters[:, SPEED].mean() / WALKING_SPEED, 1):
        misses.append(f"the walk swings up to {gaps.max():.2f} m wide of the path.")
    least, most = space.ranges["speed"]
    if target.speed and not least <= target.speed <= most:
        misses.append(examples.clamping("speed", target.speed))
    for column, name in ((SPEED, "speed"), (TURN, "turn_rate")):
        own, (least, most) = course.parameters[:, column], examples.gaits.bounds[2:, column]
        beyond = np.abs(own - np.clip(own, least, most)) > (most - least) * PIVOTING[column]
        if signals.lasting(beyond, motion.fps / 4).any():
            at = int(np.abs(own - np.clip(own, least, most)).argmax())
            clamping = examples.clamping(name, float(f"{own[at] * examples.factors[column]:.3g}"))
            misses.append(
                f"at {at / motion.fps:.1f} s the feet make up for the path, as {clamping}"
            )
    if target.facings and not examples.gaits.scales[DIRECTION]:
        misses.append("the path's facings are ignored: the examples only go forward.")
    return [Fit("path", "cm", 100 * float(gaps.mean()), 100 * float(gaps.max()), tuple(misses))]
