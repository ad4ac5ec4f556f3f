"""Box, Sphere, Cylinder and Cone as surfaces, with X3D's texture places."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from motiondb.formats.x3d.elements import Element
from motiondb.formats.x3d.surfaces import Mesh
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot

SOLIDS = {"Box", "Sphere", "Cylinder", "Cone"}
AROUND = 24
_X, _Y, _Z = np.eye(3)
_BOX_SIDES = ((_X, _Y), (-_X, _Y), (-_Z, _Y), (_Z, _Y), (_X, -_Z), (_X, _Z))  # right and up

_Sheet = tuple[Floats, Floats, Floats]  # places, normals and uvs, (rows upwards, columns, ...)


def solid_surface(element: Element) -> Mesh | None:
    if not (sheets := list(_sheets(element))):
        return None
    triangles, first = [], 0
    for places, *_ in sheets:
        grid = first + np.arange(places[..., 0].size).reshape(places.shape[:2])
        cells = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1)
        triangles.append(cells[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3))
        first += grid.size
    places, normals, uvs = (
        np.vstack([one.reshape(-1, one.shape[-1]) for one in parts])
        for parts in zip(*sheets, strict=True)
    )
    return Mesh(np.vstack(triangles), places, normals, uvs)


def _sheets(element: Element) -> Iterator[_Sheet]:
    def size(name: str, *usual: float) -> Floats:
        if (values := element.lengths(name, usual)).min() < 0:
            raise element.error(f"has a negative {name}")
        return values

    if element.tag == "Box":
        uvs, half = _grid(2, 2), size("size", 2, 2, 2) / 2
        for axes in _BOX_SIDES:
            normal = np.cross(*axes)
            yield ((2 * uvs - 1) @ axes + normal) * half, np.tile(normal, (2, 2, 1)), uvs
    elif element.tag == "Sphere":
        tilts = np.linspace(0, np.pi, AROUND // 2 + 1)
        outline = np.column_stack([np.sin(tilts), -np.cos(tilts)])
        yield _spun(outline * size("radius", 1), outline)
    else:
        cone, (half,) = element.tag == "Cone", size("height", 2) / 2
        (low,) = size("bottomRadius" if cone else "radius", 1)
        high = 0 if cone else low
        if element.flag("side"):
            yield _spun(
                np.array([[low, -half], [high, half]]), np.array([[2 * half, low - high]] * 2)
            )
        for name, up in (("bottom", -1), ("top", 1))[: 1 if cone else 2]:
            if element.flag(name):
                outline = np.array([[low, up * half], [0, up * half]])[::up]
                places, normals, _ = _spun(outline, np.array([[0.0, up]] * 2))
                yield places, normals, 0.5 + places[..., ::2] * [1, -up] / (2 * low or 1)


def _grid(rows: int, columns: int) -> Floats:
    return np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), axis=-1)


def _spun(outline: Floats, normals: Floats) -> _Sheet:
    """Rows of (radius, height) about Y, anticlockwise from the back."""
    uvs = _grid(len(outline), AROUND + 1)
    angles = 2 * np.pi * uvs[..., :1]
    outward = -np.sin(angles) * _X - np.cos(angles) * _Z
    places, normals = (
        rows[:, None, :1] * outward + rows[:, None, 1:] * _Y for rows in (outline, normals)
    )
    return places, rot.normalized(normals), uvs
