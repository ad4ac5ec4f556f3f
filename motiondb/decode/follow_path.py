"""The constraint that the character walks a path."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike

from motiondb.database.database import Database
from motiondb.decode.arguments import cells_of, rows_of, texts
from motiondb.decode.beats import Beat
from motiondb.decode.constraint import Constraint, Demands
from motiondb.decode.fits import fit_of, lasting_runs, time_ranges
from motiondb.decode.forcing import forced, lack
from motiondb.decode.pacing import pace_limits, speed_range
from motiondb.decode.route import SAME_END_METRES
from motiondb.decode.tags import Tags
from motiondb.decode.wayfinding import lengths_along
from motiondb.errors import MotiondbError, in_file, require_number, suggestion
from motiondb.files import PathLike
from motiondb.formats.tables import Table, read_table
from motiondb.joins.bending import LEAVING_SECONDS
from motiondb.joins.marking import metres_along
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.arrays import numbers
from motiondb.motion.motion import Motion
from motiondb.plan.plan import Fit, Plan
from motiondb.plan.targets import Guide, PathTarget

STANDING = ("start", "end", "both")
STOPPING_METRES = 0.4
SWAY_SECONDS = 0.2  # blurring the pelvis this much leaves where the body goes
# Past these a result is said to miss.
GAP_METRES = 0.3
SPEED_SHARE = 0.1
FACING_DEGREES, FACING_SECONDS = 35.0, 0.3


class FollowPath(Constraint):
    """Walk along `points`, (count, 2) in metres on the source's two ground axes.

    `speed` is the mean in m/s, and defaults to the capture's usual pace. `times` instead gives the
    second at which to be at each point. `facings` are degrees at each point, with NaN to face along
    the path. `tags` hold from each point to the next. `standing` is "start", "end" or "both".
    """

    def __init__(
        self,
        points: ArrayLike,
        *,
        speed: float | None = None,
        times: ArrayLike | None = None,
        facings: ArrayLike | None = None,
        tags: Sequence[str] = (),
        standing: str | None = None,
    ) -> None:
        if speed is not None and times is not None:
            raise MotiondbError("the path has times, so it takes no speed. Leave one of them out.")
        _require_settings(speed, standing)
        rows = rows_of("the path's points", points)
        clock = (
            None if times is None else tuple(numbers("the path's times", times).ravel().tolist())
        )
        given = () if facings is None else cells_of("the path's facings", facings)
        self.target = PathTarget(rows, speed, clock, facings=given if set(given) - {None} else None)
        self.standing, self.tags = standing, list(_stretches(texts("a tag", tags), self.target))
        self._table: Table | None = None

    @classmethod
    def read(
        cls, path: PathLike, *, speed: float | None = None, standing: str | None = None
    ) -> FollowPath:
        """From a CSV file with two of x, y and z in metres, and perhaps time, facing and tags."""
        _require_settings(speed, standing)  # these are no fault of the file
        table = read_table(path, [("x", "z"), ("x", "y"), ("y", "z")])
        table.only(("x", "y", "z", "time", "facing", "tags"))
        axes = [axis for axis in "xyz" if table.has(axis)]
        if len(axes) > 2:
            raise table.error("a path has two ground axes. Remove the column of the up axis.")
        points = np.column_stack([table.numbers(axis, required=True) for axis in axes])
        order, times = table.times() if table.has("time") else (slice(None), None)
        facings = table.numbers("facing")[order] if table.has("facing") else None
        tags = np.array(table.texts("tags"))[order].tolist() if table.has("tags") else ()
        with in_file(path):
            constraint = cls(
                points[order],
                speed=speed,
                times=times,
                facings=facings,
                tags=tags,
                standing=standing,
            )
        constraint._table = table
        return constraint

    def demands(self, db: Database) -> Demands:
        """The path, any standing at its ends, and the tags of its stretches."""
        space, path = db.skeleton.space, self.target
        if self._table and not all(map(self._table.has, space.ground_axes)):
            axes = " and ".join(space.ground_axes)
            raise self._table.error(f"the capture has {space.up} up. Name the columns {axes}.")
        ends = {
            "start": Beat("the start", (0, 0), speed=0.0, implied=True),
            "end": Beat("the end", at_end=True, speed=0.0, implied=True),
        }
        beats = tuple(beat for end, beat in ends.items() if self.standing in (end, "both"))
        return Demands.merged(
            [Demands(path=path, beats=beats), *(one.demands(db) for one in self.tags)]
        )

    def scaled(self, factor: float) -> FollowPath:
        """With the points and the speed times `factor`."""
        path, other = self.target, copy(self)
        points = tuple((a * factor, b * factor) for a, b in path.points)
        other.target = replace(path, points=points, speed=path.speed and path.speed * factor)
        other.tags = [one.scaled(factor) for one in self.tags]
        return other

    def recorded(self, plan: Plan) -> Plan:
        """`plan` with the tags of the path's stretches among its `rules`."""
        for one in self.tags:
            plan = one.recorded(plan)
        return plan

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        """The gap to the path (cm), and any timing (cm), speed (m/s), facing (degrees) or tags."""
        walked, fps, space = course_walked(result.motion), result.motion.fps, db.skeleton.space
        gaps, line = path_gaps(result.motion, self.target), self.target.line(space)
        planned = result.plan.path if result.plan and result.plan.path else self.target
        guide, skipped = planned.guide(space), _nearest(line, walked)
        left = 0.0 if planned.reach is None else guide.length - planned.reach
        if result.plan and result.plan.path and (own := result.plan.whole_clips()).any():
            # A clip goes its own way, also past the path's end.
            beyond = metres_along(result.plan, result.spliced) > guide.length + SAME_END_METRES
            gaps, left = (
                gaps * ~(signals.widened(own, round(LEAVING_SECONDS * fps)) | beyond),
                max(left, 0),
            )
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
            corner = int(rot.length(walked - line[skipped.argmax()]).argmin())
            where = "({:.1f}, {:.1f})".format(*line[skipped.argmax()] @ space.ground_matrix.T)
            misses.append(
                f"the walk cuts the corner at {where} by {skipped.max():.2f} m, "
                f"as it is too sharp for that pace{lack(result, db, [(corner, corner + 1)])}."
            )
        elif far := signals.runs(gaps > GAP_METRES):
            where = time_ranges(far, fps)
            misses.append(f"the walk swings up to {gaps.max():.2f} m wide of the path at {where}.")
        (ending or misses).extend(forced(result, db))
        fits = [fit_of("path", "cm", 100 * gaps, misses)]
        if ending:  # the gap to the path says nothing of this
            fits.append(fit_of("path end", "cm", 100 * abs(left), ending))
        if self.target.times is not None:
            fits.append(self.timing(walked, fps, db))
        elif self.target.speed and _sets_own_pace(result):
            fits.append(self._pace(result, guide, db))
        if self.target.facings and result.plan and result.plan.path:
            fits.append(self._facing(result, result.plan, guide))
        return fits + [fit for one in self.tags for fit in one.assess(result, db)]

    def _facing(self, result: Stitched, plan: Plan, guide: Guide) -> Fit:
        db, along = plan.database, metres_along(plan, result.spliced)
        wanted = self.target.headings(guide, along, db.fps)
        errors = (
            np.abs(np.degrees(ground.wrapped(result.track[:, 2] - wanted))) * ~result.spliced.kept
        )
        misses = []
        if far := lasting_runs(errors > FACING_DEGREES, FACING_SECONDS * db.fps):
            why = lack(result, db, far, np.column_stack([result.track[:, :2], wanted]))
            misses.append(
                f"at {time_ranges(far, db.fps)} the facing is off by up to {errors.max():.0f} "
                f"degrees{why}."
            )
        return fit_of("facing", "degrees", errors, misses)

    def timing(self, walked: Floats, fps: float, db: Database) -> Fit:
        """The cm from each timed point, for a course `walked`: (frames, 2) metres as x and z."""
        frames = np.minimum(np.rint(np.multiply(self.target.times or (), fps)), len(walked) - 1)
        points = np.array(self.target.points) @ db.skeleton.space.ground_matrix
        away = rot.length(walked[frames.astype(int)] - points)
        worst = int(away.argmax())
        miss = f"at {frames[worst] / fps:.1f} s the walk is {away[worst]:.1f} m from its mark"
        misses = (f"{miss}: {pace_limits(db)}.",) if away[worst] > 1.5 * GAP_METRES else ()
        return fit_of("timing", "cm", 100 * away, misses)

    def _pace(self, result: Stitched, guide: Guide, db: Database) -> Fit:
        """The mean speed until the walk ends, which may be before the result does."""
        asked = self.target.speed or 0.0
        walked = lengths_along(ground.planar(result.track))
        # The last stretch is left out, since a body that stops there is slow to cover it.
        covered = max(min(walked[-1], guide.length) - STOPPING_METRES, walked[-1] / 100)
        arrival = max(int(np.searchsorted(walked, covered)), 1)
        # So is the first, if it sets off from standing.
        skipped = min(STOPPING_METRES, covered / 2) * (self.standing in ("start", "both"))
        arrival = max(arrival - int(np.searchsorted(walked, skipped)), 1)
        share = (covered - skipped) / guide.length
        reached = float(share * guide.nominal_length * db.fps / arrival)
        low, high = speed_range(db)
        cause = (
            "the pieces do not keep it up on this path" if low <= asked <= high else pace_limits(db)
        )
        miss = f"the mean speed is {reached:.2f} m/s, not {asked:g}: {cause}."
        misses = (miss,) if abs(reached / asked - 1) > SPEED_SHARE and arrival > db.fps / 2 else ()
        return fit_of("speed", "m/s", abs(reached - asked), misses)


