"""SharedLayers: gestures that want the same joint blend, where in Layers the later one wins."""

from __future__ import annotations

from typing import Any

import numpy as np

from motiondb.control.blended_pose import BlendedPose
from motiondb.control.layers.goals import Reach
from motiondb.control.layers.layer import Layer
from motiondb.control.layers.projector import Projector
from motiondb.control.layers.stack import Layers
from motiondb.kernels import Floats, dense


class SharedLayers(Layers):
    def __init__(self, base: Layer, projector: Projector) -> None:
        super().__init__(base, method="joints", projector=projector)
        self._masks: dict[Layer, Floats] = {}

    def play(self, layer: Layer) -> float:
        """Gives how long it lasts."""
        self.add(layer)
        playing = self._layers[-1]
        if layer.mode == "override":
            self._masks[layer] = playing.mask
        return playing.stop() - layer.start

    def keep(self, goal: Reach) -> None:
        """Add it, or if it is still fading out, bring it back."""
        playing = next((one for one in self._goals if one.item is goal), None)
        if playing is None:
            self.add(goal)
        elif playing.leaving < np.inf:
            playing.come_back(self.time)

    def step(self, control: Any, dt: float) -> BlendedPose:
        # Laying each over the mean of those before it by its share of the sum gives the mean.
        taken: Floats | float = 0.0
        masks = {}
        for one in self._layers:
            if (mask := self._masks.get(one.layer)) is not None:
                taken = taken + one.weight(self.time + dt) * mask
                one.mask, masks[one.layer] = dense(mask / np.maximum(taken, 1)), mask
        self._masks = masks
        return super().step(control, dt)
