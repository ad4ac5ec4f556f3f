"""The left ear, as loops from the bottom of its bowl, over its rim and into the head."""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats, Ints
from motiondb.stage.face import landmarks
from motiondb.stage.face.curves import by_build, ramp, vectors
from motiondb.stage.face.sculpt import MM
from motiondb.stage.triangles import grid_triangles

# Millimetres back and up from the bowl: from the front, over the top and down to the lobe.
OUTLINE = np.array(
    [
        (-9, 0),
        (-9, 12),
        (-5, 26),
        (6, 33),
        (18, 28),
        (23, 15),
        (21, 1),
        (14, -11),
        (7, -21),
        (-1, -24),
        (-7, -18),
        (-9, -8),
    ]
)
# A loop a row: its share of the outline, millimetres out from the head, and its light.
LOOPS = np.array(
    [
        (0.0, -3.5, 0.25),
        (0.25, -3.0, 0.45),
        (0.42, -0.5, 0.72),
        (0.53, 1.8, 1.0),
        (0.66, 1.0, 0.85),
        (0.75, 0.3, 0.55),
        (0.8, 3.0, 0.9),
        (0.91, 3.8, 1.0),
        (1.0, 1.8, 1.0),
        (0.97, -1.5, 0.9),
        (0.7, -6.0, 0.7),
        (0.55, -22.0, 0.6),
    ]
)
KEPT = (slice(None), [0, 2, 3, 5, 7, 9, 11], [0, 7, 9, 11])
AROUND = (24, 12, 8)
FLARE = 0.4  # how far it stands out for each millimetre back


def ear(build: float, level: int) -> tuple[Floats, Ints, Floats]:
    """Places, triangles, and how much light reaches each place."""
    spectrum, count = np.fft.rfft(OUTLINE, axis=0), AROUND[level]
    outline = np.fft.irfft(spectrum[:5], count, axis=0) * count / len(OUTLINE)
    share, out, light = LOOPS[KEPT[level]].T[..., None]
    back, up = outline.T[:, None] * share * by_build(build, 0.88, 1.0)
    # The lobe has no folds, and the front sinks into the cheek.
    plain = np.maximum(ramp(up, -7, -14), ramp(back, -2, -7)) * (out > -1)
    out, light = out + plain * (2.2 - out) * (share < 0.95), light + plain * (1 - light)
    out = out + FLARE * back + 0.13 * up - 3.5 * ramp(back, -3, -9)
    centre = landmarks.EAR * MM + (by_build(build, -2.5, -1), -3, 5)
    places = centre + vectors(out, up, -back)
    triangles = grid_triangles(len(share), count, closed=True)[:, ::-1]
    return places.reshape(-1, 3), triangles, light.ravel()
