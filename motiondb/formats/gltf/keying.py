"""Adding an animation to a document, one channel at a time."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from motiondb.formats.gltf.clips import OWN_RATE, Target
from motiondb.formats.gltf.document import Json
from motiondb.formats.gltf.packing import DraftDocument
from motiondb.kernels import Floats


class DraftAnimation:
    """Channels that have the same times share one accessor for them."""

    def __init__(self, draft: DraftDocument, fps: float) -> None:
        self._draft, self._fps = draft, fps
        self._clocks: dict[bytes, int] = {}
        self._samplers: list[Json] = []
        self._channels: list[Json] = []

    def add(self, target: Json, times: Floats, values: Floats, **sampler: str) -> None:
        """`times` (keys,) are seconds, and `values` are (keys, width)."""
        if (key := times.astype("f4").tobytes()) not in self._clocks:
            self._clocks[key] = self._draft.add_array(times[:, None], bounded=True)
        self._channels.append({"sampler": len(self._samplers), "target": target})
        arrays = {"input": self._clocks[key], "output": self._draft.add_array(values)}
        self._samplers.append({**arrays, **sampler})

    def finish(self, name: str) -> None:
        keyed = {"name": name, "channels": self._channels, "samplers": self._samplers}
        self._draft.add("animations", keyed | {"extras": {OWN_RATE: self._fps}})


def add_baked(
    draft: DraftDocument, name: str, fps: float, frames: int, values: Mapping[Target, Floats]
) -> None:
    """An animation with a key on every frame. Each of `values` is (frames or 1, width)."""
    animation, times = DraftAnimation(draft, fps), np.arange(frames) / fps
    for (node, path), own in values.items():
        whole = np.broadcast_to(own, (frames, own.shape[1]))
        animation.add({"node": node, "path": path}, times, whole)
    animation.finish(name)
