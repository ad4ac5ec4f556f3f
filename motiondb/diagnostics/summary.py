"""What is in a database or a file, as plain values."""

from __future__ import annotations

from typing import Any

import numpy as np

from motiondb.database.database import Database
from motiondb.motion import faults, signals
from motiondb.motion.contacts import find_floor
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import ROLES, Skeleton


def describe(subject: Database | Motion) -> dict[str, Any]:
    """The facts that `motiondb info --json` prints. Frame ranges are [start, stop)."""
    return _database(subject) if isinstance(subject, Database) else _motion(subject)


def _shared(skeleton: Skeleton, frames: int, fps: float) -> dict[str, Any]:
    return {
        "frames": frames,
        "fps": fps,
        "seconds": frames / fps,
        "joints": len(skeleton),
        "units": skeleton.space.unit_name,
        "metres_per_unit": skeleton.space.metres,
        "up": skeleton.space.up,
        "roles": {r: skeleton.names[skeleton.roles[r]] for r in ROLES if r in skeleton.roles},
    }


def _motion(motion: Motion) -> dict[str, Any]:
    performed = faults.performed(motion)
    calibration = np.ones(len(motion), bool)
    calibration[performed] = False
    return {
        **_shared(motion.skeleton, len(motion), motion.fps),
        "body_size": body_size(motion.skeleton, motion),
        "floor": find_floor(motion[performed]),
        "calibration_frames": signals.runs(calibration),
        "glitches": signals.runs(~faults.sound_frames(motion) & ~calibration),
    }


def _database(db: Database) -> dict[str, Any]:
    graph = db.graph
    clips = []
    for clip in db.clips:
        own, ratio = slice(clip.start, clip.stop), clip.source_fps / db.fps
        first = clip.first_second * clip.source_fps
        glitches = signals.runs(~db.sound[own])
        clips.append(
            {
                "source": clip.source,
                "mirrored": clip.mirrored,
                "seconds": (clip.stop - clip.start) / db.fps,
                "first_frame": round(first),
                "glitches": [[round(first + edge * ratio) for edge in run] for run in glitches],
                "in_largest_component": float((graph.components[own] == 0).mean()),
                "dead_end": float(graph.dead_ends[own].mean()),
            }
        )
    return {
        **_shared(db.skeleton, len(db), db.fps),
        "floor": db.floor,
        "usual_speed": db.usual_speed,
        "graph": {
            "segment_seconds": graph.segment_frames / db.fps,
            "sigma_cm": 100 * graph.sigma,
            "jumps": int((graph.targets != graph.sources).sum()),
            "components": int(graph.components.max()) + 1,
            "in_largest_component": float((graph.components == 0).mean()),
            "dead_end": float(graph.dead_ends.mean()),
        },
        "clips": clips,
        "notes": list(db.notes),
    }
