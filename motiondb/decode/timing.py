"""Giving each beat a frame."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.decode.beats import Beat
from motiondb.decode.scene import OFF_PATH_METRES, Scene
from motiondb.decode.stops import Choices, Stop
from motiondb.errors import MotiondbError
from motiondb.plan.targets import require_length

# The seconds to try between beats where no time or distance says. The first is the guess.
PAUSES = (1.0, 0.4, 0.7, 1.4, 2.0, 3.0)
SLOWER = (1.0, 0.85, 1.25)  # times the usual time for a way
MOST_TIMES, TIME_SPACING = 8, 0.15  # that are tried within a range
LEAST_GAP_SECONDS = 0.1


def timed(scene: Scene, beats: Sequence[Beat], choices: Choices) -> tuple[list[Stop], int]:
    """The stops, and the result's length in frames."""
    stops = [
        Stop(beat, at, 0, beat.place, beat.facing, beat.speed) for at, beat in enumerate(beats)
    ]
    if scene.route:
        _onto_path(scene, stops)
    reaching = {
        one: one.beat.reach[1]
        for one in stops
        if one.beat.reach and one.place is None and not scene.route
    }
    for stop, (x, _, z) in reaching.items():  # near enough for the time that it takes to get there
        stop.place = complex(z, x)
    fps, placed, before = scene.fps, None, None
    walking = scene.timetable[0][-1] + 1 / fps if scene.route and scene.scripted else 0
    length = round((scene.seconds or max(scene.demands.seconds, walking)) * fps)
    for stop in stops:
        frames = list(
            dict.fromkeys(round(time * fps) for time in _times(scene, stop, before, placed, length))
        )
        stop.options = len(frames)
        stop.frame = frames[choices.get(("time", stop.number), 0) % len(frames)]
        _require_after(stop, before, fps)
        if placed and stop.place is not None and (usual := scene.usual_seconds(placed, stop)):
            stop.hurry = usual * fps / max(stop.frame - placed.after, 1)
        elif before and not stop.beat.times:  # a short pause hurries the join, and a long one drags
            stop.hurry = (PAUSES[0] * fps / max(stop.frame - before.after, 1)) ** 0.55
        before, placed = stop, placed if stop.place is None else stop
    for stop in reaching:
        stop.place = None
    needed = max((stop.frame + max(stop.beat.frames, 1) for stop in stops), default=1)
    if scene.seconds and needed > length + 1:
        cause = f"{stops[-1].beat.name} lasts until {needed / fps:.2f} s, after the result's end."
        raise MotiondbError(f"{cause} Move it, or give more --seconds.")
    require_length(max(length, needed) / fps)
    return stops, max(length, needed)


def _times(
    scene: Scene, stop: Stop, before: Stop | None, placed: Stop | None, length: int
) -> list[float]:
    """Those that are worth trying, with the likeliest first."""
    beat, free = stop.beat, before.after / scene.fps if before else 0.0
    gaps = [*PAUSES] if before else [0.0]
    if placed and stop.place is not None and (usual := scene.usual_seconds(placed, stop)) > 0:
        # Beats on the way take none of the walk's time, unless a clip stops it.
        walking = before and before is not placed and not before.beat.fixed
        walked = (before.frame - placed.after) / scene.fps if before and walking else 0
        factors = SLOWER[:1] if scene.route else SLOWER
        gaps = [max(usual * factor - walked, PAUSES[1]) for factor in factors]
        gaps += [usual + PAUSES[-1]] * (before is not placed)  # a clip may carry the body away
    if beat.at_end and length:
        last = (length - max(beat.frames, 1)) / scene.fps
        return [last] if scene.seconds or last > free else [free + gap for gap in gaps]
    if beat.times is None:
        return [free + gap for gap in gaps]
    low, high = beat.times
    low = min(max(low, free + LEAST_GAP_SECONDS * bool(before)), high)
    count = min(MOST_TIMES, int((high - low) / TIME_SPACING) + 2)
    return [min(max(free + gaps[0], low), high), *np.linspace(low, high, count)]


def _require_after(stop: Stop, before: Stop | None, fps: float) -> None:
    if stop.frame < 0:
        raise MotiondbError(f"{stop.beat.name} lasts longer than the result. Give more --seconds.")
    if before is not None:
        room = round(LEAST_GAP_SECONDS * fps) * bool(before.beat.fixed and stop.beat.fixed)
        if stop.frame < (free := max(before.after + room, before.frame + 1)):
            cause = f"{stop.beat.name} is at {stop.frame / fps:.2f} s, but {before.beat.name}"
            raise MotiondbError(
                f"{cause} needs the time until {free / fps:.2f} s. Move one of them."
            )


def _onto_path(scene: Scene, stops: Sequence[Stop]) -> None:
    assert scene.route is not None
    guide, path, passed = scene.route.guide, scene.route.path, 0.0
    for stop in stops:
        if stop.beat.along is not None:
            if stop.beat.along > path.marks[-1] + 0.01:
                cause = f"{stop.beat.name} is {stop.beat.along:g} m along the path"
                raise MotiondbError(f"{cause}, which is {path.marks[-1]:.1f} m long. Give less.")
            stop.along = float(np.interp(stop.beat.along, path.marks, guide.marks))
        if stop.place is not None:
            first = min(int(passed / guide.spacing), len(guide.places) - 1)
            gaps = np.abs(guide.places[first:] - stop.place)
            gap = (
                gaps.min() if stop.along is None else abs(scene.on_path(stop.along)[0] - stop.place)
            )
            if gap > OFF_PATH_METRES:
                cause = (
                    f"{stop.beat.name} is {gap:.1f} m from the part of the path that it falls on."
                )
                raise MotiondbError(f"{cause} Move it, or draw the path through it.")
            near = np.flatnonzero(gaps < gaps.min() + 0.1)  # of several passes, the next one
            near = near[near < near[0] + 1 / guide.spacing]
            stop.along = (
                (first + near[gaps[near].argmin()]) * guide.spacing
                if stop.along is None
                else stop.along
            )
        if stop.along is not None:
            if stop.along < passed - OFF_PATH_METRES:
                cause = f"{stop.beat.name} is earlier on the path than the key before it."
                raise MotiondbError(f"{cause} Put them in order.")
            passed = max(passed, stop.along)
            stop.place = scene.on_path(stop.along)[0] if stop.place is None else stop.place
