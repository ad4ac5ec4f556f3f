"""What skin is drawn with."""

from __future__ import annotations

import numpy as np

from motiondb.formats.model import Surface
from motiondb.kernels import Floats
from motiondb.stage.skin.regions import region_weights


def skin_attributes(surface: Surface) -> dict[str, Floats]:
    """What `skin.vert` takes for each vertex of skin, beyond what it takes for any other."""
    places, triangles = surface.places, surface.triangles
    longest = np.linalg.norm(places[triangles] - places[np.roll(triangles, 1, 1)], axis=2).max(1)
    around = np.bincount(triangles.ravel(), minlength=len(places)).clip(1)
    spacing = np.bincount(triangles.ravel(), longest.repeat(3), len(places)) / around
    regions = region_weights(places)
    return {"spacing": spacing, "regions_a": regions[:, :3], "regions_b": regions[:, 3:]}
