"""Masks: how much of each joint a layer takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from motiondb.control.layers.body import arm_of, below, branch, spine_of
from motiondb.errors import MotiondbError, require_between, suggestion
from motiondb.formats.toml_tables import spelt
from motiondb.kernels import Floats, dense
from motiondb.motion.skeleton import SIDES, Skeleton

PARTS = (
    *("body", "upper_body", "lower_body", "head"),
    *("arms", "left_arm", "right_arm", "legs", "left_leg", "right_leg"),
)
# The chest's share in an arm's or the head's movement. With none, a gesture looks stuck on.
SHARED_BY_CHEST = 0.3

Mask = str | Sequence[str] | Mapping[str, float]


def mask_weights(skeleton: Skeleton, mask: Mask, *, feather: bool) -> Floats:
    """(joints,). A name is one of PARTS, or a joint with all that hangs from it.

    In a mapping, each name's weight goes over those before it.
    """
    try:
        names = list(mask)
        if isinstance(mask, str):
            names = [mask] if mask in skeleton.names else mask.split(",")
        shares = [float(mask[name]) if isinstance(mask, Mapping) else 1.0 for name in names]
        if not names or not all(isinstance(name, str) for name in names):
            raise ValueError
    except (OverflowError, TypeError, ValueError):
        remedy = "Give a name like 'upper_body', several, or a weight for each."
        raise MotiondbError(f"the mask is {mask!r:.60}. {remedy}") from None
    weights = np.zeros(len(skeleton))
    for name, share in zip(names, shares, strict=True):
        require_between(f"the weight of '{name}'", share, 0, 1)
        own, spill = _part(skeleton, name, feather)
        weights = np.maximum(weights + own * (share - weights), spill * share)
    return dense(weights)


def _part(skeleton: Skeleton, name: str, feather: bool) -> tuple[Floats, Floats]:
    """Its own joints, and what it asks of the spine besides."""
    own, ramp, spine = np.zeros(len(skeleton)), np.zeros(len(skeleton)), spine_of(skeleton)
    ramp[spine] = np.arange(1, len(spine) + 1) / max(len(spine), 1)
    part = spelt(name)
    side, _, limb = part.rpartition("_")
    sides = [side] if side else SIDES
    if part == "body":
        return own + 1, own
    if part not in PARTS:
        try:
            lines = [[skeleton.joint(name if name in skeleton.names else name.strip())]]
        except MotiondbError:
            remedy = suggestion(name, [*PARTS, *skeleton.roles, *skeleton.names])
            raise MotiondbError(f"no part or joint '{name}' to mask. {remedy}") from None
    elif limb == "body":
        lines = [spine]
    elif limb == "head":
        lines = [branch(skeleton, "head", "chest", "left_shoulder", "right_shoulder")]
    elif limb.startswith("arm"):
        lines = [arm_of(skeleton, one) for one in sides]
    else:
        lines = [skeleton.having(f"{one}_hip") for one in sides]
    if not all(lines):
        raise MotiondbError(f"the skeleton has no known {part}. Mask its joints by their names.")
    for line in lines:
        own[below(skeleton, line[0])] = 1
    if part.endswith("_body") and feather:
        own[spine] = ramp[spine]
    shared = feather and part in PARTS and limb.startswith(("arm", "head"))
    return (1 - own if part == "lower_body" else own), ramp * SHARED_BY_CHEST * shared
