"""A performance as one GLB: characters, props and a camera, in one clip."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from motiondb.errors import MotiondbError
from motiondb.files import PathLike, check_output, replacing
from motiondb.formats.gltf.clips import distinct
from motiondb.formats.gltf.document import Json
from motiondb.formats.gltf.models import Meshes
from motiondb.formats.gltf.packing import DraftDocument
from motiondb.formats.gltf.tracks import Tracks
from motiondb.formats.model import Model, Surface, composed, decomposed, undone
from motiondb.formats.posing import posed
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion

NEAR_METRES, FAR_METRES = 0.05, 1000.0
# A morph that fades out moves most vertices by next to nothing, which is not worth storing.
LEAST_MOVE, LEAST_TILT = 2e-3, 4e-3  # of the morph's largest move, and radians


@dataclass(frozen=True, eq=False)
class Played:
    """A character with its `motion`, or a prop with none.

    `place` (3, 4) puts it in the world, or in the frame of `parent`: the index of another and one
    of its joints. `morphs` and `shown` have a value for each frame. `tint` is a linear colour.
    """

    name: str
    model: Model
    motion: Motion | None = None
    place: Floats | None = None
    morphs: Mapping[str, Floats] = field(default_factory=dict)
    shown: NDArray[np.bool_] | None = None
    parent: tuple[int, int] | None = None
    tint: Sequence[float] = (1.0, 1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Filmed:
    """A Camera's fields for each frame. `cuts` are the frames that begin a new shot."""

    places: Floats
    axes: Floats
    fov: Floats
    aspect: float
    cuts: Sequence[int] = ()


def write_scene(
    path: PathLike, played: Sequence[Played], camera: Filmed | None, fps: float, frames: int
) -> None:
    """A motion that is shorter than `frames` holds its last pose."""
    check_output(path, (".glb",))
    if frames < 1:
        raise MotiondbError("the performance has no frames. Give it something to do.", path)
    scene = _Scene(Path(path), float(fps), frames)
    holders = [scene.add(one) for one in played]
    for one, (own, _) in zip(played, holders, strict=True):
        scene.hang(
            own, scene.top if one.parent is None else holders[one.parent[0]][1][one.parent[1]]
        )
    if camera is not None:
        scene.film(camera)
    data = scene.packed()
    with replacing(path) as draft:
        draft.write_bytes(data)


