"""Putting beats in order, with those that are implied, and those at one instant made one."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.decode.beats import Beat
from motiondb.decode.scene import OFF_PATH_METRES, Scene
from motiondb.decode.timing import PAUSES


def ordered(scene: Scene) -> list[Beat]:
    """By time, where one with none follows its predecessor."""
    beats, keys = sorted(scene.demands.beats, key=lambda beat: beat.implied and beat.at_end), [0.0]
    for beat in beats:
        keys.append(np.inf if beat.at_end else beat.times[0] if beat.times else keys[-1])
    in_order = [beats[at] for at in np.argsort(keys[1:], kind="stable").tolist()]
    if not scene.scripted:
        in_order = _with_path_ends(scene, in_order) if scene.route else _with_start(in_order)
    merged: list[Beat] = []
    for beat in in_order:
        if merged and _coincide(scene, merged[-1], beat):
            merged[-1] = merged[-1].with_(beat)
        else:
            merged.append(beat)
    return merged


def _with_start(beats: list[Beat]) -> list[Beat]:
    """The body starts at the origin, unless a key says where."""
    first = next((beat for beat in beats if beat.place is not None or beat.reach), None)
    if first is None or first.floor is not None:
        return beats
    if not beats[0].at_end and not (beats[0].times and beats[0].times[1] > 0):
        return beats if beats[0] is first else [replace(beats[0], place=0j), *beats[1:]]
    return [Beat("the start", (0, 0), place=0j, implied=True), *beats]


def _with_path_ends(scene: Scene, beats: list[Beat]) -> list[Beat]:
    """The path ends before the last beats that have no place, and no time while it is walked."""
    assert scene.route is not None
    stands = any(beat.implied and beat.at_end for beat in beats)
    beats = [beat for beat in beats if not (beat.implied and beat.at_end)]
    arrival, last = scene.seconds or scene.timetable[0][-1], len(beats)
    for beat in reversed(beats):
        if (
            beat.place is not None
            or beat.along is not None
            or (beat.times or [np.inf])[0] < arrival
        ):
            break
        last -= 1
    ending = Beat(
        "the path's end",
        along=scene.route.path.marks[-1],
        speed=0.0 if stands else None,
        implied=True,
    )
    if scene.seconds:  # the path takes the time that what follows it leaves
        after = [
            beat.frames / scene.fps + PAUSES[0]
            for beat in beats[last:]
            if beat.fixed or not beat.at_end
        ]
        time = max(scene.seconds - sum(after), 0)
        ending = replace(ending, times=(time, time)) if after else replace(ending, at_end=True)
    return [
        Beat("the path's start", (0, 0), along=0.0, implied=True),
        *beats[:last],
        ending,
        *beats[last:],
    ]


def _coincide(scene: Scene, first: Beat, second: Beat) -> bool:
    if first.times and second.times:
        return bool(np.ptp([*first.times, *second.times]) * scene.fps < 0.5)
    if second.at_end and (first.at_end or (first.implied and not first.times)):
        return not first.fixed and (not second.fixed or not first.at_end)
    if (
        scene.route
        and second.implied
        and second.along
        and first.times != (0, 0)
        and not first.fixed
    ):
        end = scene.route.guide.places[-1]
        there = first.place is not None and abs(first.place - end) < OFF_PATH_METRES
        return there or (first.along or 0) >= second.along
    return False
