"""A mannequin for any skeleton: a human figure where it has the limbs, and capsules otherwise."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from motiondb.formats.model import Material, Model, undone
from motiondb.motion import rotations as rot
from motiondb.motion.mannequin import Mannequin
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import lineage
from motiondb.stage.mannequin.anatomy import Anatomy
from motiondb.stage.mannequin.fitting import is_human, leaves, sample_and_size, standing
from motiondb.stage.mannequin.lofts import Loft, capsule, surface_of

SHELL = Material(roughness=0.42, tinted=True)
TRIM = Material(roughness=0.33)
# The length of edges in metres on an adult, and the height in pixels that each is fine enough for.
LEVELS = ((0.075, 110), (0.046, 300), (0.03, 800), (0.012, np.inf))
TAIL_METRES = (0.03, 0.012)  # the radius of another chain of bones, at its root and at its end
TAIL_LENGTH = 0.3  # a shorter chain is a rig's helper


def mannequin_model(motion: Motion) -> Model:
    """Its soles are at height 0 where the feet of `motion` stand flat."""
    skeleton, (motion, size) = motion.skeleton, sample_and_size(motion)
    if is_human(motion, size):
        pose, ankle_height = standing(motion, size)
        lofts = [*Anatomy(pose, size, ankle_height).lofts(), *_tails(pose, size)]
    else:
        body = Mannequin.of(pose := motion[:1])
        parts = zip(body.ends[0], body.radii.tolist(), body.joints.tolist(), strict=True)
        lofts = [capsule(start, end, radii, joints) for (start, end), radii, joints in parts]
    matrices = undone(pose.world_rotations[0], pose.world_positions[0])
    groups = [
        ([loft for loft in lofts if (loft.colour is None) == material.tinted], material)
        for material in (SHELL, TRIM)
    ]
    model, limit = None, 0.0
    for spacing, pixels in LEVELS:
        surfaces = tuple(surface_of(own, spacing, size, look) for own, look in groups if own)
        model, limit = Model(surfaces, np.arange(len(skeleton)), matrices, {}, model, limit), pixels
    assert model is not None
    return model


def _tails(pose: Motion, size: float) -> Iterator[Loft]:
    """Tails, wings and further limbs: long chains that hang from the trunk and have no role."""
    skeleton, places = pose.skeleton, pose.world_positions[0]
    body = {j for end in skeleton.roles.values() for j in lineage(skeleton.parents, end)}
    above = lineage(skeleton.parents, skeleton.roles["left_shoulder"])[:-1]
    trunk, bones = {joint for joint in above if joint >= skeleton.pelvis}, dict[int, list[float]]()
    for leaf in leaves(skeleton):
        line = lineage(skeleton.parents, leaf)
        own = [joint for joint in line if joint not in body]
        if len(own) > 2 and skeleton.parents[own[0]] in trunk:
            reach = np.cumsum([0, *rot.length(np.diff(places[own], axis=0))])
            if reach[-1] > TAIL_LENGTH * size:
                radii = size * np.interp(reach, reach[[0, -1]], TAIL_METRES)
                bones |= {own[at + 1]: radii[at : at + 2].tolist() for at in range(len(own) - 1)}
    for joint, radii in bones.items():
        parent = int(skeleton.parents[joint])
        yield capsule(places[parent], places[joint], radii, [parent] * 2)
