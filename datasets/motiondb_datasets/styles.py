"""How a gait changes with speed: the tuned table behind every walk and run."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator

from motiondb.kernels import Floats

# The rows for the legs and the pelvis's height depend on each other: near a straight knee, a few
# millimetres in one of them is several degrees of bend.

# In m/s. Between the fastest walk and the slowest run, double support gives way to flight.
SPEEDS = (0.0, 0.6, 1.2, 1.8, 2.15, 2.5, 3.0, 4.0, 5.0)
RUNS_FROM = 2.0

# fmt: off
_SHARES_AND_LENGTHS = {
    # Seconds from one landing of a foot to its next.
    "cycle":      (1.25,  1.32,  1.08,  0.91,  0.778, 0.76,  0.73,  0.68,  0.62),
    # When, in shares of a cycle after landing, the foot is flat, raises its heel, and lifts.
    "flat":       (0.1,   0.11,  0.12,  0.12,  0.09,  0.08,  0.075, 0.065, 0.06),
    "heel_off":   (0.48,  0.361, 0.315, 0.29,  0.155, 0.146, 0.13,  0.106, 0.087),
    "lift":       (0.66,  0.646, 0.592, 0.544, 0.389, 0.356, 0.314, 0.259, 0.224),
    # When the pelvis passes over the ankle.
    "over":       (0.27,  0.294, 0.244, 0.221, 0.109, 0.095, 0.077, 0.061, 0.052),
    # From the middle of the path to each ankle.
    "half_width": (0.105, 0.085, 0.07,  0.065, 0.058, 0.055, 0.05,  0.045, 0.045),
    # The pelvis's mean drop from standing, its rise from there in a stance, and when that peaks.
    "crouch":     (0,     0.011, 0.024, 0.036, 0.05,  0.058, 0.06,  0.064, 0.063),
    "bob":        (0,     0.005, 0.012, 0.017, -0.025, -0.031, -0.033, -0.031, -0.027),
    "bob_peak":   (0.3,   0.265, 0.226, 0.207, 0.213, 0.2,   0.185, 0.166, 0.144),
    # The pelvis's shift towards a foot that bears all the weight, before smoothing.
    "sway":       (0.06,  0.05,  0.04,  0.035, 0.03,  0.03,  0.03,  0.025, 0.025),
    # A swing at its waypoints: the ankle's share of the way, and its height.
    "progress_1": (0.14,  0.171, 0.197, 0.211, 0.14,  0.143, 0.16,  0.183, 0.195),
    "progress_2": (0.52,  0.556, 0.563, 0.546, 0.473, 0.46,  0.454, 0.462, 0.473),
    "progress_3": (0.89,  0.911, 0.895, 0.866, 0.852, 0.838, 0.816, 0.793, 0.783),
    "rise_1":     (0.045, 0.103, 0.139, 0.158, 0.185, 0.213, 0.262, 0.324, 0.371),
    "rise_2":     (0.045, 0.057, 0.07,  0.07,  0.177, 0.183, 0.242, 0.326, 0.395),
    "rise_3":     (0.018, 0.021, 0.032, 0.035, 0.06,  0.075, 0.108, 0.152, 0.19),
}
_DEGREES = {
    # The foot's pitch, toes down: as it lands, as it lifts, and at the waypoints.
    "strike":     (-3,    -11,   -19,   -24,   -10,   -8,    -7,    -6,    -5),
    "push":       (10,    35,    55,    61,    48,    50,    52,    51,    49),
    "pitch_1":    (13,    37,    61,    72,    80,    82,    86,    93,    98),
    "pitch_2":    (7,     12,    15,    16,    55,    60,    69,    78,    82),
    "pitch_3":    (0,     0,     -4,    -7,    8,     12,    16,    20,    23),
    # The trunk's forward lean, and the drop of the pelvis on the side that bears no weight.
    "lean":       (0,     1.5,   3,     5,     7,     8,     9,     11,    12),
    "list":       (1.5,   2,     3,     4,     4,     4.5,   4.5,   4.5,   4.5),
    # Degrees for each metre that one ankle is ahead of the other.
    "hip_yaw":    (8,     8,     8,     9,     5,     5,     5,     6,     6),
    "chest_yaw":  (5,     5,     5,     5,     14,    15,    16,    16,    16),
    "arm_swing":  (18,    20,    23,    25,    26,    27,    29,    33,    36),
    "elbow_swing": (8,     12,    17,    20,    14,    14,    14,    16,    18),
    # The arm's mean angles, from those of hanging.
    "arm_ahead":  (0,     0,     0,     0,     -6,    -6,    -5,    -3,    -1),
    "arm_raise":  (0,     0,     0.5,   1,     4,     5,     6,     6,     6),
    "arm_twist":  (0,     0,     0,     2,     6,     7,     8,     7,     6),
    "elbow":      (0,     3,     9,     17,    68,    79,    86,    90,    92),
}
# fmt: on

_ROWS = _SHARES_AND_LENGTHS | {name: np.radians(row) for name, row in _DEGREES.items()}
_TABLE = PchipInterpolator(SPEEDS, np.array(list(_ROWS.values())), axis=1)


def style_at(speed: ArrayLike) -> dict[str, Floats]:
    """Each row of the table at these speeds, with angles in radians."""
    return dict(zip(_ROWS, _TABLE(np.clip(speed, SPEEDS[0], SPEEDS[-1])), strict=True))
