"""The geometry of pointing a camera, over samples of time.

A `spot` is (samples, 2): a place in the picture, to the right of its centre and above it, in
halves of its height. A `lens` is the tangent of half the vertical field of view.
"""

from __future__ import annotations

import numpy as np

from motiondb.kernels import Floats
from motiondb.motion import ground, signals
from motiondb.motion import rotations as rot
from motiondb.stage.steadying import within
from motiondb.stage.ways import way_of

# How far the mark may stray, in shares of the picture's width and height, and its size as a
# ratio. Together they leave a little of the promised 3% for what happens between samples.
PLACE_SLACK = (0.014, 0.023)
SIZE_SLACK = 0.02
_PAN_SECONDS = 0.35  # shorter comes back to the composition sooner, and is busier
_ZOOM_SECONDS = 0.5


def angles_of(ways: Floats) -> tuple[Floats, Floats]:
    """The inverse of `way_of`, with the heading unwrapped."""
    x, y, z = ways.T
    return signals.unwrapped(np.arctan2(x, z)), np.arctan2(y, np.hypot(x, z))


def axes_of(yaw: Floats, pitch: Floats) -> tuple[Floats, Floats, Floats]:
    """The ways to the right, up the picture and ahead."""
    right = way_of(yaw - np.pi / 2)
    return right, way_of(yaw, np.pi / 2 - pitch), way_of(yaw, -pitch)


def aim(sight: Floats, spot: Floats, lens: Floats) -> tuple[Floats, Floats]:
    """The yaw and pitch that put what lies along `sight` (samples, 3) on `spot`."""
    (heading, rise), (right, up) = angles_of(sight), spot.T * lens
    sine = np.sin(rise) * np.sqrt(1 + right**2 / (1 + up**2))
    pitch = np.arctan(up) - np.arcsin(sine.clip(-1, 1))
    return heading + np.arctan2(right, np.cos(pitch) + up * np.sin(pitch)), pitch


def lens_for(sight: Floats, spot: Floats, span: Floats) -> Floats:
    """The lens whose picture is `span` metres high at the end of `sight`, if that is on `spot`."""
    centred = span / (2 * np.maximum(rot.length(sight), 1e-6))
    return centred / np.sqrt(np.maximum(1 - centred**2 * rot.dot(spot, spot), 0.05))


def zoomed(guide: Floats, exact: Floats, rate: float) -> Floats:
    """The calmest lens that is within the slack of `exact`."""
    wanted = np.log(exact)
    low, high = wanted - SIZE_SLACK, wanted + SIZE_SLACK
    return np.exp(within(np.log(guide), low, high, _ZOOM_SECONDS * rate))


def panned(
    guide: tuple[Floats, Floats],
    sight: Floats,
    spot: Floats,
    lens: Floats,
    aspect: float,
    rate: float,
) -> tuple[Floats, Floats]:
    """The calmest yaw and pitch that keep the end of `sight` within the slack of `spot`."""
    across, lag = np.array([2 * aspect * PLACE_SLACK[0], 0]), _PAN_SECONDS * rate
    low, high = (aim(sight, spot + side * across, lens)[0] for side in (-1, 1))
    laps = low[0] - guide[0][0] - ground.wrapped(low[0] - guide[0][0])
    yaw = within(guide[0], low - laps, high - laps, lag)
    # With the yaw settled, the height in the picture depends on the pitch alone.
    rise = np.arctan2(sight[:, 1], sight[:, 0] * np.sin(yaw) + sight[:, 2] * np.cos(yaw))
    low, high = (np.arctan((spot[:, 1] + side * PLACE_SLACK[1]) * lens) - rise for side in (-2, 2))
    return yaw, within(guide[1], low, high, lag)
