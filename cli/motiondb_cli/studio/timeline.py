"""The bar below the view: what plays when, and where the playhead is."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass

import viser

from motiondb_cli.studio.markup import Child, Html, Slot, button, tag

MOST_SPANS = 600  # in a lane: more could not be told apart


@dataclass(frozen=True)
class Span:
    """Seconds. `kind` is its classes in page.css, and `detail` shows under the pointer."""

    start: float
    stop: float
    text: str = ""
    kind: str = ""
    detail: str = ""


Lanes = Sequence[tuple[str, Sequence[Span]]]


class Timeline:
    """`seconds` runs from 0 to `last`, and a step is 1 / `fps`."""

    def __init__(self, gui: viser.GuiApi) -> None:
        self._bar, self._head = Slot(gui), Slot(gui)
        self.seconds, self.last, self.fps = 0.0, 0.0, 30.0
        self._began: float | None = None
        self._lanes: Lanes = ()
        self._legend: Child = None

    @property
    def playing(self) -> bool:
        return self._began is not None

    @property
    def frame(self) -> int:
        return round(self.seconds * self.fps)

    def load(self, frames: int, fps: float, lanes: Lanes, legend: Child = None) -> None:
        self.last, self.fps = max(frames - 1, 0) / fps, fps
        self._lanes, self._legend = lanes, legend
        self.seconds = min(self.seconds, self.last)
        self.play(self.playing)

    def play(self, playing: bool) -> None:
        if self.playing and not playing:
            self.seconds = min(self.frame / self.fps, self.last)
        self._began = time.monotonic() - self.seconds if playing and self.last else None
        controls = tag(
            "div",
            button("Pause" if self.playing else "Play", "play", kind="play"),
            button("◂ Frame", "step", -1),
            button("Frame ▸", "step", 1),
            button("Show all", "frame"),
            button("Follow the body", "follow"),
            self._legend,
        )
        lanes = (self._lane(*lane) for lane in self._lanes)
        self._bar.fill(tag("div", controls, *lanes, id="timeline", class_="bar"))

    def seek(self, seconds: float) -> None:
        self.seconds = min(max(round(seconds * self.fps) / self.fps, 0), self.last)
        if self.playing:
            self.play(False)

    def advance(self) -> None:
        if self._began is not None:
            # Between its frames too, as a video may have far fewer than the motion beside it.
            self.seconds = (time.monotonic() - self._began) % self.last
        line = tag("i", style=f"left:{self._share(self.seconds)}")
        clock = tag("output", f"frame {self.frame} · {self.seconds:.2f} of {self.last:.2f} s")
        self._head.fill(tag("div", line, clock, id="playhead", class_="bar"))

    def _share(self, seconds: float) -> str:
        return f"{100 * seconds / (self.last or 1):.3f}%"

    def _lane(self, name: str, spans: Sequence[Span]) -> Html:
        drawn = (
            tag(
                "span",
                span.text,
                class_=span.kind,
                title=span.detail or span.text or None,
                style=f"left:{self._share(span.start)};"
                f"width:{self._share(max(min(span.stop, self.last) - span.start, 0))}",
            )
            for span in spans[:: len(spans) // MOST_SPANS + 1]
            if span.start <= self.last
        )
        label = tag("bdi", name, class_="name")
        return tag("div", label, tag("div", *drawn, class_="track"), class_="lane")
