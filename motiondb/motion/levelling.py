"""Taking the tilt out of a captured floor."""

from __future__ import annotations

import numpy as np

from motiondb.motion import contacts, ground
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion

SHOWING_METRES = 0.02  # a floor that rises less under a clip is left as it is
STEEPEST = 0.04  # anything steeper is a real ramp
SHORTEST_METRES = 0.5  # footprints that spread less than this in a direction show no slope along it


def levelled(motion: Motion) -> Motion:
    """Turned as a whole so that its footprints lie level, if a badly calibrated floor tilts them.

    Otherwise the feet float or sink by centimetres, depending on which part of the clip plays.
    """
    joints = contacts.foot_joints(motion.skeleton)
    if not joints:
        return motion
    places = motion.world_positions.take(joints, axis=1)
    if np.hypot(np.ptp(places[..., 0]), np.ptp(places[..., 2])) <= 2 * SHORTEST_METRES:
        return motion
    resting = contacts.find_contacts(motion)[:, : len(joints)] > 0.9
    prints = [places[own, end] for end, own in enumerate(resting.T) if own.any()]
    if not prints:
        return motion
    # Each joint rests at a height of its own.
    spread = np.vstack([own - own.mean(axis=0) for own in prints])
    variances, axes = np.linalg.eigh(spread[:, ::2].T @ spread[:, ::2] / len(spread))
    along = spread[:, ::2] @ axes
    slope = axes @ (
        (variances > SHORTEST_METRES**2) * (spread[:, 1] @ along) / (len(spread) * variances + 1e-9)
    )
    if np.ptp(spread[:, ::2] @ slope) < SHOWING_METRES or np.hypot(*slope) > STEEPEST:
        return motion
    if contacts.off_the_floor(motion, contacts.find_floor(motion)).any():
        return motion
    turn = rot.between(np.array([-slope[0], 1, -slope[1]]), np.array([0.0, 1, 0]))
    centre = np.vstack(prints).mean(axis=0)
    return ground.moved(
        motion, turn, centre - rot.rotate(turn, centre), ground.carried_joints(motion)
    )
