"""Fitting a finished motion to curves, by a smooth displacement that keeps detail and contacts."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from motiondb.joins.fit_displacement import Displacement
from motiondb.joins.fit_freedoms import groups_of
from motiondb.kernels import Bools, Floats
from motiondb.motion import channels, contacts, signals
from motiondb.motion import rotations as rot
from motiondb.motion.labelling import contacts_by_name
from motiondb.motion.motion import Motion
from motiondb.plan.targets import CurveTarget

# The displacement follows what is slower than this. Shorter fits closer, and changes more detail.
SMOOTH_SECONDS, SMOOTHEST_SECONDS = 0.06, 0.18
# The share of the high band's energy that a fit may change before it is made smoother. Far past
# it, the curves ask for another movement, and smoothing would lose them and save no detail.
DETAIL_BUDGET, HOPELESS_CHANGE = 0.2, 1.0
DETAIL_SECONDS = 0.03  # what a Gaussian blur of this width takes away is the high band


def fit_curves(
    motion: Motion, curves: Sequence[CurveTarget], track: Floats, floor: float, free: Bools
) -> Motion:
    """`motion` with its joints' angles and places as near to `curves` as a body can come.

    It stands on the ground root `track`, at the height `floor`. Resting feet keep their places,
    and only the frames that are `free` change. Curves of speed and turn rate are ignored.
    """
    if track.shape != (len(motion), 3) or free.shape != (len(motion),):
        raise ValueError(f"{track.shape} and {free.shape} do not fit {len(motion)} frames")
    curves = [curve for curve in curves if not channels.quantity(curve.channel).is_rate]
    if not curves or not free.any():
        return motion
    resting, smooth = _resting(motion), SMOOTH_SECONDS
    groups = groups_of(motion.skeleton, curves, [support for support, _ in resting])
    knots: dict[int, Floats] = {}
    while True:
        result = motion
        for index, group in enumerate(groups):
            fit = Displacement(result, group, resting, track, floor, free)
            knots[index] = fit.solved(smooth, knots.get(index))
            result = fit.applied(knots[index])
        change = detail_change(motion, result)
        if smooth >= SMOOTHEST_SECONDS or not DETAIL_BUDGET < change < HOPELESS_CHANGE:
            return result.with_labels(motion.labels)
        # The change falls about as the smoothing grows. Aiming well under saves a third pass.
        smooth = min(1.3 * smooth * change / DETAIL_BUDGET, SMOOTHEST_SECONDS)


def detail_change(before: Motion, after: Motion) -> float:
    """The energy of the change to the high band, beside that band's. Toes and fingers are noise."""
    roles = before.skeleton.roles
    joints = [joint for role, joint in roles.items() if not role.endswith(("pelvis", "toe"))]
    energy = change = 0.0
    for joint in joints or range(len(before.skeleton)):
        both = rot.to_matrix(np.stack([before.rotations[:, joint], after.rotations[:, joint]], 1))
        band = both - signals.smooth(both, DETAIL_SECONDS * before.fps, level_ends=True)
        energy += float((band[:, 0] ** 2).sum())
        change += float((np.diff(band, axis=1) ** 2).sum())
    return change / max(energy, 1e-12)


def _resting(motion: Motion) -> list[tuple[contacts.Support, Floats]]:
    """The feet and whatever else rests at times, each with its contact weights."""
    skeleton, never = motion.skeleton, np.zeros(len(motion))
    known = motion.labels.contacts if motion.labels else {}
    known = known or contacts_by_name(skeleton, contacts.find_contacts(motion))
    pairs = [
        (support, np.max([known.get(skeleton.names[end], never) for end in support.ends], axis=0))
        for support in contacts.supports(skeleton)
    ]
    feet = len(contacts.feet(skeleton))
    return pairs[:feet] + [pair for pair in pairs[feet:] if pair[1].any()]
