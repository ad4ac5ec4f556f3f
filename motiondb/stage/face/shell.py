"""Shell: the skin's vertices and triangles, with what each vertex is. In millimetres."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.formats.model import smooth_normals
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.stage.face import lids, lips
from motiondb.stage.face.curves import MIRROR
from motiondb.stage.face.ears import ear
from motiondb.stage.face.meshing import half_mesh
from motiondb.stage.face.sculpt import Sculpt
from motiondb.stage.triangles import grid_triangles

COARSENESS = (1.0, 2.3, 5.0)


@dataclass(frozen=True, eq=False)
class Shell:
    """`lids` (2, loops, around) and `lips` (the same) number vertices, with the left side first.

    `ear_light` is NaN but on the ears.
    """

    sculpt: Sculpt
    level: int
    places: Floats
    normals: Floats
    triangles: Ints
    lids: Ints
    lips: Ints
    ear_light: Floats

    def spread(self, numbers: Ints, values: Floats) -> Floats:
        """For every vertex: `values` at those `numbers`, and else 0."""
        own = np.zeros(len(self.places))
        own[numbers] = values
        return own


def shell_of(build: float, level: int) -> Shell:
    sculpt = Sculpt(build)
    patches = lids.loops(sculpt, level), lips.loops(sculpt, level)
    holes = [(lids.HOLE, patches[0][-1]), (lips.HOLE, patches[1][-1])]
    places, triangles = half_mesh(sculpt, holes, COARSENESS[level])
    sculpted, rim, grids = len(places), 0, []
    for patch, closed in zip(patches, (True, False), strict=True):
        rows, around, _ = patch.shape
        grid = np.append(len(places) + np.arange((rows - 1) * around), rim + np.arange(around))
        places, rim = np.vstack([places, *patch[:-1]]), rim + around
        triangles = np.vstack([triangles, grid[grid_triangles(rows, around, closed=closed)]])
        grids.append(grid.reshape(rows, around))
    ear_places, ear_triangles, light = ear(build, level)
    triangles = np.vstack([triangles, len(places) + ear_triangles])
    light = np.append(np.full(len(places), np.nan), light)
    places = np.vstack([places, ear_places])

    paired = places[:, 0] != 0
    twins = np.where(paired, len(places) + np.cumsum(paired) - 1, np.arange(len(places)))
    places = np.vstack([places, places[paired] * MIRROR])
    triangles = np.vstack([triangles, twins[triangles[:, ::-1]]])
    normals = smooth_normals(places, triangles)
    # The field's own normals show no trace of fine triangles, but stray too far from coarse ones.
    if level == 0:
        exact = sculpt.normals(places[:sculpted])
        normals[twins[:sculpted]], normals[:sculpted] = exact * MIRROR, exact
    eye, mouth = (np.array([grid, twins[grid]]) for grid in grids)
    light = np.append(light, light[paired])
    return Shell(sculpt, level, places, rot.normalized(normals), triangles, eye, mouth, light)
