"""From GLB to FBX."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from motiondb.formats.euler import continuous_angles
from motiondb.formats.fbx import blender
from motiondb.formats.fbx.records import read_tree, trusting
from motiondb.formats.fbx.scene import CHANNELS, Scene, affine, inverse, parts
from motiondb.formats.fbx.takes import FbxTake, add_takes
from motiondb.formats.fbx.textures import name_textures
from motiondb.formats.gltf.clips import distinct, find_clips, frame_times
from motiondb.formats.gltf.document import Document, read_document
from motiondb.formats.gltf.joints import find_joints
from motiondb.formats.gltf.nodes import Nodes
from motiondb.formats.gltf.packing import DraftDocument
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot

CENTIMETRES = np.diag([100.0, 100, 100, 1])


def fbx_of_glb(data: bytes, fps: float, path: Path) -> bytes:
    """In centimetres with Y up. `fps` is the file's rate, and each take keeps its own keys."""
    document = read_document(data, path)
    draft, names = DraftDocument.of(document), _names(document)
    # Blender cuts long names, and numbers those that repeat.
    stand_ins = {f"n{node}": node for node in range(len(names))}
    for stand_in, item in zip(stand_ins, draft.content["nodes"], strict=True):
        item["name"] = stand_in
    draft.content.setdefault("accessors", [])
    keyed = {target for clip in find_clips(document).values() for target in clip.samplers}
    sliding = [name for name, node in stand_ins.items() if (node, "translation") in keyed]
    job = {"to_fbx": CENTIMETRES.tolist(), "sliding": sliding}
    still = blender.convert(job, {"in.glb": draft.packed()}, path)
    tree = read_tree(still, path)
    with trusting(path):
        scene, nodes = Scene(tree), {}
        for model, record in scene.models.items():
            if record.label in stand_ins:
                nodes[model] = stand_ins[record.label]
        for record in scene.objects.all("Model", "NodeAttribute", "Pose", "Deformer"):
            if record.label in stand_ins:
                record.label = names[stand_ins[record.label]].replace("\0", "")
        name_textures(scene, path)
        # With no date in it, the same motion gives the same file.
        for part in tree.root.first("FBXHeaderExtension").first("CreationTimeStamp").children[1:]:
            part.values = [{"Year": 1970, "Month": 1, "Day": 1}.get(part.name, 0)]
        add_takes(scene, list(_takes(document, scene, nodes)), fps)
        return tree.packed()


def _names(document: Document) -> dict[int, str]:
    """One of its own for each node. Joints come first, and so keep those that they are read by."""
    nodes = Nodes(document)
    animated = {node for clip in find_clips(document).values() for node, _ in clip.samplers}
    joints = find_joints(document, nodes, animated)
    others = sorted(set(nodes.order) - set(joints))
    given = [str(item.get("name", "")) for item in nodes.items]
    names = distinct([given[node] for node in joints], "joint")
    names = distinct([*names, *(given[node] for node in others)], "node")
    return dict(zip(joints + others, names, strict=True))


def _takes(document: Document, scene: Scene, nodes: Mapping[int, int]) -> Iterator[FbxTake]:
    tree, rest = Nodes(document), scene.worlds({})
    shown = tree.frames(nodes.values(), {})
    for name, clip in find_clips(document).items():
        curves = clip.curves(document, tree.order)
        start, count, fps = frame_times(list(curves.values()), clip.fps)
        times = start + np.arange(count) / fps
        frames = tree.frames(nodes.values(), {key: one.at(times) for key, one in curves.items()})
        worlds, moved = {0: rest[0]}, {}
        keyed = {node for node, _ in curves}
        for model in list(rest)[1:]:  # parents come first
            parent = scene.parents[model]
            if (node := nodes.get(model, -1)) not in keyed:
                worlds[model] = worlds[parent] @ inverse(rest[parent]) @ rest[model]
                continue
            # Blender gives a bone axes of its own, which stay fixed in its node's.
            axes = np.linalg.pinv(shown[node].matrix) @ rest[model][:, :3, :3]
            world = affine(frames[node].matrix @ axes, CENTIMETRES[0, 0] * frames[node].place)
            place, turn, scale = parts(inverse(worlds[parent]) @ world)
            for channel, values in zip(CHANNELS, (place, _degrees(turn), scale), strict=True):
                moved[model, channel] = np.broadcast_to(values, (count, 3))
            worlds[model] = worlds[parent] @ affine(rot.to_matrix(turn) * scale[:, None], place)
        yield FbxTake(name, fps, count, moved)


def _degrees(turns: Floats) -> Floats:
    """About X, Y and Z, applied in that order, and without flips from frame to frame."""
    angles = np.empty((len(turns), 1, 3))
    outermost_first = np.array([[2, 1, 0]])
    continuous_angles(np.array(turns[:, None]), outermost_first, np.zeros((1, 3)), angles)
    return angles[:, 0, ::-1]
