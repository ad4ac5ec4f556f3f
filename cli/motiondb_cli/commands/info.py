from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from motiondb.errors import counted
from motiondb_cli import options, usage
from motiondb_cli.console import give_figures, say


def info(
    source: Annotated[Path, Argument(metavar="DB.h5|FILE", help="A database or motion file.")],
    as_json: options.Json = False,
    report: Annotated[
        Path | None,
        Option(metavar="FILE.html", help="Also write a page that shows what is wrong."),
    ] = None,
    graph: Annotated[
        Path | None,
        Option(metavar="FILE.graphml", help="Also write a database's transition graph."),
    ] = None,
    node_seconds: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            help="The capture in each node of --graph; 0 for a frame. [default: 0.5, or more in a "
            "large database]",
        ),
    ] = None,
    features: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Also write a database's matching features as .json or .npz, with samples.",
        ),
    ] = None,
    units: options.Units = None,
    up: options.Up = None,
    rig: Annotated[
        Path | None,
        options.reading_option(
            metavar="FILE.toml",
            help="A rig file: written for you to correct if it is new, else read.",
        ),
    ] = None,
    source_fps: options.SourceFps = None,
) -> None:
    """Tell what is in a database or file, and what is wrong with it.

    Examples:
      motiondb info mocap/walk.bvh
      motiondb info db.h5 --report db.html
    """
    usage.only_for("--graph", graph, {"--node-seconds": node_seconds})
    from motiondb.database.feature_export import FEATURE_SUFFIXES, write_features
    from motiondb.database.graphml import GRAPH_SUFFIXES, write_graphml
    from motiondb.database.store import open_database
    from motiondb.diagnostics import reporting
    from motiondb.diagnostics.summary import describe
    from motiondb.errors import MotiondbError
    from motiondb.files import check_output
    from motiondb.formats.rig_file import write_rig
    from motiondb.joins.stitcher import stitch_explained
    from motiondb_cli import describing, reading

    if (graph or features) and not reading.is_database(source):
        cause = f"only a database has {'a graph' if graph else 'matching features'}."
        raise MotiondbError(f"{cause} Make one with `motiondb build`.", source)
    new = rig if rig and not rig.exists() else None
    for output, suffixes in (
        (new, (".toml",)),
        (report, reporting.REPORT_SUFFIXES),
        (graph, GRAPH_SUFFIXES),
        (features, FEATURE_SUFFIXES),
    ):
        if output:
            check_output(output, suffixes, [source])
    reader = reading.Reader(units, up, None if new else rig, source_fps)
    if reading.is_database(source):
        db = open_database(source, check=True)
        skeleton, facts = db.skeleton, describing.database_facts(db)
        lines = [*describing.database_lines(facts), *describing.clip_lines(facts)]
        if graph:
            nodes, edges = write_graphml(db, graph, seconds=node_seconds)
            say(f"Wrote {graph}: {counted(nodes, 'node')} and {counted(edges, 'edge')}")
        if features:
            write_features(db, features)
            say(f"Wrote {features}: {db.features.columns} features of {counted(len(db), 'frame')}")
        if report:
            reporting.report(db, report, title=source.name)
    else:
        motion, found, clips = reader.overview(source)
        skeleton, facts = motion.skeleton, describe(motion, missing=found.missing)
        facts |= {"detected_from": found.basis, "notes": found.doubts}
        if clips is not None:
            facts["clips"] = {
                name: {"frames": len(own), "fps": own.fps, "seconds": own.seconds}
                for name, own in clips.items()
            }
        lines = describing.motion_lines(facts)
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
    give_figures(facts, as_json)
    if not as_json:
        lines += [f"  {role:15} {name}" for role, name in facts["roles"].items()]
        print(source, *lines, *(f"note: {note}" for note in facts["notes"]), sep="\n  ")
