"""What is in a database or a file, as plain values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from motiondb.database.database import Database
from motiondb.errors import require_type
from motiondb.motion import cycles, faults, ground, posture, signals
from motiondb.motion.contacts import find_floor, off_the_floor
from motiondb.motion.motion import Motion
from motiondb.motion.rig import body_size
from motiondb.motion.skeleton import ROLES, Skeleton


def describe(
    subject: Database | Motion, *, missing: Sequence[tuple[int, int]] = ()
) -> dict[str, Any]:
    """The facts that `motiondb info --json` prints. Frame ranges are [start, stop), in the file.

    `missing` are the frames of a motion whose numbers the file lacked.
    """
    if isinstance(subject, Database):
        return _database(subject)
    require_type(subject, Motion, "Give a Database, or a Motion from load or stitch.")
    return _motion(subject, missing)


def _shared(skeleton: Skeleton, frames: int, fps: float) -> dict[str, Any]:
    return {
        "frames": frames,
        "fps": fps,
        "seconds": frames / fps,
        "joints": len(skeleton),
        "units": skeleton.space.unit_name,
        "metres_per_unit": skeleton.space.metres,
        "up": skeleton.space.up,
        "feet": [skeleton.names[joint] for joint in skeleton.feet],
        "roles": {r: skeleton.names[skeleton.roles[r]] for r in ROLES if r in skeleton.roles},
    }


def _motion(motion: Motion, missing: Sequence[tuple[int, int]]) -> dict[str, Any]:
    performed = faults.performed(motion)
    calibration = np.ones(len(motion), bool)
    calibration[performed] = False
    glitches = ~faults.sound_frames(motion) & ~calibration
    for start, stop in missing:
        glitches[start:stop] = True
    own, start = motion[performed], performed.start
    floor, velocity = find_floor(own), cycles.lost_velocity(own)
    return {
        **_shared(motion.skeleton, len(motion), motion.fps),
        "body_size": body_size(motion.skeleton, motion),
        "floor": floor,
        "facing": float(np.degrees(np.angle(np.exp(1j * ground.find_track(own)[0, 2])))),
        "zero_pose_is_a_body": posture.rest_is_a_body(motion),
        "cycle_frames": cycles.cycle_frames(own),
        "in_place_speed": None if velocity is None else float(np.hypot(*velocity)),
        "off_the_floor": [
            (start + a, start + b) for a, b in signals.runs(off_the_floor(own, floor))
        ],
        "calibration_frames": signals.runs(calibration),
        "glitches": signals.runs(glitches),
    }


def _database(db: Database) -> dict[str, Any]:
    graph = db.graph
    starts = [clip.start for clip in db.clips]
    masks = graph.components == 0, graph.dead_ends, ~db.sound, db.anchored
    sums = np.transpose([np.add.reduceat(mask, starts, dtype=int) for mask in masks]).tolist()
    clips = []
    for clip, (largest, dead, *marked) in zip(db.clips, sums, strict=True):
        frames, ratio = clip.stop - clip.start, clip.source_fps / db.fps
        first = clip.first_second * clip.source_fps
        glitches, anchored = (
            [
                [round(first + edge * ratio) for edge in run]
                for run in (signals.runs(mask[clip.start : clip.stop]) if count else ())
            ]
            for mask, count in zip(masks[2:], marked, strict=True)
        )
        clips.append(
            {
                "source": clip.source,
                "mirrored": clip.mirrored,
                "seconds": frames / db.fps,
                "first_frame": round(first),
                "glitches": glitches,
                "anchored": anchored,
                "cycle": clip.cycle,
                "tags": sorted({tag for tag, _, _ in clip.tags}),
                "in_largest_component": largest / frames,
                "dead_end": dead / frames,
            }
        )
    return {
        **_shared(db.skeleton, len(db), db.fps),
        "floor": db.floor,
        "usual_speed": db.usual_speed,
        "graph": {
            "segment_seconds": graph.segment_frames / db.fps,
            "sigma_cm": 100 * graph.sigma,
            "jumps": graph.jump_count,
            "components": int(graph.components.max()) + 1,
            "in_largest_component": float((graph.components == 0).mean()),
            "dead_end": float((graph.dead_ends & db.sound).mean()),
        },
        "tags": db.tags,
        "clips": clips,
        "notes": list(db.notes),
    }
