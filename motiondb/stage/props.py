"""A prop's model, and where it is."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.files import read_bytes
from motiondb.formats.model import CORNERS, Material, Model, Surface, rigid, transforms
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion.space import Space
from motiondb.stage.actors import Prop
from motiondb.stage.triangles import quad_triangles

BOX = Material(colour=(0.42, 0.3, 0.19, 1.0), roughness=0.7)


def prop_model(prop: Prop) -> Model:
    from motiondb.formats.gltf.document import read_document
    from motiondb.formats.gltf.meshes import still_model

    if prop.file is None:
        return _box(np.array(prop.box, float)).scaled(prop.scale)
    if (path := Path(prop.file)).suffix.lower() not in (".glb", ".gltf"):
        raise MotiondbError("this is no prop. Give a .glb or .gltf.", path)
    return still_model(read_document(read_bytes(path), path)).scaled(prop.scale)


def placement(prop: Prop, space: Space) -> Floats:
    """(3, 4)"""
    x, z = np.array(prop.place, float) @ space.ground_matrix
    return transforms(rot.yaw(math.radians(prop.facing)), np.array([x, prop.height, z]))


def _box(sides: Floats) -> Model:
    places, normals = [], []
    for axis in range(3):
        for side in (0, 1):
            face = np.roll(CORNERS[4 * side : 4 * side + 4], axis, axis=1)
            places.append(face[[0, 2, 3, 1] if side else [0, 1, 3, 2]])
            normals.append(np.tile(np.eye(3)[axis] * (2 * side - 1), (4, 1)))
    triangles = quad_triangles(np.arange(24).reshape(6, 4))
    corners = (np.vstack(places) - [0.5, 0, 0.5]) * sides
    surface = Surface(BOX, triangles, corners, np.vstack(normals), *rigid(24))
    return Model((surface,), np.zeros(1, int), np.eye(3, 4)[None])
