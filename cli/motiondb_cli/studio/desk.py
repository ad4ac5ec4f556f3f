"""What the tabs share: the server, the view, the timeline, the message, and one queue of work."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Literal

import viser

from motiondb import Database
from motiondb.editing import held_warnings
from motiondb_cli.studio.markup import Html, Slot, tag
from motiondb_cli.studio.scene import Scene
from motiondb_cli.studio.timeline import Timeline


class Desk:
    """All work is done by the one thread that reads `queue`, in order, so nothing needs a lock."""

    def __init__(self, server: viser.ViserServer, db: Database, name: str, scratch: Path) -> None:
        self.server, self.gui, self.db, self.database_name = server, server.gui, db, name
        self.scratch, self.queue = scratch, SimpleQueue[Callable[[], object]]()
        self.scene, self.timeline = Scene(server, db), Timeline(server.gui)
        self.client: viser.ClientHandle | None = None  # whose action is being done
        self._message, self._saying, self._said = Slot(server.gui), Html(""), 0
        self._lines: tuple[str, ...] = ()
        # The user knows a file by its name, and not by the folder that it was put in.
        self._folders = re.compile(re.escape(str(scratch)) + r"[\\/](\w+[\\/])?")

    def queued(self, work: Callable[[Any], object]) -> Callable[[Any], Any]:
        """A callback for viser, which calls coroutines in order, but functions in any."""

        def run(event: Any) -> None:
            self.client = event.client
            work(event)

        async def callback(event: Any) -> None:
            if event.client is not None:  # and not a value that the studio itself has set
                self.queue.put(partial(run, event))

        return callback

    def on_upload(self, label: str, kinds: str, opened: Callable[[str, bytes], None]) -> None:
        handle = self.gui.add_upload_button(label, mime_type=kinds)

        async def uploaded(_: object) -> None:
            self.queue.put(partial(opened, handle.value.name, handle.value.content))

        handle.on_upload(uploaded)

    def say(self, *lines: str, kind: Literal["note", "busy", "warning", "error"] = "note") -> None:
        """It shows once the work in hand is done and drawn, unless it says that there is some."""
        self._said, self._lines = self._said + 1, lines
        text = (tag("p", self._folders.sub("", line)) for line in lines)
        self._saying = tag(
            "div",
            *text,
            id="studio-message",
            class_=f"studio {kind}",
            role="status",
            data_number=self._said,
        )
        if kind == "busy":
            self.show_message()
            self.server.flush()

    @contextmanager
    def warning(self) -> Iterator[None]:
        """The block's warnings show on the page, after what it said."""
        before = self._said
        with held_warnings() as notes:
            yield
        if notes:
            said = self._lines if self._said > before else ()
            self.say(*said, *dict.fromkeys(notes), kind="warning")

    def show_message(self) -> None:
        self._message.fill(self._saying)

    def download(self, name: str, content: bytes) -> None:
        if self.client is not None:
            self.client.send_file_download(name, content, save_immediately=True)

    @contextmanager
    def empty_folder(self) -> Iterator[Path]:
        """On the disk, for the length of the block."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as made:
            yield Path(made)


def put(control: Any, value: object) -> None:
    """mypy takes the `value` of viser's inputs for read-only."""
    control.value = value


class Tab:
    """A method `do_VERB` is what the page's buttons with that verb call."""

    title: str

    def __init__(self, desk: Desk) -> None:
        self.desk, self.db = desk, desk.db
        self.folder = desk.gui.add_folder(None, visible=False)

    def enter(self) -> None:
        """Take over the view and the timeline."""

    def leave(self) -> None:
        """Take its own things out of the view."""

    def do_frame(self) -> None:
        """Point the camera at all that it shows."""

    def settle(self) -> None:
        """Do the slow work that the actions so far call for, once for all of them."""

    def draw(self) -> None:
        """Show the timeline's moment."""
