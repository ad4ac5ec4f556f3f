"""What the tabs that make motion share: undoing, solving, takes, bans, joins and downloads."""

from __future__ import annotations

import shlex
from collections import deque
from dataclasses import replace
from pathlib import Path

import motiondb
from motiondb import Motion, MotiondbError, Plan
from motiondb.editing import Review, held_warnings
from motiondb.errors import counted
from motiondb_cli.studio import reopening
from motiondb_cli.studio.desk import Desk, Tab
from motiondb_cli.studio.markup import Slot, button, heading, hint, row, tag
from motiondb_cli.studio.reopening import FORMATS, Saved
from motiondb_cli.studio.request import RESULT, Request
from motiondb_cli.studio.result import LEGEND, lanes_of, notes_of, summary_of, verdict_of
from motiondb_cli.studio.timeline import Lanes

MOST_UNDONE = 200


class SolvingTab(Tab):
    """`results` are the takes of `answered`, which is `request` unless that has failed or waits."""

    solves_at_once = True
    first_step: str  # what to do while nothing is asked for

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.request, self.wanted = Request(), False
        self.answered: Request | None = None
        self.results: list[Review] = []
        self._plans: list[Plan] = []  # as they were solved, whichever method now joins them
        self._history: deque[Request] = deque(maxlen=MOST_UNDONE)
        self._take, self._suffix, self._together = 0, FORMATS[0], True
        self._method: str | None = None
        self._next_take = 0  # the one to choose among the next results

    def add_result_panel(self) -> None:
        self._choices, self._moment, self._files = (Slot(self.desk.gui) for _ in range(3))

    @property
    def result(self) -> Review | None:
        return self.results[self._take] if self.results else None

    @property
    def shows_result(self) -> bool:
        return True

    @property
    def motions(self) -> list[Motion]:
        ordered = sorted(self.results, key=lambda result: result is not self.result)
        return [result.motion for result in ordered[: None if self._together else 1]]

    def change(self, request: Request, *, solve: bool = True) -> None:
        self._history.append(self.request)
        self.request, self.wanted = request, solve
        self.show_request()
        self.show_result()

    def show_request(self) -> None:
        raise NotImplementedError

    def load_timeline(self, lanes: Lanes) -> None:
        motion = self.result.motion if self.result else None
        frames = max((len(result.motion) for result in self.results), default=0)
        self.desk.timeline.load(frames, self.db.fps, lanes, LEGEND if motion else None)

    def settle(self) -> None:
        if not self.wanted:
            return
        self.wanted = False
        if not self.request.solvable:
            self.adopt([], None)
            self.desk.say(self.first_step)
            return
        self.desk.say("Solving…", kind="busy")
        try:
            with self.desk.empty_folder() as folder, held_warnings() as notes:
                self.adopt(self.request.solved(folder, self.db), self.request)
        except MotiondbError as error:
            kept = ["The last result still shows. Change the request, or undo."] * bool(
                self.results
            )
            self.desk.say(f"Not solved: {error}", *kept, kind="error")
            return
        assert self.result is not None
        notes = notes_of(self.result, self.results, notes)
        self.desk.say(
            f"Solved: {summary_of(self.result)}.", *notes, kind="warning" if notes else "note"
        )

    def adopt(self, plans: list[Plan], request: Request | None) -> None:
        with held_warnings():  # solving has given them
            results = [Review(plan, method=self._method) for plan in plans]
        self.results, self.answered, self._plans = results, request, plans
        self._take = self._next_take = self._next_take * (self._next_take < len(plans))
        self.show_result()

    def reopen(self, saved: Saved) -> None:
        self._suffix, self._method, self._next_take = saved.suffix, saved.method, saved.take
        self.change(saved.request, solve=self.solves_at_once)

    def open_plan(self, file: Path) -> None:
        """Whichever database it names, only the studio's own is opened."""
        plan = motiondb.load_plan(file, database=self.db)
        self._method = None  # it is joined as it says
        self.adopt([plan], None)
        self.desk.say(f"Showing {file.name}. The next change solves your own request again.")

    def show_result(self) -> None:
        result, request = self.result, self.request
        self.load_timeline(lanes_of(result) if result else [])
        self.desk.scene.show_footprints(result.footprints if result and self.shows_result else [])
        counts = range(1, reopening.MOST_TAKES + 1)
        takes = (
            row(f"Take {at + 1}", summary_of(own), "take", at, pressed=own is result)
            for at, own in enumerate(self.results)
        )
        together = button("Side by side", "together", pressed=self._together)
        several = [*takes, together] if len(self.results) > 1 else []
        bans = (button(f"Allow {clip}", "allow", clip) for clip in request.bans)
        if result is None or not self.shows_result:
            self._choices.show(*bans)
            self._moment.show()
            self._files.show(button("Save request", "save") if request.solvable else None)
            return
        self._choices.show(
            heading("Result"),
            tag(
                "p",
                "Takes ",
                *(button(f"{n}", "takes", n, pressed=n == request.takes) for n in counts),
            ),
            *several,
            tag(
                "p",
                "Joins ",
                *(button(m, "method", m, pressed=m == result.method) for m in Review.METHODS),
            ),
            *bans,
        )
        formats = (button(own, "format", own, pressed=own == self._suffix) for own in FORMATS)
        lines = (tag("div", line) for line in self._commands().splitlines())
        stale = self.answered is not request
        self._files.show(
            tag("p", button("Download motion", "download", kind="main"), "as ", *formats),
            tag("p", button("Download plan", "plan"), button("Save request", "save")),
            hint("What shows is not from the present request.")
            if stale
            else hint("With the saved request unzipped, this makes the same:"),
            None if stale else tag("pre", *lines, id="command"),
        )

    def draw(self) -> None:
        seconds = self.desk.timeline.seconds
        self.desk.scene.pose(self.motions, seconds)
        if (result := self.result) is None:
            self._moment.show()
            return
        piece, name = result.plan.pieces[at := result.piece_at(seconds)], result.played[at][2]
        seam = min(result.seams, key=lambda own: abs(own.seconds - seconds), default=None)
        bannable = piece.origin == "database" and self.answered is not None
        verdict = verdict_of(seam) if seam else "It has no seams."
        self._moment.show(
            tag(
                "p",
                button("Ban this piece", "ban", at) if bannable else None,
                tag("bdi", f"{name}, {piece.start:.1f} to {piece.stop:.1f} s"),
            ),
            tag("p", verdict, id="seam", class_="soft", style="min-height:2.8em"),
        )

    def _stem(self) -> str:
        return RESULT + f"_{self._take + 1}" * (len(self.results) > 1)

    def _commands(self) -> str:
        lines, result = [self.request.command(self.desk.database_name, self._suffix)], self.result
        current = self.answered is self.request
        if current and result and result.method != self._plans[self._take].joins.method:
            output = self._stem() + self._suffix
            again = [f"{self._stem()}.plan.json", "--method", result.method, "-o", output]
            lines.append(shlex.join(["motiondb", "stitch", *again]))
        return "\n".join(lines)

    def do_undo(self) -> None:
        if self._history:
            self.change(self._history.pop(), solve=self.solves_at_once)
            self._history.pop()
        if not self.wanted:
            self.desk.say(f"{counted(len(self._history), 'earlier step')} can still be undone.")

    def do_takes(self, count: int) -> None:
        self.change(replace(self.request, takes=min(max(int(count), 1), reopening.MOST_TAKES)))

    def do_take(self, number: int) -> None:
        misses = notes_of(self.results[number], self.results)
        self._take = self._next_take = number
        self.show_result()
        said = f"Take {number + 1}: {summary_of(self.results[number])}."
        self.desk.say(said, *misses, kind="warning" if misses else "note")

    def do_together(self) -> None:
        self._together = not self._together
        self.show_result()

    def do_method(self, method: str) -> None:
        self._method = Review.METHODS[Review.METHODS.index(method)]
        self.adopt(self._plans, self.answered)
        if self.result:
            self.desk.say(f"Joined by {method}: {summary_of(self.result)}.")

    def do_ban(self, number: int) -> None:
        if self.result:
            clip = self.result.range_of(number)
            self.change(replace(self.request, bans=(*self.request.bans, clip)))

    def do_allow(self, clip: str) -> None:
        self.change(replace(self.request, bans=tuple(b for b in self.request.bans if b != clip)))

    def do_format(self, suffix: str) -> None:
        self._suffix = FORMATS[FORMATS.index(suffix)]
        self.show_result()

    def do_download(self) -> None:
        if self.result:
            with self.desk.empty_folder() as folder:
                self.result.save(output := folder / (self._stem() + self._suffix))
                self.desk.download(output.name, output.read_bytes())

    def do_plan(self) -> None:
        """It names the database by its bare name, so it works once it is put beside that."""
        if result := self.result:
            with self.desk.empty_folder() as folder:
                named = folder / Path(self.desk.database_name).name
                plan = replace(result.plan, database=replace(self.db, path=named.resolve()))
                motiondb.save_plan(plan, output := folder / f"{self._stem()}.plan.json")
                self.desk.download(output.name, output.read_bytes())

    def do_save(self) -> None:
        with self.desk.empty_folder() as folder:
            content = reopening.packed(self.request, self._commands(), folder, self.db)
        self.desk.download("request.zip", content)
