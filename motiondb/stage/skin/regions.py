"""The regions of a face that blush and pale."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.stage.face.curves import folded
from motiondb.stage.face.landmarks import CHEEK, EAR, EYE, NECK_BASE, NECK_TOP, NOSE_TIP

# Each one's middle on the left side, and the radii at which it has fallen to a third.
_PATCHES = {
    "cheeks": (CHEEK + np.array([-0.004, 0.003, 0]), (0.033, 0.023, 0.05)),
    "ears": (EAR + np.array([0.012, 0, 0]), (0.018, 0.045, 0.03)),
    "nose": (NOSE_TIP + np.array([0, 0.004, -0.004]), (0.018, 0.02, 0.03)),
    "forehead": (np.array([0, 0.048, 0.01]), (0.06, 0.036, 0.06)),
    "neck": ((NECK_TOP + NECK_BASE) / 2 + [0, -0.015, 0.03], (0.085, 0.062, 0.1)),
    "eyes": (EYE + np.array([0, -0.004, 0.01]), (0.021, 0.014, 0.03)),
}
REGIONS = tuple(_PATCHES)
_MIDDLES, _RADII = (np.array(column) for column in zip(*_PATCHES.values(), strict=True))


def region_weights(places: Floats) -> Floats:
    """(count, regions) from 0 to 1, of places (count, 3) in head space."""
    return np.exp(-(((folded(places)[:, None] - _MIDDLES) / _RADII) ** 2).sum(axis=-1))
