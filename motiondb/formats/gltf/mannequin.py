"""A skinned mannequin as a character, for motion that has none of its own."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from motiondb.formats.gltf.character import Character
from motiondb.formats.gltf.clips import distinct
from motiondb.formats.gltf.document import Json
from motiondb.formats.gltf.packing import VERTICES, DraftDocument
from motiondb.formats.gltf.provenance import noted
from motiondb.kernels import Floats, Ints
from motiondb.motion import ground, kinematics
from motiondb.motion import rotations as rot
from motiondb.motion.bind_pose import bind_pose
from motiondb.motion.mannequin import Mannequin
from motiondb.motion.motion import Motion

AROUND, OVER_CAP = 12, 4  # vertices around a capsule, and rings over each of its ends
# Linear colours, for the trunk and each side.
COLOURS = {"body": (0.55, 0.53, 0.5), "left": (0.1, 0.3, 0.62), "right": (0.75, 0.27, 0.08)}


def mannequin_for(motion: Motion) -> Character:
    """Its nodes are the motion's joints, with their own names and axes."""
    pose = bind_pose(motion)
    skeleton, (places,) = pose.skeleton, pose.world_positions
    turns = pose.world_rotations[0].copy()
    turns[ground.above_body(skeleton)] = rot.IDENTITY  # engines want an unturned root bone
    rotations, translations = kinematics.local(skeleton.parents, turns[None], places[None])
    names = distinct(skeleton.names, "joint")
    draft = DraftDocument.empty(Path("mannequin.glb"))
    for joint, name in enumerate(names):
        node: Json = {"name": name, "translation": translations[0, joint].tolist()}
        node["rotation"] = rot.normalized(rotations[0, joint]).clip(-1, 1).tolist()
        draft.add("nodes", node | ({"children": own} if (own := skeleton.children(joint)) else {}))

    undone = np.tile(np.eye(4), (len(names), 1, 1))  # in columns, so each is its transpose
    undone[:, :3, :3] = rot.to_matrix(turns)
    undone[:, 3, :3] = -rot.rotate(rot.inverse(turns), places)
    skin = {
        "joints": list(range(len(names))),
        "inverseBindMatrices": draft.add_array(undone.reshape(-1, 16)),
    }
    mesh = {"name": "Mannequin", "primitives": _primitives(draft, Mannequin.of(pose))}
    *_, top, shown = distinct([*names, "Armature", "Mannequin"], "joint")
    tops: list[Json] = [
        {"name": top, "children": skeleton.children(-1), "extras": noted(pose, names)},
        {
            "name": shown,
            "mesh": draft.add("meshes", mesh),
            "skin": draft.add("skins", skin | {"name": top}),
        },
    ]
    draft.add("scenes", {"nodes": [draft.add("nodes", node) for node in tops]})
    return Character(draft.document())


def _primitives(draft: DraftDocument, body: Mannequin) -> list[Json]:
    sides = np.where(body.parts, (body.parts - 1) % 2 + 1, 0)
    primitives = []
    for side, (name, colour) in enumerate(COLOURS.items()):
        if not (own := sides == side).any():
            continue
        places, normals, shares = _capsules(body.ends[0, own], body.radii[own])
        # Each end goes with a joint of its own, and where that is one joint it has all the weight.
        owners = np.repeat(body.joints[own], shares.size, axis=0)
        second = np.tile(np.rint(255 * shares), own.sum()) * (owners[:, 0] != owners[:, 1])
        weights = np.pad(np.column_stack([255 - second, second]), ((0, 0), (0, 2))).astype("u1")
        joints = (np.pad(owners, ((0, 0), (0, 2))) * (weights > 0)).astype("<u2")
        corners = _triangles() + shares.size * np.arange(own.sum())[:, None]
        surface = {"baseColorFactor": [*colour, 1], "metallicFactor": 0, "roughnessFactor": 0.6}
        attributes = {
            "POSITION": draft.add_array(places, VERTICES, bounded=True),
            "NORMAL": draft.add_array(normals, VERTICES),
            "JOINTS_0": draft.add_array(joints, VERTICES),
            "WEIGHTS_0": draft.add_array(weights, VERTICES, normalized=True),
        }
        material = draft.add("materials", {"name": name, "pbrMetallicRoughness": surface})
        indices = draft.add_corners(corners, len(places))
        primitives.append({"attributes": attributes, "indices": indices, "material": material})
    return primitives


def _capsules(ends: Floats, radii: Floats) -> tuple[Floats, Floats, Floats]:
    """Vertices and normals, and for one capsule how far along it each vertex is."""
    cap = np.linspace(0, np.pi / 2, OVER_CAP + 1)[1:]
    tilts = np.concatenate([[0], np.repeat([*cap, *(np.pi - cap[::-1])], AROUND), [np.pi]])
    spins = 2 * np.pi * np.arange(len(tilts)) / AROUND
    sphere = np.column_stack(
        [np.sin(tilts) * np.cos(spins), -np.cos(tilts), np.sin(tilts) * np.sin(spins)]
    )
    far = (np.arange(len(tilts)) >= len(tilts) // 2).astype(int)
    along = ends[:, 1] - ends[:, 0]
    along[rot.length(along) < 1e-9] = [0, 1, 0]
    normals = rot.rotate(rot.between(np.array([0.0, 1, 0]), along)[:, None], sphere)
    places = ends[:, far] + radii[:, far, None] * normals
    return places.reshape(-1, 3), normals.reshape(-1, 3), far * 1.0


def _triangles() -> Ints:
    """The corners of one capsule's triangles, anticlockwise from outside."""
    rings = 1 + np.arange(2 * OVER_CAP * AROUND).reshape(-1, AROUND)
    rings = np.vstack([np.zeros(AROUND, int), rings, np.full(AROUND, rings.size + 1)])
    low, high, beside = rings[:-1], rings[1:], np.roll(rings, -1, axis=1)
    halves = (
        np.stack([low, high, beside[1:]], -1)[:-1],
        np.stack([low, beside[1:], beside[:-1]], -1)[1:],
    )
    return np.concatenate([half.ravel() for half in halves])
