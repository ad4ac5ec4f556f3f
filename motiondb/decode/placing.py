"""Guessing a place, facing and speed for each stop where the root's track needs one."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.decode import strides
from motiondb.decode.columns import EVERY, places_of
from motiondb.decode.scene import Scene
from motiondb.decode.stops import Stop
from motiondb.decode.timing import LEAST_GAP_SECONDS
from motiondb.decode.wayfinding import SPACING, evenly
from motiondb.motion import ground

ARM_ROOM = 0.75  # standing nearer than the pose does leaves the arm something to stretch by
REACH_HEIGHT_METRES = 0.05  # as bad as 1 m/s of speed, or as a hand 0.3 m further back


def place(scene: Scene, stops: Sequence[Stop], frames: int) -> None:
    if scene.scripted or not any(stop.place is not None or stop.beat.reach for stop in stops):
        return
    fps, came = scene.fps, None
    before: Stop | None = None
    for at, stop in enumerate(stops):
        beat, later = stop.beat, stops[at + 1 :]
        goal = next((one for one in later if one.place is not None), None)
        if stop.own_speed(fps) == 0 and not beat.fixed:
            stop.speed = 0.0
        if stop.place is None and beat.reach and not scene.route:
            _stand_to_reach(scene, stop, before)
        elif stop.place is None and before and _needs_place(stop, before, goal):
            playing = sum(one.beat.frames for one in later[: later.index(goal)]) if goal else 0
            _on_the_way(scene, stop, before, goal, came, playing)
        if stop.place is None:
            continue
        came = _direction(scene, before, stop, -1) if before else None
        going = _direction(scene, stop, goal, 0) if goal and not beat.fixed else None
        if beat.fixed and stop.facing is None:
            stop.facing = _clip_facing(stop, before, goal, came, fps)
        if stop.speed is None and not beat.fixed:
            stop.speed = _speed_at(scene, stop, before is not None, goal, later, frames)
        if stop.facing is None and stop.speed != 0 and came is not None and going is not None:
            stop.facing = came + ground.wrapped(going - came) / 2  # it passes through in a curve
        before = stop


def _needs_place(stop: Stop, before: Stop, goal: Stop | None) -> bool:
    """After a clip, a body with nowhere to go is left free."""
    if stop.facing is not None:
        return True
    return bool(stop.beat.fixed or stop.speed is not None) and bool(goal or not before.beat.fixed)


def _clip_facing(
    stop: Stop, before: Stop | None, goal: Stop | None, came: float | None, fps: float
) -> float:
    """A clip goes on in the direction that the body came from, or faces as the body did."""
    if came is None and before is not None:
        return before.end(-1, fps).facing or 0.0
    if came is None and goal is not None:
        came = float(np.angle(goal.end(0, fps).place - stop.end(0, fps).place))
    return (came or 0.0) - stop.end(0, fps).veer


def _direction(scene: Scene, start: Stop, goal: Stop, end: int) -> float | None:
    """Of the way's first (0) or last (-1) stretch."""
    if scene.route:
        along = (start, goal)[end].along
        return None if along is None else float(np.angle(scene.on_path(along)[1]))
    move = np.diff(scene.way(start, goal))
    return float(np.angle(move[end])) if np.abs(move).sum() > strides.NEAR_METRES else None


def _speed_at(
    scene: Scene, stop: Stop, arrives: bool, goal: Stop | None, later: Sequence[Stop], frames: int
) -> float | None:
    """0 where the body stays or has time to spare, and otherwise whatever comes."""
    if goal is None:
        moves_on = any(one.own_speed(scene.fps) for one in later[:1])
        return None if moves_on or frames - stop.frame <= LEAST_GAP_SECONDS * scene.fps else 0.0
    spare = (goal.frame - stop.frame) / scene.fps - strides.RAMP_SECONDS / 2
    return (
        0.0
        if arrives and scene.usual_seconds(stop, goal) < max(strides.LEAST_PACE * spare, 0.1)
        else None
    )


def _on_the_way(
    scene: Scene, stop: Stop, before: Stop, goal: Stop | None, came: float | None, playing: int
) -> None:
    """A timed stop takes its share of the way to the goal. Another is where the body is."""
    fps, own = scene.fps, stop.own_speed(scene.fps) or 0.0
    seconds, share = (stop.frame - before.after) / fps, 0.0
    if goal and stop.beat.times:
        share = seconds / (seconds + max(goal.frame - stop.after - playing, 1) / fps)
    elif before.speed is None and not before.beat.fixed:
        before.speed = own
    leaving = before.end(-1, fps)
    metres = seconds * (own + (leaving.speed or 0)) / 2
    if scene.route and before.along is not None:
        room = np.inf if goal is None or goal.along is None else goal.along - before.along
        stop.along = before.along + (share * room if share else min(metres, room))
        stop.place = scene.on_path(stop.along)[0]
    elif goal and share:
        line = evenly(scene.way(before, goal))
        track = stop.beat.fixed.take.track if stop.beat.fixed else np.zeros((1, 3))
        left = len(line) - 1 - np.hypot(*(track[-1] - track[0])[:2]) / SPACING
        stop.place = complex(line[round(share * max(left, 0))])
    else:
        ahead = (came or 0.0) if leaving.direction is None else leaving.direction
        stop.place = leaving.place + metres * np.exp(1j * ahead)
        if stop.facing is None and metres <= strides.NEAR_METRES:
            stop.facing = ahead if leaving.facing is None else leaving.facing


def _stand_to_reach(scene: Scene, stop: Stop, before: Stop | None) -> None:
    """Where a calm captured pose with the joint at that height, and out in front, would be."""
    assert stop.beat.reach is not None
    db, (joint, goal) = scene.db, stop.beat.reach
    places, spot = places_of(db, joint).columns(EVERY).T, complex(goal[2], goal[0])
    unfit = (
        np.abs(places[:, 1] + db.floor - goal[1]) / REACH_HEIGHT_METRES
        + db.speeds
        - 3 * places[:, 2]
    )
    own = complex(ground.planar(places[np.where(db.sound, unfit, np.inf).argmin(), ::2]))
    leaving = before.end(-1, scene.fps) if before else strides.End(spot - own, 0.0)
    if stop.facing is None:
        near = abs(spot - leaving.place) < abs(own) + strides.NEAR_METRES
        stop.facing = (
            leaving.facing
            if near and leaving.facing is not None
            else float(np.angle(spot - leaving.place))
        )
    stop.place = spot - ARM_ROOM * own * np.exp(1j * stop.facing)
