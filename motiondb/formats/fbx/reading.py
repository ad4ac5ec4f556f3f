"""From FBX to GLB."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from threading import Lock

import numpy as np

from motiondb.formats.fbx import blender
from motiondb.formats.fbx.records import read_tree, trusting
from motiondb.formats.fbx.scene import CHANNELS, Scene, affine, inverse, parts
from motiondb.formats.fbx.takes import FbxTake, read_takes
from motiondb.formats.fbx.textures import take_out_textures
from motiondb.formats.gltf.clips import KINDS, Target
from motiondb.formats.gltf.document import Document, read_document
from motiondb.formats.gltf.joints import skin_joints
from motiondb.formats.gltf.keying import add_baked
from motiondb.formats.gltf.nodes import WORLD, Nodes
from motiondb.formats.gltf.packing import DraftDocument
from motiondb.kernels import Floats

KEPT_BYTES = 2**28  # of converted files, so that one that is read again needs no second Blender
ROUNDING = 1e-5  # how far Blender's single precision may have moved a node's own transform

_kept: dict[tuple[bytes, Path], bytes] = {}
_lock = Lock()


def glb_of_fbx(data: bytes, path: Path) -> bytes:
    key = hashlib.sha256(data).digest(), path.absolute()
    glb = _kept.get(key) or _converted(data, path)
    with _lock:
        _kept[key] = glb
        while len(_kept) > 1 and sum(map(len, _kept.values())) > KEPT_BYTES:
            del _kept[next(iter(_kept))]
    return glb


def _converted(data: bytes, path: Path) -> bytes:
    tree = read_tree(data, path)
    blender.require_blender(path)
    with trusting(path):
        scene = Scene(tree)
        takes, change = list(read_takes(scene, path)), scene.to_gltf()
        # Blender cuts long names, and numbers those that repeat.
        stand_ins = {
            f"m{at}": (model, one.label) for at, (model, one) in enumerate(scene.models.items())
        }
        for stand_in, (model, _) in stand_ins.items():
            scene.models[model].label = stand_in
        scene.settings.put("UnitScaleFactor", "double", "D", 100.0)  # `change` has the unit
        files = take_out_textures(scene, path) | {"in.fbx": tree.packed()}
    document = read_document(blender.convert({"to_gltf": change.tolist()}, files, path), path)
    with trusting(path):
        models = {}
        for node, item in enumerate(document.all("nodes")):
            if item.get("name") in stand_ins:
                models[node], item["name"] = stand_ins[item["name"]]
        for skin in document.all("skins"):
            skin.pop("name", None)
        draft = DraftDocument.of(document)
        for kind in ("nodes", "accessors"):
            draft.content.setdefault(kind, [])
        for take in takes:
            if values := dict(_node_values(document, scene, models, take, change)):
                add_baked(draft, take.name, take.fps, take.frames, values)
        return draft.packed()


def _node_values(
    document: Document, scene: Scene, models: Mapping[int, int], take: FbxTake, change: Floats
) -> Iterator[tuple[Target, Floats]]:
    """The local transforms that put each node where the take has its model."""
    nodes, bones, worlds = Nodes(document), skin_joints(document), scene.worlds(take.moved)
    # Blender keeps a bone's own axes, and turns an object's with the scene's.
    unscaled, undone = np.diag([*[np.linalg.det(change) ** (-1 / 3)] * 3, 1]), np.linalg.inv(change)
    frames = {-1: WORLD}
    for node in nodes.order:
        own, parent = nodes.default(node), frames[nodes.parents[node]]
        if (model := models.get(node)) is not None and "skin" not in nodes.items[node]:
            bone = node in bones or scene.is_bone(model)
            world = change @ worlds[model] @ (unscaled if bone else scene.geometric(model) @ undone)
            local = parts(inverse(affine(parent.matrix, parent.place)) @ world)
            keyed = any((model, channel) in take.moved for channel in CHANNELS)
            for kind, values in zip(KINDS, local, strict=True):
                signs = (1, -1) if kind == "rotation" else (1,)
                change_of = min(np.abs(sign * values - own[kind]).max() for sign in signs)
                differs = change_of > ROUNDING * max(1, np.abs(values).max())
                # Exporters key an armature that stands still, which must not make it a joint.
                if differs or (kind != "scale" and (bone or (keyed and not bones))):
                    own[kind] = values
                    yield (node, kind), values
        frames[node] = parent.then(**own)
