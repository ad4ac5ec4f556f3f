"""Scene: what the planning of a directed query knows before any choice is made."""

from __future__ import annotations

from functools import cache, cached_property

import numpy as np

from motiondb.database.database import Database
from motiondb.decode import strides
from motiondb.decode.columns import size_of
from motiondb.decode.constraint import Demands
from motiondb.decode.lattices import TEMPO_RANGE
from motiondb.decode.pacing import pace_limits, speed_range, usual_pace
from motiondb.decode.route import Route
from motiondb.decode.stops import STOPPED_SPEED, Stop
from motiondb.decode.strides import End
from motiondb.decode.wayfinding import Floor, curving, length_of
from motiondb.errors import MotiondbError
from motiondb.kernels import Floats
from motiondb.motion import ground, signals

CLEARANCE_METRES = 0.4  # for an adult: half its width, and room to cut a corner
OFF_PATH_METRES = 0.6
TOO_SLOW, WAITING_SECONDS = 0.8, 0.7
TOO_FAST = 1.1  # times the fastest that the capture can be played


class Scene:
    def __init__(
        self, db: Database, demands: Demands, route: Route | None, seconds: float | None
    ) -> None:
        self.db, self.fps, self.demands = db, db.fps, demands
        self.route, self.seconds = route, seconds
        self.pace = route.pace if route else usual_pace(db, demands.allowed)
        self.fastest = speed_range(db, demands.tempo)[1]
        clearance = CLEARANCE_METRES * size_of(db)
        self.floor = Floor(demands.obstacles, db.skeleton.space, clearance)
        timed = route is not None and bool(route.path.times or demands.speed)
        self.scripted = timed or demands.travel is not None  # so beats cannot change the travel
        # Each trial plans the whole result again, and most of its ways are as they were.
        self.stride = cache(self._stride)
        self._curved = cache(self._curved_length)
        self._ways: dict[tuple[complex, complex], ground.Planar | None] = {}

    @cached_property
    def timetable(self) -> tuple[Floats, Floats]:
        assert self.route is not None
        return self.route.timetable(self.demands.speed)

    def on_path(self, along: float) -> tuple[complex, complex]:
        """The place and direction that many metres along the route."""
        assert self.route is not None
        place, direction = self.route.guide.at(np.array(along))
        return complex(place), complex(direction)

    def way(self, start: Stop, goal: Stop) -> ground.Planar:
        """The corners of the shortest way that keeps clear."""
        ends = start.end(-1, self.fps).place, goal.end(0, self.fps).place
        if ends not in self._ways:
            for row, end in np.argwhere(self.floor.gaps(np.array(ends)) <= 0).tolist():
                cause = (
                    f"{(start, goal)[end].beat.name} is inside {self.floor.obstacles[row].name}."
                )
                raise MotiondbError(f"{cause} Move one of them.")
            self._ways[ends] = self.floor.way(*ends)
        if (corners := self._ways[ends]) is None:
            cause = f"no way {2 * self.floor.clearance:.1f} m wide leads from {start.beat.name}"
            raise MotiondbError(f"{cause} to {goal.beat.name}. Leave a gap between the obstacles.")
        return corners

    def usual_seconds(self, start: Stop, goal: Stop) -> float:
        """How long the way between two stops takes at an easy pace, or 0 if it is no way at all."""
        ends = start.end(-1, self.fps), goal.end(0, self.fps)
        slowing = sum(end.speed == 0 for end in ends) * strides.RAMP_SECONDS / 2
        if self.route and start.along is not None and goal.along is not None:
            times, along = self.timetable
            first, last = np.interp([start.along, goal.along], along, times)
            return float(last - first + slowing) * (goal.along > start.along + 0.02)
        if (length := length_of(self.way(start, goal))) < strides.NEAR_METRES:
            return 0.0
        pace = float(np.mean([*(end.speed for end in ends if end.speed), self.pace][:2]))
        curved = self._curved(*ends, pace)
        return (
            curved / pace + slowing
            if curved < 2 * length + 2
            else length / pace + 2 * strides.RAMP_SECONDS
        )

    def _curved_length(self, start: End, goal: End, pace: float) -> float:
        radius = strides.TURN_SECONDS[strides.TIGHT] * pace
        return length_of(
            curving(self._corners(start, goal), start.direction, goal.direction, radius)
        )

    def _stride(self, start: End, goal: End, frames: int, style: int) -> Floats | None:
        corners = self._corners(start, goal)
        return strides.stride(start, goal, frames, self.fps, self.pace, style, self.floor, corners)

    def _corners(self, start: End, goal: End) -> ground.Planar:
        corners = self._ways[start.place, goal.place]
        assert corners is not None  # `way` has been asked first
        return corners

    def require_reachable(self, start: Stop, goal: Stop, metres: float) -> None:
        seconds = max(goal.frame - start.after, 1) / self.fps
        fastest = max(self.fastest, start.end(-1, self.fps).speed or 0)
        if metres > TOO_FAST * fastest * seconds + strides.NEAR_METRES:
            cause = (
                f"{goal.beat.name} cannot be reached: it is {metres:.1f} m from {start.beat.name} "
                f"and {seconds:.2f} s later, which needs {metres / seconds:.1f} m/s, and "
                f"{pace_limits(self.db)}."
            )
            remedy = "Give it more time, or move it." if self.fastest else "Add clips that travel."
            raise MotiondbError(f"{cause} {remedy}")
        if metres < TOO_SLOW * self._slowest * seconds and seconds > strides.RAMP_SECONDS:
            cause = (
                f"{goal.beat.name} is {metres:.1f} m from {start.beat.name} and {seconds:.2f} s "
                f"later, but what the tags allow neither stands nor goes slower than "
                f"{self._slowest:.1f} m/s."
            )
            raise MotiondbError(f"{cause} Give it less time, or allow more.")

    @cached_property
    def _slowest(self) -> float:
        """The least pace that the tags leave, or 0 if they leave a way to wait."""
        db, allowed = self.db, self.demands.allowed
        if allowed is None or not len(speeds := db.travel_speeds(allowed)):
            return 0.0
        if signals.lasting(
            allowed & (db.speeds < STOPPED_SPEED / 2), WAITING_SECONDS * db.fps
        ).any():
            return 0.0
        return float(np.percentile(speeds, 15)) * (self.demands.tempo or TEMPO_RANGE)[0]
