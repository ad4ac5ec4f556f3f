from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from motiondb_cli import options
from motiondb_cli.console import counted, keep_figures, say

if TYPE_CHECKING:
    from motiondb.database.database import Database


def info(
    source: Annotated[
        Path, typer.Argument(metavar="DB.h5|FILE", help="A database or motion file.")
    ],
    as_json: options.Json = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Also write a page that shows what is wrong."),
    ] = None,
    graph: Annotated[
        Path | None,
        typer.Option(metavar="FILE.graphml", help="Also write a database's transition graph."),
    ] = None,
    node_seconds: Annotated[
        float | None,
        typer.Option(
            metavar="S",
            help="The capture in each node of --graph; 0 for a frame. [default: 0.5, or more in a "
            "large database]",
        ),
    ] = None,
    features: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.json|FILE.npz",
            help="Also write a database's matching features, with sample queries and answers.",
        ),
    ] = None,
    units: options.Units = None,
    up: options.Up = None,
    rig: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A rig file: written for you to correct if it is new, else read."
        ),
    ] = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Tell what is in a database or file, and what is wrong with it.

    Example: motiondb info walk.bvh
    """
    from motiondb.database.feature_export import FEATURE_SUFFIXES, write_features
    from motiondb.database.graphml import GRAPH_SUFFIXES, write_graphml
    from motiondb.database.store import open_database
    from motiondb.diagnostics import reporting
    from motiondb.diagnostics.summary import describe
    from motiondb.errors import MotiondbError
    from motiondb.files import check_output
    from motiondb.formats.rig_file import write_rig
    from motiondb.joins.stitcher import stitch_explained
    from motiondb_cli import reading

    if node_seconds is not None and graph is None:
        raise typer.BadParameter("it needs a --graph", param_hint="--node-seconds")
    if (graph or features) and not reading.is_database(source):
        cause = f"only a database has {'a graph' if graph else 'matching features'}."
        raise MotiondbError(f"{cause} Make one with `motiondb build`.", source)
    for output, suffixes in (
        (report, reporting.REPORT_SUFFIXES),
        (graph, GRAPH_SUFFIXES),
        (features, FEATURE_SUFFIXES),
    ):
        if output:
            check_output(output, suffixes, [source])
    new = rig if rig and not rig.exists() else None
    if reading.is_database(source):
        db = open_database(source, check=True)
        skeleton, facts = db.skeleton, database_facts(db)
        lines = [*database_lines(facts), *_clip_lines(facts)]
        if graph:
            nodes, edges = write_graphml(db, graph, seconds=node_seconds)
            say(f"Wrote {graph}: {counted(nodes, 'node')} and {counted(edges, 'edge')}")
        if features:
            write_features(db, features)
            say(f"Wrote {features}: {db.features.columns} features of {counted(len(db), 'frame')}")
        if report:
            reporting.report(db, report, title=source.name)
    else:
        reader = reading.Reader(units, up, None if new else rig, source_fps)
        motion, found, clips = reader.overview(source)
        skeleton, facts = motion.skeleton, describe(motion, missing=found.missing)
        facts |= {"detected_from": found.basis, "notes": found.doubts}
        lines = _motion_lines(facts)
        if clips is not None:
            facts["clips"] = {
                name: {"frames": len(own), "fps": own.fps, "seconds": own.seconds}
                for name, own in clips.items()
            }
            told = [f"#{name}: {_length(own)}" for name, own in facts["clips"].items()]
            lines = [*told, "the first clip:" if told else "no clips; the bind pose:", *lines]
        if report and (plan := reading.origin_of(motion, source)):
            result = stitch_explained([plan])
            reporting.report_result(result, plan.fits, report, written=motion, title=source.name)
        elif report:
            reporting.report_motion(
                motion, report, title=source.name, missing=found.missing, notes=found.doubts
            )
    if report:
        say(f"Wrote {report}")
    if new:
        write_rig(skeleton, facts.get("detected_from", {}), new)
        say(f"Wrote {new}. Correct it, and give it to any command with --rig.")
    keep_figures(facts)
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    lines += [f"  {role:15} {name}" for role, name in facts["roles"].items()]
    print(source, *lines, *(f"note: {note}" for note in facts["notes"]), sep="\n  ")


def database_facts(db: Database) -> dict[str, Any]:
    from motiondb.database.feature_set import DEFAULT_WEIGHTS
    from motiondb.diagnostics.summary import describe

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


def _clip_lines(facts: dict[str, Any]) -> list[str]:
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
    return [*lines, "roles:" if facts["roles"] else "no roles: name them in a file given to --rig"]


def _motion_lines(facts: dict[str, Any]) -> list[str]:
    basis = facts["detected_from"]
    return [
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
        f"roles ({basis['roles']}):"
        if facts["roles"]
        else "no roles: name them in a file given to --rig",
    ]


def _length(facts: dict[str, Any]) -> str:
    return f"{facts['seconds']:.1f} s, {counted(facts['frames'], 'frame')} at {facts['fps']:g}/s"


def _ranges(ranges: list[tuple[int, int]]) -> str:
    return ", ".join(f"{start}:{stop}" for start, stop in ranges) or "none"
