"""The facts of a database or a motion, and the same as lines to read."""

from __future__ import annotations

from typing import Any

from motiondb.database.database import Database
from motiondb.database.feature_set import DEFAULT_WEIGHTS
from motiondb.diagnostics.summary import describe
from motiondb.errors import counted

NO_ROLES = "no roles: name them in a file given to --rig"


def database_facts(db: Database) -> dict[str, Any]:
    matching = {
        "features": db.features.columns,
        "joints": [db.skeleton.names[joint] for joint in db.features.joints_of(db.skeleton)],
        "times": list(db.features.times),
        "weights": DEFAULT_WEIGHTS | dict(db.features.weights),
    }
    return describe(db) | {"matching": matching}


def database_lines(facts: dict[str, Any]) -> list[str]:
    graph, mirrored = facts["graph"], sum(clip["mirrored"] for clip in facts["clips"])
    clips = counted(len(facts["clips"]) - mirrored, "clip") + (
        " and their mirrors" if mirrored else ""
    )
    pace = f"{facts['usual_speed']:.2f} m/s" if facts["usual_speed"] else "none: it does not travel"
    return [
        f"{clips}: {_length(facts)}",
        f"{counted(facts['joints'], 'joint')}, {len(facts['roles'])} with roles; "
        f"unit {facts['units']}, {facts['up']} up, floor at {facts['floor']:z.2f} m",
        f"usual pace {pace}",
        f"{counted(graph['jumps'], 'jump')}, sigma {graph['sigma_cm']:.1f} cm; "
        f"{counted(graph['components'], 'component')}, {graph['in_largest_component']:.0%} of "
        f"frames in the largest, {graph['dead_end']:.1%} in dead ends",
        _matching_line(facts["matching"]),
    ]


def _matching_line(matching: dict[str, Any]) -> str:
    times = ", ".join(f"{time:.2g}" if time < 1 else f"{time:.3g}" for time in matching["times"])
    weights = ",".join(f"{group}={weight:g}" for group, weight in matching["weights"].items())
    return f"matches on {', '.join(matching['joints'])} and the path {times} s ahead; {weights}"


def clip_lines(facts: dict[str, Any]) -> list[str]:
    lines = [
        "tags: " + ", ".join(f"{tag} {seconds:.0f} s" for tag, seconds in facts["tags"].items())
    ]
    for clip in (clip for clip in facts["clips"] if not clip["mirrored"]):
        faults = [
            clip["first_frame"] > 1 and f"starts at frame {clip['first_frame']}",
            clip["glitches"] and f"glitches at {_ranges(clip['glitches'])}",
            clip["cycle"] and "a cycle",
            clip["anchored"] and f"on a step, seat or hold at {_ranges(clip['anchored'])}",
            not clip["in_largest_component"] and "outside the largest component",
            clip["dead_end"] > 0.5 and "mostly a dead end",
        ]
        if any(faults):
            lines.append(f"{clip['source']}: {'; '.join(str(fault) for fault in faults if fault)}")
    return [*lines, "roles:" if facts["roles"] else NO_ROLES]


def motion_lines(facts: dict[str, Any]) -> list[str]:
    basis, clips = facts["detected_from"], list[str]()
    if "clips" in facts:
        clips = [f"#{name}: {_length(own)}" for name, own in facts["clips"].items()]
        clips.append("the first clip:" if clips else "no clips; the bind pose:")
    return [
        *clips,
        f"{_length(facts)}, {counted(facts['joints'], 'joint')}",
        f"unit: {facts['units']} ({basis['units']}), for {facts['body_size']:.0%} of adult size",
        f"up: {facts['up']} ({basis['up']})",
        f"floor: {facts['floor']:z.2f} m",
        f"starts facing {facts['facing']:z.0f} degrees from forward",
        f"zero pose: {'a' if facts['zero_pose_is_a_body'] else 'no'} standing body",
        *([f"a cycle of {facts['cycle_frames']} frames"] if facts["cycle_frames"] else []),
        *([f"in place, treading {speed:.2f} m/s"] if (speed := facts["in_place_speed"]) else []),
        f"on a step or seat: {_ranges(facts['off_the_floor'])}",
        f"calibration frames: {_ranges(facts['calibration_frames'])}",
        f"glitches: {_ranges(facts['glitches'])}",
        f"roles ({basis['roles']}):" if facts["roles"] else NO_ROLES,
    ]


def _length(facts: dict[str, Any]) -> str:
    return f"{facts['seconds']:.1f} s, {counted(facts['frames'], 'frame')} at {facts['fps']:g}/s"


def _ranges(ranges: list[tuple[int, int]]) -> str:
    return ", ".join(f"{start}:{stop}" for start, stop in ranges) or "none"
