"""How a gait changes with speed: the tuned table behind every walk and run."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator

from motiondb.kernels import Floats

# In m/s. Between the fastest walk and the slowest run, double support gives way to flight.
SPEEDS = (0.0, 0.6, 1.2, 1.8, 2.5, 3.0, 4.0, 5.0)
RUNS_FROM = 2.1

# fmt: off
_SHARES_AND_LENGTHS = {
    # Seconds from one landing of a foot to its next.
    "cycle":      (1.25,  1.34,  1.09,  0.92,  0.76,  0.73,  0.68,  0.62),
    # When, in shares of a cycle after landing, the foot is flat, raises its heel, and lifts.
    "flat":       (0.10,  0.11,  0.12,  0.12,  0.08,  0.07,  0.06,  0.05),
    "heel_off":   (0.48,  0.303, 0.222, 0.224, 0.129, 0.12,  0.091, 0.074),
    "lift":       (0.66,  0.641, 0.573, 0.53,  0.356, 0.311, 0.251, 0.216),
    # When the pelvis passes over the ankle.
    "over":       (0.27,  0.265, 0.21,  0.201, 0.098, 0.09,  0.071, 0.06),
    # From the middle of the path to each ankle.
    "half_width": (0.105, 0.085, 0.07,  0.065, 0.055, 0.05,  0.045, 0.045),
    # The pelvis's mean drop from standing, and its rise from there in the middle of a stance.
    "crouch":     (0,     0.011, 0.022, 0.037, 0.053, 0.05,  0.051, 0.051),
    "bob":        (0,     -0.001, -0,    0.006, -0.02, -0.023, -0.02, -0.017),
    # The pelvis's shift towards a foot that bears all the weight, before smoothing.
    "sway":       (0.06,  0.05,  0.04,  0.035, 0.03,  0.03,  0.025, 0.025),
    # A swing at its waypoints: the ankle's share of the way, and its height.
    "progress_1": (0.14,  0.158, 0.173, 0.175, 0.111, 0.122, 0.139, 0.155),
    "progress_2": (0.52,  0.54,  0.558, 0.583, 0.481, 0.461, 0.457, 0.465),
    "progress_3": (0.89,  0.901, 0.902, 0.905, 0.868, 0.838, 0.801, 0.786),
    "rise_1":     (0.045, 0.108, 0.156, 0.174, 0.232, 0.272, 0.334, 0.378),
    "rise_2":     (0.045, 0.055, 0.07,  0.073, 0.194, 0.253, 0.334, 0.402),
    "rise_3":     (0.018, 0.019, 0.039, 0.066, 0.103, 0.138, 0.18,  0.213),
}
_DEGREES = {
    # The foot's pitch, toes down: as it lands, as it lifts, and at the waypoints.
    "strike":     (-3,    -12,   -20,   -25,   -4,    3,     2,     2),
    "push":       (10,    37,    56,    62,    52,    52,    52,    52),
    "pitch_1":    (13,    38,    60,    67,    84,    90,    98,    104),
    "pitch_2":    (7,     11,    16,    16,    58,    66,    76,    82),
    "pitch_3":    (0,     -1,    -3,    -4,    9,     11,    14,    16),
    # The trunk's forward lean, and the drop of the pelvis on the side that bears no weight.
    "lean":       (0,     1.5,   3,     5,     8,     9,     11,    12),
    "list":       (1.5,   2,     3.5,   4.5,   4.5,   4.5,   4.5,   4.5),
    # Degrees for each metre that one ankle is ahead of the other.
    "hip_yaw":    (8,     8,     8,     9,     5,     5,     6,     6),
    "chest_yaw":  (5,     5,     5,     5,     15,    16,    16,    16),
    "arm_swing":  (18,    20,    23,    25,    27,    29,    33,    36),
    "elbow_swing": (8,    12,    17,    20,    14,    14,    16,    18),
    # The arm's mean angles, from those of hanging.
    "arm_ahead":  (0,     0,     0,     0,     -10,   -9,    -7,    -5),
    "arm_raise":  (0,     0,     0.5,   1,     5,     6,     6,     6),
    "arm_twist":  (0,     0,     0,     2,     10,    11,    10,    8),
    "elbow":      (0,     3,     9,     17,    76,    82,    86,    88),
}
# fmt: on

_ROWS = _SHARES_AND_LENGTHS | {name: np.radians(row) for name, row in _DEGREES.items()}
_TABLE = PchipInterpolator(SPEEDS, np.array(list(_ROWS.values())), axis=1)


def style_at(speed: ArrayLike) -> dict[str, Floats]:
    """Each row of the table at these speeds, with angles in radians."""
    return dict(zip(_ROWS, _TABLE(np.clip(speed, SPEEDS[0], SPEEDS[-1])), strict=True))
