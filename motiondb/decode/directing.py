"""A query with beats: choosing their times and the ways between them, then decoding each leg."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from motiondb.database.database import Database
from motiondb.decode.conduct import tracked_for
from motiondb.decode.constraint import Demands
from motiondb.decode.legs import Leg
from motiondb.decode.ordering import ordered
from motiondb.decode.placing import place
from motiondb.decode.route import Route
from motiondb.decode.scene import Scene
from motiondb.decode.search import Manner
from motiondb.decode.stops import Choices, Stop
from motiondb.decode.strides import STYLES
from motiondb.decode.timing import timed
from motiondb.decode.travelling import travel
from motiondb.errors import MotiondbError
from motiondb.kernels import Floats
from motiondb.motion import floor_places, ground
from motiondb.plan.hits import Mark, Pose, Reach
from motiondb.plan.plan import Piece

TRIAL_WIDTH = 60  # of the beam that compares options
HURRY_COST = 40.0  # a run costs less than a walk for being shorter, and this makes up for that
ROUNDABOUT_COST = 22.0  # of each radian that a way turns beyond what its ends need
GUIDING_SECONDS = 0.5  # between the marks that keep the root near a way that was found
GUIDING_METRES = {"given": 0.03, "found": 0.06}


def direct(
    db: Database, demands: Demands, route: Route | None, seconds: float | None, manner: Manner
) -> tuple[dict[str, Any], float]:
    """The fields of the plan, and its cost."""
    director = _Director(Scene(db, demands, route, seconds), manner)
    stops, track, along = director.planned(director.chosen())
    frames = len(track) - 1
    pieces: list[tuple[int, Piece]] = []
    cost, heading = 0.0, 0.0
    for leg in director.legs(stops, track, 0, frames):
        decoded = leg.decode(manner)
        pieces += [(leg.start, piece) for piece in leg.pieces(decoded, along if route else None)]
        cost, heading = cost + decoded.cost, decoded.heading if leg.start == 0 else heading
    for stop in stops:
        if stop.beat.fixed:
            own = round(float(along[stop.frame]), 3) if route else None
            pieces.append((stop.frame, replace(stop.beat.fixed.piece, along=own)))
    start = np.nan_to_num(track[0])
    if stops and stops[0].beat.fixed and stops[0].frame == 0:
        heading = start[2]
    hits = [
        replace(hit, time=round(stop.frame / db.fps, 6)) for stop in stops for hit in stop.beat.hits
    ]
    marks = [*(hit for hit in hits if isinstance(hit, Mark)), *director.guiding(stops, track)]
    return {
        "pieces": tuple(piece for _, piece in sorted(pieces, key=lambda pair: pair[0])),
        "floor": next((s.beat.floor for s in stops if s.beat.floor is not None), db.floor),
        "place": _on_ground(db, start),
        "facing": round(float(np.degrees(heading)), 2),
        "path": route.ending_at(float(along[frames - 1])) if route else None,
        "marks": tuple(sorted(marks, key=lambda mark: mark.time)),
        "poses": tuple(hit for hit in hits if isinstance(hit, Pose)),
        "reaches": tuple(hit for hit in hits if isinstance(hit, Reach)),
        "inserts": tuple(insert for stop in stops for insert in stop.beat.inserts),
    }, cost


class _Director:
    def __init__(self, scene: Scene, manner: Manner) -> None:
        self.scene, self.db, self.demands, self.manner = scene, scene.db, scene.demands, manner
        self.beats = ordered(scene)
        self.tracked = tracked_for(scene.db, scene.demands, scene.route, travelling=True)

    def planned(self, choices: Choices) -> tuple[list[Stop], Floats, Floats]:
        """The stops, the root's track, and its metres along any path."""
        stops, frames = timed(self.scene, self.beats, choices)
        place(self.scene, stops, frames)
        return stops, *travel(self.scene, stops, frames, choices)

    def legs(self, stops: Sequence[Stop], track: Floats, start: int, stop: int) -> Iterator[Leg]:
        fixed = [(one.frame, one.after) for one in stops if one.beat.fixed]
        edges = np.clip([start, *np.ravel(fixed), stop], start, stop).astype(int).tolist()
        for first, last in zip(edges[::2], edges[1::2], strict=True):
            if first < last:
                yield Leg(self.db, self.demands, self.tracked, stops, track, first, last)

    def chosen(self) -> Choices:
        """Beat by beat, the options that decode best."""
        choices = self._feasible()
        for number in range(len(self.beats)):
            stops = self.planned(choices)[0]
            placed = [stop for stop in stops[: number + 1] if stop.place is not None]
            styled = stops[number] in placed[1:] and not (self.scene.route or self.scene.scripted)
            for kind, count in (("time", stops[number].options), ("style", len(STYLES) * styled)):
                if count > 1:
                    trials = [choices | {(kind, number): option} for option in range(count)]
                    costs = [self._cost(trial, number, kind) for trial in trials]
                    choices = trials[costs.index(min(costs))]
        return choices

    def _feasible(self) -> dict[tuple[str, int], int]:
        """The first guesses or, if those clash, the earliest or latest times that do not."""
        ranged = [at for at, beat in enumerate(self.beats) if not beat.times or np.ptp(beat.times)]
        errors = []
        for option in (0, 1, -1):
            try:
                self.planned(choices := {("time", at): option for at in ranged})
            except MotiondbError as error:
                errors.append(error)
            else:
                return choices
        raise errors[0]

    def _cost(self, choices: Choices, number: int, kind: str) -> float:
        """Of the result around a beat, or infinite if these choices cannot be."""
        try:
            stops, track, _ = self.planned(choices)
        except MotiondbError:
            return np.inf
        before = [stop for stop in stops[:number] if kind == "time" or stop.place is not None]
        start, stop = before[-1].after if before else 0, stops[number].frame + 1
        cost = HURRY_COST * np.log(stops[number].hurry) ** 2
        following = next(iter(stops[number + 1 :]), None)
        if kind == "style":
            turns = np.diff(np.unwrap(track[start:stop, 2]))
            cost += ROUNDABOUT_COST * (
                np.nansum(np.abs(turns)) - abs(ground.wrapped(np.nansum(turns)))
            )
        elif following and (following.beat.times or following.beat.at_end):
            stop = following.frame + 1  # a later time leaves it less
        elif self.scene.seconds or self.scene.scripted:
            stop = len(track) - 1
        manner = replace(self.manner, width=TRIAL_WIDTH)
        return cost + sum(leg.decode(manner).cost for leg in self.legs(stops, track, start, stop))

    def guiding(self, stops: Sequence[Stop], track: Floats) -> list[Mark]:
        """Loose marks, for the places that the planner chose."""
        given, fps = self.demands.travel is not None, self.db.fps
        if self.scene.route:
            return []
        frames = {stop.frame for stop in stops if stop.frame == 0 and not stop.beat.reach}
        reach = round(GUIDING_SECONDS * fps / 2)
        if given or self.demands.obstacles:
            frames |= {*range(0, len(track) - 1, 2 * reach), len(track) - 2}
        for stop in stops:
            if any(isinstance(hit, Mark) and hit.place for hit in stop.beat.hits):
                frames -= {*range(stop.frame - reach, stop.after + reach)}
        return [
            Mark(
                "the way",
                round(frame / fps, 6),
                _on_ground(self.db, track[frame]),
                round(float(np.degrees(ground.wrapped(track[frame, 2]))), 2) if given else None,
                GUIDING_METRES["given" if given else "found"],
            )
            for frame in sorted(frames)
            if np.isfinite(track[frame]).all()
        ]


def _on_ground(db: Database, root: Floats) -> tuple[float, float]:
    first, second = floor_places.outside(db.skeleton.space, complex(ground.planar(root)))
    return round(first, 4) + 0.0, round(second, 4) + 0.0