def _require_settings(speed: float | None, standing: str | None) -> None:
    if speed is not None:
        require_number("the speed", speed, 0.05, 50, "m/s")
    if standing not in (None, *STANDING):
        raise MotiondbError(f"standing is '{standing}'. {suggestion(str(standing), STANDING)}")


def _stretches(tags: Sequence[str], path: PathTarget) -> Iterator[Tags]:
    """The tags of each run of points that have the same ones."""
    if tags and len(tags) != len(path.points):
        raise MotiondbError(
            "the path's tags do not match its points. Give one for each, or use Tags."
        )
    edges, first = [*(path.times or path.marks.tolist()), np.inf], 0
    for words, same in groupby(" ".join(own.lower().split()) for own in tags):
        last = first + len(list(same))
        own = edges[first], edges[last] if last < len(tags) - 1 else edges[len(tags) - 1] + 1
        if words and first < len(tags) - 1 and own[0] < own[1]:
            yield Tags(words, times=own) if path.times else Tags(words, along=own)
        first = last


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


def _sets_own_pace(result: Stitched) -> bool:
    """Whether no curve, mark or whole clip has a say in how fast the path is walked."""
    if (plan := result.plan) is None or plan.marks or result.spliced.kept.any():
        return False
    return all(curve.channel.lower() != "speed" for curve in plan.curves)
