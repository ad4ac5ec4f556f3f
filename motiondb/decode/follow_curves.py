"""The constraint that joints, speed or turning follow curves over time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from motiondb.database.database import Database
from motiondb.decode.arguments import cells_of, texts
from motiondb.decode.columns import Column, Sheet, channels_of, thinned
from motiondb.decode.constraint import Constraint, Demands, Tracked
from motiondb.decode.fits import cut_short, time_ranges
from motiondb.decode.lattices import TEMPO_RANGE
from motiondb.errors import MotiondbError, Where, in_file, require_number, require_type
from motiondb.files import PathLike, check_output
from motiondb.formats.tables import read_table, write_table
from motiondb.joins.stitched import Stitched
from motiondb.kernels import Floats
from motiondb.motion import channels, ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.arrays import numbers
from motiondb.motion.motion import Motion
from motiondb.motion.take import Take
from motiondb.plan.plan import Fit, Plan
from motiondb.plan.targets import CurveTarget

STIFFNESS = 8.0  # the cost of a step in which every curve is noticeably off
NUDGE_DEGREES = 6.0  # how far the stitcher may ease an arm towards its curve
KEY_SECONDS = 0.06  # a lone value is held this long to each side, so that it counts
MISS_RATIO = 2.0  # times a noticeable error
MISS_SECONDS = 0.2
MOST_COMPARED = 50_000  # frames that are looked through for the reason of a miss
STRIDE_SECONDS = 0.25  # speed and turn rate swing with every step, so they are judged blurred


class FollowCurves(Constraint):
    """Follow `curves`: for each channel, a value for each of `times`, or NaN to leave it free.

    A channel is JOINT.angle (degrees), JOINT.x, .y or .z (metres from the ground below the
    pelvis), speed (m/s) or turn_rate (degrees/s). A joint is a role or its own name.
    """

    def __init__(self, times: ArrayLike, curves: Mapping[str, ArrayLike]) -> None:
        if not isinstance(curves, Mapping) or not curves:
            raise MotiondbError("there are no curves. Name one, like left_knee.angle or speed.")
        clock = tuple(numbers("the curves' times", times).ravel().tolist())
        self.targets = tuple(
            CurveTarget(name, clock, cells_of(f"the values of {name}", curves[name]))
            for name in texts("a curve's name", curves)
        )
        self._origin: tuple[Where, int | None] = None, None  # the file and its header's line

    @classmethod
    def read(cls, path: PathLike) -> FollowCurves:
        """From a CSV file with `time` in seconds and a column for each channel. Empty is free."""
        table = read_table(path, [("time",)])
        order, times = table.times()
        curves, origin = {}, (table.path, table.header_line)
        for name in (name for name in table.header if name.lower() != "time"):
            with in_file(*origin):
                limits = channels.quantity(name).limits
            if np.isfinite(values := table.numbers(name, limits=limits)).any():
                curves[name] = values[order]
        with in_file(*origin):
            constraint = cls(times, curves)
        constraint._origin = origin
        return constraint

    @classmethod
    def of(
        cls, motion: Motion, *, columns: Sequence[str] = (), fps: float | None = None
    ) -> FollowCurves:
        """The curves of a motion: the limbs' angles, speed and turn rate, or else `columns`.

        There is a row for each frame, or `fps` rows a second.
        """
        require_type(motion, Motion, "Read one with load.")
        names = texts("a column", columns) or channels.usual_channels(motion.skeleton)
        curves = dict(zip(names, measure_curves(motion, names).T, strict=True))
        return cls(*at_rate(np.arange(len(motion)) / motion.fps, curves, fps))

    def write(self, path: PathLike) -> None:
        """Save as a CSV file that `read` takes, in seconds and each channel's own unit."""
        check_output(path, (".csv",))
        rows = zip(self.targets[0].times, *(target.values for target in self.targets), strict=True)
        cells = [["" if value is None else f"{value:z.4f}" for value in row] for row in rows]
        write_table(path, ["time", *(target.channel for target in self.targets)], cells)

    def demands(self, db: Database) -> Demands:
        """Each channel's value for every frame of `db`, and what it should be over time."""
        weight = STIFFNESS / min(len(self.targets), 8) ** 0.5
        tracked = {}
        sheet = self._captured(db)
        for column, target in enumerate(self.targets):
            values = Column(sheet, column)
            quantity = channels.quantity(target.channel)
            wanted = partial(target.at, hold=KEY_SECONDS)
            scale = quantity.noticeable / weight**0.5
            tracked[target.channel.lower()] = Tracked(values, wanted, scale, quantity.is_rate)
        speed, turn = (tracked.get(name) for name in ("speed", "turn_rate"))
        return Demands(
            self.targets[0].times[-1] + 1 / db.fps,
            tuple(tracked.values()),
            speed=speed.wanted if speed else None,
            turn_rate=(lambda times: np.radians(turn.wanted(times))) if turn else None,
        )

    def scaled(self, factor: float) -> FollowCurves:
        """With places and speeds times `factor`. Angles and turn rates stay."""

        def scaled(target: CurveTarget) -> CurveTarget:
            own = 1.0 if channels.quantity(target.channel).unit.startswith("degrees") else factor
            return replace(target, values=tuple(value and value * own for value in target.values))

        other = copy(self)
        other.targets = tuple(map(scaled, self.targets))
        return other

    def recorded(self, plan: Plan) -> Plan:
        """`plan` with these among its `curves`."""
        return replace(plan, curves=(*plan.curves, *self.targets), nudge_degrees=NUDGE_DEGREES)

    def assess(self, result: Stitched, db: Database) -> list[Fit]:
        """For each channel, the RMS and the worst error in its own unit."""
        motion = result.motion
        times = np.arange(len(motion)) / motion.fps
        wanted = np.column_stack([target.at(times) for target in self.targets])
        errors = measure_curves(motion, [target.channel for target in self.targets]) - wanted
        quantities = [channels.quantity(target.channel) for target in self.targets]
        scales = np.array([quantity.noticeable for quantity in quantities])
        fits, known = [], None
        for column, (target, quantity) in enumerate(zip(self.targets, quantities, strict=True)):
            asked = np.isfinite(errors[:, column])
            error, ranges = judged(target, errors[:, column], motion.fps)
            last = max(np.array(target.times)[np.isfinite(target.numbers)])
            misses = cut_short(f"{target.channel} is asked for", last, motion)
            if ranges:
                frame = max(
                    (a + int(np.abs(error[a:b]).argmax()) for a, b in ranges),
                    key=lambda f: abs(error[f]),
                )
                if known is None:
                    some = thinned(len(db), MOST_COMPARED)
                    known = self._captured(db).columns(some).compress(db.sound[some], axis=1)
                reason = _reason(wanted[frame], known, scales, column, quantity)
                if quantity.is_rate and result.plan and result.plan.path:
                    left = rot.length(result.track[frame:, :2] - result.track[-1, :2]).max()
                    reason = "the path has ended by then" if left < 1 else "the path comes first"
                misses.append(
                    f"{target.channel} is off by up to {abs(error[frame]):.3g} {quantity.unit} at "
                    f"{time_ranges(ranges, motion.fps)}: {reason}."
                )
            rms = float(np.sqrt((error**2).sum() / max(asked.sum(), 1)))
            worst = float(np.abs(error).max())
            fits.append(Fit(target.channel, quantity.unit, rms, worst, tuple(misses)))
        return fits

    def _captured(self, db: Database) -> Sheet:
        sheet = channels_of(db, tuple(target.channel for target in self.targets))
        with in_file(*self._origin):
            sheet.columns(np.zeros(1, int))  # refuses a joint that the skeleton lacks
        return sheet


