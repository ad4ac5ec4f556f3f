"""The tab that plays the database's clips, and shows where each frame may lead."""

from __future__ import annotations

from collections.abc import Iterator

from motiondb import Motion
from motiondb.diagnostics.browsing import transitions_from, whole_clip
from motiondb.kernels import Bools
from motiondb.motion import signals
from motiondb_cli.console import counted
from motiondb_cli.studio.desk import Desk, Tab
from motiondb_cli.studio.markup import Slot, heading, hint, row, tag
from motiondb_cli.studio.timeline import Span

MOST_LISTED, MOST_TRANSITIONS = 200, 6


class ClipsTab(Tab):
    title = "Clips"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        with self.folder:
            self._search = desk.gui.add_text("Name or tag", "")
            self._list, self._facts, self._onward = Slot(desk.gui), Slot(desk.gui), Slot(desk.gui)
        self._search.on_update(desk.queued(lambda _: self._show_list()))
        self._number, self._motion = 0, whole_clip(self.db, self.db.clips[0])

    def enter(self) -> None:
        self.do_clip(self._number)

    def do_clip(self, number: int, seconds: float | None = None) -> None:
        """It plays from the start, or waits at `seconds`."""
        clip, timeline = self.db.clips[number], self.desk.timeline
        self._number, self._motion = number, (motion := whole_clip(self.db, clip))
        lanes = dict(_lanes(motion))
        timeline.load(len(motion), motion.fps, list(lanes.items()))
        timeline.seek(seconds or 0)
        timeline.play(seconds is None)
        glitches = len(lanes["glitches"])
        self._facts.show(
            heading(clip.label),
            tag("p", f"Tags: {', '.join(sorted({own for own, *_ in clip.tags})) or 'none'}"),
            tag("p", f"Glitches: {glitches or 'none'}"),
            *map(hint, clip.notes),
        )
        self._show_list()
        self.desk.scene.look_at(motion.world_positions[:, motion.skeleton.pelvis])
        self.desk.say(f"{clip.source}: {motion.seconds:.1f} s. Drag in the timeline to scrub.")

    def _show_list(self) -> None:
        words = self._search.value.casefold().split()
        found = [
            (number, clip)
            for number, clip in enumerate(self.db.clips)
            if all(
                word in clip.label.casefold() or any(word == own for own, *_ in clip.tags)
                for word in words
            )
        ]
        rows = (
            row(
                clip.label,
                f"{(clip.stop - clip.start) / self.db.fps:.1f} s",
                *("clip", number),
                pressed=number == self._number,
            )
            for number, clip in found[:MOST_LISTED]
        )
        more = f", of which the first {MOST_LISTED} are listed" * (len(found) > MOST_LISTED)
        listed = tag("div", *rows, id="clips", style="max-height:22vh;overflow:auto")
        self._list.show(hint(counted(len(found), "clip"), more), listed)

    def draw(self) -> None:
        timeline = self.desk.timeline
        self.desk.scene.pose([self._motion], timeline.seconds)
        if timeline.playing:
            self._onward.show(heading("Likely transitions"), hint("Pause to see a frame's."))
            return
        frame = self.db.clips[self._number].start + timeline.frame
        rows = (
            row(
                "play on"
                if way.frame == frame
                else f"{self.db.clips[way.clip].label} at {way.seconds:.2f} s",
                f"{way.probability:.1%} · {way.distance_cm:.1f} cm",
                *("clip", way.clip, way.seconds),
            )
            for way in transitions_from(self.db, frame, MOST_TRANSITIONS)
        )
        self._onward.show(
            heading(f"Likely transitions from frame {timeline.frame}"),
            hint("The chance of each, and the gap between the poses. Click one to go there."),
            tag("div", *rows, id="transitions"),
        )


def _lanes(motion: Motion) -> Iterator[tuple[str, list[Span]]]:
    def spans(frames: Bools, text: str, kind: str) -> list[Span]:
        runs = signals.runs(frames)
        return [Span(start / motion.fps, stop / motion.fps, text, kind) for start, stop in runs]

    labels = motion.labels
    assert labels is not None
    # Tags that do not overlap share a lane.
    lanes: list[list[Span]] = []
    for span in (span for name, own in labels.tags.items() for span in spans(own, name, "")):
        free = (o for o in lanes if all(s.stop <= span.start or s.start >= span.stop for s in o))
        if (lane := next(free, None)) is None:
            lanes.append(lane := [])
        lane.append(span)
    for number, lane in enumerate(lanes):
        yield ("tags" if number == 0 else " " * number), lane
    roles = {motion.skeleton.names[joint]: role for role, joint in motion.skeleton.roles.items()}
    resting: dict[str, Bools] = {}
    for name, contact in labels.contacts.items():
        side, _, part = roles.get(name, "").partition("_")
        name = f"{side} foot" if part in ("ankle", "toe") else name
        resting[name] = (contact > 0.5) | resting.get(name, False)
    for name, frames in resting.items():
        yield f"{name} down", spans(frames, "", "contact")
    yield "glitches", spans(labels.seam, "glitch", "grade2")
