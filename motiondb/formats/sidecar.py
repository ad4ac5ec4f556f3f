"""The sidecar: a result's labels and footsteps as JSON, in a file beside it."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from motiondb.formats.label_arrays import label_arrays
from motiondb.motion.labelling import footsteps, labelled
from motiondb.motion.motion import Motion
from motiondb.motion.skeleton import joint_roles
from motiondb.motion.space import Space

FORMAT, VERSION = "motiondb labels", 1
DECIMALS = 5


def sidecar_owner(path: Path) -> str | None:
    """The name of the file that a sidecar was written for."""
    try:
        with path.open("rb") as stream:
            found = re.search(rb'"file": (".*"),', stream.read(4096))
        return str(json.loads(found[1])) if found else None
    except (OSError, ValueError):
        return None


def sidecar_text(clips: Mapping[str, Motion], space: Space, file: str) -> str:
    """The labels of one clip, or under "clips" those of each of several."""
    facts = {name: _facts(motion, space) for name, motion in clips.items()}
    own = {"clips": facts} if len(facts) > 1 else next(iter(facts.values()))
    content = {"format": FORMAT, "version": VERSION, "file": file, **own}
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _facts(motion: Motion, space: Space) -> dict[str, Any]:
    labels, skeleton = labelled(motion), motion.skeleton
    roles = joint_roles(skeleton)
    steps = [
        {
            "joint": skeleton.names[step.foot],
            "role": roles[step.foot] or None,
            "down": round(step.down / motion.fps, DECIMALS),
            "up": round(step.up / motion.fps, DECIMALS),
            "frames": [step.down, step.up],
        }
        for step in footsteps(motion, labels)
    ]
    arrays = label_arrays(motion.with_labels(labels), space)
    for name in ("contacts", "trajectory", "facing", "source_frame"):
        arrays[name] = arrays[name].astype(float).round(DECIMALS) + 0.0
    listed = {name: values.tolist() for name, values in arrays.items()}
    return {"fps": motion.fps, "frames": len(motion), "footsteps": steps, **listed}
