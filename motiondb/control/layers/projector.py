"""Projector: the capture that tells layers what is natural, and how far each joint turns."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from motiondb.control.layers import limits, windows
from motiondb.control.layers.clips import on_body
from motiondb.control.trajectories import key_joints
from motiondb.database.clip_motions import sample_of
from motiondb.database.database import Database
from motiondb.errors import MotiondbError, held_warnings, require_between
from motiondb.joins.live.cast import Records
from motiondb.kernels import Floats
from motiondb.motion import faults, ground, signals
from motiondb.motion.contacts import find_floor
from motiondb.motion.labelling import TRAVEL_SECONDS
from motiondb.motion.motion import Motion
from motiondb.motion.resample import resample
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import Skeleton
from motiondb.progress import tell

MOST_SECONDS = 400.0  # of each source; a search takes longer with more
STRETCH_SECONDS = 8.0
LEAST_FRAMES = 4


class Knowledge(NamedTuple):
    windows: windows.Windows
    slots: Records


class Projector:
    """What Layers know of natural poses, from databases and motions of any rig. Many may share it.

    A request within `leeway_metres` of a captured window is followed, and one further off is drawn
    back. Joints turn as far as they do in the capture, and `slack_degrees` more. Of a source that
    is longer than 400 s, stretches that are spread over it are used.
    """

    def __init__(
        self, *capture: Database | Motion, leeway_metres: float = 0.3, slack_degrees: float = 10.0
    ) -> None:
        if not capture or not all(isinstance(own, Database | Motion) for own in capture):
            raise MotiondbError("a projector needs capture. Give each Database or Motion apart.")
        require_between("leeway_metres", leeway_metres, 0, 100, "metres")
        require_between("slack_degrees", slack_degrees, 0, 180, "degrees")
        self.capture = tuple(dict.fromkeys(capture))
        self.leeway_metres, self.slack_degrees = float(leeway_metres), float(slack_degrees)
        self._known: dict[Skeleton, Knowledge] = {}

    def beyond_limits(self, motion: Motion) -> Floats:
        """(frames, joints): the degrees by which each joint of a result is outside its limits."""
        return np.degrees(limits.beyond(self._on(motion).slots, motion))

    def _sample(self) -> Motion:
        first = self.capture[0]
        return sample_of(first) if isinstance(first, Database) else first

    def _on(self, body: Motion) -> Knowledge:
        skeleton = body.skeleton
        if skeleton not in self._known:
            parts = [part for source in self.capture for part in _stretches(source)] or [body]
            clips: list[Motion] = []
            for part in parts:
                tell("Studying the capture", len(clips), len(parts))
                with held_warnings():  # of joints that nothing drives, which a layer tells of
                    own = resample(on_body(part, body), windows.FPS)
                track = ground.find_track(own, TRAVEL_SECONDS)
                clips.append(
                    ground.in_place(own, track, find_floor(own), [ground.body_joint(skeleton)])
                )
            tell("Studying the capture", len(clips), len(parts))
            rotations = np.vstack([clip.rotations for clip in clips])
            translations = np.vstack([clip.translations for clip in clips])
            poses = Motion(skeleton, rotations, translations, windows.FPS)
            slots = limits.limits_of(
                poses, math.radians(self.slack_degrees), body_size(skeleton, body)
            )
            self._known[skeleton] = Knowledge(
                windows.windows_of(clips, key_joints(skeleton)), slots
            )
        return self._known[skeleton]


def _stretches(source: Database | Motion) -> list[Motion]:
    """Without glitches, and at most MOST_SECONDS in all."""
    if isinstance(source, Motion):
        runs = signals.runs(faults.sound_frames(source))
    else:
        runs = [
            (clip.start + start, clip.start + stop)
            for clip in source.clips
            for start, stop in signals.runs(source.sound[clip.start : clip.stop])
        ]
    runs = [(start, stop) for start, stop in runs if stop - start >= min(LEAST_FRAMES, len(source))]
    if (total := sum(stop - start for start, stop in runs)) > MOST_SECONDS * source.fps:
        most = round(STRETCH_SECONDS * source.fps)
        runs = [
            (at, min(at + most, stop)) for start, stop in runs for at in range(start, stop, most)
        ]
        count = int(len(runs) * MOST_SECONDS * source.fps / total)
        runs = [runs[number] for number in np.linspace(0, len(runs) - 1, count).astype(int)]
    if isinstance(source, Motion):
        return [source[start:stop] for start, stop in runs]
    return [source.take(start, stop).placed() for start, stop in runs]
