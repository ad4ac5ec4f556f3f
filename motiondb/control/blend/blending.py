"""`blend`: a whole run of a BlendSpace, by controls or along a path."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from motiondb.control.blend.controls import Controls
from motiondb.control.blend.judging import clamps, control_fits, path_fits
from motiondb.control.blend.pathing import Course
from motiondb.control.blend.space import BlendSpace
from motiondb.control.gait import PHASE, START, STOP
from motiondb.database.database import Database
from motiondb.decode.follow_path import FollowPath
from motiondb.errors import MotiondbError, require_type, warn
from motiondb.joins.live.cast import CAPTURED, CONTACT, SOLE, Posed
from motiondb.kernels import Floats, Ints
from motiondb.motion.labelling import contacts_by_name
from motiondb.motion.labels import Labels
from motiondb.motion.motion import Motion
from motiondb.motion.resample import require_room
from motiondb.plan.plan import Fit
from motiondb.plan.targets import PathTarget
from motiondb.progress import tell

TOLD_FRAMES = 1000
WAIT_SECONDS = 0.3


@dataclass(frozen=True, eq=False)
class Blended:
    motion: Motion
    fits: tuple[Fit, ...]


def blend(
    space: BlendSpace | Database,
    controls: Controls | None = None,
    *,
    path: FollowPath | None = None,
) -> Motion:
    """Walk and run by `controls`, or along a `path`, at the database's rate.

    On a path, the controls give the speed and the user's own parameters, and the last row holds on.
    `space` is left as it is.
    """
    return blend_explained(space, controls, path).motion


def blend_explained(
    space: BlendSpace | Database,
    controls: Controls | None,
    path: FollowPath | None,
    scale: float = 1.0,
) -> Blended:
    """`scale` is the size of the body that messages speak of, beside the database's."""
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
    clamped = clamps(space, controls, rows[-1] + 1, scale)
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
    if course and path:
        fits = path_fits(space, motion, course, path, scale)
    else:
        fits = control_fits(space, controls, track, np.unwrap(phases, period=1))
    known = {fit.name for fit in fits}
    fits += [Fit(name, "", 0, 0) for name in clamped if name not in known]
    fits = [
        replace(fit, misses=(clamped[fit.name],)) if fit.name in clamped else fit for fit in fits
    ]
    for miss in (miss for fit in fits for miss in fit.misses):
        warn(miss)
    return Blended(motion, tuple(fits))


def _course(space: BlendSpace, controls: Controls | None, path: FollowPath) -> Course:
    require_type(path, FollowPath, "Give motiondb.FollowPath(points).")
    db = space.database
    if path.tags or path.standing:
        cause = "a blend space takes no tags along its path, and does not stand."
        raise MotiondbError(f"{cause} Leave them out, or use query.")
    if _waits(path.target, space.ranges["speed"][0]):
        cause = "the path's times make it wait, and a blend space does not stand."
        raise MotiondbError(f"{cause} Begin at time 0 and keep it moving, or use query.")
    path.demands(db)  # refuses the wrong axes
    speeds = _speeds(space, controls, path.target) if controls else None
    return Course.along(space, path.target, db.fps, speeds)


def _waits(path: PathTarget, slowest: float) -> bool:
    """Whether its times begin late, or ask for far less than the `slowest` speed."""
    if not path.times:
        return False
    seconds, metres = np.diff(path.times), np.diff(path.marks)
    crawling = (seconds > WAIT_SECONDS) & (metres < seconds * slowest / 3)
    return path.times[0] > WAIT_SECONDS or bool(crawling.any())


def _speeds(space: BlendSpace, controls: Controls, path: PathTarget) -> Floats | None:
    """The controls' speed at each frame along a path, with NaN before they give one."""
    for name in ("turn_rate", "direction"):
        if name in controls.columns:
            raise MotiondbError(controls.located(f"the path sets the {name}. Remove its column."))
    if "speed" not in controls.columns:
        return None
    if path.times:
        raise MotiondbError(controls.located("the path has times. Remove the speed column."))
    clamps(space, controls, len(controls.times), 1.0)  # refuses a speed that is no number
    fps, own = space.database.fps, [np.nan]
    for row in range(len(controls.times)):
        own.append(float(controls.row(row).get("speed", own[-1])))
    return np.array(own[1:])[controls.rows_at(fps, round(controls.times[-1] * fps) + 1)]


def _labels(space: BlendSpace, heaviest: Ints, phases: Floats) -> Labels:
    """Each frame is named after the example that counts for most in it, and is all seam."""
    db, cycles = space.database, space._examples.cycles
    events = cycles.events[cycles.chosen[heaviest]]
    frames = events[:, START] + (phases - events[:, PHASE]) % 1 * (
        events[:, STOP] - events[:, START]
    )
    edges = [0, *np.flatnonzero(np.diff(heaviest)) + 1, len(heaviest)]
    parts = [
        db.clips[db.clip_numbers[int(frames[start])]].labels(frames[start:stop], db.fps)
        for start, stop in pairwise(edges)
    ]
    return replace(Labels.joined(parts), seam=np.ones(len(frames), bool), tags={})