def at_rate(
    times: Floats, curves: Mapping[str, Floats], fps: float | None
) -> tuple[Floats, Mapping[str, Floats]]:
    """With `fps` rows a second from the first time on, or else as they are."""
    if fps is None:
        return times, curves
    require_number("the rate of rows", fps, 0.1, 1000, "a second")
    even = times[0] + np.arange(int(np.ptp(times) * fps + 1e-6) + 1) / fps
    return even, {name: np.interp(even, times, values) for name, values in curves.items()}


def measure_curves(motion: Motion, names: Sequence[str]) -> Floats:
    """(frames, channels), in the channels' own units."""
    take = Take.of(motion)
    pace = ground.velocities(take.track, motion.fps)
    return channels.measure(names, motion.skeleton, channels.places_in(take.poses), pace)


def judged(target: CurveTarget, errors: Floats, fps: float) -> tuple[Floats, list[tuple[int, int]]]:
    """The errors as they count, 0 where nothing was asked, and the ranges of frames that miss.

    A miss is large, or more than a flicker, or covers all that was asked around it.
    """
    quantity, asked = channels.quantity(target.channel), np.isfinite(errors)
    both = np.column_stack([np.nan_to_num(errors), asked])
    sums, counts = signals.smooth(both, STRIDE_SECONDS * fps * quantity.is_rate, level_ends=True).T
    errors, whole = sums / np.maximum(counts, 1e-9) * asked, signals.runs(asked)
    missed = signals.runs(np.abs(errors) > MISS_RATIO * quantity.noticeable)
    gross = np.abs(errors) > 2 * MISS_RATIO * quantity.noticeable
    return errors, [
        (start, stop)
        for start, stop in missed
        if stop - start >= MISS_SECONDS * fps or (start, stop) in whole or gross[start:stop].any()
    ]


def _reason(
    wanted: Floats, known: Floats, scales: Floats, column: int, quantity: channels.Quantity
) -> str:
    """`known` is (channels, frames)."""
    reach = TEMPO_RANGE[1] if quantity.is_rate else 1
    low, high = known[column].min() * reach, known[column].max() * reach
    if not low - quantity.noticeable <= wanted[column] <= high + quantity.noticeable:
        return f"the capture spans only {low:.3g} to {high:.3g}"
    for row in np.flatnonzero(np.isfinite(wanted)):
        known = known[:, np.abs(known[row] - wanted[row]) <= scales[row] * MISS_RATIO / 2]
    if not known.size:
        return "no captured pose has this value together with the other curves' values"
    return "the capture has such a pose, but cannot reach or hold it at that time"
