"""The note that motiondb leaves in a GLB, so that reading it gives back the source's skeleton.

glTF is in metres with Y up, and has no channel orders or end sites. The note holds those, and the
pose that the mannequin was bound in. It is text, so that it survives Blender and FBX.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from motiondb.errors import MotiondbError
from motiondb.formats.gltf.document import Json
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import Skeleton
from motiondb.motion.space import Space

KEY, VERSION = "motiondb", 1


def noted(pose: Motion, node_names: Sequence[str]) -> Json:
    """The `extras` for a mannequin that is bound in `pose`."""
    skeleton = pose.skeleton
    note = {
        "version": VERSION,
        "nodes": list(node_names),
        **{name: getattr(skeleton, name) for name in ("names", "channels", "end_sites")},
        **{name: getattr(skeleton, name).tolist() for name in ("parents", "offsets")},
        **{name: getattr(pose, name)[0].tolist() for name in ("rotations", "translations")},
        **asdict(skeleton.space),
    }
    return {KEY: json.dumps(note, separators=(",", ":"))}


def read_note(nodes: Sequence[Json]) -> tuple[Motion, list[str]] | None:
    """The pose and its nodes' names. A note that makes no sense is as good as none."""
    extras = (node["extras"] for node in nodes if isinstance(node.get("extras"), dict))
    text = next((own[KEY] for own in extras if KEY in own), None)
    try:
        note = json.loads(text or "")
        skeleton = Skeleton(
            tuple(map(str, note["names"])),
            note["parents"],
            note["offsets"],
            tuple(map(tuple, note["channels"])),
            tuple(
                (int(joint), (float(x), float(y), float(z)))
                for joint, (x, y, z) in note["end_sites"]
            ),
            space=Space(note["metres"], note["up"]),
        )
        pose = Motion(skeleton, np.array([note["rotations"]]), np.array([note["translations"]]), 30)
        known = note["version"] == VERSION and len(set(note["nodes"])) == len(skeleton)
        return (pose, note["nodes"]) if known and skeleton.is_sound else None
    except (MotiondbError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError):
        return None