class _Scene:
    def __init__(self, path: Path, fps: float, frames: int) -> None:
        self._draft = DraftDocument.empty(path)
        self._meshes, self._tracks = Meshes(self._draft), Tracks(self._draft, fps, frames)
        self.top = self._node("Stage")
        self._roots = [self.top]

    def add(self, one: Played) -> tuple[int, list[int]]:
        """Its node, and those of its joints."""
        place, turn, scale = decomposed(np.eye(3, 4) if one.place is None else one.place * 1.0)
        own = self._node(one.name, rotation=_unit(turn[None])[0], scale=scale, translation=place)
        if one.shown is not None and not np.all(one.shown):
            self._tracks.step(own, "scale", self._each_frame(one.shown)[:, None] * scale)
        if one.motion is None:
            still = np.tile(np.eye(3, 4), (int(one.model.joints.max()) + 1, 1, 1))
            for mesh in self._shown(one, posed(one.model, still), None):
                self.hang(mesh, own)
            return own, [own]
        joints = self._joints(one.motion, own)
        skin, numbers = self._skin(one.name, one.model, one.motion, joints)
        surfaces = [replace(part, slots=numbers[part.slots]) for part in one.model.surfaces]
        self._roots += self._shown(one, surfaces, skin)  # a skinned mesh goes by its joints alone
        return own, joints

    def hang(self, node: int, parent: int) -> None:
        self._draft.content["nodes"][parent].setdefault("children", []).append(node)

    def film(self, camera: Filmed) -> None:
        tracks, fov = self._tracks, self._each_frame(camera.fov)
        cuts = sorted({int(cut) for cut in camera.cuts if 0 < cut < tracks.frames})
        lens = self._lens("Camera", fov[:1], camera.aspect)
        self.hang(node := self._node("Camera", camera=lens), self.top)
        turns = rot.from_matrix(self._each_frame(camera.axes).swapaxes(1, 2))
        tracks.move(node, "rotation", _unit(turns), cuts)
        tracks.move(node, "translation", self._each_frame(camera.places), cuts)
        target, pointer = {"path": "pointer"}, {"pointer": f"/cameras/{lens}/perspective/yfov"}
        if not tracks.glide(target, fov[:, None], cuts):
            return
        self._draft.extend(target, "KHR_animation_pointer", pointer)
        # For a viewer without that extension, each shot has a camera with a lens of its own.
        for number, (start, stop) in enumerate(pairwise([0, *cuts, tracks.frames]), 1):
            lens = self._lens(name := f"Shot {number}", fov[start:stop], camera.aspect)
            seconds = {"start": start / tracks.fps, "stop": stop / tracks.fps}
            self.hang(self._node(name, camera=lens, extras=seconds), node)

    def packed(self) -> bytes:
        nodes = self._draft.content["nodes"]
        for node, name in zip(nodes, distinct([n["name"] for n in nodes], "node"), strict=True):
            node["name"] = name
        self._draft.add("scenes", {"nodes": self._roots})
        self._tracks.finish("Performance", self.top)
        return self._draft.packed()

    def _node(self, name: str, **fields: Any) -> int:
        plain = {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in fields.items()}
        return self._draft.add("nodes", {"name": name, **plain})

    def _lens(self, name: str, fov: Floats, aspect: float) -> int:
        """The widest of `fov`, so that a zoom crops nobody."""
        lens = {"yfov": float(fov.max()), "aspectRatio": float(aspect)}
        lens |= {"znear": NEAR_METRES, "zfar": FAR_METRES}
        return self._draft.add(
            "cameras", {"name": name, "type": "perspective", "perspective": lens}
        )

    def _each_frame(self, values: NDArray[Any]) -> Floats:
        return np.asarray(values, float)[np.arange(self._tracks.frames).clip(max=len(values) - 1)]

    def _joints(self, motion: Motion, parent: int) -> list[int]:
        tracks, skeleton = self._tracks, motion.skeleton
        at = (np.arange(tracks.frames) * (motion.fps / tracks.fps)).clip(max=len(motion) - 1)
        before, after = np.floor(at).astype(int), np.ceil(at).astype(int)
        nodes = [self._node(name) for name in skeleton.names]
        for joint, node in enumerate(nodes):
            above = skeleton.parents[joint]
            self.hang(node, parent if above < 0 else nodes[above])
            turns, places = motion.rotations[:, joint], motion.translations[:, joint]
            tracks.move(node, "rotation", _unit(rot.slerp(turns[before], turns[after], at % 1)))
            moves = (at % 1)[:, None] * (places[after] - places[before])
            tracks.move(node, "translation", places[before] + moves)
        return nodes

    def _skin(
        self, name: str, model: Model, motion: Motion, joints: list[int]
    ) -> tuple[int, NDArray[np.int64]]:
        """With each slot's place in it. A node is in a skin once, so a joint may need helpers."""
        nodes, bound, numbers = list(joints), dict[int, Floats](), []
        for joint, matrix in zip(model.joints.tolist(), model.matrices, strict=True):
            if not np.array_equal(bound.setdefault(joint, matrix), matrix):
                nodes.append(self._node(f"{motion.skeleton.names[joint]}_skin"))
                self.hang(nodes[-1], joints[joint])
                bound[joint := len(nodes) - 1] = matrix
            numbers.append(joint)
        # Engines make bones only of a skin's joints, so those that carry nothing are in it too.
        local = undone(motion.rotations[0], motion.translations[0])
        for joint, parent in enumerate(motion.skeleton.parents.tolist()):
            bound.setdefault(joint, composed(local[joint], bound.get(parent, np.eye(3, 4))))
        matrices = np.tile(np.eye(4), (len(nodes), 1, 1))
        matrices[:, :3] = [bound[number] for number in range(len(nodes))]
        inverses = self._draft.add_array(matrices.swapaxes(1, 2).reshape(-1, 16))
        skin: Json = {"name": name, "joints": nodes, "inverseBindMatrices": inverses}
        return self._draft.add("skins", skin), np.array(numbers)

    def _shown(self, one: Played, surfaces: Sequence[Surface], skin: int | None) -> list[int]:
        """A mesh's node for each set of morphs, as all of a mesh must have the same."""
        groups: dict[tuple[str, ...], list[Surface]] = {}
        for surface in (surface for surface in surfaces if len(surface.triangles)):
            groups.setdefault(tuple(surface.morphs), []).append(_thinned(surface))
        nodes = []
        for names, own in groups.items():
            usual = {name: float(one.model.morphs.get(name, 0)) for name in names}
            label = f"{one.name}_mesh"
            mesh = self._meshes.add(label, own, usual, one.tint, skinned=skin is not None)
            nodes.append(self._node(label, mesh=mesh, **({} if skin is None else {"skin": skin})))
            if not one.morphs.keys().isdisjoint(names):
                rows = [one.morphs.get(name, np.array([usual[name]])) for name in names]
                weights = np.column_stack([self._each_frame(row) for row in rows])
                self._tracks.move(nodes[-1], "weights", weights)
        return nodes


def _thinned(surface: Surface) -> Surface:
    morphs = {}
    for name, morph in surface.morphs.items():
        parts = morph.reshape(-1, 2, 3)
        sizes = rot.length(parts)
        kept = sizes > [LEAST_MOVE * sizes[:, 0].max(), LEAST_TILT]
        morphs[name] = (parts * kept[..., None]).reshape(-1, 6)
    return replace(surface, morphs=morphs)


def _unit(turns: Floats) -> Floats:
    return rot.continuous(rot.normalized(turns)).clip(-1, 1)
