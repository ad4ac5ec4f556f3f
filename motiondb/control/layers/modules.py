"""Control modules: each kind of source behind one `advance`, which fills a Feed."""

from __future__ import annotations

import cmath
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from motiondb.control import gait
from motiondb.control.blend.space import BlendSpace
from motiondb.control.handling import Intent
from motiondb.control.layers import clips, foresight
from motiondb.control.layers.body import ROOT, Feed
from motiondb.control.layers.curves import Curves
from motiondb.control.matcher import Matcher
from motiondb.control.trajectories import KEY_ROLES, KEYS, NOW, key_joints
from motiondb.errors import MotiondbError, suggestion
from motiondb.joins.live.cast import RESTING, Posed
from motiondb.kernels import Floats, Quick
from motiondb.motion import ground
from motiondb.motion import rotations as rot
from motiondb.motion.skeleton import Skeleton

Function = Callable[[Floats], Mapping[str, ArrayLike]]

SYNC_SECONDS = 0.15  # in which a clip that has fallen out of step catches up
LONG_STEP_SECONDS = 0.25  # after a longer one, the past is not known well enough
CATCHING_UP = 0.25  # the most by which its tempo changes for that
_play, _take_in = Quick(clips.play), Quick(foresight.take_in)
_foresee_blend, _foresee_travel = Quick(foresight.foresee_blend), Quick(foresight.foresee_travel)


class Module(ABC):
    seconds = math.inf  # how long it has something to play

    def __init__(self, skeleton: Skeleton) -> None:
        self.feed = Feed.room_for(len(skeleton))

    @abstractmethod
    def advance(
        self, clock: float, seconds: float, times: Floats, control: Any, phase: float
    ) -> None:
        """To `clock` seconds after its start, which is `seconds` after the last time.

        `times` are those of the trajectories, from now. `phase` is that of the base's gait.
        """


class ClipModule(Module):
    def __init__(self, recording: clips.Recording, tempo: float) -> None:
        super().__init__(recording.motion.skeleton)
        self.recording, self.tempo, self.seconds = recording, tempo, recording.seconds / tempo
        self._cycles = self._lead = math.nan
        self._filled = 0  # samples, which a lone pose need not be asked for again

    def advance(
        self, clock: float, seconds: float, times: Floats, control: Any, phase: float
    ) -> None:
        reel, tempo = self.recording.reel, self.tempo
        if len(reel.keys) == 1 and len(times) <= self._filled:
            return
        self._filled = len(times)
        frame, since = clock * tempo * reel.fps, seconds * tempo * reel.fps
        if (phases := self.recording.phases) is not None:
            before = self._cycles
            self._keep_step(phases, phase, since)
            frame = self._frame(phases, self._cycles)
            if seconds and not math.isnan(before):
                since = frame - self._frame(phases, before)
                tempo = since / (seconds * reel.fps)
        _play(reel, frame, since, tempo, times, self.feed)

    def _keep_step(self, phases: Floats, lead: float, frames: float) -> None:
        """Where the base has no gait, the clip goes on at its own pace."""
        own = frames * float(phases[-1] - phases[0]) / (len(phases) - 1)
        if math.isnan(self._cycles):
            self._cycles = float(
                phases[0] if math.isnan(lead) else phases[0] + (lead - phases[0]) % 1
            )
        else:
            before, led = self._cycles, (lead - self._lead + 0.5) % 1 - 0.5
            self._cycles += led if 0 <= led <= 4 * own else own
            if not math.isnan(lead):
                seconds = frames / (self.tempo * self.recording.reel.fps)
                behind = (lead - self._cycles + 0.5) % 1 - 0.5
                most = CATCHING_UP * (self._cycles - before)
                self._cycles += min(max(behind * -math.expm1(-seconds / SYNC_SECONDS), -most), most)
        self._lead = lead

    @staticmethod
    def _frame(phases: Floats, cycles: float) -> float:
        laps, within = divmod(cycles - phases[0], round(phases[-1] - phases[0]))
        frame = np.interp(phases[0] + within, phases, np.arange(len(phases)))
        return float(laps * (len(phases) - 1) + frame)


class BlendModule(Module):
    def __init__(self, space: BlendSpace) -> None:
        super().__init__(space.database.skeleton)
        self.space, self._past, self._played = space, foresight.new_past(), 0.0
        self._posed = Posed.room_for(1, len(self.feed.local))

    def advance(
        self, clock: float, seconds: float, times: Floats, control: Any, phase: float
    ) -> None:
        space, rows = self.space, self.feed.keys.reshape(len(self.feed.keys), -1)
        space._step_into(self._posed, control, seconds)
        self._played = self._played + seconds if seconds < LONG_STEP_SECONDS else 0.0
        _foresee_blend(space._examples.gaits, space._mix, self._played, times, self.feed, rows)
        _take_in(space._cast, self._posed, space._stock.floor, clock, times, self._past, self.feed)


