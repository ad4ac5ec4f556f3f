"""Each morph target, as a mix of actions."""

from __future__ import annotations

Pose = dict[str, float]

VISEME_POSES: dict[str, Pose] = {
    "PP": {"press": 1, "wide": 0.1},
    "FF": {"jaw": 0.1, "upper_up": 0.7, "lower_in": 1, "wide": 0.15},
    "TH": {"jaw": 0.3, "upper_up": 0.45, "lower_down": 0.15, "tongue_out": 1},
    "DD": {"jaw": 0.17, "upper_up": 0.5, "lower_down": 0.5, "wide": 0.15, "tongue_up": 1},
    "kk": {"jaw": 0.36, "upper_up": 0.35, "lower_down": 0.25, "wide": 0.2, "tongue_back": 1},
    "CH": {"jaw": 0.07, "upper_up": 0.8, "lower_down": 0.9, "narrow": 0.45, "pout": 1},
    "SS": {"jaw": 0.03, "upper_up": 0.6, "lower_down": 0.8, "wide": 0.55},
    "nn": {"jaw": 0.26, "upper_up": 0.1, "hide_teeth": 0.3, "lower_down": 0.1, "tongue_up": 1},
    "RR": {
        "jaw": 0.17,
        "upper_up": 0.45,
        "lower_down": 0.3,
        "narrow": 0.6,
        "pout": 0.6,
        "tongue_back": 0.6,
    },
    "aa": {"jaw": 0.85, "upper_up": 0.55, "lower_down": 0.35},
    "E": {"jaw": 0.42, "upper_up": 0.6, "lower_down": 0.45, "wide": 0.6},
    "I": {"jaw": 0.18, "upper_up": 0.6, "lower_down": 0.55, "wide": 0.9, "smile": 0.1},
    "O": {
        "jaw": 0.62,
        "upper_up": 0.35,
        "narrow": 0.95,
        "pout": 0.6,
        "tongue_low": 1,
        "hide_teeth": 0.7,
    },
    "U": {
        "hide_teeth": 1,
        "jaw": 0.27,
        "upper_up": 0.1,
        "narrow": 1.2,
        "pout": 1,
        "tongue_low": 1,
    },
}
# None of these parts the lips, so that speech can close them. `mixed` adds an open mouth.
EXPRESSION_POSES: dict[str, Pose] = {
    "happy": {
        "smile": 1,
        "wide": 0.3,
        "cheeks": 1,
        "squint": 0.17,
        "shut": 0.04,
        "brow_outer": 0.3,
        "brow_inner": 0.12,
    },
    "sad": {
        "frown": 0.75,
        "raise": 0.35,
        "brow_inner": 1.05,
        "brow_outer": -0.6,
        "brow_knit": 0.6,
        "shut": 0.2,
        "tilt": -0.8,
    },
    "angry": {
        "frown": 0.5,
        "narrow": 0.12,
        "sneer": 0.35,
        "brow_inner": -1.15,
        "brow_outer": 0.25,
        "brow_knit": 1.1,
        "shut": 0.12,
        "squint": 0.14,
        "tilt": 0.9,
    },
    "afraid": {
        "wide": 0.7,
        "frown": 0.65,
        "brow_inner": 1.3,
        "brow_outer": -0.1,
        "brow_knit": 0.9,
        "shut": -0.22,
        "tilt": -0.4,
    },
    "surprised": {"brow_inner": 1.35, "brow_outer": 1.45, "shut": -0.26},
    "disgusted": {
        "sneer": 1.2,
        "raise": 0.8,
        "frown": 0.75,
        "cheeks": 0.6,
        "brow_inner": -0.7,
        "brow_outer": -0.35,
        "brow_knit": 0.7,
        "shut": 0.18,
        "squint": 0.27,
    },
    "shy": {
        "smile": 0.55,
        "narrow": 0.2,
        "cheeks": 0.5,
        "brow_inner": 0.65,
        "brow_outer": -0.2,
        "shut": 0.22,
        "squint": 0.08,
        "tilt": -0.3,
    },
}
_EYE: dict[str, Pose] = {
    "Blink": {"shut": 1},
    "LookUp": {"lift": 0.3, "up": 1},
    "LookDown": {"lift": -0.48, "down": 1},
    "LookIn": {"in": 1},
    "LookOut": {"out": 1},
}
POSES: dict[str, Pose] = {
    **{f"viseme_{name}": pose for name, pose in VISEME_POSES.items()},
    **EXPRESSION_POSES,
    **{
        f"eye{move}{side}": {action + side: weight for action, weight in pose.items()}
        for move, pose in _EYE.items()
        for side in ("Left", "Right")
    },
    "browsUp": {"brow_inner": 0.8, "brow_outer": 0.9},
    "jawOpen": {"jaw": 1},
    "teethBared": {"upper_up": 1, "lower_down": 0.6},
}
