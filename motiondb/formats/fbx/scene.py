"""An FBX's objects: what is linked to what, its units, axes and rate, and where its models are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from motiondb.formats.fbx.records import Record, RecordTree
from motiondb.formats.gltf.nodes import depth_first
from motiondb.formats.model import decomposed
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot

Moved = Mapping[tuple[int, str], Floats]  # by a model and one of CHANNELS, (frames, 3)

CHANNELS = ("Lcl Translation", "Lcl Rotation", "Lcl Scaling")
TICKS, NEW_TICKS = 46_186_158_000, 141_120_000  # in a second, before and since FBX 2019.5
CUSTOM_RATE = 14
# Frames a second, by the number of the time mode.
RATES = {1: 120, 2: 100, 3: 60, 4: 50, 5: 48, 6: 30, 7: 30, 9: 30 / 1.001, 8: 30 / 1.001, 10: 25}
RATES |= {11: 24, 12: 1000, 13: 24 / 1.001, 15: 96, 16: 72, 17: 60 / 1.001, 18: 120 / 1.001}
_ORDERS = ("XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX", "XYZ")  # the first axis is applied first


class Scene:
    def __init__(self, tree: RecordTree) -> None:
        self.root, self.settings = tree.root, tree.root.first("GlobalSettings")
        self.objects = self.root.first("Objects")
        self.models = {model.values[0]: model for model in self.objects.all("Model")}
        self.parents = dict.fromkeys(self.models, 0)
        self._linked: dict[int, list[tuple[Record, str]]] = defaultdict(list)
        known = {one.values[0]: one for one in self.objects.children if one.values}
        for link in self.root.first("Connections").children:
            kind, source, target, *slot = link.values
            if kind in (b"OO", b"OP") and source in known:
                self._linked[target].append((known[source], b"".join(slot).decode("latin-1")))
            if kind == b"OO" and source in self.models and target in self.models:
                self.parents[source] = target
        children = {model: list[int]() for model in (0, *self.models)}
        for model, parent in self.parents.items():
            children[parent].append(model)
        self._order = depth_first(dict.fromkeys(children[0], -1), children)
        if len(self._order) < len(self.models):
            raise ValueError("a model is its own ancestor")
        kinds = self.root.first("Definitions").all("ObjectType")
        self._usual = next(
            (one.first("PropertyTemplate").properties() for one in kinds if b"Model" in one.values),
            {},
        )

    def linked(self, target: Record, name: str) -> list[tuple[Record, str]]:
        """The objects of a kind that feed `target`, each with the property that it feeds."""
        return [pair for pair in self._linked[target.values[0]] if pair[0].name == name]

    def is_bone(self, model: int) -> bool:
        return self.models[model].values[2] in (b"LimbNode", b"Limb")

    def setting(self, name: str, usual: float) -> Any:
        return self.settings.properties().get(name, [usual])[0]

    @property
    def ticks(self) -> int:
        flag = self.root.first("FBXHeaderExtension").first("OtherFlags").first("TCDefinition")
        return NEW_TICKS if flag.values == [0] else TICKS

    @property
    def fps(self) -> float:
        mode = self.setting("TimeMode", 0)
        return self.setting("CustomFrameRate", 0) if mode == CUSTOM_RATE else RATES.get(mode, 30)

    def to_gltf(self) -> Floats:
        """The 4 by 4 matrix from the file's units and axes to metres with Y up."""
        up, front = (
            np.eye(3)[self.setting(f"{name}Axis", axis)]
            * np.sign(self.setting(f"{name}AxisSign", 1))
            for name, axis in (("Up", 1), ("Front", 2))
        )
        matrix = np.eye(4)
        matrix[:3, :3] = np.array([np.cross(up, front), up, front])
        matrix[:3, :3] *= self.setting("UnitScaleFactor", 1) / 100
        if not np.linalg.det(matrix) > 0:
            raise ValueError("it has no unit or no axes")
        return matrix

    def properties(self, model: int) -> dict[str, list[Any]]:
        usual = {"Lcl Scaling": [1.0] * 3, "GeometricScaling": [1.0] * 3}
        return defaultdict(lambda: [0.0] * 3, usual | self._usual | self.models[model].properties())

    def worlds(self, moved: Moved) -> dict[int, Floats]:
        """Each model's matrix, (frames or 1, 4, 4). The scene itself is 0."""
        worlds: dict[int, Floats] = {0: np.eye(4)[None]}
        for model in self._order:
            worlds[model] = worlds[self.parents[model]] @ self._local(model, moved)
        return worlds

    def geometric(self, model: int) -> Floats:
        """What moves a model's mesh, but not its children."""
        own = self.properties(model)
        turned = _turn(own["GeometricRotation"]) @ _scale(own["GeometricScaling"])
        return _shift(own["GeometricTranslation"]) @ turned

    def _local(self, model: int, moved: Moved) -> Floats:
        own = self.properties(model)
        place, angles, scale = (moved.get((model, name), own[name]) for name in CHANNELS)
        turn = _turn(angles)
        if own["RotationActive"][0]:
            turn = _turn(own["PreRotation"]) @ _turn(angles, _ORDERS[int(own["RotationOrder"][0])])
            turn = turn @ _turn(own["PostRotation"]).mT
        matrix = _shift(place)
        for name, change in (("Rotation", turn), ("Scaling", _scale(scale))):
            pivot = np.array(own[f"{name}Pivot"])
            matrix = matrix @ _shift(own[f"{name}Offset"] + pivot) @ change @ _shift(-pivot)
        return matrix


def affine(linear: Floats, place: Floats) -> Floats:
    """(frames, 4, 4) from (frames, 3, 3) and (frames, 3). Either may be for one frame."""
    matrix = np.tile(np.eye(4), (max(len(linear), len(place)), 1, 1))
    matrix[:, :3, :3], matrix[:, :3, 3] = linear, place
    return matrix


def parts(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """`decomposed` over (frames, 4, 4), with no flips from frame to frame."""
    places, turns, scales = decomposed(matrices)
    return places, rot.continuous(rot.normalized(turns)), scales


def inverse(matrices: Floats) -> Floats:
    """A scale of 0, which hides a part, has no inverse, and counts as no change."""
    sound = np.abs(np.linalg.det(matrices)) > 1e-30
    return np.linalg.inv(np.where(sound[:, None, None], matrices, np.eye(4)))


def _shift(place: Any) -> Floats:
    return affine(np.eye(3)[None], np.reshape(place, (-1, 3)))


def _scale(scale: Any) -> Floats:
    return affine(np.eye(3) * np.reshape(scale, (-1, 1, 3)), np.zeros((1, 3)))


def _turn(degrees: Any, order: str = "XYZ") -> Floats:
    angles = np.radians(np.reshape(degrees, (-1, 3)))
    turns = [rot.about(np.eye(3)[axis], angles[:, axis]) for axis in map("XYZ".index, order[::-1])]
    return affine(rot.to_matrix(rot.multiply(*turns)), np.zeros((1, 3)))
