"""Stage, which plays scripts as they come, and `play`, which records one to its end."""

from __future__ import annotations

import math
from functools import partial
from itertools import count

from motiondb.errors import MotiondbError, require_number, require_type, suggestion
from motiondb.files import PathLike
from motiondb.formats.motion_files import load
from motiondb.formats.sound import mixed
from motiondb.plan.targets import MAX_SECONDS
from motiondb.progress import tell
from motiondb.stage.acting.character import CharacterState
from motiondb.stage.acting.directions import Directions
from motiondb.stage.acting.performance import Performance
from motiondb.stage.acting.recording import Recording
from motiondb.stage.acting.scene import Scene, looked_up
from motiondb.stage.figures import Figure
from motiondb.stage.script.elements import Element
from motiondb.stage.script.schedule import Event, Schedule
from motiondb.stage.script.script import Script, read_script

RATES, USUAL_FPS = (10, 240), 60.0


class Stage:
    """Characters who carry out scripts as they come, at `fps` frames a second.

    It begins with `script`, whose folder later messages name their files from. With `record`, it
    keeps every frame for `performance`. Without `appearance`, it saves the time of the hair and
    the droplets, which `film` works out again anyway. The files of gestures and idles are read
    with `units`, `up`, `rig` and `source_fps`, as by `load`.
    """

    def __init__(
        self,
        script: Script | PathLike,
        *,
        fps: float = USUAL_FPS,
        record: bool = False,
        appearance: bool = True,
        units: str | float | None = None,
        up: str | None = None,
        rig: PathLike | None = None,
        source_fps: float | None = None,
    ) -> None:
        self.fps = require_number("fps", fps, *RATES)
        script = script if isinstance(script, Script) else read_script(script)
        self._folder, self._frames, self._numbers = script.folder, 0, count(1)
        self._owed = 0.0  # frames
        read = partial(load, units=units, up=up, rig=rig, source_fps=source_fps)
        self._scene = Scene(read, appearance=appearance)
        self._directions = Directions(self._scene, keeping=record)
        self._schedule = Schedule(self._directions.begin)
        self._recording, self._events = Recording(self.fps) if record else None, list[Event]()
        self._schedule.start(self._accepted(script), "main", 0.0)

    @property
    def time(self) -> float:
        """The time of the latest frame, in seconds. The first is at 0."""
        return max(self._frames - 1, 0) / self.fps

    @property
    def busy(self) -> bool:
        """Whether any script is running or queued, or a walker is still coming to a stop."""
        bodies = (one.body for one in self._scene.characters.values())
        scripts = self._schedule.running or self._schedule.queued
        return bool(scripts) or any(body.time < body.arrival - 1e-6 for body in bodies)

    @property
    def names(self) -> tuple[str, ...]:
        """The names of its characters, in the order of their definition."""
        return tuple(self._scene.characters)

    def start(self, script: Script | str, *, name: str | None = None, alone: bool = False) -> str:
        """Play a script now, beside any others or `alone`. Gives the name of its events.

        Text is XML: a whole <script>, or one action. A script that is bad fails in an event, and
        changes nothing.
        """
        return self._submit(script, name, alone=alone)

    def queue(self, script: Script | str, *, name: str | None = None) -> str:
        """As `start`, but once all that are running or queued have finished."""
        return self._submit(script, name, queued=True)

    def interrupt(self, name: str | None = None) -> None:
        """Cut short one script, or all. Walkers come to a stop, and what else is under way fades.

        A look or a feeling that was given no end stays.
        """
        schedule = self._schedule
        if name is not None and name not in (known := [*schedule.running, *schedule.queued]):
            remedy = suggestion(str(name), known) if known else "None is."
            self._fail(name, f"no script of that name is running or queued. {remedy}")
        schedule.interrupt(name, self.time)

    def rehearse(self) -> None:
        """Load the voices and the kernels now, so that no first line or walk waits for them."""
        for character in self._scene.characters.values():
            character.rehearse()

    def step(self, seconds: float | None = None) -> list[Event]:
        """Go on by one frame or by `seconds`, and give the events that happened.

        A part of a frame is carried over to the next step.
        """
        frames = 1
        if seconds is not None:
            self._owed += require_number("seconds", seconds, 0, MAX_SECONDS) * self.fps
            frames = max(round(self._owed), 0)
            self._owed -= frames
        events = [] if frames else self._schedule.until(self.time)
        for _ in range(frames):
            now = self._frames / self.fps
            if self._recording and now > MAX_SECONDS:
                raise MotiondbError(f"a recording is at most {MAX_SECONDS:,} s. Split the script.")
            events += self._schedule.until(now)
            self._frames += 1
            for character in self._scene.characters.values():
                character.step(now, self._scene.wind)
            if self._recording:
                self._recording.add(self._scene)
        self._events += events if self._recording else ()
        return events

    def character(self, name: str | None = None) -> CharacterState:
        """The state of a character in the latest frame. With no name, of the only one."""
        return looked_up("character", name, self._scene.characters).state(self.time)

    def figures(self) -> list[Figure]:
        """The characters that are shown, as the built-in person with its hair and skin."""
        return [one.figure() for one in self._scene.characters.values() if one.shown]

    def performance(self) -> Performance:
        """All the frames so far, if it was made with `record`."""
        if self._recording is None:
            raise MotiondbError("this stage keeps no frames. Make it with record=True.")
        scene, recording = self._scene, self._recording
        looked_up("character", next(iter(scene.characters), None), scene.characters)
        if set(recording.shown()) != {*scene.characters, *scene.things}:
            self.step()
        seconds = recording.frames / self.fps
        heard = [(line.start, line.heard()) for line in self._directions.lines]
        return Performance(
            fps=self.fps,
            events=tuple(self._events),
            sound=mixed(heard, seconds) if heard else None,
            shots=tuple(shot for shot in self._directions.shots if shot.start < seconds),
            shown=recording.shown(),
            tracks={name: recording.track(one) for name, one in scene.characters.items()},
            props={name: thing.prop for name, thing in scene.things.items()},
            lamps=tuple(scene.lamps),
            probe=scene.probe,
            lens=scene.lens,
            wind=scene.wind,
            earlier_winds=recording.winds_before(scene.wind),
        )

    def _submit(
        self, script: Script | str, name: str | None, *, queued: bool = False, alone: bool = False
    ) -> str:
        schedule, name = self._schedule, f"script {next(self._numbers)}" if name is None else name
        require_type(name, str, "Give a name like 'greeting'.")
        if not alone and (name in schedule.running or name in schedule.queued):
            raise MotiondbError(f"a script '{name}' has not finished. Give this one another name.")
        try:
            if not isinstance(script, Script):
                script = Script.parse(script, folder=self._folder, name=name)
            self._accepted(script)
            if alone:
                self.interrupt()
            (schedule.queue if queued else schedule.start)(script, name, self.time)
        except MotiondbError as error:
            self._fail(name, str(error))
        return name

    def _fail(self, name: str, why: str) -> None:
        self._schedule.events.append(Event(kind="failed", time=self.time, script=name, text=why))

    def _accepted(self, script: Script) -> Script:
        with self._scene.defining(script, self.time):
            self._directions.check(script)
        return script


