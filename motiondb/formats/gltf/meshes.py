"""A document's meshes as a Model: on a character's joints, or all in one piece."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from motiondb.errors import MotiondbError, first_few, warn
from motiondb.formats.gltf.character import Character
from motiondb.formats.gltf.document import Document, Json, trusting
from motiondb.formats.gltf.materials import Materials
from motiondb.formats.gltf.nodes import Frame, Nodes
from motiondb.formats.model import MAX_VERTICES, Model, Surface, composed, rigid, smooth_normals
from motiondb.kernels import Floats, Ints
from motiondb.motion import rotations as rot
from motiondb.motion.skeleton import lineage

MAX_SLOTS = 4096
MAX_SURFACES = 10_000
MAX_MORPHED = 32_000_000  # vertices times morph targets
_TRIANGLES, _STRIP, _FAN = 4, 5, 6

# For a node: the joint that carries it, and its transform (3, 4) in that joint's frame.
Carrier = Callable[[int], tuple[int, Floats] | None]


def character_model(character: Character, metres: float) -> Model:
    """For motion on the character's skeleton, whose file has `metres` for each unit."""
    nodes, joints = character.nodes, {node: joint for joint, node in enumerate(character.joints)}
    with trusting(character.path):
        frames = nodes.frames(nodes.order, {})

        def carrier(node: int) -> tuple[int, Floats] | None:
            above = [one for one in lineage(nodes.parents, node) if one in joints]
            if not above:
                return None
            joint, frame = joints[above[-1]], frames[above[-1]]
            into = rot.to_matrix(rot.multiply(character.turns[joint], rot.inverse(frame.turn[0])))
            return joint, metres * into @ _matrix(frames[node], frame.place[0])

        return _Gatherer(character.document, nodes, carrier).model()


def still_model(document: Document) -> Model:
    """As the file shows it with no clip playing, on a single joint at its origin."""
    with trusting(document.path):
        nodes = Nodes(document)
        frames = nodes.frames(nodes.order, {})
        return _Gatherer(document, nodes, lambda n: (0, _matrix(frames[n], np.zeros(3)))).model()


def _matrix(frame: Frame, origin: Floats) -> Floats:
    return np.column_stack([frame.matrix[0], frame.place[0] - origin])


