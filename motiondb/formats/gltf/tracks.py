"""Tracks: the channels of an animation that is being written."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.formats.gltf.document import Json
from motiondb.formats.gltf.keying import DraftAnimation
from motiondb.formats.gltf.packing import DraftDocument
from motiondb.kernels import Floats

# A jump comes this many frames early, so that a player whose clock rounds down is already past it.
# It is no simple fraction, which a player at a multiple of the rate would land on.
EARLY_FRAMES = 0.07


class Tracks:
    """Values are (frames, width). One that never changes is not animated."""

    def __init__(self, draft: DraftDocument, fps: float, frames: int) -> None:
        self._draft, self.fps, self.frames = draft, fps, frames
        self._animation = DraftAnimation(draft, fps)

    def move(self, node: int, path: str, values: Floats, cuts: Sequence[int] = ()) -> None:
        """The node rests at the first of the values, and jumps to those of the frames `cuts`."""
        self._draft.content["nodes"][node][path] = values[0].tolist()
        self.glide({"node": node, "path": path}, values, cuts)

    def glide(self, target: Json, values: Floats, cuts: Sequence[int] = ()) -> bool:
        """Whether there was anything to animate."""
        if not np.ptp(values, axis=0).any():
            return False
        at = np.array(cuts, int)
        times, jumps = np.arange(self.frames) / self.fps, (at - EARLY_FRAMES) / self.fps
        # No time that single precision can hold lies between the two keys of a jump.
        held = np.nextafter(jumps.astype("f4"), np.float32(0))
        times, keys = np.unique(np.concatenate([times, jumps, held]).astype("f4"), True)
        values = np.vstack([values, values[at], values[at - 1]])[keys]
        flat = target["path"] == "weights"
        self._animation.add(
            target, times, values.reshape(-1, 1) if flat else values, interpolation="LINEAR"
        )
        return True

    def step(self, node: int, path: str, values: Floats) -> None:
        keys = np.append(0, 1 + np.flatnonzero(np.diff(values, axis=0).any(axis=1)))
        times = (keys - EARLY_FRAMES).clip(0) / self.fps
        self._animation.add({"node": node, "path": path}, times, values[keys], interpolation="STEP")

    def finish(self, name: str, node: int) -> None:
        """`node` does not turn, and is kept so until the last frame to give the clip its length."""
        times = np.unique([0, (self.frames - 1) / self.fps])
        still = np.tile([0.0, 0, 0, 1], (len(times), 1))
        self._animation.add(
            {"node": node, "path": "rotation"}, times, still, interpolation="LINEAR"
        )
        self._animation.finish(name)
