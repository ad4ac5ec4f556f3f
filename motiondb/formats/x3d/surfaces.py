"""Geometry nodes as triangles over vertices that each have one normal, colour and texture place."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from motiondb.formats.x3d.elements import Element
from motiondb.formats.x3d.polygons import Polygons
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot

MOST_TRIANGLES = 2_000_000
COORDINATES = "Coordinate", "CoordinateDouble"
_SIZES = {"TriangleSet": 3, "QuadSet": 4}
_COUNTS = {"TriangleStripSet": "stripCount", "TriangleFanSet": "fanCount"}
MESHES = {"IndexedFaceSet", *(pre + tag for pre in ("", "Indexed") for tag in _SIZES | _COUNTS)}


@dataclass(frozen=True)
class Mesh:
    """Arrays over vertices, and `triangles` (count, 3), which run anticlockwise from the front."""

    triangles: Ints
    places: Floats
    normals: Floats
    uvs: Floats | None  # with v upwards, as X3D has it
    colours: Floats | None = None  # RGBA
    points: Ints | None = None  # which of its Coordinate's points each is


@dataclass(frozen=True)
class _Corners:
    """The polygons of a mesh. `slots` are their corners' places in its list of indices."""

    element: Element
    slots: Ints
    points: Ints
    faces: Ints  # as the file counts them, for values that are given per face

    def picks(self, kind: str, *, per_vertex: bool) -> Ints | None:
        """Which normal, colour or texture place each corner has, unless too few are named."""
        indices = self.element.integers(f"{kind}Index")
        if not len(indices):
            return self.points if per_vertex else self.faces
        # Exporters differ in whether they end each face's entry with a -1.
        indices, at = (indices, self.slots) if per_vertex else (indices[indices >= 0], self.faces)
        return indices[at] if at.max() < len(indices) else None

    def values(self, kind: str, rows: Floats, instead: str) -> Floats | None:
        if not len(rows):
            return None
        picks = self.picks(kind, per_vertex=self.element.flag(f"{kind}PerVertex"))
        if picks is not None and 0 <= picks.min() <= picks.max() < len(rows):
            return rows[picks]
        self.element.warn(f"has too few {kind} values or indices, so {instead}.")
        return None


def mesh_surface(element: Element, points: Floats, normals: Floats, textured: bool) -> Mesh | None:
    """`points` and `normals` are those of its Coordinate and Normal. None if it has no faces."""
    if not len(points):
        return None
    corners, sizes = _polygons(element, len(points))
    if not len(sizes):
        return None
    places = points[corners.points]
    polygons, side = Polygons(places, sizes), 1 if element.flag("ccw") else -1
    triangles, whole = polygons.triangles()
    if not whole:
        element.warn("has too many concave corners to cut, so some faces may overlap.")
    crease = np.pi * element.flag("normalPerVertex")
    if element.tag == "IndexedFaceSet":
        crease = element.number("creaseAngle", 0) * element.file.radians
    own = side * polygons.smoothed(corners.points, crease)
    if (given := corners.values("normal", normals, "its normals are worked out")) is not None:
        own = np.where(given.any(axis=1, keepdims=True), rot.normalized(given), own)
    colours = corners.values("color", _colours(element), "it has its material's colour")
    uvs = None
    if textured:
        uvs = corners.values("texCoord", _uvs(element), "its texture is laid on flat")
        uvs = _laid_flat(places) if uvs is None else uvs
    known = [one for one in (own.round(6) + 0.0, uvs, colours) if one is not None]
    keys = np.column_stack([corners.points, *known])
    packed = np.ascontiguousarray(keys).view(f"V{keys.itemsize * keys.shape[1]}")[:, 0]
    _, kept, vertices = np.unique(packed, return_index=True, return_inverse=True)
    return Mesh(
        vertices[triangles[:, ::side]],
        places[kept],
        own[kept],
        None if uvs is None else uvs[kept],
        None if colours is None else colours[kept],
        corners.points[kept],
    )


def _polygons(element: Element, count: int) -> tuple[_Corners, Ints]:
    """And how many corners each has. Those with fewer than three are dropped."""
    kind = element.tag.removeprefix("Indexed")
    name = "coordIndex" if kind == "FaceSet" else "index"
    indices = np.arange(count) if kind == element.tag else element.integers(name)
    if len(slots := np.flatnonzero(indices != -1)) > 3 * MOST_TRIANGLES:
        raise element.error(f"is past the limit of {MOST_TRIANGLES:,} triangles", "Simplify it.")
    if kind in _SIZES:
        runs = np.arange(len(slots)) // _SIZES[kind]
    elif kind == element.tag:
        counts = element.integers(_COUNTS[kind])
        if counts.min(initial=0) < 0 or counts.sum() > count:
            raise element.error(f"has a {_COUNTS[kind]} that does not fit its {count} points")
        slots, runs = slots[: counts.sum()], np.repeat(np.arange(len(counts)), counts)
    else:
        runs = np.cumsum(indices == -1)[slots]
    _, starts, faces, sizes = np.unique(runs, True, True, True)
    if kind in _COUNTS:
        ranks = np.arange(len(slots)) - starts[faces]
        last = np.flatnonzero(ranks >= 2)
        odd = ranks[last] % 2
        others = (
            (starts[faces[last]], last - 1) if "Fan" in kind else (last - 2 + odd, last - 1 - odd)
        )
        slots = slots[np.column_stack([*others, last]).ravel()]
        faces, sizes = np.repeat(np.arange(len(last)), 3), np.full(len(last), 3)
    slots, faces = slots[sizes[faces] >= 3], faces[sizes[faces] >= 3]
    points = element.require_below(name, indices[slots], count)
    return _Corners(element, slots, points, faces), sizes[sizes >= 3]


def _colours(element: Element) -> Floats:
    if (node := element.first("Color", "ColorRGBA")) is None:
        return np.zeros((0, 4))
    rows = node.rows("color", 3 if node.tag == "Color" else 4).clip(0, 1)
    return np.pad(rows, ((0, 0), (0, 4 - rows.shape[1])), constant_values=1)


def _uvs(element: Element) -> Floats:
    node = (element.first("MultiTextureCoordinate") or element).first("TextureCoordinate")
    return node.rows("point", 2) if node else np.zeros((0, 2))


def _laid_flat(places: Floats) -> Floats:
    """X3D's default: u runs from 0 to 1 along the longest side of the box, and v along the next."""
    sides = np.ptp(places, axis=0)
    axes = np.argsort(-sides, kind="stable")[:2]
    return (places - places.min(axis=0))[:, axes] / (sides.max() or 1)