class _Gatherer:
    def __init__(self, document: Document, nodes: Nodes, carrier: Carrier) -> None:
        self._document, self._nodes, self._carrier = document, nodes, carrier
        self._materials = Materials(document)
        self._slots: list[tuple[int, Floats]] = []
        self._skins: dict[int, Ints] = {}
        self._morphs: dict[str, float] = {}
        self._vertices = self._morphed = 0

    def model(self) -> Model:
        document, surfaces, loose = self._document, list[Surface](), []
        for node in self._shown():
            item = self._nodes.items[node]
            if "skin" not in item and self._carrier(node) is None:
                loose.append(f"{item.get('name') or node!s:.40}")
                continue
            surfaces += self._surfaces(node)
            self._require(len(surfaces), MAX_SURFACES, "primitives")
            self._require(len(self._slots), MAX_SLOTS, "joints and rigid parts")
        if not surfaces:
            cause = "no mesh hangs from its joints" if loose else "it has no triangles"
            raise MotiondbError(f"{cause}. Export it with its mesh.", document.path)
        if loose:
            warn(f"{first_few(loose, 4)} hang from no joint, and are left out.", document.path)
        joints, matrices = zip(*self._slots, strict=True)
        return Model(tuple(surfaces), np.array(joints), np.array(matrices), self._morphs)

    def _require(self, count: int, most: int, noun: str) -> None:
        if count > most:
            cause = f"it has over {most:,} {noun}, which is the limit."
            raise MotiondbError(f"{cause} Export a lighter version.", self._document.path)

    def _shown(self) -> list[int]:
        """The nodes with a mesh in the scene that the file opens with."""
        document, nodes = self._document, self._nodes
        shown = [node for node in nodes.order if "mesh" in nodes.items[node]]
        if not document.all("scenes"):
            return shown
        tops = set(document.item("scenes", document.content.get("scene", 0)).get("nodes", ()))
        return [node for node in shown if not tops.isdisjoint(lineage(nodes.parents, node))]

    def _slot(self, node: int, inner: Floats | None = None) -> int:
        if (carried := self._carrier(node)) is None:
            raise ValueError(f"nodes[{node}] is in a skin but is no joint")
        joint, matrix = carried
        self._slots.append((joint, matrix if inner is None else composed(matrix, inner)))
        return len(self._slots) - 1

    def _skin(self, number: int) -> Ints:
        if number not in self._skins:
            document = self._document
            skin = document.item("skins", number)
            joints = [document.index("nodes", node) for node in skin["joints"]]
            self._require(len(joints), MAX_SLOTS, "joints and rigid parts")
            bound: Floats = np.tile(np.eye(4), (len(joints), 1, 1))
            if "inverseBindMatrices" in skin:
                bound = document.array(skin["inverseBindMatrices"], "MAT4").reshape(-1, 4, 4)
            self._skins[number] = np.array(
                [self._slot(node, bound[at].T[:3]) for at, node in enumerate(joints)]
            )
        return self._skins[number]

    def _surfaces(self, node: int) -> Iterator[Surface]:
        document, item = self._document, self._nodes.items[node]
        mesh, own = document.item("meshes", item["mesh"]), None
        for primitive in mesh["primitives"]:
            attributes = primitive["attributes"]
            if "POSITION" not in attributes or primitive.get("mode", _TRIANGLES) < _TRIANGLES:
                continue
            count = document.item("accessors", attributes["POSITION"])["count"]
            self._vertices += count
            self._require(self._vertices, MAX_VERTICES, "vertices")
            if not len(triangles := self._triangles(primitive, count)):
                continue
            if "skin" in item and "JOINTS_0" in attributes:
                slots, weights = self._skinning(attributes, self._skin(item["skin"]), count)
            else:
                if own is None:
                    skin = self._skin(item["skin"]) if self._carrier(node) is None else None
                    own = self._slot(node) if skin is None else int(skin[0])
                slots, weights = rigid(count, own)
            if np.linalg.det(self._slots[slots[0, weights[0].argmax()]][1][:, :3]) < 0:
                triangles = triangles[:, ::-1]
            material, uv_set = self._materials.get(primitive.get("material"))
            places = self._attribute(attributes, "POSITION", count)
            uvs = f"TEXCOORD_{uv_set}" in attributes and material.textures
            surface = Surface(
                material if uvs or not material.textures else replace(material, textures={}),
                triangles,
                places,
                self._attribute(attributes, "NORMAL", count),
                slots,
                weights,
                self._colours(attributes, count),
                self._attribute(attributes, f"TEXCOORD_{uv_set}", count, "VEC2") if uvs else None,
                self._targets(primitive, mesh, item, count),
            )
            yield surface if "NORMAL" in attributes else _faceted(surface)

    def _attribute(self, attributes: Json, name: str, count: int, kind: str = "VEC3") -> Floats:
        if name not in attributes:
            return np.zeros((count, int(kind[-1])))
        if len(values := self._document.array(attributes[name], kind)) != count:
            raise ValueError(f"a mesh has {len(values):,} of {name} for {count:,} vertices")
        if not np.abs(values).max() < 1e12:
            raise ValueError(f"a mesh has a {name} that is out of all range")
        return values

    def _colours(self, attributes: Json, count: int) -> Floats | None:
        if "COLOR_0" not in attributes:
            return None
        opaque = self._document.item("accessors", attributes["COLOR_0"])["type"] == "VEC3"
        colours = self._attribute(attributes, "COLOR_0", count, "VEC3" if opaque else "VEC4")
        return np.pad(colours, ((0, 0), (0, int(opaque))), constant_values=1)

    def _triangles(self, primitive: Json, count: int) -> Ints:
        corners: Ints = np.arange(count)
        if "indices" in primitive:
            corners = self._document.array(primitive["indices"], "SCALAR")[:, 0].astype(np.int64)
        if not 0 <= corners.min() <= corners.max() < count:
            raise ValueError("a triangle names a vertex that is not there")
        if (mode := primitive.get("mode", _TRIANGLES)) == _TRIANGLES:
            return corners[: len(corners) // 3 * 3].reshape(-1, 3)
        at = np.arange(max(len(corners) - 2, 0))
        picked = {_STRIP: (at, at + 1 + at % 2, at + 2 - at % 2), _FAN: (at + 1, at + 2, 0 * at)}
        return corners[np.column_stack(picked[mode])]

    def _skinning(self, attributes: Json, skin: Ints, count: int) -> tuple[Ints, Floats]:
        """The four joints that weigh most on each vertex."""
        sets = [n for n in range(8) if f"JOINTS_{n}" in attributes]
        joints, weights = (
            np.hstack([self._attribute(attributes, f"{name}_{n}", count, "VEC4") for n in sets])
            for name in ("JOINTS", "WEIGHTS")
        )
        heaviest = np.argsort(-weights, axis=1, kind="stable")[:, :4]
        joints, weights = (
            np.take_along_axis(one, heaviest, 1) for one in (joints, weights.clip(0))
        )
        weights[weights[:, 0] == 0, 0] = 1
        numbers = np.where(weights > 0, joints, 0).astype(int)
        if not 0 <= numbers.min() <= numbers.max() < len(skin):
            raise ValueError("a vertex names a joint that its skin lacks")
        return skin[numbers], weights / weights.sum(axis=1, keepdims=True)

    def _targets(self, primitive: Json, mesh: Json, node: Json, count: int) -> dict[str, Floats]:
        extras, morphs = mesh.get("extras"), {}
        names = extras.get("targetNames", []) if isinstance(extras, dict) else []
        usual = node.get("weights") or mesh.get("weights", [])
        for number, target in enumerate(primitive.get("targets", ())):
            self._morphed += count
            self._require(self._morphed, MAX_MORPHED, "vertices in morph targets")
            name = str(names[number]) if number < len(names) else f"morph_{number}"
            moves = [self._attribute(target, part, count) for part in ("POSITION", "NORMAL")]
            self._morphs.setdefault(name, float(usual[number]) if number < len(usual) else 0.0)
            if np.any(moves):
                morphs[name] = np.hstack(moves).astype(np.float32)
        return morphs


def _faceted(surface: Surface) -> Surface:
    """With flat normals, as glTF asks for where a mesh has none."""
    corners = surface.triangles.ravel()
    triangles = np.arange(len(corners)).reshape(-1, 3)
    return Surface(
        surface.material,
        triangles,
        surface.places[corners],
        smooth_normals(surface.places[corners], triangles),
        surface.slots[corners],
        surface.weights[corners],
        None if surface.colours is None else surface.colours[corners],
        None if surface.uvs is None else surface.uvs[corners],
        {name: morph[corners] for name, morph in surface.morphs.items()},
    )
