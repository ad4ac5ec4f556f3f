"""Skinning without a renderer, for formats that store a model in one pose."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from motiondb.formats.model import Model, Surface, composed
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot


def posed(model: Model, joints: Floats) -> list[Surface]:
    """The surfaces and their morphs where `joints` (joints, 3, 4) put them."""
    slots = composed(joints[model.joints], model.matrices)
    return [_moved(surface, slots) for surface in model.surfaces]


def _moved(surface: Surface, slots: Floats) -> Surface:
    blends = np.einsum("vk,vkij->vij", surface.weights, slots[surface.slots])
    linear = blends[..., :3]
    # The inverse's transpose but for its size, which a flattened part has as well.
    normal = rot.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
    normal *= np.where(np.linalg.det(linear) < 0, -1, 1)[:, None, None]
    normal /= np.maximum(rot.length(_times(normal, surface.normals)), 1e-30)[:, None, None]
    morphs = {
        name: np.hstack([_times(linear, morph[:, :3]), _times(normal, morph[:, 3:])])
        for name, morph in surface.morphs.items()
    }
    places = _times(linear, surface.places) + blends[..., 3]
    return replace(surface, places=places, normals=_times(normal, surface.normals), morphs=morphs)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[..., None])[..., 0]
