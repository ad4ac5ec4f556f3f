"""Pictures: a staged scene at any time, with its blur and its overlays."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from motiondb.kernels import Bytes, Floats
from motiondb.render.captions import stamp
from motiondb.render.gl.renderer import Moment, Renderer
from motiondb.render.surroundings import Surroundings
from motiondb.stage.overlays import Overlays
from motiondb.stage.staging import Staging

BLUR_STEP_PIXELS = 1.5  # between the instants that make up a blur; more would show as copies
MOST_INSTANTS = {False: 12, True: 32}  # by whether the picture is fine


class Pictures:
    def __init__(
        self,
        renderer: Renderer,
        staging: Staging,
        surroundings: Surroundings,
        overlays: Overlays,
        fps: float,
    ) -> None:
        self._renderer, self._staging, self._around = renderer, staging, surroundings
        self._overlays, self._fps = overlays, fps

    def at(self, time: float) -> Bytes:
        """sRGB (height, width, 4). The next picture reuses the array."""
        setting = self._around.setting(time)
        times = self._instants(time, setting.lens.shutter_degrees / 360 / self._fps)
        marks = self._overlays.marks(time)
        frame = self._renderer.draw(list(map(self._moment, times)), setting, marks)
        if lines := self._overlays.lines(time):
            stamp(frame, lines, "bottom-left")
        return frame

    def _moment(self, time: float) -> Moment:
        return self._staging.figures(time), self._around.camera(time)

    def _instants(self, time: float, open_seconds: float) -> Sequence[float]:
        """As many as what moves in the picture needs. A shutter is never open across a cut."""
        if not open_seconds:
            return [time]
        cuts = self._around.cuts
        opening = max([time - open_seconds / 2, 0, *(cut for cut in cuts if cut <= time)])
        closing = min([time + open_seconds / 2, *(cut - 1e-6 for cut in cuts if cut > time)])
        before, after = (self._on_screen(own, time) for own in (opening, closing))
        seen = (before[:, 2] > 0) & (after[:, 2] > 0) & (np.abs(before[:, :2] - 0.5) < 0.6).all(1)
        moves = (after - before)[seen, :2] * self._renderer.size
        count = math.ceil(np.hypot(*moves.T).max(initial=0) / BLUR_STEP_PIXELS)
        count = min(max(count, 1), MOST_INSTANTS[self._renderer.fine])
        return (opening + (np.arange(count) + 0.5) / count * (closing - opening)).tolist()

    def _on_screen(self, time: float, middle: float) -> Floats:
        """The figures' outlines, and points that stand still where they are at the `middle`."""
        figures, camera = self._moment(time)
        hulls = [one.hull().reshape(-1, 3) for one in (*figures, *self._staging.figures(middle))]
        width, height = self._renderer.size
        return camera.project(np.vstack(hulls), width / height)
