"""The constraint that the character walks a path."""

from __future__ import annotations

from copy import copy
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from motiondb.database.database import Database
from motiondb.decode.constraint import Constraint, Demands, time_ranges
from motiondb.decode.pacing import pace_limits, speed_range
from motiondb.errors import MotiondbError, require_between
from motiondb.files import PathLike
from motiondb.formats.tables import Table, read_table
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.plan.plan import Fit, Plan
from motiondb.plan.targets import Guide, PathTarget

STOPPING_METRES = 0.4
SWAY_SECONDS = 0.2  # blurring the pelvis this much leaves where the body goes
# Past these a result is said to miss.
GAP_METRES = 0.3
SPEED_SHARE = 0.1
FORCED_TURN = np.radians(120)  # a second, beyond what was captured
FORCED_SPEED = 0.35  # m/s, likewise


class FollowPath(Constraint):
    """Walk along `points`, (count, 2) in metres on the source's two ground axes.

    `speed` is the mean in m/s, and defaults to the capture's usual pace. `times` instead gives the
    second at which to be at each point.
    """

    def __init__(
        self, points: ArrayLike, *, speed: float | None = None, times: ArrayLike | None = None
    ) -> None:
        if speed is not None and times is not None:
            raise MotiondbError("the path has times, so it takes no speed. Leave one of them out.")
        rows = tuple(map(tuple, np.atleast_2d(np.asarray(points, float)).tolist()))
        clock = None if times is None else tuple(np.asarray(times, float).tolist())
        self.target = PathTarget(rows, speed, clock)
        self._table: Table | None = None

    @classmethod
    def read(cls, path: PathLike, *, speed: float | None = None) -> FollowPath:
        """From a CSV file with two of the columns x, y and z, and perhaps time."""
        if speed is not None:
            require_between("the speed", speed, 0.05, 50, "m/s")
        table = read_table(path, [("x", "z"), ("x", "y"), ("y", "z")])
        table.only(("x", "y", "z", "time"))
        axes = [axis for axis in "xyz" if table.has(axis)]
        if len(axes) > 2:
            raise table.error("a path has two ground axes. Remove the column of the up axis.")
        points = np.column_stack([table.numbers(axis, required=True) for axis in axes])
        order, times = table.times() if table.has("time") else (slice(None), None)
        try:
            constraint = cls(points[order], speed=speed, times=times)
        except MotiondbError as error:
            raise MotiondbError(str(error), path) from None
        constraint._table = table
        return constraint

    def demands(self, db: Database) -> Demands:
        space, path = db.skeleton.space, self.target
        if self._table and not all(map(self._table.has, space.ground_axes)):
            axes = " and ".join(space.ground_axes)
            raise self._table.error(f"the capture has {space.up} up. Name the columns {axes}.")
        return Demands(path=path)

    def scaled(self, factor: float) -> FollowPath:
        path, other = self.target, copy(self)
        points = tuple((a * factor, b * factor) for a, b in path.points)
        other.target = replace(path, points=points, speed=path.speed and path.speed * factor)
        return other

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        walked, fps, space = course_walked(result.motion), result.motion.fps, db.skeleton.space
        gaps, line = path_gaps(result.motion, self.target), self.target.line(space)
        planned = result.plan.path if result.plan and result.plan.path else self.target
        guide, skipped = planned.guide(space), _nearest(line, walked)
        left = 0.0 if planned.reach is None else guide.length - planned.reach
        misses, ending = [], []
        if left > GAP_METRES:
            ending.append(
                f"the walk ends {left:.1f} m before the path does, as it gets no further in "
                f"{result.motion.seconds:.1f} s: {pace_limits(db)}."
            )
        elif left < -GAP_METRES:
            ending.append(
                f"the walk runs {-left:.1f} m past the path: the capture cannot stop there."
            )
        elif skipped.max() > GAP_METRES:
            where = "({:.1f}, {:.1f})".format(*line[skipped.argmax()] @ space.ground_matrix.T)
            misses.append(
                f"the walk cuts the corner at {where} by {skipped.max():.2f} m, "
                "as it is too sharp for that pace."
            )
        elif far := signals.runs(gaps > GAP_METRES):
            where = time_ranges(far, fps)
            misses.append(f"the walk swings up to {gaps.max():.2f} m wide of the path at {where}.")
        misses += _forced(result, db)
        fits = [Fit("path", "cm", 100 * float(gaps.mean()), 100 * float(gaps.max()), tuple(misses))]
        if ending:  # the gap to the path says nothing of this
            fits.append(Fit("path end", "cm", 100 * abs(left), 100 * abs(left), tuple(ending)))
        if self.target.times is not None:
            fits.append(self._timing(walked, fps, db))
        elif self.target.speed and result.plan and not _sets_speed(result.plan):
            fits.append(self._pace(result, guide, db))
        return fits

    def _timing(self, walked: Floats, fps: float, db: Database) -> Fit:
        frames = np.minimum(np.rint(np.multiply(self.target.times or (), fps)), len(walked) - 1)
        points = np.array(self.target.points) @ db.skeleton.space.ground_matrix
        away = rot.length(walked[frames.astype(int)] - points)
        worst = int(away.argmax())
        miss = f"at {frames[worst] / fps:.1f} s the walk is {away[worst]:.1f} m from its mark"
        misses = (f"{miss}: {pace_limits(db)}.",) if away[worst] > 1.5 * GAP_METRES else ()
        return Fit("timing", "cm", 100 * float(away.mean()), 100 * float(away[worst]), misses)

    def _pace(self, result: Stitched, guide: Guide, db: Database) -> Fit:
        """The mean speed until the walk ends, which may be before the result does."""
        asked = self.target.speed or 0.0
        walked = np.cumsum(np.append(0, rot.length(np.diff(result.track[:, :2], axis=0))))
        # The last stretch is left out, since a body that stops there is slow to cover it.
        covered = max(min(walked[-1], guide.length) - STOPPING_METRES, walked[-1] / 100)
        arrival = max(int(np.searchsorted(walked, covered)), 1)
        reached = float(covered / guide.length * guide.nominal_length * db.fps / arrival)
        low, high = speed_range(db)
        cause = (
            "the pieces do not keep it up on this path" if low <= asked <= high else pace_limits(db)
        )
        miss = f"the mean speed is {reached:.2f} m/s, not {asked:g}: {cause}."
        misses = (miss,) if abs(reached / asked - 1) > SPEED_SHARE and arrival > db.fps / 2 else ()
        return Fit("speed", "m/s", abs(reached - asked), abs(reached - asked), misses)