class MatcherModule(Module):
    """Its future is that of the frames that it plays, at the pace that it has."""

    def __init__(self, matcher: Matcher) -> None:
        self.matcher, self.db = matcher, matcher.database
        super().__init__(self.db.skeleton)
        self._posed, self._past = Posed.room_for(1, len(self.feed.local)), foresight.new_past()
        self._keys, self._intent = key_joints(self.db.skeleton).tolist(), Intent()
        self._clips: dict[int, tuple[Floats, Floats]] = {}

    def advance(
        self, clock: float, seconds: float, times: Floats, control: Any, phase: float
    ) -> None:
        troupe, feed = self.matcher._troupe, self.feed
        self._intent = self._intent if control is None else control
        self.matcher._aim(self._intent)
        root = troupe.cast.roots[0]
        faced = float(root["heading"])
        troupe.step_into(self._posed, seconds)
        heading, frame, first = float(root["heading"]), float(root["frame"]), int(root["first"])
        feed.facts["phase"] = math.nan
        origin = root["place"].imag, troupe.stock.floor + root["lift"], root["place"].real
        now = rot.rotate(rot.yaw(-heading), self._posed.world_positions[0, self._keys] - origin)
        feed.keys[: len(times), :KEYS] = now
        if frame != RESTING:
            places, phases = self._clip(first, int(root["last"]) + 1)
            frames = np.rint(frame - first + times * root["tempo"] * self.db.fps).astype(int)
            ahead = places.take(frames, axis=0, mode="clip")
            feed.keys[: len(times), :KEYS] += ahead - ahead[NOW]
            feed.facts["phase"] = np.interp(frame - first, np.arange(len(phases)), phases) % 1
        velocity = complex(root["velocity"]) * cmath.rect(1, -heading)
        _foresee_travel(velocity, (heading - faced) / (seconds or 1), times, feed)
        _take_in(troupe.cast, self._posed, troupe.stock.floor, clock, times, self._past, feed)

    def _clip(self, start: int, stop: int) -> tuple[Floats, Floats]:
        if start not in self._clips:
            take = self.db.take(start, stop)
            phases = np.full(len(take), np.nan)
            if take.contacts.shape[1] >= 4:
                phases = gait.phases(take.contacts, self.db.fps)
            self._clips[start] = take.poses.places_of(self._keys).astype(np.float32), phases
        return self._clips[start]


class FunctionModule(Module):
    def __init__(self, function: Function, skeleton: Skeleton) -> None:
        super().__init__(skeleton)
        self.function = function
        self._rows = {role: key for key, role in enumerate(KEY_ROLES) if role in skeleton.roles}
        named = {
            skeleton.names[skeleton.roles[role]].lower(): key for role, key in self._rows.items()
        }
        self._rows = named | self._rows | {"root": ROOT}
        for name in function.joints if isinstance(function, Curves) else ():
            self._row(name)

    def _row(self, name: str) -> int:
        if (row := self._rows.get(str(name).lower())) is None:
            raise MotiondbError(f"'{name}' is no key joint. {suggestion(str(name), KEY_ROLES)}")
        return row

    def advance(
        self, clock: float, seconds: float, times: Floats, control: Any, phase: float
    ) -> None:
        keys, facts = self.feed.keys[: len(times)], self.feed.facts[0]
        given = self.function(clock + times)
        if not isinstance(given, Mapping):
            cause = f"the layer's function gave a {type(given).__name__}."
            raise MotiondbError(f"{cause} Give places by role, like {{'right_wrist': points}}.")
        keys[:] = np.nan
        for name, places in given.items():
            row = self._row(name)
            try:
                keys[:, row] = places
            except (TypeError, ValueError):
                cause = f"the layer's function gave no points for '{name}'."
                raise MotiondbError(f"{cause} Give x, y and z for each time, or for all.") from None
        if (np.abs(keys[:, :KEYS]) > 1e3).any() or (np.abs(keys[:, ROOT]) > 1e9).any():
            raise MotiondbError("the layer's function gave a place that is too far. Give metres.")
        track = keys[:, ROOT]
        if np.isnan(track).any():
            facts["rooted"] = track[:] = facts["move"] = facts["turn"] = 0
            return
        places, heading = ground.planar(track), float(track[NOW, 2])
        if facts["rooted"]:
            facts["move"] = (places[NOW] - facts["place"]) * cmath.rect(1, -facts["heading"])
            facts["turn"] = ground.wrapped(heading - facts["heading"])
        facts["place"], facts["heading"], facts["rooted"] = places[NOW], heading, True
        track[:, :2] = ground.points_of((places - places[NOW]) * cmath.rect(1, -heading))
        track[:, 2] = ground.wrapped(track[:, 2] - heading)
