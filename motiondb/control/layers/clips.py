"""A clip as a source: its pose and trajectories at any moment, once or in a loop."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from motiondb.control import gait
from motiondb.control.layers.body import ROOT, Feed
from motiondb.control.trajectories import KEYS, key_joints
from motiondb.errors import MotiondbError
from motiondb.joins.excerpts import Excerpt
from motiondb.joins.live.springs import catmull_rom, clamped, put, toward, unit
from motiondb.joins.stitcher import stitch
from motiondb.joins.studies import study_of
from motiondb.kernels import Floats, dense, lean, lean_kernel
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.motion.contacts import feet, find_contacts, find_floor
from motiondb.motion.labelling import TRAVEL_SECONDS
from motiondb.motion.laps import repeated
from motiondb.motion.motion import Motion, require_finite
from motiondb.motion.quat import quat_at
from motiondb.motion.retarget import retarget

CONTACTS = ROOT + 1  # the row of a Reel's keys with each foot's contact, and then the phase


class Reel(NamedTuple):
    poses: Floats  # (frames + 3, joints, 7), with one more frame before and two after
    keys: Floats  # (frames, KEYS + 2, 3)
    fps: float
    floor: float
    looping: bool


@dataclass(frozen=True, eq=False)
class Recording:
    motion: Motion
    reel: Reel
    phases: Floats | None  # if it is to keep in step: the cycles since its first frame

    @property
    def seconds(self) -> float:
        return math.inf if self.reel.looping or len(self.motion) == 1 else self.motion.seconds

    def held(self, frame: int) -> Recording:
        """One of its poses, standing still."""
        poses, keys = self.reel.poses[[frame + 1] * 4], self.reel.keys[frame : frame + 1]
        reel = self.reel._replace(poses=dense(poses), keys=keys, looping=False)
        return Recording(self.motion[frame : frame + 1], reel, None)


def on_body(motion: Motion, body: Motion) -> Motion:
    return motion if motion.skeleton is body.skeleton else retarget(motion, body)


def uncalibrated(motion: Motion) -> Motion:
    """With its first performed pose in place of a calibration frame, so that its times hold."""
    if len(motion) < 4 or study_of(motion).performed.start != 1:
        return motion
    return motion.at(np.maximum(np.arange(len(motion)), 1))


def recording(
    motion: Motion,
    *,
    loop: bool = False,
    sync: bool = False,
    turn: float = 0,
    open_ends: tuple[bool, bool] = (False, False),
) -> Recording:
    """`turn` is radians to the left. The open ends of a loop go to its best lap."""
    require_finite(motion)
    steps = None
    if sync:
        motion, steps = _whole_cycles(motion)
    if (loop or sync) and len(motion) > 1:
        if not (motion.labels and motion.labels.loop):
            start, stop = (
                None if free and not sync else at
                for free, at in zip(open_ends, (0, len(motion)), strict=True)
            )
            motion = stitch(Excerpt(motion, start, stop, "a layer's clip"), loop=True)
        whole, first = repeated(motion, 1, 1), len(motion) - 1
    else:
        whole, first = motion, 0
    track, floor = ground.find_track(whole, TRAVEL_SECONDS), find_floor(whole)
    track[:, 2] -= turn
    places = whole.places_of(key_joints(motion.skeleton).tolist())
    places -= ground.on_floor(track, floor)[:, None]
    contacts = _contacts(whole)
    facts = np.column_stack(
        [contacts.reshape(-1, 2, 2).max(axis=2), gait.phases(contacts, motion.fps)]
    )
    keys = np.hstack(
        [rot.rotate(rot.yaw(-track[:, 2, None]), places), track[:, None], facts[:, None]]
    )
    poses = np.dstack([rot.continuous(whole.rotations), whole.translations])
    poses = signals.extended(poses, 1, 2)[first : first + len(motion) + 3]
    keys = keys[first : first + len(motion)]
    if steps is not None:
        steps = np.interp(np.linspace(0, 1, len(motion)), np.linspace(0, 1, len(steps)), steps)
    reel = Reel(dense(poses), dense(keys), float(motion.fps), float(floor), whole is not motion)
    return Recording(motion, reel, steps)


def _contacts(motion: Motion) -> Floats:
    """Of a biped's heels and toes, as its labels have them if they do."""
    names = [motion.skeleton.names[end] for foot in feet(motion.skeleton) for end in foot.ends]
    if len(names) != 4:
        return np.zeros((len(motion), 4))
    if motion.labels and all(name in motion.labels.contacts for name in names):
        return np.column_stack([motion.labels.contacts[name] for name in names])
    return find_contacts(motion)[:, :4]


