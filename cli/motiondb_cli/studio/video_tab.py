"""The tab in which joints are marked on a video's key frames, and motion is made from them."""

from __future__ import annotations

import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

import motiondb
from motiondb import Keypoints, MotiondbError, editing
from motiondb.editing import Footage, held_warnings
from motiondb.errors import counted
from motiondb_cli.studio import marking_panel, reopening
from motiondb_cli.studio.desk import Desk
from motiondb_cli.studio.lifted import Lifted
from motiondb_cli.studio.marking_panel import Marks
from motiondb_cli.studio.markup import Child, Slot
from motiondb_cli.studio.picture import JOINTS, Crop, Pixels, pane, picture
from motiondb_cli.studio.request import Request
from motiondb_cli.studio.result import LEGEND
from motiondb_cli.studio.solving_tab import SolvingTab
from motiondb_cli.studio.timeline import Lanes, Span

# Shares of the camera's right, up and back: aside from it, so that depth shows.
ASIDE = (0.6, 0.2, 0.77)
RATE_FLAG = "--keypoints-fps"  # the reader asks for it where a file has no times
ASSUMED_FPS = 30  # and this is the default of that flag


class VideoTab(SolvingTab):
    title = "Video"
    solves_at_once = False
    first_step = "Mark a few key frames of a video, and then solve."

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        with self.folder:
            self._pane, self._picture, self._tools = (Slot(desk.gui) for _ in range(3))
            self.add_result_panel()
            self._depths = Slot(desk.gui)
            desk.on_upload("Open a video", "video/*,image/*", self._open_video)
            desk.on_upload("Open key frames or a request", ".csv,.json,.npy,.zip", self._open_keys)
        self._footage: Footage | None = None
        self._held, self._lifted = ExitStack(), Lifted(desk)
        self._skipped: set[str] = set()
        self._crop, self._framed = Crop(), False

    def close(self) -> None:
        self._held.close()

    def enter(self) -> None:
        self.show_result()
        self.do_frame()
        self.desk.say(self.first_step)

    def leave(self) -> None:
        self._lifted.show(None)
        self._pane.show()

    def show_request(self) -> None:
        """`draw` does, as it depends on the moment."""

    def settle(self) -> None:
        self._lifted.update(self.request.keypoints)
        super().settle()
        if self._framed != self.shows_result:
            self.do_frame()

    def do_frame(self) -> None:
        """A result is seen as it was filmed, and a key frame's pose from a side."""
        self._framed, result = self.shows_result, self.result
        if self.shows_result and result and result.plan.view:
            track = result.motion.world_positions[:, result.motion.skeleton.pelvis]
            back = result.plan.view.axes[2]
            self.desk.scene.look_at(track, [back[0], max(back[1], ASIDE[1]), back[2]])
        else:
            self.desk.scene.look_at(np.zeros((1, 3)), ASIDE @ motiondb.View().axes)

    @property
    def _fps(self) -> float:
        return (self._footage and self._footage.fps) or self.db.fps

    @property
    def shows_result(self) -> bool:
        """Whether the result is of the key frames as they are now."""
        return self.answered is not None and self.answered.keypoints is self.request.keypoints

    def load_timeline(self, lanes: Lanes) -> None:
        times = self.request.keypoints.times.tolist() if self.request.keypoints else []
        seconds = self._footage.seconds or 0 if self._footage else max(times, default=0)
        keys = [Span(time, time, kind="point key") for time in times]
        frames = round(seconds * self._fps) + (self._footage is None)
        lanes = lanes if self.shows_result else []
        self.desk.timeline.load(
            frames, self._fps, [("key frames", keys), *lanes], LEGEND if lanes else None
        )

    def _open_video(self, name: str, content: bytes) -> None:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=self.desk.scratch)))
            footage = stack.enter_context(Footage(reopening.stored(name, content, folder)))
            self._held.close()
            self._held, self._footage, self._crop = stack.pop_all(), footage, Crop()
        self.desk.timeline.seek(0)
        self.show_result()
        kept = (
            self.request.keypoints and "The key frames are kept. Clear them if they are another's."
        )
        told = kept or "Step to a frame that shows the whole body, and mark it."
        self.desk.say(f"Opened {name}. {told}")

    def _open_keys(self, name: str, content: bytes) -> None:
        reopening.require_small(name, content)
        with self.desk.empty_folder() as folder:
            file = reopening.stored(name, content, folder)
            if file.suffix.lower() == ".zip":
                saved, notes = reopening.unpacked(file, self.db), list[str]()
                if (keypoints := saved.request.keypoints) is None:
                    raise MotiondbError("it has no key frames. Open it under Path and marks.", name)
                self.reopen(saved)
            else:
                keypoints, notes = self._timed(file)
                self.change(replace(self.request, keypoints=keypoints), solve=False)
        self.desk.timeline.seek(float(keypoints.times[0]))
        opened, last = f"Opened {counted(len(keypoints), 'key frame')}", keypoints.times[-1]
        if self._footage and last > (seconds := self._footage.seconds or 0):
            late = f"{opened}, until {last:g} s, but the video ends at {seconds:g} s."
            self.desk.say(f"{late} Check that they are this video's.", *notes, kind="warning")
        else:
            self.desk.say(f"{opened}.", *notes, kind="warning" if notes else "note")

    def _timed(self, file: Path) -> tuple[Keypoints, list[str]]:
        """At the file's own times or else at the video's rate, with the reader's other warnings."""
        with held_warnings() as notes:
            keypoints = motiondb.read_keypoints(file)
        if (others := [note for note in notes if RATE_FLAG not in note]) == notes:
            return keypoints, notes
        if not (fps := self._footage.fps if self._footage else None):
            remedy = "Open its video first, which gives their rate."
            raise MotiondbError(f"it counts frames, and not seconds. {remedy}", file)
        return replace(keypoints, times=np.rint(keypoints.times * ASSUMED_FPS) / fps), others

    def _here(self) -> tuple[int | None, Marks]:
        """This moment's key frame and its marks, or else none, and the last one's as a guess."""
        keypoints, seconds = self.request.keypoints, self.desk.timeline.seconds
        if keypoints is None:
            return None, {}
        if (key := editing.key_at(keypoints, seconds, self._fps)) is not None:
            return key, editing.marks_of(keypoints, key)
        last = editing.marks_of(keypoints, max(int((keypoints.times < seconds).sum()) - 1, 0))
        return None, {joint: (u, v, sure, 0) for joint, (u, v, sure, _) in last.items()}

    def _next_joint(self, marks: Marks) -> str | None:
        wanted = (joint for joint in JOINTS if joint in self.db.skeleton.roles)
        return next((j for j in wanted if j not in marks and j not in self._skipped), None)

    def _set(self, marks: Marks) -> None:
        timeline = self.desk.timeline
        timeline.play(False)
        keypoints = editing.with_marks(self.request.keypoints, timeline.seconds, self._fps, marks)
        self.change(replace(self.request, keypoints=keypoints), solve=False)
        self.desk.say(f"{counted(len(keypoints or ()), 'key frame')} marked.")

    def draw(self) -> None:
        timeline, (key, marks) = self.desk.timeline, self._here()
        if self.shows_result:
            super().draw()
        else:
            self.desk.scene.pose([], 0)
        self._lifted.show(None if self.shows_result else key)
        if self._footage:
            self._pane.fill(pane(self._footage))
            shown = {} if key is None and timeline.playing else marks
            self._picture.show(
                picture(
                    self._footage,
                    timeline.frame / self._fps,
                    self._crop,
                    shown,
                    key is None,
                    self._solved(),
                )
            )
        self._tools.show(*self._controls(key, marks))
        if key is None or timeline.playing:
            self._depths.show()
        else:
            self._depths.show(*marking_panel.flips(self._lifted, key, marks))

    def _controls(self, key: int | None, marks: Marks) -> list[Child]:
        playing, asked = self.desk.timeline.playing, self._next_joint(marks)
        told = marking_panel.told(
            asked, playing=playing, keyed=key is not None, solved=self.shows_result
        )
        actions = marking_panel.actions(
            self.request,
            keyed=key is not None,
            undoable=bool(self._history),
            skipped=bool(self._skipped),
        )
        return [told if self._footage else marking_panel.STEPS, *actions]

    def _solved(self) -> Pixels:
        if not (self.shows_result and self.result and (view := self.result.plan.view)):
            return {}
        motion, seconds = self.result.motion, self.desk.timeline.frame / self._fps
        if (frame := round(seconds * motion.fps)) >= len(motion):
            return {}
        roles = motion.skeleton.roles
        pixels = view.project(motion.world_positions[frame, list(roles.values())], seconds)
        return dict(zip(roles, pixels.tolist(), strict=True))

    def do_place(self, u: float, v: float) -> None:
        if joint := self._next_joint(marks := self._here()[1]):
            self._set(marks | {joint: (round(u, 1), round(v, 1), 1, 0)})

    def do_shift(self, joint: str, right: float, down: float) -> None:
        """One joint, or with no name, all."""
        marks = self._here()[1]
        for own, (u, v, _, nearer) in marks.items():
            if joint in ("", own):
                marks[own] = round(u + right, 1), round(v + down, 1), 1, nearer
        if marks:
            self._set(marks)

    def do_unmark(self, joint: str) -> None:
        self._set({own: mark for own, mark in self._here()[1].items() if own != joint})

    def do_skip(self, joint: str) -> None:
        self._skipped.add(joint)

    def do_unskip(self) -> None:
        self._skipped.clear()

    def do_unkey(self) -> None:
        self._set({})

    def do_flip(self, joint: str) -> None:
        key, marks = self._here()
        if key is not None and joint in marks:
            sign = marks[joint][3] or self._lifted.nearer(key, joint)
            self._set(marks | {joint: (*marks[joint][:3], -sign)})

    def do_key(self, direction: int) -> None:
        if keypoints := self.request.keypoints:
            ahead = direction * (keypoints.times - self.desk.timeline.seconds)
            if len(gaps := ahead[ahead > 0.5 / self._fps]):
                self.desk.timeline.seek(self.desk.timeline.seconds + direction * float(gaps.min()))

    def do_zoom(self, factor: float, u: float, v: float) -> None:
        if self._footage:
            self._crop = self._crop.zoomed(factor, u, v, self._footage.size)

    def do_clear(self) -> None:
        self._skipped.clear()
        self.change(Request(), solve=False)
        self.desk.say(self.first_step)

    def do_fit(self) -> None:
        self.change(replace(self.request, fit=not self.request.fit), solve=self.shows_result)

    def do_solve(self) -> None:
        self.wanted = True
