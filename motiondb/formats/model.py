"""Model: triangles that hang from joints, with their materials. It is what a renderer draws."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from motiondb.kernels import Bytes, Floats, Ints
from motiondb.motion import rotations as rot

MAX_VERTICES = 4_000_000
CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T  # of a box: 0 at its low side, 1 at its high one


@dataclass(frozen=True, eq=False)
class Texture:
    """`pixels` are RGBA from the top. `matrix` (2, 3) moves texture coordinates."""

    pixels: Bytes
    repeats: tuple[bool, bool] = (True, True)
    blocky: bool = False
    matrix: Floats = field(default_factory=lambda: np.eye(2, 3))


@dataclass(frozen=True, eq=False)
class Material:
    """As in glTF, with linear colours. `textures` are colour, surface, normal and glow.

    What is less opaque than `cutoff` is not drawn. One that is `tinted` takes its actor's colour.
    Light scatters under `skin`, whose vertices are in head space if its figure has a skin state.
    """

    colour: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    metallic: float = 0.0
    roughness: float = 0.5
    glow: tuple[float, ...] = (0.0, 0.0, 0.0)
    textures: Mapping[str, Texture] = field(default_factory=dict)
    cutoff: float = 0.0
    blended: bool = False
    two_sided: bool = False
    unlit: bool = False
    tinted: bool = False
    skin: bool = False


@dataclass(frozen=True, eq=False)
class Surface:
    """Vertices and their triangles, which are anticlockwise from outside.

    Each vertex has four `slots` of its model, with `weights` that sum to 1. A morph is
    (vertices, 6): what it adds to the places and to the normals.
    """

    material: Material
    triangles: Ints
    places: Floats
    normals: Floats
    slots: Ints
    weights: Floats
    colours: Floats | None = None
    uvs: Floats | None = None
    morphs: Mapping[str, Floats] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Model:
    """A slot takes vertices into the frame of one of `joints`, by one of `matrices` (slots, 3, 4).

    `morphs` holds each one's usual weight. `coarser` is the same with fewer triangles, for when the
    model is under `coarser_pixels` high.
    """

    surfaces: tuple[Surface, ...]
    joints: Ints
    matrices: Floats
    morphs: Mapping[str, float] = field(default_factory=dict)
    coarser: Model | None = None
    coarser_pixels: float = 0.0

    def scaled(self, factor: float) -> Model:
        coarser = self.coarser and self.coarser.scaled(factor)
        return replace(self, matrices=self.matrices * factor, coarser=coarser)

    def boxes(self, count: int) -> Floats:
        """(count, 2, 3): around what each joint mostly carries, in its frame. NaN for nothing."""
        return self._boxes(count, every=False)

    @cached_property
    def hull(self) -> tuple[Ints, Floats]:
        """Joints, and corners (joints, 8, 3) in their frames that hold the model in any pose."""
        boxes = self._boxes(int(self.joints.max()) + 1, every=True)
        joints = np.flatnonzero(np.isfinite(boxes[:, 0, 0]))
        return joints, boxes[joints][:, CORNERS, np.arange(3)]

    @cached_property
    def links(self) -> Ints:
        """(count, 2): the boxes of `hull` that a triangle hangs between, and each with itself."""
        joints, _ = self.hull
        numbers, count = np.searchsorted(joints, self.joints), len(joints)
        pairs = [np.arange(count) * (count + 1)]
        for surface in self.surfaces:
            heaviest = np.take_along_axis(surface.slots, surface.weights.argmax(1)[:, None], 1)
            own = numbers[np.where(surface.weights > 0, surface.slots, heaviest)]
            first, others = numbers[heaviest[surface.triangles[:, 0]]], own[surface.triangles]
            others = others.reshape(len(first), -1)
            pairs.append(np.unique(np.minimum(first, others) * count + np.maximum(first, others)))
        return np.column_stack(np.divmod(np.unique(np.concatenate(pairs)), count))

    def _boxes(self, count: int, *, every: bool) -> Floats:
        low, high = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
        for surface in self.surfaces:
            weights = surface.weights
            counted = weights > 0 if every else weights >= weights.max(axis=1, keepdims=True)
            shapes = [surface.places]
            if every and surface.morphs:
                moves = np.array([morph[:, :3] for morph in surface.morphs.values()])
                shapes += [surface.places + side(moves, 0).sum(axis=0) for side in _BOTH_WAYS]
            for slot in np.unique(surface.slots[counted]):
                own = (counted & (surface.slots == slot)).any(axis=1)
                matrix, joint = self.matrices[slot], self.joints[slot]
                places = np.vstack([shape[own] for shape in shapes]) @ matrix[:, :3].T
                low[joint] = np.minimum(low[joint], places.min(axis=0) + matrix[:, 3])
                high[joint] = np.maximum(high[joint], places.max(axis=0) + matrix[:, 3])
        boxes = np.stack([low, high], axis=1)
        return np.where(np.isfinite(boxes), boxes, np.nan)


_BOTH_WAYS = np.minimum, np.maximum


def transforms(rotations: Floats, places: Floats) -> Floats:
    """(..., 3, 4): each as a matrix, with the place in its last column."""
    return np.concatenate([rot.to_matrix(rotations), places[..., None]], axis=-1)


def composed(outer: Floats, inner: Floats) -> Floats:
    """The product of two transforms (..., 3, 4)."""
    product = outer[..., :3] @ inner
    product[..., 3] += outer[..., 3]
    return product


def undone(rotations: Floats, places: Floats) -> Floats:
    """The inverse of `transforms`."""
    back = rot.inverse(rotations)
    return transforms(back, -rot.rotate(back, places))


def decomposed(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """The translations, rotations and scales of (..., 3 or 4, 4). Shear is lost."""
    linear = matrices[..., :3, :3]
    scale = rot.length(linear.mT) * np.where(np.linalg.det(linear) < 0, -1, 1)[..., None]
    turns = rot.from_matrix(linear / np.where(scale, scale, 1)[..., None, :])
    return matrices[..., :3, 3], turns, scale


def smooth_normals(places: Floats, triangles: Ints) -> Floats:
    corners = places[triangles]
    faces = rot.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    sums = [np.bincount(triangles.ravel(), axis.repeat(3), len(places)) for axis in faces.T]
    return rot.normalized(np.column_stack(sums))


def rigid(count: int, slot: int = 0) -> tuple[Ints, Floats]:
    """The slots and weights of vertices that all go with one slot."""
    return np.full((count, 4), slot), np.tile([1.0, 0, 0, 0], (count, 1))