def play(
    script: Script | PathLike,
    *,
    fps: float = USUAL_FPS,
    units: str | float | None = None,
    up: str | None = None,
    rig: PathLike | None = None,
    source_fps: float | None = None,
) -> Performance:
    """Carry out a script, or its file, to its end, and record it at `fps` frames a second."""
    script = script if isinstance(script, Script) else read_script(script)
    if (least := _least_seconds(script.body)) > MAX_SECONDS:
        cause = f"it lasts at least {least:,.0f} s, over the limit of {MAX_SECONDS:,}."
        raise MotiondbError(f"{cause} Split it.", script.body.file)
    stage = Stage(
        script,
        fps=fps,
        record=True,
        appearance=False,
        units=units,
        up=up,
        rig=rig,
        source_fps=source_fps,
    )
    done, total = 0, sum(1 for _ in script.leaves())
    while stage.busy:
        for event in stage.step():
            if event.kind == "failed":
                raise MotiondbError(str(event.text))
            if event.kind == "finished" and event.action not in (None, "seq", "par"):
                tell("Playing", done := done + 1, total)
    return stage.performance()


def _least_seconds(action: Element) -> float:
    within = [_least_seconds(child) for child in action.children]
    own = math.fsum(within) if action.tag == "seq" else max(within, default=0.0)
    return float(action.get("offset", 0.0) + action.get("seconds", own))
