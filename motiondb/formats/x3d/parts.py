"""A humanoid's shapes in the world at rest, each vertex with its joints and its displacements."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from motiondb.formats.colours import linear
from motiondb.formats.x3d.elements import Element, moved
from motiondb.formats.x3d.materials import Materials, gltf_uvs
from motiondb.formats.x3d.scene import Humanoid, Placed
from motiondb.formats.x3d.skinning import (
    INFLUENCES,
    Weights,
    centres,
    filled,
    read_weights,
    rest_frames,
)
from motiondb.formats.x3d.solids import SOLIDS, solid_surface
from motiondb.formats.x3d.surfaces import COORDINATES, MESHES, MOST_TRIANGLES, Mesh, mesh_surface
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot

MOST_DISPLACED = 20_000_000  # vertices, counted once for each displacer of their shape
_NO_SURFACE = ("Metadata", "Appearance", "IS", "ROUTE", "Point", "Polypoint", "Polyline", "Line")
_LINES = {"IndexedLineSet", "Arc2D", "Circle2D", "NurbsCurve"}


@dataclass(frozen=True)
class Part:
    material: int
    triangles: Ints
    attributes: dict[str, Floats]  # by their names in glTF
    targets: dict[tuple[str, float], Floats]  # by name and weight


class RestingBody:
    """The joints rest at `places` in the world, in `frames`. The last frame is the humanoid's."""

    def __init__(self, humanoid: Humanoid, materials: Materials) -> None:
        self.humanoid, self.materials, top = humanoid, materials, humanoid.element
        self._points, self._surface = cache(_points), cache(self._read_surface)
        self._displacers: dict[Element | None, list[Element]] = {}
        self._skin = top.held("skinCoord") or top.first(*COORDINATES) or _first_in_skin(humanoid)
        self._bound = {
            self._skin: top.held("skinBindingCoords", "skinBindingCoord"),
            top.held("skinNormal"): top.held("skinBindingNormals", "skinBindingNormal"),
        }
        points = self._points(self._as_bound(self._skin))
        if self._skin is None or not len(points):
            self._skin, points = None, np.zeros((0, 3))
        self._weights = read_weights(humanoid, len(points))
        self._loose, self._used = self._weights.shares[:, 0] == 0, np.zeros(len(points), bool)
        frames, self._skinning = rest_frames(humanoid, points, self._weights)
        self.frames = humanoid.matrix @ np.concatenate([frames, np.eye(4)[None]])
        self.places = moved(self.frames[:-1], centres(humanoid))
        if not self._loose.all():
            self._weights = filled(self._weights, points)
        for joint in humanoid.joints:
            self._displacers.setdefault(self._skin, []).extend(joint.element.all("HAnimDisplacer"))
        for segment in sorted(humanoid.met, key=lambda element: element.line):
            if segment.tag == "HAnimSegment" and (own := segment.first(*COORDINATES)):
                self._displacers.setdefault(own, []).extend(segment.all("HAnimDisplacer"))

    def parts(self) -> Iterator[Part]:
        found, triangles, displaced = [], 0, 0
        for shape in self.humanoid.shapes:
            element = shape.element
            appearance = element.first("Appearance") or Element("", {}, element.file, element.line)
            if (geometry := _geometry(element)) is None:
                continue
            material, textured = self.materials.look(appearance)
            if material is None or (surface := self._surface(geometry, textured)) is None:
                continue
            triangles += len(surface.triangles)
            coordinate = self._coordinate(shape, geometry)
            most = max(len(surface.places), len(self._points(coordinate)))
            displaced += most * len(self._displacers.get(coordinate, ())) if coordinate else 0
            if triangles > MOST_TRIANGLES or displaced > MOST_DISPLACED:
                limits = f"{MOST_TRIANGLES:,} triangles or {MOST_DISPLACED:,} displaced vertices"
                raise element.error(f"is past the limit of {limits}", "Simplify the character.")
            number = self.materials.number(material, surface.colours, not geometry.flag("solid"))
            found.append((shape, geometry, surface, number, appearance if textured else None))
        yield from (self._part(*one) for one in found)
        if self._skin and (count := (self._loose & self._used).sum()):
            self._skin.warn(f"has {count} points that no joint moves. Each follows its nearest.")

    def _as_bound(self, node: Element | None) -> Element | None:
        return node and (self._bound.get(node) or node)

    def _read_surface(self, geometry: Element, textured: bool) -> Mesh | None:
        if geometry.tag in SOLIDS:
            return solid_surface(geometry)
        if geometry.tag not in MESHES:
            geometry.warn("is not supported, and is left out. Make it an IndexedFaceSet.")
            return None
        points = self._points(self._as_bound(geometry.first(*COORDINATES)))
        normals = self._points(self._as_bound(geometry.first("Normal")))
        return mesh_surface(geometry, points, normals, textured)

    def _coordinate(self, shape: Placed, geometry: Element) -> Element | None:
        """Some exporters write the skin's points out again, in place of a USE."""
        own = geometry.first(*COORDINATES)
        if own and shape.joint < 0 and np.array_equal(self._points(own), self._points(self._skin)):
            return self._skin
        return own

    def _part(
        self,
        shape: Placed,
        geometry: Element,
        surface: Mesh,
        material: int,
        mapped: Element | None,
    ) -> Part:
        count, matrices = len(surface.places), self.frames[shape.joint] @ shape.matrix
        joints, shares = Weights.none(count)
        joints[:, 0], shares[:, 0] = max(shape.joint, 0), 1
        coordinate = self._coordinate(shape, geometry)
        if coordinate and coordinate is self._skin and shape.joint < 0:
            if self._loose.all():
                cause = "is a skin that no joint moves"
                raise shape.element.error(
                    cause, "Give the joints skinCoordIndex and skinCoordWeight."
                )
            self._used[surface.points] = True
            joints, shares = self._weights.at(surface.points)
            mixed = (
                shares[:, [at], None] * self._skinning[joints[:, at]] for at in range(INFLUENCES)
            )
            matrices = matrices @ sum(mixed, np.zeros((4, 4)))
        axes = matrices[..., :3, :3].swapaxes(-1, -2)
        # The cofactors turn normals, and unlike the inverse they exist for a flattened shape.
        cofactors = np.cross(np.roll(axes, -1, axis=-2), np.roll(axes, -2, axis=-2))
        side = -1 if np.median(np.linalg.det(axes)) < 0 else 1
        normals = side * rot.normalized((surface.normals[:, None] @ cofactors)[:, 0])
        normals[~normals.any(axis=1)] = 0, 1, 0
        attributes = {"POSITION": moved(matrices, surface.places), "NORMAL": normals}
        attributes |= {"JOINTS_0": joints * 1.0, "WEIGHTS_0": shares}
        if mapped and surface.uvs is not None:
            attributes["TEXCOORD_0"] = gltf_uvs(surface.uvs, mapped)
        if (colours := surface.colours) is not None:
            attributes["COLOR_0"] = np.column_stack([linear(colours[:, :3]), colours[:, 3]])
        targets: dict[tuple[str, float], Floats] = {}
        for displacer in self._displacers.get(coordinate, []) if coordinate else ():
            shifts = _shifts(displacer, len(self._points(self._as_bound(coordinate))))
            if (own := shifts[surface.points]).any():
                name = (
                    displacer.text("name") or displacer.text("DEF") or f"displacer_{displacer.line}"
                )
                key = name, displacer.number("weight", 0)
                targets[key] = targets.get(key, 0) + (own[:, None] @ axes)[:, 0]
        return Part(material, surface.triangles[:, ::side], attributes, targets)


def _points(node: Element | None) -> Floats:
    if node is None:
        return np.zeros((0, 3))
    return node.rows("vector", 3) if node.tag == "Normal" else node.points("point")


def _geometry(shape: Element) -> Element | None:
    for container, child in shape.children:
        if container != "appearance" and not child.tag.startswith(_NO_SURFACE):
            return None if child.tag in _LINES else child
    return None


def _first_in_skin(humanoid: Humanoid) -> Element | None:
    """For a file that weights its skin's points but leaves out skinCoord."""
    if not any(joint.element.text("skinCoordIndex") for joint in humanoid.joints):
        return None
    geometries = (_geometry(shape.element) for shape in humanoid.shapes if shape.joint < 0)
    return next(filter(None, (one.first(*COORDINATES) for one in geometries if one)), None)


def _shifts(displacer: Element, count: int) -> Floats:
    points, given = displacer.integers("coordIndex"), displacer.points("displacements")
    points, shifts = points[points != -1][: len(given)], np.zeros((count, 3))
    np.add.at(shifts, displacer.require_below("coordIndex", points, count), given[: len(points)])
    return shifts
