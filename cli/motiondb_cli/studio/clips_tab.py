"""The tab that plays the database's clips, and shows where each frame may lead."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from textwrap import shorten

from motiondb.editing import ClipReview, transitions_from
from motiondb.errors import counted
from motiondb_cli.studio.desk import Desk, Tab
from motiondb_cli.studio.markup import Slot, heading, hint, row, tag
from motiondb_cli.studio.scene import FROM_THE_SIDE
from motiondb_cli.studio.timeline import Span

MOST_LISTED, MOST_TRANSITIONS = 200, 6
MOST_TAG_LANES = 4  # more would be too thin to read, and the panel lists every tag


class ClipsTab(Tab):
    title = "Clips"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        with self.folder:
            self._search = desk.gui.add_text("Name or tag", "")
            self._list, self._facts, self._onward = Slot(desk.gui), Slot(desk.gui), Slot(desk.gui)
        self._search.on_update(desk.queued(lambda _: self._show_list()))
        self._number, self._motion = 0, ClipReview.of(self.db, self.db.clips[0]).motion

    def enter(self) -> None:
        self.do_clip(self._number)

    def do_clip(self, number: int, seconds: float | None = None) -> None:
        """It plays from the start, or waits at `seconds`."""
        clip, timeline = self.db.clips[number], self.desk.timeline
        review = ClipReview.of(self.db, clip)
        self._number, self._motion = number, (motion := review.motion)
        timeline.load(len(motion), motion.fps, list(_lanes(review)))
        timeline.seek(seconds or 0)
        timeline.play(seconds is None)
        glitches = len(review.glitches)
        self._facts.show(
            heading(clip.label),
            tag("p", f"Tags: {', '.join(sorted(review.tags)) or 'none'}. Glitches: {glitches}."),
            *map(hint, clip.notes),
        )
        self._show_list()
        if not self.desk.scene.following:
            self.do_frame()
        self.desk.say(f"{clip.source}: {motion.seconds:.1f} s. Drag in the timeline to scrub.")

    def do_frame(self) -> None:
        motion = self._motion
        self.desk.scene.look_at(motion.world_positions[:, motion.skeleton.pelvis], FROM_THE_SIDE)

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
                _telling(clip.tags, self.db.tags)
                + f" {(clip.stop - clip.start) / self.db.fps:.1f} s",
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
            hint("Its chance, and the gap in pose. Click to go there."),
            tag("div", *rows, id="transitions"),
        )


def _telling(tags: Iterable[tuple[str, int, int]], frames: Mapping[str, float]) -> str:
    """A clip's rarest tags say the most about it."""
    rarest = sorted({name for name, *_ in tags}, key=lambda name: (frames.get(name, 0), name))
    return shorten(", ".join(rarest[:2]), 24, placeholder="…") + " ·" * bool(rarest)


def _lanes(review: ClipReview) -> Iterator[tuple[str, list[Span]]]:
    # Tags that do not overlap share a lane.
    lanes: list[list[Span]] = []
    for span in (Span(*own, name) for name, spans in review.tags.items() for own in spans):
        free = (o for o in lanes if all(s.stop <= span.start or s.start >= span.stop for s in o))
        if (lane := next(free, None)) is None:
            lanes.append(lane := [])
        lane.append(span)
    for number, lane in enumerate(lanes[:MOST_TAG_LANES]):
        yield "tags" * (number == 0), lane
    for name, spans in review.contacts.items():
        yield f"{name} down", [Span(*own, kind="contact") for own in spans]
    yield "glitches", [Span(*own, "glitch", "grade2") for own in review.glitches]
