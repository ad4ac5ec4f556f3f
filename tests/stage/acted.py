"""Stages on the generated library."""

import numpy as np

import motiondb
from motiondb.motion import rotations as rot

ANN = "<character name='Ann' voice='silent'><hair style='none'/></character>"


def script_of(db, actions="", definitions=ANN, folder="."):
    defined = f"<define><database name='d' file='{db.path}'/>{definitions}</define>"
    return motiondb.Script.parse(f"<script>{defined}\n{actions}</script>", folder=folder)


def peak_acceleration(motion):
    """Of any joint, in m/s^2."""
    return rot.length(np.diff(motion.world_positions, 2, axis=0)).max() * motion.fps**2