def course_walked(motion: Motion) -> Floats:
    """The pelvis on the ground without its sway, (frames, 2) as inside x and z."""
    pelvis = motion.world_positions[:, motion.skeleton.pelvis, ::2]
    return signals.smooth(pelvis, SWAY_SECONDS * motion.fps)


def path_gaps(motion: Motion, path: PathTarget) -> Floats:
    """Metres from each frame to the nearest point of the path."""
    line = path.line(motion.skeleton.space, max(0.002, path.marks[-1] / 1e6))
    return _nearest(course_walked(motion), line)


def _nearest(points: Floats, others: Floats) -> Floats:
    from scipy.spatial import cKDTree

    return cKDTree(others).query(points)[0]


def _sets_speed(plan: Plan) -> bool:
    return any(curve.channel.lower() == "speed" for curve in plan.curves)


def _forced(result: Stitched, db: Database) -> list[str]:
    """Where the root had to be bent so far that it shows."""
    if len(result.track) < 2:
        return []
    added: Floats = (ground.steps_of(result.track) - result.spliced.steps[:-1]) * db.fps
    added = signals.smooth(added, 0.15 * db.fps, level_ends=True)
    misses = []
    if turned := signals.runs(np.abs(added[:, 2]) > FORCED_TURN):
        most = np.degrees(np.abs(added[:, 2]).max())
        misses.append(
            f"at {time_ranges(turned, db.fps)} the path turns more sharply than the capture at "
            f"that pace, so the body is turned by up to {most:.0f} degrees/s more than it stepped."
        )
    if pushed := signals.runs(rot.length(added[:, :2]) > FORCED_SPEED):
        misses.append(
            f"at {time_ranges(pushed, db.fps)} no captured steps fit the path, so the body is "
            "pushed along it and the feet may slide."
        )
    return misses
