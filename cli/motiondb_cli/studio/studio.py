"""Studio: the tabs on one page, and the loop that does what the page asks."""

from __future__ import annotations

import json
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from queue import Empty
from typing import Self

from motiondb import Database, MotiondbError
from motiondb_cli.studio import gate
from motiondb_cli.studio.clips_tab import ClipsTab
from motiondb_cli.studio.desk import Desk, Tab
from motiondb_cli.studio.direct_tab import DirectTab
from motiondb_cli.studio.markup import Slot, button, tag
from motiondb_cli.studio.video_tab import VideoTab

TICK_SECONDS = 1 / 30
IDLE_SECONDS = 0.5
PANEL_PIXELS = 400


class Studio:
    """A context manager. `name` is the database's, as the command lines that are shown give it."""

    def __init__(self, db: Database, name: str, host: str, port: int) -> None:
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="motiondb-")))
            server = gate.open_server(host, port)
            stack.callback(gate.close_server, server)
            server.gui.configure_theme(show_logo=False, show_share_button=False)
            server.gui.main_panel.dock_right()
            server.gui.main_panel.set_width(PANEL_PIXELS)
            self._navigation, self._running = Slot(server.gui), True
            self.desk = desk = Desk(server, db, name, scratch)
            gate.limit_uploads(
                server, lambda file: desk.queue.put(partial(self.do_too_large, file))
            )
            self._channel = server.gui.add_text("", "", visible=False)
            self._channel.on_update(self._heard)
            video = VideoTab(desk)
            stack.callback(video.close)
            self.tabs: list[Tab] = [ClipsTab(desk), DirectTab(desk), video]
            first = 1 if db.usual_speed else 0  # a path is no use to capture that stays in place
            self.tab = self.tabs[first]
            self.do_tab(first)
            self._attempt(self.tab.settle)  # its first path also warms the solver up
            self._draw()
            self._closing = stack.pop_all()
        shown = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, host)
        self.address = f"http://{f'[{shown}]' if ':' in shown else shown}:{server.get_port()}/"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def run(self) -> None:
        """Until `stop`, or Ctrl-C."""
        desk, drawn = self.desk, 0.0
        while self._running:
            playing = desk.timeline.playing and bool(desk.server.get_clients())
            wait = max(drawn + TICK_SECONDS - time.monotonic(), 0) if playing else IDLE_SECONDS
            try:
                self._attempt(desk.queue.get(timeout=wait))
            except Empty:
                if not playing:
                    continue
            while not desk.queue.empty():
                self._attempt(desk.queue.get())
            self._attempt(self.tab.settle)
            drawn = time.monotonic()
            self._draw()

    def stop(self) -> None:
        """From any thread."""
        self._running = False
        self.desk.queue.put(lambda: None)

    def _draw(self) -> None:
        with self.desk.server.atomic():
            self.desk.timeline.advance()
            self._attempt(self.tab.draw)
            self.desk.show_message()
        self.desk.server.flush()

    def _attempt(self, work: Callable[[], object]) -> None:
        try:
            with self.desk.warning():
                work()
        except MotiondbError as error:
            self.desk.say(str(error), kind="error")
        except Exception as error:  # a fault of ours must not cost the user their work
            traceback.print_exc()
            self.desk.timeline.play(False)
            cause = f"That failed with {type(error).__name__}."
            self.desk.say(f"{cause} The terminal has the details.", kind="error")

    async def _heard(self, event: object) -> None:
        text = self._channel.value  # now, as the next action replaces it
        await self.desk.queued(lambda _: self._act(*json.loads(text)[1:]))(event)

    def _act(self, verb: str, *arguments: object) -> None:
        # One that neither has was meant for the tab before this one.
        if action := getattr(self, f"do_{verb}", None) or getattr(self.tab, f"do_{verb}", None):
            action(*arguments)

    def do_tab(self, number: int) -> None:
        self.tab.leave()
        self.tab = self.tabs[number]
        for tab in self.tabs:
            tab.folder.visible = tab is self.tab
        buttons = (
            button(tab.title, "tab", at, pressed=tab is self.tab)
            for at, tab in enumerate(self.tabs)
        )
        self._navigation.show(
            tag(
                "nav",
                *buttons,
                id="studio-tabs",
                data_channel=gate.identity(self._channel),
                data_most_bytes=gate.MOST_UPLOAD_BYTES,
            )
        )
        self.desk.timeline.seek(0)
        self.desk.scene.show_footprints([])
        self.tab.enter()

    def do_play(self) -> None:
        self.desk.timeline.play(not self.desk.timeline.playing)

    def do_follow(self) -> None:
        self.desk.scene.follow()

    def do_step(self, frames: int) -> None:
        timeline = self.desk.timeline
        timeline.seek(timeline.seconds + frames / timeline.fps)

    def do_seek(self, share: float) -> None:
        self.desk.timeline.seek(share * self.desk.timeline.last)

    def do_too_large(self, name: str) -> None:
        limit = f"{gate.MOST_UPLOAD_BYTES / 2**20:g} MiB"
        raise MotiondbError(f"it is over the limit of {limit}. Trim or shrink it.", name)
