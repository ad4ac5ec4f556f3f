"""Putting a humanoid's joints and parts into a glTF document."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.formats.gltf.clips import distinct
from motiondb.formats.gltf.document import Document, Json
from motiondb.formats.gltf.packing import VERTICES, DraftDocument
from motiondb.formats.x3d.elements import LARGEST, Element
from motiondb.formats.x3d.materials import Materials
from motiondb.formats.x3d.parsing import read_scene
from motiondb.formats.x3d.parts import Part, RestingBody
from motiondb.formats.x3d.playing import add_clips
from motiondb.formats.x3d.scene import Humanoid, find_humanoid
from motiondb.kernels import Floats


def document_of_x3d(data: bytes, path: Path) -> Document:
    """The file's first humanoid. Its textures are embedded, and its TimeSensors are its clips."""
    try:
        with np.errstate(over="raise", invalid="raise"):
            return _document(read_scene(data, path), path)
    except (FloatingPointError, np.linalg.LinAlgError):
        raise MotiondbError(
            "its transforms are out of all range. Check its scales.", path
        ) from None


def _document(scene: Element, path: Path) -> Document:
    humanoid = find_humanoid(scene)
    draft = DraftDocument.empty(path)
    body = RestingBody(humanoid, Materials(draft))
    alike: dict[object, list[Part]] = {}  # each group is one draw call
    for part in body.parts():
        alike.setdefault((part.material, *part.attributes, *part.targets), []).append(part)
    own = humanoid.element.text("name") or "Humanoid"
    wanted = [*_joint_names(humanoid), own, *(f"{own}_mesh_{at}" for at in range(len(alike)))]
    names, count = distinct(wanted, "joint"), len(humanoid.joints)

    places = _in_range(np.vstack([body.places, np.zeros(3)]))
    nodes: list[Json] = [{"name": name} for name in names[: count + 1]]
    for joint, (_, parent, _) in enumerate(humanoid.joints):
        nodes[joint]["translation"] = (places[joint] - places[parent]).tolist()
        nodes[parent].setdefault("children", []).append(joint)
    undone = np.tile(np.eye(4), (count, 1, 1))  # in columns, so each is its transpose
    undone[:, 3, :3] = -body.places
    matrices = draft.add_array(undone.reshape(-1, 16))
    skin = draft.add("skins", {"joints": list(range(count)), "inverseBindMatrices": matrices})
    for name, parts in zip(names[count + 1 :], alike.values(), strict=True):
        mesh = draft.add("meshes", {"name": name, **_mesh(draft, parts)})
        nodes.append({"name": name, "mesh": mesh, "skin": skin})
    draft.content |= {"nodes": nodes, "scenes": [{"nodes": list(range(count, len(nodes)))}]}
    add_clips(draft, scene, body)
    return draft.document()


def _joint_names(humanoid: Humanoid) -> list[str]:
    """A joint with no name goes by its DEF, less the prefix that all the DEFs have."""
    names, labels = ([one.element.text(key) for one in humanoid.joints] for key in ("name", "DEF"))
    starts = {label.partition("_")[0] for label in labels if label}
    shared = len(starts) == 1 and all("_" in label for label in labels if label)
    prefix = len(starts.pop()) + 1 if shared else 0
    return [
        name or (label if label[prefix:] in names else label[prefix:])
        for name, label in zip(names, labels, strict=True)
    ]


def _in_range(values: Floats) -> Floats:
    if not np.abs(values).max() < LARGEST:
        raise FloatingPointError
    return values


def _mesh(draft: DraftDocument, parts: list[Part]) -> Json:
    first, sizes = parts[0], [len(part.attributes["POSITION"]) for part in parts]
    joined = {
        name: _in_range(np.vstack([part.attributes[name] for part in parts]))
        for name in first.attributes
    }
    joined["JOINTS_0"] = (joined["JOINTS_0"] * (joined["WEIGHTS_0"].astype("f4") > 0)).astype("<u2")
    starts = np.cumsum(sizes) - sizes
    corners = np.vstack([part.triangles + at for part, at in zip(parts, starts, strict=True)])
    primitive: Json = {
        "attributes": {
            name: draft.add_array(values, VERTICES, bounded=name == "POSITION")
            for name, values in joined.items()
        },
        "indices": draft.add_corners(corners, sum(sizes)),
        "material": first.material,
    }
    if not first.targets:
        return {"primitives": [primitive]}
    shifts = (_in_range(np.vstack([part.targets[key] for part in parts])) for key in first.targets)
    primitive["targets"] = [
        {"POSITION": draft.add_array(own, VERTICES, bounded=True)} for own in shifts
    ]
    names, weights = map(list, zip(*first.targets, strict=True))
    return {"primitives": [primitive], "weights": weights, "extras": {"targetNames": names}}
