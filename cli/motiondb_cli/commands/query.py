from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from motiondb_cli import options


def query(
    database: Annotated[Path, typer.Argument(metavar="DB.h5", help="A database from build.")],
    output: options.Output,
    path: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="A path to walk: x,z in metres.")
    ] = None,
    speed: Annotated[
        float | None,
        typer.Option(
            metavar="M/S", help="The mean along the path. [default: the capture's usual pace]"
        ),
    ] = None,
    curves: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Curves to follow, like those that `curves` writes."),
    ] = None,
    tags: Annotated[
        str | None,
        typer.Option(metavar="WORDS", help='Play only frames that fit, like "walk and not stop".'),
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(metavar="S", help="The result's length. Alone: the most probable motion."),
    ] = None,
    greedy: Annotated[
        bool,
        typer.Option(
            "--greedy", help="Take the best next segment each time, not the best sequence."
        ),
    ] = False,
    seed: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Draw one of many good results. [default: the best]"),
    ] = None,
    tolerance: options.Tolerance = None,
    fps: options.Fps = None,
    skeleton: options.SkeletonFile = None,
    rig: options.RigFile = None,
    root_motion: options.RootMotion = "keep",
    sidecar: options.Sidecar = False,
    as_json: options.Json = False,
) -> None:
    """Make new motion that follows a path, curves or both. Its plan is saved beside it.

    Example: motiondb query db.h5 --path route.csv --speed 1.2 -o walk.bvh
    """
    import motiondb
    from motiondb.decode.querying import query_explained
    from motiondb.decode.tolerance import Tolerance
    from motiondb.files import check_output, plan_beside
    from motiondb.formats.export import Export
    from motiondb_cli import console, quality, reading, writing

    if speed is not None and path is None:
        raise typer.BadParameter(
            "it needs a --path. For speed alone, give curves with a speed column",
            param_hint="--speed",
        )
    if path is None and curves is None and seconds is None:
        raise typer.TyperException("Nothing is asked for. Give --path, --curves or --seconds")
    export = Export(skeleton, rig, fps, root_motion, sidecar)
    writer = writing.Writer(output, export, reading.files_of(database, path, curves))
    limits = None if tolerance is None else Tolerance.parse(tolerance)
    check_output(plan_beside(output), (".json",))
    constraints: list[motiondb.Constraint] = []
    if path is not None:
        constraints.append(motiondb.FollowPath.read(path, speed=speed))
    if curves is not None:
        constraints.append(motiondb.FollowCurves.read(curves))
    if tags is not None:
        constraints.append(motiondb.Tags(tags))
    db = reading.database(database)
    writer.made_from(db)
    # Retargeting scales the travel with the body, so the request is first scaled the other way.
    scale = writer.scale(db.take(0, 1).poses)
    constraints = [one.scaled(1 / scale) for one in constraints]
    plan, result = query_explained(db, constraints, seconds=seconds, greedy=greedy, seed=seed)
    measured, lines = quality.judged(result, plan.fits, limits, as_json, scale)
    figures = writer.write(result.motion) | {"plan": str(plan_beside(output))}
    motiondb.save_plan(plan, plan_beside(output))
    sources = console.counted(len({piece.source for piece in plan.pieces}), "clip")
    lines.append(
        f"{console.counted(len(plan.pieces), 'piece')} from {sources}, listed in {figures['plan']}"
    )
    writing.report(figures | measured, as_json, lines)
