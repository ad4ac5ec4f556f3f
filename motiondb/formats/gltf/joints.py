"""Which nodes are a character's joints, what each hangs from, and how it lay when it was bound."""

from __future__ import annotations

from collections.abc import Collection, Mapping

import numpy as np

from motiondb.formats.gltf.clips import Target
from motiondb.formats.gltf.document import Document
from motiondb.formats.gltf.nodes import Nodes, depth_first, half_turns
from motiondb.formats.model import decomposed
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion.joint_tree import JointTree
from motiondb.motion.skeleton import SIDES

# The words for a limb's end, and for the bone that it belongs on.
_LIMBS = (
    ({"foot", "ankle"}, {"leg", "shin", "calf", "knee"}),
    ({"hand", "wrist"}, {"arm", "forearm", "elbow"}),
)


def skin_joints(document: Document) -> set[int]:
    skins = document.all("skins")
    return {document.index("nodes", node) for skin in skins for node in skin["joints"]}


def find_joints(document: Document, nodes: Nodes, animated: Collection[int]) -> list[int]:
    """The skins' joints, the nodes between them and any moving node above them.

    Still nodes above, such as an exporter's change of units and axes, are no part of the body.
    """
    joints = skin_joints(document)
    if not joints:  # a bare hierarchy, or a body of rigid parts
        joints = set(animated) or {n for n in nodes.order if len(nodes.children[n]) > 1}
        for node in nodes.order:
            shown = nodes.items[node].keys() & {"mesh", "camera", "extensions"}
            if nodes.parents[node] in joints and (nodes.children[node] or not shown):
                joints.add(node)
    for node in nodes.with_ancestors(joints):
        if node in animated or nodes.parents[node] in joints:
            joints.add(node)
    return [node for node in nodes.order if node in joints]


def hierarchy(nodes: Nodes, names: Mapping[int, str]) -> dict[int, int]:
    """Each joint's parent, or -1, with parents first.

    Rigs that were animated by IK often hang a foot or a hand from the root. It is put on its limb.
    """
    own = list(names)
    numbers = {node: number for number, node in enumerate(own)}
    parents = [numbers.get(nodes.parents[node], -1) for node in own]
    tree = JointTree(list(names.values()), list(parents), [1.0] * len(own))
    for side in SIDES:
        sided = [joint for joint in range(len(own)) if tree.side(joint) == side]
        for end_words, bone_words in _LIMBS:
            ends = tree.named(end_words, sided)
            if ends and not any(parents[end] in sided and parents[end] not in ends for end in ends):
                bones = [j for j in tree.named(bone_words, sided) if parents[j] in sided]
                bones = [
                    j for j in bones if "end" not in tree.words[j] and j not in tree.below(ends[0])
                ]
                if bones and bones[-1] != ends[0]:
                    parents[ends[0]] = bones[-1]
    children: list[list[int]] = [[] for _ in range(len(own) + 1)]
    for joint, parent in enumerate(parents):
        children[parent].append(joint)
    order = depth_first(dict(enumerate(parents)), children)
    return {own[joint]: own[parents[joint]] if parents[joint] >= 0 else -1 for joint in order}


def bind_pose(document: Document, nodes: Nodes) -> dict[Target, Floats]:
    """The local rotations at which the skins were bound, as the nodes' own may be any pose."""
    pose: dict[Target, Floats] = {}
    for skin in (skin for skin in document.all("skins") if "inverseBindMatrices" in skin):
        matrices = document.array(skin["inverseBindMatrices"], "MAT4").reshape(-1, 4, 4)
        sound = np.abs(np.linalg.det(matrices)) > 1e-30
        # Exporters leave the identity for a joint that moves no vertex.
        sound &= np.abs(matrices - np.eye(4)).max(axis=(1, 2)) > 0
        listed = zip(skin["joints"], matrices, sound, strict=False)
        undone = {node: matrix.T for node, matrix, known in listed if known}
        for node in (node for node in undone if nodes.parents[node] in undone):
            _, turn, scale = decomposed(undone[nodes.parents[node]] @ np.linalg.inv(undone[node]))
            flips = half_turns(scale), rot.inverse(half_turns(nodes.default(node)["scale"]))
            pose.setdefault((node, "rotation"), rot.multiply(turn, *flips))
    return pose


def tips(nodes: Nodes, joints: Collection[int]) -> dict[int, int]:
    """For each last joint that has one, the empty node that marks the end of its bone."""
    return {
        joint: child
        for joint in joints
        if not any(child in joints for child in nodes.children[joint])
        for child in nodes.children[joint]
        if not nodes.items[child].keys() & {"mesh", "camera", "children", "extensions"}
    }
