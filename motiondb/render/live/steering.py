"""`steer`: a Matcher or a BlendSpace in a window, under a keyboard or a gamepad."""

from __future__ import annotations

import cmath
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from motiondb.control.blend.space import BlendSpace
from motiondb.control.matcher import Matcher
from motiondb.database.clip_motions import sample_of
from motiondb.database.database import Database
from motiondb.errors import MotiondbError, require_type
from motiondb.files import PathLike, check_output
from motiondb.formats.export import SUFFIXES, save
from motiondb.formats.model import Model
from motiondb.kernels import Bytes
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.render.captions import stamp
from motiondb.render.gl.renderer import Renderer
from motiondb.render.live.commands import HELP, Command, command_of
from motiondb.render.live.drivers import BlendDriver, Driver, MatchDriver, root_of
from motiondb.render.live.recording import Recorder
from motiondb.render.live.window import Window
from motiondb.render.setting import Setting, studio_lighting
from motiondb.stage.costumes import Costume
from motiondb.stage.figures import NO_STROKES, Figure, Marks
from motiondb.stage.following import Follower
from motiondb.stage.mannequin.building import mannequin_model
from motiondb.stage.parts import between, lowered
from motiondb.stage.staging import colour_of, tint_of

WINDOW_PIXELS = (960, 540)
LONGEST_FRAME = 0.25  # seconds; after a longer hitch, the character does not catch up
SHORTEST_FRAME = 1 / 144
SETTLING_SECONDS = 0.3  # a window that is being resized is stretched until it has kept one size


def steer(
    controller: Matcher | BlendSpace,
    *,
    record: PathLike = "recording.bvh",
    tags: str | None = None,
    actions: Sequence[str] = (),
    character: PathLike | None = None,
) -> list[Path]:
    """Steer a character in a window, and give the recordings written by the time it is closed.

    A recording never replaces a file: after `record` come `record_2` and so on. A Matcher plays
    `tags`, and the keys 1 to 9 play its `actions`. A `character` must have the database's skeleton.
    """
    check_output(record, SUFFIXES)
    return steer_into(controller, Path(record), save, tags, actions, character)


def steer_into(
    controller: Matcher | BlendSpace,
    path: Path,
    write: Callable[[Motion, Path], None],
    tags: str | None = None,
    actions: Sequence[str] = (),
    character: PathLike | None = None,
) -> list[Path]:
    if isinstance(controller, BlendSpace):
        if tags or actions:
            raise MotiondbError("a blend space has its own tags, and no actions. Leave them out.")
        driver: Driver = BlendDriver(controller)
    else:
        require_type(controller, Matcher, "Give a Matcher or a BlendSpace.")
        driver = MatchDriver(controller, tags, [actions] if isinstance(actions, str) else actions)
    recorder = Recorder(path, driver.database.fps, write)
    play = Play(driver, recorder, character)
    try:
        with Window("motiondb", WINDOW_PIXELS) as window:
            _run(window, play)
    finally:
        recorder.stop()
    return recorder.written


def _run(window: Window, play: Play) -> None:
    with ExitStack() as stack:
        renderer, size, resized = None, window.size, 0.0
        before = time.perf_counter()
        while not window.closing:
            time.sleep(max(before + SHORTEST_FRAME - time.perf_counter(), 0))
            now = time.perf_counter()
            dt, before = min(now - before, LONGEST_FRAME), now
            if (command := command_of(window.look(), dt)).close:
                break
            play.advance(command, dt)
            if window.size != size:
                size, resized = window.size, now
            settled = now - resized > SETTLING_SECONDS
            if min(size) and (renderer is None or (renderer.size != size and settled)):
                stack.close()
                renderer = stack.enter_context(Renderer(size, context=window.context))
            if min(size) and renderer is not None:
                window.show(renderer.device, play.picture(renderer))


class Play:
    """The character steps at the database's rate, and is shown between its last two poses."""

    def __init__(self, driver: Driver, recorder: Recorder, character: PathLike | None) -> None:
        self._driver, self._recorder, db = driver, recorder, driver.database
        sample = lowered(sample_of(db), db.floor)
        self._model = mannequin_model(sample) if character is None else _worn(character, db)
        self._size, self._floor = body_size(db.skeleton, sample), np.array([0, db.floor, 0])
        self._poses = [driver.step(0j, None, 0)] * 2
        self._owed, self._overlay, self._help = 0.0, True, True
        self._follower = Follower(self._size, root_of(self._poses[1])[1])
        self._setting = Setting(studio_lighting(self._follower.yaw), size=self._size)
        self._tints = np.array([tint_of(colour_of(None, 0), 1)])

    def advance(self, command: Command, dt: float) -> None:
        driver, step, yaw = self._driver, 1 / self._driver.database.fps, self._follower.yaw
        self._overlay ^= command.overlay
        self._help ^= command.help
        if command.record:
            self._recorder.toggle()
        for number in command.actions:
            driver.act(number)
        velocity = command.velocity * cmath.rect(self._size, yaw)
        stepping = partial(driver.step, velocity, yaw if command.strafing else None, step)
        steps, self._owed = divmod(self._owed + dt, step)
        for _ in range(int(steps)):
            self._poses = [self._poses[1], stepping()]
            self._recorder.add(self._poses[1])
        turns = np.array([pose.world_rotations for pose in self._poses])[:, None]
        places = np.array([pose.world_positions for pose in self._poses])[:, None] - self._floor
        self._joints = between(turns, places, np.array([self._owed / step]))
        pelvis = driver.database.skeleton.pelvis
        pace = (places[1] - places[0])[0, pelvis] / step
        own = self._joints[0, pelvis, :, 3], pace, dt, command.turn, command.zoom
        self._camera = self._follower.step(*own)

    def picture(self, renderer: Renderer) -> Bytes:
        on_floor, lines = self._driver.explain(self._size) if self._overlay else (NO_STROKES, [])
        moment = [Figure(self._model, self._joints, self._tints)], self._camera
        frame = renderer.draw([moment], self._setting, Marks(on_floor, NO_STROKES))
        stamp(frame, lines, "top-left")
        stamp(frame, [self._recorder.status], "top-right")
        stamp(frame, HELP * self._help, "bottom-left")
        return frame


def _worn(character: PathLike, db: Database) -> Model:
    costume = Costume.load(character, None)
    if not costume.body.motion.skeleton.same_joints(db.skeleton):
        remedy = f"Build the database with --skeleton {Path(character).name}."
        raise MotiondbError(
            f"live, a character needs the database's own joints. {remedy}", character
        )
    return costume.model
