"""The track that the root is meant to take through the stops."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from motiondb.decode import strides
from motiondb.decode.scene import OFF_PATH_METRES, Scene
from motiondb.decode.stops import Choices, Stop
from motiondb.decode.wayfinding import length_of
from motiondb.errors import MotiondbError
from motiondb.kernels import Floats
from motiondb.motion import ground, signals

TURNING_SECONDS = 1.0  # to come round to a key's facing beside a path, and back


def travel(
    scene: Scene, stops: Sequence[Stop], frames: int, choices: Choices
) -> tuple[Floats, Floats]:
    """The track (frames + 1, 3), with NaN where it is free, and the metres along any path."""
    track = np.full((frames + 1, 3), np.nan)
    along: Floats = np.zeros(frames + 1)
    placed = [stop for stop in stops if stop.place is not None]
    if scene.demands.travel is not None and not scene.route:
        track[:] = scene.demands.travel.take(np.arange(frames + 1), axis=0, mode="clip")
    elif scene.route:
        guide = scene.route.guide
        along = (
            np.interp(np.arange(frames + 1) / scene.fps, *scene.timetable)
            if scene.scripted
            else _along(scene, placed, frames)
        )
        track[:, :2] = ground.points_of(guide.at(along)[0])
        track[:, 2] = scene.route.path.headings(guide, along, scene.fps)
    else:
        for start, goal in pairwise(placed):
            track[start.after : goal.frame + 1] = _stride(
                scene, start, goal, choices.get(("style", goal.number))
            )
        for stop in (stop for stop in placed if stop.beat.fixed):
            track[stop.frame : stop.after + 1] = stop.track()
        if placed:
            _carry_on(scene, track, placed[0], 0)
            _carry_on(scene, track, placed[-1], -1)
        return track, along
    _through(scene, track, stops)
    return track, along


def _stride(scene: Scene, start: Stop, goal: Stop, style: int | None) -> Floats:
    corners, ends = scene.way(start, goal), (start.end(-1, scene.fps), goal.end(0, scene.fps))
    scene.require_reachable(start, goal, length_of(corners))
    for own in strides.STYLES if style is None else [style]:
        if (track := scene.stride(*ends, goal.frame - start.after, own)) is not None:
            return track
    raise MotiondbError(
        f"the way to {goal.beat.name} cannot keep clear. Leave more room around it."
    )


def _carry_on(scene: Scene, track: Floats, stop: Stop, side: int) -> None:
    """Straight on before the first stop (0) or after the last (-1), unless a clip ends there."""
    at, end = stop.after if side else stop.frame, stop.end(side, scene.fps)
    frames = np.arange(at, len(track)) if side else np.arange(at + 1)
    if not stop.beat.fixed:
        heading = track[at, 2] if np.isfinite(track[at, 2]) else end.facing or 0.0
        speed = (stop.beat.usual_speed or scene.pace) if end.speed is None else end.speed
        places = end.place + speed * (frames - at) / scene.fps * np.exp(1j * heading)
        track[frames] = ground.track_of(places, np.full(len(frames), heading))


def _through(scene: Scene, track: Floats, stops: Sequence[Stop]) -> None:
    """Ease a given track over to the stops' own places and facings."""
    known: list[dict[int, float]] = [{}, {}, {}]
    for stop in stops:
        own = track[stop.frame].copy()
        own[:2] = own[:2] if stop.place is None else (stop.place.imag, stop.place.real)
        own[2] += 0 if stop.facing is None else ground.wrapped(stop.facing - own[2])
        if (gap := float(np.hypot(*(own - track[stop.frame])[:2]))) > 2 * OFF_PATH_METRES:
            cause = (
                f"{stop.beat.name} is {gap:.1f} m from where the body is asked to be at that time."
            )
            raise MotiondbError(f"{cause} Change one of them.")
        if stop.beat.fixed:
            stop.place, stop.facing = complex(own[1], own[0]), float(own[2])
        rows = stop.track() if stop.beat.fixed else own[None]
        for column, frames in enumerate(known):
            if stop.beat.fixed or (stop.facing if column == 2 else stop.place) is not None:
                change = rows[:, column] - track[stop.frame : stop.after + 1, column]
                frames |= dict(enumerate(change.tolist(), stop.frame))
    every = np.arange(len(track))
    for column, frames in enumerate(known):
        fixed = np.isin(every, list(frames))
        rests = np.flatnonzero(~signals.widened(fixed, round(TURNING_SECONDS * scene.fps)))
        if rows_of := sorted((dict.fromkeys(rests.tolist(), 0.0) | frames).items()):
            track[:, column] += np.interp(every, *np.array(rows_of).T)


def _along(scene: Scene, placed: Sequence[Stop], frames: int) -> Floats:
    fps, (times, metres), along = scene.fps, scene.timetable, np.zeros(frames + 1)
    for start, goal in pairwise(placed):
        assert start.along is not None and goal.along is not None and start.place is not None
        # A clip's own travel counts along the path.
        gained = ((start.end(-1, fps).place - start.place) / scene.on_path(start.along)[1]).real
        left = min(start.along + max(gained, 0), goal.along)
        along[start.frame : start.after + 1] = np.linspace(start.along, left, start.beat.frames + 1)
        scene.require_reachable(start, goal, goal.along - left)
        # Progress is measured in the route's own time, so that it still brakes for corners.
        first, last = np.interp([left, goal.along], metres, times) * scene.pace
        beyond = goal.along - max(left, min(goal.along, metres[-1]))
        speeds = start.end(-1, fps).speed, goal.end(0, fps).speed
        covered = strides.progress(
            last - first + beyond, goal.frame - start.after, fps, speeds, scene.pace
        )
        own = np.interp((first + covered) / scene.pace, times, metres)
        along[start.after : goal.frame + 1] = np.maximum(own, left) + np.maximum(
            covered - last + first, 0
        )
        along[goal.frame :] = goal.along
    return along
