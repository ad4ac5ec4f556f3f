"""Writing clips into a character, as one GLB."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from motiondb.formats.gltf.character import Character
from motiondb.formats.gltf.clips import Target
from motiondb.formats.gltf.document import trusting
from motiondb.formats.gltf.keying import DraftAnimation
from motiondb.formats.gltf.nodes import WORLD, half_turns
from motiondb.formats.gltf.packing import DraftDocument
from motiondb.kernels import Floats
from motiondb.motion import rotations as rot
from motiondb.motion.motion import Motion

STILL = 1e-7  # a value that changes less than this, beside its size, is written once


def glb_bytes(character: Character, clips: Mapping[str, Motion]) -> bytes:
    """The character with these clips in place of its own. They must be on its skeleton."""
    with trusting(character.path):
        draft = DraftDocument.of(character.document)
        for name, motion in clips.items():
            _animation(draft, character, motion).finish(name)
        return draft.packed()


def _animation(draft: DraftDocument, character: Character, motion: Motion) -> DraftAnimation:
    animation, frames, first = DraftAnimation(draft, motion.fps), np.arange(len(motion)), True
    for (node, kind), values in _node_values(character, character.in_file_space(motion)):
        usual = character.nodes.default(node)
        rounding = STILL * max(float(np.abs(values).max()), 1 if kind == "rotation" else 0)
        still = np.ptp(values, axis=0).max() <= rounding
        if kind == "translation" and np.abs(values - usual[kind]).max() <= 10 * rounding:
            continue
        if "matrix" in (item := draft.content["nodes"][node]):  # such a node may not be animated
            item |= {part: value[0].tolist() for part, value in usual.items()}
            del item["matrix"]
        # The first has a key on every frame even if it is still, as that tells the rate.
        keys, first = np.unique(frames[[0, -1]]) if still and not first else frames, False
        animation.add({"node": node, "path": kind}, keys / motion.fps, values[keys])
    return animation


def _node_values(character: Character, motion: Motion) -> Iterator[tuple[Target, Floats]]:
    """The local transforms that put each joint's node where the joint is."""
    nodes, frames = character.nodes, {-1: WORLD}
    joints = {node: joint for joint, node in enumerate(character.joints)}
    for node in nodes.with_ancestors(joints):
        own, parent = nodes.default(node), frames[nodes.parents[node]]
        if (joint := joints.get(node)) is not None:
            turn = rot.multiply(motion.world_rotations[:, joint], character.turns[joint])
            undo = rot.inverse(parent.turn), rot.inverse(half_turns(own["scale"]))
            own["rotation"] = rot.continuous(rot.normalized(rot.multiply(undo[0], turn, undo[1])))
            if (np.linalg.det(parent.matrix) != 0).all():  # a scale of 0 hides what is below it
                away = motion.world_positions[:, joint] - parent.place
                own["translation"] = np.linalg.solve(parent.matrix, away[..., None])[..., 0]
            for kind in ("rotation", "translation"):
                yield (node, kind), np.broadcast_to(own[kind], (len(motion), own[kind].shape[1]))
        frames[node] = parent.then(**own)
