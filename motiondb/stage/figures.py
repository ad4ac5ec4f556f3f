"""What is to be drawn at one moment."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from motiondb.formats.model import Model
from motiondb.kernels import Floats
from motiondb.stage.hair.state import Strands
from motiondb.stage.skin.state import SkinState


@dataclass(frozen=True, eq=False)
class Figure:
    """Copies of a model. `joints` (copies, joints, 3, 4) are in the world.

    `tints` (copies, 4) are linear colours with an opacity. One that is not `alive` is a prop. A
    `stand_in` is not seen, but hides what is behind it, and casts and takes shadows.
    """

    model: Model
    joints: Floats
    tints: Floats
    morphs: Mapping[str, float] = field(default_factory=dict)
    alive: bool = True
    stand_in: bool = False
    skin: SkinState | None = None
    hair: Strands | None = None

    def hull(self) -> Floats:
        """(copies, points, 3), which surround each copy."""
        joints, corners = self.model.hull
        rows = self.joints[:, joints]
        points = corners @ rows[..., :3].swapaxes(-1, -2) + rows[..., None, :, 3]
        return points.reshape(len(rows), -1, 3)


@dataclass(frozen=True, eq=False)
class Marks:
    """Strokes, as `strokes` gives them. Radii are metres on the floor, and pixels in the air."""

    on_floor: Floats
    in_air: Floats


def strokes(starts: ArrayLike, ends: ArrayLike, radii: ArrayLike, colours: ArrayLike) -> Floats:
    """(count, 12), from points (count, 3), a radius or one for each end, and sRGB with alpha."""
    rows = np.empty((len(starts := np.reshape(starts, (-1, 3))), 12))
    rows[:, :3], rows[:, 4:7] = starts, np.reshape(ends, (-1, 3))
    rows[:, [3, 7]], rows[:, 8:] = radii, colours
    return rows


NO_STROKES: Floats = np.zeros((0, 12))
