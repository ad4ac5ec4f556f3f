"""The tab in which joints are marked on a video's key frames, and motion is made from them."""

from __future__ import annotations

import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

import motiondb
from motiondb import MotiondbError
from motiondb.render.footage import Footage
from motiondb_cli.console import counted
from motiondb_cli.studio import marking, reopening
from motiondb_cli.studio.desk import Desk
from motiondb_cli.studio.lifted import Lifted
from motiondb_cli.studio.marking import JOINTS, LIMBS, Marks
from motiondb_cli.studio.markup import Child, Slot, button, hint, tag
from motiondb_cli.studio.picture import Pixels, picture
from motiondb_cli.studio.result import LEGEND
from motiondb_cli.studio.scene import FROM_THE_SIDE
from motiondb_cli.studio.solving_tab import SolvingTab
from motiondb_cli.studio.timeline import Lanes, Span


class VideoTab(SolvingTab):
    title = "Video"
    panel_width = 640

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        with self.folder:
            self._picture, self._tools = Slot(desk.gui), Slot(desk.gui)
            self.add_result_panel()
            desk.on_upload("Open a video", "video/*,image/*", self._open_video)
            desk.on_upload("Open key frames or a request", ".csv,.json,.npy,.zip", self._open_keys)
        self._footage: Footage | None = None
        self._held, self._lifted = ExitStack(), Lifted(desk)
        self._skipped: set[str] = set()

    def close(self) -> None:
        self._held.close()

    def enter(self) -> None:
        self.show_result()
        self.desk.scene.look_at(np.zeros((1, 3)), FROM_THE_SIDE)
        self.desk.say("Mark a few key frames of a video, and then solve.")

    def leave(self) -> None:
        self._lifted.show(None)

    def show_request(self) -> None:
        """`draw` does, as it depends on the moment."""

    def settle(self) -> None:
        solving = self.wanted
        if not solving:
            self._lifted.update(self.request.keypoints)
        super().settle()
        if solving and self._current and self.result:
            motion = self.result.motion
            self.desk.scene.look_at(
                motion.world_positions[:, motion.skeleton.pelvis], FROM_THE_SIDE
            )

    @property
    def _fps(self) -> float:
        return (self._footage and self._footage.fps) or self.db.fps

    @property
    def _current(self) -> bool:
        """Whether the result is of the key frames as they are now."""
        return self.answered is not None and self.answered.keypoints is self.request.keypoints

    def load_timeline(self, lanes: Lanes) -> None:
        times = self.request.keypoints.times.tolist() if self.request.keypoints else []
        seconds = self._footage.seconds or 0 if self._footage else max(times, default=0)
        keys = [Span(time, time, kind="point key") for time in times]
        frames = round(seconds * self._fps) + (self._footage is None)
        self.desk.timeline.load(
            frames, self._fps, [("key frames", keys), *lanes], LEGEND if lanes else None
        )

    def _open_video(self, name: str, content: bytes) -> None:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=self.desk.scratch)))
            try:
                footage = stack.enter_context(Footage(reopening.stored(name, content, folder)))
            except MotiondbError as error:
                raise MotiondbError(str(error).replace(f"{folder}/", "")) from None
            self._held.close()
            self._held, self._footage = stack.pop_all(), footage
        self.desk.timeline.seek(0)
        self.show_result()
        self.desk.say(f"Opened {name}. Step to a frame that shows the whole body, and mark it.")

    def _open_keys(self, name: str, content: bytes) -> None:
        reopening.require_small(name, content)
        with self.desk.folder() as folder:
            file = reopening.stored(name, content, folder)
            if file.suffix.lower() == ".zip":
                request = reopening.unpacked(file, self.db)
            else:
                fps = self._footage.fps if self._footage else None
                request = replace(self.request, keypoints=motiondb.read_keypoints(file, fps=fps))
        if request.keypoints is None:
            raise MotiondbError("it has no key frames. Open it under Path and marks.", name)
        self.change(request, solve=False)
        self.desk.timeline.seek(float(request.keypoints.times[0]))
        self.desk.say(f"Opened {counted(len(request.keypoints), 'key frame')}.")

    def _here(self) -> tuple[int | None, Marks]:
        """This moment's key frame and its marks, or else none, and the last one's as a guess."""
        keypoints, seconds = self.request.keypoints, self.desk.timeline.seconds
        if keypoints is None:
            return None, {}
        if (key := marking.key_at(keypoints, seconds, self._fps)) is not None:
            return key, marking.marks_of(keypoints, key)
        last = marking.marks_of(keypoints, marking.key_before(keypoints, seconds))
        return None, {joint: (u, v, sure, 0) for joint, (u, v, sure, _) in last.items()}

    def _next_joint(self, marks: Marks) -> str | None:
        wanted = (joint for joint in JOINTS if joint in self.db.skeleton.roles)
        return next((j for j in wanted if j not in marks and j not in self._skipped), None)

    def _set(self, marks: Marks) -> None:
        timeline = self.desk.timeline
        timeline.play(False)
        keypoints = marking.with_marks(self.request.keypoints, timeline.seconds, self._fps, marks)
        self.change(replace(self.request, keypoints=keypoints), solve=False)
        self.desk.say(f"{counted(len(keypoints or ()), 'key frame')} marked.")

    def draw(self) -> None:
        timeline, (key, marks) = self.desk.timeline, self._here()
        if self._current:
            super().draw()
        else:
            self.desk.scene.pose([], 0)
        self._lifted.show(None if self._current else key)
        if self._footage is None:
            self._picture.show(hint("Open a video of one person, from a camera that stands still."))
        else:
            shown = {} if key is None and timeline.playing else marks
            self._picture.show(
                picture(self._footage, timeline.seconds, shown, key is None, self._solved())
            )
        self._tools.show(*self._controls(key, marks))

    def _solved(self) -> Pixels:
        if not (self._current and self.result and (view := self.result.plan.view)):
            return {}
        motion, seconds = self.result.motion, self.desk.timeline.seconds
        if (frame := round(seconds * motion.fps)) >= len(motion):
            return {}
        roles = motion.skeleton.roles
        pixels = view.project(motion.world_positions[frame, list(roles.values())], seconds)
        return dict(zip(roles, pixels.tolist(), strict=True))

    def _controls(self, key: int | None, marks: Marks) -> list[Child]:
        keypoints, joint = self.request.keypoints, self._next_joint(marks)
        if self._footage is None or self.desk.timeline.playing:
            told = hint("Green is the result." if self._current and self._footage else "\xa0")
        elif joint:
            ask = tag("b", f"Click the person's {joint.replace('_', ' ')}. ", id="asked")
            told = tag("p", ask, button("It is hidden", "skip", joint))
        elif key is None:
            told = hint(
                "These are the last key frame's joints. Drag them to make this frame a key."
            )
        else:
            told = hint("Drag a joint, or the background to move all. Shift-click removes a joint.")
        if keypoints is None:
            return [told]
        flips = [
            button(f"{own.replace('_', ' ')}: {'nearer' if sign > 0 else 'farther'}", "flip", own)
            for limb in LIMBS
            for own in limb[1:]
            if key is not None and own in marks and (sign := self._lifted.nearer(key, own))
        ]
        actions = tag(
            "p",
            button("Solve", "solve", pressed=not self._current),
            button("◂ Key", "key", -1),
            button("Key ▸", "key", 1),
            button("Undo", "undo"),
            None if key is None else button("Remove key frame", "unkey"),
            button("Ask for hidden joints", "unskip") if self._skipped else None,
        )
        about = hint("Depth beside the joint above it. Click to flip. Blue is left, red is right.")
        shown = flips and not self._current
        return [told, actions, *([about, *flips] if shown else [])]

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
            self._set(marks | {joint: (*marks[joint][:3], -self._lifted.nearer(key, joint))})

    def do_key(self, direction: int) -> None:
        if keypoints := self.request.keypoints:
            ahead = direction * (keypoints.times - self.desk.timeline.seconds)
            if len(gaps := ahead[ahead > 0.5 / self._fps]):
                self.desk.timeline.seek(self.desk.timeline.seconds + direction * float(gaps.min()))

    def do_solve(self) -> None:
        self.wanted = True
