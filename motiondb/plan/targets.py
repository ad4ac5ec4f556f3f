"""What a plan is meant to hit: a path on the ground, or curves over time."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from motiondb.errors import MotiondbError, require_between
from motiondb.kernels import Floats
from motiondb.motion import channels, ground, signals
from motiondb.motion.space import Space

MAX_SECONDS = 3600
MAX_PATH_METRES = 10_000
GUIDE_SPACING = 0.02  # metres
ROUNDING_LOSS = 1.06  # a path longer than this beside its guide is jittery, and that is not walked
TURNING_SECONDS = 0.4  # about how long a change of facing takes
SWING = 1.5  # times the rounding: how early a walker swings wide of a corner


def require_length(seconds: float) -> None:
    if seconds > MAX_SECONDS + 1:
        cause = f"the request lasts {seconds:,.0f} s, over the limit of {MAX_SECONDS:,}."
        raise MotiondbError(f"{cause} Check that it is in metres and seconds, or split it.")


class Checked:
    """Tells pydantic, which reads plans, to refuse unknown keys and numbers that are not finite."""

    __pydantic_config__: ClassVar[dict[str, object]] = {"extra": "forbid", "allow_inf_nan": False}


@dataclass(frozen=True)
class PathTarget(Checked):
    """`points` are in metres on the source's two ground axes, with straight lines between.

    Corners are rounded over about `rounding` metres. The result ends `reach` metres along the
    rounded path, or at its end if that is None. `facings` are degrees at each point, or None there
    to face along the path.
    """

    points: tuple[tuple[float, float], ...]
    speed: float | None = None
    times: tuple[float, ...] | None = None
    rounding: float = 0.15
    reach: float | None = None
    facings: tuple[float | None, ...] | None = None

    def __post_init__(self) -> None:
        points = np.array(self.points, float)
        if points.shape[1:] != (2,) or not np.isfinite(points).all():
            cause = "a point of the path is no place."
            raise MotiondbError(f"{cause} Give two finite numbers for each.")
        if self.marks[-1] < 0.01:
            raise MotiondbError("the path has no length. Give two or more different points.")
        if self.marks[-1] > MAX_PATH_METRES:
            cause = (
                f"the path is {self.marks[-1]:,.0f} m long, over the limit of {MAX_PATH_METRES:,}."
            )
            raise MotiondbError(f"{cause} Check that it is in metres, or split it.")
        if self.speed is not None:
            require_between("the speed", self.speed, 0.05, 50, "m/s")
        require_between("the path's rounding", self.rounding, 0, 10, "metres")
        if self.reach is not None:
            require_between("the path's reach", self.reach, 0, MAX_PATH_METRES, "metres")
        if self.facings is not None and len(self.facings) != len(points):
            cause = f"the path has {len(points)} points and {len(self.facings)} facings."
            raise MotiondbError(f"{cause} Give one facing for each, or none at all.")
        for facing in filter(None, self.facings or ()):
            require_between("a facing", facing, -1e6, 1e6, "degrees")
        if self.times is not None:
            if len(self.times) != len(points) or not (np.diff(self.times) > 0).all():
                cause = "the path's times do not rise, or do not fit its points."
                raise MotiondbError(f"{cause} Give a later time for each point.")
            for time in (self.times[0], self.times[-1]):
                require_between("a path's time", time, 0, MAX_SECONDS, "seconds")

    @cached_property
    def marks(self) -> Floats:
        """Metres along the path at each point."""
        places = ground.planar(np.array(self.points))
        return np.cumsum(np.abs(np.diff(places, prepend=places[0])))

    def line(self, space: Space, spacing: float = GUIDE_SPACING) -> Floats:
        """Evenly spaced points (count, 2) along the path as given, as inside x and z."""
        points = np.array(self.points) @ space.ground_matrix
        along = np.linspace(0, self.marks[-1], round(self.marks[-1] / spacing) + 2)
        return np.column_stack([np.interp(along, self.marks, axis) for axis in points.T])

    def headings(self, guide: Guide, along: Floats, fps: float) -> Floats:
        """The way to face in radians, for frames that are this far along `guide`."""
        ahead = guide.at(along)[1]
        if self.facings is not None:
            given = np.radians(np.array(self.facings, float))
            given[np.isfinite(given)] = np.unwrap(given[np.isfinite(given)])
            where = along if self.times is None else np.arange(len(along)) / fps
            rows = guide.marks if self.times is None else np.array(self.times)
            wanted, reach = np.interp(where, rows, given), round(TURNING_SECONDS * fps)
            for row in np.flatnonzero(np.isfinite(given)):  # one between two free rows counts too
                frame = int(np.searchsorted(where, rows[row]))
                near = wanted[max(frame - reach, 0) : frame + reach]
                near[np.isnan(near)] = given[row]
            ahead = np.where(np.isfinite(wanted), np.exp(1j * np.nan_to_num(wanted)), ahead)
        return signals.smooth(
            np.unwrap(np.angle(ahead)), TURNING_SECONDS * fps / 2, level_ends=True
        )

    def guide(self, space: Space) -> Guide:
        line = self.line(space)
        # Blurring the heading keeps even a reversal walkable, where blurring places leaves a cusp.
        # The drift that this causes is then taken back, over a longer stretch.
        sigma = self.rounding / GUIDE_SPACING
        moves = np.diff(ground.planar(signals.smooth(line, sigma / 5)))
        headings = signals.smooth(np.unwrap(np.angle(moves)), sigma, level_ends=True)
        walked = np.concatenate([[0], np.cumsum(np.abs(moves) * np.exp(1j * headings))])
        drift = signals.smooth(line - ground.points_of(walked), SWING * sigma)
        rounded = walked + ground.planar(drift)
        travel = np.concatenate([[0], np.cumsum(np.abs(np.diff(rounded)))])
        along = np.linspace(0, travel[-1], max(2, round(travel[-1] / GUIDE_SPACING) + 1))
        places = np.interp(along, travel, rounded)
        ahead = np.gradient(places)
        marks = np.interp(self.marks, np.linspace(0, self.marks[-1], len(line)), travel)
        nominal = min(float(self.marks[-1]), ROUNDING_LOSS * float(travel[-1]))
        return Guide(
            places, np.exp(1j * np.angle(ahead)), max(float(along[1]), 1e-6), marks, nominal
        )


@dataclass(frozen=True, eq=False)
class Guide:
    """A path with its corners rounded, at even steps of `spacing`, as planar numbers."""

    places: ground.Planar
    directions: ground.Planar
    spacing: float
    marks: Floats  # metres along it where it passes each of the path's points
    nominal_length: float  # the path's own, which a speed refers to

    @property
    def length(self) -> float:
        return self.spacing * (len(self.places) - 1)

    def at(self, along: Floats) -> tuple[ground.Planar, ground.Planar]:
        """Places and unit directions. Past its ends, the guide runs straight on."""
        index = np.clip(np.rint(along / self.spacing), 0, len(self.places) - 1).astype(int)
        directions = self.directions[index]
        return self.places[index] + directions * (along - index * self.spacing), directions


@dataclass(frozen=True)
class CurveTarget(Checked):
    """One channel's values, straight between times. None leaves the time around it free."""

    channel: str
    times: tuple[float, ...]
    values: tuple[float | None, ...]

    def __post_init__(self) -> None:
        quantity = channels.quantity(self.channel)
        if len(self.times) != len(self.values) or not (np.diff(self.times) > 0).all():
            cause = f"the times of '{self.channel}' do not rise, or do not fit its values."
            raise MotiondbError(f"{cause} Give one value for each time, in rising order.")
        if np.isnan(self.numbers).all():
            raise MotiondbError(f"'{self.channel}' has no values. Give some, or leave it out.")
        for time in (self.times[0], self.times[-1]):
            require_between("a curve's time", time, 0, MAX_SECONDS, "seconds")
        for value in (np.nanmin(self.numbers), np.nanmax(self.numbers)):
            require_between(self.channel, float(value), *quantity.limits, quantity.unit)

    @cached_property
    def numbers(self) -> Floats:
        return np.array(self.values, float)

    def at(self, times: Floats, hold: float = 0.0) -> Floats:
        """The values at evenly spaced `times`, and NaN where it is free.

        A value with no neighbour falls on the nearest time, and on any other within `hold`.
        """
        wanted = np.interp(times, self.times, self.numbers, left=np.nan, right=np.nan)
        given = np.pad(np.isfinite(self.numbers), 1)
        spacing = times[1] - times[0] if len(times) > 1 else 1.0
        for start, stop in signals.runs(given):
            first, last = self.times[start - 1], self.times[stop - 2]
            if last - first < spacing and first < times[-1] + spacing:
                away = np.abs(times - first)
                wanted[away <= max(hold, away.min())] = self.numbers[start - 1]
        return wanted