def _whole_cycles(motion: Motion) -> tuple[Motion, Floats]:
    """Its longest run of whole gait cycles, and their phase at each frame and at the end."""
    phases = gait.phases(_contacts(motion), motion.fps)
    runs = signals.runs(np.append(np.abs(np.diff(phases)) < 0.25, False))
    start, stop = max(runs, key=lambda run: phases[run[1]] - phases[run[0]], default=(0, 0))
    if not phases[stop] - phases[start] >= 1:
        cause = "the clip has no whole gait cycle to keep in step with."
        raise MotiondbError(f"{cause} Leave sync off, or give a clip that walks.")
    own = phases[start : stop + 1]
    laps = max(int(own[-1] - own[0] - 1), 1)  # half a cycle at each end is only a guess
    first = (own[0] + own[-1] - laps) / 2
    ends = np.interp([first, first + laps], own, np.arange(start, stop + 1))
    low, high = np.rint(ends).astype(int)
    steps = phases[low : high + 1] - phases[low]
    return motion[low:high], phases[low] % 1 + steps * laps / steps[-1]


@lean_kernel
def play(reel: Reel, frame: float, since: float, tempo: float, times: Floats, feed: Feed) -> None:
    """Fill `feed` for this frame, which is `since` frames after the last."""
    last, facts = len(reel.keys) - 1, feed.facts[0]
    frame = frame % last if reel.looping else frame
    at = clamped(frame, 0.0, 1.0 * last)
    row, t = int(at), at % 1
    of_a, of_b, of_c, of_d = catmull_rom(t)
    a, b, c, d = reel.poses[row], reel.poses[row + 1], reel.poses[row + 2], reel.poses[row + 3]
    for j in range(len(a)):
        for k in range(7):
            feed.local[j, k] = of_a * a[j, k] + of_b * b[j, k] + of_c * c[j, k] + of_d * d[j, k]
        put(feed.local, j, unit(quat_at(feed.local, j)))
    place, heading = _root(reel, frame)
    before, faced = _root(reel, frame - since)
    facts.place, facts.heading, facts.floor = place, heading, reel.floor
    facts.move, facts.turn = (place - before) * toward(-faced), heading - faced
    for leg in range(2):
        facts.contacts[leg] = _between(reel, at, CONTACTS, leg)
    phase, step = reel.keys[row, CONTACTS, 2], reel.keys[min(row + 1, last), CONTACTS, 2]
    facts.phase = (phase + t * ((step - phase + 0.5) % 1 - 0.5)) % 1
    facts.posed = facts.rooted = True
    back = toward(-heading)
    for sample in range(len(times)):
        then, keys = frame + times[sample] * tempo * reel.fps, feed.keys[sample]
        there, facing = _root(reel, then)
        there = (there - place) * back
        keys[ROOT, 0], keys[ROOT, 1], keys[ROOT, 2] = there.imag, there.real, facing - heading
        then = then % last if reel.looping else clamped(then, 0.0, 1.0 * last)
        early, late, t = reel.keys[int(then)], reel.keys[min(int(then) + 1, last)], then % 1
        for key in range(KEYS):
            for axis in range(3):
                keys[key, axis] = early[key, axis] + t * (late[key, axis] - early[key, axis])


@lean
def _between(reel: Reel, frame: float, row: int, column: int) -> float:
    early = reel.keys[int(frame), row, column]
    late = reel.keys[min(int(frame) + 1, len(reel.keys) - 1), row, column]
    return early + (frame % 1) * (late - early)


@lean
def _root(reel: Reel, frame: float) -> tuple[complex, float]:
    """A loop goes on from where each lap ended, and any other clip stays at its ends."""
    last, track = len(reel.keys) - 1, reel.keys[:, ROOT]
    laps = math.floor(frame / last) if reel.looping else 0
    frame = clamped(frame - laps * last, 0.0, 1.0 * last)
    place = complex(_between(reel, frame, ROOT, 1), _between(reel, frame, ROOT, 0))
    start, end = complex(track[0, 1], track[0, 0]), complex(track[last, 1], track[last, 0])
    turn = track[last, 2] - track[0, 2]
    for _ in range(abs(laps)):
        place = (
            end + (place - start) * toward(turn)
            if laps > 0
            else start + (place - end) * toward(-turn)
        )
    return place, _between(reel, frame, ROOT, 2) + laps * turn
