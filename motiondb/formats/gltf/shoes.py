"""How far a character's mesh reaches beyond its ankles, which its joints do not tell."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from motiondb.formats.gltf.character import Character
from motiondb.formats.gltf.document import trusting
from motiondb.kernels import Floats
from motiondb.motion import ground, posture
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import SIDES, lineage

SHOE_METRES = (0.1, 0.02, 0.6)  # for an adult, from the ankle: sideways, up and in all


def shoe_tips(character: Character, bound: Motion) -> dict[str, Floats]:
    """For each side, from the ankle to the front of the sole, in metres in the ankle's frame."""
    skeleton, tips = bound.skeleton, {}
    sideways, up, reach = np.multiply(SHOE_METRES, body_size(skeleton, bound))
    for side in SIDES:
        for ankle in skeleton.having(f"{side}_ankle"):
            with trusting(character.path):
                points = np.vstack([np.zeros((0, 3)), *_around(character, ankle)])
            points *= skeleton.space.metres
            turns = (one.world_rotations[:, ankle] for one in (bound, posture.upright(bound)))
            facing = rot.multiply(rot.yaw(ground.yaws(*turns)), bound.world_rotations[:, ankle])[0]
            points = rot.rotate(facing, points)
            points = points[
                (abs(points[:, 0]) < sideways) & (points[:, 1] < up) & (rot.length(points) < reach)
            ]
            if len(points):
                tip = 0, points[:, 1].min(), points[:, 2].max()
                tips[side] = rot.rotate(rot.inverse(facing), tip)
    return tips


def _around(character: Character, joint: int) -> Iterator[Floats]:
    """In the joint's frame: the vertices of each skin that has it, and of what hangs from it."""
    document, nodes, node = character.document, character.nodes, character.joints[joint]
    shown = [other for other, item in enumerate(nodes.items) if "mesh" in item]
    frames = nodes.frames([node, *shown], {})
    into = rot.multiply(character.turns[joint], rot.inverse(frames[node].turn[0]))
    for other in shown:
        skin = (
            document.item("skins", own)
            if (own := nodes.items[other].get("skin")) is not None
            else {}
        )
        if node in skin.get("joints", ()) and "inverseBindMatrices" in skin:
            undone = document.array(skin["inverseBindMatrices"], "MAT4")[skin["joints"].index(node)]
            matrix = undone.reshape(4, 4)[:, :3] @ frames[node].matrix[0].T
        elif not skin and node in lineage(nodes.parents, other):
            matrix = np.vstack(
                [frames[other].matrix[0].T, frames[other].place - frames[node].place]
            )
        else:
            continue
        for primitive in document.item("meshes", nodes.items[other]["mesh"])["primitives"]:
            if (places := primitive["attributes"].get("POSITION")) is not None:
                yield rot.rotate(into, document.array(places, "VEC3") @ matrix[:3] + matrix[3])
