"""The tab in which a path is drawn, marks are placed, and tags and speed are picked."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from motiondb import MotiondbError
from motiondb.editing import PathRow
from motiondb_cli.studio import reopening
from motiondb_cli.studio.desk import Desk, put
from motiondb_cli.studio.floor import Floor, Handle, places_of, slot_for
from motiondb_cli.studio.markup import Slot, button, hint, tag
from motiondb_cli.studio.reopening import SPEEDS, STANDING
from motiondb_cli.studio.request import Request
from motiondb_cli.studio.solving_tab import SolvingTab

FIRST_PATH = ((0.0, 0.0), (0.0, 3.0), (2.0, 5.5))  # x and z in the view
MOST_TAGS = 40
TOOLS = {
    "point": "Click the floor to extend the path, or its line to add a point there.",
    "mark": "Click the floor where the body must be. Then you can say when, and facing where.",
}
MARK_FIELDS = {"time": "At second", "facing": "Facing (degrees)", "speed": "Speed there (m/s)"}


class DirectTab(SolvingTab):
    title = "Path and marks"
    first_step = "Click the floor twice to begin a path, or choose 'mark' and click once."

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        gui, self._tool = desk.gui, "point"
        self._chosen: Handle | None = None
        with self.folder:
            self._tools = Slot(gui)
            with gui.add_folder(
                "The chosen mark: leave empty what is free", visible=False
            ) as self._mark:
                self._fields = {key: gui.add_text(text, "") for key, text in MARK_FIELDS.items()}
                gui.add_button("Apply to the mark").on_click(desk.queued(self._edit_mark))
            self._usual = round(self.db.usual_speed or 0.0, 1)
            self._speed = gui.add_number("Speed (m/s)", self._usual, min=0, max=SPEEDS[1], step=0.1)
            self._standing = gui.add_dropdown("Stand still", list(STANDING))
            self._tags = Slot(gui)
            desk.on_upload(
                "Open a request, path, keys or plan", ".zip,.csv,.toml,.json", self._open
            )
            self.add_result_panel()
        for control in (self._speed, self._standing):
            control.on_update(desk.queued(self._set_pace))
        self._floor = Floor(desk, self._dropped)
        desk.server.scene.on_click()(desk.queued(self._clicked))
        if self.db.usual_speed:
            places = np.array(FIRST_PATH) @ self.db.skeleton.space.ground_matrix.T
            self.request = Request(tuple(PathRow((a, b)) for a, b in places.tolist()))
        self.wanted = True

    def enter(self) -> None:
        self._floor.root.visible = True
        self.show_request()
        self.show_result()
        self.do_frame()
        onward = "Drag a ball to move it, or click the floor to add one."
        self.desk.say(onward if self.request.solvable else self.first_step)

    def leave(self) -> None:
        self._floor.root.visible = False

    def show_request(self) -> None:
        request = self.request
        self._chosen = chosen = self._chosen if self._chosen in places_of(request) else None
        self._floor.show(request, chosen)
        self._tools.show(
            tag(
                "p",
                "A click on the floor adds a ",
                button("path point", "tool", "point", pressed=self._tool == "point"),
                button("mark", "tool", "mark", pressed=self._tool == "mark"),
            ),
            hint("Drag a ball to move it, or the floor to look around."),
            button("Undo", "undo"),
            button("Clear", "clear"),
            chosen and button(f"Remove {chosen[0]} {chosen[1] + 1}", "remove"),
        )
        self._mark.visible = bool(chosen and chosen[0] == "mark")
        for name, field in self._fields.items() if chosen and chosen[0] == "mark" else ():
            put(field, str(request.keys[chosen[1]].get(name, "")) if chosen else "")
        put(self._speed, request.speed or self._usual)
        put(self._standing, {v: k for k, v in STANDING.items()}.get(request.standing, "nowhere"))
        terms = request.tags.split(" and ")
        commonest = sorted(self.db.tags, key=lambda name: -self.db.tags[name])[:MOST_TAGS]
        chips = (
            button(term, "tag", name, pressed=term in terms)
            for name in sorted(commonest)
            for term in [f"not {name}" if f"not {name}" in terms else name]
        )
        listed = tag("div", *chips, id="tags", style="max-height:84px;overflow:auto")
        self._tags.show(hint("Tags: click once to require one, twice to avoid it."), listed)

    def _set_pace(self, _: object) -> None:
        speed: float | None = round(typed := self._speed.value, 3)
        standing = STANDING[self._standing.value]
        if speed == (self.request.speed or self._usual):
            speed = self.request.speed
        elif typed < SPEEDS[0]:  # "0" on the way to "0.8"
            return
        if (speed, standing) != (self.request.speed, self.request.standing):
            self.change(replace(self.request, speed=speed, standing=standing))

    def _dropped(self, handle: Handle, request: Request) -> None:
        self._chosen = handle
        self.change(request)

    def _clicked(self, event: Any) -> None:
        if not self._floor.root.visible:
            return
        ray, request = (event.ray_origin, event.ray_direction), self.request
        if handle := self._floor.handle_at(*ray):
            self._chosen = handle
            self.show_request()
            self.desk.say(f"Chose {handle[0]} {handle[1] + 1}.")
        elif (place := self._floor.under(*ray)) is None:
            self.desk.say("That is above the horizon. Click on the floor.")
        elif self._tool == "mark":
            keys = (*request.keys, {"place": list(place)})
            self._dropped(("mark", len(request.keys)), replace(request, keys=keys))
        else:
            at = slot_for(request, place)
            path = (*request.path[:at], PathRow(place), *request.path[at:])
            self._dropped(("point", at), replace(request, path=path))

    def _edit_mark(self, _: object) -> None:
        if not self._chosen or self._chosen[0] != "mark":
            return
        keys, at = list(self.request.keys), self._chosen[1]
        key = keys[at] = dict(keys[at])
        for name, field in self._fields.items():
            if not (text := field.value.strip()):
                key.pop(name, None)
            elif text != str(key.get(name)):
                key[name] = _number(MARK_FIELDS[name], text)
        self.change(replace(self.request, keys=tuple(keys)))

    def _open(self, name: str, content: bytes) -> None:
        reopening.require_small(name, content)
        with self.desk.empty_folder() as folder:
            file = reopening.stored(name, content, folder)
            if (suffix := file.suffix.lower()) == ".json":
                return self.open_plan(file)
            if suffix == ".zip":
                if (saved := reopening.unpacked(file, self.db)).request.keypoints:
                    remedy = "Open it in the Video tab."
                    raise MotiondbError(f"it has key frames of a video. {remedy}", name)
                self.reopen(saved)
            elif suffix in (".csv", ".toml"):
                read = reopening.with_path if suffix == ".csv" else reopening.with_keys
                self.change(read(self.request, file, self.db))
            else:
                raise MotiondbError("this is no request. Give a .zip, .csv, .toml or .json.", name)
        return self.do_frame()

    def do_tool(self, tool: str) -> None:
        self._tool = tool
        self.show_request()
        self.desk.say(TOOLS[tool])

    def do_tag(self, name: str) -> None:
        terms = [term for term in self.request.tags.split(" and ") if term]
        then = [f"not {name}"] if name in terms else [] if f"not {name}" in terms else [name]
        others = [term for term in terms if term not in (name, f"not {name}")]
        self.change(replace(self.request, tags=" and ".join(others + then)))

    def do_remove(self) -> None:
        if self._chosen:
            (kind, at), self._chosen, request = self._chosen, None, self.request
            if kind == "point":
                self.change(replace(request, path=request.path[:at] + request.path[at + 1 :]))
            else:
                self.change(replace(request, keys=request.keys[:at] + request.keys[at + 1 :]))

    def do_clear(self) -> None:
        self.change(Request())

    def do_frame(self) -> None:
        places = list(places_of(self.request).values())
        self.desk.scene.look_at(self._floor.in_view(places or [(-2, -2), (2, 2)]))


def _number(label: str, text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise MotiondbError(f"'{label}' is '{text}'. Give a number, or leave it empty.")
