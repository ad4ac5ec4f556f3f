"""Giving a character a bone above its body, which can carry its travel."""

from __future__ import annotations

import numpy as np

from motiondb.formats.gltf.character import Character
from motiondb.formats.gltf.clips import distinct
from motiondb.formats.gltf.document import Json, trusting
from motiondb.formats.gltf.nodes import WORLD
from motiondb.formats.gltf.packing import DraftDocument
from motiondb.motion import ground
from motiondb.motion.motion import Motion
from motiondb.motion.root_motion import new_root_name


def with_root_bone(character: Character, skeleton_of: Motion) -> Character:
    """With a bone above the body, unless it has one. `skeleton_of` is its pose, with roles."""
    if ground.above_body(skeleton_of.skeleton):
        return character
    with trusting(character.path):
        draft, nodes = DraftDocument.of(character.document), character.nodes
        tops = [node for node in character.joints if nodes.parents[node] not in character.joints]
        parent = nodes.parents[character.joints[ground.body_joint(skeleton_of.skeleton)]]
        below = [node for node in tops if nodes.parents[node] == parent]
        taken = distinct([str(item.get("name", "")) for item in nodes.items], "joint")
        root = draft.add("nodes", {"name": new_root_name(taken), "children": below})
        owners = (
            [draft.content["nodes"][parent]] if parent >= 0 else draft.content.get("scenes", [])
        )
        key = "children" if parent >= 0 else "nodes"
        for owner in (owner for owner in owners if set(below) & set(owner.get(key, ()))):
            owner[key] = [root, *(node for node in owner[key] if node not in below)]
        for skin in draft.content.get("skins", ()):
            if tied := [at for at, node in enumerate(skin["joints"]) if node in below]:
                _add_to_skin(draft, character, skin, root, tied[0])
        return Character(draft.document())


def _add_to_skin(
    draft: DraftDocument, character: Character, skin: Json, root: int, child: int
) -> None:
    """Engines make bones only of a skin's joints. It goes last, as vertices name them by place."""
    if "inverseBindMatrices" in skin:
        matrices = character.document.array(skin["inverseBindMatrices"], "MAT4")
        frame, local = WORLD.then(**character.nodes.default(skin["joints"][child])), np.eye(4)
        local[:3, :3], local[:3, 3] = frame.matrix[0], frame.place[0]
        undone = (local @ matrices[child].reshape(4, 4).T).T.reshape(1, 16)
        skin["inverseBindMatrices"] = draft.add_array(
            np.vstack([matrices[: len(skin["joints"])], undone])
        )
    skin["joints"].append(root)
    if skin.get("skeleton") in draft.content["nodes"][root]["children"]:
        skin["skeleton"] = root
